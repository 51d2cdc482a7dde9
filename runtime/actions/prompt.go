package actions

import (
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"vouch/approvals"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell"
)

var (
	//go:embed prompts/system.md
	systemPrompt string
	//go:embed prompts/request.md
	requestText     string
	requestTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{"fence": record.Fence}).Parse(requestText))
	})
)

// Bounds on what the first prompt shows. The model can read more.
const (
	maxShown     = 12 << 10 // bytes of one file
	linesAround  = 40
	maxListed    = 40
	maxMentioned = 8
)

var mention = regexp.MustCompile(`(?:^|\s)@([\w./-]*\w)`)

// requestPrompt returns a task with what the user sees and points at.
func requestPrompt(run *runs.Run, task string) string {
	type shown struct{ Name, Text string }
	data := struct {
		Guide, Notes, Listing, Task string
		Files                       []shown
		Diagnostics                 []string
	}{Task: task, Diagnostics: run.Request.Diagnostics}
	text := func(file string) string {
		content, _ := run.Text(run.Base, file) // the model's own read would report it
		if approvals.IsBinary([]byte(content)) {
			return ""
		}
		return approvals.Plain(content)
	}
	data.Guide, data.Notes = shell.Cap(text("AGENTS.md"), maxShown), shell.Cap(text(runs.NotesFile), 2*plan.MaxNotes)

	r := run.Request
	if file := run.File(r.Path); run.Base[file].Exists() {
		whole := text(file)
		lines := slices.Collect(strings.Lines(whole))
		name, from, to := file, 0, len(lines)
		if len(whole) > maxShown {
			from, to = min(max(0, r.Line-1-linesAround), to), min(to, max(r.Line, r.EndLine)+linesAround)
			name = fmt.Sprintf("%s, lines %d to %d of %d", file, from+1, to, len(lines))
		}
		data.Files = append(data.Files, shown{name, shell.Cap(strings.Join(lines[from:to], ""), 2*maxShown)})
	}
	for _, m := range mention.FindAllStringSubmatch(r.Text, maxMentioned) {
		for _, file := range []string{path.Clean(m[1]), path.Join(path.Dir(run.File(r.Path)), m[1])} {
			if run.Base[file].Exists() {
				data.Files = append(data.Files, shown{file, shell.Cap(text(file), maxShown)})
				break
			}
		}
	}
	var top []string
	for _, file := range run.Base.Paths() {
		top = append(top, strings.SplitAfter(file, "/")[0])
	}
	if top = slices.Compact(top); len(top) > maxListed {
		top = append(top[:maxListed], "...")
	}
	data.Listing = strings.Join(top, " ")

	var out strings.Builder
	if err := requestTemplate().Execute(&out, data); err != nil {
		panic(err) // the template and its data are ours
	}
	return strings.TrimSpace(out.String())
}
