package actions

// This file handles comments of the form `vouch: TEXT`, by which a user gives an instruction in any editor.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/runs"
	"vouch/runtime/workspace"
)

var instructionPattern = regexp.MustCompile(
	`^(?:(.*?\S)\s+|\s*)` + // the code before the comment
		`(?:#+|//+|--|;+|%|/\*+|<!--|\(\*|\*)` + // what opens a comment
		`\s*vouch:\s*(\S.*?)` + // the instruction
		`\s*(?:\*/|-->|\*\))?\s*$`, // what closes a comment
)

// parseInstruction returns the TEXT of a line with a comment `vouch: TEXT`, and the code before the comment.
func parseInstruction(line string) (text, code string) {
	if !strings.Contains(line, "vouch:") {
		return "", line
	}
	match := instructionPattern.FindStringSubmatch(line)
	if match == nil {
		return "", line
	}
	isInString := strings.Count(match[1], `"`)%2 == 1
	if isInString {
		return "", line
	}
	return match[2], match[1]
}

// instructionOf returns the user's instruction for a prompt, with the place that it is written at or is about.
func instructionOf(run *runs.Run) string {
	r := run.Request
	if r.Line == 0 {
		return r.Text
	}
	file := run.File(r.Path)
	lines := strings.Split(workspace.FilesOf(run.Project, run.Base).Text(file), "\n")
	line := lines[min(r.Line, len(lines))-1]
	if text, _ := parseInstruction(line); text == r.Text {
		return fmt.Sprintf("Do what the comment at line %d of %s says: %s", r.Line, file, r.Text)
	}
	return r.Text + "\n\nThe user is looking at " + describePlace(run) + "."
}

// withoutInstruction removes from a draft the comment that asked for it.
func withoutInstruction(run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	tip := run.Base.With(draft.Changes...)
	file := run.File(run.Request.Path)
	text, err := run.Text(tip, file)
	if err == nil && run.Request.Line > 0 {
		if rest, found := cutInstruction(text, run.Request.Text); found {
			tip, err = run.WithText(tip, file, rest)
		}
	}
	draft.Changes = run.Base.Diff(tip)
	return draft, err
}

// cutInstruction returns text without the first comment that gives this instruction.
// If the comment has a line to itself, the line goes too.
func cutInstruction(text, instruction string) (rest string, found bool) {
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		body := strings.TrimRight(line, "\r\n")
		comment, code := parseInstruction(body)
		if comment == "" || comment != instruction {
			continue
		}
		if code == "" {
			lines[i] = ""
		} else {
			lines[i] = code + line[len(body):]
		}
		return strings.Join(lines, ""), true
	}
	return text, false
}
