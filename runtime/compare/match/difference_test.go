package match

import (
	"strings"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func observed(o protocol.Outcome) protocol.Observation {
	return protocol.Observation{Outcomes: []protocol.Outcome{o}}
}

func gives(json string) protocol.Observation {
	return observed(protocol.Outcome{Value: valuetest.Parse(json)})
}

func givesSeveral(json string) protocol.Observation {
	return observed(protocol.Outcome{Value: valuetest.Parse(json), Multiple: true})
}

// fails returns an error whose message would mislead anything that went by it.
func fails(kind protocol.ErrorKind) protocol.Observation {
	return observed(protocol.Outcome{Error: &protocol.Error{Kind: kind, Message: "error: no"}})
}

func leaving(argument string, o protocol.Observation) protocol.Observation {
	o.Outcomes[0].Args = []value.Value{valuetest.Parse(argument)}
	return o
}

func printing(text string, o protocol.Observation) protocol.Observation {
	o.Effects = []protocol.Effect{{Kind: protocol.Stdout, Data: []byte(text)}}
	return o
}

func exits(status int, text string) protocol.Observation {
	o := printing(text, observed(protocol.Outcome{}))
	o.Status = status
	return o
}

func stopped(kind protocol.FaultKind, message string) protocol.Observation {
	return protocol.Observation{Fault: &protocol.Fault{Kind: kind, Message: message}}
}

// A comparisonRow wants the end of a difference's text, or "" for none.
type comparisonRow struct {
	name            string
	original, other protocol.Observation
	want            string
}

func (row comparisonRow) check(t *testing.T, d *Difference) {
	t.Helper()
	if (d == nil) != (row.want == "") || d != nil && !strings.HasSuffix(d.Text, row.want) {
		t.Errorf("want %q, got %+v", row.want, d)
	}
}

// compareCall compares two observations of f([2, 1]), which has a result unless it only changes its argument.
func compareCall(names Map, original, other protocol.Observation) *Difference {
	f := function("f", params("xs")...)
	f.HasResult = original.Outcomes[0].Args == nil || HasValue(original.Outcomes[0])
	s := subjectsOf(Pairer{Original: api(f), Other: api(f), Names: names})[0]
	in := gen.Sequence(gen.Call{Callable: f, Args: valuetest.Parse(`[[2, 1]]`).Items})
	return s.Matcher.Compare(in, s.Bindings[f][:1], original, other).Difference
}

func TestCallsAreComparedAcrossConventions(t *testing.T) {
	for _, row := range []comparisonRow{
		{"equal values", gives(`[1]`), gives(`[1.0]`), ""},
		{"other values", gives(`1`), gives(`2`), "the original gives 1, the other gives 2"},
		{"a value with a true flag", gives(`1`), givesSeveral(`[1, true]`), ""},
		{"null and a false flag", gives(`null`), givesSeveral(`[0, false]`), ""},
		{"null and a true flag", gives(`null`), givesSeveral(`[0, true]`), "the other gives (0, true)"},
		{"a raised and a returned error", fails(protocol.Raised), fails(protocol.Returned), ""},
		{"a raised error and a crash", fails(protocol.Raised), fails(protocol.Unexpected), ""},
		{"a raised error and a false flag", fails(protocol.Raised), givesSeveral(`[0, false]`), ""},
		{"a raised error and null", fails(protocol.Raised), gives(`null`), "the other gives null"},
		{"a returned error and null", fails(protocol.Returned), gives(`null`), ""},
		{"null and an error on purpose", gives(`null`), fails(protocol.Raised), ""},
		{"null and a crash", gives(`null`), fails(protocol.NullDereference), "the other fails (error: no)"},
		{"a value and an exit", gives(`1`), fails(protocol.Exited), "the other fails (error: no)"},
		{"a null and a lack of memory", gives(`null`), fails(protocol.OverBudget), "runs out of memory or time"},
		{"a value and a hang", gives(`1`), stopped(protocol.TimedOut, "it does not end"), "the other does not end"},
		{"a changed argument", leaving(`[1, 2]`, gives(`null`)), gives(`null`), "as [1, 2], the other as [2, 1]"},
		{"a changed argument that is returned", leaving(`[1, 2]`, gives(`null`)), gives(`[1, 2]`), ""},
		{"other output", printing("a", gives(`1`)), gives(`1`), `prints "a", the other prints ""`},
		{"output before an error", printing("a", fails(protocol.Raised)), fails(protocol.Raised), ""},
	} {
		t.Run(row.name, func(t *testing.T) { row.check(t, compareCall(Map{}, row.original, row.other)) })
	}
}

func TestArgumentUsedAsScratchSpaceIsAMinorDifference(t *testing.T) {
	if d := compareCall(Map{}, leaving(`[]`, gives(`1`)), gives(`1`)); d == nil || !d.IsMinor {
		t.Errorf("changed by the original: %+v", d)
	}
	if d := compareCall(Map{}, gives(`1`), leaving(`[]`, gives(`1`))); d == nil || d.IsMinor {
		t.Errorf("changed by the other: %+v", d)
	}
}

func TestMapOfNamesTurnsResultsInOrderIntoARecord(t *testing.T) {
	names := Map{Results: map[string][]string{"f": {"low", "high"}}}
	if d := compareCall(names, gives(`[1, 2]`), gives(`{"high": 2, "low": 1}`)); d != nil {
		t.Error(d.Text)
	}
	if compareCall(names, gives(`[1, 2]`), gives(`{"high": 1, "low": 2}`)) == nil {
		t.Error("swapped results agree")
	}
}

func TestProgramsAreComparedByOutputAndStatus(t *testing.T) {
	crash := stopped(protocol.Crashed, "it crashes")
	crash.Status = 134
	for _, row := range []comparisonRow{
		{"space at the ends of lines", exits(0, "a \nb\n\n"), exits(0, "a\r\nb"), ""},
		{"space within a line", exits(0, "a b"), exits(0, "a  b"), `the other prints "a  b"`},
		{"the last digits of a long float", exits(0, "0.3333333333333333"), exits(0, "0.333333333333"), ""},
		{"the form of a short float", exits(0, "1.0"), exits(0, "1"), `the other prints "1"`},
		{"another status", exits(3, ""), exits(4, ""), `the other prints "" and exits with 4`},
		{"an exception and any failure", fails(protocol.Raised), exits(2, "usage"), ""},
		{"an exception and a crash", fails(protocol.Raised), crash, ""},
		{"an exception and a hang", fails(protocol.Raised), stopped(protocol.TimedOut, "it hangs"), "the other hangs"},
	} {
		t.Run(row.name, func(t *testing.T) {
			row.check(t, NewMatcher(nil).Compare(gen.Program(""), nil, row.original, row.other).Difference)
		})
	}
}

func TestObservationMeetsWhatACaseWants(t *testing.T) {
	call := protocol.Input{Calls: make([]protocol.Call, 1)}
	sequence := protocol.Observation{Outcomes: []protocol.Outcome{{}, {Value: value.OfInt(1)}, {Value: value.OfInt(2)}}}
	for _, row := range []struct {
		name, want string
		in         protocol.Input
		observed   protocol.Observation
		isMet      bool
	}{
		{"a value", `3`, call, gives(`3`), true},
		{"another value", `3`, call, gives(`4`), false},
		{"any error", `{"error": "x"}`, call, fails(protocol.Raised), true},
		{"the last result of a sequence", `2`, call, sequence, true},
		{"all results of a sequence", `[1, 2]`, call, sequence, true},
		{"a number that a program prints", `3`, protocol.Input{}, exits(0, "3\n"), true},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got, isMet := Meets(valuetest.Parse(row.want), row.in, row.observed); isMet != row.isMet {
				t.Errorf("got %s, %v", got, isMet)
			}
		})
	}
}

