//go:build go1.21

package driver

// This file runs a program as a service. See "Services" in docs/driver-protocol.md.
//
// The program keeps the main goroutine, and starts as it always does. Another goroutine waits until it listens, and
// then passes it the host's requests. That one holds hostLock between inputs, so an HTTP request that the service
// sends in the background waits for the next input.

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"os"
	"runtime"
	"time"
)

// maxSettlingRounds bounds the wait for goroutines that keep sending HTTP requests after the response.
const maxSettlingRounds = 20

// A serviceRequest is a line from the host, which has one input.
type serviceRequest struct {
	Limits limits `json:"limits"`
	Detail string `json:"detail"`
	Inputs [1]struct {
		World  serviceWorld `json:"world"`
		Mutant int          `json:"mutant"`
	} `json:"inputs"`
}

type serviceWorld struct {
	Argv    []string `json:"argv"`
	Stdin   []byte   `json:"stdin"` // which the host has already put behind descriptor 0
	Now     int64    `json:"now"`
	Request []byte   `json:"request"`
}

// UnmarshalJSON rejects a key that the driver does not know.
func (w *serviceWorld) UnmarshalJSON(text []byte) error {
	type plain serviceWorld
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*plain)(w))
}

type serviceObservation struct {
	Outcomes []map[string]bool `json:"outcomes"`
	Effects  []effect          `json:"effects,omitempty"`
	Listener map[string]int    `json:"listener,omitempty"`
	Signal   signal            `json:"signal"`
}

// StartService returns when the host has asked for the program to start. It must be called while this package is
// initialised, which is before any of the project's code reads its arguments.
func StartService() {
	// With one thread, all that a handler has woken runs before the driver goes on, and no count is lost.
	runtime.GOMAXPROCS(1)
	isService = true
	isIdle = true // so sleeping takes real time
	isLoading = false
	isHostListening = true
	send("api", struct{}{})
	hostLock.Lock()
	world, _ := beginServiceInput()
	os.Args = append(os.Args[:1:1], world.Argv...)
	go runService(os.Getenv(portVariable))
}

func runService(wantedPort string) {
	address := awaitListener(wantedPort)
	discardOutput()
	endServiceInput(serviceObservation{Listener: map[string]int{"port": address.Port}}, 0)
	for {
		world, bounds := beginServiceInput()
		goroutines := runtime.NumGoroutine()
		response := effect{Kind: "response", Data: relay(address, world.Request, bounds.Output+1)}
		endServiceInput(serviceObservation{Effects: []effect{response}}, goroutines)
	}
}

// beginServiceInput waits for the next input, sets up its world, and releases hostLock.
func beginServiceInput() (serviceWorld, limits) {
	defer hostLock.Unlock()
	var r serviceRequest
	if err := receive(&r); err != nil {
		giveUp(err)
	}
	in := r.Inputs[0]
	if in.World.Now == 0 {
		in.World.Now = defaultNow
	}
	takeSignal() // what has happened between two inputs belongs to neither
	operandLimits.evaluations = r.Limits.Operands
	operandLimits.keys = r.Limits.Keys
	wantsOperands = r.Detail == "operands"
	activeMutant = in.Mutant
	worldLock.Lock()
	defer worldLock.Unlock()
	uses = uses[:0]
	clock = timeline{now: time.UnixMilli(in.World.Now)}
	return in.World, r.Limits
}

// endServiceInput takes hostLock and reports an input. It is given the number of goroutines before that input.
func endServiceInput(o serviceObservation, goroutines int) {
	settle(goroutines)
	hostLock.Lock()
	activeMutant = 0
	o.Outcomes = []map[string]bool{{"void": true}}
	o.Signal = takeSignal()
	send("observation", o)
}

// settle lets the work that an input has left to other goroutines, as by "go notify()", count for that input.
func settle(goroutines int) {
	for round := 0; round < maxSettlingRounds; round++ {
		before := countExchanges()
		runtime.Gosched()
		if runtime.NumGoroutine() > goroutines {
			time.Sleep(moment)
		}
		if countExchanges() == before {
			return
		}
	}
}

// countExchanges waits for any exchange that is under way, and returns how many there have been.
func countExchanges() int {
	hostLock.Lock()
	defer hostLock.Unlock()
	return exchanges
}

// relay sends a request on a new connection, and returns what comes back, up to a limit. Errors are the
// service's doing, as when it has stopped listening or resets the connection, and show in what is missing.
func relay(address *net.TCPAddr, request []byte, limit int64) []byte {
	connection, err := net.DialTCP("tcp", nil, address)
	if err != nil {
		return nil
	}
	defer connection.Close()
	// A service may answer before it has read all of a large request.
	go func() { _, _ = connection.Write(request) }()
	response, _ := io.ReadAll(io.LimitReader(connection, limit))
	return response
}

// replacedOutput keeps descriptor 1 from being closed as garbage, and then reused.
var replacedOutput os.File

// discardOutput keeps the service's log from filling the output file, whose size is limited.
func discardOutput() {
	sink, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		giveUp(err)
	}
	// The file is changed in place, because loggers already hold the pointer.
	replacedOutput = *os.Stdout
	*os.Stdout = *sink
	_ = replacedOutput.Truncate(0) // it fails only if the code has closed its output
}
