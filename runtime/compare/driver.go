package compare

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"vouch/runtime/compare/value"
	"vouch/shell"
	"vouch/shell/bug"
	"vouch/shell/sandbox"
)

// A driver is a process in a side's sandbox. It reads a request a line from
// descriptor 3, and writes messages to descriptor 4. Its standard streams are
// files that we share, so what an input printed is there once it has replied,
// in any language and however it prints.
//
// A request is [BUDGET, [ID, [NAME...], ARGUMENT...]...] for calls and
// [BUDGET, ARGUMENT...] for a program.
type driver struct {
	process               *sandbox.Process
	requests, replies     *os.File
	messages              *bufio.Scanner
	stdin, stdout, stderr *os.File
	release               func() bool
}

// maxOutput bounds what one input may print or return.
const maxOutput = 4 << 20

// A message is one line from a driver.
type message struct {
	API   *api   // the first, unless there is a Fault
	Fault string // why the file cannot be loaded
	Bug   string // why the driver itself cannot go on, which says nothing about the file
	Lines []int  // reached for the first time
	// The same for other files of the project, as FILE:LINE: all the lines of a function that has been entered, and those reached.
	Entered, Beyond []string
	Failure         *outcome    // of a program that is about to exit
	Outcomes        []outcome   // end a request
	Inner           []innerCall // with those, if a trace was asked for
	Status          *int        // of a program that the driver has run
}

// An outcome is how one call ended.
type outcome struct {
	Value      value.Value
	Void       bool          // the function has no result
	Multiple   bool          // Value is a tuple of Go's results
	Args       []value.Value // those that the call changed, and Absent for the others
	Error      string
	Accident   bool   // the error was not raised on purpose
	Panics     bool   // the error is a Go panic
	Unfit      string // why the call could not be made
	OverBudget bool

	Literals, Results []string // the arguments and results as source, if that was asked for
}

func startDriver(ctx context.Context, backend sandbox.Backend, spec sandbox.Spec, argv []string, stdin string) (*driver, error) {
	d := &driver{}
	requests, requestsW, err1 := os.Pipe()
	repliesR, replies, err2 := os.Pipe()
	defer requests.Close()
	defer replies.Close()
	d.requests, d.replies = requestsW, repliesR
	err := errors.Join(err1, err2)
	for _, f := range []**os.File{&d.stdin, &d.stdout, &d.stderr} {
		if err == nil {
			*f, err = namelessFile()
		}
	}
	if err == nil {
		err = d.rewind(stdin)
	}
	if err == nil {
		spec.FileSize = 16 * maxOutput
		d.process, err = backend.Start(spec, sandbox.Command{
			Argv: argv, Stdin: d.stdin, Stdout: d.stdout, Stderr: d.stderr, Files: []*os.File{requests, replies},
		})
	}
	if err != nil {
		d.closeFiles()
		return nil, err
	}
	d.release = context.AfterFunc(ctx, d.process.Kill)
	d.messages = bufio.NewScanner(d.replies)
	d.messages.Buffer(nil, maxOutput)
	return d, nil
}

// rewind empties the output streams and puts stdin in the input. The driver
// shares their positions with us.
func (d *driver) rewind(stdin string) (err error) {
	for _, f := range []*os.File{d.stdin, d.stdout, d.stderr} {
		_, seekErr := f.Seek(0, io.SeekStart)
		err = errors.Join(err, seekErr, f.Truncate(0))
	}
	_, writeErr := d.stdin.WriteAt([]byte(stdin), 0)
	return errors.Join(err, writeErr)
}

func contents(f *os.File) string {
	data, _ := io.ReadAll(io.NewSectionReader(f, 0, maxOutput+1)) // it is in memory
	return string(data)
}

// The ways in which a driver fails to reply.
var (
	errExited  = errors.New("it exited")
	errTooSlow = errors.New("it does not end")
	errFlood   = fmt.Errorf("it gives more than %d MiB", maxOutput>>20)
)

// driverBug returns the error for a failure of the driver's own code.
func driverBug(text string) error {
	return &bug.Error{Value: text, Place: "a comparison's driver"}
}

// await passes messages to each until that returns true.
func (d *driver) await(request []any, timeout time.Duration, each func(message) bool) error {
	deadline := time.Now().Add(timeout)
	if err := errors.Join(d.requests.SetDeadline(deadline), d.replies.SetDeadline(deadline)); err != nil {
		return err
	}
	if request != nil {
		_ = json.NewEncoder(d.requests).Encode(request) // a driver that is not reading shows below
	}
	for d.messages.Scan() {
		var m message
		if err := json.Unmarshal(d.messages.Bytes(), &m); err != nil && d.messages.Err() == nil {
			return driverBug("its reply cannot be read: " + err.Error())
		} else if m.Bug != "" {
			return driverBug(m.Bug)
		} else if err == nil && each(m) {
			return nil
		}
	}
	if errors.Is(d.messages.Err(), bufio.ErrTooLong) {
		return errFlood
	}
	select {
	case <-d.process.Done():
		return errExited
	case <-time.After(time.Until(deadline)):
		return errTooSlow
	}
}

// lastWords returns the telling part of what the process wrote to its standard error.
func (d *driver) lastWords() string {
	return strings.TrimSpace(shell.Clean(shell.Cap(contents(d.stderr), 2000)))
}

func (d *driver) stop() {
	d.release()
	d.process.Kill()
	d.closeFiles()
}

func (d *driver) closeFiles() {
	for _, f := range []*os.File{d.requests, d.replies, d.stdin, d.stdout, d.stderr} {
		f.Close()
	}
}
