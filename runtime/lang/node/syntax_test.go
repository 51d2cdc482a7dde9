package node

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

var kindNames = map[lang.DefinitionKind]string{
	lang.Statement: "statement",
	lang.Import:    "import",
	lang.Callable:  "callable",
}

// markedStatements returns "LINE KIND NAME" for each line that testdata/syntax.txtar marks.
func markedStatements(source string) []string {
	var marks []string
	for i, line := range strings.Split(source, "\n") {
		for _, kind := range kindNames {
			if _, name, ok := strings.Cut(line, " // "+kind); ok {
				marks = append(marks, fmt.Sprint(i+1, " ", kind, name))
			}
		}
	}
	return marks
}

func TestStatementsAreSplitAndNamed(t *testing.T) {
	for file, source := range readArchive(t, "syntax") {
		m := parse(file, source)
		var got []string
		for i, d := range m.definitions() {
			line := lang.LineAt(source, m.at(m.statements[i].first).start)
			got = append(got, strings.TrimSpace(fmt.Sprint(line, " ", kindNames[d.Kind], " ", d.Name)))
		}
		expectSameLists(t, file, got, markedStatements(source))
	}
}

func TestDefinitionHasTheCommentsRightAboveIt(t *testing.T) {
	pieces := []string{
		"// About a.\nconst a = 1; // Of a too.\n\n// Of nothing.\n\n",
		"/**\n * About b.\n */\n// More.\nfunction b() {}\n",
		"  let c;",
		" let d;\n",
	}
	source := "// Of the file.\n\n" + strings.Join(pieces, "")
	var got []string
	for _, d := range JavaScript.Outline("a.js", source).Definitions {
		got = append(got, d.Text(source))
	}
	expectSameLists(t, "a.js", got, pieces)
}

func TestBlocksReachToTheNextDeclaration(t *testing.T) {
	for _, row := range []struct{ source, want string }{
		{"function A() {\n}\nA.prototype.f = () => 1;\nlet b, c;\n", "[{A 1 3} {b 4 5} {c 4 5}]"},
		{"enum A {}\ntype B = 1;\ndeclare const c: B;\nclass D {}", "[{A 1 3} {D 4 4}]"},
		{"(function () {\n  var a;\n  function b() {\n    var c;\n  }\n})();", "[{a 2 2} {b 3 6}]"},
	} {
		expect(t, fmt.Sprint(TypeScript.Outline("a.ts", row.source).Blocks), row.want)
	}
}

func TestCodeHasNoCommentsAndKeepsItsLines(t *testing.T) {
	const source = "a /* b\nc */ = '//d' + /[/*]/; // e\nthis.#f = `/* ${g /* h */} */`"
	expect(t, JavaScript.Outline("a.js", source).Code, "a \n = '//d' + /[/*]/; \nthis.#f = `/* ${g } */`")
}

func TestImportsAreFoundInCodeOnly(t *testing.T) {
	const source = `import a, { b } from "a"; import "b"; export * from './c';
		// import "comment";
		const text = "require('string')", d = () => import("d"), e = require("e" + x), f = Array.from("f");
		function g() { return require('g'); }`
	expect(t, fmt.Sprint(JavaScript.Outline("a.js", source).Imports), "[a b ./c d g]")
}

func TestImportGraphFollowsRelativePaths(t *testing.T) {
	project := langtest.Files(files{
		"a.js":         "const { g } = require('./lib');\nrequire('b');\n",
		"b.ts":         "import type { T } from './lib/types.js';\n",
		"lib/index.ts": "export * from '../b';\n",
		"lib/types.ts": "// import '../a';\n",
	})
	graph := syntax{}.ImportGraph(project, project.Paths())
	expect(t, fmt.Sprint(graph), "map[a.js:[lib/index.ts] b.ts:[lib/types.ts] lib/index.ts:[b.ts] lib/types.ts:[]]")
}

func TestProgramIsToldFromLibrary(t *testing.T) {
	for _, row := range []struct{ source, want string }{
		{"'use strict';\nfunction f() {}\nconst n = f();", ""},
		{"// process.stdin\nconst text = 'argv';", ""},
		{"const first = () => process.argv[2];", "arguments"},
		{"console.log(1);", "entry program"},
		{"function f() {}\nconsole.log(f());", "entry"},
		{"function main() {}\nmain();", "entry program"},
		{"function f() {}\nconst text = fs.readFileSync(0);", "entry program stdin"},
		{"const text = require('fs').readFileSync('/dev/stdin');", "entry program stdin"},
		{"function f() {}\nfor (const a of process.argv) f(a);", "entry program arguments"},
		{"exports.f = () => 1;\nprocess.stdin.on('data', exports.f);", "entry stdin"},
		{"export function main() {}\nmain();", "entry"},
	} {
		outline := JavaScript.Outline("a.js", row.source)
		var facts []string
		for i, holds := range []bool{outline.HasEntry, outline.IsProgram, outline.ReadsStdin, outline.ReadsArguments} {
			if holds {
				facts = append(facts, []string{"entry", "program", "stdin", "arguments"}[i])
			}
		}
		expect(t, row.source+": "+strings.Join(facts, " "), row.source+": "+row.want)
	}
}

func TestOnlyConstantFunctionsBecomeAssignable(t *testing.T) {
	const source = "export const f = (n: number) => n, g = f;\nconst n = 1;\nenum E {}\n" +
		"function h(): void;\nfunction h() { const h = () => 1; }\ndeclare let d: E;\nlet v;"
	code, names := parse("a.ts", source).withAssignableFunctions()
	expect(t, code, strings.Replace(source, "const f", "let   f", 1))
	expect(t, fmt.Sprint(names), "[f g h v]")
}

func TestDeepNestingIsParsedInLinearTime(t *testing.T) {
	const repeats = 50_000
	for _, piece := range []string{"`${", "<a b={", "(", ")", "if (a) ", "a<", "@", "a: ", "class ", "<a>", "{(]"} {
		checkOutline(t, "a.tsx", strings.Repeat(piece, repeats))
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range readArchive(f, "syntax") {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"a.js", "a.ts", "a.tsx"} {
			checkOutline(t, file, source)
			parse(file, source).withScope(file)
		}
	})
}

// checkOutline checks what must hold of the outline of any text.
func checkOutline(t *testing.T, file, source string) {
	outline := syntax{}.Parse(file, source)
	lines := lang.LineAt(source, len(source))
	if got := lang.LineAt(outline.Code, len(outline.Code)); got != lines {
		t.Errorf("the code has %d lines, and the source %d", got, lines)
	}
	var offsets []int
	for _, d := range outline.Definitions {
		offsets = append(offsets, d.Start, max(d.Start, d.Body), d.End)
	}
	if !slices.IsSorted(slices.Concat([]int{0}, offsets, []int{len(source)})) {
		t.Errorf("the offsets are %v", offsets)
	}
	for _, block := range outline.Blocks {
		if !slices.IsSorted([]int{1, block.First, block.Last, lines}) {
			t.Errorf("a block is %v", block)
		}
	}
}
