package shadow

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// GitlinkMode is the mode that git gives a submodule in an index or a tree.
const GitlinkMode = "160000"

// userGitVariables say where the user's own settings are.
var userGitVariables = []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

// GitCommand returns a git command for the host, which starts no file system
// monitor and fetches nothing. Only commands that run no hook or filter may be given.
func GitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	// Under a hook, GIT_DIR and its like point at some other repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(userGitVariables, name)
	})
	// The empty list of protocols stops a lazy fetch in older versions, whatever the repository allows.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return cmd
}

// IsRepository reports whether dir is the top of a git work tree.
func IsRepository(dir string) bool { return holds(dir, ".git") }

// git asks the repository in dir a question, and returns "" if it has no answer.
func git(ctx context.Context, dir string, args ...string) string {
	if !IsRepository(dir) {
		return ""
	}
	out, err := GitCommand(ctx, dir, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(out), "\n")
}

// HasCheckedOut reports whether the submodule at a path of the project is checked out there.
// One that a link leads to is not: it may be anywhere, or be the project again.
func (p *Project) HasCheckedOut(submodule string) bool {
	dir := p.Abs(submodule)
	isInPlace := Resolve(dir) == filepath.Join(Resolve(p.Root), submodule)
	return submodule != "." && filepath.IsLocal(submodule) && isInPlace && IsRepository(dir)
}

// tracked returns the files that the project's repository and its submodules track.
func (p *Project) tracked(ctx context.Context) []string { return p.trackedIn(ctx, ".") }

func (p *Project) trackedIn(ctx context.Context, dir string) (files []string) {
	for entry := range strings.SplitSeq(git(ctx, p.Abs(dir), "ls-files", "-z", "--stage"), "\x00") {
		fields, name, ok := strings.Cut(entry, "\t")
		if !ok {
			continue
		}
		file := path.Join(dir, name)
		files = append(files, file)
		if strings.HasPrefix(fields, GitlinkMode) && file != dir && p.HasCheckedOut(file) {
			files = append(files, p.trackedIn(ctx, file)...)
		}
	}
	return files
}

// GitUserFile returns the path of the user's ignore or attributes file, given
// the value of the setting that moves it and its name in the default folder.
func GitUserFile(dir, configured, name string) string {
	home, _ := os.UserHomeDir() // without one, no such file is found
	switch {
	case configured == "":
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", name)
	case strings.HasPrefix(configured, "~/"):
		return filepath.Join(home, configured[len("~/"):])
	case filepath.IsAbs(configured):
		return configured
	}
	return filepath.Join(dir, configured)
}

// excludes returns the ignore rules that are not in a .gitignore.
func (p *Project) excludes(ctx context.Context) rules {
	p.ignoring.Do(func() { p.ignored = p.readExcludes(context.WithoutCancel(ctx)) })
	return p.ignored
}

func (p *Project) readExcludes(ctx context.Context) (r rules) {
	if IsRepository(p.Root) {
		global := GitUserFile(p.Root, git(ctx, p.Root, "config", "--path", "core.excludesFile"), "ignore")
		own := p.Abs(".git/info/exclude")
		// In a worktree or a submodule, .git is a file that names another folder.
		if info, err := os.Stat(p.Abs(".git")); err == nil && !info.IsDir() {
			own = git(ctx, p.Root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
		}
		for _, file := range []string{global, own} {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				text, _ := os.ReadFile(file) // git, too, goes on without one that it cannot read
				r = r.with(text, ".")
			}
		}
	}
	for _, dir := range p.own {
		if rel, ok := p.Rel(dir); ok {
			r = r.with([]byte("/"+rel+"/"), ".")
		}
	}
	return r
}

// ReadExcludes does now what the first scan of a shadow would otherwise have to.
func (p *Project) ReadExcludes(ctx context.Context) { p.excludes(ctx) }
