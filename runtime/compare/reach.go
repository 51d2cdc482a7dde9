package compare

// This file finds the code that a definition can reach. It goes by names: a definition reaches
// each block whose name appears in its text, and what those reach in turn. That may find too much.

import (
	"cmp"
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

// codeFor returns the code that a subject reaches in its files on the two sides. A program reaches the whole file.
func (c *comparison) codeFor(s *subject) search.Code {
	if s.IsProgram() {
		code := c.original.programCode()
		code.OtherText = c.other.programCode().Text
		return code
	}
	outline := c.original.outlineOf(c.Original.File)
	code := search.Code{ReadsStdin: outline.ReadsStdin, ReadsArguments: outline.ReadsArguments}
	var ours, theirs []*protocol.Callable
	for _, d := range s.Domains {
		callable := cmp.Or(d.Callable.Member, d.Callable)
		ours = append(ours, callable)
		theirs = append(theirs, s.Bindings[callable][0].To)
	}
	code.Text = c.original.codeOf(ours)
	if s.Callable != nil {
		code.File = c.original.outlineOf(s.module).Code
	}
	code.OtherText = c.other.codeOf(theirs)
	return code
}

// programFiles returns a program's file, and those that read its input for it, as a launcher's command line does.
func (s *runningSide) programFiles() []string {
	own := s.outlineOf(s.from.File)
	imported := lang.Words(strings.Join(own.Imports, " "))
	return slices.DeleteFunc(s.from.sourcesAround(), func(file string) bool {
		mayBeUsed := !own.ReadsInput() || slices.Contains(imported, lang.Stem(file))
		isFrontEnd := mayBeUsed && s.outlineOf(file).ReadsInput()
		return file != s.from.File && !isFrontEnd
	})
}

// programCode returns that of a program's files.
func (s *runningSide) programCode() search.Code {
	var code search.Code
	for _, file := range s.programFiles() {
		outline := s.outlineOf(file)
		code.Text += outline.Code
		code.ReadsStdin = code.ReadsStdin || outline.ReadsStdin
		code.ReadsArguments = code.ReadsArguments || outline.ReadsArguments
	}
	return code
}

// codeOf returns the code that callables reach in their own files, and that sets up an object which they share.
func (s *runningSide) codeOf(callables []*protocol.Callable) string {
	names := map[string][]string{}
	for _, c := range callables {
		file := cmp.Or(c.File, s.from.File)
		names[file] = append(names[file], definitionNamesOf(c)...)
		for _, part := range c.Parts() {
			names[part.File] = append(names[part.File], definitionNamesOf(part)...)
		}
		if c.Shared != nil {
			names[c.Shared.File] = append(names[c.Shared.File], c.Shared.Name)
		}
	}
	return s.reachedIn(names)
}

// reachedIn returns the code that some names reach, in each of their files.
func (s *runningSide) reachedIn(names map[string][]string) string {
	var code strings.Builder
	for _, file := range slices.Sorted(maps.Keys(names)) {
		code.WriteString(reachedCode(s.outlineOf(file), names[file]...))
	}
	return code.String()
}

func definitionNamesOf(c *protocol.Callable) []string {
	if c.Class == "" {
		return []string{c.Name}
	}
	return []string{c.Name, c.Class}
}

// affected returns those of the public callables that can reach a changed
// definition, and the changed functions that only other files call.
func (s *runningSide) affected(public []*protocol.Callable, changed []string) []*protocol.Callable {
	var found []*protocol.Callable
	isCovered := map[string]bool{}
	for _, c := range public {
		names := definitionNamesOf(c)
		for _, member := range s.API().Callables {
			if !c.IsFunction() && member.Class == c.Class {
				names = append(names, member.Name)
			}
		}
		words := lang.Words(reachedCode(s.outlineOf(s.from.File), names...))
		if slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(words, name) }) {
			found = append(found, c)
			addAll(isCovered, words)
		}
	}
	return append(found, s.API().Filter(func(c *protocol.Callable) bool {
		return c.IsFunction() && slices.Contains(changed, c.Name) && !isCovered[c.Name] && c.Name != match.EntryPoint
	})...)
}

// calledCode returns the code in which the two sides have taken some sites.
func (c *comparison) calledCode(original, other []int) search.Code {
	ours := c.original.enteredNames(original)
	code := search.Code{Text: c.original.reachedIn(ours), OtherText: c.other.reachedIn(c.other.enteredNames(other))}
	for file := range ours {
		outline := c.original.outlineOf(file)
		code.ReadsStdin = code.ReadsStdin || outline.ReadsStdin
		code.ReadsArguments = code.ReadsArguments || outline.ReadsArguments
	}
	return code
}

// enteredNames returns the definitions that hold the entries among some sites, by file.
func (s *runningSide) enteredNames(sites []int) map[string][]string {
	names := map[string][]string{}
	for _, id := range sites {
		site := s.API().Sites[id]
		if site.Kind != protocol.Entry || !s.from.language().IsKin(lang.Of(site.File)) {
			continue
		}
		for _, b := range s.outlineOf(site.File).Blocks {
			if b.First <= site.Line && site.Line <= b.Last {
				names[site.File] = append(names[site.File], b.Name)
			}
		}
	}
	return names
}

// lineOf returns the line where the first of names that a file has is defined, or 0.
func (s *runningSide) lineOf(file string, names ...string) int {
	for _, name := range names {
		var starts []int
		for _, b := range s.outlineOf(file).Blocks {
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
