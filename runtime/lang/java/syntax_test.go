package java

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
)

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// sketch spells definitions as "name()" for a callable, "name{members}" for a namespace and "?" for no name.
func sketch(definitions []lang.Definition) string {
	var words []string
	for _, d := range definitions {
		switch {
		case d.Kind == lang.Import:
			words = append(words, "import")
		case d.Kind == lang.Namespace:
			words = append(words, d.Name+"{"+sketch(d.Members)+"}")
		case d.Kind == lang.Callable:
			words = append(words, d.Name+"()")
		case d.Name == "":
			words = append(words, "?")
		default:
			words = append(words, d.Name)
		}
	}
	return strings.Join(words, " ")
}

func TestDefinitionsAreFoundInWholeAndBrokenCode(t *testing.T) {
	for _, row := range []struct{ name, source, want string }{
		{"a class", "package p; import q.R; class A { int n; A() {} class B {} {} }", "import import A{n A() B() ?}"},
		{"an enum's constants are one member", "enum E { X, Y; int f() {} }", "E{E f()}"},
		{"members without a class", "static int N = 1;\nstatic <T> List<T> f(T t) { return null; }", "N f()"},
		{"statements", "f(1); System.out.println(2); n = 3; if (n > 0) { g(); }", "? ? ? ?"},
		{"a class that is cut off", "class A { void f() {} void g() { if (x", "A{f() g()}"},
		{"a parenthesis that is not closed", "class A { void f() { g(1; } void h() {} }", "A{f() h()}"},
		{"a string that is not closed", "class A { void f() {\nx = \"{;\n} void g() {} }", "A{f() g()}"},
		{"an import without a semicolon", "import java.util.List\nclass A {}", "import A{}"},
		{"a brace too many", "class A {} } class B {}", "A{} B{}"},
		{"a module", "module a.b { requires c; }", "?"},
	} {
		t.Run(row.name, func(t *testing.T) {
			expectText(t, sketch(Language.Outline("", row.source).Definitions), row.want)
		})
	}
}

func TestDefinitionHasItsCommentsAndAnnotations(t *testing.T) {
	const field = "    private int n; // in bytes"
	const method = "    /** Doubles. */\n    @Pure\n    int f() {\n        return 2 * n;\n    }"
	const source = "class A { // opens\n" + field + "\n\n" + method + "\n}\n"
	members := Language.Outline("", source).Units()
	expectText(t, members[0].Text(source), field)
	expectText(t, members[1].Text(source), method)
	expectText(t, source[members[1].Body:members[1].End], "{\n        return 2 * n;\n    }")
	if !members[0].IsPrivate || members[1].IsPrivate {
		t.Errorf("got %+v", members)
	}
}

func TestCodeLosesCommentsAndKeepsStrings(t *testing.T) {
	code := Language.Outline("", "/* a\nb */\nint/**/n;// c\nString s = \"/* d */\";").Code
	expectText(t, code, "\n\nint n;\nString s = \"/* d */\";")
}

func TestProgramsAndTheirInputAreRecognized(t *testing.T) {
	for _, row := range []struct {
		source                               string
		isProgram, readsStdin, readsArgument bool
	}{
		{source: `class A { /* void main( */ String s = "System.in"; }`},
		{source: `void main(String[] args) { f(); }`, isProgram: true},
		{source: `void main(String words[]) { f(words); }`, isProgram: true, readsArgument: true},
		{source: `void main(String... a) { new Scanner(System.in); }`, isProgram: true, readsStdin: true},
		{source: `import static java.lang.System.*; Scanner s = new Scanner(in);`, readsStdin: true},
	} {
		o := Language.Outline("", row.source)
		got := []bool{o.HasEntry, o.IsProgram, o.ReadsStdin, o.ReadsArguments}
		if !slices.Equal(got, []bool{row.isProgram, row.isProgram, row.readsStdin, row.readsArgument}) {
			t.Errorf("%s gives %v", row.source, got)
		}
	}
}

func TestClassNeedsThoseThatItsCodeNames(t *testing.T) {
	files := langtest.Files(texts{
		"p/A.java": `class A { B b; String s = "C"; } // C`,
		"p/B.java": "class B { int n = q.C.N; }",
		"q/C.java": "class C {}",
	})
	graph := Language.Syntax.ImportGraph(files, files.Paths())
	expectText(t, fmt.Sprint(graph), "map[p/A.java:[p/B.java] p/B.java:[q/C.java] q/C.java:[]]")
}

func expectInOrder(t *testing.T, definitions []lang.Definition, start, end int) {
	for _, d := range definitions {
		hasBodyInside := d.Body == 0 || d.Start <= d.Body && d.Body < d.End
		if d.Start < start || d.End <= d.Start || d.End > end || !hasBodyInside {
			t.Fatalf("%+v is not within %d and %d", d, start, end)
		}
		expectInOrder(t, d.Members, d.Start, d.End)
		start = d.End
	}
}

// expectSoundOutline checks what holds for any text at all.
func expectSoundOutline(t *testing.T, source string) {
	outline := Language.Outline("", source)
	expectInOrder(t, outline.Definitions, 0, len(source))
	lines := lang.LineAt(source, len(source))
	if got := lang.LineAt(outline.Code, len(outline.Code)); got != lines {
		t.Fatalf("the code has %d lines of %d in %q", got, lines, source)
	}
	for _, block := range outline.Blocks {
		if block.First < 1 || block.Last < block.First || block.Last > lines {
			t.Fatalf("%+v is not within the %d lines of %q", block, lines, source)
		}
	}
}

func TestFileThatIsCutAnywhereHasASoundOutline(t *testing.T) {
	source := sandboxtest.Read("testdata/Awkward.java")
	for at := range len(source) {
		expectSoundOutline(t, source[:at])
		expectSoundOutline(t, source[at:])
		expectSoundOutline(t, source[:at]+source[at+1:])
	}
}

func FuzzParse(f *testing.F) {
	f.Add("package p; @A(1) class B<T> { static int a = 1, b[] = {2}; B() {} } // c")
	f.Add("import a.*; // b\n@A(enum E { X{}, new B() { int a, /* c */ b")
	f.Add("public record R(int a) { R {} } void main(String[] b) { '\\")
	f.Fuzz(expectSoundOutline)
}
