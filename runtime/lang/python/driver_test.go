package python

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
)

func TestDriverConformsToTheProtocol(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/conformance.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := texts{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	langtest.Conformance(t, Language, langtest.Fixture{
		Files:   files,
		Library: "library.py",
		Package: "purse",
		Modules: []string{"purse/__init__.py", "purse/coin.py", "purse/tidy.py", "purse/worth.py"},
		Program: "program.py",
		Broken:  "broken.py",
		Lacking: "lacking.py",

		World:        "world.py",
		WorldProgram: "world_program.py",
		Service:      "service.py",
	})
}

// A running is m.py of a project, as the measured side of a comparison.
type running struct {
	t testing.TB
	protocol.Executor
}

func start(t *testing.T, mode lang.Mode, project texts) running {
	t.Helper()
	return startSide(t, lang.Side{File: "m.py", Mode: mode, IsMeasured: true}, project)
}

func startSide(t testing.TB, side lang.Side, project texts) running {
	t.Helper()
	executor, err := driver.Start(t.Context(), langtest.Workspace(t, project), side)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return running{t: t, Executor: executor}
}

func (r running) run(detail protocol.Detail, in protocol.Input) protocol.Observation {
	r.t.Helper()
	options := protocol.Options{Budget: protocol.Quick, Detail: detail, Timeout: time.Minute}
	observations, err := r.Run(r.t.Context(), []protocol.Input{in}, options)
	if err != nil {
		r.t.Fatal(err)
	}
	return observations[0]
}

// input returns a call of a function, with arguments in the users' JSON. An empty one is left out.
func (r running) input(name string, arguments ...string) protocol.Input {
	r.t.Helper()
	call := protocol.Call{Callable: r.API().Filter(func(c *protocol.Callable) bool { return c.Name == name })[0]}
	for _, argument := range arguments {
		v, err := value.Parse([]byte(argument))
		if err != nil && argument != "" {
			r.t.Fatal(err)
		}
		call.Args = append(call.Args, v)
	}
	return protocol.Input{Calls: []protocol.Call{call}}
}

// taken lists the places of the entries and branches that an input took, with their counts.
func (r running) taken(o protocol.Observation) string {
	var places []string
	for id, count := range o.Signal.Taken() {
		site := r.API().Sites[id]
		places = append(places, fmt.Sprintf("%s:%d x%d", site.File, site.Line, count))
	}
	return strings.Join(places, ", ")
}

// result says how the one call of an input ended.
func result(o protocol.Observation) string {
	if o.Fault != nil {
		return o.Fault.Message
	}
	if err := o.Outcomes[0].Error; err != nil {
		return string(err.Kind) + ": " + err.Message
	}
	return o.Outcomes[0].Value.String()
}

const variedFunctions = `
import datetime, decimal, enum, itertools, sys, typing

class Level(enum.Enum):
    LOW = 1

class Cache:
    def __init__(self, size: int):
        self.slots = [0] * size

def gap(a, b=2, c=3, *, d=4): return [a, b, c, d]
def spread(*numbers): return sum(numbers)
def pair(p: typing.Tuple[decimal.Decimal, bytes]): return repr(p)
def day(d: typing.Optional[datetime.date]): return d.day
def text(t: typing.AnyStr): return t
def level(l: Level): return l.name
def capacity(c: Cache): return len(c.slots)
def count(): return itertools.count()
async def later(): return 1
def check(n): assert n, "zero"
def read(): raise OSError("disk")
def leave(): sys.exit(2)
def hoard(): return [0] * 2**31
def stall(): return [sum(range(10**6)) for _ in range(10**4)]
def loop():
    items = []
    items.append(items)
    return len(items[0]), items
def close():
    with sys.stdout as out:
        print("last", file=out)
`

func TestCallsGiveValuesAndTypedErrors(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": variedFunctions})
	side.expect([]behaviour{
		{"arguments after a gap go by name", side.input("gap", "1", "", "7", "8"), "[1, 2, 7, 8]"},
		{"a variadic argument is spread", side.input("spread", "[1, 2]"), "3"},
		{"AnyStr is a string", side.input("text", `{"$path": "a"}`), `"a"`},
		{"each item has its own hint", side.input("pair", `[1.5, "a"]`), `"(Decimal('1.5'), b'a')"`},
		{"a string can be a date", side.input("day", `"2024-02-29"`), "29"},
		{"a member is found by its value", side.input("level", "1"), `"LOW"`},
		{"an unknown member does not fit", side.input("level", `"up"`), "mismatch: 'up' is not a valid Level"},
		{"an object's state is not restored", side.input("capacity", `{"slots": [1, 2, 3]}`), "mismatch"},
		{"an endless iterator is cut short", side.input("count"), "[0, 1, 2, "},
		{"a coroutine is awaited", side.input("later"), "1"},
		{"a cycle is cut short", side.input("loop"), "[1, ["},
		{"an assertion is on purpose", side.input("check", "0"), "raised: AssertionError: zero"},
		{"an error of the machine never is", side.input("read"), "unexpected: OSError: disk"},
		{"an exit is caught", side.input("leave"), "exited: SystemExit: 2"},
		{"memory has a budget", side.input("hoard"), "budget"},
		{"time has a budget", side.input("stall"), "budget"},
	})
	for range 2 {
		expectEqual(t, side.run(protocol.NoDetail, side.input("close")).Stdout(), "last\n")
	}
}

func TestOtherFilesAreMeasuredAndTraced(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{
		"m.py": "from .n import half\ndef quarter(n):\n    return half(half(n))\n",
		"n.py": "def half(n):\n    return n // 2\n",
	})
	o := side.run(protocol.WithTrace, side.input("quarter", "8"))
	expectEqual(t, side.taken(o), "m.py:2 x1, n.py:1 x2")
	expectEqual(t, fmt.Sprint(o.Trace), "[{ quarter 1 [8]} {n.py half 2 [8]} {n.py half 2 [4]}]")
}

