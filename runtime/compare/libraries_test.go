package compare

// These tests compare small libraries. What a row of a table cannot say is tested in Go.

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/match"
	"vouch/runtime/record"
)

func TestSlowLibraries(t *testing.T) {
	runTable(t, "libraries")
}

func TestSlowObjects(t *testing.T) {
	runTable(t, "objects")
}

func TestSlowShapes(t *testing.T) {
	runTable(t, "shapes")
}

// rowStates holds the state of each row, by its name.
type rowStates = map[string]string

// expectStates demands that a result has these rows and no others.
func expectStates(t *testing.T, result Result, want rowStates) {
	t.Helper()
	got := rowStates{}
	for _, row := range result.Functions {
		got[row.Name] = row.State
	}
	if !maps.Equal(got, want) {
		t.Errorf("want the rows %v, got %+v", want, result.Functions)
	}
}

// withEdit returns the files with one text replaced in one of them.
func withEdit(t *testing.T, all files, file, before, after string) files {
	t.Helper()
	if !strings.Contains(all[file], before) {
		t.Fatalf("%s has no %q", file, before)
	}
	all = maps.Clone(all)
	all[file] = strings.Replace(all[file], before, after, 1)
	return all
}

// gatePort differs in two methods: in title on every input, and in admits on one.
var gatePort = files{
	"gate.py": `class Gate:
    def __init__(self):
        self._height = 120
    def title(self) -> str:
        return "gate"
    def admits(self, height: int) -> bool:
        return height >= self._height
    def shortfall(self, height: int) -> int:
        return max(self._height - height, 0)
`,
	"gate.js": `exports.Gate = class Gate {
  #height = 120;
  title() { return "GATE"; }
  admits(height) { return height > this.#height; }
  shortfall(height) { return Math.max(this.#height - height, 0); }
};
`,
}

func TestSlowWitnessOfOneMethodDoesNotHideAnother(t *testing.T) {
	t.Parallel()
	result := expect(t, newRequest(t, gatePort, "gate.py", "gate.js"), record.Failed, "admits(120)")
	expectStates(t, result, rowStates{
		"Gate":           record.Agreed,
		"Gate.title":     record.Differs,
		"Gate.admits":    record.Differs,
		"Gate.shortfall": record.Agreed,
	})
}

func TestSlowComparisonIsNarrowedToOneMethod(t *testing.T) {
	t.Parallel()
	r := newRequest(t, gatePort, "gate.py", "gate.js")
	r.Functions = []string{"Gate.shortfall"}
	expectStates(t, expect(t, r, record.Passed, "agreed"), rowStates{"Gate.shortfall": record.Agreed})
}

func TestSlowSearchGoesOnPastAnAcceptedDifference(t *testing.T) {
	t.Parallel()
	r := newRequest(t, gatePort, "gate.py", "gate.js")
	r.Accepted = accept.List{{Function: "Gate.title", Why: "titles are in capitals"}}
	result := expect(t, r, record.Failed, "admits(120)")
	if len(result.Witnesses) != 1 || !strings.Contains(strings.Join(result.Notes, "\n"), "titles are in capitals") {
		t.Errorf("got the witnesses %+v and the notes %q", result.Witnesses, result.Notes)
	}
	r.Accepted = append(r.Accepted, accept.Difference{Function: "Gate.admits", When: "height == 120", Why: "stricter"})
	result = expect(t, r, record.Passed, "agreed")
	if len(result.Witnesses) > 0 || len(result.Notes) != len(r.Accepted) {
		t.Errorf("with both accepted, got the witnesses %+v and the notes %q", result.Witnesses, result.Notes)
	}
}

func TestSlowConditionThatNamesNoParameterIsPointedOut(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"twice.py": "def twice(n: int) -> int:\n    return 2 * n\n",
		"twice.js": "exports.twice = (n) => n < 0 ? 0 : 2 * n;\n",
	}, "twice.py", "twice.js")
	r.Accepted = accept.List{{Function: "twice", When: "count < 0", Why: "sizes are not negative"}}
	result := expect(t, r, record.Failed, "twice(-1)")
	if !slices.Contains(result.Notes, "that condition never holds: twice has no parameter count") {
		t.Errorf("got the notes %q", result.Notes)
	}
}

