package java

import (
	"os"
	"path/filepath"
	"testing"

	"vouch/runtime/lang"
	"vouch/shell/shadow"
)

func TestProjectFollowsFromThePackageLine(t *testing.T) {
	t.Parallel()
	dir := shadow.Resolve(t.TempDir())
	for file, text := range (texts{
		"src/shop/price/Price.java": "// A price.\npackage shop.price; class Price {}",
		"moved/Price.java":          "package shop.price; class Price {}",
		"loose/Price.java":          "class Price {}",
		"built/pom.xml":             "",
		"built/src/shop/Price.java": "package shop; class Price {}",
	}) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range (texts{
		"src/shop/price/Price.java": "src",
		"src/shop/price":            "src",
		"moved/Price.java":          "moved",
		"loose/Price.java":          "loose",
		"built/src/shop/Price.java": "built",
	}) {
		scope, err := lang.FindProject(filepath.Join(dir, path))
		if err != nil || scope.Root != filepath.Join(dir, want) {
			t.Errorf("%s is in %+v: %v", path, scope, err)
		}
	}
}
