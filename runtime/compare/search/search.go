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
// The searches of one pair build on each other. Each leaves the objects that both sides have made, as the calls
// that make them, and later ones take those as receivers and arguments.
//
// Counts bound the search, so that a seed repeats on any machine. The clock is only a backstop.
package search

import (
	"context"
	"math"
	"math/rand/v2"
	"regexp"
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
	toolTimeout       = 45 * time.Second
)

// A Depth says how far a search goes.
type Depth int

const (
	// Full runs all phases.
	Full Depth = iota
	// Scouting runs only the first, to find objects for other searches.
	Scouting
	// Probing runs only the first, to weigh a counterpart. It makes no witness, and leaves nothing behind.
	Probing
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

	// Share, if set, is the part of the usual counts that it gets, as one of many.
	Share float64
	Depth Depth
	// IsRequired says that sequences get all phases, even if no call seems to change their object.
	IsRequired bool
	// HasPendingGetters, if set, reports whether getters of a class are still to be added.
	// The search is then postponed if its results hold an object of one, or a new object of its own class.
	HasPendingGetters func(class string) bool
	// Adapter, if set, is the other side's file that has no mutants.
	Adapter string
	// WithExamples says that the findings are to hold candidates for tests.
	WithExamples bool

	// Code is the part of the two files that the subject can reach.
	Code Code
	// CalledCode, if set, returns the rest of the project's code in which the two sides have taken some sites.
	CalledCode func(original, other []int) Code
	// Quoted holds short strings from the original's source, docs and callers.
	Quoted []string
	// Samples are the project's files and commands.
	Samples gen.Samples

	// Locate, if set, may add to a new witness where in the code its difference begins.
	Locate func(ctx context.Context, in gen.Input, w *record.Witness) error
	// Progress, if set, is told now and then on how many inputs the sides have agreed.
	Progress func(agreed int)
}

