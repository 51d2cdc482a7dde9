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
	"vouch/runtime/compare/value"
)

const (
	maxStretch = 50
	// maxQueue bounds the requests that wait for one route, and maxCorpus those that its others are made from.
	maxQueue  = 1500
	maxCorpus = 80
)

// The chances with which a request is made.
const (
	chanceQueued     = 0.35 // it is one that waits
	chancePlain      = 0.5  // otherwise, it is one that has worked
	chanceNear       = 0.5  // otherwise, it looks like those
	chanceSameObject = 0.55 // a parameter names what the last one named
	chanceNewest     = 0.5  // otherwise, it names one of the newest things
	chanceUnknown    = 0.04 // it names nothing
	chanceKnownValue = 0.15 // a field has a value that was met under its name
	chanceNumber     = 0.15 // a number is close to one in the latest responses
	chanceToggle     = 0.25 // a field is left out, or an optional one added
	chanceFresh      = 0.85 // a unique field gets a new value
	chanceLookAfter  = 0.3  // a change is followed by a request that only looks
	chanceOperands   = 0.2  // the operands of its comparisons are asked for, and used at once
	chanceWait       = 0.3  // time passes before it, in a stretch where any does
	chanceBadReply   = 0.3  // what the service sends for it fails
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
	session, err := s.Original.open(ctx, s.Files, env, nil)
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
			err = c.send(ctx, c.completed(r.base()), ordinary)
		}
	}
	for _, r := range s.routes {
		c.next = append(c.next, r.base())
	}
	for tries := 0; err == nil && len(c.run.steps) < length && tries < 2*length && !c.session.hasEnded() && !s.isLate(); tries++ {
		err = c.send(ctx, c.draw(), ordinary)
	}
	return c.run, err
}

// send adds a draft to the run, unless the user has accepted that the sides may make other changes on it.
func (c *composer) send(ctx context.Context, d draft, o oddity) error {
	st := step{Request: d.request(), route: d.route, draft: d, oddity: o}
	isExempt := func(accepted accept.Difference) bool {
		return accepted.When != "" && accepted.Field == "" && accepted.Matches(d.route.String(), st.args(c.session.responses))
	}
	if !st.isSafe() && slices.ContainsFunc(c.Accepted, isExempt) {
		return nil
	}
	return c.sendStep(ctx, st)
}

func (c *composer) sendStep(ctx context.Context, st step) error {
	if c.session.hasEnded() {
		return nil
	}
	if c.timeFlows && c.chance(chanceWait) {
		c.wait()
	}
	if !c.now.Equal(protocol.DefaultNow) {
		st.Now = c.now.UnixMilli()
	}
	st.asksOperands = st.oddity == ordinary && (len(c.signatures[1]) == 0 || c.chance(chanceOperands))
	res, err := c.session.send(ctx, st.Request, st.detail())
	if err != nil {
		return err
	}
	c.run.steps = append(c.run.steps, st)
	c.run.original = c.session.responses
	if st.draft.route == nil {
		return nil
	}
	if res.succeeds() {
		c.memory.note(st.draft, len(c.run.steps)-1, res)
	}
	// A value that is compared with the state of things is worth trying before that has changed.
	if steered := c.learnFrom(st, res, res, 0); len(steered) > 0 && len(c.next) == 0 && st.oddity == ordinary {
		c.next = append(c.next, pick(c.searcher, steered))
	}
	return nil
}

// learnFrom builds on a step that has taken a new way through a side, 0 or 1. It returns the steered drafts of any step.
func (s *searcher) learnFrom(st step, original, res response, side int) []draft {
	r := st.route
	isBorrowed := func(f *field) bool { return f.source == source{} && reference.MatchString(st.draft.values[f].Text) }
	if st.draft.route == nil || st.oddity != ordinary || slices.ContainsFunc(r.fields, isBorrowed) {
		return nil
	}
	in := st.draft.call()
	inputs, _ := r.generator.Steered(in, res.signal.Operands)
	steered := r.drafts(inputs...)
	if s.signatures[side][res.signature()] {
		return steered
	}
	s.signatures[side][res.signature()] = true
	r.queue = firstN(append(slices.Clone(firstN(steered, maxQueue/10)), r.queue...), maxQueue)
	if original.succeeds() && len(r.pool.Corpus) < maxCorpus {
		r.pool.Corpus = append(r.pool.Corpus, st.draft.unbound().call())
		r.pool.Productive = r.pool.Corpus
	}
	return steered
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
		d.replyStatus = cmp.Or(d.replyStatus, -1)
	}
	// References in a queued draft are to some earlier run.
	return c.completed(d.unbound())
}

