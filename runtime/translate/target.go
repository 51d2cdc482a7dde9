package translate

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/shell/shadow"
)

// A project is the files that a translation goes among.
type project struct {
	snapshot shadow.Snapshot
	root     string                   // its absolute path
	text     func(file string) string // with LF endings; "" if there is none
}

// in returns the files directly in dir that end in ext.
func (p project) in(dir, ext string) (files []string) {
	for _, file := range p.snapshot.Paths() {
		if path.Dir(file) == dir && path.Ext(file) == ext {
			files = append(files, file)
		}
	}
	return files
}

// A place is where a translation goes.
type place struct {
	File    string `json:"file"`
	Package string `json:"package,omitempty"`
	Fixed   bool   `json:"fixed,omitempty"` // the user named the file
	Program bool   `json:"program,omitempty"`
}

// needs are what the files around a translation must provide for.
type needs struct {
	goVersion string
	libraries string // the model's list, for a language whose imports do not name them
}

// A target is a language to translate into.
type target struct {
	title     string
	extension string
	tags      []string // of its fenced blocks
	// locate completes a place for the translation of a file called stem in dir.
	locate func(p project, dir, stem string, at place) place
	// fit makes the model's code belong at its place, which it may change, and
	// merges it into what is there. It replaces the definitions that replaces accepts.
	fit func(p project, at *place, code, source string, replaces func(name string) bool) string
	// declared returns the names that the translation can use where it goes.
	declared func(p project, at place) []string
	// scaffold returns the least files that make it build.
	scaffold func(p project, at place, needs needs) map[string]string
	// tests returns a file of tests and its path, or no text.
	tests func(p project, at place, source string, examples []compare.Example) (file, text string)
}

// unrunnable are the extensions of the languages that a model can write and vouch cannot yet run as a target.
var unrunnable = map[string]string{
	"rust": ".rs", "kotlin": ".kt", "csharp": ".cs", "swift": ".swift", "ruby": ".rb", "php": ".php", "scala": ".scala", "zig": ".zig", "dart": ".dart", "lua": ".lua",
}

// plainTarget is a language whose code is put beside the original as it comes.
func plainTarget(name, title, extension string) *target {
	return &target{
		title: title, extension: extension, tags: []string{name, extension[1:], strings.ToLower(title)},
		locate: func(_ project, dir, stem string, at place) place {
			if at.File == "" {
				at.File = path.Join(dir, stem+extension)
			}
			return at
		},
		fit: func(p project, at *place, code, _ string, _ func(string) bool) string {
			if old := p.text(at.File); !strings.Contains(code, strings.TrimSpace(old)) {
				return strings.TrimRight(old, "\n") + "\n\n" + code
			}
			return code
		},
		declared: func(project, place) []string { return nil },
	}
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)

// camel returns a file's stem as the name of a class.
func camel(stem string) (name string) {
	for _, part := range notAlphanumeric.Split(stem, -1) {
		if part != "" {
			name += strings.ToUpper(part[:1]) + part[1:]
		}
	}
	if name == "" || unicode.IsDigit(rune(name[0])) {
		name = "Port" + name
	}
	return name
}

// splice returns old with the definitions of addition that it lacks put at
// offset at, and with those that replaces accepts exchanged. The rest of old stays as it is.
func splice(old string, have []outline.Definition, addition string, add []outline.Definition, at int, key func(string, outline.Definition) string, replaces func(string) bool) string {
	var appended strings.Builder
	exchanged := map[string]string{}
	for _, d := range add {
		exchanged[key(addition, d)] = strings.Trim(addition[d.Start:d.End], "\n")
	}
	var out strings.Builder
	from := 0
	for _, d := range have {
		text, ok := exchanged[key(old, d)]
		if delete(exchanged, key(old, d)); ok && d.Name != "" && replaces(d.Name) {
			own := old[d.Start:d.End]
			out.WriteString(old[from:d.Start] + own[:len(own)-len(strings.TrimLeft(own, "\n"))] + text)
			from = d.End
		}
	}
	for _, d := range add {
		if text, isNew := exchanged[key(addition, d)]; isNew && d.Name != "" {
			appended.WriteString("\n" + text + "\n")
		}
	}
	return out.String() + old[from:at] + appended.String() + old[at:]
}
