package compare

// This file finds the code that a definition can reach. It goes by names: a definition reaches
// each block whose name appears in its text, and what those reach in turn. That may find too much.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/lang"
)

// reachedBlocks returns the blocks with the given names and those that they reach, and the code of all of them.
func reachedBlocks(outline *lang.Outline, names ...string) ([]lang.Block, string) {
	lines := strings.Split(outline.Code, "\n")
	isNamed := map[string]bool{}
	addAll(isNamed, names)
	var reached []lang.Block
	var code strings.Builder
	isReached := map[lang.Block]bool{}
	for before := -1; before < len(reached); {
		before = len(reached)
		for _, b := range outline.Blocks {
			if isReached[b] || !isNamed[b.Name] || !isWithin(b, lines) {
				continue
			}
			isReached[b] = true
			reached = append(reached, b)
			text := strings.Join(lines[b.First-1:b.Last], "\n")
			code.WriteString(text + "\n")
			addAll(isNamed, lang.Words(text))
		}
	}
	return reached, code.String()
}

func addAll(set map[string]bool, names []string) {
	for _, name := range names {
		set[name] = true
	}
}

func isWithin(b lang.Block, lines []string) bool {
	return 1 <= b.First && b.First <= b.Last && b.Last <= len(lines)
}

// reach returns the lines that the named definitions can run, in order, and the code that they reach.
func (s *runningSide) reach(names ...string) ([]int, string) {
	blocks, code := reachedBlocks(s.outline, names...)
	lines := slices.DeleteFunc(slices.Clone(s.API().Lines), func(line int) bool {
		return !slices.ContainsFunc(blocks, func(b lang.Block) bool { return b.First <= line && line <= b.Last })
	})
	slices.Sort(lines)
	return slices.Compact(lines), code
}

// reachedBy is reach for a subject. A program reaches the whole file.
func (s *runningSide) reachedBy(subject *subject) ([]int, string) {
	if subject.IsProgram() {
		return s.API().Lines, s.outline.Code
	}
	return s.reach(subject.definitionNames()...)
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
		_, code := reachedBlocks(s.outline, names...)
		words := lang.Words(code)
		if slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(words, name) }) {
			found = append(found, c)
			addAll(isCovered, words)
		}
	}
	return append(found, s.API().Filter(func(c *protocol.Callable) bool {
		return c.IsFunction() && slices.Contains(changed, c.Name) && !isCovered[c.Name] && c.Name != match.EntryPoint
	})...)
}

func placeText(place protocol.Place) string {
	return fmt.Sprintf("%s:%d", place.File, place.Line)
}

// calledCode returns the lines of the functions in other files that the side has entered.
func (s *runningSide) calledCode() search.Code {
	var code search.Code
	var text strings.Builder
	linesOf := map[string][]string{}
	byText := func(a, b protocol.Place) int { return strings.Compare(placeText(a), placeText(b)) }
	for _, place := range slices.SortedFunc(maps.Keys(s.Elsewhere), byText) {
		if linesOf[place.File] == nil {
			outline := lang.Of(place.File).Outline(place.File, s.workspace.Text(place.File))
			linesOf[place.File] = strings.Split(outline.Code, "\n")
			code.ReadsStdin = code.ReadsStdin || outline.ReadsStdin
			code.ReadsArguments = code.ReadsArguments || outline.ReadsArguments
		}
		// The line above comes too, since it may hold the case of a switch.
		if lines := linesOf[place.File]; 1 < place.Line && place.Line <= len(lines) {
			text.WriteString(lines[place.Line-2] + "\n" + lines[place.Line-1] + "\n")
		}
	}
	code.Text = text.String()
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

// lineOfCounterpart returns the line where the other side defines what stands for a subject, or 0.
func (s *runningSide) lineOfCounterpart(subject *match.Subject) int {
	var names []string
	for _, d := range subject.Domains {
		to := subject.Bindings[d.Callable][0].To
		names = append(names, to.Name, to.Class)
	}
	return s.lineOf(names...)
}
