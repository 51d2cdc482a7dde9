package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// maxSlowdown is how many times slower than the original the other side may be.
	maxSlowdown = 20
	// seedHeadroom is how many times the slowest seed's time is added to a generated input's limit.
	seedHeadroom = 5
)

// A Pair is two sides that have been started, both as programs or neither. Its subjects are searched one at a time.
type Pair struct {
	Original, Other *Side
	// ProjectFiles returns the file of a name that the sides' projects have, or the files in such a folder.
	ProjectFiles func(name string) map[string]string

	// What earlier searches have left for later ones.
	stock   gen.Stock
	results []earlierResult
	probes  []gen.Call
	// calls holds some of each callable's that have worked, and methodCalls those of each class's methods.
	calls       map[*protocol.Callable][]gen.Call
	methodCalls map[string][]gen.Call
	// surrounded holds, by their class, some sequences that have worked in a world.
	surrounded map[string][]gen.Input
	// products holds the class of the objects that a callable returns.
	products map[*protocol.Callable]string
	// constructed holds the other side's branches that the constructors of each class take.
	constructed map[string]map[int]uint16
	errorPairs  []match.ErrorPair
	// contents holds some that have worked or been written, by the extension of their file.
	contents map[string][]string
	// unfinished holds the searches that wait for Finish.
	unfinished []*search

	// isNoisy says that the running search has met random identifiers, and quietTrials how often it has looked in vain.
	isNoisy     bool
	quietTrials int
	random      randomness

	// isOutOfStep says that one side has had calls or a restart that the other has not, so any state may differ.
	isOutOfStep bool
	unsettled   []unsettled

	slowestSeed time.Duration
	locale      protocol.Locale // in which both sides run
}

// A trial is one input given to both sides. At most one of dropped, mismatch and Difference is set.
type trial struct {
	// input has only the calls that could be compared.
	input           gen.Input
	original, other result
	bindings        []match.Binding // the one used for each call
	request         protocol.Input  // the input as the other side was given it

	dropped  *drop
	mismatch *protocol.Error // why the other side cannot be given the input
	match.Comparison
	// doubt, if set, says how one of the other side's arguments or results rests on a guess.
	doubt string
	// guessedSteps, if set, names the guessed counterparts among the calls that lead up to the one compared.
	guessedSteps string
	// guessedForm, if set, names an argument that was given its type because an overload takes that.
	guessedForm string
	// otherVaries says that the other side has been seen to give another result for the same input.
	otherVaries bool
	// isDeadEnd says that no other input is to be made from this one.
	isDeadEnd bool
	// isOutOfStep is the pair's, at the time.
	isOutOfStep bool
	// noise holds the original's identifiers that are new in every run. The other's have been replaced by them.
	noise []match.Noise
	// runs, if it is not zero, is how often each side has run because the original is random, and tally what that gave.
	runs  int
	tally match.Tally
	// repeatWork is what such runs have cost.
	repeatWork float64
}

// A drop says why the original gives nothing to compare with.
type drop struct {
	reason string
	isSlow bool
	// lacksObject says that the original refuses to make an object, so that the input is none.
	lacksObject bool
}

func (t trial) isCompared() bool {
	return t.dropped == nil && t.mismatch == nil
}

func (t trial) hasAgreed() bool {
	return t.isCompared() && t.Difference == nil && !t.IsAccepted
}

// An effort is how long the two sides get for an input.
type effort struct {
	budget       protocol.Budget // the original's
	otherTimeout time.Duration   // the least that the other side gets
}

var (
	generatedEffort = effort{protocol.Quick, otherTimeout}
	writtenEffort   = effort{protocol.Full, otherTimeout}
	confirmEffort   = effort{protocol.Full, confirmTimeout}
)

func isNaN(v value.Value) bool {
	return math.IsNaN(v.Float)
}

// unusable returns why the original's outcome of a call cannot be compared with, or nil.
func unusable(c gen.Call, o protocol.Outcome) *drop {
	switch {
	case o.FailedWith(protocol.OverBudget):
		return &drop{reason: "it takes too long", isSlow: true}
	case o.FailedWith(protocol.Refused) && c.Callable != nil:
		// A function must refuse it too. A program is only held to input of the right form.
	case match.IsMismatch(o), match.FailedUnexpectedly(o):
		return &drop{reason: o.Error.Message, lacksObject: o.Error.Type == protocol.NotMade}
	case o.Value.Contains(isNaN) && !c.Contains(isNaN):
		// Some languages give NaN where others would crash.
		return &drop{reason: "it gives NaN"}
	}
	return nil
}

// firstUnusable returns the first step of an input at which the original gives nothing to compare with, and why.
func firstUnusable(in gen.Input, original result) (int, *drop) {
	switch {
	case original.Fault != nil:
		return 0, &drop{reason: original.Fault.Message, isSlow: original.timedOut()}
	case in.IsProgram():
		return 0, unusable(gen.Call{}, original.Outcomes[0])
	}
	for step, o := range original.Outcomes {
		if d := unusable(in.Calls[step], o); d != nil {
			return step, d
		}
	}
	return 0, nil
}

