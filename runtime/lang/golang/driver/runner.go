//go:build go1.21

package driver

// This file runs inputs, and stops a call that has used up its steps.
//
// A call is usually stopped by a panic, at that step and at each later one. Code that recovers gains nothing by it,
// because the outcome goes by the count. A panic will not do if the code has started goroutines, where it would
// crash the process, or if it may leave a package-level variable half changed. The goroutine that takes the
// step then reports the input itself, and ends the process.

import (
	"io"
	"os"
	"runtime"
	"sync"
)

// budgetExceeded is the panic that stops a call at its limit of steps.
type budgetExceeded struct{}

// A runner answers requests.
type runner struct {
	// printed is the file behind the code's standard output.
	printed *os.File

	// lock is held by the goroutine that serves, except while a call runs. It guards the rest.
	lock    sync.Mutex
	request request
	// These are of the current input.
	outcomes []outcome
	scope    scope
	// isSharedSpent says that the shared objects must be made anew, as when a call that
	// was stopped may have left one half changed.
	isSharedSpent bool
}

// newRunner discards what the code has done while it loaded, which belongs to no input.
func newRunner(printed *os.File) (*runner, error) {
	r := &runner{printed: printed}
	r.lock.Lock()
	stopCall = r.stop
	return r, r.discardEffects()
}

func (r *runner) discardEffects() error {
	takeSignal()
	return r.printed.Truncate(0)
}

func (r *runner) answerRequest() error {
	r.request = request{}
	if err := receive(&r.request); err != nil {
		return err
	}
	operandLimits.evaluations = r.request.Limits.Operands
	operandLimits.keys = r.request.Limits.Keys
	wantsOperands = r.request.Detail == "operands"
	for pending := r.request.Inputs; len(pending) > 0; pending = pending[1:] {
		o, err := r.runInput(pending[0])
		if err != nil {
			return err
		}
		o.Restart = tested.HasState && endsMutants(pending)
		if endsMutants(pending) || r.isSharedSpent {
			clear(sharedObjects)
			r.isSharedSpent = false
		}
		send("observation", o)
	}
	return nil
}

// endsMutants reports whether the first of some inputs has a mutant, and the one after it may have none.
// That one must not see what a mutant has left in a package-level variable, such as a wrong entry in a cache.
func endsMutants(inputs []input) bool {
	return inputs[0].Mutant != 0 && (len(inputs) == 1 || inputs[1].Mutant == 0)
}

func (r *runner) runInput(in input) (observation, error) {
	if err := enterWorld(in.World); err != nil {
		return observation{}, err
	}
	if makeShared(in.Calls, &r.request) {
		// An object whose constructor has used this input's world is of no use in the next.
		r.isSharedSpent = hasUses()
		if err := r.discardEffects(); err != nil {
			return observation{}, err
		}
	}
	activeMutant = in.Mutant
	setHostListening(true)
	r.makeCalls(in.Calls)
	setHostListening(false)
	activeMutant = 0
	leaveWorld()
	return r.observe()
}

func (r *runner) makeCalls(calls []call) {
	r.outcomes = r.outcomes[:0]
	clear(r.scope.objects)
	r.scope = scope{objects: r.scope.objects[:0]}
	for i, c := range calls {
		invocation := invocation{
			callable: callables[c.ID],
			call:     c,
			request:  &r.request,
			scope:    &r.scope,
			isLast:   i == len(calls)-1,
		}
		r.runWithinBudget(&invocation)
		r.outcomes = append(r.outcomes, invocation.outcome)
		r.scope.objects = append(r.scope.objects, invocation.kept)
		if invocation.isKept() && invocation.outcome.Error != nil {
			break
		}
	}
}

func (r *runner) runWithinBudget(c *invocation) {
	stepsLeft.Store(r.request.Limits.Steps)
	isLimited = r.request.Limits.Steps > 0
	misfit.Store(nil)
	r.lock.Unlock()
	c.run()
	r.lock.Lock()
	isLimited = false
	if misfit.Load() != nil || stepsLeft.Load() < 0 {
		c.outcome = stoppedOutcome()
		if c.call.Constructor != nil {
			r.isSharedSpent = true
		}
	}
}

// stoppedOutcome returns that of a call whose callback has had no fitting result, or else that is over its budget.
func stoppedOutcome() outcome {
	if f := misfit.Load(); f != nil {
		return outcome{Error: f}
	}
	return outcome{Error: &failure{Kind: overBudget}}
}

// canPanic reports whether a panic is a safe way to end the running call.
func canPanic() bool {
	return !tested.HasState && runtime.NumGoroutine() == 1
}

// stop is called by whichever goroutine takes a step beyond the limit.
func (r *runner) stop() {
	if canPanic() {
		panic(budgetExceeded{})
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if stepsLeft.Load() >= 0 {
		return // the call has ended meanwhile, and this is the next
	}
	setHostListening(false)
	r.outcomes = append(r.outcomes, stoppedOutcome())
	o, _ := r.observe() // the output of a call that is stopped is not compared
	o.Restart = true
	send("observation", o)
	os.Exit(0)
}

// observe returns what the current input has done, and leaves the meter and the output file empty for the next.
func (r *runner) observe() (observation, error) {
	o := observation{Outcomes: r.outcomes, Signal: takeSignal()}
	for _, contents := range r.scope.writers {
		data := contents()
		data = data[:min(int64(len(data)), r.request.Limits.Output+1)]
		o.Effects = append(o.Effects, effect{Kind: "written", Data: data})
	}
	// Most inputs print nothing, which one system call shows.
	size, err := r.printed.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return o, err
	}
	data := make([]byte, min(size, r.request.Limits.Output+1))
	n, _ := r.printed.ReadAt(data, 0) // it is short only if the code has truncated the file
	o.Effects = append(o.Effects, effect{Kind: "stdout", Data: data[:n]})
	return o, r.printed.Truncate(0)
}
