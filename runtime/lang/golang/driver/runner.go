//go:build go1.21

package driver

// This file runs inputs, and stops a call that has used up its steps.
//
// A call is usually stopped by a panic, at that step and at each later one. Code that recovers gains nothing by it,
// because the outcome goes by the count. A panic will not do if the code has started goroutines, where it would
// crash the process, or if it may leave a package-level variable half changed. The goroutine that takes the
// step then reports the input itself, and ends the process.

import (
	"fmt"
	"io"
	"os"
	"reflect"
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
	lock     sync.Mutex
	request  request
	outcomes []outcome // of the current input
}

// newRunner discards what the code has done while it loaded, which belongs to no input.
func newRunner(printed *os.File) (*runner, error) {
	r := &runner{printed: printed}
	r.lock.Lock()
	stopCall = r.stop
	takeSignal()
	return r, printed.Truncate(0)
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
	for key := range in.World {
		if key != "stdin" && key != "argv" {
			return observation{}, fmt.Errorf("the world has the unknown key %q", key)
		}
	}
	activeMutant = in.Mutant
	r.makeCalls(in.Calls)
	activeMutant = 0
	return r.observe()
}

func (r *runner) makeCalls(calls []call) {
	r.outcomes = r.outcomes[:0]
	objects := make([]reflect.Value, len(calls))
	for i, c := range calls {
		invocation := invocation{callable: tested.Callables[c.ID], request: &r.request}
		if c.Receiver != nil {
			invocation.object = objects[*c.Receiver]
		}
		r.runWithinBudget(&invocation, c.Args)
		r.outcomes = append(r.outcomes, invocation.outcome)
		objects[i] = invocation.object
		if invocation.isConstructor() && invocation.outcome.Error != nil {
			break
		}
	}
}

func (r *runner) runWithinBudget(c *invocation, args []wire) {
	stepsLeft.Store(r.request.Limits.Steps)
	isLimited = r.request.Limits.Steps > 0
	r.lock.Unlock()
	c.run(args)
	r.lock.Lock()
	isLimited = false
	if stepsLeft.Load() < 0 {
		c.outcome = outcome{Error: &failure{Kind: overBudget}}
	}
}

// stop is called by whichever goroutine takes a step beyond the limit.
func (r *runner) stop() {
	if !tested.HasState && runtime.NumGoroutine() == 1 {
		panic(budgetExceeded{})
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if stepsLeft.Load() >= 0 {
		return // the call has ended meanwhile, and this is the next
	}
	r.outcomes = append(r.outcomes, outcome{Error: &failure{Kind: overBudget}})
	o, _ := r.observe() // the output of a call that is stopped is not compared
	o.Restart = true
	send("observation", o)
	os.Exit(0)
}

// observe returns what the current input has done, and leaves the meter and the output file empty for the next.
func (r *runner) observe() (observation, error) {
	o := observation{Outcomes: r.outcomes, Signal: takeSignal()}
	// Most inputs print nothing, which one system call shows.
	size, err := r.printed.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return o, err
	}
	data := make([]byte, min(size, r.request.Limits.Output+1))
	n, _ := r.printed.ReadAt(data, 0) // it is short only if the code has truncated the file
	o.Effects = []effect{{Kind: "stdout", Data: data[:n]}}
	return o, r.printed.Truncate(0)
}
