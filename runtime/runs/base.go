package runs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"vouch/approvals"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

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

// A glance is a base that holds only what the first prompt needs.
type glance struct {
	base    record.Base
	buffers map[string][]byte // as they were then
	top     []string
}

// maxGlances bounds how often what a glance holds may show that more is needed.
const maxGlances = 6

// takeBase takes a glance if the recipe can begin with one, and else the whole project.
func (r *Run) takeBase(ctx context.Context, scope shadow.Scope) error {
	r.Base, r.glance = nil, &glance{base: record.Base{Scope: scope}, buffers: r.savedBuffers(scope)}
	for n := 1; r.recipe.Glance != nil; n++ {
		wants := r.recipe.Glance(r)
		if wants == nil {
			break
		}
		seen, ok := r.Project.Glance(ctx, r.glance.buffers, r.pinned(scope, r.glance.buffers), wants)
		if !ok {
			break
		}
		grew := len(seen.Snapshot) > len(r.Base)
		if r.Base, r.glance.base.Dependencies = seen.Snapshot, seen.Dependencies; !grew || n == maxGlances {
			r.glance.top = r.Project.Top(ctx)
			return nil
		}
	}
	return r.Complete(ctx)
}

// IsGlance reports whether the base is still only a glance.
func (r *Run) IsGlance() bool { return r.glance != nil }

// Complete takes the rest of a base that is only a glance. What Original has returned before is then out of date.
func (r *Run) Complete(ctx context.Context) error {
	if r.glance == nil {
		return nil
	}
	base, snapshot, err := r.capture(ctx, r.glance.base.Scope, r.glance.buffers, r.Base)
	if err != nil {
		return err
	}
	r.Base, r.glance = snapshot, nil
	r.runOn(base)
	return r.emit(record.Event{Kind: record.Captured, Base: &base})
}

// runOn gives a new run its runner. Finding the sandbox takes time, which a first prompt need not wait for.
func (r *Run) runOn(base record.Base) {
	isFirst := r.runner == nil
	r.runner = r.newRunner(base)
	if r.runner.Project.Glances = r.IsGlance(); isFirst && !r.runner.Backend.Confines() {
		_, why := backend()
		r.Warn(fmt.Sprint("there is no sandbox, so each command will ask first: ", why))
	}
}

// Top returns the names at the top of the project, a folder's with a slash.
func (r *Run) Top() []string {
	if r.IsGlance() {
		return r.glance.top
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

// savedBuffers returns what the project's files that are open in the editor would hold if they were saved.
// An editor reports a buffer in UTF-8 and without its byte order mark, whatever the file has.
func (r *Run) savedBuffers(scope shadow.Scope) map[string][]byte {
	saved := map[string][]byte{}
	for path, text := range r.engine.buffers() {
		if _, inside := scope.Rel(path); inside {
			saved[path] = asSaved(path, text)
		}
	}
	return saved
}

func asSaved(path string, text []byte) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > shadow.MaxFileSize {
		return text
	}
	onDisk, err := os.ReadFile(path)
	if err != nil {
		return text
	}
	// The editor may have read a file that is not UTF-8 in another way than we would.
	if approvals.PlainText(onDisk) == approvals.PlainText(text) || !utf8.Valid(onDisk) && !isUnsaved(path) {
		return onDisk
	}
	if approvals.EncodingOf(onDisk) == approvals.UTF8 {
		return text
	}
	if encoded, err := approvals.Rewrite(onDisk, string(text)); err == nil {
		return encoded
	}
	return text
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

const originalStage = "original"

// Original returns the file where the run began, in its own project, which
// need not be the one that the run changes.
func (r *Run) Original(ctx context.Context) (compare.Side, error) {
	scope, err := shadow.Find(r.Request.Path)
	if err != nil {
		return compare.Side{}, err
	}
	if r.runner == nil {
		r.runOn(r.glance.base)
	}
	if scope.Root == r.Project.Root {
		return compare.Side{Runner: r.runner, Snapshot: r.Base, File: r.File(r.Request.Path)}, nil
	}
	base, err := Stage(r, originalStage, func() (record.Base, error) {
		base, _, err := r.capture(ctx, scope, r.savedBuffers(scope), nil)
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
