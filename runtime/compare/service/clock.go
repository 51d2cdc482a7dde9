package service

// This file lets time pass between the requests of a run.

import (
	"slices"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

func (s *searcher) usesClock() bool {
	return protocol.HasUse(s.uses[originalSide], protocol.UsesClock) ||
		protocol.HasUse(s.uses[otherSide], protocol.UsesClock)
}

var (
	shortWaits = []time.Duration{time.Second, time.Second, 7 * time.Second, time.Minute, 5 * time.Hour}
	// timeUnits are those that a number in a request or in the code may be in.
	timeUnits = []time.Duration{time.Millisecond, time.Second, time.Second, time.Minute, time.Hour, 24 * time.Hour}
	// nudges put the clock at a deadline, or just to either side of it.
	nudges = []time.Duration{0, 0, -time.Second, time.Second}
)

// wait moves the clock on: by a little, or to about when something that an earlier request began may run out.
func (c *composer) wait() {
	const (
		lookBack = 12 // steps
		longest  = 400 * 24 * time.Hour
		maxYears = 12
	)
	to := c.now.Add(pick(c.searcher, shortWaits))
	if steps := c.run.steps; len(steps) > 0 && c.chance(chanceExpiry) {
		earlier := pick(c.searcher, steps[max(0, len(steps)-lookBack):])
		amounts := slices.Concat(c.hints.constants.Numbers, []value.Value{value.OfInt(1)})
		if numbers := numbersIn(earlier.Body); numbers != nil && c.chance(chanceOwnAmount) {
			amounts = numbers
		}
		unit := pick(c.searcher, timeUnits)
		if span := pick(c.searcher, amounts).Number() * float64(unit); 0 < span && span < float64(longest) {
			nudge := pick(c.searcher, nudges)
			to = protocol.World{Now: earlier.Now}.Time().Add(time.Duration(span).Round(time.Second) + nudge)
		}
	}
	if to.After(c.now) && to.Year() < protocol.DefaultNow.Year()+maxYears {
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
