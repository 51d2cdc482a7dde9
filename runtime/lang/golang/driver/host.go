//go:build go1.21

package driver

// This file reads what the host sends: its requests, and its answers to the driver's questions.

import (
	"bufio"
	"encoding/json"
	"os"
	"sync"
)

var (
	fromHost = bufio.NewReader(os.NewFile(requestDescriptor, "requests"))

	// hostLock is held from a question to its answer, and guards isHostListening and exchanges.
	hostLock sync.Mutex
	// isHostListening says that an input is running. At other times, the host's next line is a request.
	isHostListening bool
	// exchanges counts the questions that have been answered.
	exchanges int
)

func setHostListening(isListening bool) {
	hostLock.Lock()
	defer hostLock.Unlock()
	isHostListening = isListening
}

// exchange sends a message and reads the answer, and reports whether it could. Any goroutine may call it.
func exchange(name string, content, answer any) bool {
	hostLock.Lock()
	defer hostLock.Unlock()
	if !isHostListening {
		return false
	}
	send(name, content)
	if err := receive(answer); err != nil {
		giveUp(err)
	}
	exchanges++
	return true
}

// receive reads the host's next line.
func receive(into any) error {
	line, err := fromHost.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

// giveUp ends the process after a failure of the driver's own.
func giveUp(err error) {
	send("bug", err.Error())
	os.Exit(0)
}
