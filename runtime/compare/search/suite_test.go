package search

import (
	"reflect"
	"slices"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// spelled returns a side whose f(n) is some code, and which gives source code when it is asked for that.
func spelled(code body) *fake {
	return function(func(c *fakeCall) protocol.Outcome {
		o := code(c)
		if c.options.Detail == protocol.WithSource {
			o.Literals = []string{c.args[0].String()}
			o.Results = []string{o.Value.String()}
		}
		return o
	}, value.Int)
}

// fee is 5 below 700, and then nothing. Its one mutant moves that boundary.
func fee(c *fakeCall) protocol.Outcome {
	if c.less(firstComparison, c.n(), 700) || c.isMutant(firstMutant) && c.n() == 700 {
		return returns(5)
	}
	return returns(0)
}

func (f *fixture) choose(t *testing.T) ([]lang.Example, record.Share) {
	t.Helper()
	f.WithExamples = true
	suite := &Suite{Pair: f.pair}
	if err := suite.Add(t.Context(), f.Subject, f.search(t).Examples); err != nil {
		t.Fatal(err)
	}
	examples, caught, err := suite.Choose(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return examples, caught
}

func expectNames(t *testing.T, examples []lang.Example, want ...string) {
	t.Helper()
	var names []string
	for _, e := range examples {
		names = append(names, e.Name)
	}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestExamplesAreTheKnownCasesAndTheFewestThatCatchTheMutants(t *testing.T) {
	f := newFixture(spelled(fee), spelled(fee).withMutants(1), `3`, `4`, `4`, `5`)
	for i, origin := range []Origin{{IsWitness: true}, {}, {Test: "test_small"}, {}} {
		f.Seeds[i].Line = 0
		f.Seeds[i].Origin = origin
	}
	examples, caught := f.choose(t)
	expectNames(t, examples, "regression: a 3", "test_small", "a 700")
	if caught != (record.Share{1, 1}) {
		t.Errorf("they catch %v", caught)
	}
}

func TestAskingForExamplesChangesNoInput(t *testing.T) {
	inputs := map[bool][]string{}
	for _, isAsked := range []bool{false, true} {
		other := spelled(fee).withMutants(1)
		f := newFixture(spelled(fee), other, `3`)
		f.WithExamples = isAsked
		f.search(t)
		inputs[isAsked] = other.inputs
	}
	if !reflect.DeepEqual(inputs[false], inputs[true]) {
		t.Errorf("there were %d inputs, and %d with examples", len(inputs[false]), len(inputs[true]))
	}
}

func TestMutantThatNoAssertionShowsIsNotCounted(t *testing.T) {
	// The result is compared, but the driver gives a test nothing to assert.
	f := newFixture(function(fee, value.Int), function(fee, value.Int).withMutants(1), `3`)
	if examples, caught := f.choose(t); examples != nil || caught != (record.Share{0, 1}) {
		t.Errorf("got %+v, which catch %v", examples, caught)
	}
}

func TestInputThatUsesTheWorldIsNoExample(t *testing.T) {
	readsClock := func(c *fakeCall) protocol.Outcome {
		if c.n() == 4 {
			c.signal.Uses = []protocol.Use{{Kind: protocol.UsesClock}}
		}
		return identity(c)
	}
	f := newFixture(spelled(readsClock), spelled(readsClock), `3`, `4`)
	f.SeedsOnly = true
	examples, _ := f.choose(t)
	expectNames(t, examples, "a 3")
}

func TestExampleSaysHowTheOtherFails(t *testing.T) {
	for kind, panics := range map[protocol.ErrorKind]bool{protocol.Returned: false, protocol.Raised: true} {
		f := newFixture(spelled(giving(failure(protocol.Raised))), spelled(giving(failure(kind))), `5`)
		examples, _ := f.choose(t)
		if len(examples) != 1 || !examples[0].Steps[0].Fails || examples[0].Steps[0].Panics != panics {
			t.Errorf("%s gave %+v", kind, examples)
		}
	}
}

func TestCoverDropsAnExampleThatLaterOnesMakeNeedless(t *testing.T) {
	meeting := func(sites ...int) *example {
		e := &example{Candidate: &Candidate{}}
		for _, site := range sites {
			e.goals = append(e.goals, goal{site: site})
		}
		return e
	}
	all := []*example{meeting(1, 2, 3, 4), meeting(1, 2, 5), meeting(3, 4, 6)}
	if got := cover(all, map[*example]bool{}); len(got) != 2 || got[all[0]] {
		t.Errorf("got %v of %v", got, all)
	}
}

func TestCasesAreNamedByTheirArgumentsOrTheirError(t *testing.T) {
	f := function(identity, value.Any, value.Any).api.Callables[0]
	for _, row := range []struct{ args, message, want string }{
		{`[0, -2]`, "", "zero a, negative b"},
		{`["", [1, 2]]`, "", "empty a, b of length 2"},
		{`[" x", null]`, "", "padded a, no b"},
		{`["DE", 123456789]`, "", "a DE, large b"},
		{`[1, 2]`, "ValueError: unknown country: 'XX'", "error: unknown country"},
		{`[1, 2]`, "KeyError", "error: a 1, b 2"},
	} {
		var o protocol.Outcome
		if row.message != "" {
			o.Error = &protocol.Error{Kind: protocol.Raised, Message: row.message}
		}
		tried := trial{input: gen.Sequence(gen.Call{Callable: f, Args: valuetest.Parse(row.args).Items})}
		tried.original.Outcomes = []protocol.Outcome{o}
		if got := caseName(Origin{}, tried); got != row.want {
			t.Errorf("%s is called %q, want %q", row.args, got, row.want)
		}
	}
}

func TestCandidateLosesTheCallbacksThatItCanDoWithout(t *testing.T) {
	callback := value.Value{Kind: value.Callback}
	options := value.Value{Kind: value.Map}.WithField("path", value.OfString("/"))
	f := &protocol.Callable{Name: "f", Params: []value.Param{{Name: "a"}, {Name: "b", Optional: true}}}
	call := func(args ...value.Value) gen.Input { return gen.Sequence(gen.Call{Callable: f, Args: args}) }

	got := withoutOptionalCallbacks(call(options.WithField("encode", callback), callback))
	if want := call(options, value.Value{}); got.String() != want.String() {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := withoutOptionalCallbacks(call(callback, options)); !hasCallback(got) {
		t.Errorf("%s has lost a callback that it needs", got)
	}
}
