package compare

import (
	"context"
	"regexp"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

var injectedBug = regexp.MustCompile(`a bug in vouch at compare/bugs_test\.go:\d+: injected`)

// panicOn returns a Progress callback that panics on a message that contains text.
func panicOn(text string) func(string) {
	return func(message string) {
		if strings.Contains(message, text) {
			panic("injected")
		}
	}
}

// A panickingContext panics the first time that it is consulted from within a function, which happens
// after every reply of a driver. That puts a bug deep in one step of a comparison.
type panickingContext struct {
	context.Context
	function string
	fired    atomic.Bool
}

func (c *panickingContext) Err() error {
	if !c.fired.Load() && strings.Contains(string(debug.Stack()), "."+c.function+"(") && !c.fired.Swap(true) {
		panic("injected")
	}
	return c.Context.Err()
}

func panicIn(t *testing.T, function string) context.Context {
	return &panickingContext{Context: t.Context(), function: function}
}

func expectBug(t *testing.T, r Result, verdict record.Verdict, text string) {
	t.Helper()
	report := record.Report{Checks: []record.Check{r.Check}, Witnesses: r.Witnesses, Functions: r.Functions}.Text()
	if r.Check.Verdict != verdict || !injectedBug.MatchString(report) || !strings.Contains(report, text) {
		t.Errorf("want %s, the bug and %q, got\n%s", verdict, text, report)
	}
	if r.Unmatched != nil {
		t.Errorf("the other side is blamed: %q", r.Unmatched)
	}
}

const twoFunctions = "def first(n: int):\n    return n + 1\n\ndef second(n: int):\n    return n * 2\n"

func TestSlowPanicCostsOnlyTheFunctionThatMetIt(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"guess", "addExamples"} {
		t.Run(step, func(t *testing.T) {
			r := newRequest(t, files{"a.py": twoFunctions, "b.py": twoFunctions}, "a.py", "b.py")
			r.WithExamples = true
			result := must(Compare(panicIn(t, step), r))
			expectBug(t, result, record.Unverified, "not compared: first: a bug in vouch")
			expectStates(t, result, rowStates{"first": record.NotCompared, "second": record.Agreed})
		})
	}
}

func TestFunctionAfterAPanicCanStillFail(t *testing.T) {
	t.Parallel()
	wrong := strings.Replace(twoFunctions, "n * 2", "n * 3", 1)
	r := newRequest(t, files{"a.py": twoFunctions, "b.py": wrong}, "a.py", "b.py")
	r.Progress = panicOn("comparing first")
	expectBug(t, must(Compare(t.Context(), r)), record.Failed, "second(1): the original gives 2, the other gives 3")
}

func TestWitnessSurvivesAPanic(t *testing.T) {
	t.Parallel()
	wrong := strings.Replace(twoFunctions, "n + 1", "n + 2", 1)
	for _, step := range []string{"shrink", "locate"} {
		t.Run(step, func(t *testing.T) {
			r := newRequest(t, files{"a.py": twoFunctions, "b.py": wrong}, "a.py", "b.py")
			expectBug(t, must(Compare(panicIn(t, step), r)), record.Failed, "Witness: first(")
		})
	}
}

func TestPanicWhileASideStartsIsUnverified(t *testing.T) {
	t.Parallel()
	// A side that does not load consults its context, in the goroutine that starts it.
	r := newRequest(t, files{"a.py": twoFunctions, "b.py": "def ("}, "a.py", "b.py")
	expectBug(t, must(Compare(panicIn(t, "startDriver"), r)), record.Unverified, "all of it: a bug in vouch")
}

func TestPanicInAFolderIsShownInTheRows(t *testing.T) {
	t.Parallel()
	const third = "def third(n: int):\n    return n - 1\n"
	all := files{
		"old/a.py": twoFunctions, "old/b.py": third, "new/a.py": twoFunctions, "new/b.py": third,
		"old/test_a.py": "from a import first\n\ndef test_first():\n    assert first(1) == 2\n",
	}
	for message, want := range map[string]string{
		"comparing first": "first: not compared, second: agreed, third: agreed",
		"recording":       "first: not compared, second: not compared, third: not compared",
		"building":        "all of it: not compared",
	} {
		t.Run(message, func(t *testing.T) {
			r := newRequest(t, all, "old", "new")
			r.Progress = panicOn(message)
			result := must(Folders(t.Context(), r, nil))
			expectBug(t, result, record.Unverified, "")
			var states []string
			for _, f := range result.Functions {
				states = append(states, f.Name+": "+f.State)
				if f.State == "not compared" && !strings.HasPrefix(f.Text, "a bug in vouch") {
					t.Errorf("%s: %s", f.Name, f.Text)
				}
			}
			if got := strings.Join(states, ", "); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestPanicWhilePairingIsNotAMissingFunction(t *testing.T) {
	t.Parallel()
	f := &protocol.Callable{Role: protocol.Function, Name: "f", Public: true}
	pairer := match.Pairer{
		Original: &protocol.API{Callables: []*protocol.Callable{f}},
		Other:    &protocol.API{Callables: []*protocol.Callable{nil}},
	}
	paired := pairer.Subjects(pairer.Original.Callables)[0]
	result := (&tally{subjects: []*subject{{Subject: paired}}}).result()
	const want = "not compared: f: a bug in vouch at match/pair.go:"
	if !strings.HasPrefix(result.Check.Summary, want) || result.Unmatched != nil {
		t.Errorf("got %+v", result)
	}
}

func TestPanicOnOneCaseLeavesTheOthersChecked(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{"a.py": twoFunctions}, "a.py", "a.py")
	r.Cases = must(ParseCases(`{"function": "first", "args": [1], "want": 0}
		{"function": "second", "args": [1], "want": 0}`))
	got := must(CheckOriginal(panicIn(t, "checkCase"), r))
	if !strings.Contains(got.Summary, "gives 2 on second(1)") {
		t.Errorf("got %+v", got)
	}
}

func TestDriverFailureIsNotTakenForAnErrorOfTheCode(t *testing.T) {
	t.Parallel()
	// Each first does what it should, and then leaves its driver unable to go on.
	for name, code := range map[string]string{
		"b.py": `import sys

def first(n: int):
    sys.stdout = object()
    return n + 1

def second(n: int):
    return n * 2
`,
		"b.mjs": `export function first(n) {
  Object.prototype.toJSON = function () {
    if (this.outcomes) throw new Error("no");
    return this;
  };
  return n + 1;
}

export function second(n) {
  return n * 2;
}
`,
		"B.java": `public class B {
    public static long first(long n) {
        System.setOut(null);
        return n + 1;
    }

    public static long second(long n) {
        return n * 2;
    }
}
`,
		"b.go": `package b

import "syscall"

func First(n int) int {
	syscall.Close(3)
	return n + 1
}

func Second(n int) int {
	return n * 2
}
`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRequest(t, files{"a.py": twoFunctions, name: code}, "a.py", name)
			result := must(Compare(t.Context(), r))
			check := result.Check
			isOurs := strings.Contains(check.Summary, "not compared: first: a bug in vouch at a comparison's driver")
			if check.Verdict != record.Unverified || !isOurs {
				t.Errorf("got %s: %s\n%s", check.Verdict, check.Summary, check.Log)
			}
			expectStates(t, result, rowStates{"first": record.NotCompared, "second": record.Agreed})
		})
	}
}
