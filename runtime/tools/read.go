package tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/turn"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/secret"
)

type readArgs struct {
	Path  string `json:"path"`
	Start int    `json:"start,omitempty" jsonschema:"first line, from 1"`
	End   int    `json:"end,omitempty" jsonschema:"last line"`
}

func (s *Set) read(_ context.Context, args readArgs) (string, error) {
	file, err := s.resolve(args.Path)
	if err != nil {
		return "", err
	}
	if info, err := s.Workspace.Stat(file); err == nil && info.IsDir() {
		return s.list(file), nil
	}
	content, err := s.load(file)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(s.Mask(approvals.PlainText(content))))
	first, last := max(args.Start, 1), len(lines)
	if args.End > 0 {
		last = min(args.End, last)
	}
	if first > last {
		return fmt.Sprintf("[%s has %s]", file, record.Count(len(lines), "line")), nil
	}
	const roomForNote = 100
	var out strings.Builder
	for n := first; n <= last; n++ {
		line := shell.Truncate(lines[n-1], maxResult/4)
		if out.Len()+len(line) > maxResult-roomForNote {
			fmt.Fprintf(&out, "[%d lines in all; read on with start=%d]", len(lines), n)
			break
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

// list returns the entries of a folder, one on each line, with a slash after each folder.
func (s *Set) list(dir string) string {
	entries, _ := s.Workspace.ReadDir(dir) // one that cannot be read lists as empty
	var out strings.Builder
	for _, entry := range entries {
		out.WriteString(entry.Name())
		if entry.IsDir() {
			out.WriteString("/")
		}
		out.WriteString("\n")
	}
	return out.String()
}

type searchArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty" jsonschema:"only in this file or folder"`
}

const maxMatches = 100

func (s *Set) search(ctx context.Context, args searchArgs) (string, error) {
	pattern, err := regexp.Compile("(?m)" + args.Pattern)
	if err != nil {
		return "", turn.Mistakef("%v", err)
	}
	within, err := s.resolve(args.Path)
	if err != nil {
		return "", err
	}
	snapshot, _, err := s.Workspace.Changes().Scan(ctx)
	if err != nil {
		return "", err
	}
	var matches []string
	for _, file := range snapshot.Paths() {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if _, isWithin := workspace.Within(within, file); isWithin {
			matches = append(matches, s.matchingLines(file, pattern)...)
		}
		if len(matches) > maxMatches {
			return strings.Join(matches[:maxMatches], "\n") + "\n[more matches: narrow the search]", nil
		}
	}
	if matches == nil {
		return "No matches.", nil
	}
	return strings.Join(matches, "\n"), nil
}

// matchingLines returns the lines of a file that match, as FILE:LINE:TEXT, up to one more than can be shown.
func (s *Set) matchingLines(file string, pattern *regexp.Regexp) []string {
	content, _ := s.load(file) // what is not text has no matches
	text := approvals.PlainText(content)
	// Masking costs more than searching, so it waits for a match, unless what is sought is a placeholder.
	seeksPlaceholder := strings.Contains(pattern.String(), secret.Prefix)
	if text == "" || !seeksPlaceholder && !pattern.MatchString(text) {
		return nil
	}
	// The lines are matched as the model sees them, or a search could spell a secret out.
	var matches []string
	for i, line := range strings.Split(s.Mask(text), "\n") {
		if len(matches) <= maxMatches && pattern.MatchString(line) {
			matches = append(matches, fmt.Sprintf("%s:%d:%.200s", file, i+1, line))
		}
	}
	return matches
}
