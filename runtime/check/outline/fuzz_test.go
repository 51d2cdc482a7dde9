package outline

import (
	"testing"

	"vouch/runtime/check"
)

func FuzzOutline(f *testing.F) {
	f.Add("package p\nfunc F() { /* } */ }\nclass A { int f() { return '}'; } }\n@x\ndef g():\n    pass\n")
	f.Fuzz(func(t *testing.T, source string) {
		for _, language := range check.Languages {
			for _, d := range Of(language, source) {
				if d.Start < 0 || d.Start > d.End || d.End > len(source) {
					t.Fatalf("%s: %+v is outside the source", language.Name, d)
				}
			}
		}
	})
}