func TestSlowAcceptedFieldLeavesTheOthersCompared(t *testing.T) {
	t.Parallel()
	all := files{
		"bill.py": "def bill(n: int):\n    return {'unit': 'euro', 'due': n > 30}\n",
		"bill.js": "exports.bill = (n) => ({ unit: 'EUR', due: n > 30 });\n",
	}
	accepted := accept.List{{Function: "bill", Field: "unit", Why: "ISO codes"}}
	r := newRequest(t, all, "bill.py", "bill.js")
	r.Accepted = accepted
	if row := expect(t, r, record.Passed, "agreed").Functions[0]; !strings.Contains(row.Text, "a field is accepted") {
		t.Errorf("the row says %q", row.Text)
	}
	r = newRequest(t, withEdit(t, all, "bill.js", "n > 30", "n >= 30"), "bill.py", "bill.js")
	r.Accepted = accepted
	expect(t, r, record.Failed, "bill(30)")
}

func TestSlowResultWithNoFieldComparedHasNotAgreed(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"old/cell.py": `class Cell:
    def __init__(self, row, column):
        self.row = row
        self.column = column

def locate(n: int):
    return Cell(n & 7, n & 56)
`,
		"new/cell.go": `package cell
type Spot struct{ Up, Across int }
func Locate(n int) Spot { return Spot{-1, -1} }
`,
	}, "old", "new")
	result := must(Folders(t.Context(), r, nil))
	hasAgreed := func(row record.FunctionResult) bool { return row.State == record.Agreed }
	if result.Check.Verdict == record.Passed || slices.ContainsFunc(result.Functions, hasAgreed) {
		t.Errorf("got %s and\n%s", result.Check.Verdict, rowsOf(result))
	}
}

func TestSlowHelpersThatAPackageDoesNotExportHaveNoRows(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"old/tax/__init__.py": "from .bands import band\n__all__ = ['band']\n",
		"old/tax/bands.py":    "from .limits import clamp\n\ndef band(n: int) -> int:\n    return clamp(n) + 1\n",
		"old/tax/limits.py":   "def clamp(n):\n    return max(0, min(n, 4))\n",
		"new/tax.js":          "exports.band = (n) => Math.max(0, Math.min(n, 4)) + 1;\n",
	}, "old", "new")
	result := must(Folders(t.Context(), r, nil))
	expectStates(t, result, rowStates{"band": record.Agreed})
	if result.Check.Verdict != record.Passed {
		t.Errorf("got %+v", result.Check)
	}
}

func TestSlowSimilarNameIsNotTakenForACounterpart(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"lex.py": "def escape(s):\n    return '%' + str(s)\n",
		"lex.go": "package lex\ntype Lexer struct{}\nfunc (Lexer) IsEscape(r rune) bool { return r == '%' }\n",
	}, "lex.py", "lex.go")
	expectStates(t, expect(t, r, record.Unverified, "escape"), rowStates{"escape": record.NotPorted})
}

func TestSlowMethodThatThePortKeepsPrivateIsOnlyNamed(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"menu.py": `class Menu:
    def __init__(self):
        self._prices = self.stock()
    def stock(self):
        return {"tea": 2}
    def price(self, dish: str) -> int:
        return self._prices.get(dish, 0)
`,
		"menu.go": `package menu
type Menu struct{ prices map[string]int }
func NewMenu() *Menu {
	m := &Menu{}
	m.stock()
	return m
}
func (m *Menu) stock() { m.prices = map[string]int{"tea": 2} }
func (m *Menu) Price(dish string) int { return m.prices[dish] }
`,
	}, "menu.py", "menu.go")
	expectStates(t, expect(t, r, record.Caveats, "Menu.stock"), rowStates{
		"Menu":       record.Agreed,
		"Menu.stock": record.NotCompared,
		"Menu.price": record.Agreed,
	})
}

