package compare

// This file finds the code that a definition can reach. It goes by names: a definition reaches
// each block whose name appears in its text, and what those reach in turn. That may find too much.

import (
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
)

// reachedCode returns the code of the blocks with the given names, and of those that they reach.
func reachedCode(outline *lang.Outline, names ...string) string {
	lines := strings.Split(outline.Code, "\n")
	isNamed := map[string]bool{}
	addAll(isNamed, names)
	var code strings.Builder
	isReached := map[lang.Block]bool{}
	for before := -1; before < len(isReached); {
		before = len(isReached)
		for _, b := range outline.Blocks {
			if isReached[b] || !isNamed[b.Name] || !isWithin(b, lines) {
				continue
			}
			isReached[b] = true
			text := strings.Join(lines[b.First-1:b.Last], "\n")
			code.WriteString(text + "\n")
			addAll(isNamed, lang.Words(text))
		}
	}
	return code.String()
}

func addAll(set map[string]bool, names []string) {
	for _, name := range names {
		set[name] = true
	}
}

func isWithin(b lang.Block, lines []string) bool {
	return 1 <= b.First && b.First <= b.Last && b.Last <= len(lines)
}

// codeFor returns the code that the named definitions of a subject reach. A program reaches the whole file.
func (s *runningSide) codeFor(subject *subject, names []string) string {
	if subject.IsProgram() {
		return s.outline.Code
	}
	return reachedCode(s.outline, names...)
}

// affected returns those of the public callables that can reach a changed
// definition, and the changed functions that only other files call.
func (s *runningSide) affected(public []*protocol.Callable, changed []string) []*protocol.Callable {
	var found []*protocol.Callable
	isCovered := map[string]bool{}
	for _, c := range public {
		names := definitionNamesOf(c)
		for _, member := range s.API().Callables {
			if c.Role == protocol.Constructor && member.Class == c.Class {
				names = append(names, member.Name)
			}
		}
		words := lang.Words(reachedCode(s.outline, names...))
		if slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(words, name) }) {
			found = append(found, c)
			addAll(isCovered, words)
		}
	}
	return append(found, s.API().Filter(func(c *protocol.Callable) bool {
		return c.IsFunction() && slices.Contains(changed, c.Name) && !isCovered[c.Name] && c.Name != match.EntryPoint
	})...)
}

// calledCode returns the code in other files that the two sides have entered.
func (c *comparison) calledCode() search.Code {
	code := c.original.calledCode()
	code.OtherText = c.other.calledCode().Text
	return code
}

// calledCode returns the definitions in other files that the side has entered, and those that they reach.
func (s *runningSide) calledCode() search.Code {
	entries := map[string][]int{} // lines, by file
	for id, site := range s.API().Sites {
		if site.Kind == protocol.Entry && s.Taken[id] && site.File != s.from.File {
			entries[site.File] = append(entries[site.File], site.Line)
		}
	}
	var code search.Code
	for _, file := range slices.Sorted(maps.Keys(entries)) {
		outline := s.from.withFile(file).outline()
		var names []string
		for _, b := range outline.Blocks {
			if slices.ContainsFunc(entries[file], func(line int) bool { return b.First <= line && line <= b.Last }) {
				names = append(names, b.Name)
			}
		}
		code.Text += reachedCode(outline, names...)
		code.ReadsStdin = code.ReadsStdin || outline.ReadsStdin
		code.ReadsArguments = code.ReadsArguments || outline.ReadsArguments
	}
	return code
}

// lineOf returns the line where the first of names that the file has is defined, or 0.
func (s *runningSide) lineOf(names ...string) int {
	for _, name := range names {
		var starts []int
		for _, b := range s.outline.Blocks {
			if b.Name == name {
				starts = append(starts, b.First)
			}
		}
		if len(starts) > 0 {
			return slices.Min(starts)
		}
	}
	return 0
}

// counterpartNames returns the names of the other side's definitions that stand for a subject.
func counterpartNames(subject *match.Subject) []string {
	var names []string
	for _, d := range subject.Domains {
		to := subject.Bindings[d.Callable][0].To
		names = append(names, to.Name, to.Class)
	}
	return names
}
