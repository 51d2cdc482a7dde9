package match

import (
	"fmt"
	"slices"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

func TestFileWhoseNameIsDrawnStillHasItsContentsCompared(t *testing.T) {
	in := gen.Program("")
	tallyOf := func(first int, text string) Tally {
		var runs []protocol.Observation
		for n := range 2 * MinRuns {
			file := protocol.Effect{Kind: protocol.File, Name: fmt.Sprint(first+37*n, ".txt"), Data: []byte(text)}
			o := protocol.Observation{Outcomes: []protocol.Outcome{{}}, Effects: []protocol.Effect{file}}
			runs = append(runs, o)
		}
		return TallyOf(in, runs)
	}
	original := tallyOf(1000, "25.05\n")
	for text, differs := range map[string]bool{"25.05\n": false, "25. 5\n": true} {
		got := new(Matcher).CompareTallies(in, original, tallyOf(1001, text)).Difference
		if (got != nil) != differs {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestValueThatALibraryRefusesIsNoCrashInRandomRuns(t *testing.T) {
	in := gen.Input{Calls: []gen.Call{{Callable: &protocol.Callable{Name: "decode"}}}}
	tallyOf := func(kind protocol.ErrorKind) Tally {
		o := protocol.Observation{Outcomes: []protocol.Outcome{{Error: &protocol.Error{Kind: kind}}}}
		return TallyOf(in, slices.Repeat([]protocol.Observation{o}, MinRuns))
	}
	got := new(Matcher).CompareTallies(in, tallyOf(protocol.Refused), tallyOf(protocol.Returned)).Difference
	if got != nil {
		t.Errorf("got %v", got.Text)
	}
}
