// Package outline splits a source file into its definitions, without running anything.
package outline

import (
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
)

// A Definition is a stretch of a file that names something, with the comments above it.
type Definition struct {
	Name       string // empty for imports and other statements
	Start, End int    // offsets
	Callable   bool   // it is a function or a class
}

// masked matches what may hold braces and names that are not code.
var masked = regexp.MustCompile(`(?s)""".*?"""|/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

// Mask returns Java with its comments and strings blanked, byte for byte.
func Mask(source string) string {
	return masked.ReplaceAllStringFunc(source, func(m string) string { return strings.Repeat(" ", len(m)) })
}

// Of returns the definitions of a file, or for Java the members of its classes.
func Of(language *check.Language, source string) []Definition {
	switch language {
	case check.Go:
		return Go(source)
	case check.Java:
		var members []Definition
		for _, class := range Java(source, 0, len(source)) {
			if open := strings.IndexByte(Mask(source)[class.Start:class.End], '{'); open >= 0 {
				members = append(members, Java(source, class.Start+open+1, class.End-1)...)
			}
		}
		return members
	case check.Python, check.JavaScript, check.TypeScript:
		return script(source)
	}
	return nil
}

// Go returns the declarations of a Go file.
func Go(source string) (all []Definition) {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", source, parser.SkipObjectResolution) // what does parse is enough
	if file == nil || !file.Name.End().IsValid() {
		return nil
	}
	at := fset.Position(file.Name.End()).Offset
	for _, decl := range file.Decls {
		start := fset.Position(decl.Pos()).Offset
		end := min(fset.Position(decl.End()).Offset, len(source))
		if end < start {
			continue // half typed
		}
		d := Definition{Start: start - len(LeadingComments.FindString(source[min(at, start):start])), End: end}
		if names := check.GoDeclNames(decl); len(names) > 0 {
			d.Name, d.Callable = names[0], strings.HasPrefix(source[start:], "func")
		}
		all, at = append(all, d), end
	}
	return all
}

var (
	// JavaType matches the head of a type, and its name.
	JavaType   = regexp.MustCompile(`\b(?:class|interface|enum|record)\s+(\w+)`)
	javaMember = regexp.MustCompile(`(\w+)\s*([(=;])`)
	annotation = regexp.MustCompile(`@\w+(\([^)]*\))?`)
)

// Java returns the declarations between two offsets.
func Java(source string, from, to int) (all []Definition) {
	code, depth := Mask(source), 0
	for i, start := from, from; i < to; i++ {
		depth += strings.Count("{(", code[i:i+1]) - strings.Count("})", code[i:i+1])
		ends := code[i] == ';' || code[i] == '}' && !strings.HasPrefix(strings.TrimSpace(code[i+1:]), ";")
		if depth != 0 || !ends {
			continue
		}
		d := Definition{Start: start, End: i + 1}
		head, _, _ := strings.Cut(annotation.ReplaceAllString(code[start:i+1], ""), "{")
		if m := JavaType.FindStringSubmatch(head); m != nil {
			d.Name, d.Callable = m[1], true
		} else if m := javaMember.FindStringSubmatch(head); m != nil && from > 0 {
			d.Name, d.Callable = m[1], m[2] == "("
		}
		all, start = append(all, d), i+1
	}
	return all
}

var (
	scriptStatement = regexp.MustCompile(`(?ms)""".*?"""|'''.*?'''|/\*.*?\*/|` + "`[^`]*`" + `|^[\w$@(]`)
	scriptName      = regexp.MustCompile(`^(?:@.*\n)*(?:export |default |async |abstract )*(?:(def|class|function\*?)\s+([\w$]+)|(?:const |let |var |type |interface |enum )?([\w$]+)\b[^=({\n]*(?:=[^=]|\{)(.*=>|\s*function)?)`)
	continuation    = regexp.MustCompile(`^(else|elif|except|finally|catch)\b`)
	commentsAbove   = regexp.MustCompile(`(?m)(^(#|//|/\*| \*).*\n)+\z`)
)

// script splits Python or JavaScript at the lines that begin in the first column.
func script(source string) (all []Definition) {
	var starts []int
	for _, at := range scriptStatement.FindAllStringIndex(source, -1) {
		decorated := len(starts) > 0 && source[starts[len(starts)-1]] == '@' && !scriptName.MatchString(source[starts[len(starts)-1]:at[0]])
		if at[1]-at[0] == 1 && !decorated && !continuation.MatchString(source[at[0]:]) {
			starts = append(starts, at[0])
		}
	}
	for i, start := range starts {
		d := Definition{Start: start - len(commentsAbove.FindString(source[:start])), End: len(source)}
		if i > 0 {
			all[i-1].End = d.Start
		}
		if m := scriptName.FindStringSubmatch(source[start:]); m != nil && !slices.Contains([]string{"import", "if", "for", "while", "try", "module", "exports", "export"}, m[3]) {
			d.Name, d.Callable = m[2]+m[3], m[1] != "" || m[4] != ""
		}
		all = append(all, d)
	}
	return all
}

// LeadingComments matches the comments and annotations at the end of a text.
var LeadingComments = regexp.MustCompile(`(?m)(^\s*(//|/\*|\*|@\w).*\n)+\z`)
