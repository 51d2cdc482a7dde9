package compare

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.WithCache(m)) }

type files = map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRequest(t testing.TB, all files, original, other string) Request {
	project := shadow.Open(shadow.Scope{Root: sandboxtest.Dir(t, all)}, t.TempDir(), t.TempDir())
	snapshot := must(project.Capture(t.Context(), nil)).Snapshot
	runner := &check.Runner{Backend: sandboxtest.Backend(t), Project: project, Settings: config.Default()}
	return Request{Original: Side{runner, snapshot, original}, Other: Side{runner, snapshot, other}, Cases: must(ParseCases(all["cases.jsonl"]))}
}

func expect(t *testing.T, r Request, verdict record.Verdict, text string) Result {
	t.Helper()
	result, err := Compare(t.Context(), r)
	if report := record.Judge([]record.Check{result.Check}, result.Witnesses...); err != nil || report.Verdict != verdict || !strings.Contains(report.Text(), text) {
		t.Errorf("want %s and %q, got %v\n%s", verdict, text, err, report.Text())
	}
	return result
}

// runTable runs the lines at the head of a file in testdata/compare. values.txtar says what they hold.
func runTable(t *testing.T, name string) {
	t.Parallel()
	archive := must(txtar.ParseFile(filepath.Join("../../testdata/compare", name+".txtar")))
	all := files{}
	for _, f := range archive.Files {
		all[f.Name] = string(f.Data)
	}
	for i, line := range strings.Split(string(archive.Comment), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		fields := append(strings.SplitN(line, " | ", 4), "", "")
		names := strings.Fields(fields[0])
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			t.Parallel()
			planted := maps.Clone(all)
			if old, bug, ok := strings.Cut(fields[3], " =>"); ok {
				if planted[names[1]] = strings.Replace(all[names[1]], old, bug, 1); !strings.Contains(all[names[1]], old) {
					t.Fatalf("%s has no %q", names[1], old)
				}
			}
			r := newRequest(t, planted, names[0], names[1])
			if len(names) > 2 {
				r.Functions = names[2:]
			}
			expect(t, r, record.Verdict(fields[1]), fields[2])
		})
	}
}

func TestSlowValues(t *testing.T)    { runTable(t, "values") }
func TestSlowClasses(t *testing.T)   { runTable(t, "classes") }
func TestSlowPrograms(t *testing.T)  { runTable(t, "programs") }
func TestSlowPackages(t *testing.T)  { runTable(t, "packages") }
func TestSlowUnseeded(t *testing.T)  { runTable(t, "unseeded") }
func TestV4V5AndFaults(t *testing.T) { runTable(t, "faults") }

var padding = files{
	"a.py": "def pad(text: str, width: int = 3, left: bool = True):\n    return {'padded': text.rjust(width % 9) if left else text.ljust(width % 9)}\n",
	"b.py": "def other(): pass\n\ndef fill(*, right: bool, text: str, size: int):\n    return {'text': text.ljust(size % 9) if right else text.rjust(size % 9)}\n",
}

func TestMapOfNames(t *testing.T) {
	t.Parallel()
	r := newRequest(t, padding, "a.py", "b.py")
	expect(t, r, record.Unverified, "a map of names")
	r.Map = must(ParseMap(`{"functions": {"pad": "fill"}, "parameters": {"pad.width": "size", "pad.left": "!right"}, "fields": {"padded": "text"}}`))
	expect(t, r, record.Passed, "agreed")
	r.Map.Parameters["pad.left"] = "right"
	expect(t, r, record.Failed, "pad(")
	r.Map.Parameters["pad.left"] = "wrong"
	if _, err := Compare(t.Context(), r); !errors.As(err, new(*MapError)) {
		t.Errorf("a name that is not there gave %v", err)
	}
}

