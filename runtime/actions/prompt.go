package actions

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"regexp"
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
	maxShown     = 12 << 10 // bytes of one file
	linesAround  = 40
	maxListed    = 40
	maxMentioned = 8
)

var mention = regexp.MustCompile(`(?:^|\s)@([\w./-]*\w)`)

// mentioned returns the files that each @path may mean.
func mentioned(run *runs.Run) (all [][]string) {
	for _, m := range mention.FindAllStringSubmatch(run.Request.Text, maxMentioned) {
		all = append(all, []string{path.Clean(m[1]), path.Join(path.Dir(run.File(run.Request.Path)), m[1])})
	}
	return all
}

const guideFile = "AGENTS.md"

func shown(run *runs.Run) shadow.Filter {
	return shadow.Named(append(slices.Concat(mentioned(run)...), guideFile)...)
}

// requestPrompt returns a task with what the user sees and points at.
func requestPrompt(run *runs.Run, task string) string {
	var files []string
	show := func(name, text string) { files = append(files, name+":\n\n"+record.Fence("", cmp.Or(text, "\n"))) }
	text := func(file string) string {
		content, _ := run.Text(run.Base, file) // the model's own read would report it
		if approvals.IsBinary([]byte(content)) {
			return ""
		}
		return approvals.Plain(content)
	}
	r := run.Request
	if file := run.File(r.Path); run.Base[file].Exists() {
		whole := text(file)
		lines := slices.Collect(strings.Lines(whole))
		name, from, to := file, 0, len(lines)
		if len(whole) > maxShown {
			from, to = min(max(0, r.Line-1-linesAround), to), min(to, max(r.Line, r.EndLine)+linesAround)
			name = fmt.Sprintf("%s, lines %d to %d of %d", file, from+1, to, len(lines))
		}
		show(name, shell.Cap(strings.Join(lines[from:to], ""), 2*maxShown))
	}
	for _, candidates := range mentioned(run) {
		if i := slices.IndexFunc(candidates, func(file string) bool { return run.Base[file].Exists() }); i >= 0 {
			show(candidates[i], shell.Cap(text(candidates[i]), maxShown))
		}
	}
	top := run.Top()
	if len(top) > maxListed {
		top = append(top[:maxListed:maxListed], "...")
	}
	return record.Fill(requestForm, map[string]string{
		"guide": record.Fence("", shell.Cap(text(guideFile), maxShown)), "notes": record.Fence("", shell.Cap(text(runs.NotesFile), 2*plan.MaxNotes)),
		"files": strings.Join(files, "\n\n"), "diagnostics": record.List(r.Diagnostics), "listing": strings.Join(top, " "), "task": task,
	})
}
