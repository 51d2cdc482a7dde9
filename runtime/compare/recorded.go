package compare

// This file runs the project's own tests, and takes the calls that they make of the original as seeds.

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// recordingTime bounds the project's tests. What they have called until then is used.
const recordingTime = 30 * time.Second

// recordedCalls returns the calls that the tests among callers, and the original's own examples, make of it.
func (c *comparison) recordedCalls(ctx context.Context, callers []string) ([]Case, error) {
	record := c.Original.language().Driver.Record
	tests := slices.DeleteFunc(slices.Clone(callers), func(file string) bool { return !lang.IsTest(file) })
	if record == nil || len(tests) == 0 && !c.hasUnreadExamples() {
		return nil, nil
	}
	if len(tests) > 0 {
		c.progress("recording the calls that the project's tests make")
	}
	w, err := c.Original.Host.Open(ctx, c.Original.Snapshot)
	if err != nil {
		return nil, err
	}
	defer w.Release()
	command, err := record(w, []string{c.Original.File}, tests)
	if err != nil {
		return nil, err
	}
	command.Timeout = min(recordingTime, w.Host.Timeout())
	// Tests that fail have made their calls all the same.
	if _, err := w.Run(ctx, command); err != nil {
		return nil, err
	}
	return readRecording(w.Take(lang.RecordingFile)), nil
}

// hasUnreadExamples reports whether the original's examples are worth a process:
// they hold more than calls with literals, which can be read from the text.
func (c *comparison) hasUnreadExamples() bool {
	runnable := c.Original.runnableExamples()
	return runnable > 0 && runnable > len(examplesIn(c.original.source, c.original.API()))
}

func isOpaque(v value.Value) bool {
	return v.Is(value.Opaque)
}

// readRecording returns a case for each distinct call of a function, and one for each object.
func readRecording(recording []byte) []Case {
	var cases []Case
	caseOfObject := map[int64]int{}
	seen := map[string]bool{}
	for line := range bytes.Lines(recording) {
		var recorded protocol.RecordedCall
		if json.Unmarshal(line, &recorded) != nil {
			continue
		}
		isFunction := recorded.Object == 0
		if isFunction && seen[string(line)] {
			continue
		}
		seen[string(line)] = true
		call := namedCall{
			name:       recorded.Name,
			isNew:      recorded.New,
			positional: recorded.Positional.Items,
			named:      recorded.Named,
		}
		i, isFollowed := caseOfObject[recorded.Object]
		switch {
		case recorded.Positional.Contains(isOpaque), recorded.Named.Contains(isOpaque):
			// The call cannot be repeated, and without it the object's later calls would be out of place.
			delete(caseOfObject, recorded.Object)
		case isFunction, recorded.New:
			caseOfObject[recorded.Object] = len(cases)
			cases = append(cases, caseOfCall(call))
		case isFollowed && len(cases[i].calls) < gen.MaxSequence:
			cases[i].calls = append(cases[i].calls, call)
		}
	}
	return cases
}
