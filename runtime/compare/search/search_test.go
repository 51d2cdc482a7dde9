package search

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

func firstWitness(found Findings) *record.Witness {
	if len(found.Witnesses) == 0 {
		return nil
	}
	return &found.Witnesses[0]
}

func expectWitness(t *testing.T, found Findings, text string) {
	t.Helper()
	if w := firstWitness(found); w == nil || w.Edge || w.Text != text {
		t.Errorf("want the witness %q, got %+v", text, w)
	}
}

func expectEdge(t *testing.T, found Findings, text string) {
	t.Helper()
	if w := firstWitness(found); w == nil || !w.Edge || !strings.HasPrefix(w.Text, text) {
		t.Errorf("want the edge %q, got %+v", text, w)
	}
}

func above(limit int64) func(int64) bool {
	return func(n int64) bool { return n > limit }
}

var zero = giving(returns(0))

func TestEqualSidesAgreeInEveryPhase(t *testing.T) {
	found := newFixture(identityFunction(), identityFunction(), `40`).search(t)
	if len(found.Witnesses) > 0 || !found.IsMeaningful || found.Dropped > 0 || found.Examples != nil {
		t.Errorf("got %+v", found)
	}
	inputs := map[string]int{}
	total := 0
	for _, phase := range found.Phases {
		inputs[phase.Name] = phase.Inputs
		total += phase.Inputs
	}
	startsFromSeed := inputs["seeds"] == 1 && inputs["guesses"] == 0
	if !startsFromSeed || inputs["near inputs"] == 0 || inputs["hazards"] == 0 || inputs["wide inputs"] == 0 {
		t.Errorf("got %v", found.Phases)
	}
	if total-inputs["another locale"] != found.Agreed {
		t.Errorf("the phases have %d inputs, and %d agreed", total, found.Agreed)
	}
}

func TestSeedsOnlyGeneratesNothing(t *testing.T) {
	f := newFixture(identityFunction(), identityExcept(above(60), zero), `40`, `40`, `41`)
	f.SeedsOnly = true
	if found := f.search(t); len(found.Witnesses) > 0 || found.Agreed != 2 {
		t.Errorf("got %+v", found)
	}
}

func TestBugAtABoundaryOfTheCodeIsFound(t *testing.T) {
	for seed := range uint64(5) {
		f := newFixture(identityExcept(above(4242), zero), identityExcept(above(4241), zero), `900`)
		f.Code.Text = "if n > 4242: return 0"
		f.RandomSeed = seed
		expectWitness(t, f.search(t), "f(4242): the original gives 4242, the other gives 0")
	}
}

func TestWitnessIsShrunk(t *testing.T) {
	sumUpTo := func(limit float64) *fake {
		return function(func(c *fakeCall) protocol.Outcome {
			sum := 0.0
			for _, item := range c.args[0].Items {
				sum += min(item.Number(), limit)
			}
			return returns(int64(sum))
		}, value.List)
	}
	found := newFixture(sumUpTo(1000), sumUpTo(60), `[4, 8, 15, 16, 23, 42]`).search(t)
	expectWitness(t, found, "f([61]): the original gives 61, the other gives 60")
	if w := firstWitness(found); string(w.Input) != "[[61]]" || string(w.Case) != `{"function": "f", "args": [[61]]}` {
		t.Errorf("got %s and %s", w.Input, w.Case)
	}
}

func TestShortSeedIsNotShrunk(t *testing.T) {
	found := newFixture(identityFunction(), identityExcept(above(60), zero), `900`).search(t)
	expectWitness(t, found, "f(900): the original gives 900, the other gives 0")
}

