package shell

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"vouch/shell/sandbox"
)

// bash is one life of a session's shell. It reads its script from a pipe; only
// commands get the terminal. Nothing is typed at it, because a terminal cuts
// long lines and an unclosed quote would wait for ever.
type bash struct {
	terminal *terminal
	script   *os.File
	process  *sandbox.Process
	prompts  chan int      // the status of each script line that has ended
	drained  chan struct{} // closed when all output has been read
}

// startBash starts a shell that keeps its folder and exported variables in
// stateFile, and begins with those that it finds there. The private variables are not kept.
func startBash(
	backend sandbox.Backend, spec sandbox.Spec, stateFile string, private []string, output io.Writer,
) (*bash, error) {
	t, err := openTerminal()
	if err != nil {
		return nil, err
	}
	scriptR, script, err := os.Pipe()
	if err != nil {
		t.close()
		return nil, err
	}
	defer scriptR.Close()
	p, err := backend.Start(spec, sandbox.Command{
		Argv:  []string{"bash", "-c", "PS1= exec bash --noprofile --norc --noediting -i <&3 3<&-"},
		Stdin: t.slave, Stdout: t.slave, Stderr: t.slave, Files: []*os.File{scriptR}, Terminal: true,
	})
	if err != nil {
		t.close()
		script.Close()
		return nil, err
	}
	b := &bash{t, script, p, make(chan int, 1), make(chan struct{})}
	nonce := rand.Text()
	go b.read([]byte("\x1b]777;"+nonce+";"), output)

	listExports := "builtin export -p"
	if len(private) > 0 {
		names := ""
		for _, name := range private {
			names += " " + Quote(name)
		}
		listExports = "builtin export -n --" + names + "; builtin export -p; builtin export --" + names
	}
	// A snapshot holds no empty folder, so the one that it was in may be gone.
	state := Quote(stateFile)
	prompt := `{ __status=$?; set +ex; PS0= PS1= PS2=; } 2>/dev/null; ` +
		`{ ` + listExports + `; builtin printf 'cd %q || { mkdir -p %q; cd %q || cd "$(pwd -P)"; }\n' "$PWD"{,,}; } 2>/dev/null >|` + state + `; ` +
		`builtin printf '\033]777;` + nonce + `;%d\007' $__status >/dev/tty`
	b.send(fmt.Sprintf("set +H +o history; unset HISTFILE; . %s 2>/dev/null; readonly PROMPT_COMMAND=%s", state, Quote(prompt)))
	return b, nil
}

// send writes a line of script. A shell that has died shows in process.Done.
func (b *bash) send(line string) { _, _ = b.script.WriteString(line + "\n") }

// read copies the terminal to output, taking out the marks that prompts print.
func (b *bash) read(mark []byte, output io.Writer) {
	defer close(b.drained)
	buf := make([]byte, 32<<10)
	for held := 0; ; {
		n, err := b.terminal.master.Read(buf[held:])
		data := buf[:held+n]
		for {
			before, rest, _ := bytes.Cut(data, mark)
			digits, after, ended := bytes.Cut(rest, []byte{'\a'})
			if !ended {
				break
			}
			_, _ = output.Write(before)
			status, _ := strconv.Atoi(string(digits))
			select {
			case b.prompts <- status:
			default:
			}
			data = after
		}
		// Hold back what may be the start of a mark.
		cut := bytes.LastIndexByte(data, mark[0])
		if err != nil || cut < 0 || len(data)-cut > len(mark)+3 || !bytes.HasPrefix(mark, data[cut:min(len(data), cut+len(mark))]) {
			cut = len(data)
		}
		_, _ = output.Write(data[:cut])
		if held = copy(buf, data[cut:]); err != nil {
			return
		}
	}
}

// stop ends the shell and all that it started, and returns its status.
func (b *bash) stop() int {
	b.process.Kill()
	b.script.Close()
	b.terminal.slave.Close() // the reader gets what is left, then an error
	waitBriefly(b.drained)   // unconfined, a survivor may hold the terminal open
	b.terminal.master.Close()
	<-b.drained
	return b.process.Wait()
}

// Quote returns s as one word of a shell command.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
