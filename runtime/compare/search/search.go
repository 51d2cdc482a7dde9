// Package search looks for witnesses: inputs on which two sides differ. It reaches them only
// through [protocol.Executor], and knows no files and no language.
//
// The search of one subject runs named phases, from the inputs that are most like real use to those that
// are least. Each input goes through a trial, which gives it to the original and then to the other side.
// An input on which the original crashes or takes too long is dropped, since there is nothing to compare with.
// One that does something new in either side's code joins the corpus, from which later phases make theirs.
//
// A difference is not yet a witness. Differences are grouped by their likely cause. One of each group is
// confirmed in new processes, where the original must give the same result every time, and then shrunk.
//
// If there is no witness, the search tests itself: it switches on mutants in the other side, and counts
// those that its inputs show.
//
// Counts bound the search, so that a seed repeats on any machine. The clock is only a backstop.
package search

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

const (
	// A search ends after this many inputs on which the original passed its budget, or this many timeouts.
	maxSlowInputs = 150
	maxTimeouts   = 8

	// longWait is more than any budget of steps takes.
	longWait = 400 * time.Millisecond

	maxUnsteadyInputs = 3
	subjectTimeout    = 60 * time.Second
)

// A Task is the search of one subject.
type Task struct {
	Subject *match.Subject
	Seeds   []Seed
	// RandomSeed decides all the inputs that are generated.
	RandomSeed uint64
	// SeedsOnly says that none are.
	SeedsOnly bool
	// Duration, if set, is how long to go on with wide inputs, if the usual counts would end sooner.
	Duration time.Duration

	// Code is the part of the two files that the subject can reach.
	Code Code
	// CalledCode, if set, returns the code of the project's other files that the sides have entered so far.
	CalledCode func() Code
	// Quoted holds short strings from the original's source, docs and callers.
	Quoted []string

	// Unpaired names the original's classes whose constructors the other side lacks. An
	// argument of such a class is put together field by field, and may break its rules.
	Unpaired []string

	// Locate, if set, may add to a new witness where in the code its difference begins.
	Locate func(ctx context.Context, in gen.Input, w *record.Witness) error
	// Progress, if set, is told now and then on how many inputs the sides have agreed.
	Progress func(agreed int)
}

// Code is a piece of both sides' source.
type Code struct {
	// Text is the original's, and OtherText the other side's. They have no comments.
	Text, OtherText            string
	ReadsStdin, ReadsArguments bool
}

// Findings are what a search has learned.
type Findings struct {
	// Witnesses has one for each cause that was found. Their Files and Lines are left to the caller.
	Witnesses []record.Witness
	// WrongWant describes the first of the user's cases whose wanted result the original itself does not give.
	WrongWant string

	// The inputs on which the sides agreed; on which the original crashed,
	// took too long or varied; and that the other's types cannot hold.
	Agreed, Dropped, Mismatched int
	// IsMeaningful says that the sides agreed on more than errors and empty results.
	IsMeaningful bool
	// Obstacle is the likeliest reason, if no input was compared.
	Obstacle string

	// Gaps say what of the subject could not be compared, Caveats what else needs a
	// reader's decision, and Notes what needs none.
	Gaps, Caveats, Notes []string
	// Examples are a few short inputs on which the sides agreed.
	Examples []gen.Input
	// Mutants are the sites of those that were tried.
	Mutants []int
	// Unmet holds the comparisons that inputs have been on both sides of, and never near.
	Unmet []protocol.Site
	// Phases lists those that have run, in order.
	Phases []*record.Phase
}

// Fails reports whether there is a witness that is no edge.
func (f *Findings) Fails() bool {
	return slices.ContainsFunc(f.Witnesses, func(w record.Witness) bool { return !w.Edge })
}

// A phase is one source of inputs.
type phase struct {
	name  string
	needs func(*search) bool
	run   func(*search, context.Context) error
}

var (
	openingPhases = []phase{
		{"seeds", always, (*search).runSeeds},
		{"guesses", mayGenerate, (*search).guess},
		{"guesses", hasCalledCode, (*search).guessFromCalledCode},
		{"borrowed strings", mayBorrow, (*search).borrowStrings},
		{"near inputs", mayMutate, (*search).runNear},
		{"hazards", mayMutate, (*search).runHazards},
	}
	// These run in turn, again and again, since each builds on what the others have found.
	repeatedPhases = []phase{
		{"operands", mayMutateCalls, (*search).runOperands},
		{"boundaries", mayMutateCalls, (*search).runBoundaries},
		{"wide inputs", mayMutate, (*search).runWide},
	}
	closingPhases = []phase{
		{"mutants", hasOnlyAgreed, (*search).runMutants},
		{"another locale", hasOnlyAgreed, (*search).runAbroad},
	}
)

