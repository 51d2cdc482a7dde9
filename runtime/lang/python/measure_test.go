package python

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// mutated is m.py with every kind of probe.
var mutated = lang.Side{File: "m.py", IsMeasured: true, HasMutants: true}

// sites describes those of the API's sites that a function picks, one on each line.
func (r running) sites(isWanted func(protocol.Site) bool) string {
	var lines []string
	for _, site := range r.API().Sites {
		if isWanted(site) {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s:%d %s", site.File, site.Line, site.Text)))
		}
	}
	return strings.Join(lines, "\n")
}

// withMutant returns an input with the first mutant switched on that has a text.
func (r running) withMutant(text string, in protocol.Input) protocol.Input {
	r.t.Helper()
	id := slices.IndexFunc(r.API().Sites, func(site protocol.Site) bool { return site.Text == text })
	if id < 0 {
		r.t.Fatalf("no mutant is %q", text)
	}
	in.Mutant = &id
	return in
}

func TestInstrumentedCodeBehavesLikePlainCode(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/awkward.py")
	if err != nil {
		t.Fatal(err)
	}
	project := texts{"m.py": string(source)}
	plain := startSide(t, lang.Side{File: "m.py"}, project)
	for _, side := range []lang.Side{{File: "m.py", IsMeasured: true}, mutated} {
		measured := startSide(t, side, project)
		for _, function := range plain.API().Filter(isPublicFunction) {
			expectSameBehaviour(t, plain, measured, function)
		}
	}
}

func isPublicFunction(c *protocol.Callable) bool {
	return c.Class == "" && !strings.HasPrefix(c.Name, "_")
}

// expectSameBehaviour calls a function without arguments. It is meant to fail only if its name says so.
func expectSameBehaviour(t *testing.T, plain, measured running, function *protocol.Callable) {
	t.Helper()
	absent := make([]string, len(function.Params))
	want := plain.run(protocol.NoDetail, plain.input(function.Name, absent...))
	if want.Outcomes[0].Error != nil && !strings.HasPrefix(function.Name, "error_") {
		t.Errorf("%s fails: %s", function.Name, result(want))
	}
	for _, detail := range []protocol.Detail{protocol.NoDetail, protocol.WithOperands} {
		got := measured.run(detail, measured.input(function.Name, absent...))
		if result(got) != result(want) || got.Signal.Steps == 0 {
			t.Errorf("%s took %d steps\n got %s\nwant %s", function.Name, got.Signal.Steps, result(got), result(want))
		}
	}
}

func TestCodeThatReadsItsVariablesFindsNoneAdded(t *testing.T) {
	t.Parallel()
	side := startSide(t, mutated, texts{"m.py": "def f(n):\n    b = 0 < n + 1 < abs(n) + 5\n    return locals()\n"})
	expectEqual(t, result(side.run(protocol.NoDetail, side.input("f", "1"))), `{"n": 1, "b": true}`)
}

