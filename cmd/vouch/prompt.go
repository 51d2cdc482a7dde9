package main

// This file asks the user, on a terminal, what a run waits for.

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell"
)

const (
	planQuestion     = "Go ahead? [y]es, [e]dit it, [n]o and what to revise, [s]top, or Enter to decide later: "
	layoutQuestion   = "Go ahead? [y]es, [n]o, or Enter to decide later: "
	disputeQuestion  = "Accept it? [y]es, [n]o to have it fixed, [s]top, or Enter to decide later: "
	approvalQuestion = "Allow it? [y]es, [a]lways in this run, [n]o and a reason for the model, [s]top, " +
		"or Enter to decide later: "
)

// A prompter asks the user questions, and passes the answers to an engine.
type prompter struct {
	engine *runs.Engine
	input  *bufio.Reader
}

func newPrompter(engine *runs.Engine) prompter {
	return prompter{engine: engine, input: bufio.NewReader(os.Stdin)}
}

// answerApprovals asks about each approval that a run waits for, until it waits no more or the user decides later.
func (p prompter) answerApprovals(ctx context.Context, run record.Run) (_ record.Run, err error) {
	for err == nil && run.State == record.Waiting {
		fmt.Print(runs.Summary(run))
		planFile := runs.PlanFile(run)
		question := approvalQuestion
		switch {
		case planFile != "":
			question = planQuestion
		case run.Approval.Kind == approvals.Difference:
			question = disputeQuestion
		case run.Approval.Kind == approvals.Layout:
			question = layoutQuestion
		}
		word, reason, _ := strings.Cut(p.ask(ctx, question), " ")
		word = strings.ToLower(word)
		switch {
		case word == "e" && planFile != "":
			run.Approval.Subject, err = editFile(planFile)
		case word == "s" || word == "stop":
			run, err = p.engine.Reject(ctx, run.ID)
		case isYes(word) || isNo(word) || word == "a":
			answer := approvals.Answer{Approval: run.Approval.ID, Yes: !isNo(word), Always: word == "a", Reason: reason}
			run, err = p.engine.Answer(ctx, run.ID, answer)
		default:
			return run, nil
		}
	}
	return run, err
}

// answerProposal asks whether to apply a proposal that has just been shown.
func (p prompter) answerProposal(ctx context.Context, run record.Run) (record.Run, error) {
	apply := p.engine.Recipes.View(run).ApplyControl().Offer()
	reply := p.ask(ctx, apply.Title+"? [y]es, [n]o, or Enter to decide later: ")
	switch {
	case isYes(reply):
		return p.engine.Apply(ctx, run.ID, runs.Terms{Approval: run.Approval.ID, Force: true})
	case isNo(reply):
		return p.engine.Reject(ctx, run.ID)
	}
	return run, nil
}

// ask returns the user's line, or "" if the input or ctx ends first.
func (p prompter) ask(ctx context.Context, question string) string {
	// What was typed while the run worked is no answer to a question that was not yet asked.
	_ = shell.DropInput(int(os.Stdin.Fd()))
	fmt.Print(question)
	lines := make(chan string, 1)
	go func() {
		if line, err := p.input.ReadString('\n'); err == nil {
			lines <- line
		}
		close(lines)
	}()
	select {
	case line := <-lines:
		return strings.TrimSpace(line)
	case <-ctx.Done():
		fmt.Println()
		return ""
	}
}

func isYes(reply string) bool {
	return strings.EqualFold(reply, "y") || strings.EqualFold(reply, "yes")
}

func isNo(reply string) bool {
	return strings.EqualFold(reply, "n") || strings.EqualFold(reply, "no")
}

// editFile opens a file in the user's editor, and returns its text afterwards.
func editFile(path string) (string, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.Command("sh", "-c", editor+` "$0"`, path) // the variable may hold arguments too
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor failed: %w", err)
	}
	text, err := os.ReadFile(path)
	return string(text), err
}
