package translate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// maxPart bounds the bytes of source in one task, since the reply must hold their translation.
const maxPart = 24 << 10

// A port is the translation of a package. Its original is a folder.
type port struct {
	job
	layout
	dir  string // of the module or Maven project
	home place  // its File is the folder of the sources
}

func isPackage(run *runs.Run) bool {
	info, err := os.Stat(run.Request.Path)
	return err == nil && info.IsDir()
}

func newPort(ctx context.Context, run *runs.Run) (p *port, err error) {
	r := run.Request
	language := check.LanguageNamed(r.To)
	p = &port{job: job{Run: run, to: map[*check.Language]*target{check.Go: golang, check.Java: java}[language], runnable: true}}
	switch {
	case p.to == nil:
		return nil, config.Setupf("a package can be translated to go or java")
	case r.Function != "" || r.Map != "":
		return nil, config.Setupf("--function and --map are for one file")
	case !run.Settings.Translate.Execute:
		return nil, config.Setupf("a package is translated by building and running its parts, so it needs translate.execute")
	}
	if p.cases, err = compare.ParseCases(r.Cases); err != nil {
		return nil, config.Setupf("the cases, %v", err)
	} else if p.original, err = run.Original(ctx); err != nil {
		return nil, err
	}
	modules := outline.Modules(p.original.Snapshot, p.original.File, language)
	room := min(maxPart, run.Settings.Model.Window*model.BytesPerToken/6)
	if p.layout = newLayout(projectOf(p.original.Runner.Project, p.original.Snapshot), p.original.File, modules, room, p.to == golang); p.parts == nil {
		return nil, config.Setupf("%s holds no Python, JavaScript, TypeScript, Go or Java to translate", filepath.Base(r.Path))
	}
	p.from = check.LanguageOf(modules[0])
	if p.dir = run.File(cmp.Or(r.Other, r.Path+"-"+language.Name)); r.Other == "" && p.original.File == "." {
		p.dir = language.Name
	}
	p.home = place{File: p.dir, Package: locateGo(project{root: r.Path}, ".", "port", place{}).Package}
	if p.to == java {
		p.home.File = path.Join(p.dir, javaSources, p.home.Package)
	} else {
		p.home.Package = cmp.Or(goPackageIn(projectOf(run.Project, run.Base), p.dir, ""), p.home.Package)
	}
	return p, nil
}

// start returns the base with what makes the translation's folder a project.
func (p *port) start() (shadow.Snapshot, error) {
	file, text := path.Join(p.dir, "go.mod"), "module example/"+p.home.Package+"\n\ngo "+p.original.Runner.GoVersion()+"\n"
	_, has := check.Nearest(p.Base, file, "go.mod")
	if p.to == java {
		template, _ := helperFiles.ReadFile("helpers/package.xml") // it is embedded
		file, text = path.Join(p.dir, "pom.xml"), strings.ReplaceAll(string(template), "NAME", p.home.Package)
		has = slices.ContainsFunc(javaBuildFiles, func(name string) bool { return p.Base[path.Join(p.dir, name)].Exists() })
	}
	if has {
		return p.Base, nil
	}
	return p.write(p.Base, map[string]string{file: text})
}

// translatePackage does the plan that a package's imports give, and checks and repairs the whole.
func translatePackage(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	p, err := newPort(ctx, run)
	if err == nil {
		err = p.requireToolchains()
	}
	if err != nil {
		return runs.Draft{}, err
	}
	name, whole := "package", runs.Draft{}
	if run.State().FollowUp.N == 0 {
		if whole, err = p.doParts(ctx); err != nil {
			return whole, err
		}
		name += "-" + run.Base.With(whole.Changes...).ID()[:8]
	}
	attempts := p.attempts()
	if run.State().Undone() != nil {
		attempts = 1
	}
	return repair.Loop(ctx, run, name, attempts, func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
		if f := run.State().FollowUp; a.N == 1 && f.N > 0 {
			return p.mend(ctx, a, runs.Draft{Proposal: f.Draft}, f.Text)
		} else if a.N == 1 {
			return whole, nil
		} else if a.Feedback == "" {
			a.Last, a.Last.Report = whole, *run.State().Report
		}
		return p.mend(ctx, a, a.Last, repair.Feedback(a.Last.Report))
	})
}

