//go:build go1.21

package driver

import (
	"errors"
	"reflect"
	"runtime"
	"sync"
)

// An outcome is how one call ended. See the protocol's type of that name.
type outcome struct {
	Value    wire     `json:"value,omitempty"`
	Void     bool     `json:"void,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	Args     []wire   `json:"args,omitempty"`
	Error    *failure `json:"error,omitempty"`
	Literals []string `json:"literals,omitempty"`
	Results  []string `json:"results,omitempty"`
}

// An invocation is one call in progress.
type invocation struct {
	callable Callable
	request  *request
	// object is a pointer to the receiver, or to what a constructor has made.
	object reflect.Value
	// hasBegun says that the callable has been entered, so that a panic is not the driver's own.
	hasBegun bool
	outcome  outcome
}

func (c *invocation) isConstructor() bool {
	return c.callable.Role == constructorRole
}

// run makes the call and fills in its outcome.
func (c *invocation) run(encodedArgs []wire) {
	defer c.recoverFailure()
	fn := reflect.ValueOf(c.callable.Func)
	receiver := c.receiver(fn.Type())
	args := decodeArguments(fn.Type(), len(receiver), encodedArgs)
	before := c.encodeArguments(args)
	wantsSource := c.request.Detail == "source"
	if wantsSource {
		c.outcome.Literals = argumentLiterals(fn.Type(), args)
	}

	c.hasBegun = true
	results := invoke(fn, append(receiver, args...))

	if wantsSource {
		c.outcome.Results = c.resultLiterals(results)
	}
	results, err := splitError(results)
	if err != nil {
		c.outcome.Error = &failure{Kind: returned, Message: "error: " + err.Error()}
		return
	}
	c.setValue(results)
	c.outcome.Args = changedArguments(before, c.encodeArguments(args))
}

// receiver returns the arguments that come before a callable's parameters: its object, or none.
func (c *invocation) receiver(fn reflect.Type) []reflect.Value {
	if c.callable.Role != methodRole && c.callable.Role != fieldRole {
		return nil
	}
	if !c.object.IsValid() {
		c.object = reflect.New(fn.In(0).Elem())
	}
	if c.object.Type() != fn.In(0) {
		panic(mismatch("it is a method of another type"))
	}
	return []reflect.Value{c.object}
}

// invoke calls a function. If that is variadic, the last argument is a slice.
func invoke(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

// splitError takes a last result of type error away from the others.
func splitError(results []reflect.Value) ([]reflect.Value, error) {
	last := len(results) - 1
	if last < 0 || results[last].Type() != errorType {
		return results, nil
	}
	err, _ := results[last].Interface().(error)
	return results[:last], err
}

func (c *invocation) setValue(results []reflect.Value) {
	if c.isConstructor() {
		c.object = pointerTo(results[0])
		results = nil
	}
	encoder := encoder{maxDepth: c.request.Limits.Depth, drains: true}
	switch {
	case len(results) == 0 || c.isObject(results[0]): // a method may return its receiver, for chaining
		c.outcome.Value = wire{"null"}
		c.outcome.Void = true
	case len(results) == 1:
		c.outcome.Value = encoder.encode(results[0], 0)
	default:
		c.outcome.Value = encoder.appendAll(wire{"tuple"}, 0, results...)
		c.outcome.Multiple = true
	}
}

// isObject reports whether a result is the object that the call was made on.
func (c *invocation) isObject(result reflect.Value) bool {
	return c.object.IsValid() && result.Kind() == reflect.Pointer && result.Equal(c.object)
}

// encodeArguments returns the arguments as they are now, with nil for each that a call cannot change.
func (c *invocation) encodeArguments(args []reflect.Value) []wire {
	encoder := encoder{maxDepth: c.request.Limits.Depth}
	encoded := make([]wire, len(args))
	for i, arg := range args {
		isCopied := arg.Kind() == reflect.String || arg.Kind() == reflect.Bool || arg.CanInt() || arg.CanFloat()
		if !isCopied {
			encoded[i] = encoder.encode(arg, 0)
		}
	}
	return encoded
}

var absent = wire{"absent"}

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
		c.outcome.Error = &failure{Kind: panicKind(p), Message: panicMessage(p)}
	}
}

func panicKind(p any) string {
	err, isRuntimeError := p.(runtime.Error)
	switch {
	case !isRuntimeError:
		return raised
	case errors.Is(err, nilPointerError()):
		return nullDereference
	}
	return unexpected
}

// nilPointerError returns the runtime's error for the use of a nil pointer. It is not exported, so this provokes it.
var nilPointerError = sync.OnceValue(func() (err error) {
	defer func() { err, _ = recover().(error) }()
	var pointers [1]*error
	return *pointers[0]
})
