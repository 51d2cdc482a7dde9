package protocol

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

// An Observation is what one side did with one input.
type Observation struct {
	// Outcomes has one for each call that was made. They end early if an object is not made. A program has one.
	Outcomes []Outcome `json:"outcomes"`
	Effects  []Effect  `json:"effects"`
	Signal   Signal    `json:"signal"`
	// Status is a program's exit status.
	Status int `json:"status"`
	// Trace holds the calls that were made inside the code, if WithTrace was asked for.
	Trace []InnerCall `json:"trace"`
	// Listener is set if the input has started a service.
	Listener *Listener `json:"listener"`

	// Sent holds the HTTP requests that the code has sent, in order.
	Sent []SentRequest `json:"-"`
	// Load holds what a service that has not started has said.
	Load *LoadError `json:"-"`
	// Callbacks holds the calls that were made of the input's callbacks, in order.
	Callbacks []CallbackCall `json:"-"`
	// InFolder says that the input was run in a folder of its own.
	InFolder bool `json:"-"`
	// Fault, if set, says why there are no outcomes.
	Fault *Fault        `json:"-"`
	Took  time.Duration `json:"-"`
	// Work is how many trivial inputs cost as much as this one. It comes from counts, and is the same on any machine.
	Work float64 `json:"-"`
}

// HasFailed reports whether a call or a program has ended in an error.
func (o Observation) HasFailed() bool {
	isError := func(outcome Outcome) bool { return outcome.Error != nil }
	return o.Status != 0 || slices.ContainsFunc(o.Outcomes, isError)
}

// Stdout returns what the input printed.
func (o Observation) Stdout() string {
	var printed strings.Builder
	for _, effect := range o.Effects {
		if effect.Kind == Stdout {
			printed.Write(effect.Data)
		}
	}
	return printed.String()
}

// An Outcome is how one call ended.
type Outcome struct {
	Value value.Value `json:"value"`
	// Void says that the function has no result.
	Void bool `json:"void"`
	// Self says that the method has returned its receiver. Only an input's last call then has a Value.
	Self bool `json:"self"`
	// Multiple says that Value is a tuple of the function's several results.
	Multiple bool `json:"multiple"`
	// Args holds the arguments that the call changed, and Absent for the others. It is nil if none changed.
	Args  []value.Value `json:"args"`
	Error *Error        `json:"error"`

	// Literals and Results are the arguments and results as source code, if WithSource was asked for.
	Literals []string `json:"literals"`
	Results  []string `json:"results"`
	// Source, if the driver gives it with those, holds what else a test can say of the call.
	Source *Source `json:"source"`
}

// A Source describes a call for a test. All of it is source code, with a zero byte in what cannot be written.
type Source struct {
	// ParameterTypes and ResultTypes are the declared ones. That of a variadic parameter begins with "...".
	ParameterTypes []string `json:"parameterTypes"`
	ResultTypes    []string `json:"resultTypes"`
	// Receiver is the call that has made the object on which a member is used, if nothing has used that since.
	Receiver string `json:"receiver"`
	// Changed holds each argument as it is after the call, or "" if it is as before.
	Changed []string `json:"changed"`
	// Views take the place of the literal of a result that has none.
	Views []View `json:"views"`
	// Sentinel is a variable that the call's error matches, and ErrorType a type by which it can be caught.
	Sentinel  string `json:"sentinel"`
	ErrorType string `json:"errorType"`
}

// A View is what a field or a getter shows of a result.
type View struct {
	Member string `json:"member"` // what follows the dot
	Type   string `json:"type"`
	Value  string `json:"value"`
}

// FailedWith reports whether the call ended in an error of one of the kinds.
func (o Outcome) FailedWith(kinds ...ErrorKind) bool {
	return o.Error != nil && slices.Contains(kinds, o.Error.Kind)
}

// An Error is a call that gave no value. Verdicts rest on its Kind; the Message is only shown.
type Error struct {
	Kind ErrorKind `json:"kind"`
	// Type is the language's own name for the error, such as ValueError, if it has one.
	Type string `json:"type"`
	// Also holds the other names by which a caller can catch it: those of its base classes, or of what it wraps.
	Also    []string `json:"also"`
	Message string   `json:"message"`
}

// An ErrorKind classifies an Error in the same way for every language.
type ErrorKind string

// The kinds with which the code itself can fail.
const (
	// Raised is an exception or a panic that the project's own code makes on purpose.
	Raised ErrorKind = "raised"
	// Returned is an error that the function returns as a value.
	Returned ErrorKind = "returned"
	// Exited is a function that ends the process.
	Exited ErrorKind = "exited"
	// Refused is a library's way to say that a value is not valid, as when a number or a date does not parse.
	Refused ErrorKind = "refused"
	// Unexpected is any other error that the language or a library raises, such as an index out of range.
	Unexpected ErrorKind = "unexpected"
	// NullDereference is the unexpected error of using a null reference.
	NullDereference ErrorKind = "null"
)

// The kinds that say that the call was not made, or not finished.
const (
	// OverBudget is a call that was stopped at its limit of steps or memory.
	OverBudget ErrorKind = "budget"
	// TypeMismatch is an argument that cannot be converted to its parameter's type.
	TypeMismatch ErrorKind = "mismatch"
	// OutOfRange is a number of the right kind that is too large or too small for its parameter's type.
	OutOfRange ErrorKind = "range"
)

var errorKinds = []ErrorKind{
	Raised, Returned, Exited, Refused, Unexpected, NullDereference, OverBudget, TypeMismatch, OutOfRange,
}

// UnmarshalText refuses a kind that is not known, on which no verdict could rest.
func (k *ErrorKind) UnmarshalText(text []byte) error {
	*k = ErrorKind(text)
	if !slices.Contains(errorKinds, *k) {
		return fmt.Errorf("unknown kind of error %q", text)
	}
	return nil
}

// An Effect is something that the code did besides returning.
type Effect struct {
	Kind EffectKind `json:"kind"`
	Data []byte     `json:"data"`
	// Name is the path of a file within the input's folder, and Mode its permissions.
	Name string      `json:"-"`
	Mode fs.FileMode `json:"-"`
}

// An EffectKind says what an Effect is.
type EffectKind string

// The kinds of effect.
const (
	// Stdout is the effect of printing.
	Stdout EffectKind = "stdout"
	// Written is what one of the input's writers holds at its end.
	Written EffectKind = "written"
	// Response is a service's answer to a request, as it was sent.
	Response EffectKind = "response"
	// File is a file that has been made or changed, or a new empty folder. The host finds those.
	File EffectKind = "file"
	// Removed is one that is gone.
	Removed EffectKind = "removed"
)

// An InnerCall is a call that the code made of one of its project's functions.
type InnerCall struct {
	File  string        `json:"file"` // empty if it is the side's own
	Name  string        `json:"name"`
	Depth int           `json:"depth"`
	Args  []value.Value `json:"args"` // one for each parameter
}

// A Fault is an input that the process did not survive.
type Fault struct {
	Kind FaultKind
	// Message is a sentence about the side, such as "it does not end". It is only shown.
	Message string
}

// A FaultKind classifies a Fault.
type FaultKind int

// The kinds of fault.
const (
	Crashed  FaultKind = iota // it died, or was killed for the memory or the processes that it took
	TimedOut                  // it did not end within Options.Timeout
	Flooded                   // it printed or returned more than MaxOutput
)
