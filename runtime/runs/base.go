package runs

// This file takes a run's base: the snapshot of the project as the user sees it.
//
// Capturing a large project takes longer than the first prompt should wait. So a recipe can name the few files that
// its prompt needs, and the run begins with a partial base of those. The rest is captured while the model thinks.

import (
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
	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// scope returns the project that a request's changes go to.
func (r *Run) scope() (shadow.Scope, error) {
	other := r.Request.Other
	scope, err := lang.FindProject(r.Request.Path, r.recipe.Siblings...)
	if err == nil && other != "" && !covers(scope, other) {
		scope, err = lang.FindProject(other, r.recipe.Siblings...)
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

// covers reports whether a path belongs to a scope. A scope of loose files has no subfolders.
func covers(scope shadow.Scope, path string) bool {
	_, inside := scope.Rel(path)
	return inside && (scope.Only == nil || filepath.Dir(path) == scope.Root)
}

// A partialBase describes a base that holds only what the first prompt needs.
type partialBase struct {
	base    record.Base
	buffers map[string][]byte // as they were when it was taken
	top     []string          // the names at the top of the project
}

// maxPartialRounds bounds how often the files of a partial base may show that more are needed, as imports do.
const maxPartialRounds = 6

// takeBase takes a partial base if the recipe can begin with one, and else the whole project.
func (r *Run) takeBase(ctx context.Context, scope shadow.Scope) error {
	r.Base = nil
	r.partial = &partialBase{base: record.Base{Scope: scope}, buffers: r.savedBuffers(scope)}
	if r.recipe.PromptFiles != nil && r.capturePartly(ctx) {
		r.partial.top = r.Project.RootNames(ctx)
		return nil
	}
	return r.CompleteBase(ctx)
}

// capturePartly adds the files that the recipe asks for until it asks for no more.
// It returns false if the recipe needs the whole project, or too much of it.
func (r *Run) capturePartly(ctx context.Context) bool {
	partial := r.partial
	for range maxPartialRounds {
		wanted := r.recipe.PromptFiles(r)
		if wanted == nil {
			return false
		}
		pinned := r.pinned(partial.base.Scope, partial.buffers)
		capture, ok := r.Project.CapturePartial(ctx, partial.buffers, pinned, wanted)
		if !ok {
			return false
		}
		grew := len(capture.Snapshot) > len(r.Base)
		r.Base = capture.Snapshot
		partial.base.Dependencies = capture.Dependencies
		if !grew {
			break
		}
	}
	return true
}

// HasPartialBase reports whether the base is still partial.
func (r *Run) HasPartialBase() bool { return r.partial != nil }

// CompleteBase takes the rest of a partial base. What Original has returned before is then out of date.
func (r *Run) CompleteBase(ctx context.Context) error {
	if r.partial == nil {
		return nil
	}
	base, snapshot, err := r.capture(ctx, r.partial.base.Scope, r.partial.buffers, r.Base)
	if err != nil {
		return err
	}
	r.Base = snapshot
	r.partial = nil
	r.setHost(base)
	return r.emit(record.Event{Kind: record.Captured, Base: &base})
}

// setHost gives a new run its host. It is called late because finding the sandbox takes time,
// which the first prompt need not wait for.
func (r *Run) setHost(base record.Base) {
	isFirst := r.host == nil
	r.host = r.newHost(base)
	r.host.Project.Partial = r.HasPartialBase()
	if isFirst && !r.host.Backend.Confines() {
		_, why := backend()
		r.Warn(fmt.Sprint("there is no sandbox, so each command will ask first: ", why))
	}
}

// TopLevelNames returns the names at the top of the project, a folder's with a slash.
func (r *Run) TopLevelNames() []string {
	if r.HasPartialBase() {
		return r.partial.top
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

// pinned returns the files that the run is about and vouch's own, which a snapshot holds even if they are ignored.
func (r *Run) pinned(scope shadow.Scope, buffers map[string][]byte) (files []string) {
	paths := []string{r.Request.Path, r.Request.Other, scope.Abs(NotesFile), scope.Abs(accept.File)}
	for _, file := range ports.FilesIn(os.DirFS(scope.Root)) {
		paths = append(paths, scope.Abs(file))
	}
	for _, path := range append(paths, keptAdapters(scope)...) {
		isFile := path == r.Request.Path // the request may be about a file that does not exist yet
		if info, err := os.Stat(path); err == nil {
			isFile = !info.IsDir()
		}
		file, inside := scope.Rel(path)
		if inside && (isFile || buffers[path] != nil) {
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

// asSaved returns the text of a buffer in the encoding of its file.
func asSaved(path string, text []byte) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > shadow.MaxFileSize {
		return text
	}
	onDisk, err := os.ReadFile(path)
	if err != nil {
		return text
	}
	if approvals.PlainText(onDisk) == approvals.PlainText(text) {
		return onDisk
	}
	// The editor may have decoded a file that is not UTF-8 in another way than we would.
	if !utf8.Valid(onDisk) && !isUnsaved(path) {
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

// capture takes a snapshot of scope as the user sees it. The files in keep, which the model may have seen, stay as
// they are there.
func (r *Run) capture(
	ctx context.Context, scope shadow.Scope, buffers map[string][]byte, keep shadow.Snapshot,
) (record.Base, shadow.Snapshot, error) {
	project := r.projectOf(scope)
	project.Include = r.Settings.Shadow.Include
	capture, err := project.Capture(ctx, buffers, r.pinned(scope, buffers)...)
	if err != nil && ctx.Err() != nil {
		return record.Base{}, nil, context.Cause(ctx)
	}
	if err != nil {
		return record.Base{}, nil, config.Setupf("%v", err)
	}
	maps.Copy(capture.Snapshot, keep)
	id, err := project.Store.Save(capture.Snapshot)
	return record.Base{Scope: scope, Snapshot: id, Dependencies: capture.Dependencies}, capture.Snapshot, err
}

// originalStage records the base of an original that is in another project.
const originalStage = "original"

// Original returns the file where the run began, in its own project, which
// need not be the one that the run changes.
func (r *Run) Original(ctx context.Context) (compare.Side, error) {
	scope, err := lang.FindProject(r.Request.Path)
	if err != nil {
		return compare.Side{}, err
	}
	if r.host == nil {
		r.setHost(r.partial.base)
	}
	if scope.Root == r.Project.Root {
		return compare.Side{Host: r.host, Snapshot: r.Base, File: r.File(r.Request.Path)}, nil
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
	side.Host, side.Snapshot, err = r.hostOf(base)
	return side, err
}
