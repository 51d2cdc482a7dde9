package approvals

// This file merges a proposal's change to one file with what the user has done to it since the run began.
//
// It is a three-way merge. The base is the file as the run saw it; the proposed and the current version
// both derive from that. Rebase (rebase.go) settles creations, deletions, links and permissions, and
// calls Merge when both sides have changed the content. Merge then takes the first way that fits:
//
//  1. If two of the three versions are equal, nothing needs merging.
//  2. A binary file is a conflict, as is a file that the proposal converts to or from UTF-16.
//  3. If the base and the current version are saved in the same format (encoding, byte order mark and
//     line endings), and that is not UTF-16, their bytes are merged as they are.
//  4. Otherwise all three are decoded to plain text with LF endings and merged, and the result is saved
//     in the format of the current version. This is needed because editors hide a file's format: the
//     base may have come from the disk and the current version from a buffer, or the reverse.
//
// The merging of lines is left to `git merge-file`, so the outcome is the one that the user would get from
// git. Conflict markers are never written: any conflict is an error.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrConflict means that the user and the proposal changed the same lines.
var ErrConflict = errors.New("the same lines have changed since the run began")

// Merge returns current with the changes that lead from base to proposed.
func Merge(ctx context.Context, base, current, proposed []byte) ([]byte, error) {
	switch {
	case bytes.Equal(current, base):
		return proposed, nil
	case bytes.Equal(current, proposed), bytes.Equal(base, proposed):
		return current, nil
	case IsBinary(base) || IsBinary(current) || IsBinary(proposed):
		return nil, ErrConflict
	}
	if convertsUTF16(base, proposed) {
		return nil, ErrConflict // every line changes
	}
	if canMergeBytes(base, current) {
		return gitMergeFile(ctx, string(base), string(current), string(proposed))
	}
	merged, err := gitMergeFile(ctx, PlainText(base), PlainText(current), PlainText(proposed))
	if err != nil {
		return nil, err
	}
	return Rewrite(current, string(merged))
}

// convertsUTF16 reports whether the encoding changes to or from UTF-16, or between its byte orders.
func convertsUTF16(base, proposed []byte) bool {
	from := EncodingOf(base)
	to := EncodingOf(proposed)
	return from != to && (from.isUTF16() || to.isUTF16())
}

// canMergeBytes reports whether two versions are saved in the same format, and in one that git reads as text.
func canMergeBytes(base, current []byte) bool {
	encoding := EncodingOf(base)
	if encoding.isUTF16() || EncodingOf(current) != encoding {
		return false
	}
	baseText := Decode(base)
	currentText := Decode(current)
	sameBOM := strings.HasPrefix(currentText, BOM) == strings.HasPrefix(baseText, BOM)
	return sameBOM && LineEnding(currentText) == LineEnding(baseText)
}

// maxConflictStatus is the highest exit status of `git merge-file` that counts conflicts. Above it are errors.
const maxConflictStatus = 127

// gitMergeFile merges the lines of three texts. It returns ErrConflict if the two changes overlap.
func gitMergeFile(ctx context.Context, base, current, proposed string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "vouch-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files := map[string]string{
		"base":     base,
		"current":  current,
		"proposed": proposed,
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, "git", "merge-file", "--stdout", "--quiet", "current", "base", "proposed")
	cmd.Dir = dir
	merged, err := cmd.Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if ok && exit.ExitCode() > 0 && exit.ExitCode() <= maxConflictStatus {
		return nil, ErrConflict
	}
	if err != nil {
		return nil, fmt.Errorf("merging with your changes needs git: %w", err)
	}
	return merged, nil
}
