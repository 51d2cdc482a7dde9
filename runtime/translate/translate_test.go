package translate

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/all"
	"vouch/runtime/lang/langtest"
)

func TestMain(m *testing.M) {
	all.Register()
	os.Exit(m.Run())
}

type files = map[string]string

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCodeIsTakenFromAReplyOfAnyShape(t *testing.T) {
	const code = "package p\n\nfunc F() {\n}\n"
	const fenced = "```go\n" + code + "```"
	prompt := lang.Named("go").Target.Prompt()
	for name, text := range map[string]string{
		"bare":                         code,
		"fenced":                       fenced,
		"CRLF and another tag":         strings.ReplaceAll("Sure!\n```Golang\n"+code+"```\nDone.", "\n", "\r\n"),
		"no tag":                       "```\n" + code + "```",
		"tildes":                       "~~~go\n" + code + "~~~",
		"never closed":                 "```go\n" + code,
		"never opened":                 code + "```",
		"closed on its last line":      "```go\n" + strings.TrimSpace(code) + "```",
		"in prose":                     "The function is:\n" + code + "It has the type that you want.",
		"between the original and use": "```python\ndef f():\n    pass\n```\nbecomes\n" + fenced + "\n```go\nF()\n```",
		"after a first try":            "```go\npackage p\n\nfunc G() {\n}\n```\nOops:\n" + fenced,
	} {
		t.Run(name, func(t *testing.T) { equal(t, parseReply(text, prompt).code, code) })
	}
	equal(t, parseReply("I cannot do that (sorry).", prompt).code, "")
}

func FuzzNoBlockComesWithoutAFence(f *testing.F) {
	f.Add("text\n````go\n```\nfunc F() {}\n````\n~~~json\n{}")
	f.Fuzz(func(t *testing.T, text string) {
		parseReply(text, lang.Named("go").Target.Prompt())
		if blocks, _ := splitBlocks(text); len(blocks) > 0 && !strings.ContainsAny(text, "`~") {
			t.Fatalf("got %v", blocks)
		}
	})
}

func TestSelectionBringsWhatItNeedsAndIsNotTranslatedYet(t *testing.T) {
	const (
		imports = "import re\n\n"
		limit   = "LIMIT = 3\n"
		cut     = "# Cuts.\n@cache\ndef cut(s):\n    '''\nnot code\n    '''\n    return s[:LIMIT]\n\n"
		top     = "def top(s):\n    return cut(done())\n"
		source  = imports + limit + "OTHER = 4\n\n" + cut + "def done(): pass\n\ndef unused(): pass\n\n" + top
	)
	isTop := func(d lang.Definition) bool { return d.Name == "top" }
	names, text := selectDefinitions(lang.Named("python").Outline("a.py", source), source, isTop, []string{"Done"})
	equal(t, text, imports+limit+"\n"+cut+top+"\n")
	equal(t, strings.Join(names, " "), "top")
}

func divide(sources files) division {
	project := langtest.Files(sources)
	project.Root = "/x/pkg"
	return newDivision(project, ".", slices.Sorted(maps.Keys(sources)))
}

func TestPackageIsDividedInTheOrderOfItsImports(t *testing.T) {
	long := strings.Repeat(" + 1", 30)
	large := "import a\n\ndef top():\n    return middle()\n\n" +
		"def middle():\n    return LOW" + long + "\n\nLOW = 1" + long + "\n"
	for _, c := range []struct {
		name    string
		sources files
		want    []string // for each part its title, what it needs and what it defines
	}{
		{
			name: "a cycle is one part, and an index with only imports is none",
			sources: files{
				"__init__.py": "from .sub.c import h\n",
				"a.py":        "from pkg import b\ndef f(): pass\n",
				"b.py":        "def g():\n    from .a import (  # sub\n f)\n",
				"sub/c.py":    "from .. import a as x\nimport os\ndef h(): pass\n",
			},
			want: []string{"a.py, b.py [] [f g]", "sub/c.py [a] [h]"},
		},
		{
			name:    "a large module is cut between definitions",
			sources: files{"a.py": "def f(): pass\n", "big.py": large},
			want: []string{
				"a.py [] [f]",
				"big.py, part 1 of 3 [a] [LOW]",
				"big.py, part 2 of 3 [big.1] [middle]",
				"big.py, part 3 of 3 [big.2] [top]",
			},
		},
		{
			name: "a folder is imported by its index",
			sources: files{
				"a.js":         "const { g } = require('./lib');\nfunction f() {}\n",
				"lib/index.ts": "export const g = () => 1;\n",
			},
			want: []string{"lib/index.ts [] [g]", "a.js [lib_index] [f]"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			parts, _ := divide(c.sources).parts(150)
			for _, p := range parts {
				got = append(got, fmt.Sprint(p.Title, " ", p.Needs, p.names))
				if p.kind == lang.Fragment && (!strings.HasPrefix(p.source, "import a\n") || len(p.source) > 200) {
					t.Errorf("%s is:\n%s", p.Title, p.source)
				}
			}
			equal(t, strings.Join(got, "\n"), strings.Join(c.want, "\n"))
		})
	}
}

func TestNamesThatTheTargetCannotKeepApartAreRenamed(t *testing.T) {
	const shared = "def parse(): pass\ndef _help(): pass\nclass Node: pass\n"
	d := divide(files{"a.py": shared + "def only(): pass\n", "b.py": shared})
	equal(t, fmt.Sprint(d.renames(d.files, true)["a.py"].Functions), "map[Node:ANode _help:aHelp parse:AParse]")
	equal(t, fmt.Sprint(d.renames(d.files, false)["b.py"].Functions), "map[Node:BNode]")
}

func TestAStatementGoesWithTheFirstFragmentThatHasWhatItNames(t *testing.T) {
	long := strings.Repeat(" + 1", 30)
	source := "try:\n    import fast\nexcept ImportError:\n    fast = None\n\n" +
		"def low():\n    return fast" + long + "\n\ndef high():\n    return low()" + long + "\n\nprint(high())\n"
	parts, _ := divide(files{"big.py": source}).parts(150)
	if !strings.Contains(parts[0].source, "fast = None") || !strings.Contains(parts[1].source, "print(high())") {
		t.Errorf("the fragments are:\n%s\n----\n%s", parts[0].source, parts[1].source)
	}
}
