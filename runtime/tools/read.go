package tools

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/runtime/turn"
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
	var out strings.Builder
	if info, err := s.Shadow.Root.Stat(file); err == nil && info.IsDir() {
		entries, _ := fs.ReadDir(s.Shadow.Root.FS(), file) // one that cannot be read lists as empty
		for _, entry := range entries {
			if out.WriteString(entry.Name()); entry.IsDir() {
				out.WriteString("/")
			}
			out.WriteString("\n")
		}
		return out.String(), nil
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
	for n := first; n <= last; n++ {
		line := shell.Cap(lines[n-1], maxResult/4)
		if out.Len()+len(line) > maxResult-100 {
			fmt.Fprintf(&out, "[%d lines in all; read on with start=%d]", len(lines), n)
			break
		}
		out.WriteString(line)
	}
	return out.String(), nil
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
	snapshot, _, err := s.Shadow.Scan(ctx)
	if err != nil {
		return "", err
	}
	seeksPlaceholder := strings.Contains(args.Pattern, secret.Prefix)
	var matches []string
	for _, file := range snapshot.Paths() {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if within != "." && file != within && !strings.HasPrefix(file, within+"/") {
			continue
		}
		content, _ := s.load(file) // what is not text has no matches
		text := approvals.PlainText(content)
		if text == "" || !seeksPlaceholder && !pattern.MatchString(text) {
			continue
		}
		// The lines are matched as the model sees them, or a search could spell a secret out.
		for i, line := range strings.Split(s.Mask(text), "\n") {
			if !pattern.MatchString(line) {
				continue
			}
			if len(matches) == maxMatches {
				return strings.Join(matches, "\n") + "\n[more matches: narrow the search]", nil
			}
			matches = append(matches, fmt.Sprintf("%s:%d:%.200s", file, i+1, line))
		}
	}
	if matches == nil {
		return "No matches.", nil
	}
	return strings.Join(matches, "\n"), nil
}