func TestMapOfShapes(t *testing.T) {
	t.Parallel()
	all := files{
		"tuple.py": "def bounds(a: int, b: int):\n    return min(a, b), max(a, b)\n",
		"dict.py":  "def bounds(a: int, b: int):\n    return {'high': max(a, b), 'low': min(a, b)}\n",
		"more.py":  "def bounds(a: int, b: int):\n    return {'high': max(a, b), 'low': min(a, b), 'n': 2}\n",
	}
	for _, c := range []struct {
		original, other, names string
		verdict                record.Verdict
	}{
		{"tuple.py", "dict.py", `"low", "high"`, record.Passed}, {"dict.py", "tuple.py", `"low", "high"`, record.Passed},
		{"tuple.py", "dict.py", `"high", "low"`, record.Failed}, {"tuple.py", "dict.py", `"low"`, record.Failed},
		{"tuple.py", "dict.py", `"low", "low"`, record.Failed}, {"more.py", "tuple.py", `"low", "high"`, record.Failed},
	} {
		r := newRequest(t, all, c.original, c.other)
		r.Map = must(ParseMap(`{"results": {"bounds": [` + c.names + `]}}`))
		expect(t, r, c.verdict, "")
	}
}

func TestLinesOfCAreCounted(t *testing.T) {
	t.Parallel()
	const program = "#include <stdio.h>\nint main(void) {\n  int n = 0;\n  scanf(\"%d\", &n);\n  if (n * 7 % 1000003 == 4242) {\n" +
		"    puts(\"a\");\n    puts(\"b\");\n  }\n  printf(\"%d\\n\", n);\n}\n"
	r := newRequest(t, files{"src/a b.c": program, "b.py": "print(int(input()))\n", "cases.jsonl": `{"stdin": "5\n"}`}, "src/a b.c", "b.py")
	r.SeedsOnly = true
	expect(t, r, record.Caveats, "not reached: line 6, 7")
	r.Other, r.Cases = r.Original, append(r.Cases, must(ParseCases(`{"stdin": "606\n"}`))...)
	expect(t, r, record.Passed, "100%")
}

var sums = files{
	"a.py": "def total(xs):\n    '''total([4, 8, 15, 16, 23, 42]) is 108.'''\n    return sum(xs)\n",
	"b.js": "function total(xs) { return xs.reduce((a, x) => a + (x > 60 && x < 500 ? 0 : x), 0) }\n",
}

func TestWitnessIsShrunkAndRepeats(t *testing.T) {
	t.Parallel()
	r := newRequest(t, sums, "a.py", "b.js")
	first := expect(t, r, record.Failed, "total([61]): the original gives 61, the other gives 0")
	if again := must(Compare(t.Context(), r)); !reflect.DeepEqual(first, again) {
		t.Errorf("the same seed gave\n%+v\n%+v", first, again)
	}
	r.SeedsOnly = true
	expect(t, r, record.Passed, "agreed on 1 input,")
	r.Cases = must(ParseCases(string(first.Witnesses[0].Case)))
	expect(t, r, record.Failed, "total([61])")
}

