package record

// This file is a minimal template language for prompts and messages. It stands in for text/template, which calls
// methods by name: the linker would then have to keep every method of every library, which adds 7 MiB to the binary.

import (
	"regexp"
	"strings"
)

var (
	lineCondition = regexp.MustCompile(`^\{(if|unless) (\w+)\}`)
	placeholder   = regexp.MustCompile(`\{\{\w+\}\}`)
)

// Fill returns a template with each {{name}} replaced by its value. A line that begins with {if name} is kept only if
// that value is not empty, and one that begins with {unless name} only if it is empty. Consecutive blank lines of the
// template become one. Values are inserted as they are, and are not read as templates.
func Fill(template string, values map[string]string) string {
	var kept strings.Builder
	afterBlank := true // drops blank lines at the start too
	for line := range strings.Lines(template) {
		line = applyConditions(line, values)
		isBlank := line == "\n"
		if line == "" || (isBlank && afterBlank) {
			continue
		}
		kept.WriteString(line)
		afterBlank = isBlank
	}
	filled := placeholder.ReplaceAllStringFunc(kept.String(), func(match string) string {
		return values[strings.Trim(match, "{}")]
	})
	return strings.TrimSpace(filled)
}

// applyConditions returns a line without the conditions at its start, or "" if one of them does not hold.
func applyConditions(line string, values map[string]string) string {
	for {
		match := lineCondition.FindStringSubmatch(line)
		if match == nil {
			return line
		}
		wantsValue := match[1] == "if"
		hasValue := values[match[2]] != ""
		if hasValue != wantsValue {
			return ""
		}
		line = strings.TrimPrefix(line, match[0])
	}
}
