package python

import (
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/runtime/lang/langtest"
)

func TestDriverConformsToTheProtocol(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/conformance.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := texts{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	langtest.Conformance(t, Language, langtest.Fixture{
		Files:   files,
		Library: "library.py",
		Program: "program.py",
		Broken:  "broken.py",
		Lacking: "lacking.py",
	})
}
