package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// format is the version of the journal that this build writes. It reads every
// earlier one. The first event that a format adds to a journal carries its number.
//
// Format 2 has all permission bits in modes, names that are not UTF-8, the
// folders of an apply, and the events Reverted, LeftOut and Typed.
const format = 2

// ErrNewerFormat is the error of a journal that only a later vouch can read.
var ErrNewerFormat = errors.New("it was written by a newer vouch: upgrade to open it")

// A DamageError is the error of a journal with a line that cannot be read.
type DamageError struct {
	Path string
	Line int
}

func (e *DamageError) Error() string { return fmt.Sprintf("line %d of %s is damaged", e.Line, e.Path) }

// A Journal is a run's events, one JSON object a line. Only the holder of the
// run's lease may have it open.
type Journal struct {
	file   *os.File
	size   int64
	format int // of its last event
}

// OpenJournal opens or creates a journal, and returns the events in it.
func OpenJournal(path string) (*Journal, []Event, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, err
	}
	events, size, err := read(path)
	if err == nil {
		err = f.Truncate(size)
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

// ReadJournal returns the events of a journal, which may be in use. With an error, it returns those before it.
func ReadJournal(path string) ([]Event, error) {
	events, _, err := read(path)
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

// read leaves out a last line that is not whole: its writer is at work, or was killed.
func read(path string) (events []Event, size int64, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range bytes.Lines(data) {
		var e Event
		err := json.Unmarshal(line, &e)
		if e.Format > format {
			return events, 0, fmt.Errorf("%s has format %d: %w", path, e.Format, ErrNewerFormat)
		}
		if err != nil || !e.isWhole() {
			return events, 0, &DamageError{path, len(events) + 1}
		}
		size += int64(len(line))
		e.End = size
		events = append(events, e)
	}
	return events, size, nil
}

// Append stamps e and writes it. An event that the user is told they can rely
// on, a change of state, is on the disk when it returns.
func (j *Journal) Append(e *Event) error {
	e.Time = time.Now().UTC()
	if j.format < format {
		e.Format = format
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if _, err := j.file.WriteAt(append(line, '\n'), j.size); err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size += int64(len(line)) + 1
	j.format = format
	e.End = j.size
	if e.Kind == Reverted || e.Kind == Entered && e.State != Running {
		return j.file.Sync()
	}
	return nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.file.Close() }
