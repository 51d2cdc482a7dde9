package service

// This file makes the requests of a run, each after the original has answered the one before.
//
// A run goes through stretches. Each stretch has its own weights for the routes, so that some fill the
// service and some empty it, and its own habit of letting time pass.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/protocol"
)

const (
	maxStretch = 50
	// maxQueue bounds the requests that wait for one route, and maxCorpus those that its others are made from.
	maxQueue  = 1500
	maxCorpus = 80
	// maxSteered bounds the requests that one step adds to a queue.
	maxSteered = maxQueue / 10
)

// The chances with which a request is made.
const (
	chanceQueued      = 0.35 // it is one that waits
	chancePlain       = 0.5  // otherwise, it is one that has worked
	chanceNear        = 0.5  // otherwise, it looks like those
	chanceSameObject  = 0.55 // a parameter names what the last one named
	chanceNewest      = 0.5  // otherwise, it names one of the newest things
	chanceUnknown     = 0.04 // it names nothing
	chanceKnownValue  = 0.15 // a field has a value that was met under its name
	chanceNumber      = 0.15 // a number is close to one in the latest responses
	chanceToggle      = 0.25 // a field is left out, or an optional one added
	chanceRepeat      = 0.4  // a parameter that may have several values gets two
	chanceFresh       = 0.85 // a unique field gets a new value
	chanceLookAfter   = 0.3  // a change is followed by a request that only looks
	chanceChangeAgain = 0.55 // a change to an object is followed by another to the same
	chanceOperands    = 0.2  // the operands of its comparisons are asked for, and used at once
	chanceWait        = 0.3  // time passes after it, in a stretch where any does
	chanceTimeFlows   = 0.5  // a stretch is one in which time passes
	chanceExpiry      = 0.7  // a wait ends about when something may run out
	chanceBadReply    = 0.3  // what the service sends for it fails
)

// A composer is the state of a run that is being made.
type composer struct {
	*searcher
	run     *run
	session *session
	memory  memory
	// next holds requests that are to follow at once.
	next []draft
	// focus holds the latest value that was used of each source.
	focus map[source]known

	weights   []float64
	stretch   int // the requests that are left of it
	timeFlows bool
	now       time.Time
}

func (s *searcher) newComposer(ctx context.Context, env map[string]string, phase string) (*composer, error) {
	session, err := s.Original.open(ctx, s.Files, env)
	c := &composer{searcher: s, session: session, focus: map[source]known{}, now: protocol.DefaultNow}
	c.run = &run{env: env, phase: s.phase(phase)}
	return c, err
}

func (s *searcher) chance(p float64) bool {
	return s.random.Float64() < p
}

func pick[T any](s *searcher, items []T) T {
	return items[s.random.IntN(len(items))]
}

// generate makes a run of some length, with the original's responses. It is shorter if the original ends.
func (s *searcher) generate(ctx context.Context, env map[string]string, length int, phase string) (*run, error) {
	c, err := s.newComposer(ctx, env, phase)
	// An empty service is a case of its own. After that each route gets a turn.
	for _, r := range s.routes {
		if r.method == "GET" && err == nil {
			err = c.send(ctx, c.completed(r.base()))
		}
	}
	for _, r := range s.routes {
		c.next = append(c.next, r.base())
	}
	maxTries := 2 * length // a draw that is exempt adds no step
	for tries := 0; err == nil && tries < maxTries; tries++ {
		if len(c.run.steps) >= length || c.session.hasEnded() || s.isLate() {
			break
		}
		err = c.send(ctx, c.draw())
	}
	return c.run, err
}

// send adds a draft to the run, unless the user has accepted that the sides may make other changes on it.
func (c *composer) send(ctx context.Context, d draft) error {
	st := step{Request: d.request(), route: d.route, draft: d, oddity: ordinary}
	isExempt := func(accepted accept.Difference) bool {
		coversWholeRequest := accepted.When != "" && accepted.Field == ""
		return coversWholeRequest && accepted.Matches(d.route.String(), st.args(c.session.responses))
	}
	if !st.isSafe() && slices.ContainsFunc(c.Accepted, isExempt) {
		return nil
	}
	return c.sendStep(ctx, st)
}

