package compare

// This file runs the project's own tests, and takes the calls that they make of the original as seeds.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// recordingTime bounds the project's tests. What they have called until then is used.
const recordingTime = 30 * time.Second

const maxTestName = 80

// testField matches the end of a line from the name of its test on. Calls that differ only in that are the same.
var testField = regexp.MustCompile(`(, ?"test": ?"(\\.|[^"\\])*")?}\s*$`)

// recordedCalls returns the calls that the tests among callers, and the original's own examples, make of it.
func (c *comparison) recordedCalls(ctx context.Context, callers []string) ([]Case, error) {
	recordCommand := c.Original.language().Driver.Record
	tests := slices.DeleteFunc(slices.Clone(callers), func(file string) bool { return !lang.IsTest(file) })
	if recordCommand == nil || len(tests) == 0 && !c.hasUnreadExamples() {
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
	command, err := recordCommand(w, c.Original.modules(), tests)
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
	return slices.ContainsFunc(c.Original.modules(), func(file string) bool {
		module := c.Original.withFile(file)
		runnable := module.runnableExamples()
		return runnable > 0 && runnable > len(examplesIn(module.source(), c.original.API()))
	})
}

func isOpaque(v value.Value) bool {
	return v.Is(value.Opaque)
}

// A recording is the calls that tests have made, as they are read.
type recording struct {
	cases []Case
	// makers holds the call that has made each object, and sequences the index of the case that follows it.
	makers    map[int64]namedCall
	sequences map[int64]int
}

// readRecording returns a case for each distinct call of a function, and one for each object.
func readRecording(lines []byte) []Case {
	r := recording{makers: map[int64]namedCall{}, sequences: map[int64]int{}}
	// seen holds the range of the cases that each call has given.
	seen := map[string][2]int{}
	for line := range bytes.Lines(lines) {
		var recorded protocol.RecordedCall
		if json.Unmarshal(line, &recorded) != nil {
			continue
		}
		call := testField.ReplaceAllString(string(line), "}")
		made, isRepeat := seen[call]
		if !isRepeat || recorded.Object != 0 {
			first := len(r.cases)
			r.add(recorded)
			made = [2]int{first, len(r.cases)}
			seen[call] = made
		}
		for i := made[0]; i < made[1]; i++ {
			origin := &r.cases[i].origin
			origin.Test = cmp.Or(origin.Test, record.OneLine(recorded.Test, maxTestName))
		}
	}
	return r.cases
}

func (r *recording) add(recorded protocol.RecordedCall) {
	call := namedCall{
		name:       recorded.Name,
		module:     recorded.Module,
		isNew:      recorded.New,
		positional: recorded.Positional.Map(r.withMaker).Items,
		named:      recorded.Named.Map(r.withMaker),
	}
	isMethod := recorded.Object != 0 && !recorded.New
	i, isFollowed := r.sequences[recorded.Object]
	switch {
	case value.OfList(call.positional...).Contains(isOpaque), call.named.Contains(isOpaque):
		// The call cannot be repeated, and without it the object's later calls would be out of place.
		delete(r.sequences, recorded.Object)
		return
	case !isMethod:
		r.cases = append(r.cases, caseOfCall(call))
	case isFollowed && len(r.cases[i].calls) < gen.MaxSequence:
		r.cases[i].calls = append(r.cases[i].calls, call)
	}
	if isMethod {
		call.on = r.withMaker(value.OfResult(int(recorded.Object)))
	}
	if (recorded.Result != 0 || recorded.New) && !isOpaque(call.on) {
		made := cmp.Or(recorded.Result, recorded.Object)
		r.makers[made] = call
		r.sequences[made] = len(r.cases)
		r.cases = append(r.cases, caseOfCall(call))
	}
}

// withMaker returns the call that has made an object, in place of its identity. One of a long chain is opaque.
func (r *recording) withMaker(v value.Value) value.Value {
	const maxDepth = 12
	if !v.Is(value.Result) {
		return v
	}
	maker, isKnown := r.makers[int64(v.Index())]
	if call := maker.asValue(); isKnown && depthOf(call) <= maxDepth && len(call.String()) <= maxNoteShown {
		return call
	}
	return value.Value{Kind: value.Opaque}
}
