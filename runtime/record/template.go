package record

import (
	"regexp"
	"strings"
)

var (
	condition = regexp.MustCompile(`^\{(if|unless) (\w+)\}`)
	blank     = regexp.MustCompile(`\{\{\w+\}\}`)
)

// Fill returns a form with each {{name}} replaced by its value. A line that
// begins {if name} is kept only if that value is not empty, and {unless name} only if it is.
//
// text/template calls methods by name, so the linker would have to keep every method of every library: 7 MiB.
func Fill(form string, values map[string]string) string {
	var kept []string
	for line := range strings.Lines(form) {
		for m := condition.FindStringSubmatch(line); m != nil; m = condition.FindStringSubmatch(line) {
			if line = line[len(m[0]):]; (values[m[2]] == "") == (m[1] == "if") {
				line = ""
			}
		}
		if line != "" && (line != "\n" || len(kept) > 0 && kept[len(kept)-1] != "\n") {
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(blank.ReplaceAllStringFunc(strings.Join(kept, ""), func(name string) string { return values[name[2:len(name)-2]] }))
}

// List returns items as the lines of a list in Markdown.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}
