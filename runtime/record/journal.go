package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// format is the version of the journal that this build writes and reads.
const format = 1

// A Journal is a run's events, one JSON object a line. Only the holder of the
// run's lease may have it open.
type Journal struct {
	file *os.File
	size int64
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
	return &Journal{f, size}, events, nil
}

// ReadJournal returns the events of a journal, which may be in use.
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
		if err := json.Unmarshal(line, &e); e.Format > format {
			return nil, 0, fmt.Errorf("%s was written by a newer vouch (format %d): upgrade to open it", path, e.Format)
		} else if err != nil {
			return nil, 0, fmt.Errorf("%s:%d is damaged: %w", path, len(events)+1, err)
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
	if j.size == 0 {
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
	e.End = j.size
	if e.Kind == Entered && e.State != Running {
		return j.file.Sync()
	}
	return nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.file.Close() }