func TestCatchingEverythingDoesNotLiftTheBudget(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": `
import itertools
def retry():
    while True:
        try:
            while True: pass
        except BaseException: pass
def settle():
    try: return any(n < 0 for n in itertools.count())
    except BaseException: return False
def branch(n=0): return branch(n + 1) + branch(n + 1) if n < 99 else 0
def one(): return 1
`})
	for _, in := range []protocol.Input{side.input("retry"), side.input("settle"), side.input("branch", "0")} {
		expectEqual(t, result(side.run(protocol.NoDetail, in)), "budget: it takes too long")
	}
	expectEqual(t, result(side.run(protocol.NoDetail, side.input("one"))), "1")
}

func TestMutantsSpareErrorsAndLogs(t *testing.T) {
	t.Parallel()
	side := startSide(t, mutated, texts{"m.py": `import logging, sys
LIMIT = 1 + 2
def f(n, items):
    total = n
    logging.info("n is %d", n + 1)
    print("n", file=sys.stderr)
    if items or n > 100:
        total *= n
    try:
        items.sort()
    except TypeError as error:
        raise ValueError("mixed " + str(n + 1)) from error
    return total
`})
	expectEqual(t, side.sites(func(s protocol.Site) bool { return s.Kind == protocol.Mutant }), strings.Join([]string{
		"m.py:7 the condition is negated",
		"m.py:7 `100` to `101`",
		"m.py:7 `>` to `>=`",
		"m.py:7 `or` to `and`",
		"m.py:8 `*=` to `/=`",
		"m.py:8 the statement is left out",
		"m.py:10 the statement is left out",
		"m.py:13 the result is replaced by `None`",
	}, "\n"))
	expectEqual(t, side.sites(func(s protocol.Site) bool { return s.IsErrorPath }), "m.py:11")
	in := side.input("f", "3", "[1]")
	expectEqual(t, result(side.run(protocol.NoDetail, in)), "9")
	expectEqual(t, result(side.run(protocol.NoDetail, side.withMutant("`or` to `and`", in))), "3")
}

func TestCachesNeitherHideNorKeepAMutant(t *testing.T) {
	t.Parallel()
	side := startSide(t, mutated, texts{"m.py": `
import functools
@functools.lru_cache(None)
def inner(n): return n + 7
def outer(n, memo={}): return memo.get(n) or memo.setdefault(n, inner(n))
`})
	in := side.input("outer", "1", "")
	expectEqual(t, result(side.run(protocol.NoDetail, in)), "8")
	expectEqual(t, result(side.run(protocol.NoDetail, side.withMutant("`7` to `8`", in))), "9")
	expectEqual(t, result(side.run(protocol.NoDetail, in)), "8")
}

func TestLateImportKeepsItsSitesAndBelongsToNoInput(t *testing.T) {
	t.Parallel()
	side := startSide(t, mutated, texts{
		"m.py": `def a():
    import a
    return a.N
def b():
    import b, tests.help
    return b.f()
`,
		"a.py":          "def f(): return 1\nN = f()\n",
		"b.py":          "def f(): return 5\n",
		"tests/help.py": "def f(): return 1\n",
	})
	expectEqual(t, side.taken(side.run(protocol.NoDetail, side.input("a"))), "m.py:1 x1")
	expectEqual(t, side.taken(side.run(protocol.NoDetail, side.input("b"))), "m.py:4 x1, b.py:1 x1")
	side.Restart()
	expectEqual(t, side.taken(side.run(protocol.NoDetail, side.input("b"))), "m.py:4 x1, b.py:1 x1")
	expectEqual(t, result(side.run(protocol.NoDetail, side.withMutant("`1` to `2`", side.input("a")))), "1")
	expectEqual(t, side.sites(func(s protocol.Site) bool { return s.File == "tests/help.py" }), "")
}

func TestCompiledFileOfAModuleIsNotUsed(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{
		"m.py": `
import py_compile, sys, tempfile
sys.pycache_prefix = tempfile.mkdtemp()
py_compile.compile(__file__.replace("m.py", "n.py"), doraise=True)
sys.setrecursionlimit(2**31 - 1)
from n import one
`,
		"n.py": "def one(): return 1\n",
	})
	expectEqual(t, side.taken(side.run(protocol.NoDetail, side.input("one"))), "n.py:1 x1")
}

func TestMatchHasABranchForEachCase(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{
		"m.py": `import sys
def has_match(): return sys.version_info >= (3, 10)
def f(s):
    import n
    n.f(s)
`,
		"n.py": `def f(s):
    match s:
        case "a" | "b": pass
        case "c" if len(s) > 1: pass
        case _: pass
`,
	})
	if result(side.run(protocol.NoDetail, side.input("has_match"))) != "true" {
		t.Skip("match needs Python 3.10")
	}
	o := side.run(protocol.WithOperands, side.input("f", `"c"`))
	expectEqual(t, side.taken(o), "m.py:3 x1, n.py:1 x1, n.py:4 x1, n.py:5 x1")
	expectEqual(t, fmt.Sprint(o.Signal.Operands[0].Subject, o.Signal.Operands[0].Against), `"c" ["a" "b" "c"]`)
}

func TestProgramThatExitsAtOnceIsMeasuredAndMutated(t *testing.T) {
	t.Parallel()
	program := mutated
	program.Mode = lang.RunProgram
	side := startSide(t, program, texts{
		"m.py": "import os, n\nif __name__ == '__main__':\n    os._exit(n.status())\n",
		"n.py": "def status(): return 3\n",
	})
	o := side.run(protocol.NoDetail, protocol.ProgramInput(""))
	expectEqual(t, side.taken(o), "m.py:1 x1, n.py:1 x1")
	expectEqual(t, o.Status, 3)
	expectEqual(t, side.run(protocol.NoDetail, side.withMutant("`3` to `4`", protocol.ProgramInput(""))).Status, 4)
}

func TestOverflowIsSeenInEachKindOfAssignment(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": `
def plain(n): n = n + n
def augmented(n): n += n
def item(n): [n][0] *= 2
def summed(n): sum([n, n])
def lowest(n): -n - n
def masked(n): (n * 31 + 1) & 0xFFFF
`})
	for name, want := range map[string]bool{
		"plain":     true,
		"augmented": true,
		"item":      true,
		"summed":    true,
		"lowest":    false,
		"masked":    false,
	} {
		if got := side.run(protocol.NoDetail, side.input(name, fmt.Sprint(1<<62))).Signal.Overflow; got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestRoundingsReportTheirDistanceToATie(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": `
from decimal import Decimal
def whole(n): return round(n / 8)
def places(n): return round(n / 8, 2)
def field(n): return f"{n / 8:6.2f}"
def percent(n): return f"{n / 800:.2%}"
def template(n): return "%s: %.2f" % ("a", n / 8)
def formatted(n): return "{:.2f}".format(n / 8)
def exact(n): return str((Decimal(n) / 1000).quantize(Decimal("0.01")))
`})
	for call, want := range map[string]string{
		"whole 4": "[0]", "whole -4": "[0]", "whole 12": "[-2]", "whole 5": "[0.25]", "whole 8": "[]",
		"places 1": "[0]", "places 2": "[]", "field 1": "[0]", "percent 25": "[0]", "template 1": "[0]",
		"formatted 1": "[0]", "exact 5": "[0]", "exact 10": "[]",
	} {
		name, argument, _ := strings.Cut(call, " ")
		var distances []float64
		for _, distance := range side.run(protocol.NoDetail, side.input(name, argument)).Signal.Compared() {
			distances = append(distances, distance)
		}
		expectEqual(t, fmt.Sprint(call, distances), call+want)
	}
}

func TestSearchesReportTheirOperands(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": `
TABLE = {"b": 1, "a": 2}
def f(s):
    return s.lower().startswith(("x", "y")), s in {"d", "c"}, "-" in s, TABLE[s.lower()], "0" <= s[0] <= "9"
`})
	var got []string
	for _, o := range side.run(protocol.WithOperands, side.input("f", `"A"`)).Signal.Operands {
		got = append(got, fmt.Sprint(o.Subject, o.Against))
	}
	want := `"a" ["x" "y"], "A" ["c" "d"], "A" ["-"], "a" ["b" "a"], "0" ["A"], "A" ["9"]`
	expectEqual(t, strings.Join(got, ", "), want)
}

func TestMissingLocaleDoesNotFailTheCode(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": "import locale\ndef f(): locale.setlocale(locale.LC_ALL, '')\n"})
	options := protocol.Options{Locale: protocol.Locale{Language: "xx_XX", Zone: "UTC"}, Timeout: time.Minute}
	observations, err := side.Run(t.Context(), []protocol.Input{side.input("f")}, options)
	if err != nil {
		t.Fatal(err)
	}
	expectEqual(t, result(observations[0]), "null")
}

const slugFunction = `
def slug(text: str) -> str:
    out = []
    for c in text.lower():
        if c.isalnum():
            out.append(c)
        elif out and out[-1] != "-":
            out.append("-")
    if len(out) > 40:
        out = out[:40]
    return "".join(out).strip("-")
`

// BenchmarkInput times one input of a small function, from the host's request to its observation.
func BenchmarkInput(b *testing.B) {
	side := startSide(b, lang.Side{File: "m.py", IsMeasured: true}, texts{"m.py": slugFunction})
	batch := make([]protocol.Input, 250)
	for i := range batch {
		batch[i] = side.input("slug", value.OfString(fmt.Sprint("Hello, World ", i)).String())
	}
	options := protocol.Options{Budget: protocol.Quick, Timeout: time.Minute}
	for b.Loop() {
		if _, err := side.Run(b.Context(), batch, options); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(batch)), "µs/input")
}
