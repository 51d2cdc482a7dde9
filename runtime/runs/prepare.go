package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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
	if isNew {
		if err := r.trust(base.Scope.Root); err != nil {
			return err
		}
		for _, warning := range r.Settings.Warnings {
			r.Warn(warning)
		}
		if base, err = r.capture(ctx, base.Scope); err != nil {
			return err
		}
		if err := r.emit(record.Event{Kind: record.Captured, Base: &base}); err != nil {
			return err
		}
	}
	if r.runner, r.Base, err = r.runnerOf(base); err != nil {
		return err
	}
	r.Project = r.runner.Project
	if _, why := backend(); why != nil && isNew {
		r.Warn("there is no sandbox, so each command will ask first: " + why.Error())
	}
	return nil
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

// capture takes a snapshot of scope as the user sees it now.
func (r *Run) capture(ctx context.Context, scope shadow.Scope) (record.Base, error) {
	project, buffers := Project(scope), r.engine.buffers()
	project.Include = r.Settings.Shadow.Include
	var pinned []string
	for _, path := range []string{r.Request.Path, r.Request.Other} {
		info, err := os.Stat(path)
		isFile := err == nil && !info.IsDir() || buffers[path] != nil || err != nil && path == r.Request.Path
		if file, inside := scope.Rel(path); inside && isFile {
			pinned = append(pinned, file)
		}
	}
	// The notes are for vouch, whether or not git ignores them.
	if info, err := os.Stat(scope.Abs(NotesFile)); err == nil && info.Mode().IsRegular() {
		pinned = append(pinned, NotesFile)
	}
	capture, err := project.Capture(ctx, buffers, pinned...)
	if err != nil {
		return record.Base{}, config.Setupf("%v", err)
	}
	id, err := project.Store.Save(capture.Snapshot)
	return record.Base{Scope: scope, Snapshot: id, Dependencies: capture.Dependencies}, err
}

func (r *Run) runnerOf(base record.Base) (*check.Runner, shadow.Snapshot, error) {
	project := Project(base.Scope)
	snapshot, err := project.Store.Load(base.Snapshot)
	confinement, _ := backend() // the gate asks if there is none
	return &check.Runner{Backend: confinement, Project: project, Dependencies: base.Dependencies, Settings: r.Settings}, snapshot, err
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
	base, err := Stage(r, originalStage, func() (record.Base, error) { return r.capture(ctx, scope) })
	if err != nil {
		return compare.Side{}, err
	}
	side := compare.Side{}
	side.File, _ = base.Scope.Rel(r.Request.Path)
	side.Runner, side.Snapshot, err = r.runnerOf(base)
	return side, err
}