func (p *port) doParts(ctx context.Context) (draft runs.Draft, err error) {
	graph := plan.Graph{
		Recipe: func(id string) runs.Recipe {
			return p.partRecipe(p.parts[slices.IndexFunc(p.parts, func(own part) bool { return own.ID == id })])
		},
		// What differs is reported, and repaired as a part of the whole.
		Usable:  func(r record.Report) bool { return !record.BuildFails(r.Checks) },
		Clashes: p.clashes,
	}
	for _, own := range p.parts {
		graph.Tasks = append(graph.Tasks, own.Task)
	}
	if _, err := p.Runner(); err != nil {
		return draft, err
	} else if graph.Start, err = p.start(); err != nil {
		return draft, err
	}
	tip, err := graph.Run(ctx, p.Run)
	if err == nil {
		err = plan.Fruitless(p.State())
	}
	if err != nil {
		return draft, err
	}
	for _, t := range p.State().Tasks {
		if child, err := runs.Load(t.Run); t.State == record.Done && err == nil && child.Proposal != nil {
			_ = json.Unmarshal(child.Proposal.Basis, &p.maps) // it is ours
		}
	}
	draft.Changes = p.Base.Diff(tip)
	draft.Basis, err = json.Marshal(p.maps)
	return draft, err
}

// clashes reports whether two tasks at once have each written a helper of one name.
func (p *port) clashes(merged shadow.Snapshot, changes []shadow.Change) bool {
	names := declaredGo(projectOf(p.Project, merged.With(changes...)), place{File: path.Join(p.dir, "any.go"), Package: p.home.Package})
	slices.Sort(names)
	return len(names) != len(slices.Compact(slices.Clone(names)))
}

// mend has the model write again the part that is to blame, or that the user's reply names.
func (p *port) mend(ctx context.Context, a repair.Attempt, last runs.Draft, feedback string) (runs.Draft, error) {
	tip, clues := p.Base.With(last.Changes...), feedback
	for _, w := range slices.Backward(last.Report.Witnesses) {
		clues = cmp.Or(w.DeepestFile, w.File) + " " + w.Deepest + " " + clues
	}
	blamed, first := p.parts[len(p.parts)-1], len(clues)
	for _, own := range p.parts {
		for _, clue := range slices.Concat(own.names, p.filesOf(own, tip)) {
			if at := strings.Index(clues, path.Base(clue)); at >= 0 && (at < first || at == first && slices.ContainsFunc(own.names, func(name string) bool { return strings.Contains(clues, name) })) && len(clue) > 2 {
				blamed, first = own, at
			}
		}
	}
	names := maps.Clone(p.maps)
	_ = json.Unmarshal(last.Basis, &names) // without it they are the layout's
	p.Progress("mending " + blamed.Title)
	a.Turn, a.Feedback = a.Stage, ""
	return p.attemptPart(ctx, p.Run, blamed, a, tip, names, feedback)
}

// checkPackage builds and lints the whole, compares it with the original, and gives it tests.
func checkPackage(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
	p, err := newPort(ctx, run)
	if err != nil {
		return draft, err
	}
	runner, err := run.Runner()
	if err != nil {
		return draft, err
	}
	_ = json.Unmarshal(draft.Basis, &p.maps) // without it they are the layout's
	tip, checks := run.Base.With(draft.Changes...), plan.Outcome(run.State())
	if pom := path.Join(p.dir, "pom.xml"); tip[pom].Exists() && !draft.Final {
		installs, err := run.Provide(ctx, &compare.Side{Runner: runner, Snapshot: tip, File: pom})
		if checks = append(checks, installs...); err != nil {
			return draft, err
		}
	}
	built, notes, err := p.build(ctx, runner, tip)
	if checks = append(checks, built...); err != nil {
		return draft, err
	}
	var result compare.Result
	if !record.BuildFails(built) {
		if result, err = compare.Folders(ctx, compare.Request{
			Original: p.original, Other: compare.Side{Runner: runner, Snapshot: tip, File: p.dir}, Cases: slices.Concat(p.cases, compare.Earlier(draft.Earlier)),
			Seed: run.Request.Seed + uint64(len(draft.Earlier)), WithExamples: !draft.Final, Progress: run.Progress,
		}, p.maps); err != nil {
			return draft, err
		}
		checks = append(checks, result.Check)
	}
	examples := map[string][]compare.Example{}
	for _, e := range result.Examples {
		examples[e.File] = append(examples[e.File], e)
	}
	for _, file := range slices.Sorted(maps.Keys(examples)) {
		// A repair is on its way, after which the tests would be made again.
		if record.Judge(checks).Verdict == record.Failed {
			break
		}
		var tested []record.Check
		if tip, tested, err = p.addTests(ctx, runner, tip, place{File: file, Package: p.home.Package}, examples[file]); err != nil {
			return draft, err
		}
		checks = append(checks, tested...)
	}
	for _, module := range slices.Sorted(maps.Keys(p.maps)) {
		names, _ := json.Marshal(p.maps[module]) // it holds only strings
		notes = append(notes, fmt.Sprintf("%s is compared by this map of names: %s", module, names))
	}
	if main := path.Join(p.original.File, "__main__.py"); p.original.Snapshot[main].Exists() {
		notes = append(notes, main+" is a program, and is left out: translate it by itself")
	}
	draft.Changes, draft.Report = run.Base.Diff(tip), record.Judge(checks, result.Witnesses...)
	draft.Report.Notes, draft.Report.Functions = notes, result.Functions
	return draft, nil
}