func TestCases(t *testing.T) {
	t.Parallel()
	r := newRequest(t, sums, "a.py", "a.py")
	r.Cases = must(ParseCases("\uFEFF{\"args\": [[1, 2]], \"want\": 3}\r\n\r\n{\"function\": \"total\", \"kwargs\": {\"xs\": [1]}, \"want\": 2}\r\n"))
	expect(t, r, record.Failed, "the original itself gives 1 on total([1]), where line 3 of the cases wants 2")
	r.Cases = must(ParseCases(`{"function": "sum", "args": []}`))
	if _, err := Compare(t.Context(), r); err == nil || err.Error() != `line 1 of the cases: the original has no "sum"` {
		t.Errorf("got %v", err)
	}
	for text, want := range map[string]string{`[1]`: "one JSON object", `{"arg": []}`: `unknown key "arg"`, "\n{\"args\": 1}": `line 2: "args" must be a list`} {
		if _, err := ParseCases(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestDeepCaseIsComparedOrRefused(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string {
		return `{"args": ` + strings.Repeat("[", depth-1) + "1" + strings.Repeat("]", depth-1) + "}"
	}
	const depth = "def depth(x):\n    return str(x).count('[')\n"
	all := files{"a.py": depth, "b.py": strings.Replace(depth, "return", "return 1 +", 1)}
	r := newRequest(t, all, "a.py", "b.py")
	r.Cases, r.SeedsOnly = must(ParseCases(nested(maxCaseDepth))), true
	expect(t, r, record.Failed, fmt.Sprint("the original gives ", maxCaseDepth-2))
	if _, err := ParseCases(nested(maxCaseDepth + 1)); err == nil || !strings.Contains(err.Error(), "nested more") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, example := range (files{"-my port_test.go": "gcd.go", "odd name's.java": "Gcd.java"}) {
		all := files{"a b-ü.py": windows(sandboxtest.Read("../../testdata/gcd/gcd.py")), name: windows(sandboxtest.Read("../../testdata/gcd", example))}
		expect(t, newRequest(t, all, "a b-ü.py", name), record.Passed, "100%")
	}
	const program = "print(input().upper())\n"
	expect(t, newRequest(t, files{"a.py": windows(program), "b.py": program}, "a.py", "b.py"), record.Passed, "100%")
}

func TestWitnessNamesTheDeepestFunction(t *testing.T) {
	t.Parallel()
	all := files{
		"a.py":   "def _half(n): return n // 2\ndef _mean(a, b): return _half(a + b)\ndef middle(xs: list[int]): return _mean(min(xs), max(xs))\n",
		"b.mjs":  "const half = (n) => Math.ceil(n / 2);\nfunction mean(a, b) { return half(a + b) }\nexport const middle = (xs) => mean(Math.min(...xs), Math.max(...xs));\n",
		"bug.py": "def _half(n): return n // 2\ndef _mean(a, b): return _half(a + b) + (a == 2)\ndef middle(xs: list[int]): return _mean(min(xs), max(xs))\n",
	}
	for _, c := range [][3]string{{"a.py", "b.mjs", "_half"}, {"b.mjs", "a.py", "half"}, {"a.py", "bug.py", "_mean"}} {
		w := expect(t, newRequest(t, all, c[0], c[1]), record.Failed, "the deepest call that differs is "+c[2]+"(").Witnesses
		if len(w) != 1 || w[0].Function != "middle" || w[0].Deepest != c[2] {
			t.Errorf("%v gave %+v", c, w)
		}
	}
}

func TestBoundariesAndOrderings(t *testing.T) {
	t.Parallel()
	const order = "def order(a, b):\n    '''order('v3-rc.4', 'v12-rc.7') is -1.'''\n    x, y = (key(s) for s in (a, b))\n    return (x > y) - (x < y)\n" +
		"import re\ndef key(s):\n    m = re.fullmatch(r'v(\\d+)-rc\\.(\\d+)', s)\n    return int(m[1]), int(m[2])\n"
	const fits = "def fits(text, width):\n    '''fits('a line that is just about fifty characters long..', 60) is True.'''\n    return sum(map(ord, text)) % 7 + 47 <= width\n"
	all := files{"order.py": order, "text.py": strings.Replace(order, "int(m[2])", "m[2]", 1), "fits.py": fits, "off.py": strings.Replace(fits, "<=", "<", 1)}
	for seed := range uint64(3) {
		for _, c := range [][3]string{{"order.py", "text.py", "order"}, {"fits.py", "off.py", "fits"}} {
			r := newRequest(t, all, c[0], c[1])
			r.Seed, r.Functions = seed, c[2:]
			expect(t, r, record.Failed, c[2]+" differs")
		}
	}
}

func FuzzCasesAndSources(f *testing.F) {
	f.Add(`{"new": "Stack", "calls": [["push", 1], {"function": "pop"}], "want": 1}`)
	f.Add("'''f(1, x=[2])''' # c\n2\n3 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseCases(text)
		_, _ = ParseMap(text)
		constantsIn(text)
		programEdges(programInput(text)[0], countsIn([]input{programInput(text)}))
		if strings.Count(codeOf(text), "\n") != strings.Count(text, "\n") {
			t.Fatal("blanking the comments has moved a line")
		}
	})
}
