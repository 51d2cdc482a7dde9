package actions

// This file has what the model is told when it writes an adapter.

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/shell"
)

var (
	//go:embed prompts/adapter_system.md
	adapterRules string
	//go:embed prompts/adapter_request.md
	adapterTemplate string
	//go:embed prompts/adapter_repair.md
	adapterRepairTemplate string
)

const wholeFileAgain = "Reply with the whole adapter, in one fenced block."

const (
	// maxSideBytes bounds the source of each side, and sidesPerWindow is how many times that must fit in the window.
	maxSideBytes   = 80 << 10
	sidesPerWindow = 5
	maxRowLength   = 500
)

// unsettledStates are those of the rows that an adapter may help.
var unsettledStates = []string{record.NotCompared, record.NotPorted, record.Differs}

func (a *adaptation) firstPrompt() string {
	budget := min(maxSideBytes, a.Settings.Model.Window*model.BytesPerToken/sidesPerWindow)
	rows := a.before.Rows(unsettledStates...)
	var names, agreed []string
	for _, row := range rows {
		names = append(names, strings.Split(value.Fold(row.Name), ".")...)
	}
	for _, row := range a.before.Rows(record.Agreed) {
		agreed = append(agreed, row.Name)
	}
	return record.Fill(adapterTemplate, map[string]string{
		"language":  a.Language().Title,
		"port":      a.Other.File,
		"file":      onlyIfFile(a.Other),
		"original":  a.excerpts(a.Pair.Original, a.Other, names, budget),
		"other":     a.excerpts(a.Other, a.Pair.Original, names, budget),
		"adapter":   record.Fence("", a.Mask(a.currentAdapter())),
		"errors":    buildErrors(a.before),
		"rows":      shell.Truncate(rowList(rows), budget/2),
		"agreed":    shell.Truncate(strings.Join(agreed, ", "), maxFileBytes),
		"witnesses": witnessList(a.before.Witnesses),
		"reply":     a.State().FollowUp.Text,
	})
}

func onlyIfFile(side compare.Side) string {
	if side.IsFile() {
		return side.File
	}
	return ""
}

// repairPrompt returns what is sent back about a draft, or "" if nothing is. Witnesses are sent back only once.
func (a *adaptation) repairPrompt(draft runs.Draft) string {
	values := map[string]string{
		"errors": buildErrors(draft.Report),
		"rows":   shell.Truncate(rowList(draft.Report.Rows(record.NotCompared)), maxFileBytes),
	}
	if a.witnesses == nil {
		a.witnesses = draft.Report.Witnesses
		values["witnesses"] = witnessList(a.witnesses)
	}
	if values["errors"]+values["rows"]+values["witnesses"] == "" {
		return ""
	}
	return record.Fill(adapterRepairTemplate, values)
}

func buildErrors(report record.Report) string {
	var text string
	for _, c := range report.Checks {
		if c.Name != record.Compare && (c.Verdict == record.Failed || isUnbuiltAdapter(c)) {
			text += c.Summary + "\n" + c.Log + "\n"
		}
	}
	return record.Fence("", text)
}

// usersAdvice matches the part of a row that names a step which only the user can take.
var usersAdvice = regexp.MustCompile(`; (a map of names|give an input)[^;]*`)

func rowList(rows []record.FunctionResult) string {
	var lines []string
	for _, row := range rows {
		text := usersAdvice.ReplaceAllString(row.Text, "")
		line := fmt.Sprintf("%s in %s (%s): %s", row.Name, row.File, row.State, text)
		lines = append(lines, record.OneLine(line, maxRowLength))
	}
	return record.List(lines)
}

func witnessList(witnesses []record.Witness) string {
	var lines []string
	for _, w := range witnesses {
		lines = append(lines, record.OneLine(w.Text, maxRowLength))
	}
	return shell.Truncate(record.List(lines), maxFileBytes)
}

// An excerpt is a source file of which the bodies of some definitions are left out.
type excerpt struct {
	file, text string
	mentions   int               // how many of the wanted names it has
	hidden     []lang.Definition // in order
}

const hiddenBody = " ... (body left out)\n"

func newExcerpt(file, text string, names []string) *excerpt {
	e := &excerpt{file: file, text: text}
	folded := value.Fold(text)
	for _, name := range names {
		if strings.Contains(folded, name) {
			e.mentions++
		}
	}
	for _, d := range lang.Of(file).Outline(file, text).Units() {
		if d.Body > 0 && hiddenBytes(d) > 0 {
			e.hidden = append(e.hidden, d)
		}
	}
	return e
}

func hiddenBytes(d lang.Definition) int { return d.End - d.Body - len(hiddenBody) }

// reveal shows the wanted bodies that fit in a budget, and returns what is left of it.
func (e *excerpt) reveal(budget int, isWanted func(lang.Definition) bool) int {
	var hidden []lang.Definition
	for _, d := range e.hidden {
		if isWanted(d) && hiddenBytes(d) <= budget {
			budget -= hiddenBytes(d)
		} else {
			hidden = append(hidden, d)
		}
	}
	e.hidden = hidden
	return budget
}

func (e *excerpt) String() string {
	var b strings.Builder
	from := 0
	for _, d := range e.hidden {
		b.WriteString(e.text[from:d.Body] + hiddenBody)
		from = d.End
	}
	return b.String() + e.text[from:]
}

var blankLines = regexp.MustCompile(`\s*\n`)

// excerpts returns a side's source for the prompt.
func (a *adaptation) excerpts(side, opposite compare.Side, names []string, budget int) string {
	var all []*excerpt
	for _, file := range compare.SourcesOf(side, opposite) {
		text := side.Host.Files(side.Snapshot).Text(file)
		// A file that is one large class could only be left out whole, so its comments go first.
		if len(text) > budget {
			text = blankLines.ReplaceAllString(lang.Of(file).Outline(file, text).Code, "\n")
		}
		all = append(all, newExcerpt(file, a.Mask(text), names))
	}
	return fitExcerpts(all, names, budget)
}

// fitExcerpts returns files within a budget of bytes. What counts most is the signatures, from the files that have
// most of the folded names, then the bodies of the definitions with those names, and then the other bodies.
func fitExcerpts(all []*excerpt, names []string, budget int) string {
	slices.SortStableFunc(all, func(a, b *excerpt) int { return cmp.Compare(b.mentions, a.mentions) })
	var shown []*excerpt
	var leftOut []string
	left := budget
	for _, e := range all {
		if size := len(e.String()); size <= left || shown == nil {
			shown = append(shown, e)
			left -= size
		} else {
			leftOut = append(leftOut, e.file)
		}
	}
	isNamed := func(d lang.Definition) bool {
		parts := strings.Split(value.Fold(d.Name), ".")
		return slices.Contains(names, parts[len(parts)-1])
	}
	for _, e := range shown {
		left = e.reveal(left, isNamed)
	}
	var blocks []string
	for _, e := range shown {
		left = e.reveal(left, func(lang.Definition) bool { return true })
		blocks = append(blocks, namedBlock(e.file, shell.Truncate(e.String(), budget)))
	}
	if leftOut != nil {
		blocks = append(blocks, record.OneLine("Not shown: "+strings.Join(leftOut, ", "), maxRowLength))
	}
	return strings.Join(blocks, "\n\n")
}
