package search

// The phase in this file tests the search itself. It switches on one mutant of the other side at a time, and
// replays inputs on which the sides agreed. A mutant is caught if the comparison then shows a difference.
// One that survives marks code whose faults the inputs would miss, so more inputs are aimed at it.

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"strconv"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

const (
	// So many mutants are tried for one subject, of those that it reaches.
	maxMutants        = 80
	maxProgramMutants = 12
	maxToolMutants    = 30
	// maxReplayWork bounds the inputs that one mutant is given.
	maxReplayWork  = 800
	minReplayShare = 0.3
	// aimedInputs is how many new inputs are made for the survivors, and maxAimBases how many each starts from.
	aimedInputs = 3000
	maxAimBases = 12

	// A mutant may take this many times the steps of the real code, and this many more, before it counts as endless.
	mutantSlowdown   = 20
	extraMutantSteps = 2000
	// maxMutantFaults is how many mutants may hang or crash the process before no more are tried.
	maxMutantFaults = 6
)

// A mutantRun is the state of the phase.
type mutantRun struct {
	*search
	// matcher is apart from the subject's, so that what a mutant hides from it is not reported.
	matcher *match.Matcher
	crashes int
}

func (s *search) newMutantRun() *mutantRun {
	return &mutantRun{search: s, matcher: s.subject.Matcher.Fresh()}
}

// mayTryMutants reports whether their count could matter. Through an adapter, it does even beside a witness.
func mayTryMutants(s *search) bool {
	return hasOnlyAgreed(s) || s.isAdapted() && s.hasShown
}

func (s *search) isAdapted() bool {
	to := s.subject.Counterpart()
	return to != nil && s.task.Adapter != "" && to.File == s.task.Adapter
}

// leavesSurvivors reports whether later searches will see more of what the subject does, as of a constructor.
func (s *search) leavesSurvivors() bool {
	return s.subject.Class != "" && !s.hasShown
}

func (s *search) runMutants(ctx context.Context) error {
	r := s.newMutantRun()
	known := slices.Concat(s.corpus.novel, s.corpus.agreed)
	survivors, err := r.tryMutants(ctx, s.reachedMutants(), known)
	hasInputs := mayMutateCalls(s) || mayMutateTool(s)
	if err != nil || len(survivors) == 0 || !hasInputs || s.leavesSurvivors() || s.found.Fails() {
		return err
	}
	s.enter("inputs aimed at mutants")
	s.pair.Other.Restart() // a mutant may have spoiled what it keeps between calls
	aimed, err := r.aimAt(ctx, survivors, known)
	if err != nil {
		return err
	}
	if err := s.findWitnesses(ctx, 1); err != nil || s.found.Fails() {
		return err
	}
	_, err = r.tryMutants(ctx, survivors, aimed)
	return err
}

