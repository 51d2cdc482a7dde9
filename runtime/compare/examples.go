package compare

// This file reads examples and quoted strings out of text: code, comments and documents alike.

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

var callStart = regexp.MustCompile(`[A-Za-z_$][\w$]*\s?\(`)

// examplesIn returns the calls in text that name one of an API's functions, classes or methods,
// and have only literals for arguments.
func examplesIn(text string, api *protocol.API) []Case {
	isClass := map[string]bool{} // for each folded name of a class or a function
	for _, c := range api.Callables {
		if c.Role == protocol.Constructor {
			isClass[value.Fold(c.Class)] = true
		} else if _, isKnown := isClass[value.Fold(c.Name)]; c.IsFunction() || c.Public && !isKnown {
			isClass[value.Fold(c.Name)] = false
		}
	}
	var cases []Case
	for _, at := range callStart.FindAllStringIndex(text, -1) {
		name := strings.TrimRight(text[at[0]:at[1]], "( \t\n")
		isNew, isKnown := isClass[value.Fold(name)]
		if !isKnown {
			continue
		}
		scanner := value.Scanner{Rest: text[at[1]:]}
		positional, named, ok := scanner.Arguments()
		// With no arguments it is more likely the name in a sentence than a call.
		if ok && len(positional)+named.Len() > 0 {
			cases = append(cases, caseOfCall(namedCall{name: name, isNew: isNew, positional: positional, named: named}))
		}
	}
	return cases
}

// assignmentsIn returns the examples in the documentation of functions that name
// each argument, as in "Input: xs = [1, 2], k = 1".
func assignmentsIn(source string, outline *lang.Outline, api *protocol.API) []Case {
	var cases []Case
	for _, c := range api.Callables {
		if c.IsFunction() && len(c.Params) > 0 {
			cases = append(cases, assignedCalls(c, commentsOn(source, outline, c.Name))...)
		}
	}
	return cases
}

// assignedCalls returns a call for the first values that text assigns to c's parameters, one for the second, and so on.
func assignedCalls(c *protocol.Callable, text string) []Case {
	var cases []Case
	for i, p := range c.Params {
		values := assignedValues(p.Name, text)
		if i == 0 {
			for range values {
				cases = append(cases, caseOfCall(namedCall{name: c.Name}))
			}
		}
		// Unless each parameter is named as often, it is not clear which values go together.
		if len(values) != len(cases) {
			return nil
		}
		for n, v := range values {
			call := &cases[n].calls[0]
			call.positional = append(call.positional, v)
		}
	}
	return cases
}

func assignedValues(name, text string) []value.Value {
	assignment := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + ` ?= ?`)
	var values []value.Value
	for _, at := range assignment.FindAllStringIndex(text, -1) {
		scanner := value.Scanner{Rest: text[at[1]:]}
		if v, ok := scanner.Literal(); ok {
			values = append(values, v)
		}
	}
	return values
}

// commentsOn returns the lines without code in a definition, and those just above it.
func commentsOn(source string, outline *lang.Outline, name string) string {
	lines := strings.Split(source, "\n")
	code := strings.Split(outline.Code, "\n")
	hasCode := func(i int) bool { return strings.TrimSpace(code[i]) != "" }
	var comments strings.Builder
	for _, b := range outline.Blocks {
		if b.Name != name || !isWithin(b, code) {
			continue
		}
		start := b.First - 1
		for start > 0 && !hasCode(start-1) {
			start--
		}
		for i := start; i < b.Last; i++ {
			if !hasCode(i) {
				comments.WriteString(lines[i] + "\n")
			}
		}
	}
	return comments.String()
}

const (
	maxQuoted        = 600
	maxQuotedPerFile = 2000 // counting repeats
)

var quotation = regexp.MustCompile(`"([^"\\\n]{1,60})"|'([^'\\\n]{1,60})'|` + "`([^`\\s'\"]{1,60})`")

// appendQuoted adds the short strings in text that all does not have yet, up to a bound.
func appendQuoted(all []string, text string) []string {
	// The quotes around a docstring would pair with those within it.
	text = strings.NewReplacer(`"""`, "\n", "'''", "\n").Replace(text)
	for _, m := range quotation.FindAllStringSubmatch(text, maxQuotedPerFile) {
		if quoted := m[1] + m[2] + m[3]; len(all) < maxQuoted && !slices.Contains(all, quoted) {
			all = append(all, quoted)
		}
	}
	return all
}
