//go:build go1.21

package driver

// This file sets up the world of each input, and takes it down again.

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// endLoading returns what the side has used while it loaded. What it has changed meanwhile stays so.
func endLoading() []use {
	worldLock.Lock()
	defer worldLock.Unlock()
	loaded := uses
	uses = nil
	undo = nil
	isLoading = false
	isIdle = true
	period++
	return loaded
}

// enterWorld gives an input its variables and its time.
func enterWorld(world map[string]json.RawMessage) error {
	now := int64(defaultNow)
	for key, content := range world {
		var err error
		switch key {
		case "stdin", "argv": // which only a program has
		case "now":
			now, err = parseNow(content)
		case "env":
			err = setVariables(content)
		default:
			err = fmt.Errorf("the world has the unknown key %q", key)
		}
		if err != nil {
			return err
		}
	}
	worldLock.Lock()
	defer worldLock.Unlock()
	uses = uses[:0]
	clock = timeline{now: time.UnixMilli(now)}
	isIdle = false
	period++
	return nil
}

func parseNow(content json.RawMessage) (int64, error) {
	var now int64
	err := json.Unmarshal(content, &now)
	return now, err
}

func setVariables(content json.RawMessage) error {
	var variables map[string]string
	if err := json.Unmarshal(content, &variables); err != nil {
		return err
	}
	for name, value := range variables {
		rememberVariable(name)
		_ = os.Setenv(name, value) // what no process can have, such as an empty name, stays unset
	}
	return nil
}

// leaveWorld undoes the changes to the process that the input and its code have made.
func leaveWorld() {
	worldLock.Lock()
	defer worldLock.Unlock()
	for i := len(undo) - 1; i >= 0; i-- {
		undo[i]()
	}
	undo = nil
	isIdle = true
	period++
}
