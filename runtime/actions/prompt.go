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
	requestTemplate string
)

// Bounds on what the first prompt shows. The model can read more.
const (
	maxFileBytes = 12 << 10
	contextLines = 40 // on each side of the selection, in a file that is too large to show whole
	maxListed    = 40 // names at the top of the project
)

// guideFile holds a project's instructions for coding agents.
const guideFile = "AGENTS.md"

// promptFiles selects the files that the first prompt shows, apart from the request's own, which every snapshot has.
func promptFiles(run *runs.Run) shadow.Filter {
	named := slices.Concat(run.Mentions(run.Request.Text), run.Mentions(run.State().FollowUp.Text))
	return shadow.OnlyFiles(append(named, guideFile)...)
}

// describePlace names the part of the project that the user pointed at.
func describePlace(run *runs.Run) string {
	r := run.Request
	file := run.File(r.Path)
	switch {
	case r.EndLine > 0:
		return fmt.Sprintf("lines %d to %d of %s", r.Line, r.EndLine, file)
	case r.Line > 0:
		return fmt.Sprintf("the code around line %d of %s", r.Line, file)
	case file == ".":
		return "the project"
	default:
		return file
	}
}

// maskedText returns a file of the base for a prompt. It is masked whole, so that a later cut cannot split a secret.
func maskedText(run *runs.Run, file string) string {
	content, _ := run.Project.Store.Read(run.Base[file]) // the model's own read would report the error
	if approvals.IsBinary(content) {
		return "(this is not a text file)"
	}
	return run.Mask(approvals.PlainText(content))
}

// namedBlock returns text as a fenced block under a heading.
func namedBlock(name, text string) string {
	return name + ":\n\n" + record.Fence("", cmp.Or(text, "\n"))
}

// mentionedFiles returns a block for each file that text names as @path.
func mentionedFiles(run *runs.Run, text string) (blocks []string) {
	for _, file := range run.Mentions(text) {
		if run.Base[file].Exists() {
			blocks = append(blocks, namedBlock(file, shell.Truncate(maskedText(run, file), maxFileBytes)))
		}
	}
	return blocks
}

// currentFile returns a block with the file that the request is about, or with the part around the selection.
func currentFile(run *runs.Run, file string) string {
	text := maskedText(run, file)
	if len(text) <= maxFileBytes {
		return namedBlock(file, text)
	}
	r := run.Request
	lines := slices.Collect(strings.Lines(text))
	from := min(max(0, r.Line-1-contextLines), len(lines))
	to := min(max(r.Line, r.EndLine)+contextLines, len(lines))
	name := fmt.Sprintf("%s, lines %d to %d of %d", file, from+1, to, len(lines))
	return namedBlock(name, shell.Truncate(strings.Join(lines[from:to], ""), 2*maxFileBytes))
}

// requestPrompt returns a task, together with what the user sees and points at.
func requestPrompt(run *runs.Run, task string) string {
	var files []string
	if file := run.File(run.Request.Path); run.Base[file].Exists() {
		files = append(files, currentFile(run, file))
	}
	files = append(files, mentionedFiles(run, run.Request.Text)...)
	listing := run.TopLevelNames()
	if len(listing) > maxListed {
		listing = slices.Concat(listing[:maxListed], []string{"..."})
	}
	return record.Fill(requestTemplate, map[string]string{
		"guide":       record.Fence("", shell.Truncate(maskedText(run, guideFile), maxFileBytes)),
		"notes":       record.Fence("", shell.Truncate(maskedText(run, runs.NotesFile), 2*plan.MaxNotes)),
		"files":       strings.Join(files, "\n\n"),
		"diagnostics": record.List(run.Request.Diagnostics),
		"listing":     strings.Join(listing, " "),
		"task":        task,
	})
}

// replyPrompt returns the user's reply, after the files that it names.
func replyPrompt(run *runs.Run, reply string) string {
	return strings.Join(append(mentionedFiles(run, reply), reply), "\n\n")
}
