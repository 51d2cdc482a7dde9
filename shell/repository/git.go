package repository

import (
	"bytes"
	"context"
	"fmt"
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
	return git{dir: workTree, env: []string{
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(workTree),
		// The private repository gets neither replace refs nor grafts, so history is read without them.
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_GRAFT_FILE=" + os.DevNull,
	}}
}

// privateGit is for a git directory that is being built, and whose only settings are ours.
func privateGit(gitDir string) git {
	return git{dir: gitDir, env: []string{
		"GIT_DIR=" + gitDir,
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1",
	}}
}

// run returns what a command prints.
func (g git) run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := shadow.GitCommand(ctx, g.dir, args...)
	cmd.Env = append(cmd.Env, g.env...)
	cmd.Stdin = strings.NewReader(input)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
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
