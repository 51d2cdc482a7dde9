package compare

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/match"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func TestSlowMapOfNamesRenamesAndNegates(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"a.py": `def pad(text: str, width: int = 3, left: bool = True):
    return {'padded': text.rjust(width % 9) if left else text.ljust(width % 9)}
`,
		"b.py": `def other(): pass

def fill(*, right: bool, text: str, size: int):
    return {'text': text.ljust(size % 9) if right else text.rjust(size % 9)}
`,
	}, "a.py", "b.py")
	expect(t, r, record.Unverified, "a map of names")
	r.Map = must(match.ParseMap(`{
		"functions": {"pad": "fill"},
		"parameters": {"pad.width": "size", "pad.left": "!right"},
		"fields": {"padded": "text"}
	}`))
	expect(t, r, record.Passed, "agreed")
	r.Map.Parameters["pad.left"] = "right"
	expect(t, r, record.Failed, "pad(")
	r.Map.Parameters["pad.left"] = "wrong"
	if _, err := Compare(t.Context(), r); !errors.As(err, new(*match.MapError)) {
		t.Errorf("a name that is not there gave %v", err)
	}
}

func TestSlowMapOfNamesNamesTheItemsOfAResult(t *testing.T) {
	t.Parallel()
	all := files{
		"tuple.py": "def bounds(a: int, b: int):\n    return min(a, b), max(a, b)\n",
		"dict.py":  "def bounds(a: int, b: int):\n    return {'high': max(a, b), 'low': min(a, b)}\n",
		"more.py":  "def bounds(a: int, b: int):\n    return {'high': max(a, b), 'low': min(a, b), 'n': 2}\n",
	}
	for _, row := range []struct {
		name, original, other, names string
		verdict                      record.Verdict
	}{
		{"a tuple against a record", "tuple.py", "dict.py", `"low", "high"`, record.Passed},
		{"a record against a tuple", "dict.py", "tuple.py", `"low", "high"`, record.Passed},
		{"names in the wrong order", "tuple.py", "dict.py", `"high", "low"`, record.Failed},
		{"too few names", "tuple.py", "dict.py", `"low"`, record.Failed},
		{"one name twice", "tuple.py", "dict.py", `"low", "low"`, record.Failed},
		{"a field that the tuple lacks", "more.py", "tuple.py", `"low", "high"`, record.Failed},
	} {
		t.Run(row.name, func(t *testing.T) {
			r := newRequest(t, all, row.original, row.other)
			r.Map = must(match.ParseMap(`{"results": {"bounds": [` + row.names + `]}}`))
			expect(t, r, row.verdict, "")
		})
	}
}

func TestLinesOfCAreCounted(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"src/a b.c": `#include <stdio.h>
int main(void) {
  int n = 0;
  scanf("%d", &n);
  if (n * 7 % 1000003 == 4242) {
    puts("a");
    puts("b");
  }
  printf("%d\n", n);
}
`,
		"b.py":        "print(int(input()))\n",
		"cases.jsonl": `{"stdin": "5\n"}`,
	}, "src/a b.c", "b.py")
	r.SeedsOnly = true
	expect(t, r, record.Caveats, "no input takes a branch at src/a b.c:6, 7")
	r.Other = r.Original
	r.Cases = append(r.Cases, must(ParseCases(`{"stdin": "606\n"}`))...)
	expect(t, r, record.Passed, "7 of 7 branches")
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
	r.Replay = true
	r.Cases = must(ParseCases(`{"args": [[7]]}`))
	expect(t, r, record.Caveats, "agreed on 1 input,")
	r.Cases = must(ParseCases(string(first.Witnesses[0].Case)))
	expect(t, r, record.Failed, "total([61])")
}

func TestSlowSearchThatIsGivenATimeUsesMorePairs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2 * coresPerPair))
	r := newRequest(t, sums, "a.py", "b.js")
	r.Duration = time.Second
	result := expect(t, r, record.Failed, "total([61])")
	if seeds := result.Check.Evidence.Phases[0]; seeds.Inputs != 2 {
		t.Errorf("each of two pairs should have run the one seed: %+v", seeds)
	}
}

func TestComparisonThatIgnoresTheResultIsNotPassed(t *testing.T) {
	t.Parallel()
	const code = `def check(n: int):
    total = 3 * n + 7
    total = total * total - 2
    print("checked")
