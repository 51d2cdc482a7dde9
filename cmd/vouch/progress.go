package main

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

// A board is a run's tasks, kept beneath its progress on a terminal.
type board struct {
	mu    sync.Mutex // tasks report from goroutines of their own
	tasks []record.Task
	drawn int // lines
	tick  *time.Timer
}

// print writes text above the board, and brings that up to date with run.
func (b *board) print(run record.Run, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if run.Request.Parent == "" {
		if b.tasks = run.Tasks; run.State != record.Running {
			b.tasks = nil
		}
	}
	b.draw(text)
}

// draw is print under b.mu. It draws again each second, for the tasks' times.
func (b *board) draw(text string) {
	if b.drawn > 0 {
		fmt.Fprintf(os.Stderr, "\x1b[%dF\x1b[J", b.drawn)
	}
	fmt.Fprint(os.Stderr, text)
	b.drawn = 0
	width, height, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || b.tasks == nil {
		return
	}
	// Where there is no room for all, those that are done make way.
	shown := slices.Clone(b.tasks)
	if room := max(height/2, 3); len(shown) > room {
		shown = slices.DeleteFunc(shown, func(t record.Task) bool { return t.State == record.Done })
		shown = shown[:min(len(shown), room)]
	}
	for _, t := range shown {
		fmt.Fprintln(os.Stderr, record.Line(taskLine(t), max(width, 40)-2))
	}
	if b.drawn = len(shown); b.tick != nil {
		b.tick.Stop()
	}
	b.tick = time.AfterFunc(time.Second, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.draw("")
	})
}

func taskLine(t record.Task) string {
	line := fmt.Sprintf("  %-8s %5s  %s: %s", t.State, t.Elapsed().Round(time.Second), t.ID, t.Title)
	if t.State == record.Pending && t.Needs != nil {
		line += ", after " + strings.Join(t.Needs, ", ")
	}
	return line
}
