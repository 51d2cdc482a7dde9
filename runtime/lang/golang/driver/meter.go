//go:build go1.21

package driver

import "sync/atomic"

// maxLines bounds the lines of a file whose coverage is reported.
const maxLines = 1 << 16

var (
	reached   [maxLines]atomic.Bool
	steps     atomic.Int64 // the statements that the current call has run
	stepLimit atomic.Int64 // 0 is none
)

// budgetExceeded is the panic that stops a call at its limit of steps.
type budgetExceeded struct{}

// Hit is called before each statement of a measured file.
// A new line is reported at once, because the code may end the process at any point.
func Hit(line int) {
	if line < maxLines && !reached[line].Load() && !reached[line].Swap(true) {
		send("signal", signal{Lines: []int{line}})
	}
	taken := steps.Add(1)
	if limit := stepLimit.Load(); limit > 0 && taken > limit {
		panic(budgetExceeded{})
	}
}

// startMeter begins to count the steps of a call.
func startMeter(limit int64) {
	steps.Store(0)
	stepLimit.Store(limit)
}

// reachedLines returns all the lines that this process has reached.
func reachedLines() []int {
	var lines []int
	for line := range reached {
		if reached[line].Load() {
			lines = append(lines, line)
		}
	}
	return lines
}
