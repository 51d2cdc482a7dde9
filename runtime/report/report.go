// Package report draws the evidence of a run's comparison as one HTML page.
//
// The page stands alone: it has no scripts, and loads nothing. Sources, values and names come from code
// that nobody has reviewed, so they only ever enter it as text, and its content security policy allows
// nothing but its own style sheet.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	styleSheet string
)

// parsedTemplate waits for the first report, so that other commands do not pay for it.
// Package template calls methods by name, so the linker keeps those of every library: about 8 MiB of the binary.
var parsedTemplate = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page").Parse(pageTemplate)
})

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
	t, err := parsedTemplate()
	if err != nil {
		return "", err
	}
	hash := sha256.Sum256([]byte(styleSheet))
	p.Style = template.CSS(styleSheet)
	p.StyleHash = base64.StdEncoding.EncodeToString(hash[:])
	var html strings.Builder
	if err := t.Execute(&html, p); err != nil {
		return "", err
	}
	// The template escapes markup. Characters that hide or reorder text could still make code read as other code.
	return record.EscapeControls(html.String()), nil
}

// IsReport reports whether a file begins as a report does.
func IsReport(file io.Reader) bool {
	const (
		marker   = `<meta name="generator" content="vouch report">`
		headSize = 128
	)
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	return err == nil && strings.HasPrefix(string(head), "<!DOCTYPE html>") && strings.Contains(string(head), marker)
}