func TestSearchRepeatsForASeed(t *testing.T) {
	search := func(seed uint64) ([]string, *record.Witness) {
		original := identityFunction()
		f := newFixture(original, identityExcept(above(300), zero), `40`)
		f.RandomSeed = seed
		witness := firstWitness(f.search(t))
		return original.inputs, witness
	}
	inputs, witness := search(1)
	if again, same := search(1); !slices.Equal(inputs, again) || !reflect.DeepEqual(witness, same) {
		t.Errorf("the same seed gave\n%q\n%q", inputs, again)
	}
	if others, _ := search(2); slices.Equal(inputs, others) {
		t.Error("another seed gave the same inputs")
	}
}

func TestDifferenceFarFromTheSeedsFails(t *testing.T) {
	isNegative := func(n int64) bool { return n < 0 }
	found := newFixture(identityFunction(), identityExcept(isNegative, zero), `5`).search(t)
	expectWitness(t, found, "f(-1): the original gives -1, the other gives 0")
}

func TestResultThatTheOthersTypeCannotHoldIsANote(t *testing.T) {
	const scale = 1000
	wide := function(func(c *fakeCall) protocol.Outcome { return returns(c.n() * scale) }, value.Int)
	narrow := function(func(c *fakeCall) protocol.Outcome { return returns(int64(int32(c.n() * scale))) }, value.Int)
	if found := newFixture(wide, narrow, `3`).search(t); !found.Fails() {
		t.Errorf("with a wide result, got %+v", found)
	}
	narrow.api.Callables[0].ResultBits = 32
	if found := newFixture(wide, narrow, `3`).search(t); len(found.Witnesses) > 0 || len(found.Notes) != 1 {
		t.Errorf("got %+v", found)
	}
	if found := newFixture(wide, narrow, `30000000`).search(t); !found.Fails() {
		t.Errorf("on a written input, got %+v", found)
	}
}

func TestRefusingAValueThatTheOriginalNeverReadsIsAnEdge(t *testing.T) {
	validates := function(func(c *fakeCall) protocol.Outcome {
		if c.args[1].Number() < 0 {
			return failure(protocol.Returned)
		}
		return identity(c)
	}, value.Int, value.Int)
	expectEdge(t, newFixture(function(identity, value.Int, value.Int), validates, `1, 2`).search(t), "f(")
}

// threshold returns a side whose f(n) says whether 37n + 11 is below a limit. Its code has no constants to go by.
func threshold(limit int64) *fake {
	return function(func(c *fakeCall) protocol.Outcome {
		return protocol.Outcome{Value: value.OfBool(c.less(firstComparison, 37*c.n()+11, limit))}
	}, value.Int)
}

func TestComputedBoundaryIsMet(t *testing.T) {
	const boundary = 37*7_654_321 + 11
	found := newFixture(threshold(boundary), threshold(boundary+1), `5`).search(t)
	expectWitness(t, found, "f(7654321): the original gives false, the other gives true")
}

