// Package plan is for work that one turn cannot do: plans, the graph of their
// tasks, and the notes that a project keeps for later runs.
package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
)

// Limits on a plan.
const (
	maxTasks = 500
	maxText  = 512 << 10
)

// A Plan is Markdown that has been understood.
type Plan struct {
	Overview string   // what stands above the first task
	Entry    string   // a command that runs the program end to end
	Later    []string // work that it leaves out
	Tasks    []Task
}

// A Task is one part of a plan.
type Task struct {
	ID, Title string
	Needs     []string
	Check     string // a command
	Text      string // its whole section
	line      int
}

var (
	heading = regexp.MustCompile("^##[ \t]+[`*]*([\\w.-]+)[`*]*:[ \t]*(.*)")
	field   = regexp.MustCompile(`(?i)^[-*\s]*(needs|check|entry|later)\**:\**\s*(.*)`)
	fence   = regexp.MustCompile("^\\s*(```|~~~)")
	isNone  = regexp.MustCompile(`(?i)^(none|nothing|n/a|-)?\.?$`)
)

// Parse reads a plan. Its error names the line.
func Parse(text string) (p Plan, err error) {
	if len(text) > maxText {
		return p, fmt.Errorf("a plan may have at most %d KiB", maxText>>10)
	}
	section, n, fenced := &p.Overview, 0, false
	needsLine := map[string]int{}
	for line := range strings.Lines(approvals.Plain(text)) {
		n++
		fenced = fenced != fence.MatchString(line)
		last := len(p.Tasks) - 1
		switch h, f := heading.FindStringSubmatch(line), field.FindStringSubmatch(line); {
		case fenced:
		case h != nil:
			if i := slices.IndexFunc(p.Tasks, func(t Task) bool { return t.ID == h[1] }); i >= 0 {
				return p, fmt.Errorf("line %d: the id %s is taken, by line %d", n, h[1], p.Tasks[i].line)
			} else if len(p.Tasks) == maxTasks {
				return p, fmt.Errorf("line %d: a plan may have at most %d tasks", n, maxTasks)
			}
			p.Tasks = append(p.Tasks, Task{ID: h[1], Title: strings.TrimSpace(h[2]), line: n})
			section = &p.Tasks[last+1].Text
		case strings.HasPrefix(line, "## ") && last >= 0:
			return p, fmt.Errorf("line %d: a task's heading is `## id: title`, with an id of one word", n)
		case f == nil || isNone.MatchString(strings.Trim(f[2], "` \t")):
		case strings.EqualFold(f[1], "entry"):
			p.Entry = command(f[2])
		case strings.EqualFold(f[1], "later"):
			p.Later = append(p.Later, strings.TrimSpace(f[2]))
		case last < 0 && !strings.EqualFold(f[1], "needs"):
		case last < 0:
			return p, fmt.Errorf("line %d: Needs belongs under a task's heading, `## id: title`", n)
		case strings.EqualFold(f[1], "check"):
			p.Tasks[last].Check = command(f[2])
		default:
			p.Tasks[last].Needs = append(p.Tasks[last].Needs, strings.FieldsFunc(f[2], func(r rune) bool { return strings.ContainsRune(", \t`", r) })...)
			needsLine[p.Tasks[last].ID] = n
		}
		*section += line
	}
	return p, p.validate(needsLine)
}

// command returns what is in backticks. A check in prose is for the model to read.
func command(text string) string {
	if parts := strings.Split(text, "`"); len(parts) >= 3 {
		return parts[1]
	}
	return ""
}

func (p Plan) validate(needsLine map[string]int) error {
	if len(p.Tasks) == 0 {
		return fmt.Errorf("line 1: there is no task: each begins with a heading `## id: title`")
	}
	needs, ids := map[string][]string{}, []string(nil)
	for _, t := range p.Tasks {
		needs[t.ID], ids = t.Needs, append(ids, t.ID)
	}
	for _, t := range p.Tasks {
		for _, id := range t.Needs {
			if _, known := needs[id]; !known {
				return fmt.Errorf("line %d: %s needs %s, which is no task", needsLine[t.ID], t.ID, id)
			}
		}
	}
	for _, group := range Groups(ids, func(id string) []string { return needs[id] }) {
		if len(group) > 1 || slices.Contains(needs[group[0]], group[0]) {
			return fmt.Errorf("line %d: there is a cycle, through %s", needsLine[group[0]], strings.Join(group, ", "))
		}
	}
	return nil
}
