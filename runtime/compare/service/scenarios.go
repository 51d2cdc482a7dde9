package service

// This file chooses the sequences that become a translated service's tests.
//
// Of the requests on which the sides have agreed, it takes the simplest for each status of each route, and for each
// branch of the other side. It adds one for each mutant that the search has caught and that those miss. Each keeps
// only the earlier requests that it needs. The original is then run on it at two times, and what differs between
// those runs, or from the other side, is not asserted.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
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
	// anyValue stands in an expected body for a value that varies.
	anyValue = "<any>"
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
		caught.Add(isCaught || !c.isSpent() && c.add(ctx, s.catchers[id], shows))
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
	var example lang.Example
	var ok bool
	if example, ok, c.err = c.exampleOf(ctx, r); !ok {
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
	var best *run
	for _, test := range c.prefixTests(m.run, m.step) {
		if r := m.run.subset(m.run.stepsWhere(m.step, test)); best == nil && r != nil && holds(r.atTime(0)) {
			best = r.atTime(0)
		}
	}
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

// atTime returns a run of the same requests, all at a time in milliseconds, or at the default one for 0.
func (r *run) atTime(now int64) *run {
	moved := &run{env: r.env, phase: r.phase, steps: slices.Clone(r.steps)}
	for i := range moved.steps {
		moved.steps[i].Now = now
	}
	return moved
}

// fieldReference matches those references that a test can fill in.
var fieldReference = regexp.MustCompile(`\{\{\d+\.\w+\}\}`)

// exampleOf runs both sides on a run, and returns its scenario. There is none if a status rests on the time.
func (c *chooser) exampleOf(ctx context.Context, r *run) (lang.Example, bool, error) {
	const shift = 4000*24*time.Hour + 5*time.Hour + 7*time.Minute + 11*time.Second + 13*time.Millisecond
	if err := c.rerun(ctx, r); err != nil {
		return lang.Example{}, false, err
	}
	later, err := c.replayOriginal(ctx, r.atTime(protocol.DefaultNow.Add(shift).UnixMilli()))
	verdicts := c.judge(r)
	hasAgreed := !slices.ContainsFunc(verdicts, func(v verdict) bool { return v != verdict{} })
	if err != nil || len(later) != len(r.steps) || len(verdicts) != len(r.steps) || !hasAgreed {
		return lang.Example{}, false, err
	}
	sequence := c.readable(r, later)
	scenario := &lang.Scenario{}
	maps.Copy(sequence.Env, c.Other.Env)
	for _, name := range slices.Sorted(maps.Keys(sequence.Env)) {
		scenario.Env = append(scenario.Env, name+"="+sequence.Env[name])
	}
	for i, request := range sequence.Requests {
		if later[i].status != r.original[i].status || !(moment{r, i}).isRepeatable() || !canBeFilled(request, r) {
			return lang.Example{}, false, nil
		}
		scenario.Exchanges = append(scenario.Exchanges, lang.Exchange{
			Method:  request.Method,
			Path:    request.Path,
			Headers: request.Headers,
			Body:    request.bodyText(),
			Status:  r.original[i].status,
		})
	}
	last := len(r.steps) - 1
	c.expect(&scenario.Exchanges[last], r.original[last], later[last], r.other[last])
	route := r.steps[last].route.String()
	return lang.Example{Subject: route, Name: nameOf(r.original[last]), Covers: []string{route}, Scenario: scenario}, true, nil
}

// canBeFilled reports whether all of a request's references are to texts at the top of earlier bodies.
func canBeFilled(request Request, r *run) bool {
	can := true
	request.withReferences(func(step int, path string) value.Value {
		to := referenceTo(step, path)
		can = can && fieldReference.MatchString(to.Text) && r.original[step].body.Field(path).Is(value.String)
		return to
	})
	return can
}

// expect has an exchange assert what some responses to it have in common. The first is the original's.
func (c *chooser) expect(e *lang.Exchange, responses ...response) {
	e.WantHeaders = c.steadyHeaders(responses...)
	body := responses[0].body
	for _, res := range responses[1:] {
		body = withoutVarying(body, res.body)
	}
	want := body.Text
	if responses[0].isJSON {
		want = string(body.Plain())
	}
	if !body.Is(value.Bytes) && body.Text != anyValue && len(want) <= maxScenarioText {
		e.Want = want
	}
}

// steadyHeaders returns the compared headers that some responses all spell alike.
func (c *chooser) steadyHeaders(responses ...response) map[string]string {
	headers := map[string]string{}
	for _, name := range c.headersOf(responses[0], responses[0]) {
		text := responses[0].header.Get(name)
		differs := func(res response) bool { return res.header.Get(name) != text }
		if text != "" && name != "Content-Type" && !slices.ContainsFunc(responses, differs) {
			headers[name] = text
		}
	}
	return headers
}

// withoutVarying returns a body with anyValue wherever another is not the same.
func withoutVarying(v, other value.Value) value.Value {
	if value.Equal(v, other) {
		return v
	}
	if !v.Is(value.List, value.Map) || v.Kind != other.Kind || v.Len() != other.Len() {
		return value.OfString(anyValue)
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		counterpart := other.Items[i]
		if v.Is(value.Map) {
			counterpart = other.Field(v.Keys[i].Text)
		}
		v.Items[i] = withoutVarying(item, counterpart)
	}
	return v
}

// nameOf returns that of the scenario which ends in a response: its status, and the message of a refusal.
func nameOf(res response) string {
	const maxMessage = 60
	name := strconv.Itoa(res.status)
	isMessage := func(v value.Value) bool { return v.Is(value.String) }
	if i := slices.IndexFunc(res.body.Items, isMessage); i >= 0 && !res.succeeds() {
		name += " " + record.OneLine(res.body.Items[i].Text, maxMessage)
	}
	return name
}
