package translate

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// translatePackage translates the parts as tasks, and then checks and repairs the whole.
func (j *job) translatePackage(ctx context.Context) (runs.Draft, error) {
	if err := j.requireToolchains(); err != nil {
		return runs.Draft{}, err
	}
	followUp := j.State().FollowUp
	name := "package"
	var whole runs.Draft
	if followUp.N == 0 && !j.isFix() {
		parts := j.partsToUpdate()
		if parts == nil {
			return runs.Draft{Answer: j.upToDate()}, nil
		}
		var err error
		if whole, err = j.runTasks(ctx, parts); err != nil {
			return whole, err
		}
		// Resumed after a failure, the run has other work to check than the first time.
		name += "-" + j.Base.With(whole.Changes...).ID()[:8]
	}
	attempts := j.attempts()
	if j.State().UnfinishedTasks() != nil {
		attempts = 1
	}
	var try repair.TryFunc = func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		switch {
		case a.N == 1 && followUp.N > 0:
			return j.repairPackage(ctx, a, runs.Draft{Proposal: followUp.Draft}, followUp.Text)
		case j.isFix() && a.Feedback == "":
			return j.repairPackage(ctx, a, whole, "On "+j.Request.Text)
		case a.N == 1:
			return whole, nil
		case a.Feedback == "": // the repairs have made no progress, and start again
			a.Last = whole
			a.Last.Report = *j.State().Report
		}
		return j.repairPackage(ctx, a, a.Last, repair.Feedback(a.Last.Report))
	}
	if j.State().UnfinishedTasks() == nil {
		try = j.closingGaps(try)
	}
	return repair.Loop(ctx, j.Run, name, attempts, try)
}

// runTasks translates each of some parts in a task of its own, and returns them merged.
func (j *job) runTasks(ctx context.Context, parts []part) (draft runs.Draft, err error) {
	if _, err := j.Host(); err != nil {
		return draft, err
	}
	if err := j.agreeOnPlan(parts); err != nil {
		return draft, err
	}
	graph := plan.Graph{
		Recipe: func(id string) runs.Recipe {
			return j.taskRecipe(parts[slices.IndexFunc(parts, func(p part) bool { return p.ID == id })])
		},
		// What differs is reported, and repaired as a part of the whole.
		Usable:  func(r record.Report) bool { return !record.BuildFails(r.Checks) },
		Clashes: j.declaresTwice,
	}
	for _, own := range parts {
		graph.Tasks = append(graph.Tasks, own.Task)
	}
	if graph.Start, err = j.write(j.Base, j.pkg.Scaffold); err != nil {
		return draft, err
	}
	tip, err := graph.Run(ctx, j.Run)
	if err = cmp.Or(err, plan.FailureIfNothingMerged(j.State())); err != nil {
		return draft, err
	}
	draft.Changes = j.Base.Diff(tip)
	draft.Basis, err = j.basisOfTasks().stored()
	return draft, err
}

// basisOfTasks joins the maps of names and the cases that the finished tasks have been compared by.
func (j *job) basisOfTasks() basis {
	all := basis{Attempt: 1, Maps: j.withEarlierMaps(maps.Clone(j.pkg.renames))}
	for _, task := range j.State().Tasks {
		if child, err := runs.Load(task.Run); task.State == record.TaskDone && err == nil && child.Proposal != nil {
			own, _ := parseBasis(child.Proposal.Basis, true) // nextBasis has written it
			maps.Copy(all.Maps, own.Maps)
			all.Inputs = append(all.Inputs, own.Inputs...)
			all.Repaired = append(all.Repaired, own.Repaired...)
		}
	}
	return all
}

// declaresTwice reports whether two tasks at once have each written a helper of one name.
func (j *job) declaresTwice(merged shadow.Snapshot, changes []shadow.Change) bool {
	if !j.pkg.IsFlat {
		return false
	}
	files := j.files(merged.With(changes...))
	return slices.ContainsFunc(j.pkg.parts, func(own part) bool {
		if !slices.ContainsFunc(changes, func(c shadow.Change) bool { return c.Path == own.place.File }) {
			return false
		}
		names := j.target.Declared(files, own.place)
		slices.Sort(names)
		return len(names) != len(slices.Compact(slices.Clone(names)))
	})
}

// repairPackage has the model write again the part that is to blame, or that the user's reply names.
func (j *job) repairPackage(ctx context.Context, a repair.Attempt, last runs.Draft, fault string) (runs.Draft, error) {
	tip := j.Base.With(last.Changes...)
	clues := fault
	for _, w := range slices.Backward(last.Report.Witnesses) {
		clues = cmp.Or(w.DeepestFile, w.File) + " " + w.Deepest + " " + clues
	}
	blamed := j.blame(clues, j.files(tip))
	j.Progress("repairing " + blamed.Title)
	// Each repair may be of another part, so each is a conversation of its own.
	a.Turn = a.Stage
	a.Feedback = ""
	a.Last = last
	return j.attempt(ctx, attempt{Attempt: a, run: j.Run, part: blamed, onto: tip, fault: fault})
}

// blame returns the part whose file or definition is the first that clues mention, or else the last part.
func (j *job) blame(clues string, files workspace.Files) part {
	const minClue = 3 // shorter names occur by chance
	blamed := j.pkg.parts[len(j.pkg.parts)-1]
	first := len(clues)
	for _, own := range j.pkg.parts {
		// The fragments of a module share its file, and are told apart by their definitions.
		isNamed := slices.ContainsFunc(own.names, func(name string) bool { return strings.Contains(clues, name) })
		for _, clue := range slices.Concat(own.names, j.filesOf(own, files)) {
			// Files of one name in two subpackages are told apart by their paths, which begin earlier.
			at := strings.Index(clues, clue)
			if at < 0 {
				at = strings.Index(clues, path.Base(clue))
			}
			if at >= 0 && len(clue) >= minClue && (at < first || at == first && isNamed) {
				blamed = own
				first = at
			}
		}
	}
	return blamed
}