`
	r := newRequest(t, files{"a.py": code, "b.py": code}, "a.py", "b.py")
	result := expect(t, r, record.Caveats, "mutant not caught: b.py:2")
	if e := result.Check.Evidence; e.Inputs == 0 || !e.Mutants.IsBelow(minMutantPercent) || len(e.Phases) == 0 {
		t.Errorf("got %+v", e)
	}
}

func TestCasesAreCheckedAgainstTheOriginal(t *testing.T) {
	t.Parallel()
	r := newRequest(t, sums, "a.py", "a.py")
	r.Cases = must(ParseCases(asOnWindows(`{"args": [[1, 2]], "want": 3}

{"function": "total", "kwargs": {"xs": [1]}, "want": 2}
`)))
	expect(t, r, record.Failed, "the original itself gives 1 on total([1]), where line 3 of the cases wants 2")
	r.Cases = must(ParseCases(`{"function": "sum", "args": []}`))
	const want = `line 1 of the cases: the original has no "sum"`
	if _, err := Compare(t.Context(), r); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestMalformedCaseIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`[1]`:             "one JSON object",
		`{"arg": []}`:     `unknown key "arg"`,
		"\n{\"args\": 1}": `line 2: "args" must be a list`,
	} {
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
	r.Cases = must(ParseCases(nested(maxCaseDepth)))
	r.SeedsOnly = true
	expect(t, r, record.Failed, fmt.Sprint("the original gives ", maxCaseDepth-2))
	if _, err := ParseCases(nested(maxCaseDepth + 1)); err == nil || !strings.Contains(err.Error(), "nested more") {
		t.Errorf("got %v", err)
	}
}

// asOnWindows gives text a byte order mark and CRLF endings.
func asOnWindows(text string) string {
	return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
}

func TestSlowFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const original = "a b-ü.py"
	for name, example := range (files{"-my port_test.go": "gcd.go", "odd name's.java": "Gcd.java"}) {
		all := files{
			original: asOnWindows(sandboxtest.Read("../../testdata/gcd/gcd.py")),
			name:     asOnWindows(sandboxtest.Read("../../testdata/gcd", example)),
		}
		expect(t, newRequest(t, all, original, name), record.Passed, "7 of 7 branches")
	}
	const program = "print(input().upper())\n"
	r := newRequest(t, files{"a.py": asOnWindows(program), "b.py": program}, "a.py", "b.py")
	expect(t, r, record.Passed, "1 of 1 mutants")
}

func TestSlowWitnessNamesTheDeepestFunction(t *testing.T) {
	t.Parallel()
	const middle = `def _half(n): return n // 2
def _mean(a, b): return _half(a + b)
def middle(xs: list[int]): return _mean(min(xs), max(xs))
`
	all := files{
		"a.py":   middle,
		"bug.py": strings.Replace(middle, "_half(a + b)", "_half(a + b) + (a == 2)", 1),
		"b.mjs": `const half = (n) => Math.ceil(n / 2);
function mean(a, b) { return half(a + b) }
export const middle = (xs) => mean(Math.min(...xs), Math.max(...xs));
`,
	}
	for _, row := range []struct{ original, other, deepest string }{
		{"a.py", "b.mjs", "_half"},
		{"b.mjs", "a.py", "half"},
		{"a.py", "bug.py", "_mean"},
	} {
		r := newRequest(t, all, row.original, row.other)
		w := expect(t, r, record.Failed, "the deepest call that differs is "+row.deepest+"(").Witnesses
		if len(w) != 1 || w[0].Function != "middle" || w[0].Deepest != row.deepest {
			t.Errorf("%v gave %+v", row, w)
		}
	}
}

func TestSlowBugsInBoundariesAndOrderingsAreFound(t *testing.T) {
	t.Parallel()
	const order = `def order(a, b):
    '''order('v3-rc.4', 'v12-rc.7') is -1.'''
    x, y = (key(s) for s in (a, b))
    return (x > y) - (x < y)
