// Package search looks for a witness: an input on which two sides differ. It reaches them only
// through [protocol.Executor], and knows no files and no language.
//
// The search of one subject runs a list of named phases, from the inputs that are most like real use to those
// that are least: seeds, guesses, near inputs, edges. Each input goes through a trial, which gives it to the
// original and then to the other side. An input on which the original crashes or takes too long is dropped,
// since there is nothing to compare with. One that reaches new lines joins the corpus, from which later
// phases make theirs.
//
// A difference is not yet a witness. It is confirmed in new processes, the original is checked to give the
// same result every time, and the input is shrunk. A witness on an input that is like real use ends the
// search. One on an edge input is kept, and the search goes on for a better one.
//
// Counts bound the search, so that a seed repeats on any machine. The clock is only a backstop.
package search

import (
	"context"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/record"
)

const (
	maxSlowInputs     = 12
	maxUnsteadyInputs = 3
	subjectTimeout    = 40 * time.Second
)

// A Task is the search of one subject.
type Task struct {
	Subject *match.Subject
	Seeds   []Seed
	// RandomSeed decides all the inputs that are generated.
	RandomSeed uint64
	// SeedsOnly says that none are.
	SeedsOnly bool

	// Code is the part of the original's file that the subject can reach, and Lines are its lines that can be run.
	Code  Code
	Lines []int
	// CalledCode returns the code of the project's other files that the original has entered so far.
	CalledCode func() Code
	// Quoted holds short strings from the original's source, docs and callers.
	Quoted []string

	// Locate, if set, may add to a new witness where in the code its difference begins.
	Locate func(ctx context.Context, in gen.Input, w *record.Witness) error
}

// Code is a piece of the original's source.
type Code struct {
	// Text has no comments.
	Text                       string
	ReadsStdin, ReadsArguments bool
}

// Findings are what a search has learned.
type Findings struct {
	// Witness is the best one so far, or nil. Its File and Line are left to the caller.
	Witness *record.Witness
	// WrongWant describes the first of the user's cases whose wanted result the original itself does not give.
	WrongWant string

	// The inputs on which the sides agreed; on which the original crashed,
	// took too long or varied; and that the other's types cannot hold.
	Agreed, Dropped, Mismatched int
	// IsMeaningful says that the sides agreed on more than errors and empty results.
	IsMeaningful bool
	// Obstacle is the likeliest reason, if no input was compared.
	Obstacle string

	// Gaps say what of the subject could not be compared, and Caveats what else a reader should know.
	Gaps, Caveats []string
	// Examples are a few short inputs on which the sides agreed.
	Examples []gen.Input
	// Phases lists those that have run, in order.
	Phases []PhaseCount
}

// A PhaseCount says how many distinct inputs a phase has tried.
type PhaseCount struct {
	Name   string
	Inputs int
}

// A phase is one source of inputs.
type phase struct {
	name  string
	needs func(*search) bool
	run   func(*search, context.Context) error
}

var phases = []phase{
	{"seeds", always, (*search).runSeeds},
	{"guesses", mayGenerate, (*search).guess},
	{"guesses from called code", hasCalledCode, (*search).guessFromCalledCode},
	{"borrowed strings", mayBorrow, (*search).borrowStrings},
	{"near inputs", mayMutate, (*search).runNear},
	{"focused inputs", mayMutateCalls, (*search).runFocused},
	{"edges", mayMutate, (*search).runEdges},
	{"unreached lines", mayMutateCalls, (*search).probeUnreached},
}

func always(*search) bool {
	return true
}

func mayGenerate(s *search) bool {
	return !s.task.SeedsOnly
}

func hasCalledCode(s *search) bool {
	return mayGenerate(s) && len(s.pair.Original.Elsewhere) > 0
}

func mayMutate(s *search) bool {
	return mayGenerate(s) && len(s.corpus.Corpus) > 0
}

func mayMutateCalls(s *search) bool {
	return mayMutate(s) && !s.subject.IsProgram()
}

// A search is the state of one Task.
type search struct {
	pair      *Pair
	task      Task
	subject   *match.Subject
	found     *Findings
	generator *gen.Generator
	corpus    corpus
	code      Code // the task's, and later also the code that it calls

	deadline       time.Time
	nearBudget     int // how many near inputs it gets, from which the later phases take their own bounds
	slowInputs     int
	unsteadyInputs int

	// What the original is known to give on inputs that somebody wrote.
	givesNull, givesLarge bool
	// What the sides have agreed in doing.
	bothFailed, bothReturned bool

	hasReportedMismatch bool
}

// Search runs the phases of a task. It writes to found as it goes, so that what
// it has learned stands even if it ends in an error or a panic.
func (p *Pair) Search(ctx context.Context, task Task, found *Findings) error {
	s := &search{
		pair:      p,
		task:      task,
		subject:   task.Subject,
		found:     found,
		generator: gen.New(task.RandomSeed, task.Subject.Name, task.Subject.Domains),
		corpus:    corpus{tried: map[string]bool{}},
		deadline:  time.Now().Add(subjectTimeout),
	}
	s.useCode(task.Code)
	for _, phase := range phases {
		if !phase.needs(s) {
			continue
		}
		before := len(s.corpus.tried)
		if err := phase.run(s, ctx); err != nil {
			return err
		}
		found.Phases = append(found.Phases, PhaseCount{Name: phase.name, Inputs: len(s.corpus.tried) - before})
	}
	return nil
}

func (s *search) useCode(code Code) {
	s.code = code
	s.generator.UseConstants(gen.ConstantsIn(code.Text))
}

func (s *search) isClass() bool {
	return s.subject.Domains.IsClass()
}

// hasFailingWitness reports whether there is a witness that is no edge, which no other could improve on.
func (s *search) hasFailingWitness() bool {
	return s.found.Witness != nil && !s.found.Witness.Edge
}

// isDone reports whether no more inputs should be generated.
func (s *search) isDone() bool {
	return s.hasFailingWitness() ||
		s.slowInputs > maxSlowInputs ||
		s.unsteadyInputs >= maxUnsteadyInputs ||
		time.Now().After(s.deadline)
}
