package golang

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
)

func myTools(all texts) workspace.Files {
	files := langtest.Files(all)
	files.Root = "/work/my-tools"
	return files
}

func TestTranslationsGetNamesThatGoAllows(t *testing.T) {
	for _, row := range []struct {
		files     texts
		stem      string
		isProgram bool
		want      string
	}{
		{nil, "My Sort", false, "my_sort.go mytools"},
		{nil, "___", false, "port.go mytools"},
		{texts{"a.go": "// package doc\npackage util"}, "os_linux", false, "oslinux.go util"},
		{texts{"gen.go": "//go:build ignore\n\npackage main"}, "a", false, "a.go mytools"},
		{nil, "speed_test", true, "speedtest.go main"},
		{texts{"a.go": "package main"}, "tool", true, "tool/main.go main"},
		{texts{"tool.go": "package main"}, "tool", true, "tool.go main"},
		{texts{"tool.c": ""}, "tool", true, "tool/main.go main"},
		{texts{"2d.c": ""}, "2d", false, "2d/main.go d"},
	} {
		at := target{}.Locate(myTools(row.files), ".", row.stem, lang.Place{Program: row.isProgram})
		equal(t, at.File+" "+at.Package, row.want)
	}
}

func TestPackageGetsAModuleUnlessItIsInOne(t *testing.T) {
	pkg := target{}.NewPackage(&workspace.Host{}, myTools(nil), "out", lang.Naming{Name: "Text-Kit"})
	equal(t, pkg.Scaffold["out/go.mod"], "module example/textkit\n\ngo 1.22\n")
	equal(t, fmt.Sprint(target{}.LocateModule(pkg, "os_linux")), "{out/oslinux.go textkit true false}")

	naming := lang.Naming{Name: "kit", Path: "example.com/acme/words/v2"}
	pkg = target{}.NewPackage(&workspace.Host{}, myTools(nil), "out", naming)
	equal(t, pkg.Name+" "+pkg.Scaffold["out/go.mod"], "words module example.com/acme/words/v2\n\ngo 1.22\n")

	pkg = target{}.NewPackage(&workspace.Host{}, myTools(texts{"go.mod": "", "out/a.go": "package own"}), "out", naming)
	if pkg.Scaffold != nil || pkg.Name != "own" {
		t.Errorf("got %+v", pkg)
	}
}

// fit returns the files that a reply gives, if it translates one name.
func fit(files texts, at lang.Place, reply, translated string) texts {
	code := lang.Code{Place: at, Text: reply, Replaces: func(name string) bool { return name == translated }}
	_, fitted := target{}.Fit(&workspace.Host{}, myTools(files), code)
	return fitted
}

var library = lang.Place{File: "a.go", Package: "a"}

func TestFitDropsADemonstrationAndFixesImports(t *testing.T) {
	const reply = `package main
import "os"
func F(sort T) { sort.X(strings.Y) }
func main() { fmt.Println() }`
	fitted := fit(nil, library, reply, "F")
	equal(t, fitted["a.go"], "package a\n\nimport \"strings\"\n\nfunc F(sort T) { sort.X(strings.Y) }\n")
	equal(t, fitted["go.mod"], "module example/mytools\n\ngo 1.22\n")
}

func TestFitReplacesOnlyWhatWasTranslated(t *testing.T) {
	const kept = "// Mine is mine.\nfunc Mine() int { return 1 }\n\n"
	files := texts{
		"a.go": "package a\n\n" + kept + "// F is old.\nfunc F() {}\n",
		"b.go": "package a\nfunc shared() {}",
	}
	fitted := fit(files, library, `import "fmt"
func Mine() int { return 2 }
func shared() {}
// F is new.
func F() { fmt.Print() }
func g() {}`, "F")
	equal(t, fitted["a.go"],
		"package a\n\nimport \"fmt\"\n\n"+kept+"// F is new.\nfunc F() { fmt.Print() }\n\nfunc g() {}\n")
	equal(t, commaList(slices.Collect(maps.Keys(fitted))), "a.go")
}

func TestFitKeepsImportsWhoseNamesDifferFromTheirPaths(t *testing.T) {
	const reply = `package a

import (
	_ "embed"
	"example.com/go-thing"
	"gopkg.in/yaml.v3"
	"math/rand/v2"
)

var _ = thing.Of(yaml.X, rand.Y)
`
	equal(t, fit(nil, library, reply, "")["a.go"], reply)
}

func TestFitLeavesBrokenCodeToTheCompiler(t *testing.T) {
	equal(t, fit(nil, library, "func F( {", "F")["a.go"], "package a\n\nfunc F( {")
}
