package tools

import (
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
	Wait      float64 `json:"wait,omitempty" jsonschema:"seconds to wait before returning; default 30"`
}

func (s *Set) shellTool() turn.Tool {
	t := newTool("shell", "Run a bash command. The folder and variables persist between calls.", s.shell)
	t.allow = func(call record.Call, args shellArgs) error {
		switch {
		case args.Command != "" && (args.Input != "" || args.Interrupt):
			return turn.Mistakef("input and interrupt are for a command that is still running: give them without command")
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
	yield := defaultYield
	if args.Wait > 0 {
		yield = time.Duration(min(args.Wait, s.Timeout.Seconds()+10) * float64(time.Second))
	}
	if prelude := s.Prelude; prelude != "" && args.Command != "" {
		s.Prelude = ""
		if _, err := s.Session.Run(ctx, prelude, 2*s.Timeout, s.Timeout); err != nil {
			return "", err
		}
	}
	var result shell.Result
	var err error
	switch {
	case args.Command != "":
		result, err = s.Session.Run(ctx, args.Command, yield, s.Timeout)
	case args.Interrupt:
		result, err = s.Session.Interrupt(ctx)
	case args.Input != "":
		result, err = s.Session.Send(ctx, strings.TrimSuffix(args.Input, "\n")+"\n", yield)
	default:
		result, err = s.Session.Wait(ctx, yield)
	}
	switch {
	case errors.Is(err, shell.ErrBusy):
		return "", turn.Mistakef("%v: wait for it, give it input or interrupt it first", err)
	case errors.Is(err, shell.ErrIdle):
		return "", turn.Mistakef("%v: give a command", err)
	}
	return describe(result), err
}

func describe(r shell.Result) string {
	status := fmt.Sprintf("[exit status %d]", r.Status)
	switch {
	case r.Running:
		status = "[still running: call shell with no command to wait, or with input or interrupt]"
	case r.Killed != "":
		status = "[killed: " + r.Killed + "]"
	}
	if r.Fresh {
		status += "\n[the shell ended; the next has the same folder and exported variables, and no background jobs]"
	}
	if r.Output == "" {
		return status
	}
	return strings.TrimSuffix(r.Output, "\n") + "\n" + status
}
