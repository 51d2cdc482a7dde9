package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// currentFormat is the version of the journal that this build writes. It reads every
// earlier one. The first event that a format adds to a journal carries its number.
//
// Format 2 differs from format 1 in that it has all permission bits in modes, names that are not UTF-8, the folders
// of an apply, and the events Reverted, LeftOut and Typed.
const currentFormat = 2

// ErrNewerFormat is the error of a journal that only a later vouch can read.
var ErrNewerFormat = errors.New("it was written by a newer vouch: upgrade to open it")

// A DamageError is the error of a journal with a line that cannot be read.
type DamageError struct {
	Path string
	Line int
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("line %d of %s is damaged", e.Line, e.Path)
}

// A Journal is a run's events, one JSON object a line. Only the holder of the
// run's lease may have it open.
type Journal struct {
	file   *os.File
	size   int64 // the offset at which the next event is written
	format int   // of its last event
}

// OpenJournal opens or creates a journal, and returns the events in it.
func OpenJournal(path string) (*Journal, []Event, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, err
	}
	events, size, err := readEvents(path)
	if err == nil {
		err = f.Truncate(size) // drops a line that a killed writer left unfinished
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	j := &Journal{file: f, size: size}
	for _, e := range events {
		j.format = max(j.format, e.Format)
	}
	return j, events, nil
}

// ReadJournal returns the events of a journal, which may be in use. If a line cannot be read, it returns the events
// before that line with the error.
func ReadJournal(path string) ([]Event, error) {
	events, _, err := readEvents(path)
	return events, err
}

// ReadRequest returns what a run was asked for, and reads no further.
func ReadRequest(path string) (Request, error) {
	f, err := os.Open(path)
	if err != nil {
		return Request{}, err
	}
	defer f.Close()
	var first struct{ Request Request }
	err = json.NewDecoder(f).Decode(&first)
	return first.Request, err
}

// readEvents returns the events of a journal and the bytes that they take up. It ignores a last line that has no
// newline: the writer is in the middle of it, or was killed there.
func readEvents(path string) (events []Event, size int64, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range bytes.Lines(data) {
		var e Event
		err := json.Unmarshal(line, &e)
		// This comes before the error, since a newer format may not decode.
		if e.Format > currentFormat {
			return events, 0, fmt.Errorf("%s has format %d: %w", path, e.Format, ErrNewerFormat)
		}
		if err != nil || !e.hasRequiredFields() {
			return events, 0, &DamageError{Path: path, Line: len(events) + 1}
		}
		size += int64(len(line))
		e.End = size
		events = append(events, e)
	}
	return events, size, nil
}

// Append sets the event's Time, Format and End, and writes it.
func (j *Journal) Append(e *Event) error {
	e.Time = time.Now().UTC()
	if j.format < currentFormat {
		e.Format = currentFormat
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if _, err := j.file.WriteAt(append(line, '\n'), j.size); err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size += int64(len(line)) + 1
	j.format = currentFormat
	e.End = j.size
	if mustBeDurable(e) {
		return j.file.Sync()
	}
	return nil
}

// mustBeDurable reports whether an event has to reach the disk before the run goes on. Those are the changes of state
// that the user is told of and relies on, such as that a proposal is ready or has been applied.
func mustBeDurable(e *Event) bool {
	return e.Kind == Reverted || (e.Kind == Entered && e.State != Running)
}

// Close closes the journal.
func (j *Journal) Close() error { return j.file.Close() }
