package shell

// This file holds the protocol between a Session and its shell.
//
// The shell is an interactive bash, so that it has job control and survives an interrupt or a syntax
// error. It is connected to us in two ways:
//
//   - A pipe is its standard input, from which it reads lines of script. Commands are never typed at the
//     terminal, because a terminal truncates long lines.
//   - A PTY is its controlling terminal. Commands read from it and write to it, so they behave as they
//     would for a person, and cannot consume the shell's script.
//
// One command goes like this:
//
//  1. The Session writes the command to a file, and sends one line down the pipe that sources the file
//     with its streams on the terminal. An unclosed quote is then a syntax error at the end of the file,
//     rather than a shell that waits for ever for more input.
//  2. When the line has ended, bash runs PROMPT_COMMAND. That saves the working directory and the
//     exported variables in a state file, and prints a prompt marker to the terminal:
//
//     ESC ] 777 ; NONCE ; STATUS BEL
//
//     The nonce is random for each shell, so ordinary output is not mistaken for a marker. The marker
//     goes the same way as the output, so once it has arrived, all of the command's output has too.
//  3. A goroutine reads the terminal. It takes the markers out, sends their statuses on a channel, and
//     passes the rest on as output.
//
// The first line that a new shell gets sources the state file and installs PROMPT_COMMAND, so the first
// marker means that the shell is ready. If a shell ends (exit, set -e, a limit), the next one thus starts
// with the same directory and exported variables.
//
// To stop a command, we send SIGINT to the shell and kill the terminal's foreground process group. If no
// marker follows within gracePeriod, we kill the shell too.

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"vouch/shell/sandbox"
)

const (
	// gracePeriod is how long a shell gets to come back from an interrupt.
	gracePeriod = 2 * time.Second

	markerEnd       = '\a'
	maxStatusDigits = 3
	readBufferSize  = 32 << 10
)

// bash is one shell process of a session.
type bash struct {
	terminal *terminal
	script   *os.File // our end of the pipe that the shell reads its script from
	process  *sandbox.Process
	prompts  chan int      // the status of each script line that has ended
	drained  chan struct{} // closed when all output has been read
}

// startBash starts a shell that saves its working directory and exported variables in stateFile, and
// begins with those that it finds there. The variables named in private are not saved.
func startBash(
	backend sandbox.Backend, spec sandbox.Spec, stateFile string, private []string, output io.Writer,
) (*bash, error) {
	term, err := openTerminal()
	if err != nil {
		return nil, err
	}
	scriptReader, scriptWriter, err := os.Pipe()
	if err != nil {
		term.close()
		return nil, err
	}
	defer scriptReader.Close()

	// Standard input must be the terminal at first, for that to become the controlling terminal.
	// The outer bash then moves the pipe from descriptor 3 to standard input.
	process, err := backend.Start(spec, sandbox.Command{
		Argv:     []string{"bash", "-c", "PS1= exec bash --noprofile --norc --noediting -i <&3 3<&-"},
		Stdin:    term.slave,
		Stdout:   term.slave,
		Stderr:   term.slave,
		Files:    []*os.File{scriptReader},
		Terminal: true,
	})
	if err != nil {
		term.close()
		scriptWriter.Close()
		return nil, err
	}
	b := &bash{
		terminal: term,
		script:   scriptWriter,
		process:  process,
		prompts:  make(chan int, 1),
		drained:  make(chan struct{}),
	}
	nonce := rand.Text()
	go b.readTerminal([]byte("\x1b]777;"+nonce+";"), output)

	const disableHistory = "set +H +o history; unset HISTFILE"
	b.send(fmt.Sprintf("%s; . %s 2>/dev/null; readonly PROMPT_COMMAND=%s",
		disableHistory, Quote(stateFile), Quote(promptCommand(nonce, stateFile, private))))
	return b, nil
}

