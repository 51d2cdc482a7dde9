// Package service looks for witnesses between two HTTP services. It reaches them only through
// their executors, and knows no files and no language.
//
// It first tries the original alone, to find its routes and requests that they accept. It then makes runs. A run
// starts the original afresh, and draws each request from what the responses so far have shown: identifiers
// go into later requests as references, which each side fills in from its own responses. The other side is
// then started afresh and sent the same sequence, while the original is busy with the next.
//
// The responses are compared afterwards. A field that differs between two runs of the original is compared by
// its form, and by where else its value turns up. A difference becomes a witness if it shows again in new
// processes, and is shrunk to a short sequence. If there is none, mutants of the other side test the runs.
package service

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/bug"
)

// searchTimeout is a backstop behind the counts that bound a search.
const searchTimeout = 90 * time.Second

// The ports that the sides are asked to listen on. They differ for a machine on which the two share a network.
const (
	originalPort = 18080
	otherPort    = 18081
)

// These index what is kept for each side.
const (
	originalSide = iota
	otherSide
	sideCount
)

// runLengths holds how many requests each run has. Each start may take seconds, so most are long.
var runLengths = []int{60, 200, 500, 700, 900, 900, 900, 900}

// runsAfterWitness is how many runs are made in all by a search that already fails.
const runsAfterWitness = 3

// A Task is the comparison of two services.
type Task struct {
	Original, Other *Side
	// Files are those that each side finds in its folder when it starts.
	Files map[string]string

	Cases []Case
	// These hold the texts in which the project may show requests: its prose, with the
	// original's own source; its tests; its OpenAPI documents; and its HAR files.
	Documents, Tests, Schemas, Archives []string

	Accepted   accept.List
	RandomSeed uint64
	// Replay says that only the Cases are run.
	Replay bool
	// WithExamples asks for scenarios, from which tests can be made.
	WithExamples bool
	// Duration, if set, is the least time to search for.
	Duration time.Duration
	Progress func(string)
}

// A Case is a sequence that somebody has written down.
type Case struct {
	Sequence
	// Line is its line in the user's file of cases, or 0.
	Line   int
	IsEdge bool
}

// A Row holds what was found of one route.
type Row struct {
	Name  string
	Found search.Findings
}

// A Result is what a search has found.
type Result struct {
	// OriginalSilent or OtherSilent says why a side does not listen, to follow its name. There is then nothing else.
	OriginalSilent, OtherSilent string
	MayLackPackage              bool
	// MayBeNoService says that the original has not listened, and has not failed either.
	MayBeNoService bool
	// Started holds the sites that the original takes while it starts.
	Started map[int]bool
	// Rows has one for each route, and then one for other requests, which also has what is true of the whole service.
	Rows []Row
	// Notes are for a reader, and need no decision.
	Notes []string
	// Examples are the scenarios, and CaughtByExamples counts those of the caught mutants that they catch.
	Examples         []lang.Example
	CaughtByExamples record.Share
}

// A searcher is the state of one Task.
type searcher struct {
	Task
	random *rand.Rand
	hints  hints
	began  time.Time

	routes []*route
	// stray stands for all requests that are for none of the routes.
	stray *route
	// skipped names the declared routes that cannot be tried.
	skipped []string
	// declared holds the examples and the schemas' requests.
	declared []Request

	// env holds the variables that both sides are started with, and variables the names of all that they have read.
	env       map[string]string
	variables []string
	uses      [sideCount][]protocol.Use
	// usesAtStart are those that either side has made before it listened.
	usesAtStart []protocol.Use

	noise noise
	// runs holds those that have been examined, for the mutants.
	runs   []*run
	phases []*record.Phase
	// catchers holds the step that has shown each mutant.
	catchers map[int]moment
	// signatures holds those that each side has had.
	signatures [sideCount]map[uint64]bool
	// unconfirmed counts the differences that have not shown again.
	unconfirmed int
	// hasHung says that one of those was a request to which the other side gave no answer in time.
	hasHung bool
}

