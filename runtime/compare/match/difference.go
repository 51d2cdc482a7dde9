package match

import (
	"bytes"
	"cmp"
	"slices"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Difference is the first thing in which two observations differ.
type Difference struct {
	// Step is the index of the call that shows it.
	Step            int
	Original, Other value.Value
	// Text says what each side did, as in "the original gives 1, the other gives 2".
	Text string
	// IsMinor says that it is worth only a caveat, whatever the input.
	IsMinor bool
	// Field is that of the result in which alone the two differ, if there is one.
	Field string
}

func newDifference(step int, original, other behaviour) *Difference {
	original, other = contrasted(original, other)
	return &Difference{
		Step:     step,
		Original: original.value,
		Other:    other.value,
		Text:     "the original " + original.text + ", the other " + other.text,
	}
}

// Refusal returns the difference in which the original has an outcome for a call that the other side cannot take.
func Refusal(step int, original protocol.Outcome, reason string) *Difference {
	return newDifference(step, describeOutcome(original), behaviour{errorValue(reason), "cannot take it: " + reason})
}

// A Matcher compares the observations of two sides, and notes what it had to leave out.
type Matcher struct {
	Names Map
	// Sorts says that the code may sort by a callback, which each sort calls as often as it likes.
	Sorts bool
	// Skipped lists the fields and values of inputs' last results that could not be compared, each once.
	Skipped []string
	// SkippedIn holds those of each callable's results.
	SkippedIn map[*protocol.Callable][]string

	accepted        accept.List
	original, other *protocol.API
	refuted         map[ErrorPair]string
	stems           map[string]string // of the names of errors
}

// NewMatcher returns a matcher for a program.
func NewMatcher(accepted accept.List) *Matcher {
	return &Matcher{accepted: accepted}
}

// Fresh returns a matcher for the same sides, which has noted nothing.
func (m *Matcher) Fresh() *Matcher {
	return &Matcher{Names: m.Names, Sorts: m.Sorts, accepted: m.accepted, original: m.original, other: m.other}
}

// A Comparison is what a Matcher makes of two observations.
type Comparison struct {
	// Difference is nil if there is none, or if IsAccepted says that the user has accepted it.
	Difference *Difference
	IsAccepted bool
	// IgnoresField says that the user has accepted any difference in a field of its results.
	IgnoresField bool
	// Shown says of each call that agreed whether something was compared: a value, or a change to an argument.
	Shown []bool
	// HasEffects says that the sides have agreed in printing, writing or calling back.
	HasEffects bool
	// Doubt, if set, says how the reading of a result rests on a guess.
	Doubt string
}

// Compare returns how the other side's observation of an input differs from the original's.
// The original's must have no fault and no unexpected error. Bindings has the one used for each call.
func (m *Matcher) Compare(in gen.Input, bindings []Binding, original, other protocol.Observation) Comparison {
	var c Comparison
	switch {
	case in.IsProgram() && abbreviatesHelp(in.World.Argv, original):
		// Each parser words its help in its own way, and few take an abbreviation.
	case in.IsProgram():
		c.Difference = comparePrograms(original, other)
		if c.Difference == nil && other.Fault == nil {
			c.Difference = compareWorlds(in, original, other)
		}
		hasOutput := original.Stdout() != "" || original.Sent != nil
		hasFiles := changedPaths(original) != nil && !Failed(original.Outcomes[0])
		c.HasEffects = original.Status == 0 && hasOutput || hasFiles
	case other.Fault != nil:
		last := len(original.Outcomes) - 1
		c.Difference = newDifference(last, describeOutcome(original.Outcomes[last]), describeFault(other.Fault))
	default:
		c = m.compareCalls(in, bindings, withoutWriters(original, other), withoutWriters(other, original))
		if c.Difference != nil && asksUnevenly(original.Callbacks, other.Callbacks) {
			c.Difference.IsMinor = true
		}
	}
	if c.Difference != nil && m.accepted != nil && m.accepted.Covering(ArgsOf(in, c.Difference.Step)) >= 0 {
		return Comparison{IsAccepted: true}
	}
	return c
}

// ArgsOf returns the name of the call at a step, and its arguments as the condition of an accepted difference has them.
func ArgsOf(in gen.Input, step int) (function string, args accept.Args) {
	args = accept.Args{}
	world := in.Surroundings()
	for i, key := range world.Keys {
		args[key.Text] = world.Items[i]
	}
	if in.IsProgram() {
		argv := value.OfList()
		for _, arg := range in.World.Argv {
			argv.Items = append(argv.Items, value.OfString(arg))
		}
		args["stdin"] = value.OfString(string(in.World.Stdin))
		args["argv"] = argv
		return EntryPoint, args
	}
	c := in.At(step)
	maker := c.On
	if maker.Is(value.Result) {
		maker = in.Calls[maker.Index()].AsValue()
	}
	for ; maker.Is(value.Call); maker, _, _ = maker.Receiver() {
		_, _, given := maker.Receiver()
		for i, arg := range given {
			args[maker.Keys[i].Text] = arg
		}
	}
	for i, p := range c.Callable.Params {
		args[p.Name] = c.Args[i]
		if c.Args[i].Is(value.Absent) {
			args[p.Name] = p.Default
		}
	}
	return c.Callable.FullName(), args
}

func (m *Matcher) compareCalls(in gen.Input, bindings []Binding, original, other protocol.Observation) Comparison {
	var minor *Difference
	doubt := ""
	ignoresField := false
	shown := make([]bool, min(len(original.Outcomes), len(other.Outcomes)))
	for step := range shown {
		c := callPair{
			Matcher:  m,
			call:     in.Calls[step].Unbound(),
			binding:  bindings[step],
			original: original.Outcomes[step],
			other:    other.Outcomes[step],
			values:   value.Matcher{Fields: m.Names.Fields, Values: m.Names.Values},
		}
		if m.accepted != nil {
			c.values.Ignored = m.accepted.Fields(ArgsOf(in, step))
			ignoresField = ignoresField || len(c.values.Ignored) > 0
		}
		d := c.compare()
		doubt = cmp.Or(doubt, c.doubt)
		if d == nil {
			shown[step] = c.hasShown()
			// Only the last result has had its getters called.
			if step == len(in.Calls)-1 {
				m.NoteSkipped(c.call.Callable, c.values.Skipped)
			}
			continue
		}
		d.Step = step
		if !d.IsMinor {
			return Comparison{Difference: d, Doubt: c.doubt}
		}
		minor = d
	}
	if d := gravest(m.compareEffects(original, other), compareWorlds(in, original, other)); gravest(minor, d) != minor {
		d.Step = len(in.Calls) - 1
		return Comparison{Difference: d}
	}
	isOutput := func(e protocol.Effect) bool { return len(e.Data) > 0 || e.Name != "" }
	hasOutput := slices.ContainsFunc(original.Effects, isOutput) || len(original.Sent) > 0
	hasEffects := hasOutput && !slices.ContainsFunc(original.Outcomes, Failed) || len(original.Callbacks) > 0
	return Comparison{Difference: minor, Shown: shown, HasEffects: hasEffects, Doubt: doubt, IgnoresField: ignoresField}
}

// compareWorlds returns how the sides differ in what they have sent, in what they
// have done to their files and in how long they have slept.
func compareWorlds(in gen.Input, original, other protocol.Observation) *Difference {
	d := gravest(compareSent(original, other), compareFiles(in.World.Files, original, other))
	return gravest(d, compareSleep(original.Signal, other.Signal))
}

// gravest returns the first of two differences, unless there is none or only that is minor.
func gravest(first, second *Difference) *Difference {
	if first == nil || first.IsMinor && second != nil && !second.IsMinor {
		return second
	}
	return first
}

// NoteSkipped notes what was left out of a callable's result.
func (m *Matcher) NoteSkipped(c *protocol.Callable, skipped []string) {
	for _, what := range skipped {
		if !slices.Contains(m.Skipped, what) {
			m.Skipped = append(m.Skipped, what)
		}
		if m.SkippedIn == nil {
			m.SkippedIn = map[*protocol.Callable][]string{}
		}
		if !slices.Contains(m.SkippedIn[c], what) {
			m.SkippedIn[c] = append(m.SkippedIn[c], what)
		}
	}
}

// Repeats reports whether two observations of one side show the same behaviour, apart from random identifiers.
func Repeats(a, b protocol.Observation) bool {
	return isSame(a, b) || isSame(a, Like(b, a, NoiseBetween(a, b)))
}

func isSame(a, b protocol.Observation) bool {
	if a.Fault != nil || b.Fault != nil {
		return a.Fault != nil && b.Fault != nil && a.Fault.Kind == b.Fault.Kind
	}
	sameOutcome := func(x, y protocol.Outcome) bool {
		return Failed(x) == Failed(y) && x.Value.String() == y.Value.String()
	}
	sameEffect := func(x, y protocol.Effect) bool { return x.Name == y.Name && bytes.Equal(x.Data, y.Data) }
	return a.Status == b.Status && a.Signal.Slept == b.Signal.Slept &&
		slices.EqualFunc(a.Outcomes, b.Outcomes, sameOutcome) &&
		slices.EqualFunc(a.Effects, b.Effects, sameEffect) && compareSent(a, b) == nil &&
		slices.EqualFunc(a.Callbacks, b.Callbacks, protocol.CallbackCall.IsLike)
}
