//go:build go1.21

package driver

// This file holds the clock that instrumented code reads, and sleeps by.
//
// A goroutine that is alone just moves the clock on. Among several, a sleeper first gives the others a moment of real
// time, and the one that is due first moves the clock. Sleeps that overlap therefore count once, and end in order.

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"
)

const (
	// defaultNow is 2024-03-14T15:09:26.535Z, in milliseconds.
	defaultNow = 1710428966535
	// stillReadings is how often an input can read the clock before that moves.
	stillReadings = 1000
	// earlySleeps is how many of an input's sleeps are sent at once. The rest are summed, and sent when it ends.
	earlySleeps = 100

	// moment is the real time for which a sleeper lets other goroutines run.
	moment = time.Millisecond
	// patience is how many moments a goroutine in the background waits for a main goroutine that is not asleep.
	// It keeps a watchdog, or a loop that cleans up, from moving the clock during a short call.
	patience = 10
)

// A timeline is the time of one input, or of loading. It is guarded by worldLock.
type timeline struct {
	now      time.Time
	readings int
	sleeps   int
	// unsent is the time slept that the host has not been told of.
	unsent time.Duration

	sleepers  []*sleeper
	deadlines []*timedContext
	timers    map[<-chan time.Time]*timer
}

// A sleeper is a goroutine that waits for the clock.
type sleeper struct {
	due    time.Time
	isMain bool
}

var (
	clock = timeline{now: time.UnixMilli(startOfProcess())}
	// period changes when an input begins, and when it ends.
	period int
	// isIdle says that the side has loaded, and that no input is running. In a service it is always set.
	isIdle bool
)

func startOfProcess() int64 {
	now, err := strconv.ParseInt(os.Getenv("VOUCH_NOW"), 10, 64)
	if err != nil {
		return defaultNow
	}
	return now
}

// Now stands for time.Now.
func Now() time.Time {
	noteUse(usesClock, "")
	worldLock.Lock()
	defer worldLock.Unlock()
	clock.readings++
	if clock.readings > stillReadings {
		clock.moveTo(clock.now.Add(time.Millisecond))
	}
	return clock.now
}

// Since stands for time.Since.
func Since(t time.Time) time.Duration {
	return Now().Sub(t)
}

// Until stands for time.Until.
func Until(t time.Time) time.Duration {
	return t.Sub(Now())
}

// Sleep stands for time.Sleep.
func Sleep(d time.Duration) {
	if !sleepUntil(peek().Add(d), func() bool { return false }) {
		time.Sleep(d)
	}
}

// peek returns the time, for the driver's own use.
func peek() time.Time {
	worldLock.Lock()
	defer worldLock.Unlock()
	return clock.now
}

// sleepUntil waits until the clock shows a time, or the sleep is interrupted. It returns false if the goroutine has
// outlived its input. That one must wait in real time, and leave the clocks of later inputs alone.
func sleepUntil(due time.Time, isInterrupted func() bool) bool {
	isAlone := runtime.NumGoroutine() == 1
	s := &sleeper{due: due, isMain: isAlone || isMainGoroutine()}
	worldLock.Lock()
	defer worldLock.Unlock()
	if isIdle {
		return false
	}
	began := period
	clock.sleepers = append(clock.sleepers, s)
	for waited := 1; clock.now.Before(due) && !isInterrupted(); waited++ {
		if !isAlone {
			worldLock.Unlock()
			time.Sleep(moment)
			worldLock.Lock()
		}
		if period != began {
			return false
		}
		if !isInterrupted() && clock.isTurnOf(s, waited) {
			clock.sleepTo(clock.nextEvent(due))
		}
	}
	clock.sleepers = slices.DeleteFunc(clock.sleepers, func(other *sleeper) bool { return other == s })
	return true
}

// isMainGoroutine reports whether the caller is the goroutine that makes the calls, or that runs a program's main.
func isMainGoroutine() bool {
	var header [16]byte
	size := runtime.Stack(header[:], false)
	return bytes.HasPrefix(header[:size], []byte("goroutine 1 "))
}

// isTurnOf reports whether a sleeper that has waited for some moments may move the clock.
func (t *timeline) isTurnOf(s *sleeper, waited int) bool {
	isMainAsleep := slices.ContainsFunc(t.sleepers, func(other *sleeper) bool { return other.isMain })
	isFirst := !slices.ContainsFunc(t.sleepers, func(other *sleeper) bool { return other.due.Before(s.due) })
	return isFirst && (isMainAsleep || waited >= patience)
}

// nextEvent returns the first deadline of a context that comes before a time, or else that time.
func (t *timeline) nextEvent(limit time.Time) time.Time {
	for _, c := range t.deadlines {
		if c.deadline.Before(limit) {
			limit = c.deadline
		}
	}
	return limit
}

// sleepTo moves the clock on, and counts that as sleep.
func (t *timeline) sleepTo(due time.Time) {
	if !due.After(t.now) {
		return
	}
	t.unsent += due.Sub(t.now)
	t.moveTo(due)
	t.sleeps++
	if t.sleeps <= earlySleeps && !isLoading {
		send("signal", signal{Slept: t.takeSlept()})
	}
}

// moveTo sets the clock, and ends the contexts whose deadlines have come.
func (t *timeline) moveTo(now time.Time) {
	t.now = now
	t.deadlines = slices.DeleteFunc(t.deadlines, func(c *timedContext) bool { return c.expireBy(now) })
}

// takeSlept returns the milliseconds that have been slept since it was last called.
func (t *timeline) takeSlept() float64 {
	slept := float64(t.unsent) / float64(time.Millisecond)
	t.unsent = 0
	return slept
}

func takeSlept() float64 {
	worldLock.Lock()
	defer worldLock.Unlock()
	return clock.takeSlept()
}
