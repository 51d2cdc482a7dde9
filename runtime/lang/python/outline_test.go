package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

func outlineOf(source string) *lang.Outline {
	return Language.Outline("m.py", source)
}

// namesIn lists a file's definitions. A callable's name has parentheses, and one without a name is a dash.
func namesIn(source string) string {
	var names []string
	for _, d := range outlineOf(source).Definitions {
		switch {
		case d.Kind == lang.Import:
			names = append(names, "import")
		case d.Kind == lang.Callable:
			names = append(names, d.Name+"()")
		case d.Name == "":
			names = append(names, "-")
		default:
			names = append(names, d.Name)
		}
	}
	return strings.Join(names, " ")
}

var definitionCases = []struct{ name, source, want string }{
	{
		"marks of other languages' comments hide nothing",
		"A = glob('src/*.py')\ndef f(): pass\ndef g(): pass\nB = glob('**/test_*.py')\n",
		"A f() g() B",
	},
	{"a string may hold what looks like code", "A = '''\ndef no(): pass\n'''\nB = '\\'''#'\nC = 1\n", "A B C"},
	{"a comment may hold quotes", "# it's '''\ndef f(): pass\n# '''\n", "f()"},
	{"a backslash joins lines", "A = 1 + \\\nb\nC = 'x\\\ny = 1'\n", "A C"},
	{"brackets join lines", "A = dict(\nb = 1,\n)\ndef f(\nx=1\n):\n    pass\n", "A f()"},
	{"decorators belong to what follows", "@a(\nb=1)\n\n# why\n@c\nasync def f(): pass\nclass K: pass\n", "f() K()"},
	{"branches belong to their statement", "try: a = 1\nexcept E: a = 2\nelse: pass\nfinally: pass\nb = 1\n", "- b"},
	{"a semicolon divides statements", "import a; b = 1; c()\nif d: e = 1; f = 2\n", "import b - -"},
	{"a lambda's colon ends no header", "if lambda: x: y = 1\nz = lambda a=1: a\n", "- z"},
	{"an assignment has its first variable's name", "a, b = c\nd[0] = 1\ne.f += 1\ng: int = 1\nh(i=1)\n", "a d e g -"},
	{"soft keywords can be names", "match = 1\ncase: int = 2\ntype = 3\ntype T = int\n", "match case type T"},
	{"a docstring is no definition", "'''Doc.'''\nA = 1\n'More.'\n", "A"},
	{"a name may be in any script", "def größe(): pass\nπ = 3\n", "größe() π"},
	{"a field may use the same quotes", "A = f\"{x[\"(\"]} {f\"{\"#\"}\"}\"\nB = 1\n", "A B"},
	{"a field may span lines", "A = f'{x # }\n+ (\ny)}'\nB = 1\n", "A B"},
	{"a format is no code", "A = f\"{x:'^#{w}x} {{( \\{y}\"\nB = 1\n", "A B"},
	{"an open bracket stops at the next statement", "def f(:\n    x = [1,\ndef g(): pass\nA = 1\n", "f() g() A"},
	{"an open string stops with its line", "A = 'x\nB = 1\n", "A B"},
	{"an open field stops with its string", "A = f'{x'\nB = f'{y}'\nC = 1\n", "A B C"},
	{"a stray bracket spoils nothing", "A = 1)\nB = 2\n", "A B"},
	{"indented code is read as it is", "    def f():\n        pass\n    def g(): pass\n", "f() g()"},
}

func TestDefinitionsAreFound(t *testing.T) {
	for _, c := range definitionCases {
		t.Run(c.name, func(t *testing.T) { expectEqual(t, namesIn(c.source), c.want) })
	}
}

func TestDefinitionHasTheCommentsDirectlyAboveIt(t *testing.T) {
	const constant = "A = '''\n# text'''\n"
	const first = "# About f.\n@cache\ndef f(x: int) -> int:\n    return x\n\n# Loose.\n\n"
	const second = "def g(): pass"
	source := "# Licence.\n\n" + constant + first + second
	definitions := outlineOf(source).Definitions
	for i, want := range []string{constant, first, second} {
		expectEqual(t, definitions[i].Text(source), want)
	}
	f := definitions[1]
	expectEqual(t, source[f.Start:f.Body], "# About f.\n@cache\ndef f(x: int) -> int:")
}

func TestBlocksGiveSpecialMethodsToTheirClass(t *testing.T) {
	const source = `a = b = 1
class K(
    Base):
    size = 1
    def __len__(self):
        return 1
    @property
    def area(self):
        return 2
        # loose
def f(): pass
`
	rows := blockRows(outlineOf(source))
	expectEqual(t, strings.Join(rows, ", "), "a 1-1, b 1-1, K 4-4, K 5-6, area 8-9, K 2-2, f 11-11")
}

func TestCodeKeepsStringsAndLineNumbers(t *testing.T) {
	const source = "'''One\ntwo'''\ndef f(): 'doc'\nA = '''# kept\n''' #gone\nB = f'{x:#x}'\n"
	expectEqual(t, outlineOf(source).Code, "\n\ndef f(): \nA = '''# kept\n''' \nB = f'{x:#x}'\n")
}

