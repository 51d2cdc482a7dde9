// Package report draws the evidence of a run's comparison as one HTML page.
//
// The page stands alone: it has no scripts, and loads nothing. Sources, values and names come from code
// that nobody has reviewed, so they only ever enter it as text, and its content security policy allows
// nothing but its own style sheet.
package report

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

//go:embed page.css
var styleSheet string

// generator marks a file as a report.
const generator = "vouch report"

// ErrNoComparison is the error for a run that has compared nothing.
var ErrNoComparison = errors.New("it has no comparison")

// HTML returns the report of a run.
func HTML(view runs.View) (string, error) {
	if !view.HasComparison() {
		const format = "run %s has no report, as %w: `vouch show %[1]s` says where it stands"
		return "", fmt.Errorf(format, view.Run.ID, ErrNoComparison)
	}
	report, texts := runs.Compared(view.Run)
	return render(newPage(view, report, texts))
}

func render(p page) (string, error) {
	var out strings.Builder
	if err := html.Render(&out, p.document()); err != nil {
		return "", err
	}
	// The renderer escapes markup. Characters that hide or reorder text could still make code read as other code.
	return record.EscapeControls(out.String()) + "\n", nil
}

// IsReport reports whether a file begins as a report does.
func IsReport(file io.Reader) bool {
	const (
		marker   = `<meta name="generator" content="` + generator + `"`
		headSize = 128
	)
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	return err == nil && strings.HasPrefix(string(head), "<!DOCTYPE html>") && strings.Contains(string(head), marker)
}
