package accept

// This file reads and writes the TOML of File.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

const (
	byteOrderMark = "\uFEFF"
	table         = "difference"
	heading       = "# Deliberate differences between an original and its port. vouch does not check what they cover.\n"
)

// Parse reads the text of File. Its errors name the file, and the line or the entry.
func Parse(text string) (List, error) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, byteOrderMark)), &document); err != nil {
		message := strings.TrimPrefix(err.Error(), "toml: ")
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decodeErr.Position()
			return nil, fmt.Errorf("%s:%d: %s", File, line, message)
		}
		return nil, fmt.Errorf("%s: %s", File, message)
	}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if _, isArray := document[key].([]any); key != table || !isArray {
			return nil, fmt.Errorf("%s: unexpected %q: each entry begins with the line [[%s]]", File, key, table)
		}
	}
	entries, _ := document[table].([]any)
	var list List
	for i, entry := range entries {
		d, err := parseEntry(entry)
		if err != nil && d.Function != "" {
			return nil, fmt.Errorf("%s: entry %d, for %s: %w", File, i+1, d.Function, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w", File, i+1, err)
		}
		list = append(list, d)
	}
	return list, nil
}

func parseEntry(entry any) (Difference, error) {
	var d Difference
	keys, _ := entry.(map[string]any)
	d.Function, _ = keys["function"].(string) // for the error of any other key
	targets := map[string]*string{"function": &d.Function, "field": &d.Field, "when": &d.When, "why": &d.Why}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		text, isText := keys[key].(string)
		switch {
		case targets[key] == nil:
			return d, fmt.Errorf("unknown key %q: the keys are function, field, when and why", key)
		case !isText:
			return d, fmt.Errorf("%s must be a string", key)
		}
		*targets[key] = strings.TrimSpace(text)
	}
	return d, d.Validate()
}

// Append returns the text of File with one more entry. What is there stays as it is, and sets the line endings.
func Append(text string, d Difference) string {
	addition := "\n" + d.TOML()
	switch {
	case strings.TrimPrefix(text, byteOrderMark) == "":
		addition = heading + addition
	case !strings.HasSuffix(text, "\n"):
		addition = "\n" + addition
	}
	if strings.Contains(text, "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return text + addition
}

// TOML returns the lines of d's entry in File.
func (d Difference) TOML() string {
	text := "[[" + table + "]]\nfunction = " + quoteTOML(d.Function) + "\n"
	if d.Field != "" {
		text += "field = " + quoteTOML(d.Field) + "\n"
	}
	if d.When != "" {
		text += "when = " + quoteTOML(d.When) + "\n"
	}
	return text + "why = " + quoteTOML(d.Why) + "\n"
}

// quoteTOML returns a string in TOML, which is a literal one where that saves escapes.
func quoteTOML(text string) string {
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	canBeLiteral := !strings.Contains(text, "'") && !strings.ContainsFunc(text, unicode.IsControl)
	if canBeLiteral && strings.ContainsAny(text, `"\`) {
		return "'" + text + "'"
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