func (c *composer) sendStep(ctx context.Context, st step) error {
	if c.session.hasEnded() || st.route.isTooSlow() {
		return nil
	}
	if !c.now.Equal(protocol.DefaultNow) {
		st.Now = c.now.UnixMilli()
	}
	st.asksOperands = st.oddity == ordinary && (len(c.signatures[otherSide]) == 0 || c.chance(chanceOperands))
	res, err := c.session.send(ctx, st.Request, st.detail())
	if err != nil {
		return err
	}
	st.route.noteTime(res)
	c.run.steps = append(c.run.steps, st)
	c.run.original = c.session.responses
	if st.draft.route == nil {
		return nil
	}
	c.memory.note(st.draft, len(c.run.steps)-1, res)
	c.passTime(st, res)
	// A value that is compared with the state of things is worth trying before that has changed.
	steered := c.learnFrom(st, res, res, originalSide)
	if len(steered) > 0 && len(c.next) == 0 && st.oddity == ordinary {
		c.next = append(c.next, pick(c.searcher, steered))
	}
	if len(c.next) == 0 && st.oddity == ordinary && changesObject(st) && c.chance(chanceChangeAgain) {
		c.next = append(c.next, c.changeAgain(st.draft))
	}
	return nil
}

// changesObject reports whether a step asks for a change to something that its path names.
func changesObject(st step) bool {
	namesObject := func(f *field) bool { return f.place == inPath && f.hasSource() }
	hasValue := func(f *field) bool { return f.place == inBody }
	return !st.isSafe() && slices.ContainsFunc(st.route.fields, namesObject) &&
		slices.ContainsFunc(st.route.fields, hasValue)
}

// changeAgain returns another request of a draft's route, for the same object. Several such
// in a row take the object through its states, and try the steps between those that are not allowed.
func (c *composer) changeAgain(d draft) draft {
	next := c.mutation(d.route).unbound()
	for _, f := range d.given() {
		if f.hasSource() {
			next = next.with(f, d.values[f])
		}
	}
	return next
}

// draw returns the next request.
func (c *composer) draw() draft {
	if len(c.next) > 0 {
		d := c.next[0]
		c.next = c.next[1:]
		return c.completed(d)
	}
	r := c.drawRoute()
	d, isQueued := r.dequeue(c.chance(chanceQueued))
	if !isQueued {
		d = c.varied(c.mutation(r))
	}
	if r.sends && c.chance(chanceBadReply) {
		d.replyStatus = pick(c.searcher, c.hints.constants.Statuses())
		d.replyStatus = cmp.Or(d.replyStatus, refusedConnection)
	}
	// References in a queued draft are to some earlier run.
	return c.completed(d.unbound())
}

// routeWeights are those of which each route draws one for a stretch.
var routeWeights = []float64{0.05, 1, 1, 4}

func (c *composer) beginStretch() {
	const maxFieldsCounted = 3
	c.stretch = 1 + c.random.IntN(maxStretch)
	c.timeFlows = c.usesClock() && c.chance(chanceTimeFlows)
	c.weights = nil
	for _, r := range c.routes {
		// One with more fields has more to try.
		weight := pick(c.searcher, routeWeights) * float64(1+min(len(r.fields), maxFieldsCounted))
		c.weights = append(c.weights, weight)
	}
}

func (c *composer) drawRoute() *route {
	const lookPreference = 100 // how many times rarer the other methods are when it is time to look
	if c.stretch == 0 {
		c.beginStretch()
	}
	c.stretch--
	last := len(c.run.steps) - 1
	followsChange := last >= 0 && !c.run.steps[last].isSafe() && c.run.original[last].succeeds()
	looks := followsChange && c.chance(chanceLookAfter)
	chosen := c.routes[0]
	total := 0.0
	for i, r := range c.routes {
		weight := c.weights[i]
		if looks && r.method != "GET" {
			weight /= lookPreference
		}
		total += weight
		if c.chance(weight / total) {
			chosen = r
		}
	}
	return chosen
}