// wholeFloatAsInt turns 1.0 into 1. A side with one number type cannot tell them apart, so both are given the integer.
func wholeFloatAsInt(v value.Value) value.Value {
	if v.Is(value.Float) && v.Float == math.Trunc(v.Float) && math.Abs(v.Float) < value.MaxExactInt {
		return value.OfInt(int64(v.Float))
	}
	return v
}

// normalized returns an input in the form in which both sides are given it.
func (p *Pair) normalized(in gen.Input) gen.Input {
	if p.Original.Traits.HasOneNumberType || p.Other.Traits.HasOneNumberType {
		in = in.Map(wholeFloatAsInt)
	}
	return in.WithNumberedCallbacks()
}

func (p *Pair) originalOptions(budget protocol.Budget) protocol.Options {
	options := quickRun
	options.Locale = p.locale
	if budget == protocol.Full {
		options.Budget = protocol.Full
		options.Timeout = fullTimeout
		return options
	}
	if p.Original.Traits.LacksBudget {
		options.Timeout = unbudgetedTimeout
	}
	options.Timeout += seedHeadroom * p.slowestSeed
	return options
}

// try gives an input to the original and, if that can use it, to the other side.
func (p *Pair) try(ctx context.Context, s *match.Subject, in gen.Input, e effort) (trial, error) {
	const maxTries = 20 // each may find one more of the project's files
	t, err := p.tryOnce(ctx, s, in, e)
	for n := 1; n < maxTries && err == nil && p.provideFor(t); n++ {
		t, err = p.tryOnce(ctx, s, in, e)
	}
	return t, err
}

func (p *Pair) tryOnce(ctx context.Context, s *match.Subject, in gen.Input, e effort) (trial, error) {
	in = p.normalized(in)
	original, err := p.Original.run(ctx, in, p.originalOptions(e.budget))
	if err != nil {
		return trial{}, err
	}
	step, dropped := firstUnusable(in, original)
	switch {
	case dropped == nil:
		t := trial{input: in.Prefix(len(original.Outcomes)), original: original}
		options := protocol.Options{Timeout: max(e.otherTimeout, maxSlowdown*original.Took)}
		if err := p.tryOther(ctx, s, &t, options); err != nil {
			return t, err
		}
		err := p.discountNoise(ctx, s, &t)
		return t, err
	case step > 1 && !dropped.isSlow:
		// The constructor and at least one more call worked, and those can still be compared.
		return p.try(ctx, s, in.Prefix(step), e)
	}
	return trial{input: in, original: original, dropped: dropped}, nil
}

// tryOther gives a trial's input to the other side, and compares the results.
func (p *Pair) tryOther(ctx context.Context, s *match.Subject, t *trial, options protocol.Options) error {
	options.Budget = protocol.Unlimited
	options.Locale = p.locale
	t.Comparison = match.Comparison{}
	t.mismatch = nil
	if err := p.runOverloads(ctx, s, t, options); err != nil || t.mismatch != nil {
		return err
	}
	t.compare(s)
	return nil
}

func (t *trial) compare(s *match.Subject) {
	t.Comparison = s.Matcher.Compare(t.input, t.bindings, t.original.Observation, t.other.Observation)
	t.doubt = cmp.Or(t.doubt, t.Doubt)
	if t.input.IsProgram() {
		return
	}
	t.guessedSteps = s.GuessedSteps(t.input, t.lastCompared())
	t.guessedForm = s.GuessedForm(t.input.Calls[t.lastCompared()])
}

// lastCompared returns the step at which the sides differ, or else the last.
func (t trial) lastCompared() int {
	last := len(t.input.Calls) - 1
	if t.Difference != nil {
		return min(last, t.Difference.Step)
	}
	return last
}

// scoreKey returns the key of the score by which a trial's guesses are weighed, or "" if it has none.
// A wrong step may show in only one member of its object, so each has a score of its own.
func (t trial) scoreKey(level tier) string {
	if t.guessedSteps == "" {
		return t.guesses(level)
	}
	return t.input.Calls[t.lastCompared()].Callable.String() + " " + t.guesses(level)
}

// guesses names all those of vouch's that a trial rests on, or returns "".
func (t trial) guesses(level tier) string {
	all := []string{t.doubt, t.guessedSteps}
	// The types in an input that somebody wrote are no guess.
	if level != written {
		all = append(all, t.guessedForm)
	}
	return strings.Join(slices.DeleteFunc(all, func(guess string) bool { return guess == "" }), ", and ")
}

// hasNoOtherGuess reports whether each guess that a trial rests on is also one of another's.
func (t trial) hasNoOtherGuess(other trial) bool {
	isShared := func(guess, others string) bool { return guess == "" || guess == others }
	return isShared(t.doubt, other.doubt) && isShared(t.guessedSteps, other.guessedSteps) &&
		isShared(t.guessedForm, other.guessedForm)
}

