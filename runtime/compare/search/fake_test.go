package search

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

// A fake is an Executor whose code is written in Go.
type fake struct {
	api protocol.API
	// bodies has the code of each callable, by its ID.
	bodies []body
	// program, if set, is run on an input without calls.
	program func(stdin string) string

	inputs []string // all that it was given
	state  int64    // of the current process
}

// A body is the code of a callable.
type body func(c *fakeCall) protocol.Outcome

// A fakeCall is what a body can see and do.
type fakeCall struct {
	process *fake
	args    []value.Value
	signal  *protocol.Signal
	options protocol.Options
	mutant  *int
	fault   *protocol.Fault
}

// n returns the first argument.
func (c *fakeCall) n() int64 {
	return int64(c.args[0].Number())
}

// less reports whether a < b, as the comparison at a site does. The next two sites are its branches.
func (c *fakeCall) less(site int, a, b int64) bool {
	c.signal.Distances = append(c.signal.Distances, float64(site), float64(a-b))
	if c.options.Detail == protocol.WithOperands {
		operands := protocol.Operands{Site: site, Subject: value.OfInt(a), Against: []value.Value{value.OfInt(b)}}
		c.signal.Operands = append(c.signal.Operands, operands)
	}
	if a < b {
		c.signal.Branches = append(c.signal.Branches, site+1, 1)
	} else {
		c.signal.Branches = append(c.signal.Branches, site+2, 1)
	}
	return a < b
}

func (c *fakeCall) isMutant(site int) bool {
	return c.mutant != nil && *c.mutant == site
}

// Every fake has an entry, and room for two comparisons with their branches.
const (
	firstComparison  = 1
	secondComparison = 4
	firstMutant      = 7
)

// withMutants gives a fake a number of mutants, from firstMutant on.
func (f *fake) withMutants(n int) *fake {
	f.API().Sites = append(f.API().Sites, slices.Repeat([]protocol.Site{{Kind: protocol.Mutant}}, n)...)
	return f
}

func (f *fake) API() *protocol.API {
	if f.api.Sites == nil {
		comparison := []protocol.Site{{Kind: protocol.Comparison}, {Kind: protocol.Branch}, {Kind: protocol.Branch}}
		f.api.Sites = slices.Concat([]protocol.Site{{Kind: protocol.Entry}}, comparison, comparison)
	}
	return &f.api
}

func (f *fake) Restart() {
	f.Close()
}

func (f *fake) Close() {
	f.state = 0
}

func (f *fake) Run(
	ctx context.Context, batch []protocol.Input, options protocol.Options,
) ([]protocol.Observation, error) {
	var observations []protocol.Observation
	for _, in := range batch {
		o := f.observe(in, options)
		observations = append(observations, o)
		if o.Fault != nil && options.StopsAtFault {
			break
		}
	}
	return observations, ctx.Err()
}

func (f *fake) observe(in protocol.Input, options protocol.Options) protocol.Observation {
	var o protocol.Observation
	o.Signal.Branches = []int{0, 1}
	if in.IsProgram() {
		o.Outcomes = make([]protocol.Outcome, 1)
		o.Effects = []protocol.Effect{{Kind: protocol.Stdout, Data: []byte(f.program(string(in.World.Stdin)))}}
	}
	for _, call := range in.Calls {
		f.inputs = append(f.inputs, gen.Call{Callable: call.Callable, Args: call.Args}.String())
		c := &fakeCall{process: f, args: call.Args, signal: &o.Signal, options: options, mutant: in.Mutant}
		o.Outcomes = append(o.Outcomes, f.bodies[call.Callable.ID](c))
		if c.fault != nil {
			f.Close()
			return protocol.Observation{Fault: c.fault}
		}
	}
	return o
}

// define adds a public callable with a parameter of each kind. Any but a function belongs to the class Box.
func (f *fake) define(role protocol.Role, name string, code body, kinds ...value.Kind) *fake {
	c := &protocol.Callable{ID: len(f.bodies), Role: role, Name: name, Public: true, HasResult: true}
	if role != protocol.Function {
		c.Class = "Box"
	}
	for i, kind := range kinds {
		c.Params = append(c.Params, value.Param{Name: string(rune('a' + i)), Type: value.Type{Kind: kind}})
	}
	f.api.Callables = append(f.api.Callables, c)
	f.bodies = append(f.bodies, code)
	return f
}

// function returns a side that has only a function f.
func function(code body, kinds ...value.Kind) *fake {
	return new(fake).define(protocol.Function, "f", code, kinds...)
}

func returns(n int64) protocol.Outcome {
	return protocol.Outcome{Value: value.OfInt(n)}
}

// failure returns an error whose message would mislead anything that went by it.
func failure(kind protocol.ErrorKind) protocol.Outcome {
	return protocol.Outcome{Error: &protocol.Error{Kind: kind, Message: "nil pointer out of range"}}
}

func identity(c *fakeCall) protocol.Outcome {
	return returns(c.n())
}

// identityExcept returns a side whose f(n) is n, except where a test holds.
func identityExcept(test func(n int64) bool, code body) *fake {
	return function(func(c *fakeCall) protocol.Outcome {
		if test(c.n()) {
			return code(c)
		}
		return identity(c)
	}, value.Int)
}

// identityFunction returns a side whose f(n) is n.
func identityFunction() *fake {
	return function(identity, value.Int)
}

func is(wanted int64) func(int64) bool {
	return func(n int64) bool { return n == wanted }
}

func giving(o protocol.Outcome) body {
	return func(*fakeCall) protocol.Outcome { return o }
}

func faulting(kind protocol.FaultKind) body {
	return func(c *fakeCall) protocol.Outcome {
		c.fault = &protocol.Fault{Kind: kind, Message: "it stops"}
		return protocol.Outcome{}
	}
}

// A fixture is the search of the first subject of two fakes.
type fixture struct {
	Task
	pair *Pair
}

// newFixture takes seeds as the arguments of the original's first callable, in the users' JSON.
func newFixture(original, other *fake, seeds ...string) *fixture {
	f := &fixture{pair: &Pair{
		Original: NewSide(original, Traits{RejectsWrongTypes: true, RejectsMalformedInput: true}),
		Other:    NewSide(other, Traits{}),
	}}
	f.Subject = &match.Subject{Matcher: match.NewMatcher(nil)}
	if original.program == nil {
		pairer := match.Pairer{Original: original.API(), Other: other.API()}
		subjects := pairer.Subjects(match.Wanted(original.API()))
		f.Subject = subjects[0]
		if len(subjects) > 1 {
			f.Subject = match.Sequences(f.Subject.Class, subjects[:1], subjects[1:])
		}
	}
	for i, args := range seeds {
		call := gen.Call{Callable: original.api.Callables[0], Args: valuetest.Parse("[" + args + "]").Items}
		f.Seeds = append(f.Seeds, Seed{Input: gen.Sequence(call), Line: i + 1})
	}
	return f
}

func (f *fixture) search(t *testing.T) Findings {
	t.Helper()
	var found Findings
	if err := cmp.Or(f.pair.Search(t.Context(), f.Task, &found), f.pair.Finish(t.Context())); err != nil {
		t.Fatal(err)
	}
	return found
}