func (r *route) dequeue(isWanted bool) (draft, bool) {
	if !isWanted || len(r.queue) == 0 {
		return draft{}, false
	}
	d := r.queue[0]
	r.queue = r.queue[1:]
	return d, true
}

// enqueueHazards has a route try the values on which languages part, in a random order.
func (s *searcher) enqueueHazards(r *route) {
	full := r.base()
	for _, d := range r.accepted {
		for _, f := range d.given() {
			if !full.has(f) {
				full = full.with(f, d.values[f])
			}
		}
	}
	r.queue = r.drafts(r.generator.Hazards(full.call())...)
	s.random.Shuffle(len(r.queue), func(i, j int) { r.queue[i], r.queue[j] = r.queue[j], r.queue[i] })
	var plain []draft
	for _, f := range full.given() {
		if f.place != inPath {
			plain = append(plain, r.base().with(f, value.Value{}))
		}
		if v := full.values[f]; f.source == (source{}) && v.Is(value.String) && f.place != inPath {
			for _, text := range []string{"", " ", " " + v.Text + " ", v.Text + "é"} {
				plain = append(plain, r.base().with(f, value.OfString(text)))
			}
		}
	}
	r.queue = firstN(slices.Concat(r.accepted, plain, r.queue), maxQueue)
}

func (c *composer) drawRoute() *route {
	if c.stretch == 0 {
		c.stretch = 1 + c.random.IntN(maxStretch)
		c.timeFlows = c.usesClock() && c.chance(0.5)
		c.weights = nil
		for _, r := range c.routes {
			// One with more fields has more to try.
			weight := pick(c.searcher, []float64{0.05, 1, 1, 4}) * float64(1+min(len(r.fields), 3))
			c.weights = append(c.weights, weight)
		}
	}
	c.stretch--
	last := len(c.run.steps) - 1
	looks := last >= 0 && !c.run.steps[last].isSafe() && c.run.original[last].succeeds() && c.chance(chanceLookAfter)
	chosen := c.routes[0]
	total := 0.0
	for i, r := range c.routes {
		weight := c.weights[i]
		if looks && r.method != "GET" {
			weight /= 100
		}
		if total += weight; c.chance(weight / total) {
			chosen = r
		}
	}
	return chosen
}

// mutation returns one of a route's known requests, or a change of one.
func (c *composer) mutation(r *route) draft {
	in := pick(c.searcher, r.pool.Corpus)
	known := r.drafts(in)
	switch {
	case len(r.fields) == 0 || c.chance(chancePlain):
	case c.chance(chanceNear):
		in = r.generator.Near(r.pool)
	default:
		in = r.generator.Wide(r.pool, r.pool.Corpus)
	}
	return slices.Concat(r.drafts(in), known, []draft{r.base()})[0]
}

// varied returns a draft with values that the run has met, and with or without its optional fields.
func (c *composer) varied(d draft) draft {
	for _, f := range d.route.fields {
		v := d.values[f]
		other := pick(c.searcher, d.route.pool.Corpus)
		switch met := c.memory.named(f.name); {
		case f.place != inPath && c.chance(chanceToggle/float64(1+3*rankOf(d.has(f)))):
			v = other.Calls[0].Args[slices.Index(d.route.fields, f)]
			if d.has(f) {
				v = value.Value{}
			}
		case f.source != (source{}) || !d.has(f):
		case met != nil && c.chance(chanceKnownValue+chanceSameObject*float64(rankOf(f.place == inPath))):
			if k := pick(c.searcher, met[max(0, len(met)-maxStretch):]); k.value.Kind == v.Kind && f.fits(k.value) {
				v = k.reference
			}
		case v.IsNumber() && len(c.memory.numbers) > 0 && c.chance(chanceNumber):
			if n := pick(c.searcher, c.memory.numbers); n.Is(value.Int) && f.fits(n) {
				v = value.OfInt(n.Int.Int64() + pick(c.searcher, []int64{0, 0, -1, 1}))
			}
		}
		d = d.with(f, v)
	}
	return d
}

