package service

// The phase in this file tests the runs. It starts the other side with one mutant switched on, and sends it a
// run again. The mutant is caught if a response differs on which the sides had agreed.

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"vouch/runtime/compare/protocol"
)

const (
	// Each mutant takes a start. Once the fewest have been tried, the time is a backstop for a side that starts slowly.
	maxMutants    = 24
	minMutants    = 6
	mutantsTime   = 10 * time.Second
	runsPerMutant = 2
	// maxMutantSteps bounds the requests that one mutant is sent after the first that reaches it.
	maxMutantSteps = 250
)

func (s *searcher) runMutants(ctx context.Context) error {
	if s.fails() || s.Replay {
		return nil
	}
	s.Progress("trying mutants")
	began := time.Now()
	for n, id := range s.reachedMutants() {
		if n >= maxMutants || n >= minMutants && time.Since(began) > mutantsTime {
			break
		}
		isCaught := false
		for _, t := range firstN(s.trialsFor(id), runsPerMutant) {
			var err error
			if isCaught, err = s.catches(ctx, id, t); err != nil {
				return err
			}
			if isCaught {
				break
			}
		}
		s.Other.Caught[id] = isCaught
		s.stray.found.Mutants = append(s.stray.found.Mutants, id)
	}
	return nil
}

// reachedMutants returns those in the branches that requests have taken, in an order that seems random.
func (s *searcher) reachedMutants() []int {
	var mutants []int
	for id, site := range s.Other.API().Sites {
		if site.Kind == protocol.Mutant && s.Other.Taken[site.Parent] {
			mutants = append(mutants, id)
		}
	}
	rank := func(id int) uint32 { return crc32.ChecksumIEEE([]byte(strconv.Itoa(id))) }
	slices.SortFunc(mutants, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return mutants
}

// A trial is the start of a run, for one mutant.
type trial struct {
	run    *run
	length int
	// meetsBoundary says that a comparison on the mutant's line has equal operands in it.
	meetsBoundary bool
}

// trialsFor returns the runs that reach a mutant.
// First come those that meet a boundary on its line, and last the very short.
func (s *searcher) trialsFor(id int) []trial {
	sites := s.Other.API().Sites
	mutant := sites[id]
	var trials []trial
	for _, r := range s.runs {
		if t := newTrial(r, sites, mutant); t.length > 0 {
			trials = append(trials, t)
		}
	}
	// The odd requests reach what the others do not, and a very short run shows little.
	isOdd := func(t trial) bool { return t.run.phase.Name == oddPhase }
	isLongEnough := func(t trial) bool { return len(t.run.steps) >= runLengths[1] || isOdd(t) }
	slices.SortStableFunc(trials, func(a, b trial) int {
		return cmp.Or(trueFirst(a.meetsBoundary, b.meetsBoundary), trueFirst(isLongEnough(a), isLongEnough(b)))
	})
	if odd := slices.IndexFunc(trials, isOdd); odd >= runsPerMutant {
		trials[runsPerMutant-1] = trials[odd]
	}
	return trials
}

// newTrial returns the part of a run that tests a mutant. Its length is 0 if the run does not reach that.
func newTrial(r *run, sites []protocol.Site, mutant protocol.Site) trial {
	t := trial{run: r}
	for i := 0; i < len(r.verdicts) && !t.meetsBoundary; i++ {
		for site := range r.other[i].signal.Taken() {
			if site == mutant.Parent && t.length == 0 {
				t.length = i + maxMutantSteps
			}
		}
		for site, distance := range r.other[i].signal.Compared() {
			if distance == 0 && sites[site].Line == mutant.Line && sites[site].File == mutant.File {
				t.meetsBoundary = true
				t.length = i + maxMutantSteps
			}
		}
	}
	return t
}

func (s *searcher) catches(ctx context.Context, id int, t trial) (bool, error) {
	session, err := s.Other.open(ctx, s.Files, t.run.env)
	if err != nil || !session.listens() {
		return false, err
	}
	session.mutant = &id
	n := newRenamer(s.noise, false)
	for i, st := range firstN(t.run.steps[:len(t.run.verdicts)], t.length) {
		if s.isDropped(t.run, i) {
			session.responses = append(session.responses, response{})
			continue
		}
		s.phase("mutants").Inputs++
		res, err := session.send(ctx, st.Request, protocol.NoDetail)
		if err != nil {
			return false, err
		}
		hadAgreed := t.run.verdicts[i] == verdict{}
		if s.judgeStep(t.run, i, res, n).difference != nil && hadAgreed {
			s.catchers[id] = moment{t.run, i}
			return true, nil
		}
	}
	return false, nil
}
