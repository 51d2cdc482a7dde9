package service

// This file chooses the sequences that become a translated service's tests.
//
// Of the requests on which the sides have agreed, it takes the simplest for each status of each route, and for each
// branch of the other side. It adds one for each mutant that the search has caught and that those miss. Each keeps
// only the earlier requests that it needs.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

const (
	maxScenarios = 60
	// maxScenarioSteps bounds the requests of one, and maxScenarioText the bytes of a request or a response in it.
	maxScenarioSteps = 8
	maxScenarioText  = 600
	// scenariosTimeout is a backstop for sides that start slowly.
	scenariosTimeout = time.Minute
)

// A moment is one step of a run.
type moment struct {
	run  *run
	step int
}

// A chooser holds the scenarios so far.
type chooser struct {
	*searcher
	deadline time.Time
	err      error

	runs     []*run
	examples []lang.Example
	// isMet holds the sites that their last requests take, and the statuses of their routes.
	isMet map[string]bool
}

// chooseScenarios returns those for the tests, and how many of the mutants that the search caught they catch.
func (s *searcher) chooseScenarios(ctx context.Context) ([]lang.Example, record.Share, error) {
	var caught record.Share
	// A test starts the service with no arguments and no files.
	if s.fails() || s.Other.Arguments != nil || slices.ContainsFunc(s.uses[otherSide], protocol.Use.IsOfFile) {
		return nil, caught, nil
	}
	s.Progress("choosing the cases for the tests")
	c := &chooser{searcher: s, deadline: time.Now().Add(scenariosTimeout), isMet: map[string]bool{}}
	for _, m := range s.simplestMoments() {
		if slices.ContainsFunc(goalsOf(m), func(goal string) bool { return !c.isMet[goal] }) && !c.isSpent() {
			signature := m.run.other[m.step].signature()
			c.add(ctx, m, func(r *run) bool { return c.lastResponse(ctx, r, nil).signature() == signature })
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.catchers)) {
		shows := func(r *run) bool { return c.showsMutant(ctx, r, id) }
		isCaught := slices.ContainsFunc(c.runs, shows)
		if !isCaught && !c.isSpent() {
			isCaught = c.add(ctx, s.catchers[id], shows)
		}
		caught.Add(isCaught)
	}
	slices.SortStableFunc(c.examples, func(a, b lang.Example) int {
		return cmp.Or(strings.Compare(a.Subject, b.Subject), strings.Compare(a.Name, b.Name))
	})
	return c.examples, caught, c.err
}

func (c *chooser) isSpent() bool {
	return c.err != nil || len(c.examples) >= maxScenarios || time.Now().After(c.deadline)
}

// simplestMoments returns the steps that a test could repeat, the short and early ones first.
func (s *searcher) simplestMoments() []moment {
	var all []moment
	costs := map[moment]int{}
	for _, r := range s.runs {
		for i, v := range r.verdicts {
			m := moment{r, i}
			if v == (verdict{}) && maps.Equal(r.env, s.env) && r.steps[i].route != s.stray && m.isRepeatable() {
				all = append(all, m)
				costs[m] = i + len(r.steps[i].Path) + len(r.steps[i].bodyText()) + len(r.original[i].body.Plain())
			}
		}
	}
	slices.SortStableFunc(all, func(a, b moment) int { return costs[a] - costs[b] })
	return all
}

// isRepeatable reports whether a step is short, and needs no stub for what the service sends.
func (m moment) isRepeatable() bool {
	st := m.run.steps[m.step]
	res := m.run.original[m.step]
	isShort := len(st.Path)+len(st.bodyText()) <= maxScenarioText
	return isShort && st.oddity != huge && res.sent.Len() == 0 && res.status != 0
}

func goalsOf(m moment) []string {
	res := m.run.other[m.step]
	goals := []string{fmt.Sprint(m.run.steps[m.step].route, " ", res.status)}
	for site := range res.signal.Taken() {
		goals = append(goals, strconv.Itoa(site))
	}
	return goals
}

// lastResponse sends a run to a new process of the other side. It has no status if the process ends on the way.
func (c *chooser) lastResponse(ctx context.Context, r *run, mutant *int) response {
	session, err := c.Other.open(ctx, c.Files, r.env)
	if err != nil {
		c.err = err
		return response{}
	}
	session.mutant = mutant
	var res response
	for _, st := range r.steps {
		if session.hasEnded() || c.err != nil {
			return response{}
		}
		res, c.err = session.send(ctx, st.Request, protocol.NoDetail)
	}
	return res
}

// showsMutant reports whether a test of a run would fail on a mutant, by the last status or by what is steady there.
func (c *chooser) showsMutant(ctx context.Context, r *run, id int) bool {
	parent := c.Other.API().Sites[id].Parent
	reaches := func(res response) bool {
		for site := range res.signal.Taken() {
			if site == parent {
				return true
			}
		}
		return false
	}
	if r.other != nil && !slices.ContainsFunc(r.other, reaches) {
		return false
	}
	mutated := c.lastResponse(ctx, r, &id)
	usual := c.lastResponse(ctx, r, nil)
	if mutated.status != usual.status {
		return true
	}
	again := c.lastResponse(ctx, r, nil)
	steady := withoutVarying(usual.body, again.body)
	return !value.Equal(withoutVarying(steady, mutated.body), steady) ||
		len(c.steadyHeaders(usual, again, mutated)) < len(c.steadyHeaders(usual, again))
}

// add keeps the shortest sequence that ends in a step and passes a test, if a scenario can be made of it.
func (c *chooser) add(ctx context.Context, m moment, holds func(*run) bool) bool {
	r := c.shortest(m, holds)
	if r == nil || len(r.steps) > maxScenarioSteps || c.err != nil {
		return false
	}
	example, ok, err := c.exampleOf(ctx, r)
	if !ok {
		c.err = err
		return false
	}
	for _, goal := range goalsOf(moment{r, len(r.steps) - 1}) {
		c.isMet[goal] = true
	}
	c.runs = append(c.runs, r)
	c.examples = append(c.examples, example)
	return true
}

// shortest returns a run with a step and the earlier ones without which a test fails, or nil. All are at one time.
func (c *chooser) shortest(m moment, holds func(*run) bool) *run {
	best := c.firstPrefix(m, holds)
	if best == nil {
		return nil
	}
	for size := len(best.steps) / 2; size > 0; size /= 2 {
		for end := len(best.steps) - 1; end > 0 && !c.isSpent(); end -= size {
			last := len(best.steps) - 1
			keep := best.stepsWhere(last, func(i int) bool { return i < end-size || i >= end })
			if r := best.subset(keep); r != nil && len(r.steps) <= last && holds(r) {
				best = r
			}
		}
	}
	return best
}

// firstPrefix returns a run with a step and the fewest of the usual choices of earlier ones that pass a test, or nil.
func (c *chooser) firstPrefix(m moment, holds func(*run) bool) *run {
	for _, test := range c.prefixTests(m.run, m.step) {
		r := m.run.subset(m.run.stepsWhere(m.step, test))
		if r == nil {
			continue
		}
		r = r.atTime(0)
		if holds(r) {
			return r
		}
	}
	return nil
}

// atTime returns a run of the same requests, all at a time in milliseconds, or at the default one for 0.
func (r *run) atTime(now int64) *run {
	moved := &run{env: r.env, phase: r.phase, steps: slices.Clone(r.steps)}
	for i := range moved.steps {
		moved.steps[i].Now = now
	}
	return moved
}
