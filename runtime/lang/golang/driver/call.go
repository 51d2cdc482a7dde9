//go:build go1.21

package driver

import (
	"reflect"
	"slices"
)

// An outcome is how one call ended. See the protocol's type of that name.
type outcome struct {
	Value    wire     `json:"value,omitempty"`
	Void     bool     `json:"void,omitempty"`
	Self     bool     `json:"self,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	Args     []wire   `json:"args,omitempty"`
	Error    *failure `json:"error,omitempty"`
	Literals []string `json:"literals,omitempty"`
	Results  []string `json:"results,omitempty"`
	Source   *source  `json:"source,omitempty"`
}

// An invocation is one call in progress.
type invocation struct {
	callable *callable
	call     call
	request  *request
	scope    *scope
	// isLast says that it is the last call of its input.
	isLast bool

	// receiver is nil unless the callable is a member.
	receiver *object
	// hasBegun says that the callable has been entered, so that a panic is not the driver's own.
	hasBegun bool
	outcome  outcome
	kept     object
}

// isKept reports whether later calls use the result, which is then not reported.
func (c *invocation) isKept() bool {
	return c.call.Keep || c.callable.role == constructorRole
}

// run makes the call and fills in its outcome.
func (c *invocation) run() {
	defer c.recoverFailure()
	all := c.decodeArguments()
	args := all[len(all)-len(c.callable.params):]
	before := c.encodeArguments(args)
	wantsSource := c.request.Detail == "source"
	if wantsSource {
		c.outcome.Source = c.describe()
		c.outcome.Literals = c.argumentLiterals(args)
	}

	c.hasBegun = true
	results := c.callable.invoke(all)

	if wantsSource {
		c.noteResultLiterals(results)
	}
	results, err := c.callable.splitError(results)
	switch {
	case err != nil:
		c.outcome.Error = returnedError(err)
		return
	case c.isKept():
		c.keep(results)
	default:
		c.report(results)
	}
	c.outcome.Args = changedArguments(before, c.encodeArguments(args))
	if wantsSource {
		c.noteChanges(args)
	}
}

// decodeArguments returns any receiver, and then a value for each parameter.
func (c *invocation) decodeArguments() []reflect.Value {
	if c.callable.invoke == nil || len(c.call.Args) > len(c.callable.params) {
		panic(mismatch("%s cannot be called so", c.callable.Name))
	}
	all := make([]reflect.Value, 0, len(c.callable.params)+1)
	if c.callable.receiver != nil {
		c.receiver = c.findReceiver()
		receiver, fits := c.receiver.as(c.callable.receiver)
		if !fits || !c.callable.accepts(c.receiver) {
			panic(mismatch("it is a member of another type"))
		}
		all = append(all, receiver)
	}
	d := decoder{scope: c.scope, readsJSON: c.callable.pkg.ReadsJSON, maxDepth: c.request.Limits.Depth}
	for i, t := range c.callable.params {
		if w := c.argument(i); c.callable.isLiteral && isLeftOut(w, t) {
			all = append(all, reflect.Value{})
		} else {
			all = append(all, d.decode(w, t))
		}
	}
	return all
}

func (c *invocation) argument(index int) wire {
	if index >= len(c.call.Args) {
		return absent
	}
	return c.call.Args[index]
}

func (c *invocation) keep(results []reflect.Value) {
	if isNoResult(results) {
		c.outcome.Error = &failure{Kind: returned, Message: "it has no result"}
		return
	}
	c.kept = newObject(results[0], c.callable)
	c.kept.source = c.sourceOfCall()
	c.outcome.Value = null
	c.outcome.Void = true
	c.outcome.Self = c.isReceiver(results[0])
}

func (c *invocation) report(results []reflect.Value) {
	c.outcome.Void = len(results) == 0
	c.outcome.Multiple = len(results) > 1
	c.outcome.Self = len(results) == 1 && c.isReceiver(results[0])
	if c.outcome.Self && !c.isLast {
		c.outcome.Value = null
		return
	}
	e := encoder{maxDepth: c.request.Limits.Depth, maxBytes: c.request.Limits.Output, drains: true}
	if c.isLast {
		e.getters = c.request.Getters
	}
	c.outcome.Value = e.encodeResults(results, 0)
}

// isReceiver reports whether a result is the object that a method was called on.
func (c *invocation) isReceiver(result reflect.Value) bool {
	if c.callable.role != methodRole {
		return false
	}
	result = dynamic(result)
	return result.Kind() == reflect.Pointer && result.Equal(c.receiver.pointer)
}

// encodeArguments returns the arguments as they are now, with nil for each that a call cannot change.
// It returns nil if it can change none.
func (c *invocation) encodeArguments(args []reflect.Value) []wire {
	if !slices.ContainsFunc(args, canChange) {
		return nil
	}
	e := encoder{maxDepth: c.request.Limits.Depth, streams: c.scope.buffers}
	encoded := make([]wire, len(args))
	for i, arg := range args {
		if canChange(arg) {
			encoded[i] = e.encode(arg, 0)
		}
	}
	return encoded
}

func canChange(arg reflect.Value) bool {
	isCopied := arg.Kind() == reflect.String || arg.Kind() == reflect.Bool || arg.CanInt() || arg.CanFloat()
	return arg.IsValid() && !isCopied
}

// changedArguments returns after with "absent" for each argument that is as before, or nil if all are.
func changedArguments(before, after []wire) []wire {
	hasChanged := false
	for i := range after {
		if after[i] == nil || reflect.DeepEqual(before[i], after[i]) {
			after[i] = absent
		} else {
			hasChanged = true
		}
	}
	if !hasChanged {
		return nil
	}
	return after
}

// recoverFailure is deferred, and turns a panic into the outcome's error.
func (c *invocation) recoverFailure() {
	switch p := recover().(type) {
	case nil:
	case *failure:
		c.outcome.Error = p
	case budgetExceeded:
		c.outcome.Error = &failure{Kind: overBudget}
	default:
		if !c.hasBegun {
			panic(p)
		}
		c.outcome.Error = panicFailure(p)
		if c.scope.hasChannel && isUseOfClosedChannel(p) {
			c.outcome.Error = mismatch("it takes a channel to write to")
		}
	}
}
