//go:build go1.21

package driver

// This file ties timers and the deadlines of contexts to the driver's clock. Both are real, so that a timeout which
// races other work still ends it. A timer becomes a sleep only where the code does nothing but wait for it.

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A timer is a real one, with the time at which it is due on the driver's clock.
type timer struct {
	*time.Timer
	due time.Time
}

func noteTimer(t *time.Timer, d time.Duration) {
	if isService {
		return // its timers are real, whatever the code does with them
	}
	worldLock.Lock()
	defer worldLock.Unlock()
	if clock.timers == nil {
		clock.timers = map[<-chan time.Time]*timer{}
	}
	clock.timers[t.C] = &timer{Timer: t, due: clock.now.Add(d)}
}

// NewTimer stands for time.NewTimer.
func NewTimer(d time.Duration) *time.Timer {
	t := time.NewTimer(d)
	noteTimer(t, d)
	return t
}

// After stands for time.After.
func After(d time.Duration) <-chan time.Time {
	return NewTimer(d).C
}

// A Resettable is a timer whose Reset the code uses.
type Resettable struct{ timer *time.Timer }

// Resetting wraps the receiver of Reset.
func Resetting(t *time.Timer) Resettable {
	return Resettable{timer: t}
}

// Reset stands for that of the timer.
func (r Resettable) Reset(d time.Duration) bool {
	noteTimer(r.timer, d)
	return r.timer.Reset(d)
}

// Dones are the Done channels of the contexts that can end a wait.
type Dones []<-chan struct{}

func (dones Dones) isAnyClosed() bool {
	for _, done := range dones {
		select {
		case <-done:
			return true
		default:
		}
	}
	return false
}

// Await wraps a channel that the code only waits for. If that is a timer's, it sleeps, and returns one that is ready.
func Await(dones Dones, channel <-chan time.Time) <-chan time.Time {
	worldLock.Lock()
	t := clock.timers[channel]
	worldLock.Unlock()
	if t == nil || !t.Stop() {
		return channel
	}
	if !sleepUntil(t.due, dones.isAnyClosed) || dones.isAnyClosed() {
		t.Reset(max(t.due.Sub(peek()), moment))
		return channel
	}
	ready := make(chan time.Time, 1)
	ready <- t.due
	return ready
}

// A timedContext ends when its time is up on the driver's clock or on the real one.
type timedContext struct {
	context.Context
	cancel   context.CancelCauseFunc
	deadline time.Time
}

// WithTimeout stands for context.WithTimeout.
func WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	c := &timedContext{deadline: peek().Add(d)}
	c.Context, c.cancel = context.WithCancelCause(parent)
	alarm := time.AfterFunc(d, func() { c.cancel(context.DeadlineExceeded) })
	if earlier, hasDeadline := driverDeadline(parent); hasDeadline && earlier.Before(c.deadline) {
		c.deadline = earlier
	}
	worldLock.Lock()
	defer worldLock.Unlock()
	clock.deadlines = slices.DeleteFunc(clock.deadlines, func(other *timedContext) bool { return other.Err() != nil })
	if !c.expireBy(clock.now) {
		clock.deadlines = append(clock.deadlines, c)
	}
	return c, func() {
		alarm.Stop()
		c.cancel(context.Canceled)
	}
}

// timedContextKey is that under which a context holds the innermost timedContext.
type timedContextKey struct{}

// driverDeadline returns the deadline of a context on the driver's clock. One that a library has set, as
// http.TimeoutHandler does, is on the real clock, and may be years in the past on the driver's.
func driverDeadline(ctx context.Context) (time.Time, bool) {
	timed, isTimed := ctx.Value(timedContextKey{}).(*timedContext)
	// context.WithoutCancel keeps the values, and drops the deadline.
	deadline, hasDeadline := ctx.Deadline()
	return deadline, hasDeadline && isTimed && deadline.Equal(timed.deadline)
}

// OnRealClock wraps a method such as SetDeadline, which compares its argument with the real time.
func OnRealClock(set func(time.Time) error) func(time.Time) error {
	return func(deadline time.Time) error {
		if deadline.IsZero() {
			return set(deadline)
		}
		return set(time.Now().Add(deadline.Sub(peek())))
	}
}

// WithDeadline stands for context.WithDeadline.
func WithDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	return WithTimeout(parent, Until(deadline))
}

// expireBy ends the context if its deadline has come at a time, and reports whether it has.
func (c *timedContext) expireBy(now time.Time) bool {
	if c.deadline.After(now) {
		return false
	}
	c.cancel(context.DeadlineExceeded)
	return true
}

func (c *timedContext) Deadline() (time.Time, bool) {
	return c.deadline, true
}

func (c *timedContext) Value(key any) any {
	if key == (timedContextKey{}) {
		return c
	}
	return c.Context.Value(key)
}

func (c *timedContext) Err() error {
	err := c.Context.Err()
	if err != nil && errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