// Code is a piece of both sides' source.
type Code struct {
	// Text is the original's, and OtherText the other side's. They have no comments.
	Text, OtherText string
	// File is all of the original's file, where tables that it uses may be filled.
	File                       string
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
	// Differed counts those on which they differ, and Accepted those on which the user has accepted that.
	Differed, Accepted int
	// Shown counts the agreeing calls of each callable, by its ID, in or after which something was compared.
	Shown map[int]int
	// ConfirmsPairing says that the sides have agreed too often for two unrelated functions.
	// AgreesMostly says that they have too often even for two related ones.
	ConfirmsPairing, AgreesMostly bool
	// HasOtherForms says that they have agreed in results of different forms, such as a null and a false flag.
	HasOtherForms bool
	// Made lists the classes of which the search has left objects.
	Made []string
	// Awaited lists the classes for whose getters or objects it has ended early.
	// It is to be run again when those are there.
	Awaited []string
	// IsMeaningful says that the sides agreed on more than errors and empty results.
	IsMeaningful bool
	// ParsesWorld says that the subject reads a command line, files or replies that have been varied.
	ParsesWorld bool
	// Obstacle is the likeliest reason, if no input was compared.
	Obstacle string

	// NotMade describes the first input for which only the original could make an object.
	NotMade string

	// Gaps say what of the subject could not be compared, Caveats what else needs a
	// reader's decision, and Notes what needs none.
	Gaps, Caveats, Notes []string
	// WithoutField counts the inputs that have agreed but for a field whose difference is accepted.
	WithoutField int
	// Unobserved names the effects that a side has, and that are not compared.
	Unobserved []string
	// Examples are the candidates for tests, if they were asked for.
	Examples []*Candidate
	// Mutants are the sites of those that were tried. ConstructorMutants holds instead those in code that
	// the constructor of the subject's class runs, which it is for all its members to catch.
	Mutants, ConstructorMutants []int
	// MutantsShown counts those that this search has caught by a result, and not by a crash.
	MutantsShown int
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

const seedsPhase = "seeds"

var (
	worldPhase    = phase{"the world", hasWants, (*search).runWants}
	openingPhases = []phase{
		{seedsPhase, always, (*search).runSeeds},
		{"earlier results", mayGenerateSequences, (*search).useEarlierObjects},
		{"earlier results", mayGenerateSequences, (*search).useEarlierWorlds},
		worldPhase,
		{"guesses", mayGenerate, (*search).guess},
		{"command lines", mayBeTool, (*search).learnCommands},
		worldPhase,
		{"guesses", hasCalledCode, (*search).guessFromCalledCode},
		{"borrowed strings", mayBorrow, (*search).borrowStrings},
		{"earlier results", mayUseResults, (*search).useResults},
		{"earlier results", mayMutateSequences, (*search).useEarlierCalls},
		{"near inputs", mayMutate, (*search).runNear},
		{"near inputs", mayMutateSequences, (*search).runDoubled},
		{"derived objects", mayDerive, (*search).runDerived},
	}
	middlePhases = []phase{
		{"hazards", mayMutate, (*search).runHazards},
		{"hazards", mayMutateTool, (*search).runExtremes},
		{"patterns", mayMutateCalls, (*search).runPatterns},
		{"the world", mayVaryLoading, (*search).runLoadingSettings},
	}
	// These run in turn, again and again, since each builds on what the others have found.
	repeatedPhases = []phase{
		worldPhase,
		{"operands", mayMutateCalls, (*search).runOperands},
		{"operands", mayMutateTool, (*search).steerCommands},
		{"command lines", mayMutateTool, (*search).learnLateOptions},
		{"command lines", mayMutateTool, (*search).switchOptions},
		{"boundaries", mayMutateCalls, (*search).runBoundaries},
		{"boundaries", mayMutateTool, (*search).runBoundaries},
		{"sweeps", maySweep, (*search).runSweep},
		{"missed branches", mayAim, (*search).aimAtBranches},
		{"wide inputs", mayMutate, (*search).runWide},
	}
	closingPhases = []phase{
		{"ties", mayMutateTool, (*search).runTies},
		{"types of error", hasErrorPairs, (*search).checkErrorTypes},
		{"later calls", isSilent, (*search).runLaterCalls},
		{"mutants", mayTryMutants, (*search).runMutants},
	}
)

func always(*search) bool {
	return true
}

func mayGenerate(s *search) bool {
	return !s.task.SeedsOnly
}

func mayGenerateSequences(s *search) bool {
	return mayGenerate(s) && s.isClass()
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

func mayMutateTool(s *search) bool {
	return mayMutate(s) && s.isTool()
}

func mayMutateSequences(s *search) bool {
	return mayMutate(s) && s.isClass()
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
	// pairing weighs the subject's counterpart, and doubts each guess at an argument.
	pairing score
	doubts  map[string]*score
	// errorPairs holds the types with which the sides have failed together, and errorInputs an input for each.
	errorPairs  []match.ErrorPair
	errorInputs []gen.Input
	// entered holds the sites that the first inputs took on each side.
	entered [2][]int
	// witnessPaths holds the features of each witness.
	witnessPaths [][]feature

	tool       tool
	wants      wants
	candidates candidates
	// hasTriedContents says that all have been tried for some file, and that some worked.
	hasTriedContents bool
	// unobserved holds the kinds of effect that have been named.
	unobserved []protocol.UseKind
	// folder is the pair's at the end, for Finish.
	folder folder

	began time.Time
	// work is what the inputs have cost, in trivial inputs. It is counted afresh for the repeated phases.
	work, workAtLastNews float64
	workLimit            float64 // of the running phase
	batchSize            int
	slowInputs           int
	timeouts             int // those of slowInputs that only the clock stopped
	faults               int // of the other side
	unsteadyInputs       int
	heavyInputs          int
	// agreedBeyondRange counts the inputs on which the sides agreed although only the original passed 64 bits.
	agreedBeyondRange int

	// What the original is known to do on everyday inputs.
	givesNull, overflowsByDesign, outlivesCallback bool
	numerals                                       numeralCount
	// What the sides have agreed in doing.
	bothFailed, bothReturned, hasShown bool
	// hasState says that calls change their object, and isExhausted that no new input is left.
	hasState, isExhausted bool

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
		generator:  gen.New(task.RandomSeed, task.Subject.Name, task.Subject.Domains, &p.stock),
		tool:       newTool(),
		candidates: candidates{byText: map[string]*Candidate{}},
		doubts:     map[string]*score{},
		corpus:     corpus{tried: map[uint64]bool{}, paths: map[uint64]bool{}, forms: map[string]bool{}},
		random:     rand.New(rand.NewPCG(task.RandomSeed, 0)),
		feedback:   [2]feedback{newFeedback(), newFeedback()},
		agreedWith: map[feature]int{},
		began:      time.Now(),
		batchSize:  minBatch,
		workLimit:  math.Inf(1),
	}
	found.Shown = map[int]int{}
	p.useFolder(folder{fixtures: p.Original.folder.fixtures})
	p.isNoisy = false
	p.quietTrials = 0
	p.random = randomness{}
	s.generator.UseSamples(task.Samples)
	s.useCode(task.Code)
	s.noteLoadingUses()
	if err := s.runPhases(ctx, openingPhases); err != nil || task.Depth == Probing {
		return err
	}
	defer s.passOn()
	defer s.handOverCandidates()
	if found.Awaited = s.awaitedClasses(); found.Awaited != nil || task.Depth == Scouting {
		return nil
	}
	// If no call changes its object, the searches of the single members have seen all that there is.
	if s.isClass() && mayGenerate(s) && !s.hasState && !task.IsRequired && len(s.differences) == 0 {
		return nil
	}
	if err := s.explore(ctx); err != nil {
		return err
	}
	return s.conclude(ctx)
}

// explore runs the phases that make most of the inputs.
func (s *search) explore(ctx context.Context) error {
	if err := s.runPhases(ctx, middlePhases); err != nil {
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
	return nil
}

// conclude turns the differences into witnesses, or else weighs the evidence.
func (s *search) conclude(ctx context.Context) error {
	s.settleDoubts()
	if err := s.findWitnesses(ctx, maxWitnesses); err != nil {
		return err
	}
	if err := s.runPhases(ctx, closingPhases); err != nil {
		return err
	}
	s.found.Unmet = s.unmetBoundaries()
	if err := s.findLesserWitnesses(ctx); err != nil {
		return err
	}
	s.noteDoubts()
	s.describeKinds()
	if hasOnlyAgreed(s) {
		s.waitForFinish()
	}
	return nil
}

// runPhases confirms a first witness after each phase. The others wait until there is enough to tell causes apart.
func (s *search) runPhases(ctx context.Context, phases []phase) error {
	for _, phase := range phases {
		if !phase.needs(s) {
			continue
		}
		s.enter(phase.name)
		s.workLimit = s.work + max(maxPhaseWork*s.share(), workAfterWitness)
		err := phase.run(s, ctx)
		s.workLimit = math.Inf(1)
		if err != nil {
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

// sorting matches code that may sort, or look for the least or the greatest.
var sorting = regexp.MustCompile(`(?i)sort|compar|heap|\b(min|max)(func|by)?\(`)

func (s *search) useCode(code Code) {
	s.code = code
	s.pair.random.isPossible = drawsAtRandom.MatchString(code.Text)
	s.subject.Matcher.Sorts = sorting.MatchString(code.Text + code.OtherText)
	s.generator.UseCode(code.Text + "\n" + code.OtherText)
}

func (s *search) isClass() bool {
	return s.subject.Domains.IsClass()
}
