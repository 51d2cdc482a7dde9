package search

// This file decides how long a search goes on. Work is counted in trivial inputs: see [protocol.Observation].

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// A search ends when it has turned up nothing new for as long as it had run before, and at least for its
	// patience. That is so much work, and more for each branch that it has been seen to take.
	basePatience      = 5_000
	patiencePerBranch = 500
	maxPatience       = 30_000
	// workPerPatience gives the most work for one subject.
	workPerPatience = 3
	// workAfterWitness is the least for a search that already fails, and only looks for more causes.
	workAfterWitness = 4_000

	// maxPhaseWork bounds one phase, whose inputs are made before it is known what they cost.
	maxPhaseWork = 12_000

	// heavyWork is the work from which an input counts as slow, although it ends.
	heavyWork = 100
	// maxFaults is how often the other side may hang or crash, since each time costs a wait or a new process.
	maxFaults = 8
	// minInputs is how many must have agreed for a search that ends early to need no caveat.
	minInputs = 1000
	// minCommands is the same for a tool, whose inputs are slower.
	minCommands = 300
	// maxCommands bounds the inputs of a tool, besides those that are aimed at mutants.
	maxCommands = 2800
)

// work returns what a trial has cost.
func (t trial) work() float64 {
	const perInput, perCall, perValue = 0.7, 0.2, 0.05
	sending := perInput + perCall*float64(len(t.input.Calls)) + perValue*float64(t.input.Weight())
	return sending + t.original.Work + t.other.Work
}

// share returns the part of the usual budgets that the search has.
func (s *search) share() float64 {
	return cmp.Or(s.task.Share, 1)
}

func (s *search) scaled(count int) int {
	return int(float64(count) * s.share())
}

// isDone reports whether no more inputs should be generated, whatever the counts allow.
func (s *search) isDone() bool {
	isProgramDone := s.subject.IsProgram() && s.found.Fails()
	isSpent := s.work > s.workLimit && !s.subject.IsProgram() && time.Since(s.began) >= s.task.Duration
	isUnsteady := s.unsteadyInputs >= maxUnsteadyInputs
	return isProgramDone || isSpent || isUnsteady || s.isTooSlow() || s.isLate() || s.hasTooManyFaults() ||
		s.task.Depth == Probing && s.isHopeless()
}

// isHopeless reports whether a counterpart that is only being weighed is not worth more inputs.
func (s *search) isHopeless() bool {
	const enough, differedPerAgreed = 20, 10
	isCostly := s.timeouts+s.faults > 0 || s.slowInputs+s.heavyInputs > slowInputsAllowed
	return isCostly || s.found.Differed+s.found.Mismatched > enough+differedPerAgreed*s.found.Agreed
}

func (s *search) isTooSlow() bool {
	return (s.slowInputs >= maxSlowInputs || s.timeouts >= maxTimeouts) && time.Since(s.began) >= s.task.Duration
}

// hasTooManyFaults reports whether the other side is not worth more waits. After a witness it is worth none.
func (s *search) hasTooManyFaults() bool {
	return s.faults >= maxFaults || s.faults > 0 && s.found.Fails()
}

func (s *search) isLate() bool {
	return time.Since(s.began) > s.task.Duration+s.timeout()
}

// timeout returns the backstop for the search. A tool's mutants come after it, since each input is slow.
func (s *search) timeout() time.Duration {
	if s.hasEnoughCommands() {
		return toolTimeout
	}
	return subjectTimeout
}

func (s *search) hasEnoughCommands() bool {
	return s.isTool() && s.found.Agreed >= minCommands
}

// wantsMore reports whether the repeated phases get another turn.
func (s *search) wantsMore() bool {
	switch {
	case !mayMutate(s):
		return false
	case s.isExhausted:
		return false
	case time.Since(s.began) < s.task.Duration:
		return true
	}
	if s.isTool() && !s.hasCommandsLeft() {
		return false
	}
	work := s.work
	sinceNews := s.work - s.workAtLastNews
	branches := len(s.feedback[0].counts) + len(s.feedback[1].counts)
	patience := s.share() * min(basePatience+patiencePerBranch*float64(branches), maxPatience)
	if s.found.Fails() {
		return work < max(workAfterWitness, patience/2)
	}
	return work < workPerPatience*patience && sinceNews < max(patience, work-sinceNews)
}

// noteEarlyEnd says so if something other than the counts has ended the search.
func (s *search) noteEarlyEnd() {
	switch {
	case s.isLate() && s.hasEnoughCommands():
		s.found.Notes = append(s.found.Notes, fmt.Sprintf("the search was cut short after %s", toolTimeout))
	case s.isLate():
		s.addCaveat(fmt.Sprintf("the search of %s was cut short after %s", s.subject.Title(), subjectTimeout))
	case s.isTooSlow(), s.faults >= maxFaults:
		text := "the search of " + s.subject.Title() + " ended early, because many inputs were too slow"
		if s.found.Agreed < minInputs {
			s.addCaveat(text)
		} else {
			s.found.Notes = append(s.found.Notes, text)
		}
	}
}
