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
func IsRepository(dir string) bool { return containsAny(dir, ".git") }

// gitOutput runs git in dir and returns its output, or "" if dir is no repository or git fails.
func gitOutput(ctx context.Context, dir string, args ...string) string {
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

// trackedFiles returns the files that the repository at dir in the project tracks, and those of its submodules.
func (p *Project) trackedFiles(ctx context.Context, dir string) (files []string) {
	listing := gitOutput(ctx, p.Abs(dir), "ls-files", "-z", "--stage")
	for entry := range strings.SplitSeq(listing, "\x00") {
		fields, name, ok := strings.Cut(entry, "\t") // MODE OBJECT STAGE <tab> NAME
		if !ok {
			continue
		}
		file := path.Join(dir, name)
		files = append(files, file)
		if strings.HasPrefix(fields, GitlinkMode) && file != dir && p.HasCheckedOut(file) {
			files = append(files, p.trackedFiles(ctx, file)...)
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
		configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		return filepath.Join(configHome, "git", name)
	case strings.HasPrefix(configured, "~/"):
		return filepath.Join(home, configured[len("~/"):])
	case filepath.IsAbs(configured):
		return configured
	}
	return filepath.Join(dir, configured)
}

// excludes returns the ignore rules that are not in a .gitignore: those of git's exclude files, and
// those that keep vouch's own folders out. They are read once.
func (p *Project) excludes(ctx context.Context) ignoreRules {
	p.excludesOnce.Do(func() {
		// The result outlives this caller, so its cancellation must not cut it short.
		p.excludeRules = p.loadExcludes(context.WithoutCancel(ctx))
	})
	return p.excludeRules
}

func (p *Project) loadExcludes(ctx context.Context) (rules ignoreRules) {
	for _, file := range p.excludeFiles(ctx) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(file) // git, too, goes on without one that it cannot read
			rules = rules.withPatterns(text, ".")
		}
	}
	for _, dir := range p.ownDirs {
		if rel, ok := p.Rel(dir); ok {
			rules = rules.withPatterns([]byte("/"+rel+"/"), ".")
		}
	}
	return rules
}

// excludeFiles returns the paths of the user's global ignore file and of the repository's info/exclude.
func (p *Project) excludeFiles(ctx context.Context) []string {
	if !IsRepository(p.Root) {
		return nil
	}
	configured := gitOutput(ctx, p.Root, "config", "--path", "core.excludesFile")
	global := GitUserFile(p.Root, configured, "ignore")
	local := p.Abs(".git/info/exclude")
	// In a worktree or a submodule, .git is a file that names another folder.
	if info, err := os.Stat(p.Abs(".git")); err == nil && !info.IsDir() {
		local = gitOutput(ctx, p.Root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
	}
	return []string{global, local}
}

// ReadExcludes reads git's exclude files ahead of time, so that the first scan of a shadow need not.
func (p *Project) ReadExcludes(ctx context.Context) {
	p.excludes(ctx)
}