// reachedMutants returns the mutants in the branches that this search has taken. Of too many,
// it returns a sample that subjects with the same helpers have in common.
func (s *search) reachedMutants() []int {
	var mutants []int
	for id, site := range s.pair.Other.API().Sites {
		isAdapters := s.task.Adapter != "" && site.File == s.task.Adapter
		if site.Kind == protocol.Mutant && s.feedback[1].counts[site.Parent] != 0 && !isAdapters {
			mutants = append(mutants, id)
		}
	}
	rank := func(id int) uint32 { return crc32.ChecksumIEEE([]byte(strconv.Itoa(id))) }
	slices.SortFunc(mutants, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	if s.subject.IsBound() {
		// A member's own code comes first.
		ofConstructor := slices.DeleteFunc(slices.Clone(mutants), func(id int) bool { return !s.isInConstructor(id) })
		ofConstructor = ofConstructor[:min(len(ofConstructor), maxMutants/4)]
		mutants = append(slices.DeleteFunc(mutants, s.isInConstructor), ofConstructor...)
	}
	if s.isTool() {
		return mutants[:min(len(mutants), maxToolMutants)]
	}
	if s.subject.IsProgram() {
		return mutants[:min(len(mutants), s.scaled(maxProgramMutants))]
	}
	count := min(len(mutants), s.scaled(maxMutants))
	// Sequences of calls get a turn at those that have survived single calls.
	hasNotSurvived := func(id int) bool {
		isCaught, isTried := s.pair.Other.Caught[id]
		return isCaught || !isTried || !s.isClass()
	}
	return slices.Concat(mutants[:count], slices.DeleteFunc(mutants[count:], hasNotSurvived))
}

// tryMutants replays trials on each mutant that has not been caught, and returns those that survive.
func (r *mutantRun) tryMutants(ctx context.Context, mutants []int, trials []trial) (survivors []int, err error) {
	other := r.pair.Other
	byBranch := indexByBranch(trials)
	for _, id := range mutants {
		if r.crashes >= maxMutantFaults || r.isLate() && !r.isAdapted() && !r.isTool() {
			break
		}
		isCaught := other.Caught[id]
		// An adapter has to show them itself.
		if !isCaught || r.isAdapted() {
			if isCaught, err = r.catches(ctx, id, r.trialsFor(id, byBranch)); err != nil {
				return nil, err
			}
		}
		r.note(id, isCaught)
		if !other.Caught[id] {
			survivors = append(survivors, id)
		}
	}
	return survivors, nil
}

func (r *mutantRun) note(id int, isCaught bool) {
	caught := r.pair.Other.Caught
	caught[id] = caught[id] || isCaught
	tried := &r.found.Mutants
	if r.isInConstructor(id) {
		tried = &r.found.ConstructorMutants
	}
	if !slices.Contains(*tried, id) && (isCaught || !r.leavesSurvivors()) {
		*tried = append(*tried, id)
	}
}

func (s *search) isInConstructor(mutant int) bool {
	return s.pair.constructed[s.subject.Class][s.pair.Other.API().Sites[mutant].Parent] != 0
}

// indexByBranch returns the trials in which the other side took each branch.
func indexByBranch(trials []trial) map[int][]*trial {
	index := map[int][]*trial{}
	for i := range trials {
		for site := range trials[i].other.Signal.Taken() {
			index[site] = append(index[site], &trials[i])
		}
	}
	return index
}

// trialsFor returns the trials that reach a mutant. First come those that meet a boundary on its line.
// Then come some of the earliest, which are the corpus, and then an even spread of the rest.
func (r *mutantRun) trialsFor(id int, byBranch map[int][]*trial) []*trial {
	const earliest, spread = 200, 400
	sites := r.pair.Other.API().Sites
	mutant := sites[id]
	meetsBoundary := func(t *trial) bool {
		for site, distance := range t.other.Signal.Compared() {
			if distance == 0 && sites[site].Line == mutant.Line {
				return true
			}
		}
		return false
	}
	var first, rest []*trial
	reaching := byBranch[mutant.Parent]
	for i, t := range reaching {
		if len(first) < earliest && meetsBoundary(t) {
			first = append(first, t)
		} else if i < earliest || i%(1+len(reaching)/spread) == 0 {
			rest = append(rest, t)
		}
	}
	return append(first, rest...)
}

// catches reports whether one of trials shows a mutant.
func (r *mutantRun) catches(ctx context.Context, id int, trials []*trial) (bool, error) {
	random := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.runs == 0 })
	if isCaught, err := r.catchesInRuns(ctx, id, random); isCaught || err != nil {
		return isCaught, err
	}
	return r.catchesInReplays(ctx, id, slices.DeleteFunc(trials, func(t *trial) bool { return t.runs > 0 }))
}

