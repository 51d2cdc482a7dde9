// Package translate is the stages of a translation: check the source, ask the
// model, fit its code into the project, check that, and repair it.
package translate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// Recipe translates Request.Path, or part of it, into Request.To.
var Recipe = runs.Recipe{Make: translate, Check: checkDraft, Glance: glance, Siblings: []string{"*.go", "go.mod", "*.java"}}

// maxSource bounds the bytes of source in one translation.
const maxSource = 256 << 10

// A job is one translation.
type job struct {
	*runs.Run
	original compare.Side
	from     *check.Language
	source   string
	to       *target
	runnable bool // vouch can run the target
	cases    []compare.Case
}

// A basis is what checking a draft needs to know beyond its changes.
type basis struct {
	place
	Functions []string `json:"functions,omitempty"` // the original's, if not all were translated
	Attempt   int      `json:"attempt"`
	// What the model has said beside its code.
	Inputs    []string `json:"inputs,omitempty"`
	Libraries string   `json:"libraries,omitempty"`
	Map       string   `json:"map,omitempty"`
}

func newJob(ctx context.Context, run *runs.Run) (j *job, err error) {
	j = &job{Run: run, from: check.LanguageOf(run.Request.Path)}
	name := strings.ToLower(run.Request.To)
	switch language := check.LanguageNamed(name); {
	case j.from == nil:
		return nil, config.Setupf("cannot translate %s: the source must be a file of Python, JavaScript, TypeScript, Go, Java, C or C++", path.Base(run.Request.Path))
	case language == j.from:
		return nil, config.Setupf("%s is in %s already", path.Base(run.Request.Path), language.Title)
	case language == check.Go:
		j.to, j.runnable = golang, true
	case language == check.Java:
		j.to, j.runnable = java, true
	case language != nil:
		j.to, j.runnable = plainTarget(name, language.Title, language.Extensions[0]), true
	case unrunnable[name] != "":
		j.to = plainTarget(name, strings.ToUpper(name[:1])+name[1:], unrunnable[name])
	default:
		return nil, config.Setupf("cannot translate to %q: the languages are go and java, and without checks %s", run.Request.To, strings.Join(slices.Sorted(maps.Keys(unrunnable)), ", "))
	}
	if other := run.Request.Other; other != "" && path.Ext(other) != j.to.extension {
		return nil, config.Setupf("the output must be a %s file, which %s is not", j.to.extension, other)
	}
	if j.cases, err = compare.ParseCases(run.Request.Cases); err != nil {
		return nil, config.Setupf("the cases, %v", err)
	}
	if j.original, err = run.Original(ctx); err != nil {
		return nil, err
	}
	j.source = check.TextOf(j.original.Runner.Project, j.original.Snapshot[j.original.File])
	return j, nil
}

// complete has the job work on the whole project, where it has begun with a glance.
func (j *job) complete(ctx context.Context) (err error) {
	if err = j.Complete(ctx); err == nil {
		j.original, err = j.Original(ctx)
	}
	return err
}

func projectOf(p *shadow.Project, snapshot shadow.Snapshot) project {
	return project{snapshot, p.Root, func(file string) string { return check.TextOf(p, snapshot[file]) }}
}

// requireToolchains fails before the model is paid for what could not be checked.
func (j *job) requireToolchains() error {
	for _, language := range []*check.Language{j.from, check.LanguageOf(j.to.extension)} {
		if j.executes() && j.original.Runner.Program(language.Program) == "" {
			return check.Missing(language.Program)
		}
	}
	return nil
}

func (j *job) executes() bool { return j.runnable && j.Settings.Translate.Execute }