// completed returns a draft with a value from each source, and mostly with new ones where they must be unique.
// A field that already refers to something is left as it is.
func (c *composer) completed(d draft) draft {
	isTaken := map[source]bool{}
	for _, f := range d.given() {
		v := d.values[f]
		switch {
		case reference.MatchString(v.Text):
		case f.source != (source{}):
			d = d.with(f, c.drawKnown(f, isTaken[f.source]))
			isTaken[f.source] = true
		case f.isUnique && v.Is(value.String, value.Int) && c.isUsed(d.route, f, v) && c.chance(chanceFresh):
			d = d.with(f, freshened(v, c.nextSerial()))
		}
	}
	return d
}

func (c *composer) isUsed(r *route, f *field, v value.Value) bool {
	isBase := func(d draft) bool { return value.Equal(d.values[f], v) }
	isIt := func(k known) bool { return value.Equal(k.value, v) }
	return slices.ContainsFunc(c.memory.values[source{r, f.name}], isIt) ||
		len(c.run.steps) > maxRemembered && slices.ContainsFunc(r.accepted, isBase)
}

// drawKnown returns a value of a field's source. A second field with the same source mostly gets another.
func (c *composer) drawKnown(f *field, isSecond bool) value.Value {
	const newest = 3
	all := slices.DeleteFunc(slices.Clone(c.memory.values[f.source]), func(k known) bool {
		return f.place == inPath && !f.fits(k.value)
	})
	k, hasFocus := c.focus[f.source]
	switch {
	case len(all) == 0 || c.chance(chanceUnknown):
		return unknownLike(f.sample)
	case hasFocus && !isSecond && c.chance(chanceSameObject):
	case c.chance(chanceNewest):
		k = pick(c.searcher, all[max(0, len(all)-newest):])
	default:
		k = pick(c.searcher, all)
	}
	if !isSecond {
		c.focus[f.source] = k
	}
	return f.withPrefix(k)
}

// unknownLike returns a value of the same form as one that names something, and that is unlikely to.
func unknownLike(v value.Value) value.Value {
	if !v.Is(value.String) {
		return value.OfInt(99_999)
	}
	text := []byte(v.Text)
	for i, b := range text {
		// That keeps the version and the variant of a UUID.
		if isKept := len(text) == len("123e4567-e89b-42d3-a456-426614174000") && (i == 14 || i == 19); !isKept {
			switch {
			case '0' <= b && b <= '9' || 'a' <= b && b <= 'f' && i > len("Bearer"):
				text[i] = '7'
			case i == len(text)-1 && b > '9':
				text[i] = b&^0x1f | 0x11 // q or Q
			}
		}
	}
	return value.OfString(string(text))
}

func (s *searcher) usesClock() bool {
	return protocol.HasUse(s.uses[0], protocol.UsesClock) || protocol.HasUse(s.uses[1], protocol.UsesClock)
}

// wait moves the clock on: by a little, or to about when something that an earlier request began may run out.
func (c *composer) wait() {
	const lookBack, longest = 12, 400 * 24 * time.Hour
	to := c.now.Add(pick(c.searcher, []time.Duration{time.Second, time.Second, 7 * time.Second, time.Minute, 5 * time.Hour}))
	if steps := c.run.steps; len(steps) > 0 && c.chance(0.7) {
		earlier := pick(c.searcher, steps[max(0, len(steps)-lookBack):])
		amounts := slices.Concat(c.hints.constants.Numbers, []value.Value{value.OfInt(1)})
		if numbers := numbersIn(earlier.Body); numbers != nil && c.chance(0.6) {
			amounts = numbers
		}
		unit := pick(c.searcher, []time.Duration{time.Millisecond, time.Second, time.Second, time.Minute, time.Hour, 24 * time.Hour})
		if span := pick(c.searcher, amounts).Number() * float64(unit); 0 < span && span < float64(longest) {
			nudge := pick(c.searcher, []time.Duration{0, 0, -time.Second, time.Second})
			to = protocol.World{Now: earlier.Now}.Time().Add(time.Duration(span).Round(time.Second) + nudge)
		}
	}
	if to.After(c.now) && to.Year() < protocol.DefaultNow.Year()+12 {
		c.now = to
	}
}

func numbersIn(v value.Value) []value.Value {
	var numbers []value.Value
	walk(v, "", "", func(part value.Value, _, _ string) {
		if part.IsNumber() {
			numbers = append(numbers, part)
		}
	})
	return numbers
}
