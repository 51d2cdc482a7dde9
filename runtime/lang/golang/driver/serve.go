//go:build go1.21

package driver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
)

// A Package is what the generated registry hands over of the package under test.
type Package struct {
	Name      string
	Callables []Callable
	// Constants holds those that are declared with a type, by name.
	Constants map[string]any
	// HasState says that the code changes package-level variables, which a call that is stopped may leave broken.
	HasState bool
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
	Steps    int64 `json:"steps"`
	Output   int64 `json:"output"`
	Depth    int   `json:"depth"`
	Operands int   `json:"operands"`
	Keys     int   `json:"keys"`
}

type input struct {
	Calls  []call                     `json:"calls"`
	World  map[string]json.RawMessage `json:"world"`
	Mutant int                        `json:"mutant"`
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
	Restart  bool      `json:"restart,omitempty"`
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
	r, err := newRunner(printed)
	for err == nil {
		err = r.answerRequest()
	}
	return err
}

// receive reads the host's next line.
func receive(into any) error {
	line, err := fromHost.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}