// bindingsFor returns the ways in which each call of an input may reach the other side.
func bindingsFor(s *match.Subject, in gen.Input) [][]match.Binding {
	bindings := make([][]match.Binding, len(in.Calls))
	for step, c := range in.Calls {
		bindings[step] = s.BindingsInOrder(c)
	}
	return bindings
}

// runOverloads goes through each call's bindings until the other side takes all the arguments. If a call has none
// left, the trial's input ends with that call, and its mismatch is the first that the other side reported.
func (p *Pair) runOverloads(ctx context.Context, s *match.Subject, t *trial, options protocol.Options) error {
	untried := bindingsFor(s, t.input)
	for {
		theirs, ok := p.bind(t, untried)
		if !ok {
			return nil
		}
		var err error
		if t.other, err = p.Other.runRequest(ctx, t.request, options); err != nil {
			return err
		}
		step := slices.IndexFunc(t.other.Outcomes, match.IsMismatch)
		if step < 0 || theirs.IsProgram() {
			t.mismatch = p.refusedNull(t.input, theirs, t.other)
			return nil
		}
		untried[step] = untried[step][1:]
		if t.mismatch == nil {
			t.mismatch = t.other.Outcomes[step].Error
		}
	}
}

// bind returns a trial's input in the other's terms, by the first untried binding of each call that can pass its
// arguments on. It drops the bindings before those. If a call has none, it marks the trial as a mismatch.
func (p *Pair) bind(t *trial, untried [][]match.Binding) (gen.Input, bool) {
	theirs := gen.Input{World: t.input.World}
	t.bindings = nil
	t.doubt = ""
	for step := range t.input.Calls {
		for ; len(untried[step]) > 0; untried[step] = untried[step][1:] {
			binding := untried[step][0]
			if call, doubt, ok := binding.Apply(t.input.At(step)); ok {
				t.doubt = cmp.Or(t.doubt, doubt)
				theirs.Calls = append(theirs.Calls, call)
				t.bindings = append(t.bindings, binding)
				break
			}
		}
		if len(untried[step]) > 0 {
			continue
		}
		t.input = t.input.Prefix(step + 1)
		if t.mismatch == nil {
			t.mismatch = typeMismatch("it has no parameter for one of the arguments")
		}
		return gen.Input{}, false
	}
	t.request = theirs.Request()
	t.request.Earlier = t.original.Callbacks
	return theirs, true
}

func typeMismatch(message string) *protocol.Error {
	return &protocol.Error{Kind: protocol.TypeMismatch, Message: message}
}

// refusedNull explains a use of null that is no fault of the other side's. It was given none where it
// needs a callback, or it was given a null that its types allow and that the original does not declare.
func (p *Pair) refusedNull(in, theirs gen.Input, other result) *protocol.Error {
	for step, c := range theirs.Prefix(len(other.Outcomes)).Calls {
		if !other.Outcomes[step].FailedWith(protocol.NullDereference) {
			continue
		}
		if name := cmp.Or(p.lackedCallback(theirs.Calls[0].AsValue()), p.lackedCallback(c.AsValue())); name != "" {
			return typeMismatch("it needs a callback for " + name)
		}
		if name, ok := undeclaredNull(in.Calls[step]); ok {
			return typeMismatch("it takes no null for " + name)
		}
	}
	return nil
}

// lackedCallback returns a parameter, or a field of one, that is given no callback.
// It is of a call of the other side, or of one within that.
func (p *Pair) lackedCallback(call value.Value) string {
	name := ""
	call.Contains(func(v value.Value) bool {
		if !v.Is(value.Call) {
			return false
		}
		for i, param := range p.Other.API().Callables[v.Index()].Params {
			if param.Type.Kind == value.Function && v.Items[i].Is(value.Absent, value.Null) {
				name = param.Name
			}
			for _, field := range param.Type.Fields {
				if field.Type.Kind == value.Function && !param.Type.IsStub && !v.Items[i].Contains(isCallback) {
					name = field.Name
				}
			}
		}
		return name != ""
	})
	return name
}

func isCallback(v value.Value) bool {
	return v.Is(value.Callback)
}

// undeclaredNull returns a parameter that is given a null, although neither its type nor its default provides for one.
func undeclaredNull(c gen.Call) (string, bool) {
	for i, p := range c.Callable.Params {
		if c.Args[i].Is(value.Null) && p.Type.Kind != value.Union && !p.Default.Is(value.Null) {
			return p.Name, true
		}
	}
	return "", false
}

// Replay gives one input to both sides, and returns how they differ, or nil. The difference is not confirmed.
func (p *Pair) Replay(ctx context.Context, s *match.Subject, in gen.Input) (*match.Difference, error) {
	t, err := p.try(ctx, s, in, confirmEffort)
	return t.Difference, err
}