func translate(ctx context.Context, run *runs.Run) (runs.Draft, error) {
	if isPackage(run) {
		return translatePackage(ctx, run)
	}
	j, err := newJob(ctx, run)
	if err != nil {
		return runs.Draft{}, err
	}
	b, err := j.brief()
	if err == nil {
		err = j.requireToolchains()
	}
	if err == nil {
		_, err = j.Model(ctx)
	}
	if err != nil {
		return runs.Draft{}, err
	}
	if fix, err := j.checkSource(ctx, b); err != nil || len(fix.Changes) > 0 {
		return fix, err
	}
	draft, err := repair.Loop(ctx, run, "translate", j.attempts(), func(ctx context.Context, a repair.Attempt) (runs.Draft, error) { return j.attempt(ctx, a) })
	if err == nil && len(draft.Changes) == 0 && draft.Report.Verdict == record.Failed {
		return draft, errors.New(cmp.Or(draft.Report.Checks[0].Summary, "the model gave no code") + ": a stronger model may help")
	}
	if len(draft.Changes) == 0 {
		draft.Answer = "The translation is the same as " + b.File + "."
	} else if err == nil {
		var notes []string
		notes, err = j.lintSource(ctx)
		draft.Report.Notes = append(notes, draft.Report.Notes...)
	}
	return draft, err
}

func (j *job) attempts() int {
	if !j.Settings.Translate.Fix {
		return 1
	}
	return j.Settings.Limits.Attempts
}

// attempt asks for a translation, or for its repair, and puts it in its place.
func (j *job) attempt(ctx context.Context, a repair.Attempt) (draft runs.Draft, err error) {
	b, err := j.brief()
	if err != nil {
		return draft, err
	}
	b.Feedback, b.Witnesses = a.Feedback, a.Witnesses
	q := runs.Question{Stage: a.Stage, Turn: a.Turn, System: b.prompt("system"), Prompt: b.prompt("request")}
	if a.Reply {
		q.Prompt = a.Feedback + "\n\nAnswer with the complete " + b.To + " code again, in one fenced block."
	} else if a.Feedback != "" {
		q.Prompt = b.prompt("repair")
	} else {
		j.Progress("translating to " + j.to.title)
	}
	response, err := j.Ask(ctx, q)
	if err == nil {
		err = j.complete(ctx)
	}
	// The prompt may have been made from a glance. Where the code goes is decided by the whole project.
	if err == nil {
		b, err = j.brief()
	}
	if err != nil {
		return draft, err
	}
	r, unusable := j.codeIn(response)
	if unusable != nil {
		return *unusable, nil
	}

	var last basis
	_ = json.Unmarshal(a.Last.Basis, &last) // the first attempt has none
	next := basis{place: b.place, Functions: b.Names, Attempt: a.N, Inputs: append(last.Inputs, r.cases...), Map: cmp.Or(r.names, last.Map), Libraries: cmp.Or(r.libraries, last.Libraries)}
	if strings.Contains(j.Request.Function, ".") {
		next.Functions = []string{j.Request.Function}
	}
	p := projectOf(j.Project, j.Base)
	code := j.to.fit(p, &next.place, r.code, j.source, func(name string) bool { return j.translates(b, name) })
	files := map[string]string{next.File: code}
	if j.to.scaffold != nil {
		maps.Copy(files, j.to.scaffold(p, next.place, needs{j.original.Runner.GoVersion(), next.Libraries}))
	}
	tip, err := j.write(j.Base, files)
	if err != nil {
		return draft, err
	}
	draft.Changes, draft.Main = j.Base.Diff(tip), next.File
	draft.Basis, err = json.Marshal(next)
	return draft, err
}

// codeIn returns what is in a response, or else a failed draft that says why that is of no use.
func (j *job) codeIn(response runs.Response) (reply, *runs.Draft) {
	r := parseReply(response.Text, j.to.tags...)
	if !response.Cut && strings.TrimSpace(r.code) != "" {
		return r, nil
	}
	why := map[bool]string{true: "the model's reply was cut off at its token limit", false: "the model's reply held no " + j.to.title + " code"}[response.Cut]
	return r, &runs.Draft{Proposal: record.Proposal{Report: record.Judge([]record.Check{{Name: record.Build, Verdict: record.Failed, Summary: why}})}}
}

// write returns snapshot with files in it, each with the encoding and the line endings that it had.
func (j *job) write(snapshot shadow.Snapshot, files map[string]string) (shadow.Snapshot, error) {
	for file, text := range files {
		var err error
		if snapshot, err = j.WithText(snapshot, file, text); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}
