package translate

import (
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
)

// A definition is a stretch of a file that names something, with the comments above it.
type definition struct {
	name       string // empty for imports and other statements
	start, end int    // offsets
	callable   bool   // it is a function or a class
}

// masked matches what may hold braces and names that are not code.
var masked = regexp.MustCompile(`(?s)""".*?"""|/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

// mask returns Java with its comments and strings blanked, byte for byte.
func mask(source string) string {
	return masked.ReplaceAllStringFunc(source, func(m string) string { return strings.Repeat(" ", len(m)) })
}

// outline returns the definitions of a file, or for Java the members of its classes.
func outline(language *check.Language, source string) []definition {
	switch language {
	case check.Go:
		return outlineGo(source)
	case check.Java:
		var members []definition
		for _, class := range splitJava(source, 0, len(source)) {
			if open := strings.IndexByte(mask(source)[class.start:class.end], '{'); open >= 0 {
				members = append(members, splitJava(source, class.start+open+1, class.end-1)...)
			}
		}
		return members
	case check.Python, check.JavaScript, check.TypeScript:
		return outlineScript(source)
	}
	return nil
}

func outlineGo(source string) (all []definition) {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", source, parser.SkipObjectResolution) // what does parse is enough
	if file == nil || !file.Name.End().IsValid() {
		return nil
	}
	at := fset.Position(file.Name.End()).Offset
	for _, decl := range file.Decls {
		start := fset.Position(decl.Pos()).Offset
		end := min(fset.Position(decl.End()).Offset, len(source))
		d := definition{start: start - len(leadingComments.FindString(source[min(at, start):start])), end: end}
		if names := check.GoDeclNames(decl); len(names) > 0 {
			d.name, d.callable = names[0], strings.HasPrefix(source[start:], "func")
		}
		all, at = append(all, d), end
	}
	return all
}

var (
	javaType   = regexp.MustCompile(`\b(?:class|interface|enum|record)\s+(\w+)`)
	javaMember = regexp.MustCompile(`(\w+)\s*([(=;])`)
	annotation = regexp.MustCompile(`@\w+(\([^)]*\))?`)
)

// splitJava returns the declarations between two offsets.
func splitJava(source string, from, to int) (all []definition) {
	code, depth := mask(source), 0
	for i, start := from, from; i < to; i++ {
		depth += strings.Count("{(", code[i:i+1]) - strings.Count("})", code[i:i+1])
		ends := code[i] == ';' || code[i] == '}' && !strings.HasPrefix(strings.TrimSpace(code[i+1:]), ";")
		if depth != 0 || !ends {
			continue
		}
		d := definition{start: start, end: i + 1}
		head, _, _ := strings.Cut(annotation.ReplaceAllString(code[start:i+1], ""), "{")
		if m := javaType.FindStringSubmatch(head); m != nil {
			d.name, d.callable = m[1], true
		} else if m := javaMember.FindStringSubmatch(head); m != nil && from > 0 {
			d.name, d.callable = m[1], m[2] == "("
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

// outlineScript splits Python or JavaScript at the lines that begin in the first column.
func outlineScript(source string) (all []definition) {
	var starts []int
	for _, at := range scriptStatement.FindAllStringIndex(source, -1) {
		decorated := len(starts) > 0 && source[starts[len(starts)-1]] == '@' && !scriptName.MatchString(source[starts[len(starts)-1]:at[0]])
		if at[1]-at[0] == 1 && !decorated && !continuation.MatchString(source[at[0]:]) {
			starts = append(starts, at[0])
		}
	}
	for i, start := range starts {
		d := definition{start: start - len(commentsAbove.FindString(source[:start])), end: len(source)}
		if i > 0 {
			all[i-1].end = d.start
		}
		if m := scriptName.FindStringSubmatch(source[start:]); m != nil && !slices.Contains([]string{"import", "if", "for", "while", "try", "module", "exports", "export"}, m[3]) {
			d.name, d.callable = m[2]+m[3], m[1] != "" || m[4] != ""
		}
		all = append(all, d)
	}
	return all
}

var (
	word      = regexp.MustCompile(`[\w$]+`)
	importing = regexp.MustCompile(`(?m)^(import|from) |require\(`)
)

// A selection is part of a source, with what it needs.
type selection struct {
	names  []string // of the functions and classes that were selected
	text   string   // those, the imports, and the definitions that they need
	reused []string // needed, and translated already
}

// choose returns the definitions that picked accepts, with those that they
// name in turn, short of any whose name is among done.
func choose(language *check.Language, source string, picked func(definition) bool, done []string) (s selection) {
	all := outline(language, source)
	taken, named := make([]bool, len(all)), map[string]bool{}
	for grew := true; grew; {
		grew = false
		for i, d := range all {
			owner, _, _ := strings.Cut(d.name, ".")
			isPicked := d.name != "" && picked(d)
			if taken[i] || !isPicked && !named[owner] || slices.Contains(s.reused, d.name) {
				continue
			}
			if !isPicked && slices.ContainsFunc(done, func(name string) bool { return value.Fold(name) == value.Fold(d.name) }) {
				s.reused = append(s.reused, d.name)
				continue
			}
			if taken[i], grew = true, true; isPicked && d.callable {
				s.names = append(s.names, d.name)
			}
			for _, name := range word.FindAllString(source[d.start:d.end], -1) {
				named[name] = true
			}
		}
	}
	for i, d := range all {
		if text := source[d.start:d.end]; taken[i] || importing.MatchString(text) && !d.callable {
			s.text += strings.Trim(text, "\n") + "\n\n"
		}
	}
	return s
}
