package actions

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell"
	"vouch/shell/shadow"
)

var (
	//go:embed prompts/system.md
	systemPrompt string
	//go:embed prompts/request.md
	requestForm string
)

// Bounds on what the first prompt shows. The model can read more.
const (
	maxShown    = 12 << 10 // bytes of one file
	linesAround = 40
	maxListed   = 40
)

const guideFile = "AGENTS.md"

// shown is the glance for a first prompt. The file that the user has pointed at is in every snapshot.
func shown(run *runs.Run) shadow.Filter {
	named := slices.Concat(run.Mentions(run.Request.Text), run.Mentions(run.State().FollowUp.Text))
	return shadow.Named(append(named, guideFile)...)
}

// textOf returns a file of the base for a prompt. It is masked whole, before it is cut to size.
func textOf(run *runs.Run, file string) string {
	content, _ := run.Project.Store.Read(run.Base[file]) // the model's own read would report it
	if approvals.IsBinary(content) {
		return "(this is not a text file)"
	}
	return run.Mask(approvals.PlainText(content))
}

func titled(name, text string) string { return name + ":\n\n" + record.Fence("", cmp.Or(text, "\n")) }

// mentionedFiles returns, for a prompt, each file that text names as @path.
func mentionedFiles(run *runs.Run, text string) (files []string) {
	for _, file := range run.Mentions(text) {
		if run.Base[file].Exists() {
			files = append(files, titled(file, shell.Cap(textOf(run, file), maxShown)))
		}
	}
	return files
}

// requestPrompt returns a task with what the user sees and points at.
func requestPrompt(run *runs.Run, task string) string {
	var files []string
	r := run.Request
	if file := run.File(r.Path); run.Base[file].Exists() {
		whole := textOf(run, file)
		lines := slices.Collect(strings.Lines(whole))
		name, from, to := file, 0, len(lines)
		if len(whole) > maxShown {
			from, to = min(max(0, r.Line-1-linesAround), to), min(to, max(r.Line, r.EndLine)+linesAround)
			name = fmt.Sprintf("%s, lines %d to %d of %d", file, from+1, to, len(lines))
		}
		files = append(files, titled(name, shell.Cap(strings.Join(lines[from:to], ""), 2*maxShown)))
	}
	files = append(files, mentionedFiles(run, r.Text)...)
	top := run.Top()
	if len(top) > maxListed {
		top = append(top[:maxListed:maxListed], "...")
	}
	return record.Fill(requestForm, map[string]string{
		"guide": record.Fence("", shell.Cap(textOf(run, guideFile), maxShown)), "notes": record.Fence("", shell.Cap(textOf(run, runs.NotesFile), 2*plan.MaxNotes)),
		"files": strings.Join(files, "\n\n"), "diagnostics": record.List(r.Diagnostics), "listing": strings.Join(top, " "), "task": task,
	})
}
