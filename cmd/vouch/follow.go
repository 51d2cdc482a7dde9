package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/term"

	"vouch/approvals"
	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell"
)

func (a *app) engine() *runs.Engine {
	b, began, onTerminal := &board{}, time.Now(), isTerminal(os.Stderr)
	return &runs.Engine{Recipes: actions.Builtin().Recipes(), Observe: func(run record.Run, e record.Event) {
		text, task := "", ""
		if id, _, _ := strings.Cut(run.Request.Name, " "); run.Request.Parent != "" {
			task = id + " "
		}
		switch line := e.Status(); {
		case e.Kind == record.Warned:
			text = "vouch: warning: " + line + "\n"
		case a.json:
			return
		case line != "":
			text = fmt.Sprintf("%5.1fs  %s%s\n", e.Time.Sub(began).Seconds(), task, line)
		case e.Kind == record.Output && onTerminal && task == "":
			for line := range strings.Lines(e.Text) {
				text += "        | " + record.Inert(strings.TrimRight(line, "\n")) + "\n"
			}
		case e.Kind != record.Entered:
			return
		}
		b.print(run, text)
	}}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// follow drives a run and shows how it comes out. On a terminal it asks what
// the run waits for; elsewhere that is left waiting.
func (a *app) follow(ctx context.Context, apply bool, drive func(*runs.Engine) (record.Run, error)) error {
	e := a.engine()
	interactive := !a.json && isTerminal(os.Stdin) && isTerminal(os.Stdout)
	keys := bufio.NewReader(os.Stdin)
	run, err := drive(e)
	for interactive && err == nil && run.State == record.Waiting {
		fmt.Print(runs.Summary(run))
		question, plan := "Allow it? [y]es, [a]lways in this run, [n]o and a reason for the model, [s]top, or Enter to decide later: ", runs.PlanFile(run)
		if plan != "" {
			question = "Go ahead? [y]es, [e]dit it, [n]o and what to revise, [s]top, or Enter to decide later: "
		}
		reply, ok := ask(ctx, keys, question)
		first, reason, _ := strings.Cut(reply, " ")
		switch first = strings.ToLower(first); {
		case first == "e" && plan != "":
			run.Approval.Subject, err = edit(plan)
		case first == "s" || first == "stop":
			run, err = e.Reject(ctx, run.ID)
		case ok && (isYes(first) || isNo(first) || first == "a"):
			run, err = e.Answer(ctx, run.ID, approvals.Answer{Approval: run.Approval.ID, Yes: !isNo(first), Reason: reason, Always: first == "a"})
		default:
			interactive = false
		}
	}
	if apply && err == nil && run.State == record.Proposed {
		run, err = e.Apply(ctx, run.ID, runs.Terms{Approval: run.Approval.ID, IfPassed: true})
	}
	a.status = statusOf(run)
	if err := a.print(run, err); err != nil {
		return err
	}
	if interactive && !apply && run.State == record.Proposed {
		if run, err = decide(ctx, e, keys, run); err != nil {
			return err
		}
	}
	a.printNext(run)
	return nil
}

func decide(ctx context.Context, e *runs.Engine, keys *bufio.Reader, run record.Run) (record.Run, error) {
	question := "Apply?"
	if run.Verdict() == record.Failed {
		question = "Keep the draft anyway?"
	}
	switch reply, _ := ask(ctx, keys, question+" [y]es, [n]o, or Enter to decide later: "); {
	case isYes(reply):
		return e.Apply(ctx, run.ID, runs.Terms{Approval: run.Approval.ID, Force: true})
	case isNo(reply):
		return e.Reject(ctx, run.ID)
	}
	return run, nil
}

// edit opens a file in the user's editor, and returns what they have made of it.
func edit(path string) (string, error) {
	cmd := exec.Command("sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$0"`, path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor failed: %w", err)
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

func isYes(reply string) bool {
	return strings.EqualFold(reply, "y") || strings.EqualFold(reply, "yes")
}
func isNo(reply string) bool { return strings.EqualFold(reply, "n") || strings.EqualFold(reply, "no") }

// ask returns the user's line, or false if they have left.
func ask(ctx context.Context, keys *bufio.Reader, question string) (string, bool) {
	// What was typed while the run worked is no answer to a question that was not yet asked.
	_ = shell.DropInput(int(os.Stdin.Fd()))
	fmt.Print(question)
	lines := make(chan string, 1)
	go func() {
		if line, err := keys.ReadString('\n'); err == nil {
			lines <- line
		}
		close(lines)
	}()
	select {
	case line, ok := <-lines:
		return strings.TrimSpace(line), ok
	case <-ctx.Done():
		fmt.Println()
		return "", false
	}
}

func statusOf(run record.Run) int {
	switch run.State {
	case record.Waiting:
		return statusWaiting
	case record.Proposed, record.Applied, record.Answered:
		return map[record.Verdict]int{record.Failed: statusFailed, record.Unverified: statusUnverified, record.Caveats: statusCaveats}[run.Verdict()]
	}
	return statusFailed
}