// catchesInReplays runs each trial once. Most mutants fall to the first few, so the batches start small.
func (r *mutantRun) catchesInReplays(ctx context.Context, id int, trials []*trial) (bool, error) {
	const growth = 4
	work := 0.0
	for size := 1; len(trials) > 0 && work < maxReplayWork*max(r.share(), minReplayShare); size *= growth {
		if r.subject.IsProgram() {
			size = min(size, minBatch) // a large one would cost far more than the limit
		}
		batch := trials[:min(len(trials), size, maxBatch)]
		trials = trials[len(batch):]
		observations, err := r.replay(ctx, batch, &id)
		if err != nil {
			return false, err
		}
		for i, o := range observations {
			work += 1 + o.Work
			if o.Fault != nil {
				r.crashes++
			}
			if !r.differs(batch[i], o) {
				continue
			}
			hasCrashed := o.Fault != nil || result{o}.isOverBudget() ||
				slices.ContainsFunc(o.Outcomes, match.FailedUnexpectedly)
			// Those of the constructor count for a member that has none of its own.
			if !hasCrashed && (!r.isInConstructor(id) || len(r.found.Mutants) == 0) {
				r.found.MutantsShown++
			}
			r.noteCatch(*batch[i], id)
			return r.isMutantsDoing(ctx, batch[i])
		}
	}
	return false, nil
}

func (r *mutantRun) replay(ctx context.Context, trials []*trial, mutant *int) ([]protocol.Observation, error) {
	r.phase.Inputs += len(trials)
	return r.pair.replayOnOther(ctx, trials, mutant, "")
}

// replayOnOther gives trials to the other side again, with a mutant switched on if there is one.
func (p *Pair) replayOnOther(
	ctx context.Context, trials []*trial, mutant *int, detail protocol.Detail,
) ([]protocol.Observation, error) {
	options := protocol.Options{Timeout: otherTimeout, StopsAtFault: true, Detail: detail}
	requests := make([]protocol.Input, len(trials))
	for i, t := range trials {
		requests[i] = t.request
		requests[i].Mutant = mutant
		options.MaxSteps = max(options.MaxSteps, mutantSlowdown*t.other.Signal.Steps+extraMutantSteps)
		options.Timeout = max(options.Timeout, maxSlowdown*t.other.Took)
	}
	p.isOutOfStep = true
	return p.Other.Run(ctx, requests, options)
}

func (r *mutantRun) differs(t *trial, o protocol.Observation) bool {
	d := t.compareReplay(r.matcher, o).Difference
	return d != nil && !d.IsMinor
}

// isMutantsDoing reports whether the real code still agrees on a trial that has shown a mutant. If it does not,
// some mutant has spoiled what the process keeps between calls, and a new process has to decide.
func (r *mutantRun) isMutantsDoing(ctx context.Context, t *trial) (bool, error) {
	if t.input.IsProgram() {
		return true, nil
	}
	for range 2 {
		observations, err := r.replay(ctx, []*trial{t}, nil)
		if err != nil || !r.differs(t, observations[0]) {
			return err == nil, err
		}
		r.crashes++
		r.pair.Other.Restart()
	}
	return false, nil
}

// aimAt compares the real sides on mutations of inputs that reach the survivors, and returns the trials that agreed.
func (r *mutantRun) aimAt(ctx context.Context, survivors []int, known []trial) ([]trial, error) {
	byBranch := indexByBranch(known)
	var inputs []gen.Input
	for _, id := range survivors {
		var bases []gen.Input
		trials := r.trialsFor(id, byBranch)
		for _, t := range trials[:min(len(trials), maxAimBases)] {
			if !t.isDeadEnd {
				bases = append(bases, t.input)
			}
		}
		count := r.scaled(aimedInputs) / max(len(survivors), 4)
		if r.isClass() {
			count /= 4
		} else if r.isTool() {
			count /= 10
		}
		for i := 0; i < count && len(bases) > 0; i++ {
			inputs = append(inputs, r.mutationOf(bases))
		}
	}
	novel := len(r.corpus.novel)
	r.corpus.agreed = nil
	r.corpus.agreedWork = 0
	err := r.runAll(ctx, inputs, wide)
	return slices.Concat(r.corpus.novel[novel:], r.corpus.agreed), err
}

func (s *search) mutationOf(bases []gen.Input) gen.Input {
	if !s.isTool() {
		return s.generator.Wide(s.corpus.Pool, bases)
	}
	in, _ := s.generator.Command(bases[s.random.IntN(len(bases))], bases[0], s.corpus.Pool)
	return in
}
