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
	// Editors hide a file's byte order mark and line endings, so the base may
	// have come from the disk and the current text from a buffer, or the reverse.
	texts := []string{string(current), string(base), string(proposed)}
	if LineEnding(texts[0]) != LineEnding(texts[1]) || strings.HasPrefix(texts[0], BOM) != strings.HasPrefix(texts[1], BOM) {
		merged, err := mergeFile(ctx, Plain(texts[0]), Plain(texts[1]), Plain(texts[2]))
		return []byte(Conform(string(merged), texts[0])), err
	}
	return mergeFile(ctx, texts...)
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
