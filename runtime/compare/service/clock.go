package service

// This file lets time pass between the requests of a run. Most of it goes by in jumps to
// a moment at which something may run out, after which a request asks about that thing.

import (
	"math"
	"slices"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	day = 24 * time.Hour
	// longestGuess bounds a wait that is only a guess, and longestRun all the waits of a run.
	longestGuess = 40 * day
	longestRun   = 12 * 365 * day
)

var (
	shortWaits = []time.Duration{time.Second, time.Second, 7 * time.Second, time.Minute, 5 * time.Hour}
	// timeUnits are those that a number may be in.
	timeUnits = []time.Duration{time.Nanosecond, time.Millisecond, time.Second, time.Minute, time.Hour, day}
	// nudges put the clock at a deadline, or just to either side of it.
	nudges = []time.Duration{0, 0, -time.Second, time.Second}
)

func (s *searcher) usesClock() bool {
	return protocol.HasUse(s.uses[originalSide], protocol.UsesClock) ||
		protocol.HasUse(s.uses[otherSide], protocol.UsesClock)
}

// waitUntil moves the clock on, and never back.
func (c *composer) waitUntil(to time.Time) {
	if to.After(c.now) && to.Sub(protocol.DefaultNow) < longestRun {
		c.now = to
	}
}

// passTime may move the clock on after a step, and then has the next request ask about the same thing.
func (c *composer) passTime(st step, res response) {
	if !c.timeFlows || len(c.next) > 0 || !c.chance(chanceWait) {
		return
	}
	var groups [][]time.Time
	if protocol.HasUse(res.signal.Uses, protocol.UsesClock) {
		groups = c.deadlinesOf(st, res)
	}
	if len(groups) == 0 || !c.chance(chanceExpiry) {
		c.waitUntil(c.now.Add(pick(c.searcher, shortWaits)))
		return
	}
	deadline := pick(c.searcher, pick(c.searcher, groups))
	c.waitUntil(deadline.Add(pick(c.searcher, nudges)))
	c.next = append(c.next, c.followUp(st))
}

// deadlinesOf returns the moments at which something may change for a step, in groups by what suggests them:
// times in its response, how far its comparisons were from equal, its own numbers, and those of the code.
func (c *composer) deadlinesOf(st step, res response) [][]time.Time {
	var stated []time.Time
	walk(res.body, "", "", func(v value.Value, _, _ string) {
		written, _ := v.Time()
		for _, t := range []time.Time{written, time.Unix(int64(v.Number()), 0), time.UnixMilli(int64(v.Number()))} {
			if t.After(c.now) && t.Sub(c.now) < longestRun {
				stated = append(stated, t)
			}
		}
	})
	var distances []value.Value
	for _, distance := range res.signal.Compared() {
		distances = append(distances, value.OfFloat(math.Abs(distance)))
	}
	groups := [][]time.Time{stated, c.after(distances), c.after(numbersIn(st.Body)), c.after(c.hints.constants.Numbers)}
	return slices.DeleteFunc(groups, func(group []time.Time) bool { return group == nil })
}

// after returns the moments that lie some amounts from now, in each unit that makes whole seconds of them.
func (c *composer) after(amounts []value.Value) []time.Time {
	var all []time.Time
	for _, amount := range amounts {
		for _, unit := range timeUnits {
			span := amount.Number() * float64(unit)
			if 0 < span && span < float64(longestGuess) && time.Duration(span)%time.Second == 0 {
				all = append(all, c.now.Add(time.Duration(span)))
			}
		}
	}
	return all
}

// followUp returns a request about what a step has made, or else the step's own again.
func (c *composer) followUp(st step) draft {
	var drafts []draft
	for _, r := range c.routes {
		for _, f := range r.base().given() {
			if k, isKnown := c.memory.latest(f.source); isKnown && f.source.route == st.route {
				drafts = append(drafts, r.base().with(f, f.withPrefix(k)))
			}
		}
	}
	if len(drafts) == 0 {
		return st.draft
	}
	return pick(c.searcher, drafts)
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
