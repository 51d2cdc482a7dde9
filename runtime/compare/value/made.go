package value

// This file holds the values that a driver cannot be given as data: objects, which a side makes by calling
// its own code, and callbacks, which the host answers.

import (
	"math/big"
	"strconv"
)

// The keys under which a Call of a method has its receiver, after its arguments.
const (
	// On says that the Call stands for the method's result.
	On = "$on"
	// After says that it stands for the receiver, once the method has been called.
	After = "$after"
)

// OfResult returns the value that stands for the object that an input's call at some step has made.
func OfResult(step int) Value {
	return Value{Kind: Result, Text: strconv.Itoa(step)}
}

// Index returns the ID of a Call's callable, or the step of a Result. It is -1 if that is not known.
func (v Value) Index() int {
	n, err := strconv.Atoi(v.Text)
	if err != nil {
		return -1
	}
	return n
}

// Receiver divides a Call into its receiver, the key of that, and its arguments. The key is "" if it has none.
func (v Value) Receiver() (receiver Value, key string, args []Value) {
	last := len(v.Keys) - 1
	if last < 0 || v.Keys[last].Text != On && v.Keys[last].Text != After {
		return Value{}, "", v.Items
	}
	return v.Items[last], v.Keys[last].Text, v.Items[:last]
}

// The marks that a Callback may have as its Name. Its Items are then the ranks that it gives to what it compares.
const (
	// Comparator marks one that returns -1, 0 or 1.
	Comparator = "comparator"
	// Less marks one that reports whether its first argument comes before its second.
	Less = "less"
)

// OfCallback returns a Callback that looks at so many arguments, or at all if that is negative.
// It gives its results in turn, and the same one again for arguments that it has had before.
func OfCallback(arguments int, results ...Value) Value {
	v := Value{Kind: Callback, Items: results}
	if arguments >= 0 {
		v.Int = big.NewInt(int64(arguments))
	}
	return v
}