func TestBoundaryThatIsNeverMetIsNamed(t *testing.T) {
	const between = 37*1000 + 30
	if found := newFixture(threshold(between), threshold(between), `5`).search(t); len(found.Unmet) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestFrequentDifferenceDoesNotHideARareOne(t *testing.T) {
	other := function(func(c *fakeCall) protocol.Outcome {
		if c.less(firstComparison, c.n(), 100) || !c.less(secondComparison, c.n(), 1<<40) {
			return returns(0)
		}
		return identity(c)
	}, value.Int)
	found := newFixture(identityFunction(), other, `5`, `500`).search(t)
	if len(found.Witnesses) != 2 || !strings.HasPrefix(found.Witnesses[1].Text, "f(1099511627776)") {
		t.Errorf("got %+v", found.Witnesses)
	}
}

func TestMutantsAreCaughtOrSurvive(t *testing.T) {
	const obvious, equivalent = firstMutant, firstMutant + 1
	other := function(func(c *fakeCall) protocol.Outcome {
		if c.isMutant(obvious) {
			return returns(c.n() + 1)
		}
		return identity(c)
	}, value.Int).withMutants(2)
	f := newFixture(identityFunction(), other, `5`)
	found := f.search(t)
	if caught := f.pair.Other.Caught; len(found.Mutants) != 2 || !caught[obvious] || caught[equivalent] {
		t.Errorf("of %v, it caught %v", found.Mutants, caught)
	}
}

func TestLocaleCountsOnlyIfTheOriginalIgnoresIt(t *testing.T) {
	local := func(shift int64) *fake {
		return function(func(c *fakeCall) protocol.Outcome {
			if c.options.Locale == abroad {
				return returns(c.n() + shift)
			}
			return identity(c)
		}, value.Int)
	}
	const text = "f(5): the original gives 5, the other gives 6, in the locale tr_TR and the time zone America/St_Johns"
	expectWitness(t, newFixture(identityFunction(), local(1), `5`).search(t), text)
	if found := newFixture(local(2), local(1), `5`).search(t); len(found.Witnesses) > 0 {
		t.Errorf("got %+v", found.Witnesses)
	}
}

func TestFailingWitnessReplacesAnEdge(t *testing.T) {
	isOutside := func(n int64) bool { return n < 0 || n > 60 }
	f := newFixture(identityFunction(), identityExcept(isOutside, zero), `40`, `-5`)
	f.Seeds[1].IsEdge = true
	expectWitness(t, f.search(t), "f(61): the original gives 61, the other gives 0")
}

func TestUnsteadyOriginalGivesNoWitness(t *testing.T) {
	clock := int64(1000)
	original := function(func(*fakeCall) protocol.Outcome {
		clock++
		return returns(clock)
	}, value.Int)
	found := newFixture(original, identityFunction(), `1`).search(t)
	isSaid := len(found.Gaps) == 1 && strings.Contains(found.Gaps[0], "not the same from one run to the next")
	if len(found.Witnesses) > 0 || found.Dropped != maxUnsteadyInputs || !isSaid {
		t.Errorf("got %+v", found)
	}
}

func TestOtherThatHangsOnceGivesNoWitness(t *testing.T) {
	hasHung := false
	hangsOnce := func(int64) bool {
		defer func() { hasHung = true }()
		return !hasHung
	}
	other := identityExcept(hangsOnce, faulting(protocol.TimedOut))
	found := newFixture(identityFunction(), other, `40`).search(t)
	if len(found.Witnesses) > 0 || found.Dropped != 1 || found.Gaps != nil {
		t.Errorf("got %+v", found)
	}
}

func TestStateThatTheOtherKeepsBetweenCallsIsFound(t *testing.T) {
	other := function(func(c *fakeCall) protocol.Outcome {
		c.process.state += c.n()
		return returns(c.process.state)
	}, value.Int)
	found := newFixture(identityFunction(), other, `3`, `4`).search(t)
	expectWitness(t, found, "f(3); f(4): the original gives 4, the other gives 7")
}

func TestKindOfErrorDecidesWhatBecomesOfASeed(t *testing.T) {
	const (
		agreed     = "agreed"
		dropped    = "dropped"
		mismatched = "mismatched"
		differs    = "differs"
	)
	fails := func(kind protocol.ErrorKind) body { return giving(failure(kind)) }
	for _, row := range []struct {
		name            string
		original, other body
		want            string
		caveats         int
	}{
		{"both fail on purpose", fails(protocol.Raised), fails(protocol.Returned), agreed, 0},
		{"only the original raises", fails(protocol.Raised), identity, differs, 0},
		{"only the original exits", fails(protocol.Exited), identity, differs, 0},
		{"the original fails unexpectedly", fails(protocol.Unexpected), identity, dropped, 1},
		{"a library refuses it in the original", fails(protocol.Refused), identity, differs, 0},
		{"the original uses a null", fails(protocol.NullDereference), identity, dropped, 1},
		{"the original is over its budget", fails(protocol.OverBudget), identity, dropped, 1},
		{"the original cannot take it", fails(protocol.TypeMismatch), identity, dropped, 1},
		{"the original crashes", faulting(protocol.Crashed), identity, dropped, 1},
		{"the other fails unexpectedly", identity, fails(protocol.Unexpected), differs, 0},
		{"the other uses a null of its own", identity, fails(protocol.NullDereference), differs, 0},
		{"the other crashes", identity, faulting(protocol.Crashed), differs, 0},
		{"the other hangs", identity, faulting(protocol.TimedOut), differs, 0},
		{"the other floods", identity, faulting(protocol.Flooded), differs, 0},
		{"the other's type is another", identity, fails(protocol.TypeMismatch), mismatched, 1},
		{"the other's type is too narrow", identity, fails(protocol.OutOfRange), differs, 0},
		{"the other's type refuses it too", fails(protocol.Raised), fails(protocol.OutOfRange), mismatched, 0},
	} {
		t.Run(row.name, func(t *testing.T) {
			f := newFixture(function(row.original, value.Int), function(row.other, value.Int), `5`)
			f.SeedsOnly = true
			found := f.search(t)
			got := agreed
			switch {
			case len(found.Witnesses) > 0:
				got = differs
			case found.Dropped > 0:
				got = dropped
			case found.Mismatched > 0:
				got = mismatched
			}
			if got != row.want || len(found.Caveats) != row.caveats {
				t.Errorf("want %s with %d caveats, got %+v", row.want, row.caveats, found)
			}
		})
	}
}

func TestGeneratedNumberThatIsOutOfRangeIsNoWitness(t *testing.T) {
	other := identityExcept(above(127), giving(failure(protocol.OutOfRange)))
	found := newFixture(identityFunction(), other, `40`).search(t)
	if len(found.Witnesses) > 0 || found.Mismatched == 0 || found.Caveats != nil {
		t.Errorf("got %+v", found)
	}
}

func TestNullThatTheOriginalDoesNotDeclareIsNoWitness(t *testing.T) {
	other := function(giving(failure(protocol.NullDereference)), value.String)
	f := newFixture(function(zero, value.String), other, `null`)
	f.SeedsOnly = true
	if found := f.search(t); len(found.Witnesses) > 0 || !strings.HasSuffix(found.Obstacle, "it takes no null for a") {
		t.Errorf("got %+v", found)
	}
}

func TestNextOverloadIsTriedAfterAMismatch(t *testing.T) {
	other := function(giving(failure(protocol.TypeMismatch)), value.String)
	other.define(protocol.Function, "f", identity, value.Int)
	found := newFixture(identityFunction(), other, `40`).search(t)
	if found.Mismatched > 0 || found.Agreed == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestSidesThatOnlyFailShowNothing(t *testing.T) {
	refuse := giving(failure(protocol.Raised))
	found := newFixture(function(refuse, value.Int), function(refuse, value.Int)).search(t)
	if found.IsMeaningful || found.Agreed == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestInputsThatAreTooSlowAreSoonAvoided(t *testing.T) {
	original := identityExcept(above(30), giving(failure(protocol.OverBudget)))
	found := newFixture(original, identityFunction(), `10`).search(t)
	if found.Dropped >= maxSlowInputs || found.Agreed < 30 {
		t.Errorf("got %+v", found)
	}
}

func TestResultThatACaseDoesNotWantIsReported(t *testing.T) {
	f := newFixture(identityFunction(), identityFunction(), `1`, `2`)
	f.Seeds[0].Want = value.OfInt(1)
	f.Seeds[1].Want = value.OfInt(3)
	const want = "the original itself gives 2 on f(2), where line 2 of the cases wants 3"
	if found := f.search(t); found.WrongWant != want {
		t.Errorf("got %q", found.WrongWant)
	}
}

// lengthOfText is a function that takes the strings that pass a test.
func lengthOfText(test func(string) bool) body {
	return func(c *fakeCall) protocol.Outcome {
		if !c.args[0].Is(value.String) {
			return failure(protocol.Unexpected)
		}
		if !test(c.args[0].Text) {
			return failure(protocol.Raised)
		}
		return returns(int64(len(c.args[0].Text)))
	}
}

func TestUntypedParameterGetsTheTypeThatTheOriginalTakes(t *testing.T) {
	code := lengthOfText(func(string) bool { return true })
	if found := newFixture(function(code, value.Any), function(code, value.Any)).search(t); found.Agreed < 100 {
		t.Errorf("got %+v", found)
	}
}

func TestParserIsGivenStringsThatItsProjectQuotes(t *testing.T) {
	parse := lengthOfText(func(text string) bool { return strings.HasPrefix(text, "QZ-") })
	f := newFixture(function(parse, value.String), function(giving(failure(protocol.Raised)), value.String))
	f.Quoted = []string{"usage", "QZ-17"}
	if w := firstWitness(f.search(t)); w == nil || w.Edge || !strings.HasPrefix(w.Text, `f("QZ-`) {
		t.Errorf("got %+v", w)
	}
}

func TestInputThatTakesANewBranchIsBuiltOn(t *testing.T) {
	// Each further "x" at the start takes a branch. Mutations of the seed alone seldom make four.
	countXs := func(limit int) body {
		return func(c *fakeCall) protocol.Outcome {
			text := c.args[0].Text
			n := min(len(text)-len(strings.TrimLeft(text, "x")), limit)
			c.signal.Branches = append(c.signal.Branches, 1+n, 1)
			// It returns nothing, so that only a new branch can make an input worth keeping.
			return protocol.Outcome{Value: value.Value{Kind: value.Null}, Args: []value.Value{value.OfInt(int64(n))}}
		}
	}
	f := newFixture(function(countXs(4), value.String), function(countXs(3), value.String), `"axbc"`)
	if w := firstWitness(f.search(t)); w == nil || !strings.HasPrefix(w.Text, `f("xxxx")`) {
		t.Errorf("got %+v", w)
	}
}

// counter returns a class whose add counts its calls, up to a limit.
func counter(limit int64) *fake {
	f := new(fake)
	f.define(protocol.Constructor, "Box", func(c *fakeCall) protocol.Outcome {
		c.process.state = 0
		return protocol.Outcome{Value: value.Value{Kind: value.Null}, Void: true}
	})
	return f.define(protocol.Method, "add", func(c *fakeCall) protocol.Outcome {
		c.process.state = min(c.process.state+1, limit)
		return returns(c.process.state)
	}, value.Bool)
}

func TestWitnessOfAClassIsAShortestSequence(t *testing.T) {
	w := firstWitness(newFixture(counter(100), counter(2)).search(t))
	if w == nil || w.Function != "Box.add" || strings.Count(w.Text, "add(") != 3 {
		t.Errorf("got %+v", w)
	}
}

func TestProgramIsGivenLongerInputsOfTheSameLayout(t *testing.T) {
	printCount := func(limit int) *fake {
		return &fake{program: func(stdin string) string {
			var n int
			_, _ = fmt.Sscan(stdin, &n)
			return fmt.Sprint(min(n, limit))
		}}
	}
	f := newFixture(printCount(100), printCount(4))
	f.Seeds = []Seed{{Input: gen.Program("3\n4 1 2\n")}}
	if w := firstWitness(f.search(t)); w == nil || w.Edge || !strings.HasSuffix(w.Text, `the other prints "4"`) {
		t.Errorf("got %+v", w)
	}
}

func TestWitnessIsKeptIfTheSearchIsCancelled(t *testing.T) {
	f := newFixture(identityFunction(), identityExcept(is(5), zero), `5`)
	f.Locate = func(context.Context, gen.Input, *record.Witness) error { return context.Canceled }
	var found Findings
	if err := f.pair.Search(t.Context(), f.Task, &found); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectWitness(t, found, "f(5): the original gives 5, the other gives 0")
}
