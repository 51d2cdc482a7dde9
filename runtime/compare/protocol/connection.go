package protocol

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"vouch/runtime/compare/value"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/bug"
)

// Limits that the host sends with each request.
const (
	// MaxOutput bounds the bytes that one input may print, and those of its results.
	MaxOutput = 4 << 20
	maxDepth  = 60
	maxTrace  = 2000
	// Of one comparison, so many evaluations are reported, and so many keys or cases of each.
	maxOperands = 6
	maxKeys     = 128
)

// maxLine bounds one message, which may hold both the results and, in base64, the output.
const maxLine = 3 * MaxOutput

// readSize is how much is read from a driver at a time, which is many observations.
const readSize = 64 << 10

// A request is one line to a driver.
type request struct {
	Limits  limits   `json:"limits"`
	Detail  Detail   `json:"detail,omitempty"`
	Getters []Getter `json:"getters,omitempty"`
	Inputs  []*plan  `json:"inputs"`
}

// limits apply to each input of a request. Zero steps or milliseconds means no limit.
type limits struct {
	Steps        int64 `json:"steps"`
	Milliseconds int64 `json:"milliseconds"`
	Output       int   `json:"output"`
	Depth        int   `json:"depth"`
	Trace        int   `json:"trace"`
	Operands     int   `json:"operands"`
	Keys         int   `json:"keys"`
}

// A message is one line from a driver. It has one of these fields.
type message struct {
	API         *API             `json:"api"`
	LoadError   *LoadError       `json:"loadError"`
	Observation *observation     `json:"observation"`
	Signal      *Signal          `json:"signal"`  // sent ahead, because the code may end the process
	Failure     *Error           `json:"failure"` // of a program that is about to exit
	Sites       []Site           `json:"sites"`   // of one file; the host answers with the ID of the first
	Ask         *question        `json:"ask"`
	Callback    *callbackMessage `json:"callback"`
	Send        *SentRequest     `json:"send"`
	Bug         string           `json:"bug"` // why the driver's own code cannot go on

	size int // of the line
}

type observation struct {
	Observation
	// Restart says that the process is not fit for another input.
	Restart bool `json:"restart"`
}

// The files in the scratch folder that stand in for the standard streams of the code under test.
const (
	stdinFile  = "stdin"
	stdoutFile = "stdout"
)

// moveStreams runs a driver with the process's standard streams as its descriptors 3 and 4. That
// leaves 0 and 1 to the code under test, which can then print in any way without disturbing the protocol.
// It first goes to the input's folder, if there is one. A sandbox has its own use for HOME and TMPDIR.
const moveStreams = `cd "${VOUCH_FOLDER:-.}" && export HOME="${VOUCH_HOME:-$HOME}" TMPDIR="$VOUCH_TMPDIR" &&
exec "$@" 3<&0 4>&1 <"$VOUCH_STDIN" >>"$VOUCH_STDOUT"`

// A connection is one process of a driver.
type connection struct {
	process *workspace.Process
	lines   *bufio.Scanner
	stderr  errorLog
	// status is that of the last process that a launcher has run.
	status int
	// rewrite, if set, is applied to each line that is read.
	rewrite func([]byte) []byte
}

// resetStreams gives the code under test its standard input, no output so far and no temporary files.
func resetStreams(w *workspace.Workspace, stdin []byte) error {
	_, inputErr := w.Put(stdinFile, stdin)
	_, outputErr := w.Put(stdoutFile, nil)
	return errors.Join(inputErr, outputErr, w.PutFolder(temporaryFolder, nil))
}

// connect starts a command.
func connect(ctx context.Context, w *workspace.Workspace, command workspace.Command) (*connection, error) {
	err := resetStreams(w, nil)
	if err != nil {
		return nil, err
	}
	c := &connection{}
	command.Argv = slices.Concat([]string{"sh", "-c", moveStreams, "sh"}, command.Argv)
	command.Env = append(slices.Clone(command.Env), "VOUCH_STDIN="+w.Scratch(stdinFile))
	command.Env = append(command.Env, "VOUCH_STDOUT="+w.Scratch(stdoutFile))
	command.Env = append(command.Env, "VOUCH_PROJECT="+w.Path("."), "VOUCH_TMPDIR="+w.Scratch(temporaryFolder))
	command.Stderr = &c.stderr
	command.ReadOnly = true
	command.FileSize = 8 * MaxOutput
	if c.process, err = w.Start(ctx, command); err != nil {
		return nil, err
	}
	c.lines = bufio.NewScanner(c.process)
	c.lines.Buffer(make([]byte, readSize), maxLine)
	c.lines.Split(wholeLines)
	return c, nil
}

// wholeLines is a [bufio.SplitFunc] that drops a last line which a dying process has not finished.
func wholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	return bufio.ScanLines(data, false)
}

// The ways in which a driver fails to reply.
var (
	errExited   = errors.New("it exited")
	errTimedOut = errors.New("it does not end")
	errFlooded  = errors.New("it gives more than 4 MiB")
	errFilled   = errors.New("it leaves more than 4 MiB or 1,000 files in its folder, or removes that")
)

// driverBug returns the error for a failure of the driver's own code.
func driverBug(text string) error {
	return &bug.Error{Value: text, Place: "a comparison's driver"}
}

// send writes one line. A driver that is not reading shows when its reply is awaited.
func (c *connection) send(line any, deadline time.Time) {
	_ = c.process.SetDeadline(deadline)
	text, _ := json.Marshal(line, value.WireOptions) // it holds nothing that JSON cannot
	_, _ = c.process.Write(append(text, '\n'))
}

// receive returns the next message that is not a question. It answers the questions on the way.
func (c *connection) receive(deadline time.Time) (message, error) {
	if err := c.process.SetDeadline(deadline); err != nil {
		return message{}, err
	}
	for c.lines.Scan() {
		line := c.lines.Bytes()
		if status, ok := statusIn(line); ok {
			c.status = status
			return message{}, errFinished
		}
		if c.rewrite != nil {
			line = c.rewrite(line)
		}
		m := message{size: len(line)}
		err := json.Unmarshal(line, &m, value.WireOptions)
		switch {
		case err != nil:
			return m, driverBug("its reply cannot be read: " + err.Error())
		case m.Bug != "":
			return m, driverBug(m.Bug)
		case m.Ask == nil:
			return m, nil
		}
		c.send(m.Ask.answer(), deadline)
	}
	if errors.Is(c.lines.Err(), bufio.ErrTooLong) {
		return message{}, errFlooded
	}
	select {
	case <-c.process.Done():
		return message{}, errExited
	case <-time.After(time.Until(deadline)):
		return message{}, errTimedOut
	}
}

// An errorLog keeps the two ends of what a process has written to its standard error since the last reset.
type errorLog struct {
	mu  sync.Mutex
	out shell.Output
}

func (l *errorLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(p)
}

func (l *errorLog) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = shell.Output{}
}

func (l *errorLog) String() string {
	const maxShown = 2000
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(shell.Clean(shell.Truncate(l.out.String(), maxShown)))
}
