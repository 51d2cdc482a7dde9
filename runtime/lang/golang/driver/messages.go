//go:build go1.21

// Package driver is compiled into the Go side of a comparison, where it speaks docs/driver-protocol.md.
//
// It is copied into the user's module, so it imports only the standard library. The build line of each file
// lets it use Go 1.21 in a module whose go.mod is older, and keeps it from using anything newer.
//
// A program gets only the files that programSources lists in ../build.go, which must therefore build without the rest.
package driver

import (
	"encoding/json"
	"os"
)

// The descriptors on which the host talks to a driver.
const (
	requestDescriptor = 3
	messageDescriptor = 4
)

var messages = os.NewFile(messageDescriptor, "messages")

// send writes one message, such as an "observation". Any goroutine may call it.
func send(name string, content any) {
	text, _ := json.Marshal(content) // messages hold nothing that JSON cannot
	line := make([]byte, 0, len(name)+len(text)+len(`{"":}\n`))
	line = append(line, `{"`+name+`":`...)
	line = append(line, text...)
	line = append(line, "}\n"...)
	_, _ = messages.Write(line) // a host that has gone also kills this process
}

type limits struct {
	Steps    int64 `json:"steps"`
	Output   int64 `json:"output"`
	Depth    int   `json:"depth"`
	Operands int   `json:"operands"`
	Keys     int   `json:"keys"`
}

type effect struct {
	Kind string `json:"kind"`
	Data []byte `json:"data"`
}

// A signal is what the meter has seen.
type signal struct {
	Branches  []int64   `json:"branches,omitempty"`
	Distances []float64 `json:"distances,omitempty"`
	Operands  [][]any   `json:"operands,omitempty"`
	Overflow  bool      `json:"overflow,omitempty"`
	Wrapped   bool      `json:"wrapped,omitempty"`
	Steps     int64     `json:"steps,omitempty"`
	Uses      []use     `json:"uses,omitempty"`
	Slept     float64   `json:"slept,omitempty"`
}

func (s signal) isEmpty() bool {
	hasLists := len(s.Branches) > 0 || len(s.Distances) > 0 || len(s.Operands) > 0 || len(s.Uses) > 0
	return !hasLists && !s.Overflow && !s.Wrapped && s.Slept == 0
}

// A failure says why a call or a program gave no value.
type failure struct {
	Kind    string   `json:"kind"`
	Type    string   `json:"type,omitempty"`
	Also    []string `json:"also,omitempty"`
	Message string   `json:"message"`
}

// The kinds of failure.
const (
	raised          = "raised"
	returned        = "returned"
	unexpected      = "unexpected"
	nullDereference = "null"
	overBudget      = "budget"
	typeMismatch    = "mismatch"
	outOfRange      = "range"
)
