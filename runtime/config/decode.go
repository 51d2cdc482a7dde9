package config

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const byteOrderMark = "\uFEFF"

// decode reads TOML into settings and validates it. It returns the line of each key that the text sets. Its errors
// are *SetupErrors that name the path and, where possible, the line.
func decode(path string, data []byte, settings *Settings) (keyLines, error) {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	lines := findKeyLines(data)
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(settings); err != nil {
		return nil, explainDecodeError(err, path, lines)
	}
	for _, f := range fields(settings) {
		line, isSet := lines[f.key]
		if isSet && !f.isValid() {
			return nil, badValueError(path, line, f)
		}
		if i, problem := f.firstBadEntry(); problem != "" {
			return nil, Setupf("%s:%d: entry %d of %s %s", path, line, i+1, f.key, problem)
		}
	}
	return lines, nil
}

// explainDecodeError rewords an error of the TOML library in terms of settings.
func explainDecodeError(err error, path string, lines keyLines) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return Setupf("%s:%d: unknown setting %s", path, line, strings.Join(first.Key(), "."))
	}
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return Setupf("%s: %v", path, err)
	}
	line, _ := decodeErr.Position()
	// The library's message for a value of the wrong type speaks of Go's types. Say what the setting takes instead.
	if strings.Contains(decodeErr.Error(), "cannot decode") {
		for _, f := range fields(&Settings{}) {
			if lines[f.key] == line {
				return badValueError(path, line, f)
			}
		}
	}
	return Setupf("%s:%d: %s", path, line, strings.TrimPrefix(decodeErr.Error(), "toml: "))
}

func badValueError(path string, line int, f field) error {
	return Setupf("%s:%d: %s must be %s", path, line, f.key, f.describeAllowed())
}

// keyLines maps each dotted key, and each table around it, to the line on which it first appears. The keys are in
// lower case, because the decoder ignores case.
type keyLines map[string]int

// findKeyLines parses TOML for the positions of its keys, which the decoder does not report. It stops at a syntax
// error.
func findKeyLines(data []byte) keyLines {
	lines := keyLines{}
	var parser unstable.Parser
	parser.Reset(data)
	tablePrefix := ""
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			lines.add(&parser, tablePrefix, node)
		} else { // a [table] or [[table]] header
			tablePrefix = lines.add(&parser, "", node)
		}
	}
	return lines
}

// add records the key of node, under prefix, and those of any inline table that is its value. It returns the prefix
// for the keys inside node, such as "limits.".
func (lines keyLines) add(parser *unstable.Parser, prefix string, node *unstable.Node) string {
	parts := node.Key()
	for parts.Next() {
		part := parts.Node()
		key := prefix + strings.ToLower(string(part.Data))
		if _, seen := lines[key]; !seen {
			lines[key] = parser.Shape(part.Raw).Start.Line
		}
		prefix = key + "."
	}
	if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
		children := node.Value().Children()
		for children.Next() {
			lines.add(parser, prefix, children.Node())
		}
	}
	return prefix
}
