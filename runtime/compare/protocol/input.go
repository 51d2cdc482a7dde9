package protocol

import (
	"vouch/runtime/compare/value"
)

// An Input is one thing that a side is given. With no calls, the side is run as a program.
type Input struct {
	Calls []Call
	World World
	// Mutant, if set, is the site that is switched on for this input.
	Mutant *int
	// Earlier holds the calls that the opposite side made of the input's callbacks, which get the same results here.
	Earlier []CallbackCall
}

// A Call is one use of a callable.
type Call struct {
	Callable *Callable
	// Receiver is the object that a member is used on: a [value.Result] or a [value.Call]. If it is
	// Absent, that is the object that the process has made once with the callable's Shared constructor.
	Receiver value.Value
	// Args has one value for each of the callable's Params. One that is left out is Absent.
	// They may hold values of the kinds Result and Call at any depth.
	Args []value.Value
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
	// Name is that of a function, of a class if New is set, of a method if Object is, or else "Class.function".
	Name string `json:"name"`
	// Module is that of the callable, as in the API.
	Module string `json:"module"`
	// New says that it made an object of the class Name.
	New bool `json:"new"`
	// Object identifies the object that was made or called. It is 0 for a function.
	Object int64 `json:"object"`
	// Result identifies the object that it returned, if that is a new one of a class of the project.
	Result int64 `json:"result"`
	// Test names the test that made the call itself, if the recorder can tell.
	Test string `json:"test"`
	// An object with an identity is a [value.Result] with that among the arguments.
	Positional value.Value `json:"positional"` // a List
	Named      value.Value `json:"named"`      // a Map
}
