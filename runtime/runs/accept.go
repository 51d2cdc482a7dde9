package runs

// This file has the things in a project that say what a comparison may overlook or go through: the accepted
// differences, the kept adapters and the recorded ports. They are read only from the user's own files, and never from a
// draft.

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare"
	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/secret"
	"vouch/shell/shadow"
)

// keptAdapters returns the absolute paths of a project's adapters.
func keptAdapters(scope shadow.Scope) (paths []string) {
	// Most projects have no such folder.
	_ = fs.WalkDir(os.DirFS(scope.Root), compare.AdaptersDir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !secret.HasSecretName(file, false) {
			paths = append(paths, scope.Abs(file))
		}
		return err
	})
	return paths
}

// Accepted returns the differences that the user had accepted when the run began, or has when it asked.
func (r *Run) Accepted() (accept.List, error) {
	text, err := r.differencesText()
	if err != nil {
		return nil, err
	}
	return parseAccepted(text)
}

// Ports returns the project's records of its translations, as they were when the run began.
func (r *Run) Ports() (ports.List, error) {
	files := workspace.FilesOf(r.Project, r.root().Base)
	var list ports.List
	for _, file := range files.Where(ports.IsRecord) {
		p, err := ports.Parse(file, files.Text(file))
		if err != nil {
			return nil, config.Setupf("%v", err)
		}
		list = append(list, p)
	}
	return list, nil
}

func parseAccepted(text string) (accept.List, error) {
	list, err := accept.Parse(text)
	if err != nil {
		return nil, config.Setupf("%v", err)
	}
	return list, nil
}

// checkComparisonFiles returns a caveat for each change to accepted differences or to a kept adapter.
// What the user has asked for or accepted is the only exception.
func (r *Run) checkComparisonFiles(changes []shadow.Change) []record.Check {
	var checks []record.Check
	for _, c := range changes {
		// The file may be that of a project within this one, and the disk may ignore case.
		path := "/" + strings.ToLower(c.Path)
		var why string
		switch {
		case c.Path == accept.File && r.isOnlyAccepted(c):
			continue
		case strings.HasSuffix(path, "/"+accept.File), strings.HasSuffix(path, "/.vouch"):
			why = "only you can accept a difference, and comparisons no longer check what is accepted"
		case strings.Contains(path+"/", "/"+compare.AdaptersDir+"/") && r.recipe.Result != ResultAdapter:
			why = "later comparisons go through that adapter, which could hide a difference"
		case strings.Contains(path+"/", "/"+ports.Dir+"/") && r.Request.To == "":
			why = "it says which pairs `vouch compare` checks, and by which names"
		default:
			continue
		}
		summary := "the proposal changes " + c.Path + ": " + why
		checks = append(checks, record.Check{Name: record.Files, Verdict: record.Caveats, Summary: summary})
	}
	return checks
}

// An Acceptance is the user's word that a witness's kind of difference is deliberate.
type Acceptance struct {
	// Witness is its number in the run's report, from 1. It may be 0 if there is only one.
	Witness int
	Why     string
	// When and Field, if either is set, replace what the witness suggests. All accepts the whole function.
	When, Field string
	All         bool
}

// An Entry is an accepted difference, with the absolute path of its file.
type Entry struct {
	accept.Difference
	Path  string
	IsNew bool // the file did not have it already
}

// DifferenceOf returns the kind of difference that a witness shows, without a reason.
func DifferenceOf(w record.Witness) accept.Difference {
	d := accept.Difference{Function: w.Function, Field: w.Field, When: w.When}
	if d.Function == "" {
		d.Function = accept.Program
	}
	return d
}

// difference returns the entry that an acceptance asks for.
func (a Acceptance) difference(run record.Run) (d accept.Difference, err error) {
	var witnesses []record.Witness
	if run.Report != nil {
		witnesses = run.Report.Witnesses
	}
	switch count := record.Count(len(witnesses), "witness"); {
	case len(witnesses) == 0:
		return d, config.Setupf("run %s has no witness to accept", run.ID)
	case a.Witness == 0 && len(witnesses) > 1:
		return d, config.Setupf("run %s has %s: say which, by its number in `vouch show %[1]s`", run.ID, count)
	case a.Witness < 0 || a.Witness > len(witnesses):
		return d, config.Setupf("run %s has %s, so there is no witness %d", run.ID, count, a.Witness)
	}
	d = DifferenceOf(witnesses[max(a.Witness, 1)-1])
	if a.All || a.When != "" || a.Field != "" {
		d.When = strings.TrimSpace(a.When)
		d.Field = strings.TrimSpace(a.Field)
	}
	d.Why = strings.TrimSpace(a.Why)
	if err := d.Validate(); err != nil {
		return d, config.Setupf("the difference cannot be accepted: %v", err)
	}
	return d, nil
}

// Accept adds a witness's kind of difference to the accepted ones of the run's project. The run stays as it is.
func (e *Engine) Accept(ctx context.Context, id string, a Acceptance) (entry Entry, err error) {
	_, err = e.withLease(ctx, id, func(r *Run) (err error) {
		if entry.Difference, err = a.difference(r.state); err != nil {
			return err
		}
		r.Project = r.projectOf(r.state.Base.Scope)
		entry.Path = r.Project.Abs(accept.File)
		entry.IsNew, err = r.addDifference(ctx, entry.Difference)
		return err
	})
	return entry, err
}

// addDifference writes an entry in the way that a proposal is applied, and so to the file's buffer if it has one.
func (r *Run) addDifference(ctx context.Context, d accept.Difference) (isNew bool, err error) {
	root, err := r.openProject()
	if err != nil {
		return false, err
	}
	defer root.Close()
	lock, err := r.lockProject(ctx)
	if err != nil {
		return false, err
	}
	defer lock.Close()

	before, err := r.differencesNow(root)
	if err != nil {
		return false, err
	}
	text, err := r.Text(before, accept.File)
	if err != nil {
		return false, err
	}
	list, err := parseAccepted(text)
	if err != nil || list.Has(d) {
		return false, err
	}
	text = accept.Append(text, d)
	if list, err = accept.Parse(text); err != nil || !slices.Contains(list, d) {
		return false, config.Setupf("cannot add to %s: write each of its entries as [[difference]]", accept.File)
	}
	after, err := r.WithText(before, accept.File, text)
	if err != nil {
		return false, err
	}
	w, err := r.planWrites(ctx, root, before.Diff(after), nil)
	if err != nil {
		return false, err
	}
	return true, r.commit(ctx, root, w)
}

// differencesNow returns a snapshot of only the file of accepted differences, as the user sees it.
func (r *Run) differencesNow(root *os.Root) (shadow.Snapshot, error) {
	path := r.Project.Abs(accept.File)
	if text, isOpen := r.savedBuffers(r.Project.Scope)[path]; isOpen {
		return r.Project.Store.Write(shadow.Snapshot{}, accept.File, text)
	}
	if isUnsaved(path) {
		return nil, fmt.Errorf("%s has unsaved changes in an editor: save it first", accept.File)
	}
	onDisk, err := approvals.ReadContent(root, accept.File)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", accept.File, shadow.Cause(err))
	case !onDisk.Exists():
		return shadow.Snapshot{}, nil
	case !onDisk.Mode.IsRegular():
		return nil, config.Setupf("%s must be an ordinary file", accept.File)
	}
	return r.Project.Store.Write(shadow.Snapshot{}, accept.File, onDisk.Data)
}
