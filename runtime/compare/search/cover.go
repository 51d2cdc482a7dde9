package search

// This file finds a small set of examples that meets every goal. It runs nothing.

import (
	"maps"
	"slices"
)

// costPerCase is what one more case costs a reader, in characters.
const costPerCase = 60

// cover returns the required examples, and a few more with which they meet every goal that any example meets.
func cover(examples []*example, required map[*example]bool) map[*example]bool {
	chosen := maps.Clone(required)
	met := map[goal]int{} // by how many of the chosen
	count := func(e *example, change int) {
		for _, g := range e.goals {
			met[g] += change
		}
	}
	for e := range required {
		count(e, 1)
	}
	var added []*example
	open := slices.Clone(examples)
	for {
		var best *example
		if best, open = mostUseful(open, met); best == nil {
			break
		}
		chosen[best] = true
		count(best, 1)
		added = append(added, best)
	}
	slices.SortStableFunc(added, func(a, b *example) int { return b.cost - a.cost })
	for _, e := range added {
		if !slices.ContainsFunc(e.goals, func(g goal) bool { return met[g] == 1 }) {
			delete(chosen, e)
			count(e, -1)
		}
	}
	return chosen
}

// mostUseful returns the example that meets the most open goals for its cost, or nil, and all that meet any.
func mostUseful(examples []*example, met map[goal]int) (best *example, useful []*example) {
	// What somebody wrote reads better than its length says.
	const writtenBonus = 2
	bestWorth := 0.0
	for _, e := range examples {
		gain := 0
		for _, g := range e.goals {
			if met[g] == 0 {
				gain++
			}
		}
		if gain == 0 {
			continue
		}
		useful = append(useful, e)
		if e.isWritten {
			gain *= writtenBonus
		}
		if worth := float64(gain) / float64(costPerCase+e.cost); worth > bestWorth {
			best = e
			bestWorth = worth
		}
	}
	return best, useful
}
