package shadow

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"vouch/shell/secret"
)

// git asks the project's repository a question, and returns "" if it has no
// answer. Only commands that run no hook or filter may be given.
func (p *Project) git(ctx context.Context, args ...string) string {
	if !holds(p.Root, ".git") {
		return ""
	}
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	cmd.Dir = p.Root
	// Under a hook, GIT_DIR and its like point at some other repository.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(out), "\n")
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

func (p *Project) tracked(ctx context.Context) []string {
	return splitNames(p.git(ctx, "ls-files", "-z", "--cached"))
}

// excludes returns the ignore rules that are not in a .gitignore.
func (p *Project) excludes(ctx context.Context) rules {
	p.ignoring.Do(func() { p.ignored = p.readExcludes(context.WithoutCancel(ctx)) })
	return p.ignored
}

func (p *Project) readExcludes(ctx context.Context) (r rules) {
	if holds(p.Root, ".git") {
		global := p.git(ctx, "config", "--path", "core.excludesFile")
		if dir, err := os.UserConfigDir(); global == "" && err == nil {
			global = filepath.Join(dir, "git", "ignore")
		}
		own := p.Abs(".git/info/exclude")
		// In a worktree or a submodule, .git is a file that names another folder.
		if info, err := os.Stat(p.Abs(".git")); err == nil && !info.IsDir() {
			own = p.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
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

// A History is what a shadow's own git directory may borrow from the project's.
// The zero History lends nothing.
type History struct {
	Objects string // the folder of objects, to be read as an alternate
	Head    string
	Shallow string // the commits whose parents are missing
}

// History reports whether the project is a repository, and what a shadow of
// snapshot may see of it: nothing, if a file that the snapshot withholds is tracked.
func (p *Project) History(ctx context.Context, snapshot Snapshot) (History, bool) {
	if !holds(p.Root, ".git") {
		return History{}, false
	}
	for _, file := range append(p.tracked(ctx), splitNames(p.git(ctx, "ls-tree", "-rz", "--name-only", "HEAD"))...) {
		if secret.HasSecretName(file, true) && !snapshot[file].Exists() {
			return History{}, true
		}
	}
	dir, head, ok := strings.Cut(p.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "HEAD"), "\n")
	objects := filepath.Join(dir, "objects")
	// The folder gets mounted, so a link in its place must not choose what is.
	if !ok || Resolve(objects) != filepath.Join(Resolve(dir), "objects") {
		return History{}, true
	}
	shallow, _ := os.ReadFile(filepath.Join(dir, "shallow")) // most repositories have none
	return History{objects, head, string(shallow)}, true
}
