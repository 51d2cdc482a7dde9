// Package plan handles work that is too large for one turn. It agrees a plan with the user, runs the graph of its
// tasks, and updates the notes that a project keeps for later runs.
package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
)

// Limits on a plan.
const (
	maxTasks   = 500
	maxPlanKiB = 512
)

// A Plan is the parsed form of the Markdown that prompts/planner.md describes.
type Plan struct {
	Overview string   // the text above the first task
	Entry    string   // a command that runs the program end to end
	Later    []string // related work that the plan leaves out
	Tasks    []Task
}

// A Task is one part of a plan.
type Task struct {
	ID    string
	Title string
	Needs []string // the ids of the tasks that must be done first
	Check string   // a command that succeeds once the task is done
	Text  string   // its whole section of the plan

	// Line numbers, for errors.
	headingLine int
	needsLine   int
}

// The patterns allow for the emphasis, backticks and bullets that models add.
var (
	taskHeading = regexp.MustCompile("^##[ \t]+[`*]*([\\w.-]+)[`*]*:[ \t]*(.*)")            // ## id: title
	fieldLine   = regexp.MustCompile(`(?i)^[-*\s]*(needs|check|entry|later)\**:\**\s*(.*)`) // Name: value
	fenceLine   = regexp.MustCompile("^\\s*(```|~~~)")
	emptyValue  = regexp.MustCompile(`(?i)^(none|nothing|n/a|-)?\.?$`)
)

// Parse reads a plan, and checks that its tasks can be put in an order. An error names the line at fault.
func Parse(text string) (Plan, error) {
	if len(text) > maxPlanKiB<<10 {
		return Plan{}, fmt.Errorf("a plan may have at most %d KiB", maxPlanKiB)
	}
	var p parser
	for line := range strings.Lines(approvals.Plain(text)) {
		p.lineNumber++
		if err := p.parseLine(line); err != nil {
			return p.plan, err
		}
		if task := p.currentTask(); task != nil {
			task.Text += line
		} else {
			p.plan.Overview += line
		}
	}
	return p.plan, p.plan.validate()
}

// A parser builds a plan line by line.
type parser struct {
	plan       Plan
	lineNumber int
	inFence    bool // headings and fields in a fenced block are only text
}

// errorf returns an error that names the current line.
func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", p.lineNumber, fmt.Sprintf(format, args...))
}

// currentTask returns the task whose section is being read, or nil in the overview.
func (p *parser) currentTask() *Task {
	if len(p.plan.Tasks) == 0 {
		return nil
	}
	return &p.plan.Tasks[len(p.plan.Tasks)-1]
}

func (p *parser) parseLine(line string) error {
	if fenceLine.MatchString(line) {
		p.inFence = !p.inFence
	}
	if p.inFence {
		return nil
	}
	if match := taskHeading.FindStringSubmatch(line); match != nil {
		return p.addTask(match[1], strings.TrimSpace(match[2]))
	}
	if strings.HasPrefix(line, "## ") && p.currentTask() != nil {
		return p.errorf("a task's heading is `## id: title`, with an id of one word")
	}
	if match := fieldLine.FindStringSubmatch(line); match != nil {
		return p.setField(match[1], match[2])
	}
	return nil
}

func (p *parser) addTask(id, title string) error {
	for _, task := range p.plan.Tasks {
		if task.ID == id {
			return p.errorf("the id %s is taken, by line %d", id, task.headingLine)
		}
	}
	if len(p.plan.Tasks) == maxTasks {
		return p.errorf("a plan may have at most %d tasks", maxTasks)
	}
	p.plan.Tasks = append(p.plan.Tasks, Task{ID: id, Title: title, headingLine: p.lineNumber})
	return nil
}

func (p *parser) setField(name, value string) error {
	if emptyValue.MatchString(strings.Trim(value, "` \t")) {
		return nil
	}
	task := p.currentTask()
	switch strings.ToLower(name) {
	case "entry":
		p.plan.Entry = quotedCommand(value)
	case "later":
		p.plan.Later = append(p.plan.Later, strings.TrimSpace(value))
	case "check":
		if task != nil {
			task.Check = quotedCommand(value)
		}
	case "needs":
		if task == nil {
			return p.errorf("Needs belongs under a task's heading, `## id: title`")
		}
		task.Needs = append(task.Needs, strings.FieldsFunc(value, isIDSeparator)...)
		task.needsLine = p.lineNumber
	}
	return nil
}

func isIDSeparator(r rune) bool {
	return strings.ContainsRune(", \t`", r)
}

// quotedCommand returns the first text in backticks, or "". A check that is written in prose is not run: the model
// reads it with the rest of the task.
func quotedCommand(text string) string {
	_, rest, _ := strings.Cut(text, "`")
	command, _, isClosed := strings.Cut(rest, "`")
	if !isClosed {
		return ""
	}
	return command
}

// validate checks that the plan has tasks, that they need only one another, and that they have no cycle.
func (p Plan) validate() error {
	if len(p.Tasks) == 0 {
		return errors.New("line 1: there is no task: each begins with a heading `## id: title`")
	}
	var ids []string
	byID := map[string]Task{}
	for _, task := range p.Tasks {
		ids = append(ids, task.ID)
		byID[task.ID] = task
	}
	for _, task := range p.Tasks {
		for _, id := range task.Needs {
			if _, known := byID[id]; !known {
				return fmt.Errorf("line %d: %s needs %s, which is no task", task.needsLine, task.ID, id)
			}
		}
	}
	for _, group := range DependencyOrder(ids, func(id string) []string { return byID[id].Needs }) {
		first := byID[group[0]]
		if len(group) > 1 || slices.Contains(first.Needs, first.ID) {
			return fmt.Errorf("line %d: there is a cycle, through %s", first.needsLine, strings.Join(group, ", "))
		}
	}
	return nil
}