// Search compares two services.
func Search(ctx context.Context, task Task) (Result, error) {
	task.Original.port = originalPort
	task.Other.port = otherPort
	s := &searcher{
		Task:       task,
		random:     rand.New(rand.NewPCG(task.RandomSeed, 0)),
		hints:      hintsIn(task.Original.Code, task.Other.Code),
		began:      time.Now(),
		stray:      newRoute("", record.OtherRequests),
		noise:      noise{},
		catchers:   map[int]moment{},
		signatures: [sideCount]map[uint64]bool{{}, {}},
	}
	s.Progress("starting both services")
	original, other, err := s.startBoth(ctx)
	switch {
	case err != nil:
		return Result{}, err
	case !original.listens():
		silent := Result{OriginalSilent: original.whySilent(), MayLackPackage: original.mayLackPackage()}
		silent.MayBeNoService = !original.hasFailed() && !silent.MayLackPackage
		return silent, nil
	case !other.listens():
		return Result{OtherSilent: other.whySilent(), MayLackPackage: other.mayLackPackage()}, nil
	}
	s.Progress("finding routes")
	if err := s.discover(ctx, original); err != nil {
		return Result{}, err
	}
	for _, r := range s.routes {
		r.prepare(s.RandomSeed, s.Original.Code+"\n"+s.Other.Code)
		s.enqueueHazards(r)
	}
	phases := []func(context.Context) error{s.runCases, s.runGenerated, s.runOdd, s.runSettings, s.runMutants}
	for _, phase := range phases {
		if err := phase(ctx); err != nil {
			return Result{}, err
		}
	}
	result := s.result()
	if s.WithExamples {
		if result.Examples, result.CaughtByExamples, err = s.chooseScenarios(ctx); err != nil {
			return Result{}, err
		}
	}
	result.Started = map[int]bool{}
	for site := range original.start.Signal.Taken() {
		result.Started[site] = true
	}
	return result, nil
}

// together runs two functions at once, and returns the error of either.
func together(first, second func() error) error {
	var err error
	var wg sync.WaitGroup
	wg.Go(func() { err = bug.Catch(first) })
	secondErr := bug.Catch(second)
	wg.Wait()
	return cmp.Or(err, secondErr)
}

func (s *searcher) isLate() bool {
	return time.Since(s.began) > s.Duration+searchTimeout
}

func (s *searcher) allRoutes() []*route {
	return append(slices.Clone(s.routes), s.stray)
}

func (s *searcher) fails() bool {
	return slices.ContainsFunc(s.allRoutes(), func(r *route) bool { return r.found.Fails() })
}

func (s *searcher) agreed() int {
	count := 0
	for _, r := range s.allRoutes() {
		count += r.found.Agreed
	}
	return count
}

// mayGenerate reports whether more requests are to be made up.
func (s *searcher) mayGenerate() bool {
	return !s.Replay && len(s.routes) > 0 && !s.isLate() && s.unconfirmed < maxUnconfirmed
}

// phase returns the counts of the one with a name.
func (s *searcher) phase(name string) *record.Phase {
	i := slices.IndexFunc(s.phases, func(p *record.Phase) bool { return p.Name == name })
	if i < 0 {
		i = len(s.phases)
		s.phases = append(s.phases, &record.Phase{Name: name})
	}
	return s.phases[i]
}

func (s *searcher) runCases(ctx context.Context) error {
	for _, c := range s.Cases {
		r := &run{env: s.envWith(c.Env), phase: s.phase("seeds"), line: c.Line, isEdge: c.IsEdge}
		for _, request := range c.Requests {
			to, _ := s.routeOf(request)
			r.steps = append(r.steps, step{Request: request, route: cmp.Or(to, s.stray)})
		}
		if err := s.rerun(ctx, r); err != nil {
			return err
		}
		if err := s.examine(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// runGenerated makes the runs that hold most of the requests.
func (s *searcher) runGenerated(ctx context.Context) error {
	var previous *run
	for n := 0; ; n++ {
		isPlanned := n < len(runLengths) && (n < runsAfterWitness || !s.fails())
		wantsMore := isPlanned || time.Since(s.began) < s.Duration
		var next *run
		err := together(
			func() (err error) {
				if wantsMore && s.mayGenerate() {
					next, err = s.generate(ctx, s.env, runLengths[min(n, len(runLengths)-1)], "sequences")
				}
				return err
			},
			func() error { return s.replayOther(ctx, previous) })
		if err == nil && previous != nil {
			err = s.examine(ctx, previous)
			routes := record.Count(len(s.routes), "route")
			requests := record.Count(s.agreed(), "request")
			s.Progress(fmt.Sprintf("comparing %s: agreed on %s", routes, requests))
		}
		if err != nil || next == nil {
			return err
		}
		previous = next
	}
}
