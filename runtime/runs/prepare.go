package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

var detected struct {
	sync.Mutex
	backend sandbox.Backend
}

// backend returns the sandbox, or else the lack of one, which the gate then
// asks about. A failure is not kept: the user may mend it while the server runs.
func backend() (sandbox.Backend, error) {
	detected.Lock()
	defer detected.Unlock()
	var err error
	if detected.backend == nil {
		if detected.backend, err = sandbox.Detect(); err != nil {
			return sandbox.Unconfined{}, err
		}
	}
	return detected.backend, nil
}

// scope returns the project that a request's changes go to.
func (r *Run) scope() (shadow.Scope, error) {
	siblings, other := r.recipe.Siblings, r.Request.Other
	scope, err := shadow.Find(r.Request.Path, siblings...)
	if _, inside := scope.Rel(other); err == nil && other != "" && (!inside || scope.Only != nil && filepath.Dir(other) != scope.Root) {
		scope, err = shadow.Find(other, siblings...)
	}
	if err != nil {
		return scope, config.Setupf("%v", err)
	}
	// The folder of a new file may be new too.
	for !exists(scope.Root) {
		scope = shadow.Scope{Root: filepath.Dir(scope.Root), Only: []string{filepath.Base(scope.Root)}}
	}
	return scope, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// prepare gives the run its settings, its base and its sandbox.
func (r *Run) prepare(ctx context.Context) (err error) {
	base, isNew := r.state.Base, r.state.Base.Snapshot == ""
	if isNew {
		if base.Scope, err = r.scope(); err != nil {
			return err
		}
	}
	if r.Settings, err = config.Load(base.Scope.Root); err != nil {
		return err
	}
	if r.Project = r.projectOf(base.Scope); !isNew {
		r.runner, r.Base, err = r.runnerOf(base)
		return err
	} else if err := r.trust(base.Scope.Root); err != nil {
		return err
	}
	for _, warning := range r.Settings.Warnings {
		r.Warn(warning)
	}
	buffers, glanced, ok := r.engine.buffers(), shadow.Snapshot(nil), false
	if r.recipe.Shown != nil {
		glanced, r.top, ok = r.Project.Glance(ctx, buffers, r.pinned(base.Scope, buffers), r.recipe.Shown(r))
	}
	r.Base, r.rest = glanced, func(ctx context.Context) error {
		base, snapshot, err := r.capture(ctx, base.Scope, buffers, glanced)
		if err != nil {
			return err
		}
		r.Base, r.runner = snapshot, r.newRunner(base)
		if !r.runner.Backend.Confines() {
			_, why := backend()
			r.Warn(fmt.Sprint("there is no sandbox, so each command will ask first: ", why))
		}
		return r.emit(record.Event{Kind: record.Captured, Base: &base})
	}
	if ok {
		return nil
	}
	return r.complete(ctx)
}

// complete takes the rest of a base that is only a glance.
func (r *Run) complete(ctx context.Context) error {
	rest := r.rest
	if r.rest = nil; rest == nil {
		return nil
	}
	return rest(ctx)
}

// Top returns the names at the top of the project, a folder's with a slash.
func (r *Run) Top() []string {
	if r.rest != nil {
		return r.top
	}
	names := map[string]bool{}
	for file := range r.Base {
		first, _, isBelow := strings.Cut(file, "/")
		if isBelow {
			first = file[:len(first)+1]
		}
		names[first] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (r *Run) projectOf(scope shadow.Scope) *shadow.Project {
	project := Project(scope)
	project.Progress = r.Progress
	return project
}

// trust asks whether the project's settings may widen what commands and the model can reach.
func (r *Run) trust(root string) error {
	if r.Settings.Untrusted == "" {
		return nil
	}
	reason := filepath.Join(root, config.ProjectFile) + " would let commands and the model reach more. A yes holds until that file changes"
	err := approvals.Gate{Answers: r.state.Answers}.Require(approvals.New(approvals.Trust, r.Settings.Hash, strings.TrimSpace(r.Settings.Untrusted), reason))
	if _, denied := errors.AsType[*approvals.Denied](err); denied {
		return nil
	} else if err == nil {
		err = config.Trust(r.Settings.Hash)
	}
	if err == nil {
		r.Settings, err = config.Load(root)
	}
	return err
}

// NotesFile is where a project keeps what earlier runs have learned.
const NotesFile = ".vouch/notes.md"

// pinned returns the files that the run is about, which a snapshot holds even if they are ignored.
func (r *Run) pinned(scope shadow.Scope, buffers map[string][]byte) (files []string) {
	for _, path := range []string{r.Request.Path, r.Request.Other, scope.Abs(NotesFile)} {
		info, err := os.Stat(path)
		isFile := err == nil && !info.IsDir() || buffers[path] != nil || err != nil && path == r.Request.Path
		if file, inside := scope.Rel(path); inside && isFile {
			files = append(files, file)
		}
	}
	return files
}

// capture takes a snapshot of scope as the user sees it. What has been glanced at stays as the model has seen it.
func (r *Run) capture(ctx context.Context, scope shadow.Scope, buffers map[string][]byte, glanced shadow.Snapshot) (record.Base, shadow.Snapshot, error) {
	project := r.projectOf(scope)
	project.Include = r.Settings.Shadow.Include
	capture, err := project.Capture(ctx, buffers, r.pinned(scope, buffers)...)
	if err != nil {
		return record.Base{}, nil, cmp.Or(context.Cause(ctx), config.Setupf("%v", err))
	}
	maps.Copy(capture.Snapshot, glanced)
	id, err := project.Store.Save(capture.Snapshot)
	return record.Base{Scope: scope, Snapshot: id, Dependencies: capture.Dependencies}, capture.Snapshot, err
}

func (r *Run) newRunner(base record.Base) *check.Runner {
	confinement, _ := backend() // the gate asks if there is none
	return &check.Runner{Backend: confinement, Project: r.projectOf(base.Scope), Dependencies: base.Dependencies, Settings: r.Settings}
}

func (r *Run) runnerOf(base record.Base) (*check.Runner, shadow.Snapshot, error) {
	snapshot, err := Project(base.Scope).Store.Load(base.Snapshot)
	return r.newRunner(base), snapshot, err
}

const originalStage = "original"

// Original returns the file where the run began, in its own project, which
// need not be the one that the run changes.
func (r *Run) Original(ctx context.Context) (compare.Side, error) {
	scope, err := shadow.Find(r.Request.Path)
	if err != nil {
		return compare.Side{}, err
	}
	if scope.Root == r.Project.Root {
		return compare.Side{Runner: r.runner, Snapshot: r.Base, File: r.File(r.Request.Path)}, nil
	}
	base, err := Stage(r, originalStage, func() (record.Base, error) {
		base, _, err := r.capture(ctx, scope, r.engine.buffers(), nil)
		return base, err
	})
	if err != nil {
		return compare.Side{}, err
	}
	side := compare.Side{}
	side.File, _ = base.Scope.Rel(r.Request.Path)
	side.Runner, side.Snapshot, err = r.runnerOf(base)
	return side, err
}
