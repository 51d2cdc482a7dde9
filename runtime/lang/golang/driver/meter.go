//go:build go1.21

package driver

// This file keeps what an input does at the sites of a measured side. Its state is a table with a row for each
// site, and lists of the rows that the input has touched, so that no work grows with the number of sites.
//
// The code under test may have many goroutines. The lists are locked. The counts and distances are not, because
// that would slow every probe down, and a lost update only blurs a figure.

import (
	"math"
	"sync"
	"sync/atomic"
)

// maxSites must be the same in package instrument. Rows that are not touched take no memory.
const maxSites = 1 << 18

// A siteState is what the current input has done at one site.
type siteState struct {
	count    int64
	distance float64
	// isListed says that the site is in takenSites or comparedSites.
	isListed bool
}

var (
	sites [maxSites]siteState

	listLock      sync.Mutex
	takenSites    []int
	comparedSites []int

	// An integer of 64 bits has overflowed, and a narrower one.
	hasOverflowed, hasWrapped bool
	// activeMutant is the site that is switched on. Site 0 is an entry, so it stands for none.
	activeMutant int
	// reportsEarly says that each branch is sent when it is first taken, because the process may end at any point.
	reportsEarly bool

	isLimited bool
	stepsLeft atomic.Int64
	// stopCall is called at each step beyond the limit.
	stopCall func()
)

// Hit counts an entry or a branch.
//
//go:noinline
func Hit(site int) {
	state := &sites[site]
	if !state.isListed {
		listBranch(site)
	}
	state.count++
	Step()
}

// If counts a condition's true branch, which is site, or its false branch, which is the next.
//
//go:noinline
func If(site int, condition bool) bool {
	if condition {
		Hit(site)
	} else {
		Hit(site + 1)
	}
	return condition
}

// Step takes a step of the budget.
func Step() {
	if isLimited && stepsLeft.Add(-1) < 0 {
		stopCall()
	}
}

func listBranch(site int) {
	listLock.Lock()
	defer listLock.Unlock()
	if sites[site].isListed {
		return
	}
	sites[site] = siteState{isListed: true}
	takenSites = append(takenSites, site)
	if reportsEarly {
		send("signal", signal{Branches: []int64{int64(site), 1}, Steps: 1})
		sites[site].count = -1 // so that this visit is not reported again
	}
}

// noteDistance keeps the finite distance that is nearest to zero.
func noteDistance(site int, distance float64) {
	state := &sites[site]
	switch {
	case state.isListed:
		if math.Abs(distance) < math.Abs(state.distance) {
			state.distance = distance
		}
	case !math.IsNaN(distance) && !math.IsInf(distance, 0):
		listComparison(site, distance)
	}
}

func listComparison(site int, distance float64) {
	listLock.Lock()
	defer listLock.Unlock()
	if !sites[site].isListed {
		sites[site] = siteState{isListed: true, distance: distance}
		comparedSites = append(comparedSites, site)
	}
}

// takeSignal returns what has happened since it was last called.
func takeSignal() signal {
	listLock.Lock()
	defer listLock.Unlock()
	s := signal{
		Branches:  make([]int64, 0, 2*len(takenSites)),
		Distances: make([]float64, 0, 2*len(comparedSites)),
		Operands:  takeOperands(),
		Overflow:  hasOverflowed,
		Wrapped:   hasWrapped,
		Slept:     takeSlept(),
	}
	for _, site := range takenSites {
		if count := sites[site].count; count > 0 {
			s.Branches = append(s.Branches, int64(site), count)
			s.Steps += count
		}
		sites[site].isListed = false
	}
	for _, site := range comparedSites {
		s.Distances = append(s.Distances, float64(site), sites[site].distance)
		sites[site].isListed = false
	}
	takenSites = takenSites[:0]
	comparedSites = comparedSites[:0]
	hasOverflowed = false
	hasWrapped = false
	return s
}

// Flush sends the signal ahead. It is called before the code ends the process.
func Flush() {
	if s := takeSignal(); !s.isEmpty() {
		send("signal", s)
	}
}

// Exiting wraps the argument of os.Exit.
func Exiting(status int) int {
	Flush()
	return status
}
