package compare

// This file brings together what the searches of one comparison have found about each subject. It then takes back
// whatever rests on a guess that they have not borne out, so that no guess of vouch's can fail the other side.

import (
	"cmp"
	"fmt"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// A classFindings is what the subjects of one class have found together.
type classFindings struct {
	// isConfirmed says that one has borne out the pairing, and guess why the constructor's is in doubt.
	isConfirmed bool
	guess       string
	// mutants are those in the code of its constructors.
	mutants []int
}

func (f *classFindings) add(s *subject) {
	f.mutants = append(f.mutants, s.found.ConstructorMutants...)
	f.isConfirmed = f.isConfirmed || s.found.ConfirmsPairing
	if s.isConstructor() && s.Guess != "" {
		f.guess = "of its constructor, " + s.Guess
	}
}

// judge completes the findings of the wanted subjects. Sequences holds the subjects for sequences of calls.
func (c *comparison) judge(subjects, sequences []*subject) {
	shown := map[int]int{}
	classes := map[string]*classFindings{}
	for _, s := range slices.Concat(subjects, sequences) {
		for id, count := range s.found.Shown {
			shown[id] += count
		}
		classes[s.Class] = cmp.Or(classes[s.Class], new(classFindings))
		classes[s.Class].add(s)
	}
	for _, s := range sequences {
		s.distribute()
	}
	for _, s := range subjects {
		if s.Callable == nil || s.Domains == nil {
			continue
		}
		// The search of what makes an object should have found where only one side does.
		if s.found.NotMade != "" && !slices.ContainsFunc(subjects, (*subject).isMakerThatDiffers) {
			s.found.Caveats = append(s.found.Caveats, s.found.NotMade)
		}
		s.complete(shown[s.Callable.ID], classes[s.Class])
		if c.adapterFile != "" && s.Counterpart().File == c.adapterFile {
			s.checkAdapter()
		}
	}
}

// complete takes in how often all searches have shown the subject's calls, and what they have found of its class.
func (s *subject) complete(shown int, class *classFindings) {
	s.found.IsMeaningful = s.found.IsMeaningful || shown > 0 && s.Bug == nil
	s.isShownByMethods = shown > s.found.Shown[s.Callable.ID]
	if s.isConstructor() {
		s.found.Mutants = append(s.found.Mutants, class.mutants...)
	}
	switch classGuess := cmp.Or(s.ClassGuess, class.guess); {
	case classGuess != "" && !class.isConfirmed:
		s.withdraw(classGuess + settleByMap)
	case s.IsLookAlike && !s.found.AgreesMostly && len(s.found.Witnesses) > 0:
		s.withdraw(fmt.Sprintf("it may be %s, which differs on %s; a map of names can say that it is",
			s.Counterpart(), record.OneLine(s.found.Witnesses[0].Text, maxNoteShown)))
	case s.Guess != "" && !s.found.ConfirmsPairing && !s.isConstructor():
		s.IsMissing = s.found.Agreed == 0 && len(s.found.Witnesses) > 0 && s.IsGuessedByName
		s.withdraw(s.Guess + settleByMap)
	case s.IsHidden:
		s.withdraw("the other's " + s.Counterpart().String() + " is private, and so free to differ")
	}
}

const settleByMap = ", and the two seldom agree; a map of names or an adapter can say what stands for it"

func (s *subject) isConstructor() bool {
	return s.Callable != nil && s.Callable.Role == protocol.Constructor
}

func (s *subject) isMakerThatDiffers() bool {
	return s.found.Made != nil && s.found.Differed+s.found.Accepted > 0
}

// withdraw makes a subject that has a witness one that is not compared.
func (s *subject) withdraw(reason string) {
	if len(s.found.Witnesses) > 0 {
		s.Unmatched = reason
		s.found.Witnesses = nil
		s.found.IsMeaningful = false
	}
}

// checkAdapter takes back all that was found through an adapter, unless mutants of the port show through it.
// One that works results out by itself, or hides them, shows at most the few that crash the port.
func (s *subject) checkAdapter() {
	const mutantsPerShown = 10
	shown := s.found.MutantsShown
	if s.isConstructor() || s.Unmatched != "" || shown > 0 && shown*mutantsPerShown >= len(s.found.Mutants) {
		return
	}
	switch {
	case s.found.Agreed == 0 && len(s.found.Witnesses) > 0:
		s.Unmatched = "through the adapter the two never agree, as on " +
			record.OneLine(s.found.Witnesses[0].Text, maxNoteShown)
	case s.found.IsMeaningful || len(s.found.Witnesses) > 0:
		s.Unmatched = "faults that are planted in the other side do not show through the adapter, so it does not count"
	}
	s.found.Witnesses = nil
	s.found.IsMeaningful = false
	s.found.Mutants = nil
}

// distribute gives the findings of a search of sequences to the members that they are about.
func (s *subject) distribute() {
	wanted := slices.DeleteFunc(slices.Clone(s.members), func(m *subject) bool { return !m.IsWanted })
	first := wanted[0]
	owner := first // of what is about no one member
	if s.callers[0].IsWanted {
		owner = s.callers[0]
	}
	for _, w := range s.found.Witnesses {
		// A member that is not wanted is called only to show what the wanted ones have done.
		to := first
		if i := slices.IndexFunc(s.callers, func(m *subject) bool { return m.Name == w.Function }); i >= 0 {
			to = s.callers[i]
		}
		if !to.IsWanted && !first.Callable.HasResult {
			to = first
		}
		if !to.failedAlone() {
			to.found.Witnesses = append(to.found.Witnesses, w)
			to.hasWitnessOfSequence = true
		}
	}
	for _, m := range wanted {
		// A member may give its result only after other calls.
		m.Matcher.NoteSkipped(m.Callable, s.Matcher.SkippedIn[m.Callable])
		m.sequenceInputs = min(s.found.Agreed, s.found.Shown[m.Callable.ID])
		if !m.found.IsMeaningful {
			m.found.MutantsShown += s.found.MutantsShown
		}
	}
	owner.found.WrongWant = cmp.Or(owner.found.WrongWant, s.found.WrongWant)
	owner.found.Unobserved = append(owner.found.Unobserved, s.found.Unobserved...)
	owner.found.Gaps = append(owner.found.Gaps, s.found.Gaps...)
	owner.found.Caveats = append(owner.found.Caveats, s.found.Caveats...)
	if s.Bug != nil {
		owner.abandon(s.Bug)
	}
}

// failedAlone reports whether a subject's own search has found a witness, which one of a sequence may only repeat.
func (s *subject) failedAlone() bool {
	return s.found.Fails() && !s.hasWitnessOfSequence
}