func TestSlowMapOfNamesJoinsOtherShapes(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		name, original, port, names string
		right, wrong                string // a bug to plant in the port
	}{
		{
			name:     "a boolean is whether there is no error",
			original: "def is_port(n: int) -> bool:\n    return n > 1023\n",
			port: `import "errors"
func Validate(n int) error {
	if n <= 1023 {
		return errors.New("reserved")
	}
	return nil
}`,
			names: `{"functions": {"is_port": "Validate"}}`,
			right: "<=",
			wrong: "<",
		},
		{
			name:     "a method is a plain function",
			original: "class Oven:\n    def is_hot(self, heat: int) -> bool:\n        return heat > 200\n",
			port:     "func Scorches(heat int) bool { return heat > 200 }",
			names:    `{"functions": {"Oven.is_hot": "Scorches"}}`,
			right:    ">",
			wrong:    ">=",
		},
		{
			name:     "a word is a byte",
			original: "def trend(n: int):\n    return ('up' if n > 0 else 'flat', n)\n",
			port: `type Change struct {
	Way byte
	By  int
}
func Trend(n int) Change {
	if n > 0 {
		return Change{'u', n}
	}
	return Change{'f', n}
}`,
			names: `{"results": {"trend": ["Way", "By"]}, "values": {"up": "u", "flat": "f"}}`,
			right: "'f'",
			wrong: "'u'",
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			all := files{"a.py": row.original, "b.go": "package b\n" + row.port + "\n"}
			r := newRequest(t, all, "a.py", "b.go")
			r.Map = must(match.ParseMap(row.names))
			expect(t, r, record.Passed, "agreed")
			r = newRequest(t, withEdit(t, all, "b.go", row.right, row.wrong), "a.py", "b.go")
			r.Map = must(match.ParseMap(row.names))
			expect(t, r, record.Failed, "differs")
		})
	}
}

// spelledOriginal has a function for each kind of value that JSON lacks. Python is given a URL as a string.
const spelledOriginal = `import datetime, decimal, pathlib, re, typing, urllib.parse, uuid

def cents(x: decimal.Decimal): return int(x.scaleb(2))
def seconds(x: datetime.timedelta): return int(x.total_seconds())
def version(x: uuid.UUID): return x.version
def offset(x: datetime.datetime): return x.utcoffset().seconds
def suffix(x: pathlib.Path): return x.suffix
def host(x): return urllib.parse.urlsplit(x).hostname
def finds(x: re.Pattern): return x.findall("a1b22")
def twice(x: typing.Callable[[int], int]): return [x(1), x(2)]

class Jar:
    def __init__(self, n: int): self._n = n
    def more(self, n: int) -> "Jar": return Jar(self._n + n)
    def count(self) -> int: return self._n

def weigh(x: Jar): return x.count()
`

const spelledCases = `{"function": "cents", "args": [{"$decimal": "90071992547409.93"}], "want": 9007199254740993}
{"function": "seconds", "args": [{"$duration": "1h30m"}], "want": 5400}
{"function": "version", "args": [{"$uuid": "00000000-0000-4000-8000-000000000001"}], "want": 4}
{"function": "offset", "args": [{"$date": "2024-02-29T12:00:00+05:30"}], "want": 19800}
{"function": "suffix", "args": [{"$path": "a/b.txt"}], "want": ".txt"}
{"function": "host", "args": [{"$url": "https://example.com:8/a"}], "want": "example.com"}
{"function": "finds", "args": [{"$regex": "[0-9]+"}], "want": ["1", "22"]}
{"function": "twice", "args": [{"$callback": [7, 8]}], "want": [7, 8]}
{"function": "weigh", "args": [{"$call": "Jar", "n": 4}], "want": 4}
{"function": "Jar.count", "on": {"$call": "Jar.more", "n": 2, "$on": {"$call": "Jar", "$args": [1]}}, "want": 3}
`

