//go:build go1.21

package driver

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
)

type request struct {
	Limits  limits   `json:"limits"`
	Detail  string   `json:"detail"`
	Getters []getter `json:"getters"`
	Inputs  []input  `json:"inputs"`
}

// A getter is a member whose result is reported as one more field of its objects.
type getter struct {
	ID  int    `json:"id"`
	Key string `json:"key"`
}

type input struct {
	Calls  []call                     `json:"calls"`
	World  map[string]json.RawMessage `json:"world"`
	Mutant int                        `json:"mutant"`
}

type call struct {
	ID          int    `json:"id"`
	Receiver    *int   `json:"receiver"`
	Constructor *int   `json:"constructor"`
	Keep        bool   `json:"keep"`
	Args        []wire `json:"args"`
}

type observation struct {
	Outcomes []outcome `json:"outcomes"`
	Effects  []effect  `json:"effects,omitempty"`
	Signal   signal    `json:"signal"`
	Restart  bool      `json:"restart,omitempty"`
}

// maxStack is lower than Go's own limit, so that endless recursion ends soon.
const maxStack = 128 << 20

var (
	// tested is the code under test.
	tested Side
	// stdoutPath is read before the code under test loads, which may clear the environment.
	stdoutPath = os.Getenv("VOUCH_STDOUT")
)

// Serve answers the host's requests about the packages that are registered, and never returns.
func Serve(side Side) {
	debug.SetMaxStack(maxStack)
	tested = side
	giveUp(serve())
}

// serve returns why it cannot go on. A panic of the code under test is an outcome, and no such reason.
func serve() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	printed, err := os.OpenFile(stdoutPath, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	learnEnums()
	learnClasses()
	learnStubs()
	learnCallables()
	learnCursors()
	learnSentinels()
	send("api", map[string]any{
		"callables": describeAll(),
		"errors":    errorNames(),
		"unloaded":  tested.Unloaded,
		"uses":      endLoading(),
	})
	r, err := newRunner(printed)
	for err == nil {
		err = r.answerRequest()
	}
	return err
}
