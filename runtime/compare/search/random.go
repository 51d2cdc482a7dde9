package search

// This file compares inputs on which the original's results are random, as a shuffle's or a short code's are.
// Both sides run such an input many times, and what they give must be alike: see [match.Tally].

import (
	"context"
	"regexp"
	"slices"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

const (
	// maxRepeats is how often the original is run before it counts as steady on an input.
	maxRepeats = 16
	// manyRuns show a trait that one run in ten has; a costly input gets fewer.
	// So many first inputs get those, and then one in so many.
	manyRuns        = 600
	firstDeepInputs = 10
	inputsPerDeep   = 50
	// maxRunsWork bounds the runs of one side on one input.
	maxRunsWork = 3000
	// tallyWork is how many times as much it costs to describe a run as to make it.
	tallyWork = 8
)

// drawsAtRandom matches code that does. Results that vary for another reason, such as a state, have no distribution.
var drawsAtRandom = regexp.MustCompile(`\b(random|secrets|urandom|uuid4|getRandomValues|rand|Random|shuffle)\b|` +
	`\b(random[A-Z]|(Secure|System|ThreadLocal)Random)`)

// randomness is what the running search knows of the original's.
type randomness struct {
	// isPossible says that its code draws at random.
	isPossible bool
	// hasVaried says that it has done so in more than its identifiers.
	hasVaried bool
	// steadyStarts counts the inputs on which it has varied only within one process.
	steadyStarts int
	// differences counts those that have come before it had varied. The first are repeated more often.
	differences int
	// inputs counts those that have been compared by many runs, and hasDiffered says that the sides have on one.
	inputs      int
	hasDiffered bool
}

// varies reports whether the original does something else when a trial is repeated. Other identifiers
// count only if the sides differ, since two draws of a short one may be too alike to be told for that.
func (p *Pair) varies(ctx context.Context, t *trial) (bool, error) {
	p.isOutOfStep = true
	repeats := maxRepeats
	if t.Difference != nil {
		if p.random.hasVaried {
			return true, nil // what it draws here may be rare
		}
		p.random.differences++
		if p.random.differences <= firstDeepInputs {
			repeats = max(maxRepeats, min(quickRepeats, t.affordableRuns()))
		}
	}
	for range repeats {
		again, err := p.Original.run(ctx, t.input, p.originalOptions(protocol.Full))
		t.repeatWork += 1 + again.Work
		if err != nil || again.Fault != nil {
			return false, err
		}
		if !match.Repeats(t.original.Observation, again.Observation) {
			return p.isByChance(ctx, *t)
		}
		isShared := match.SharesIdentifiers(t.original.Observation, again.Observation, t.other.Observation)
		if t.Difference != nil && !isShared {
			return true, nil
		}
	}
	return false, nil
}

// isByChance reports whether an original that varies does so in another way in each new process.
// If it does not, it only keeps a state. That is found out once for a search.
func (p *Pair) isByChance(ctx context.Context, t trial) (bool, error) {
	const starts = 4
	var first []protocol.Observation
	for n := 0; n < starts && !p.random.hasVaried; n++ {
		p.Original.Close() // which keeps its order of hashing
		again, err := p.repeat(ctx, p.Original, &t, t.input.Request(), min(quickRepeats, p.runsFor(t)))
		if err != nil {
			return false, err
		}
		if n == 0 {
			first = again
		}
		p.random.hasVaried = !slices.EqualFunc(first, again, match.Repeats)
	}
	if !p.random.hasVaried {
		p.random.steadyStarts++
		p.random.isPossible = p.random.steadyStarts < maxUnsteadyInputs
	}
	return p.random.hasVaried, nil
}

// mayBeRandom reports whether a trial's outcome may be due to chance. Once any has been, so may an agreement.
func (p *Pair) mayBeRandom(t trial) bool {
	mayBeLucky := p.random.hasVaried && t.hasAgreed() && succeeds(t.original)
	return p.random.isPossible && t.isCompared() && t.other.Fault == nil && (t.Difference != nil || mayBeLucky)
}

// affordableRuns returns how many runs of a trial's input fit into maxRunsWork.
func (t trial) affordableRuns() int {
	return int(maxRunsWork / (1 + tallyWork*t.original.Work))
}

// runsFor returns how often each side is to run a trial's input.
func (p *Pair) runsFor(t trial) int {
	// A difference that has taken many runs to show also takes them to be confirmed and shrunk.
	if p.random.hasDiffered || p.random.inputs < firstDeepInputs || p.random.inputs%inputsPerDeep == 0 {
		return max(match.MinRuns, min(manyRuns, t.affordableRuns()))
	}
	return match.MinRuns
}

// compareIfRandom compares a trial anew by many runs, if the original varies on its input.
func (p *Pair) compareIfRandom(ctx context.Context, s *match.Subject, t *trial) error {
	if !p.mayBeRandom(*t) {
		return nil
	}
	if varies, err := p.varies(ctx, t); !varies {
		return err
	}
	runs := p.runsFor(*t)
	p.random.inputs++
	ourRuns, err := p.repeat(ctx, p.Original, t, t.input.Request(), runs)
	if err != nil {
		return err
	}
	theirRuns, err := p.repeat(ctx, p.Other, t, t.request, runs)
	if err != nil {
		return err
	}
	theirRuns[0] = t.other.Observation // it may have a crash that is rare
	ours := match.TallyOf(t.input, ourRuns)
	theirs := match.TallyOf(t.input, theirRuns)
	isUnusable := func(o protocol.Observation) bool {
		_, dropped := firstUnusable(t.input, result{o})
		return dropped != nil
	}
	// A side that seeds its generator with the time draws the same while the clock stands still.
	isSeededByClock := theirs.IsSteady() && protocol.HasUse(t.other.Signal.Uses, protocol.UsesClock)
	switch {
	case slices.ContainsFunc(ourRuns, isUnusable), ours.IsPartial:
		t.Comparison = match.Comparison{}
		t.dropped = &drop{reason: "it crashes now and then, or gives too many random values"}
	case !ours.HasFormOf(theirs), isSeededByClock:
	case (!p.random.hasVaried || ours.IsSteady()) && ours.AlwaysDiffersFrom(theirs): // one run shows that more plainly
	default:
		t.runs = runs
		t.tally = ours
		t.Comparison = s.Matcher.CompareTallies(t.input, ours, theirs)
		p.random.hasDiffered = p.random.hasDiffered || t.Difference != nil
	}
	return nil
}

// repeat runs a side many times on a trial's input, and adds that work to the trial's.
func (p *Pair) repeat(
	ctx context.Context, side *Side, t *trial, in protocol.Input, runs int,
) ([]protocol.Observation, error) {
	in.Earlier = nil // the two sides' calls have other arguments anyway
	options := p.originalOptions(protocol.Full)
	options.StopsAtFault = true
	if in.Mutant != nil {
		options.MaxSteps = mutantSlowdown*t.other.Signal.Steps + extraMutantSteps
	}
	observations, err := side.Run(ctx, slices.Repeat([]protocol.Input{in}, runs), options)
	for _, o := range observations {
		t.repeatWork += (1 + tallyWork*o.Work) / 2
	}
	// A run that has ended the process stands for those that it has kept from being made.
	for err == nil && len(observations) < runs {
		observations = append(observations, observations[len(observations)-1])
	}
	return observations, err
}

// drawsAlike reports whether new processes of the original draw as it has in a trial.
// What seems steady within one, such as the order of a set, may not be.
func (p *Pair) drawsAlike(ctx context.Context, s *match.Subject, t trial) (bool, error) {
	for range newProcesses / 2 {
		p.restart()
		runs, err := p.repeat(ctx, p.Original, &t, t.input.Request(), t.runs)
		if err != nil || s.Matcher.CompareTallies(t.input, t.tally, match.TallyOf(t.input, runs)).Difference != nil {
			return false, err
		}
	}
	return true, nil
}

// noteRandom says once that results are compared by many runs.
func (s *search) noteRandom() {
	note := s.subject.Title() + " gives random results, which are compared by how often they come up in many runs"
	if !slices.Contains(s.found.Notes, note) {
		s.found.Notes = append(s.found.Notes, note)
		s.forgetCandidates()
	}
}

// catchesInRuns is like catches, for a few of the trials that were compared by many runs.
func (r *mutantRun) catchesInRuns(ctx context.Context, id int, trials []*trial) (bool, error) {
	const maxTrials = 6
	for _, t := range spread(trials, maxTrials) {
		if shows, err := r.showsInRuns(ctx, id, *t); shows || err != nil {
			r.found.MutantsShown++
			return shows, err
		}
	}
	return false, nil
}

// showsInRuns reports whether a mutant changes what the other side draws on a trial that was compared by many runs.
func (r *mutantRun) showsInRuns(ctx context.Context, id int, t trial) (bool, error) {
	request := t.request
	request.Mutant = &id
	r.phase.Inputs++
	r.pair.isOutOfStep = true
	runs, err := r.pair.repeat(ctx, r.pair.Other, &t, request, t.runs)
	if err != nil {
		return false, err
	}
	return r.matcher.CompareTallies(t.input, t.tally, match.TallyOf(t.input, runs)).Difference != nil, nil
}
