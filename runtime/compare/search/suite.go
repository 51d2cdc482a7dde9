package search

// This file chooses the examples that become a translation's tests.
//
// Each example meets some goals: it takes branches of the other side, it shows its subject returning or failing in
// some way, and its test fails on some mutants. Whether it does is found by replaying it on each mutant that the
// comparison has caught, and counts only if the difference is in what a test asserts. The repaired witnesses and
// the cases that somebody wrote are taken first. A greedy cover then adds the example that meets the most open
// goals for its length, until none is open, and drops those that later ones have made needless. The
// sequences among them lose the calls that they can do without, and all are run once more in a new process.

import (
	"context"
	"maps"
	"slices"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

const (
	// So many of one subject's cases are taken for being the user's or a test's, and so many from one test.
	maxWrittenCases = 40
	maxCasesOfTest  = 4

	// suiteReplays is about how many replays all mutants share. Each gets between the other two numbers at a time.
	suiteReplays           = 40_000
	minReplays, maxReplays = 16, 200
	// maxReplayRounds is how often a mutant gets that many, while no example has shown it.
	maxReplayRounds = 4
)

// A goal is something that the tests should do: take a branch, catch a mutant, or show how a subject ends.
type goal struct {
	site    int
	subject *match.Subject
	ending  string
}

// A Suite gathers the candidates of all the subjects of a pair, and chooses among them.
type Suite struct {
	Pair *Pair
	// Adapter, if set, is the other side's file that is no part of the translation.
	Adapter string

	examples []*example
	crashes  int
}

// Add keeps those of a subject's candidates for which a test can be written.
func (s *Suite) Add(ctx context.Context, subject *match.Subject, candidates []*Candidate) error {
	isAdapted := func(b match.Binding) bool { return s.Adapter != "" && b.To.File == s.Adapter }
	for _, c := range candidates {
		e, err := s.Pair.spell(ctx, subject, c)
		if err != nil {
			return err
		}
		if e != nil && !slices.ContainsFunc(e.trial.bindings, isAdapted) {
			e.goals = plainGoals(e)
			s.examples = append(s.examples, e)
		}
	}
	return nil
}

// plainGoals returns those of an example's goals that are not mutants.
// One that asserts nothing has none, and is taken only if a mutant makes it fail.
func plainGoals(e *example) []goal {
	if !e.source.Asserts() {
		return nil
	}
	ending := "returns"
	if last := e.trial.other.last(); last.Error != nil {
		ending = "fails with " + last.Error.Type
	} else if last.Value.Is(value.Bool) {
		ending += " " + last.Value.String() // a test of a predicate shows both answers
	} else if isEmpty(last.Value) {
		ending += " nothing" // the shortest input often gives this, which says little of what the subject is for
	}
	var goals []goal
	// Each member shows its own endings, so a sequence has to earn its place in another way.
	if !e.source.IsOfClass {
		goals = append(goals, goal{subject: e.subject, ending: ending})
	}
	for site := range e.trial.other.Signal.Taken() {
		goals = append(goals, goal{site: site})
	}
	return goals
}

// isEmpty reports whether a result is a text or a collection with nothing in it.
func isEmpty(v value.Value) bool {
	return v.Is(value.String) && v.Text == "" || v.Is(value.List, value.Set, value.Map) && len(v.Items) == 0
}

// Choose returns the examples for the tests, and how many of the mutants that the comparison caught they catch.
func (s *Suite) Choose(ctx context.Context) ([]lang.Example, record.Share, error) {
	required := s.required()
	var mutants []int
	for _, id := range slices.Sorted(maps.Keys(s.Pair.Other.Caught)) {
		if s.Pair.Other.Caught[id] {
			mutants = append(mutants, id)
		}
	}
	byBranch := s.byBranch(required)
	count := min(max(suiteReplays/max(1, len(mutants)), minReplays), maxReplays)
	for _, id := range mutants {
		if err := s.tryMutant(ctx, id, byBranch[s.Pair.Other.API().Sites[id].Parent], count); err != nil {
			return nil, record.Share{}, err
		}
	}
	isChosen := cover(s.examples, required)
	chosen := slices.DeleteFunc(slices.Clone(s.examples), func(e *example) bool { return !isChosen[e] })
	for i, e := range chosen {
		if required[e] {
			continue
		}
		var err error
		if chosen[i], err = s.trim(ctx, e, ownGoals(e, chosen)); err != nil {
			return nil, record.Share{}, err
		}
	}
	chosen, err := s.passingAfresh(ctx, chosen)
	var sources []lang.Example
	isMet := map[goal]bool{}
	for _, e := range chosen {
		sources = append(sources, e.source)
		for _, g := range e.goals {
			isMet[g] = true
		}
	}
	var caught record.Share
	for _, id := range mutants {
		caught.Add(isMet[goal{site: id}])
	}
	return sources, caught, err
}

// passingAfresh returns the examples that give their results in a new process, as their tests will have to.
// The others rest on something that an earlier call has left in the module.
func (s *Suite) passingAfresh(ctx context.Context, examples []*example) ([]*example, error) {
	if len(examples) == 0 || examples[0].input.IsProgram() {
		return examples, nil
	}
	s.Pair.Other.Restart()
	var passing []*example
	for _, e := range examples {
		observations, err := s.Pair.replayOnOther(ctx, []*trial{&e.trial}, nil, protocol.WithSource)
		if err != nil {
			return nil, err
		}
		if !e.failsOn(observations[0]) {
			passing = append(passing, e)
		}
	}
	return passing, nil
}

// required returns the examples that are taken whatever they meet.
func (s *Suite) required() map[*example]bool {
	type test struct {
		subject *match.Subject
		name    string
	}
	required := map[*example]bool{}
	ofSubject := map[*match.Subject]int{}
	ofTest := map[test]int{}
	// Every test gets its first case before any gets a second.
	for round := range maxCasesOfTest {
		for _, e := range s.examples {
			key := test{e.subject, e.Test}
			isDue := e.isUsersCase || e.Test != "" && ofTest[key] <= round
			isWanted := isDue && ofSubject[e.subject] < maxWrittenCases && e.source.Asserts()
			// A row that only makes an object would bear the name of a test whose checks it lacks.
			isWanted = isWanted && (e.isUsersCase || !onlyMakesObject(e.source))
			if !required[e] && (isWanted || e.IsWitness) {
				required[e] = true
				ofSubject[e.subject]++
				ofTest[key]++
			}
		}
	}
	// The fewest cases may all be at an edge, so a subject that has none yet gets the first that somebody wrote.
	for _, e := range s.examples {
		isTypical := e.isWritten && e.source.Asserts() && !match.Failed(e.trial.other.last())
		if isTypical && ofSubject[e.subject] == 0 {
			required[e] = true
			ofSubject[e.subject]++
		}
	}
	return required
}

func onlyMakesObject(e lang.Example) bool {
	return len(e.Steps) == 1 && e.Steps[0].IsConstructor && !e.Steps[0].Fails && len(e.Steps[0].Views) == 0
}

// byBranch returns the examples that take each branch: the required ones, and then the others from the shortest.
func (s *Suite) byBranch(required map[*example]bool) map[int][]*example {
	rank := func(e *example) int {
		if required[e] {
			return 0
		}
		return e.cost
	}
	sorted := slices.Clone(s.examples)
	slices.SortStableFunc(sorted, func(a, b *example) int { return rank(a) - rank(b) })
	index := map[int][]*example{}
	for _, e := range sorted {
		for site := range e.trial.other.Signal.Taken() {
			index[site] = append(index[site], e)
		}
	}
	return index
}

// tryMutant replays examples on a mutant, count at a time, and makes it a goal of those whose tests would fail.
func (s *Suite) tryMutant(ctx context.Context, id int, reaching []*example, count int) error {
	var known, others []*example
	for _, e := range reaching {
		if slices.Contains(e.catches, id) {
			known = append(known, e)
		} else {
			others = append(others, e)
		}
	}
	// Each replay that ends the process costs a new one, and a program's may cost one anyway.
	if s.crashes >= maxMutantFaults {
		others = nil
	} else if len(reaching) > 0 && reaching[0].input.IsProgram() {
		count = minBatch
	}
	pending := slices.Concat(known, others)
	for round := 0; round < maxReplayRounds && len(pending) > 0; round++ {
		batch := pending[:min(len(pending), count)]
		pending = pending[len(batch):]
		catchers, err := s.catchersAmong(ctx, id, batch)
		for _, e := range catchers {
			e.goals = append(e.goals, goal{site: id})
		}
		if catchers != nil || err != nil {
			return err
		}
	}
	return nil
}

// catchersAmong returns the examples whose tests fail on a mutant, by a difference that the comparison would see too.
func (s *Suite) catchersAmong(ctx context.Context, id int, batch []*example) ([]*example, error) {
	trials := make([]*trial, len(batch))
	for i, e := range batch {
		trials[i] = &e.trial
	}
	observations, err := s.Pair.replayOnOther(ctx, trials, &id, protocol.WithSource)
	var catchers []*example
	for i, o := range observations {
		e := batch[i]
		if o.Fault != nil {
			s.crashes++
		}
		if e.failsOn(o) && e.trial.compareReplay(e.subject.Matcher.Fresh(), o).Difference != nil {
			catchers = append(catchers, e)
		}
	}
	if err != nil || catchers == nil || batch[0].input.IsProgram() {
		return catchers, err
	}
	// A mutant may have spoiled what the process keeps between calls, for itself and for those after it.
	observations, err = s.Pair.replayOnOther(ctx, []*trial{&catchers[0].trial}, nil, protocol.WithSource)
	if err == nil && catchers[0].failsOn(observations[0]) {
		s.crashes++
		s.Pair.Other.Restart()
		return catchers[:1], nil
	}
	return catchers, err
}