func TestSlowCasesSpellValuesThatJSONLacks(t *testing.T) {
	t.Parallel()
	// Every function of the other side is wrong, so a witness shows that its case has reached both sides.
	other := strings.NewReplacer("-> int: return self._n", "-> int: return -self._n", "): return ", "): return 0, ")
	r := newRequest(t, files{
		"a.py":        spelledOriginal,
		"b.py":        other.Replace(spelledOriginal),
		"cases.jsonl": spelledCases,
	}, "a.py", "b.py")
	r.Replay = true
	result := expect(t, r, record.Failed, "differs")
	for _, c := range r.Cases {
		name := c.calls[0].name
		if !slices.ContainsFunc(result.Witnesses, func(w record.Witness) bool { return w.Function == name }) {
			t.Errorf("%s has no witness in %+v", name, result.Functions)
		}
	}

	// The original gives what each case wants.
	r.Other = r.Original
	result = must(Compare(t.Context(), r))
	if result.Check.Verdict == record.Failed || result.Inputs < len(r.Cases) {
		t.Errorf("against itself, it gave %+v", result.Check)
	}
}

func TestSlowCaseOfAWitnessReplaysToTheSameWitness(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		name, table, original, other, function, right, wrong string
	}{
		{"an object", "objects", "depth/depth.py", "depth/depth.go", "Depth.gap", "- len(other.", "- len(d."},
		{"a callback", "libraries", "top/top.py", "top/top.js", "top", "score > most", "score >= most"},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			_, all := readTable(row.table)
			r := newRequest(t, withEdit(t, all, row.other, row.right, row.wrong), row.original, row.other)
			r.Functions = []string{row.function}
			found := expect(t, r, record.Failed, row.function+" differs").Witnesses
			if len(found) == 0 {
				return
			}
			r.Replay = true
			r.Cases = must(ParseCases(string(found[0].Case)))
			again := expect(t, r, record.Failed, row.function+" differs").Witnesses
			if len(again) != 1 || !bytes.Equal(again[0].Case, found[0].Case) || again[0].Text != found[0].Text {
				t.Errorf("the witness %s was replayed as %+v", found[0].Case, again)
			}
		})
	}
}

func TestSlowWitnessOnADerivedObjectReplays(t *testing.T) {
	t.Parallel()
	r := newRequest(t, files{
		"pile.py": `class Pile:
    def __init__(self):
        self._items = []
    def put(self, n: int) -> None:
        self._items.append(n)
    def size(self) -> int:
        return len(self._items)
    def copy(self) -> "Pile":
        pile = Pile()
        pile._items = list(self._items)
        return pile
`,
		"pile.js": `exports.Pile = class Pile {
  #items = [];
  put(n) { this.#items.push(n); }
  size() { return this.#items.length; }
  copy() { const pile = new Pile(); pile.#items = this.#items; return pile; }
};
`,
	}, "pile.py", "pile.js")
	found := expect(t, r, record.Failed, " = copy(); ").Witnesses[0]
	r.Cases = Earlier([]record.Witness{found})
	r.Replay = true
	calls, _, _ := strings.Cut(found.Text, "; x1")
	expect(t, r, record.Failed, calls)
}

func TestSlowAdapterCountsOnlyIfItUsesThePort(t *testing.T) {
	t.Parallel()
	all := files{
		"stay.py": "def nights(arrive: int, leave: int) -> int:\n    return max((leave & 31) - (arrive & 31), 0)\n",
		"stay.go": `package stay
type Stay struct{ From, To int }
func (s Stay) Length() int { return max(s.To&31-s.From&31, 0) }
`,
	}
	const signature = "package stay\nfunc Nights(arrive, leave int) int "
	faithful := Adapter{Name: "adapter.go", Source: signature + "{ return Stay{arrive, leave}.Length() }\n"}
	rewritten := Adapter{Name: "adapter.go", Source: signature + "{ return max(leave&31-arrive&31, 0) }\n"}

	r := newRequest(t, all, "stay.py", "stay.go")
	r.Adapter = faithful
	expect(t, r, record.Passed, "agreed")

	r = newRequest(t, withEdit(t, all, "stay.go", ", 0)", ", 1)"), "stay.py", "stay.go")
	r.Adapter = faithful
	expect(t, r, record.Failed, "nights differs")
	r.Adapter = rewritten
	expectStates(t, expect(t, r, record.Unverified, "adapter"), rowStates{"nights": record.NotCompared})
}
