package value

// This file holds the values that a driver cannot be given as data: objects, which a side makes by calling
// its own code, and callbacks, which the host answers.

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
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

// The users' forms are these. A Call that has been read has no ID, and may have its first arguments under Args.
//
//	{"$call": "Span.shift", "n": 2, "$on": {"$call": "Span", "$args": [1, 5]}}
//	{"$callback": [1, {"$failure": true}], "arguments": 1}  {"$comparator": [2, 1]}  {"$writer": true}
//	{"$result": 0}
const (
	callTag      = "$call"
	resultTag    = "$result"
	callbackTag  = "$callback"
	argumentsKey = "arguments"
	// Args is the key of the arguments that are given by position.
	Args = "$args"
)

func (p *printer) call(v Value) {
	if p.isForReader {
		p.source(v)
		return
	}
	object := OfField(callTag, OfString(v.Name))
	for i, item := range v.Items {
		if !item.Is(Absent) {
			object = object.With(v.Keys[i], item)
		}
	}
	p.object(object.Keys, object.Items)
}

// source writes a Call as `Span(1, 5).shift(2)`, or as `(Bag(); add(1))` if it stands for its receiver.
func (p *printer) source(v Value) {
	receiver, key, args := v.Receiver()
	name := v.Name
	if key != "" {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	switch key {
	case On:
		p.value(receiver)
		p.write(".")
	case After:
		p.write("(")
		p.value(receiver)
		p.write("; ")
		defer p.write(")")
	}
	p.write(name + "(")
	separator := ""
	for i, arg := range args {
		if arg.Is(Absent) {
			continue
		}
		p.write(separator)
		separator = ", "
		if slices.ContainsFunc(args[:i], func(earlier Value) bool { return earlier.Is(Absent) }) {
			p.write(v.Keys[i].Text + "=")
		}
		p.value(arg)
	}
	p.write(")")
}

func (p *printer) result(v Value) {
	if p.isForReader {
		p.write("it")
		return
	}
	p.tagged(resultTag, OfInt(int64(v.Index())))
}

func (p *printer) callback(v Value) {
	object := OfField("$"+cmp.Or(v.Name, string(Callback)), OfList(v.Items...))
	if v.Int != nil && !p.isForReader {
		object = object.WithField(argumentsKey, Value{Kind: Int, Int: v.Int})
	}
	p.object(object.Keys, object.Items)
}

func untagMade(object Value) (Value, bool) {
	tag := object.Keys[0].Text
	content := object.Items[0]
	if tag == callTag {
		v := object.Without(0, 1)
		v.Kind = Call
		v.Name = content.Text
		return v, content.Is(String)
	}
	v := Value{Kind: Callback, Items: content.Items, Int: object.Field(argumentsKey).Int}
	if tag != callbackTag {
		v.Name = tag[1:]
	}
	return v, content.Is(List) && (v.Int == nil || v.Int.IsInt64() && v.Int.Sign() >= 0)
}
