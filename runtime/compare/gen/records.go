package gen

// This file makes many records that are like the few in a file. Sums, averages, ranks and ties show in those.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	recordCounts = []int{3, 4, 4, 5, 6, 8, 8, 8, 10, 12, 16, 16, 16, 20, 32, 40}
	// A mean is a tie at up to two places for 2, 4 or 8 records, and a percentage for 8, 16 or 32.
	tieCounts = []int{2, 4, 8, 8, 16, 16, 16, 32}
)

// fieldPart matches a part of a line that is drawn anew for each record.
var fieldPart = regexp.MustCompile(`\pL+|\d+`)

// WithManyRecords returns a few inputs for each form of line in each file, with many lines of that form.
func (g *Generator) WithManyRecords(in Input) []Input {
	const maxForms, perForm = 3, 16
	var all []Input
	for _, f := range lineFilesOf(in) {
		var forms []string
		for i, line := range slices.Backward(f.lines(in)) {
			form := Pattern(line)
			if slices.Contains(forms, form) || !strings.Contains(form, "9") || len(forms) == maxForms {
				continue
			}
			forms = append(forms, form)
			for range perForm {
				e := &lineEditor{Generator: g, lines: f.lines(in), i: i}
				e.addRecords()
				all = append(all, f.set(in, strings.Join(e.lines, "\n")+"\n"))
			}
		}
	}
	return all
}

// ForTie returns a tool's input with a count of records, or with a number, that may make a tie for rounding.
func (g *Generator) ForTie(in Input) Input {
	m := g.mutator
	if m.chance(chanceTieByRecords) {
		return g.withEditedLines(in, in, func(e *lineEditor) { e.setRecords(pick(m, tieCounts)) })
	}
	if next := g.withOtherOperand(in, g.otherNumber); next.String() != in.String() && m.chance(chanceTieByOperand) {
		return next
	}
	return g.withEditedLines(in, in, (*lineEditor).changeNumber)
}

func (e *lineEditor) addRecords() {
	e.setRecords(pick(e.mutator, recordCounts))
}

// setRecords puts so many lines in place of those that have the form of one.
func (e *lineEditor) setRecords(count int) {
	model := e.lines[e.i]
	isAlike := func(line string) bool { return Pattern(line) == Pattern(model) }
	var rows [][]string
	for _, line := range e.lines {
		if isAlike(line) {
			rows = append(rows, fieldPart.FindAllString(line, -1))
		}
	}
	var columns []func(n int) string
	for i := range rows[0] {
		columns = append(columns, e.column(each(func(row []string) string { return row[i] }, rows...)))
	}
	var records []string
	for n := range count {
		i := -1
		records = append(records, fieldPart.ReplaceAllStringFunc(model, func(string) string {
			i++
			return columns[i](n)
		}))
	}
	first := slices.IndexFunc(e.lines, isAlike)
	e.lines = slices.Insert(slices.DeleteFunc(e.lines, isAlike), first, records...)
}

// column returns a function that gives the n'th record its value for a part, of which some values are known.
func (g *Generator) column(known []string) func(n int) string {
	m := g.mutator
	model := known[0]
	number, err := strconv.Atoi(model)
	isConstant := len(slices.Compact(slices.Clone(known))) == 1
	hasModel := func(text string) bool { return strings.Contains(text, model) }
	isKeyword := slices.ContainsFunc(g.Constants().Strings, hasModel)
	asKnown := func(int) string { return pick(m, known) }
	switch {
	case err != nil && isKeyword, isConstant && m.chance(chanceKeepColumn):
		return asKnown
	case err != nil:
		return pick(m, []func(int) string{
			asKnown,
			func(n int) string { return model + string(lowerCase[n%len(lowerCase)]) },
			func(int) string { return pick(m, append(known, m.recased(model), model+"a", "a"+model)) },
		})
	}
	// A number with a leading zero, as in a date, keeps its width.
	width := 0
	if model[0] == '0' {
		width = len(model)
	}
	spelled := func(n int) string { return fmt.Sprintf("%0*d", width, n) }
	counted := func(n int) string { return spelled(number + n) }
	if len(known) > 1 && known[1] == counted(1) && m.chance(chanceKeepCounting) {
		return counted
	}
	top := 2 + pick(m, []int{0, 2, number, 2 * number, int(m.logUniform(everydayBits / 2))})
	return pick(m, []func(int) string{
		asKnown,
		asKnown,
		counted,
		func(int) string { return spelled(m.IntN(max(2, top))) },
		func(int) string { return spelled(1 + m.IntN(max(1, number))) },
	})
}