func always(*search) bool {
	return true
}

func mayGenerate(s *search) bool {
	return !s.task.SeedsOnly
}

func hasCalledCode(s *search) bool {
	return mayGenerate(s) && s.task.CalledCode != nil
}

func mayMutate(s *search) bool {
	return mayGenerate(s) && len(s.corpus.Corpus) > 0 && !s.isDone()
}

func mayMutateCalls(s *search) bool {
	return mayMutate(s) && !s.subject.IsProgram()
}

func hasOnlyAgreed(s *search) bool {
	return s.found.IsMeaningful && !s.found.Fails() && s.unsteadyInputs < maxUnsteadyInputs
}

// A search is the state of one Task.
type search struct {
	pair      *Pair
	task      Task
	subject   *match.Subject
	found     *Findings
	generator *gen.Generator
	random    *rand.Rand
	corpus    corpus
	feedback  [2]feedback // the original's and the other's
	code      Code        // the task's, and later also the code that it calls
	phase     *record.Phase

	// differences holds those that have been seen, and agreedWith how many agreeing inputs had each feature.
	differences []*difference
	agreedWith  map[feature]int
	// witnessPaths holds the features of each witness.
	witnessPaths [][]feature

	began time.Time
	// work is what the inputs have cost, in trivial inputs. It is counted afresh for the repeated phases.
	work, workAtLastNews float64
	batchSize            int
	slowInputs           int
	timeouts             int // those of slowInputs that only the clock stopped
	faults               int // of the other side
	unsteadyInputs       int
	heavyInputs          int
	// agreedBeyondRange counts the inputs on which the sides agreed although only the original passed 64 bits.
	agreedBeyondRange int

	// What the original is known to do on everyday inputs.
	givesNull, overflowsByDesign, hasLongNumerals bool
	// What the sides have agreed in doing.
	bothFailed, bothReturned bool

	hasLearned, hasReportedMismatch, hasNotedRange bool
}

// Search runs the phases of a task. It writes to found as it goes, so that what
// it has learned stands even if it ends in an error or a panic.
func (p *Pair) Search(ctx context.Context, task Task, found *Findings) error {
	s := &search{
		pair:       p,
		task:       task,
		subject:    task.Subject,
		found:      found,
		generator:  gen.New(task.RandomSeed, task.Subject.Name, task.Subject.Domains),
		corpus:     corpus{tried: map[uint64]bool{}, paths: map[uint64]bool{}, forms: map[string]bool{}},
		random:     rand.New(rand.NewPCG(task.RandomSeed, 0)),
		feedback:   [2]feedback{newFeedback(), newFeedback()},
		agreedWith: map[feature]int{},
		began:      time.Now(),
		batchSize:  minBatch,
	}
	s.useCode(task.Code)
	if err := s.runPhases(ctx, openingPhases); err != nil {
		return err
	}
	s.work = 0
	s.workAtLastNews = 0
	for s.wantsMore() {
		if err := s.runPhases(ctx, repeatedPhases); err != nil {
			return err
		}
	}
	s.noteEarlyEnd()
	if err := s.findWitnesses(ctx, maxWitnesses); err != nil {
		return err
	}
	if err := s.runPhases(ctx, closingPhases); err != nil {
		return err
	}
	s.found.Unmet = s.unmetBoundaries()
	return s.findLesserWitnesses(ctx)
}

// runPhases confirms a first witness after each phase. The others wait until there is enough to tell causes apart.
func (s *search) runPhases(ctx context.Context, phases []phase) error {
	for _, phase := range phases {
		if !phase.needs(s) {
			continue
		}
		s.enter(phase.name)
		if err := phase.run(s, ctx); err != nil {
			return err
		}
		if err := s.findWitnesses(ctx, 1); err != nil {
			return err
		}
	}
	return nil
}

// enter makes a phase the one that inputs are counted for.
func (s *search) enter(name string) {
	i := slices.IndexFunc(s.found.Phases, func(p *record.Phase) bool { return p.Name == name })
	if i < 0 {
		i = len(s.found.Phases)
		s.found.Phases = append(s.found.Phases, &record.Phase{Name: name})
	}
	s.phase = s.found.Phases[i]
}

func (s *search) useCode(code Code) {
	s.code = code
	s.generator.UseCode(code.Text + "\n" + code.OtherText)
}

func (s *search) isClass() bool {
	return s.subject.Domains.IsClass()
}
