//go:build go1.21

package driver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
)

// A Package is what the generated registry hands over of the package under test.
type Package struct {
	Name      string
	Callables []Callable
	// Constants holds those that are declared with a type, by name.
	Constants map[string]any
}

// A Callable is something of the package's that can be called. See the protocol's type of that name.
type Callable struct {
	Role          string
	Class         string
	Name          string
	Params        []string
	Public        bool
	Problem       string
	TypeArguments string
	// Func is nil if there is a Problem. For a method, it is a method expression.
	Func any
}

// The roles that the driver treats specially.
const (
	constructorRole = "constructor"
	methodRole      = "method"
	fieldRole       = "field"
)

type request struct {
	Limits limits  `json:"limits"`
	Detail string  `json:"detail"`
	Inputs []input `json:"inputs"`
}

type limits struct {
	Steps  int64 `json:"steps"`
	Output int64 `json:"output"`
	Depth  int   `json:"depth"`
}

type input struct {
	Calls []call                     `json:"calls"`
	World map[string]json.RawMessage `json:"world"`
}

type call struct {
	ID       int    `json:"id"`
	Receiver *int   `json:"receiver"`
	Args     []wire `json:"args"`
}

type observation struct {
	Outcomes []outcome `json:"outcomes"`
	Effects  []effect  `json:"effects,omitempty"`
	Signal   signal    `json:"signal"`
}

type effect struct {
	Kind string `json:"kind"`
	Data []byte `json:"data"`
}

// maxStack is lower than Go's own limit, so that endless recursion ends soon.
const maxStack = 128 << 20

var (
	// tested is the package under test.
	tested   Package
	fromHost *bufio.Reader
)

// Serve answers the host's requests about a package, and never returns.
func Serve(pkg Package) {
	debug.SetMaxStack(maxStack)
	tested = pkg
	fromHost = bufio.NewReader(os.NewFile(requestDescriptor, "requests"))
	send("bug", serve().Error())
	os.Exit(0)
}

// serve returns why it cannot go on. A panic of the code under test is an outcome, and no such reason.
func serve() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	printed, err := os.OpenFile(os.Getenv("VOUCH_STDOUT"), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	learnEnums(tested.Constants)
	tested.Callables = append(tested.Callables, fieldGetters(tested.Callables)...)
	send("api", map[string]any{"callables": describeAll(tested.Callables)})
	// The host ignores signals until it has the API, so the lines that ran during initialization are sent again.
	if lines := reachedLines(); lines != nil {
		send("signal", signal{Lines: lines})
	}
	for {
		var r request
		if err := receive(&r); err != nil {
			return err
		}
		for _, in := range r.Inputs {
			o, err := r.observe(in, printed)
			if err != nil {
				return err
			}
			send("observation", o)
		}
	}
}

// receive reads the host's next line.
func receive(into any) error {
	line, err := fromHost.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

// observe runs one input. Printed is the file behind the code's standard output.
func (r *request) observe(in input, printed *os.File) (observation, error) {
	var o observation
	for key := range in.World {
		if key != "stdin" && key != "argv" {
			return o, fmt.Errorf("the world has the unknown key %q", key)
		}
	}
	if err := printed.Truncate(0); err != nil {
		return o, err
	}
	o.Outcomes, o.Signal.Steps = r.makeCalls(in.Calls)
	data, err := io.ReadAll(io.NewSectionReader(printed, 0, r.Limits.Output+1))
	if len(data) > 0 {
		o.Effects = []effect{{Kind: "stdout", Data: data}}
	}
	return o, err
}

// makeCalls returns the outcomes of calls, and the steps of the longest, because the budget is for each call.
func (r *request) makeCalls(calls []call) (outcomes []outcome, mostSteps int64) {
	objects := make([]reflect.Value, len(calls))
	for i, c := range calls {
		invocation := invocation{callable: tested.Callables[c.ID], request: r}
		if c.Receiver != nil {
			invocation.object = objects[*c.Receiver]
		}
		startMeter(r.Limits.Steps)
		invocation.run(c.Args)
		mostSteps = max(mostSteps, steps.Load())
		outcomes = append(outcomes, invocation.outcome)
		objects[i] = invocation.object
		if invocation.isConstructor() && invocation.outcome.Error != nil {
			break
		}
	}
	return outcomes, mostSteps
}
