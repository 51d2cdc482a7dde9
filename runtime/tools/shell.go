package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"vouch/runtime/record"
	"vouch/runtime/turn"
	"vouch/shell"
)

// defaultYield is how long a call waits for its command before it says that it is still running.
const defaultYield = 30 * time.Second

type shellArgs struct {
	Command   string  `json:"command,omitempty" jsonschema:"leave out to wait for a command that is still running"`
	Input     string  `json:"input,omitempty" jsonschema:"text to type at a command that is still running"`
	Interrupt bool    `json:"interrupt,omitempty" jsonschema:"end a command that is still running"`
	Session   string  `json:"session,omitempty" jsonschema:"name of another shell, as for a server"`
	Wait      float64 `json:"wait,omitempty" jsonschema:"seconds to wait before returning; default 30"`
}

func (s *Set) shellTool() turn.Tool {
	t := newTool("shell", "Run a bash command. The folder and variables persist between calls.", s.shell)
	t.allow = func(call record.Call, args shellArgs) error {
		switch {
		case args.Command != "" && (args.Input != "" || args.Interrupt):
			return turn.Mistakef("input and interrupt are for a command that is still running: " +
				"give them without command")
		case args.Command != "":
			return s.Gate.Command(call.ID, args.Command)
		case args.Input != "": // it may be a shell that is reading
			return s.Gate.Command(call.ID, args.Input)
		}
		return nil
	}
	return t
}

func (s *Set) shell(ctx context.Context, args shellArgs) (string, error) {
	session, err := s.session(args.Session)
	if err != nil {
		return "", err
	}
	yield := defaultYield
	if args.Wait > 0 {
		const timeToKill = 10 // seconds after its limit, by which a command has certainly ended
		yield = time.Duration(min(args.Wait, s.Timeout.Seconds()+timeToKill) * float64(time.Second))
	}
	var result shell.Result
	switch {
	case args.Command != "":
		result, err = s.runCommand(ctx, session, args.Command, yield)
	case args.Interrupt:
		result, err = session.Interrupt(ctx)
	case args.Input != "":
		result, err = session.Send(ctx, strings.TrimSuffix(args.Input, "\n")+"\n", yield)
	default:
		result, err = session.Wait(ctx, yield)
	}
	switch {
	case errors.Is(err, shell.ErrBusy):
		return "", turn.Mistakef("%v: wait for it, give it input or interrupt it first", err)
	case errors.Is(err, shell.ErrIdle):
		return "", turn.Mistakef("%v: give a command", err)
	}
	return describe(result), err
}

// runCommand runs one of the model's commands, after the prelude if that is due.
func (s *Set) runCommand(
	ctx context.Context, session *shell.Session, command string, yield time.Duration,
) (shell.Result, error) {
	if s.GitPrelude != "" && strings.Contains(command, "git") {
		if _, err := session.Run(ctx, s.GitPrelude, 2*s.Timeout, s.Timeout); err != nil {
			return shell.Result{}, err
		}
		s.GitPrelude = ""
	}
	return session.Run(ctx, command, yield, s.Timeout)
}

const (
	maxSessions    = 8
	maxSessionName = 40
)

// session returns the session with a name, which it makes if need be.
func (s *Set) session(name string) (*shell.Session, error) {
	name = notInName.ReplaceAllString(cmp.Or(name, "main"), "_")
	if session := s.sessions[name]; session != nil {
		return session, nil
	}
	if len(s.sessions) == maxSessions || len(name) > maxSessionName {
		return nil, turn.Mistakef("there can be %d sessions, with short names: use one that exists", maxSessions)
	}
	if s.sessions == nil {
		s.sessions = map[string]*shell.Session{}
	}
	s.sessions[name] = s.NewSession(name)
	return s.sessions[name], nil
}

// Close ends every process of every session, and reports whether there were any.
func (s *Set) Close() bool {
	for _, session := range s.sessions {
		session.Close()
	}
	return len(s.sessions) > 0
}

// describe returns a command's output and how it ended, for the model.
func describe(r shell.Result) string {
	status := fmt.Sprintf("[exit status %d]", r.Status)
	switch {
	case r.Running:
		const advice = "call shell with no command to wait, or with input or interrupt"
		status = fmt.Sprintf("[still running after %s: %s]", r.Elapsed.Round(10*time.Millisecond), advice)
	case r.Killed != "":
		status = "[killed: " + r.Killed + "]"
	}
	if r.ShellEnded {
		status += "\n[the shell ended; the next has the same folder and exported variables, and no background jobs]"
	}
	if r.Output == "" {
		return status
	}
	return strings.TrimSuffix(r.Output, "\n") + "\n" + status
}