func TestImportsAreFoundAtAnyDepth(t *testing.T) {
	const source = `import a.b as c, d
from . import e
from ...f.g import (h as i,  # j
    k,)
def l():
    'import no'
    if m: from n import *
    match o:
        case {1: _}: import p
`
	expectEqual(t, strings.Join(outlineOf(source).Imports, " "), "a.b d .e ...f.g.h ...f.g.k n p")
}

func TestImportGraphFollowsRelativeAndAbsoluteNames(t *testing.T) {
	sources := texts{
		"pkg/__init__.py": "from .sub.c import h\n",
		"pkg/a.py":        "from pkg import b\nimport pkg.a\n",
		"pkg/b.py":        "def g():\n    from .a import (  # sub\n f)\n",
		"pkg/sub/c.py":    "from .. import a as x, version\nimport os\n'''\nimport pkg.b\n'''\n",
	}
	graph := Language.Syntax.ImportGraph(langtest.Files(sources), slices.Sorted(maps.Keys(sources)))
	expectEqual(t, fmt.Sprint(graph), "map[pkg/__init__.py:[pkg/sub/c.py] pkg/a.py:[pkg/b.py] "+
		"pkg/b.py:[pkg/a.py] pkg/sub/c.py:[pkg/__init__.py pkg/a.py]]")
}

func TestProgramsAreToldFromLibraries(t *testing.T) {
	const function = "def f(n): return n\n"
	const guard = "if __name__ == '__main__':\n"
	for _, c := range []struct{ name, source, want string }{
		{"definitions alone", function + "A = f(1)\n", ""},
		{"a library with a demonstration", function + guard + "    print(f(1))\n", "entry"},
		{"a library that passes arguments on", "def f(*args): return g(*args)\nprint(f(1))\n", "entry"},
		{"a library that lists its exports", "__all__ = ['f']\nprint(input())\n", "entry stdin"},
		{"statements alone", "print(1)\n", "entry program"},
		{"a main function", "def main(): pass\n" + guard + "    main()\n", "entry program"},
		{"an assignment that reads", function + "a, b = map(int, input().split())\n", "entry program stdin"},
		{"input under another name", function + "read = input\n", "entry program stdin"},
		{"descriptor 0", function + "print(open(0).read())\n", "entry program stdin"},
		{"the device", function + "print(open('/dev/stdin').read())\n", "entry program stdin"},
		{"input inside an f-string", function + "print(f'{input()}')\n", "entry program stdin"},
		{"arguments", function + "print(f(sys.argv[1]))\n", "entry program arguments"},
		{"words that are no code", function + "# stdin\n'argv'\nprint('input()')\n", "entry"},
	} {
		t.Run(c.name, func(t *testing.T) { expectEqual(t, factsOf(outlineOf(c.source)), c.want) })
	}
}

func factsOf(outline *lang.Outline) string {
	var facts []string
	add := func(name string, holds bool) {
		if holds {
			facts = append(facts, name)
		}
	}
	add("entry", outline.HasEntry)
	add("program", outline.IsProgram)
	add("stdin", outline.ReadsStdin)
	add("arguments", outline.ReadsArguments)
	return strings.Join(facts, " ")
}

// Each of these would overflow the stack, or take hours, if the reader went back over it at each repeat.
func TestRepeatedMistakesAreReadQuickly(t *testing.T) {
	for _, piece := range []string{"f'{", "f'{(\n", "f'{x:{", "f'''{\n", "(", "@a\n", "a;", "import (", "\\\n"} {
		source := strings.Repeat(piece, 20_000)
		expectInvariants(t, source, outlineOf(source))
	}
}

func FuzzOutline(f *testing.F) {
	for _, c := range definitionCases {
		f.Add(c.source)
	}
	f.Add("setup(name='a', install_requires=['b'])\nfrom .a import (b as c)\n[a]\nb =\n c\n")
	f.Fuzz(func(t *testing.T, source string) {
		expectInvariants(t, source, outlineOf(source))
		readManifest("setup.py", source)
		readManifest("setup.cfg", source)
	})
}

// expectInvariants checks what must hold of the outline of any text.
func expectInvariants(t *testing.T, source string, outline *lang.Outline) {
	t.Helper()
	previousEnd := 0
	for _, d := range outline.Definitions {
		isInOrder := previousEnd <= d.Start && d.Start < d.End && d.End <= len(source)
		holdsBody := d.Body == 0 || d.Start < d.Body && d.Body <= d.End
		if !isInOrder || !holdsBody {
			t.Fatalf("after offset %d of %d comes %+v", previousEnd, len(source), d)
		}
		previousEnd = d.End
	}
	lines := lang.LineAt(source, len(source))
	for _, b := range outline.Blocks {
		if b.Name == "" || b.First < 1 || b.First > b.Last || b.Last > lines {
			t.Fatalf("%d lines have the block %+v", lines, b)
		}
	}
	expectEqual(t, lang.LineAt(outline.Code, len(outline.Code)), lines)
}
