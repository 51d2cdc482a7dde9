//go:build go1.21

package driver

import "sync/atomic"

// quickSteps is how many statements an input may take that is not known to be worth more.
const quickSteps = 5_000_000

// overBudget is the panic of an input that takes too long to be worth comparing.
type overBudget struct{}

var (
	reached         [1 << 16]atomic.Bool
	steps, heaviest atomic.Int64
	limit           atomic.Int64 // 0 is none
)

// Hit is called before each statement of the original. A line is reported at
// once, because a program may exit at any point.
func Hit(line int) {
	if line < len(reached) && !reached[line].Swap(true) {
		reply(object{"lines": []int{line}})
	}
	if n, most := steps.Add(1), limit.Load(); most > 0 && n > most {
		panic(overBudget{})
	} else if most == 0 && n > heaviest.Load() {
		heaviest.Store(n)
	}
}

func startMeter(quick bool) {
	steps.Store(0)
	if limit.Store(0); quick {
		limit.Store(max(quickSteps, 3*heaviest.Load()))
	}
}
