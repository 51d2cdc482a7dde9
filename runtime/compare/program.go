package compare

import (
	"regexp"

	"vouch/runtime/check"
)

var (
	readsStdin = regexp.MustCompile(`\binput\s*\(|=\s*input\b|\bstdin\b|\bopen\(0|fileinput|os\.Stdin|fmt\.Scan|System\.in\b|FileDescriptor\.in|readFileSync\(0|` +
		`\bscanf\b|\bcin\b|\bgetchar|\bgets\b|\bread\(0`)
	readsInput = regexp.MustCompile(readsStdin.String() + `|\bargv\b|argparse|os\.Args|flag\.Parse|\bargs(\[\d|\.length|\))`)

	scriptEntry = regexp.MustCompile(`(?m)^(if\b|for\b|while\b|try\b|with\b|await\b|\(|[\w.]+\(|[\w, *\[\]{}]+=[^=>\n]*\b(input|stdin|open|argv|readFileSync))`)
	entries     = map[*check.Language]*regexp.Regexp{
		check.Go:   regexp.MustCompile(`(?m)^func main\(`),
		check.Java: regexp.MustCompile(`\bvoid\s+main\s*\(`),
	}
	scriptDefinition = regexp.MustCompile(`(?m)^(export\s+)?(async\s+)?(def|class|function)\b|^(export\s+)?const \w+\s*=.*(=>|function)`)
	scriptMain       = regexp.MustCompile(`(?m)^(async\s+)?(def|function|const) main\b`)
	library          = regexp.MustCompile(`(?m)^(__all__|module\.exports|exports\.|export )`)
)

// hasEntry reports whether running a file does anything.
func hasEntry(language *check.Language, code string) bool {
	if entry := entries[language]; entry != nil {
		return entry.MatchString(code)
	}
	return language == check.C || language == check.CPP || scriptEntry.MatchString(code)
}

// IsProgram reports whether a file is meant to be run, and not imported. A
// library with a few lines of demonstration at its end is not.
func IsProgram(language *check.Language, source string) bool {
	code := codeOf(source)
	switch {
	case !hasEntry(language, code):
		return false
	case language != check.Python && language != check.JavaScript && language != check.TypeScript:
		return true
	}
	return !library.MatchString(code) && (readsInput.MatchString(code) || scriptMain.MatchString(code) || !scriptDefinition.MatchString(code))
}
