package node

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"vouch/runtime/lang"
)

var eslint = lang.Linter{
	Program: "eslint",
	Configs: []string{
		"eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts",
		".eslintrc", ".eslintrc.js", ".eslintrc.cjs", ".eslintrc.json", ".eslintrc.yml",
	},
	Args:     []string{"--format", "json"},
	Findings: eslintFindings,
}

// An eslintResult is what ESLint's JSON report says of one file.
type eslintResult struct {
	FilePath string
	Messages []eslintMessage
}

type eslintMessage struct {
	Line     int
	Column   int
	Severity int
	Message  string
	RuleID   string
}

// eslintError is the Severity of an error. The other is that of a warning.
const eslintError = 2

// eslintFindings returns a line for each finding in a report. Any other output is returned as it is.
func eslintFindings(output string) string {
	// A project's settings are code, which may print lines of its own before the report.
	report := output[strings.LastIndexByte(strings.TrimSpace(output), '\n')+1:]
	var results []eslintResult
	if json.Unmarshal([]byte(report), &results) != nil {
		return output
	}
	var lines strings.Builder
	for _, result := range results {
		// The folder is a workspace's, which differs between the base and the change.
		file := path.Base(result.FilePath)
		for _, m := range result.Messages {
			fmt.Fprintf(&lines, "%s:%d:%d: %s\n", file, m.Line, m.Column, m)
		}
	}
	return lines.String()
}

// String returns the message on one line, as in "error 'x' is not defined no-undef".
func (m eslintMessage) String() string {
	severity := "warning"
	if m.Severity == eslintError {
		severity = "error"
	}
	text := severity + " " + strings.TrimSuffix(m.Message, ".") + " " + m.RuleID
	return strings.Join(strings.Fields(text), " ")
}