import re
def key(s):
    m = re.fullmatch(r'v(\d+)-rc\.(\d+)', s)
    return int(m[1]), int(m[2])
`
	const fits = `def fits(text, width):
    '''fits('a line that is just about fifty characters long..', 60) is True.'''
    return sum(map(ord, text)) % 7 + 47 <= width
`
	all := files{
		"order.py":       order,
		"wrong_order.py": strings.Replace(order, "int(m[2])", "m[2]", 1),
		"fits.py":        fits,
		"wrong_fits.py":  strings.Replace(fits, "<=", "<", 1),
	}
	for seed := range uint64(3) {
		for _, function := range []string{"order", "fits"} {
			r := newRequest(t, all, function+".py", "wrong_"+function+".py")
			r.Seed = seed
			r.Functions = []string{function}
			expect(t, r, record.Failed, function+" differs")
		}
	}
}

func TestFunctionThatClosesItsOutputIsCompared(t *testing.T) {
	t.Parallel()
	const closing = `import sys

def show(n: int):
    with sys.stdout as out:
        print(n, file=out)
    return n
`
	const right = "def show(n: int):\n    print(n)\n    return n\n"
	wrong := strings.Replace(right, "print(n)", "print(-n)", 1)
	for code, want := range map[string]record.Verdict{right: record.Passed, wrong: record.Failed} {
		r := newRequest(t, files{"a.py": closing, "b.py": code}, "a.py", "b.py")
		if check := must(Compare(t.Context(), r)).Check; check.Verdict != want {
			t.Errorf("want %s, got %s: %s", want, check.Verdict, check.Summary)
		}
	}
}

func TestSlowCauseOfALoadErrorDecidesItsCheck(t *testing.T) {
	t.Parallel()
	const sound = "def f(n: int):\n    return n\n"
	for _, row := range []struct {
		name, source string
		alone        record.Verdict // of CheckOriginal
		cause        record.Cause
	}{
		{"broken source", sound + "def (", record.Failed, record.OtherCause},
		{"a missing package", "import no_such_package\n" + sound, record.Unverified, record.MayLackPackage},
		{"a missing file", "text = open('/no/such/file').read()\n" + sound, record.Unverified, record.OtherCause},
	} {
		t.Run(row.name, func(t *testing.T) {
			expectCheck := func(check record.Check, verdict record.Verdict) {
				t.Helper()
				if check.Verdict != verdict || check.Cause != row.cause || check.Log == "" {
					t.Errorf("want %s, got %+v", verdict, check)
				}
			}
			r := newRequest(t, files{"bad.py": row.source, "good.py": sound}, "bad.py", "good.py")
			r.Functions = []string{"f"}
			expectCheck(must(CheckOriginal(t.Context(), r)), row.alone)
			expectCheck(must(Compare(t.Context(), r)).Check, record.Unverified)
			r.Original, r.Other = r.Other, r.Original
			expectCheck(must(Compare(t.Context(), r)).Check, record.Failed)
		})
	}
}

func FuzzCasesAndSources(f *testing.F) {
	f.Add(`{"new": "Stack", "calls": [["push", 1], {"function": "pop"}], "want": 1}`)
	f.Add("'''f(1, x=[2])''' # c\n2\n3 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseCases(text)
		_, _ = match.ParseMap(text)
		for _, l := range lang.All() {
			code := l.Outline("a"+l.Extensions[0], text).Code
			if strings.Count(code, "\n") != strings.Count(text, "\n") {
				t.Fatalf("blanking the comments of %s has moved a line", l.Title)
			}
		}
	})
}
