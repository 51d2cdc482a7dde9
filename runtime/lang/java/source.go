package java

// This file answers questions about a parsed file.

import (
	"slices"
	"sort"
	"strings"
)

// ofKind returns the top-level declarations of some kinds.
func (f *sourceFile) ofKind(kinds ...declarationKind) []declaration {
	var found []declaration
	for _, d := range f.declarations {
		if slices.Contains(kinds, d.kind) {
			found = append(found, d)
		}
	}
	return found
}

// packageName returns the package that the file declares, or "".
func (f *sourceFile) packageName() string {
	if found := f.ofKind(packageDeclaration); found != nil {
		return found[0].name
	}
	return ""
}

// importedNames returns the dotted name in each import.
func (f *sourceFile) importedNames() []string {
	var names []string
	for _, d := range f.ofKind(importDeclaration) {
		if d.name != "" {
			names = append(names, d.name)
		}
	}
	return names
}

// typeNamed returns a top-level type.
func (f *sourceFile) typeNamed(name string) (declaration, bool) {
	for _, d := range f.ofKind(typeDeclaration) {
		if d.name == name {
			return d, true
		}
	}
	return declaration{}, false
}

// modifier returns the index of one of a declaration's modifiers, or noToken.
func (f *sourceFile) modifier(d declaration, keyword string) int {
	for _, at := range d.modifiers {
		if f.has(at, keyword) {
			return at
		}
	}
	return noToken
}

// contains reports whether texts follow one another anywhere in a range of tokens.
func (f *sourceFile) contains(at, limit int, texts ...string) bool {
	for ; at < limit; at++ {
		if f.has(at, texts...) {
			return true
		}
	}
	return false
}

// mentions reports whether texts follow one another anywhere in the code.
func (f *sourceFile) mentions(texts ...string) bool {
	return f.contains(0, len(f.tokens), texts...)
}

// mainMethod is how the declaration of a program's entry point goes on after its modifiers.
var mainMethod = []string{"void", "main", "("}

func (f *sourceFile) hasMain() bool {
	return f.mentions(mainMethod...)
}

// words returns the identifiers and keywords of the code, with repeats.
func (f *sourceFile) words() []string {
	var words []string
	for _, t := range f.tokens {
		if t.kind == wordToken {
			words = append(words, t.text)
		}
	}
	return words
}

// commentsBetween returns the comments between the token at an index and the next one.
func (f *sourceFile) commentsBetween(before int) []token {
	firstFrom := func(offset int) int {
		return sort.Search(len(f.comments), func(i int) bool { return f.comments[i].start >= offset })
	}
	from := 0
	if before >= 0 {
		from = firstFrom(f.tokens[before].end())
	}
	return f.comments[from:firstFrom(f.token(before+1).start)]
}

// endWithComment returns the offset after a token, and after a comment that finishes the token's line.
func (f *sourceFile) endWithComment(at int) int {
	end := f.tokens[at].end()
	comments := f.commentsBetween(at)
	if len(comments) == 0 {
		return end
	}
	isOnItsLine := !strings.Contains(f.text[end:comments[0].end()], "\n")
	if isOnItsLine && f.endsLine(comments[0].end()) {
		return comments[0].end()
	}
	return end
}

// endsLine reports whether only blanks follow an offset on its line.
func (f *sourceFile) endsLine(offset int) bool {
	rest := strings.TrimLeft(f.text[offset:], blanks)
	return rest == "" || rest[0] == '\n'
}

const blanks = " \t"

// span returns the offsets of a declaration with its indentation, the comments above it and the one after it.
func (f *sourceFile) span(d declaration) (start, end int) {
	previousEnd := 0
	if d.first > 0 {
		previousEnd = f.endWithComment(d.first - 1)
	}
	start = f.tokens[d.first].start
	for _, comment := range f.commentsBetween(d.first - 1) {
		if comment.start >= previousEnd {
			start = min(start, comment.start)
		}
	}
	start = previousEnd + len(strings.TrimRight(f.text[previousEnd:start], blanks))
	return start, f.endWithComment(d.last)
}

// textOf returns the text of a declaration's span.
func (f *sourceFile) textOf(d declaration) string {
	start, end := f.span(d)
	return f.text[start:end]
}