// promptCommand returns the script that bash runs after each line: it saves the state and prints a marker.
func promptCommand(nonce, stateFile string, private []string) string {
	// The command may have turned on tracing or exit-on-error, or have set a prompt.
	const keepStatusAndReset = `{ __status=$?; set +ex; PS0= PS1= PS2=; } 2>/dev/null`
	// A snapshot holds no empty folder, so the working directory may be gone when the state is restored.
	const printDirectory = `builtin printf 'cd %q || { mkdir -p %q; cd %q || cd "$(pwd -P)"; }\n' "$PWD"{,,}`

	saveState := `{ ` + printExports(private) + `; ` + printDirectory + `; } 2>/dev/null >|` + Quote(stateFile)
	printMarker := `builtin printf '\033]777;` + nonce + `;%d\007' $__status >/dev/tty`
	return keepStatusAndReset + "; " + saveState + "; " + printMarker
}

// printExports returns a script that prints the exported variables, apart from the private ones.
func printExports(private []string) string {
	if len(private) == 0 {
		return "builtin export -p"
	}
	names := ""
	for _, name := range private {
		names += " " + Quote(name)
	}
	return "builtin export -n --" + names + "; builtin export -p; builtin export --" + names
}

// send writes a line of script. It ignores errors, because a shell that has died shows in process.Done.
func (b *bash) send(line string) {
	_, _ = b.script.WriteString(line + "\n")
}

// awaitPrompt waits for the shell's next prompt, or for its end. If ctx ends first, it interrupts the command.
func (b *bash) awaitPrompt(ctx context.Context) Result {
	var result Result
	var gracePeriodOver <-chan time.Time
	cancelled := ctx.Done()
	for {
		select {
		case result.Status = <-b.prompts:
			return result
		case <-b.process.Done():
			if breach := b.process.ExceededLimit(); breach != "" {
				result.Killed = breach
			}
			result.Status = b.stop()
			result.ShellEnded = true
			return result
		case <-cancelled:
			cancelled = nil // interrupt only once
			result.Killed = context.Cause(ctx).Error()
			b.terminal.interrupt()
			gracePeriodOver = time.After(gracePeriod)
		case <-gracePeriodOver:
			b.process.Kill()
		}
	}
}

// readTerminal copies the terminal to output until it is closed, taking out the markers that start with prefix.
func (b *bash) readTerminal(prefix []byte, output io.Writer) {
	defer close(b.drained)
	buf := make([]byte, readBufferSize)
	held := 0 // how many bytes at the start of buf are left from the last read
	for {
		n, err := b.terminal.master.Read(buf[held:])
		rest := b.consumeMarkers(buf[:held+n], prefix, output)
		if err != nil {
			_, _ = output.Write(rest)
			return
		}
		// A marker can be split between two reads, so hold back what may be the start of one.
		end := partialMarkerStart(rest, prefix)
		_, _ = output.Write(rest[:end])
		held = copy(buf, rest[end:])
	}
}

// consumeMarkers reports the status of each complete marker in data, after writing what precedes it to
// output. It returns what follows the last of them.
func (b *bash) consumeMarkers(data, prefix []byte, output io.Writer) []byte {
	for {
		before, rest, _ := bytes.Cut(data, prefix)
		digits, after, complete := bytes.Cut(rest, []byte{markerEnd})
		if !complete {
			return data
		}
		_, _ = output.Write(before)
		status, _ := strconv.Atoi(string(digits))
		select {
		case b.prompts <- status:
		default: // nobody has taken the last status; the reader must not block
		}
		data = after
	}
}

// partialMarkerStart returns where an incomplete marker begins at the end of data, or len(data) if none does.
func partialMarkerStart(data, prefix []byte) int {
	start := bytes.LastIndexByte(data, prefix[0])
	if start < 0 {
		return len(data)
	}
	candidate := data[start:]
	if len(candidate) > len(prefix)+maxStatusDigits {
		return len(data)
	}
	if !bytes.HasPrefix(prefix, candidate) && !bytes.HasPrefix(candidate, prefix) {
		return len(data)
	}
	return start
}

// stop ends the shell and all that it started, and returns its status.
func (b *bash) stop() int {
	b.process.Kill()
	b.script.Close()
	b.terminal.slave.Close() // the reader gets what is left, then an error
	select {
	case <-b.drained:
	case <-time.After(gracePeriod): // without a sandbox, a surviving process may hold the terminal open
	}
	b.terminal.master.Close()
	<-b.drained
	return b.process.Wait()
}

// Quote returns s as one word of a shell command.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