func TestScriptThatWantsInputStillOffersItsFunctions(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": "n = int(input())\ndef one(): return 1\nprint(one())\n"})
	expectEqual(t, result(side.run(protocol.NoDetail, side.input("one"))), "1")
}

func TestProgramReportsItsBranchesAndItsError(t *testing.T) {
	t.Parallel()
	side := start(t, lang.RunProgram, texts{"m.py": "if int(input()):\n    raise ValueError('no')\n"})
	first := side.run(protocol.NoDetail, protocol.ProgramInput("0\n"))
	second := side.run(protocol.NoDetail, protocol.ProgramInput("1\n"))
	expectEqual(t, side.taken(first), "m.py:1 x1, m.py:1 x1")
	expectEqual(t, fmt.Sprint(first.Signal.Branches, second.Signal.Branches), "[0 1 2 1] [0 1 1 1]")
	expectEqual(t, result(second), "raised: ValueError: no")
	expectEqual(t, second.Status, 1)
}

func TestLoadErrorBlamesTheSourceOnlyIfThatIsSure(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]protocol.LoadCause{
		"A = undefined\n":      protocol.BrokenSource,
		"open('settings.ini')": protocol.UnknownCause,
	} {
		_, err := driver.Start(t.Context(), langtest.Workspace(t, texts{"m.py": source}), lang.Side{File: "m.py"})
		load, ok := errors.AsType[*protocol.LoadError](err)
		if !ok || load.Cause != want || strings.Contains(load.Log, "vouch_") {
			t.Errorf("%s gave %#v", source, err)
		}
	}
}

func TestRecorderSeesDoctestsAndTests(t *testing.T) {
	t.Parallel()
	w := langtest.Workspace(t, texts{
		"m.py": `
def pad(text, width=3):
    """
    >>> pad("a" * 2)
    """

class Stack:
    def __init__(self):
        self.push(0)

    def push(self, item):
        pass
`,
		"tests/test_m.py": "from m import Stack, pad as p\ndef test():\n    p('b', 4)\n    Stack().push(1)\n",
		"tests/helper.py": "raise SystemExit\n",
	})
	expectEqual(t, recordedCalls(t, w, []string{"m.py"}, "tests/helper.py", "tests/test_m.py"), `m.py pad {"text": "aa"}
m.py pad {"text": "b", "width": 4}
m.py new Stack {} on #1
m.py push {"item": 1} on #1`)
}

func TestRecorderFollowsObjectsAcrossFiles(t *testing.T) {
	t.Parallel()
	w := langtest.Workspace(t, texts{
		"span.py": `
import typing

class Point(typing.NamedTuple):
    x: int

class Span:
    def __init__(self, low):
        self._low = low
    def shift(self, by):
        return Span(self._low + 1)
    @classmethod
    def parse(cls, text):
        return cls(int(text))

class Wide(Span): pass
ZERO = Span(0)
`,
		"use.py": "def move(span, how=None):\n    span.shift(1)\n",
		"test_span.py": `
from span import *
from use import move
def test():
    move(Span.parse("1").shift(Point(2)))
    move(Wide(3), len)
    move(ZERO)
`,
	})
	expectEqual(t, recordedCalls(t, w, []string{"span.py", "use.py"}, "test_span.py"),
		`span.py Span.parse {"text": "1"} gives #1
span.py new Point {"x": 2} on #2
span.py shift {"by": {"x": 2}} on #1 gives #3
use.py move {"span": "#3"}
span.py new Wide {"low": 3} on #4
use.py move {"span": "#4", "how": "opaque"}
use.py move {"span": "opaque"}`)
}

// recordedCalls runs tests, and spells the calls that they make. Objects are numbered as they appear.
func recordedCalls(t *testing.T, w *workspace.Workspace, files []string, tests ...string) string {
	t.Helper()
	command, err := driver.Record(w, files, tests)
	if err != nil {
		t.Fatal(err)
	}
	if ended, err := w.Run(t.Context(), command); err != nil || !ended.OK() {
		t.Fatal(ended, err)
	}
	numbers := map[int64]int{}
	label := func(identity int64) string {
		if numbers[identity] == 0 {
			numbers[identity] = len(numbers) + 1
		}
		return fmt.Sprint("#", numbers[identity])
	}
	var calls []string
	for line := range bytes.Lines(w.Take(lang.RecordingFile)) {
		var call protocol.RecordedCall
		if err := json.Unmarshal(line, &call); err != nil {
			t.Fatal(err)
		}
		calls = append(calls, describeRecorded(call, label))
	}
	return strings.Join(calls, "\n")
}

func describeRecorded(call protocol.RecordedCall, label func(identity int64) string) string {
	named := call.Named.Map(func(v value.Value) value.Value {
		switch v.Kind {
		case value.Result:
			return value.OfString(label(int64(v.Index())))
		case value.Opaque:
			return value.OfString("opaque")
		default:
			return v
		}
	})
	text := call.Name + " " + named.String()
	if call.New {
		text = "new " + text
	}
	if call.Object != 0 {
		text += " on " + label(call.Object)
	}
	if call.Result != 0 {
		text += " gives " + label(call.Result)
	}
	return call.Module + " " + text
}
