package protocol

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"vouch/runtime/compare/value"
)

// An Input is one thing that a side is given. With no calls, the side is run as a program.
type Input struct {
	Calls []Call `json:"calls,omitempty"`
	World World  `json:"world,omitzero"`
	// Mutant, if set, is the site that is switched on for this input.
	Mutant *int `json:"mutant,omitempty"`
}

// A World is what the code finds around it.
type World struct {
	Stdin []byte   `json:"stdin,omitempty"`
	Argv  []string `json:"argv,omitempty"`
}

// A Call is one use of a callable.
type Call struct {
	Callable *Callable
	// Receiver is the index of the earlier call, of a constructor, whose result a method or a field is used on.
	// If it is nil, the driver makes an object of the class without arguments.
	Receiver *int
	// Args has one value for each of the callable's Params. One that is left out is Absent.
	Args []value.Value
}

// MarshalJSON returns the form that a driver reads. It is written out, since a search spends much of its time here.
func (c Call) MarshalJSON() ([]byte, error) {
	const usualSize = 128
	out := append(make([]byte, 0, usualSize), `{"id":`...)
	out = strconv.AppendInt(out, int64(c.Callable.ID), 10)
	if c.Receiver != nil {
		out = append(out, `,"receiver":`...)
		out = strconv.AppendInt(out, int64(*c.Receiver), 10)
	}
	// The host may have added parameters to a callable that takes keywords, so their names are sent too.
	out = append(out, `,"names":[`...)
	for i, param := range c.Callable.Params {
		out, _ = jsontext.AppendQuote(afterComma(out, i), param.Name) // it has replaced any bytes that are not UTF-8
	}
	out = append(out, `],"args":[`...)
	for i, arg := range c.Args {
		out = arg.AppendWire(afterComma(out, i))
	}
	return append(out, "]}"...), nil
}

// afterComma returns a buffer to which the i'th element of an array can be appended.
func afterComma(out []byte, i int) []byte {
	if i == 0 {
		return out
	}
	return append(out, ',')
}

// ProgramInput returns the input that runs a program.
func ProgramInput(stdin string, argv ...string) Input {
	return Input{World: World{Stdin: []byte(stdin), Argv: argv}}
}

// IsProgram reports whether the input runs a program.
func (in Input) IsProgram() bool {
	return len(in.Calls) == 0
}

// A RecordedCall is a call that a project's own tests made. A recording has one on each line, as JSON.
type RecordedCall struct {
	Name string `json:"name"`
	// New says that it made an object of the class Name.
	New bool `json:"new"`
	// Object identifies the object that was made or called. It is 0 for a function.
	Object     int64       `json:"object"`
	Positional value.Value `json:"positional"` // a List
	Named      value.Value `json:"named"`      // a Map
}
