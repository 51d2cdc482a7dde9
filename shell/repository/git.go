package repository

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"vouch/shell/shadow"
)

// A git runs commands on the host, in one repository.
type git struct {
	dir string
	env []string
}

// userGit is for the user's repository. Give it only commands that read, and that run no hook or filter.
func userGit(workTree string) git {
	return git{workTree, []string{
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(workTree),
		// The private repository has neither, so its history is the one that the commits spell out.
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=" + os.DevNull,
	}}
}

// privateGit is for a git directory that is being built, and whose only settings are ours.
func privateGit(gitDir string) git {
	return git{gitDir, []string{"GIT_DIR=" + gitDir, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}}
}

// run returns what a command prints.
func (g git) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := shadow.GitCommand(ctx, g.dir, args...)
	cmd.Env = append(cmd.Env, g.env...)
	cmd.Stdin = strings.NewReader(input)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

// lines is run for a command that reads and prints one item a line.
func (g git) lines(ctx context.Context, input []string, args ...string) ([]string, error) {
	out, err := g.run(ctx, joinItems(input, "\n"), args...)
	return splitItems(out, "\n"), err
}

// records is run for a command that reads and prints items that end in NUL.
func (g git) records(ctx context.Context, input []string, args ...string) ([]string, error) {
	out, err := g.run(ctx, joinItems(input, "\x00"), args...)
	return splitItems(out, "\x00"), err
}

func joinItems(items []string, terminator string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, terminator) + terminator
}

func splitItems(text, terminator string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, terminator), terminator)
}

// writeFile writes a private file, and makes the folders on the way to it.
func writeFile(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(content), 0o600)
}

// copyFile copies a file to a new one, and makes the folders on the way to it.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	// The name may be a hard link, whose other names must keep their content.
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		target.Close()
		return err
	}
	return target.Close()
}

// linkFile is copyFile for a file of our own that never changes, which can share its storage.
func linkFile(from, to string) error {
	if os.MkdirAll(filepath.Dir(to), 0o700) == nil && os.Link(from, to) == nil {
		return nil
	}
	return copyFile(from, to)
}

func isRegularFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}
