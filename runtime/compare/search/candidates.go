package search

// This file keeps the inputs of a search from which tests may be made. It only watches: it runs nothing, and draws
// no random number, so a search finds the same with and without it.

import (
	"cmp"
	"slices"
	"unicode"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/value"
)

const (
	// maxExampleLength bounds the text of an input, and maxNeededLength that of one which nothing can stand in for.
	maxExampleLength = 400
	maxNeededLength  = 1500

	// So many candidates are kept of the inputs that look like real use, and so many of the rest of the corpus.
	maxPlainCandidates  = 60
	maxCorpusCandidates = 120
	// A program's inputs cost more, and get this part of those.
	programCandidateShare = 0.2
)

// An Origin says why somebody would want to find an input among the tests.
type Origin struct {
	// Test names the original's own test that makes the call.
	Test string
	// IsWitness says that an earlier attempt has differed on it.
	IsWitness bool
}

// A Candidate is an input on which the sides agreed, and which a test might repeat.
type Candidate struct {
	input gen.Input
	Origin
	// isWritten says that somebody wrote it, and isUsersCase that it is in the user's file of cases.
	isWritten, isUsersCase bool
	// isDerived says that the search ran it with callbacks, which a test cannot have. It may not work without them.
	isDerived bool
	// catches holds the mutants that it has shown in the search.
	catches []int
}

// candidates are those of one search.
type candidates struct {
	all    []*Candidate
	byText map[string]*Candidate
	plain  int
	// isRandom says that the subject's results are, so that an agreement on one says nothing of the next run.
	isRandom bool
}

// isReproducible reports whether a test could bring about what a trial has met. It has no world and no stubs.
func (t trial) isReproducible() bool {
	return t.isSelfContained() && len(t.original.Callbacks) == 0
}

// isSelfContained reports whether a trial depends on nothing but its arguments.
func (t trial) isSelfContained() bool {
	isSteady := t.noise == nil && t.runs == 0
	return isSteady && len(t.uses()) == 0 && !t.input.HasWorld()
}

func hasCallback(in gen.Input) bool {
	return slices.ContainsFunc(in.Calls, func(c gen.Call) bool { return c.Contains(isCallback) })
}

// withoutOptionalCallbacks returns an input without the callbacks that are fields or optional arguments.
// The search may have reached what the other options do only on inputs that have such a hook too.
func withoutOptionalCallbacks(in gen.Input) gen.Input {
	in = in.Map(func(v value.Value) value.Value {
		for i, item := range slices.Backward(v.Items) {
			if v.Is(value.Map, value.Object) && isCallback(item) {
				v = v.Without(i, i+1)
			}
		}
		return v
	})
	for step, c := range in.Calls {
		for i, arg := range c.Args {
			if isCallback(arg) && c.Callable.Params[i].Optional {
				in = in.WithArg(step, i, value.Value{})
			}
		}
	}
	return in
}

// keepCandidate returns the candidate for a trial that has agreed, or nil if it is of no use to a test.
func (s *search) keepCandidate(t trial, maxLength int) *Candidate {
	c := &s.candidates
	if !s.task.WithExamples || !t.isSelfContained() {
		return nil
	}
	input := t.input
	isDerived := hasCallback(input)
	if isDerived {
		input = withoutOptionalCallbacks(input)
	}
	if hasCallback(input) {
		return nil
	}
	hasFailed := match.Failed(t.original.last())
	// A function that shows nothing may change its module, and with that what the other tests see.
	// If it has shown something on another input, its null is a result like any other.
	isFunction := !s.subject.IsProgram() && s.subject.Class == ""
	isSilent := isFunction && !s.hasShown && !slices.Contains(t.Shown, true)
	text := input.String()
	if len(text) > maxLength || !hasFailed && (isSilent || c.isRandom) {
		return nil
	}
	if c.byText[text] == nil {
		c.byText[text] = &Candidate{input: input, isDerived: isDerived}
		c.all = append(c.all, c.byText[text])
	}
	return c.byText[text]
}

// noteCandidate keeps a trial that has agreed if it was written, has taken a new branch, or is an early plain one.
func (s *search) noteCandidate(t trial, level tier, isCovering bool) {
	switch {
	case level == written:
		if c := s.keepCandidate(t, maxNeededLength); c != nil {
			c.isWritten = true
		}
	case isCovering, level == edge && s.phase.Name == seedsPhase:
		s.keepCandidate(t, maxNeededLength)
	case level <= near && s.candidates.plain < s.candidateCount(maxPlainCandidates):
		if s.keepCandidate(t, maxExampleLength) != nil {
			s.candidates.plain++
		}
	}
}

// noteOrigin tells the candidate for a seed where that comes from. Several seeds may have one input.
func (s *search) noteOrigin(seed Seed) {
	if !s.task.WithExamples {
		return
	}
	if c := s.candidates.byText[s.pair.normalized(seed.Input).String()]; c != nil {
		c.Test = cmp.Or(c.Test, seed.Test)
		c.IsWitness = c.IsWitness || seed.IsWitness
		c.isUsersCase = c.isUsersCase || seed.Line > 0
	}
}

// noteCatch keeps the trial that has shown a mutant.
func (s *search) noteCatch(t trial, mutant int) {
	if c := s.keepCandidate(t, maxNeededLength); c != nil {
		c.catches = append(c.catches, mutant)
	}
}

// forgetCandidates is for a subject that turns out to be random. Any input so far may have agreed by chance.
func (s *search) forgetCandidates() {
	s.candidates = candidates{byText: map[string]*Candidate{}, isRandom: true}
}

// handOverCandidates adds the most readable inputs of the corpus, and gives all to the findings.
func (s *search) handOverCandidates() {
	if !s.task.WithExamples {
		return
	}
	type ranked struct {
		trial *trial
		cost  int
	}
	var corpus []ranked
	for i := range s.corpus.novel {
		t := &s.corpus.novel[i]
		corpus = append(corpus, ranked{t, readingCost(t.input.String())})
	}
	slices.SortStableFunc(corpus, func(a, b ranked) int { return a.cost - b.cost })
	for _, r := range corpus[:min(len(corpus), s.candidateCount(maxCorpusCandidates))] {
		s.keepCandidate(*r.trial, maxExampleLength)
	}
	s.found.Examples = s.candidates.all
}

func (s *search) candidateCount(usual int) int {
	if s.subject.IsProgram() {
		usual = int(float64(usual) * programCandidateShare)
	}
	return s.scaled(usual)
}

// readingCost says how hard a text is to take in. That is its length, with more for escapes and long numbers.
func readingCost(text string) int {
	const perOddCharacter, perLateDigit, plainDigits = 6, 3, 4
	cost := 0
	digits := 0
	for _, r := range text {
		digits++
		if !unicode.IsDigit(r) {
			digits = 0
		}
		switch {
		case r == '\\' || r > unicode.MaxASCII:
			cost += perOddCharacter
		case digits > plainDigits:
			cost += perLateDigit
		default:
			cost++
		}
	}
	return cost
}
