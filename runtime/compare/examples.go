package compare

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

var callStart = regexp.MustCompile(`[A-Za-z_$][\w$]*\s?\(`)

// examplesIn returns the calls in text, in code or in comments, that name one
// of a's functions or classes and have only literals for arguments.
func examplesIn(text string, a *api) (cases []Case) {
	isNew := map[string]bool{}
	for _, c := range a.Callables {
		if c.Role == constructor {
			isNew[value.Fold(c.Class)] = true
		} else if c.isFunction() {
			isNew[value.Fold(c.Name)] = false
		}
	}
	for _, at := range callStart.FindAllStringIndex(text, -1) {
		name := strings.TrimRight(text[at[0]:at[1]], "( \t\n")
		constructs, known := isNew[value.Fold(name)]
		if !known {
			continue
		}
		scanner := value.Scanner{Rest: text[at[1]:]}
		positional, named, ok := scanner.Arguments()
		// With no arguments it is more likely the name in a sentence than a call.
		if ok && len(positional)+named.Len() > 0 {
			cases = append(cases, Case{calls: []namedCall{{name, constructs, positional, named}}})
		}
	}
	return cases
}

// assignmentsIn returns the examples in a function's documentation that name
// each argument, as in "Input: xs = [1, 2], k = 1".
func assignmentsIn(source string, a *api) (cases []Case) {
	for _, c := range a.filter(func(c *callable) bool { return c.isFunction() && len(c.Params) > 0 }) {
		var columns [][]value.Value
		comments := a.commentsOn(source, c.Name)
		for _, p := range c.Params {
			var column []value.Value
			for _, at := range regexp.MustCompile(`\b`+regexp.QuoteMeta(p.Name)+` ?= ?`).FindAllStringIndex(comments, -1) {
				if v, ok := (&value.Scanner{Rest: comments[at[1]:]}).Literal(); ok {
					column = append(column, v)
				}
			}
			columns = append(columns, column)
		}
		// Unless each is named as often, it is not clear which values go together.
		for i := 0; i < len(columns[0]) && !slices.ContainsFunc(columns, func(column []value.Value) bool { return len(column) != len(columns[0]) }); i++ {
			step := namedCall{name: c.Name}
			for _, column := range columns {
				step.positional = append(step.positional, column[i])
			}
			cases = append(cases, Case{calls: []namedCall{step}})
		}
	}
	return cases
}

// commentsOn returns the lines of documentation in a definition, and just above it.
func (a *api) commentsOn(source, name string) (comments string) {
	lines, code := strings.Split(source, "\n"), strings.Split(codeOf(source), "\n")
	for _, b := range a.Blocks {
		if b.Name != name || b.Start < 1 || b.End > len(code) {
			continue
		}
		start := b.Start - 1
		for start > 0 && strings.TrimSpace(code[start-1]) == "" {
			start--
		}
		for i := start; i < b.End; i++ {
			if strings.TrimSpace(code[i]) == "" {
				comments += lines[i] + "\n"
			}
		}
	}
	return comments
}

var quotation = regexp.MustCompile(`"([^"\\\n]{1,60})"|'([^'\\\n]{1,60})'|` + "`([^`\\s'\"]{1,60})`")

// quotedIn adds to all the short strings in text, up to a bound.
func quotedIn(text string, all []string) []string {
	for _, m := range quotation.FindAllStringSubmatch(text, 2000) {
		if len(all) < 600 && !slices.Contains(all, m[1]+m[2]+m[3]) {
			all = append(all, m[1]+m[2]+m[3])
		}
	}
	return all
}

var constantStart = regexp.MustCompile("[\"'`]|\\b\\d")

// constants are the literals of a piece of code, which its inputs are likely to be tested against.
type constants struct {
	numbers []value.Value
	strings []string
}

func constantsIn(code string) (c constants) {
	seen := map[string]bool{}
	for scanner := (value.Scanner{Rest: code}); len(seen) < 300; {
		at := constantStart.FindStringIndex(scanner.Rest)
		if at == nil {
			break
		}
		scanner.Rest = scanner.Rest[at[0]:]
		after := scanner.Rest[1:]
		switch v, ok := scanner.Literal(); {
		case !ok:
			scanner.Rest = after
		case seen[v.String()]:
		case v.IsNumber():
			c.numbers, seen[v.String()] = append(c.numbers, v), true
		// Longer strings, and sentences, are messages.
		case v.Len() > 0 && v.Len() <= 16 && strings.Count(strings.TrimSpace(v.Text), " ") == 0:
			c.strings, seen[v.String()] = append(c.strings, v.Text), true
		}
	}
	return c
}
