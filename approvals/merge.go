package approvals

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
	// Editors hide a file's encoding, byte order mark and line endings, so the base
	// may have come from the disk and the current text from a buffer, or the reverse.
	from, now, to := EncodingOf(base), EncodingOf(current), EncodingOf(proposed)
	if to != from && (from.isUTF16() || to.isUTF16()) {
		return nil, ErrConflict // the proposal converts the whole file
	}
	baseText, currentText := Decode(base), Decode(current)
	sameMark := strings.HasPrefix(currentText, BOM) == strings.HasPrefix(baseText, BOM)
	if now == from && !now.isUTF16() && sameMark && LineEnding(currentText) == LineEnding(baseText) {
		return mergeFile(ctx, string(current), string(base), string(proposed))
	}
	merged, err := mergeFile(ctx, Plain(currentText), Plain(baseText), PlainText(proposed))
	if err != nil {
		return nil, err
	}
	return Rewrite(current, string(merged))
}

func mergeFile(ctx context.Context, texts ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "vouch-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	names := []string{"current", "base", "proposed"}
	for i, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(texts[i]), 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, "git", append([]string{"merge-file", "--stdout", "--quiet"}, names...)...)
	cmd.Dir = dir
	merged, err := cmd.Output()
	// The status is the number of conflicts, up to 127.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 && exit.ExitCode() < 128 {
		return nil, ErrConflict
	} else if err != nil {
		return nil, fmt.Errorf("merging with your changes needs git: %w", err)
	}
	return merged, nil
}
