// Package repository gives a shadow a private git repository that behaves like
// the user's. The real one cannot be shared: it has credentials and hooks, its
// history may hold withheld files, and commands must not change it.
//
// The private repository is built on the host, once for each base snapshot of a
// run, and is kept between turns and processes. Its folder holds:
//
//	manifest     what to mount and where the .git files go; no sandbox sees it
//	private/N    the git directory of the project (0) or of a submodule; writable
//	shared/N     a copy of recent history and the filters' table; read-only
//	borrowed/N   where the user's objects are mounted, read-only, if they may be
//
// The manifest is written last. From then on commands may have changed anything
// under private, so the host runs no git there and reads nothing from it.
package repository

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// The parts of a private repository's folder.
const (
	manifestFile   = "manifest"
	privateFolder  = "private"
	sharedFolder   = "shared"
	borrowedFolder = "borrowed"
)

// A Repository is the private repository of a project, with those of its submodules.
type Repository struct {
	dir string
	manifest
}

// A manifest is what later processes need to know of a repository that has been built.
type manifest struct {
	WorkTrees []workTree
	Borrowed  []sandbox.Mount // the user's folders of objects
}

// A workTree is the project or one of its submodules.
type workTree struct {
	Path   string // in the project
	GitDir string // empty for a submodule that is not checked out
}

// Open returns the private repository in dir, and builds it if it is not there.
// Base is the snapshot of the user's files, without any change of the model's.
func Open(ctx context.Context, project *shadow.Project, base shadow.Snapshot, dir string) (*Repository, error) {
	r := &Repository{dir: dir}
	if r.loadManifest() {
		return r, nil
	}
	if err := shadow.RemoveAll(dir); err != nil {
		return nil, err
	}
	built, err := build(ctx, project, base, dir)
	if err != nil {
		return nil, errors.Join(err, shadow.RemoveAll(dir))
	}
	r.manifest = built
	return r, saveGob(filepath.Join(dir, manifestFile), built)
}

// loadManifest reads the manifest of a repository that has been built, and reports whether that can be used.
func (r *Repository) loadManifest() bool {
	// Without mounts, a command could have put a link in the place of the writable folder.
	info, err := os.Lstat(filepath.Join(r.dir, privateFolder))
	return err == nil && info.IsDir() && loadGob(filepath.Join(r.dir, manifestFile), &r.manifest)
}

// Attach makes a newly filled shadow the work tree of the repository. No command may be running in it.
func (r *Repository) Attach(tree *os.Root) error {
	private, err := os.OpenRoot(filepath.Join(r.dir, privateFolder))
	if err != nil {
		return err
	}
	defer private.Close()
	for _, w := range r.WorkTrees {
		// A snapshot has no empty folders, and git takes a submodule without one for deleted.
		if err := tree.MkdirAll(w.Path, 0o755); err != nil {
			continue // the model may have put a file in its place
		}
		if w.GitDir == "" {
			continue
		}
		// A command that was killed may have left the lock behind.
		_ = private.Remove(path.Join(filepath.Base(w.GitDir), "index.lock"))
		file := path.Join(w.Path, ".git")
		if err := tree.RemoveAll(file); err != nil {
			return err
		}
		if err := tree.WriteFile(file, []byte("gitdir: "+w.GitDir+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Mounts returns what a sandbox needs to use the repository.
func (r *Repository) Mounts() []sandbox.Mount {
	return append([]sandbox.Mount{
		{Path: filepath.Join(r.dir, privateFolder), Access: sandbox.Writable},
		{Path: filepath.Join(r.dir, sharedFolder)},
	}, r.Borrowed...)
}

// Env returns the variables for commands that use the repository.
func (r *Repository) Env() []string {
	return []string{
		// Without a sandbox, git would find the user's own hooks and filters in their settings.
		"GIT_CONFIG_GLOBAL=" + filepath.Join(r.dir, privateFolder, "global-config"),
		"GIT_CONFIG_NOSYSTEM=1",
		// The index is private, so `git status` may save what it has learned.
		"GIT_OPTIONAL_LOCKS=1",
	}
}

// RefreshCommand returns a shell command that brings the file times in the index
// up to date, for a shadow that is seen at root. Until then `git reset --hard`
// rewrites every file, which can change its line endings. It reads the whole
// project, so it is best put off until git is about to be used.
func (r *Repository) RefreshCommand(root string) string {
	var commands []string
	for _, w := range r.WorkTrees {
		if w.GitDir != "" {
			dir := shell.Quote(filepath.Join(root, w.Path))
			commands = append(commands, "git -C "+dir+" update-index -q --unmerged --ignore-submodules --refresh")
		}
	}
	return fmt.Sprintf("{ %s; } >/dev/null 2>&1", strings.Join(commands, "; "))
}
