package main

// This file shows the progress of a run on standard error.

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"vouch/runtime/record"
)

// Bounds on the list of tasks, for a small terminal.
const (
	minTaskRows    = 3
	minTaskColumns = 40
)

// eraseLinesAbove moves the cursor up by a number of lines, and clears the screen from there.
const eraseLinesAbove = "\x1b[%dF\x1b[J"

// A progressPrinter prints a line for each step of a run. On a terminal it keeps a plan's tasks listed beneath those.
type progressPrinter struct {
	began      time.Time
	quiet      bool // print only warnings
	onTerminal bool

	mu         sync.Mutex // tasks report from goroutines of their own
	tasks      []record.Task
	drawnLines int
	redraw     *time.Timer
}

// observe is the engine's observer.
func (p *progressPrinter) observe(run record.Run, e record.Event) {
	text := p.textOf(run, e)
	// A new state prints nothing, but may end the list of tasks.
	if text == "" && (p.quiet || e.Kind != record.Entered) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if run.Request.Parent == "" {
		p.tasks = nil
		if run.State == record.Running {
			p.tasks = run.Tasks
		}
	}
	p.draw(text)
}

// textOf returns the lines to print for an event, if any.
func (p *progressPrinter) textOf(run record.Run, e record.Event) string {
	status := e.Status()
	isTask := run.Request.Parent != ""
	switch {
	case e.Kind == record.Warned:
		return "vouch: warning: " + status + "\n"
	case p.quiet:
		return ""
	case status != "":
		if isTask {
			taskID, _, _ := strings.Cut(run.Request.Name, " ")
			status = taskID + " " + status
		}
		return fmt.Sprintf("%5.1fs  %s\n", e.Time.Sub(p.began).Seconds(), status)
	case e.Kind == record.Output && p.onTerminal && !isTask:
		var quoted strings.Builder
		for line := range strings.Lines(e.Text) {
			fmt.Fprintln(&quoted, "        |", record.EscapeControls(strings.TrimRight(line, "\n")))
		}
		return quoted.String()
	}
	return ""
}

// draw prints text above the list of tasks, and then the list anew. The caller holds p.mu.
func (p *progressPrinter) draw(text string) {
	if p.drawnLines > 0 {
		fmt.Fprintf(os.Stderr, eraseLinesAbove, p.drawnLines)
		p.drawnLines = 0
	}
	fmt.Fprint(os.Stderr, text)
	width, height, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || p.tasks == nil {
		return
	}
	for _, t := range tasksThatFit(p.tasks, max(height/2, minTaskRows)) {
		// A line that wrapped would not be erased whole.
		fmt.Fprintln(os.Stderr, record.OneLine(taskLine(t), max(width, minTaskColumns)-2))
		p.drawnLines++
	}

	// The tasks' times move on while nothing is printed.
	if p.redraw != nil {
		p.redraw.Stop()
	}
	p.redraw = time.AfterFunc(time.Second, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.draw("")
	})
}

// tasksThatFit returns at most rows tasks. If there is no room for all, those that are done are left out first.
func tasksThatFit(tasks []record.Task, rows int) []record.Task {
	if len(tasks) <= rows {
		return tasks
	}
	left := slices.DeleteFunc(slices.Clone(tasks), func(t record.Task) bool { return t.State == record.TaskDone })
	return left[:min(len(left), rows)]
}

func taskLine(t record.Task) string {
	line := fmt.Sprintf("  %-8s %5s  %s: %s", t.State, t.Elapsed().Round(time.Second), t.ID, t.Title)
	if t.State == record.TaskPending && t.Needs != nil {
		line += ", after " + strings.Join(t.Needs, ", ")
	}
	return line
}
