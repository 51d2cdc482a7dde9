package golang

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

const sample = `// Package shapes is a sample.
package shapes

import (
	"fmt"
	alias "example.com/x"
)

// A heading.

// Limits.
const Low, High = 1, 2

func init() {}

// Push adds.
func (s *Stack[T]) Push(item T) {
	fmt.Print("// func Fake() {", alias.X) /* two
	lines */
}
`

func TestOutlineHasDefinitionsBlocksAndImports(t *testing.T) {
	outline := Language.Outline("a.go", sample)
	kinds := []string{lang.Statement: "statement", lang.Import: "import", lang.Callable: "callable"}
	var definitions []string
	for _, d := range outline.Definitions {
		firstLine, _, _ := strings.Cut(d.Text(sample), "\n")
		definitions = append(definitions, fmt.Sprintf("%s %q: %s", kinds[d.Kind], d.Name, firstLine))
	}
	equal(t, strings.Join(definitions, "\n"), `import "": import (
statement "Low": // Limits.
statement "": func init() {}
callable "Stack.Push": // Push adds.`)
	method := outline.Definitions[3]
	equal(t, sample[method.Start:method.Body], "// Push adds.\nfunc (s *Stack[T]) Push(item T) ")
	equal(t, fmt.Sprint(outline.Blocks), "[{Low 12 12} {High 12 12} {Stack 17 20} {Push 17 20}]")
	equal(t, outline.Package+": "+commaList(outline.Imports), "shapes: fmt, example.com/x")
}

func TestCodeLosesItsCommentsAndKeepsItsStrings(t *testing.T) {
	const source = "// a\nx := `/* b\n*/` // c\ny/* d */z \"//\" /* e\n*/\n"
	equal(t, Language.Outline("a.go", source).Code, "\nx := `/* b\n*/` \ny z \"//\"  \n\n")
}

func TestHalfTypedFileKeepsTheDefinitionsThatParse(t *testing.T) {
	const errors = 20 // more than make the parser give up by default
	half := "func Half(x int) {\n" + strings.Repeat("\tx = = 1\n\tvar\n", errors)
	outline := Language.Outline("a.go", "package a\n\nfunc Done() {}\n\n"+half)
	if len(outline.Definitions) == 0 || outline.Definitions[0].Name != "Done" {
		t.Errorf("got %+v", outline.Definitions)
	}
}

func TestProgramFactsComeFromTokens(t *testing.T) {
	type facts struct{ isProgram, readsStdin, readsArguments bool }
	for source, want := range map[string]facts{
		"package main\nfunc main() { fmt.Scanln(&n) }":                       {isProgram: true, readsStdin: true},
		"package main\nfunc main() { flag.Parse() }":                         {isProgram: true, readsArguments: true},
		"package p\nfunc (T) main() { use(os.Stdin, os.Args) }":              {readsStdin: true, readsArguments: true},
		`os.Open("/dev/stdin")`:                                              {readsStdin: true},
		"package p\n// os.Stdin\nvar s = `\nfunc main() { print(os.Args) }`": {},
	} {
		o := Language.Outline("a.go", source)
		if got := (facts{o.IsProgram, o.ReadsStdin, o.ReadsArguments}); got != want || o.HasEntry != o.IsProgram {
			t.Errorf("%q gives %+v", source, got)
		}
	}
}

func TestFilesNeedThoseWhoseNamesTheyUse(t *testing.T) {
	files := langtest.Files(texts{
		"a.go": "package p\n// Unused\nfunc A() int { return Second + len(`Unused`) }",
		"b.go": "package p\nconst (\nFirst = iota\nSecond\n)",
		"c.go": "package p\nfunc Unused() { A() }",
	})
	graph := Language.Syntax.ImportGraph(files, files.Paths())
	equal(t, fmt.Sprint(graph), "map[a.go:[b.go] b.go:[] c.go:[a.go]]")
}

func TestPackageClauseIsReplacedWhereverItIs(t *testing.T) {
	for code, want := range map[string]string{
		"// package doc\npackage main // x\n":  "// package doc\npackage p // x\n",
		"package my-tools;import \"os\"":       "package p;import \"os\"",
		"package go\nfunc F() {}":              "package p\nfunc F() {}",
		"var s = `\npackage main\n`":           "package p\n\nvar s = `\npackage main\n`",
		"/*\npackage main\n*/\nfunc Lone() {}": "package p\n\n/*\npackage main\n*/\nfunc Lone() {}",
	} {
		equal(t, inPackage(code, "p"), want)
	}
}

func FuzzOutlineStaysWithinItsSource(f *testing.F) {
	f.Add(sample)
	f.Add("\uFEFFpackage p\r\n// a\r\nfunc (\n/* open\n`\"\xff")
	f.Add("package p\n//line x.go:99\nvar s = `a\r\nb`\ntype T struct {\nfunc “x” \x00 '")
	f.Fuzz(func(t *testing.T, source string) {
		outline := Language.Outline("a.go", source)
		lines := 1 + strings.Count(source, "\n")
		if 1+strings.Count(outline.Code, "\n") != lines {
			t.Errorf("the code is %q", outline.Code)
		}
		previousEnd := 0
		for _, d := range outline.Definitions {
			isBodyInside := d.Body == 0 || d.Start < d.Body && d.Body <= d.End
			if d.Start < previousEnd || d.End < d.Start || d.End > len(source) || !isBodyInside {
				t.Errorf("%+v is out of place", d)
			}
			previousEnd = d.End
		}
		for _, b := range outline.Blocks {
			if b.First < 1 || b.Last < b.First || b.Last > lines {
				t.Errorf("%+v is out of place", b)
			}
		}
		fit(texts{"a.go": source}, lang.Place{File: "a.go", Package: "p"}, source, "F")
	})
}