func TestOnlyTheSignOfCompareToCountsAndAWitnessHasTheRealValues(t *testing.T) {
	f := function("compareTo")
	f.HasResult = true
	s := subjectsOf(Pairer{Original: api(f), Other: api(f)})[0]
	for _, row := range []comparisonRow{
		{"the same sign", gives(`24`), gives(`1`), ""},
		{"another sign", gives(`24`), gives(`-1`), "the original gives 24, the other gives -1"},
	} {
		in := gen.Sequence(gen.Call{Callable: f})
		row.check(t, s.Matcher.Compare(in, s.Bindings[f], row.original, row.other).Difference)
	}
}

func TestLongValuesAreShownWhereTheyPart(t *testing.T) {
	start := strings.Repeat("a", 2*maxValueShown)
	ours := describeOutcome(protocol.Outcome{Value: value.OfString(start + "left")})
	theirs := describeOutcome(protocol.Outcome{Value: value.OfString(start + "right")})
	text := newDifference(0, ours, theirs).Text
	if !strings.Contains(text, `aleft"`) || !strings.Contains(text, "right") {
		t.Errorf("got %s", text)
	}
}

func TestHelpThatAnAbbreviationBringsIsNotCompared(t *testing.T) {
	prints := func(text string) protocol.Observation {
		effects := []protocol.Effect{{Kind: protocol.Stdout, Data: []byte(text)}}
		return protocol.Observation{Outcomes: []protocol.Outcome{{}}, Effects: effects}
	}
	for word, differs := range map[string]bool{"--he": false, "--hex": true} {
		c := NewMatcher(nil).Compare(gen.Program("", word), nil, prints("usage: a.py\n"), prints("usage: a\n"))
		if (c.Difference != nil) != differs {
			t.Errorf("%s: got %+v", word, c.Difference)
		}
	}
}
