package check

import (
	"context"
	"path"
	"regexp"
	"slices"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// A toolchain checks the changed files of one unit: a module, a Maven project.
type toolchain struct {
	extensions []string
	marks      []string // files that make a folder a unit
	// probes returns the checks for files, builds first. Without a unit, dir is "".
	probes func(s *Site, dir string, files []string) []probe
}

var toolchains = []toolchain{
	{Go.Extensions, []string{"go.mod"}, goProbes},
	{[]string{".java", ".kt"}, []string{"pom.xml", "build.gradle", "build.gradle.kts"}, javaProbes},
	{Python.Extensions, []string{"pyproject.toml", "setup.py", "setup.cfg"}, pythonProbes},
	{slices.Concat(JavaScript.Extensions, TypeScript.Extensions), []string{"package.json"}, nodeProbes},
	{[]string{".rs"}, []string{"Cargo.toml"}, cargoProbes},
	{nil, []string{"Makefile"}, makeProbes}, // for whatever the others leave
}

// dataExtensions are of files that a unit's tests may cover without being in its language.
var dataExtensions = []string{"", ".json", ".yaml", ".yml", ".toml", ".xml", ".ini", ".cfg", ".txt", ".csv", ".mod", ".sum", ".lock",
	".properties", ".tmpl", ".html", ".sql", ".golden", ".mk", ".gradle", ".kts"}

type unit struct {
	toolchain int
	dir       string
}

// unitOf returns the unit that checks file.
func unitOf(snapshot shadow.Snapshot, file string) (best unit, found bool) {
	language := LanguageOf(file)
	for i, t := range toolchains {
		dir, marked := Nearest(snapshot, file, t.marks...)
		if slices.Contains(t.extensions, path.Ext(file)) {
			return unit{i, dir}, true
		}
		isData := IsTest(file) || language == nil && slices.Contains(dataExtensions, path.Ext(file))
		if marked && (isData || t.extensions == nil) && (!found || len(dir) > len(best.dir) && t.extensions != nil) {
			best, found = unit{i, dir}, true
		}
	}
	return best, found
}

// Options adjust the checks of a change.
type Options struct {
	Progress func(string)
	NoLint   bool
}

// Changes checks the way from base to tip. The base is run only where that is
// needed to tell old failures from new, or to see that no test went missing.
func (r *Runner) Changes(ctx context.Context, base, tip shadow.Snapshot, o Options) ([]record.Check, error) {
	site, err := r.Open(ctx, tip)
	if err != nil {
		return nil, err
	}
	defer site.Release()
	changes := base.Diff(tip)
	var files []string
	for _, c := range changes {
		if !isProse(c.Path) {
			files = append(files, c.Path)
		}
	}
	named, files := namedProbes(r.Settings.Checks, files)
	groups, unchecked := detect(site, files)
	j := judge{site: site, base: base, progress: o.Progress}
	j.testsChanged = slices.ContainsFunc(changes, func(c shadow.Change) bool { return IsTest(c.Path) || steersChecks(c.Path) })
	defer j.release()

	var checks []record.Check
	for _, probes := range append([][]probe{named}, groups...) {
		for _, p := range probes {
			if o.NoLint && p.name == record.Lint {
				continue
			}
			check, err := j.run(ctx, p)
			if err != nil {
				return nil, err
			}
			if checks = append(checks, check); p.name == record.Build && check.Verdict != record.Passed {
				break
			}
		}
	}
	if unchecked != nil {
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Unverified, Summary: noCheck + some(unchecked) + ": name one under [[checks]] in .vouch.toml"})
	}
	if moved := r.movedGoalposts(changes); moved != nil && slices.ContainsFunc(checks, func(c record.Check) bool { return c.Name == record.Test }) {
		checks = append(checks, record.Check{Name: record.Test, Verdict: record.Caveats, Summary: "existing tests, or the way that checks run, changed: " + some(moved)})
	}
	return checks, nil
}

// detect returns the probes of each unit that files are in, and the files that are in none.
func detect(tip *Site, files []string) (groups [][]probe, unchecked []string) {
	units, order := map[unit][]string{}, []unit(nil)
	for _, file := range files {
		if u, ok := unitOf(tip.Snapshot, file); !ok {
			unchecked = append(unchecked, file)
		} else if units[u] = append(units[u], file); len(units[u]) == 1 {
			order = append(order, u)
		}
	}
	for _, u := range order {
		if probes := toolchains[u.toolchain].probes(tip, u.dir, units[u]); probes != nil {
			groups = append(groups, probes)
		} else {
			unchecked = append(unchecked, units[u]...)
		}
	}
	if unchecked = slices.DeleteFunc(unchecked, steersChecks); len(unchecked) == 0 {
		return groups, nil
	}
	return groups, unchecked
}

// A judge runs probes on the tip, and on the base when it must.
type judge struct {
	site, baseSite *Site
	base           shadow.Snapshot
	testsChanged   bool
	progress       func(string)
}

func (j *judge) run(ctx context.Context, p probe) (record.Check, error) {
	if p.needs != "" && j.site.Program(p.needs) == "" {
		return p.check(record.Unverified, "", "%v", Missing(p.needs)), nil
	}
	if p.warm != nil {
		j.progress("building the base once, for " + p.label)
		if err := j.openBase(ctx); err != nil {
			return record.Check{}, err
		} else if err := p.warm(ctx, j.baseSite); err != nil {
			return record.Check{}, err
		}
	}
	j.progress("checking: " + p.label)
	now, err := p.run(ctx, j.site)
	if err != nil {
		return record.Check{}, err
	}
	var base outcome
	if !now.OK() || p.name == record.Test && j.testsChanged || p.name == record.Lint && finding.MatchString(now.Output) {
		if err := j.openBase(ctx); err != nil {
			return record.Check{}, err
		}
		j.progress("checking the base: " + p.label)
		if base, err = p.run(ctx, j.baseSite); err != nil {
			return record.Check{}, err
		}
		base.ran = true
	}
	if p.name == record.Test {
		c := p.judgeTests(now, base)
		c.Tests = tally(now, base)
		return c, nil
	}
	return p.judgeFindings(now, base), nil
}

func (j *judge) openBase(ctx context.Context) (err error) {
	if j.baseSite == nil {
		j.baseSite, err = j.site.Open(ctx, j.base)
	}
	return err
}

func (j *judge) release() {
	if j.baseSite != nil {
		j.baseSite.Release()
	}
}

// addition matches text that adds a test or an import, and leaves the other tests as they were.
var addition = regexp.MustCompile(`^\s*(?:(?://|#).*\n\s*)*(?:$|func |def |async def |class |@Test|@pytest\.mark\.parametrize|#\[test\]|import |from |it\(|test\(|describe\(|"[\w./-]+"\s)`)

// movedGoalposts returns the changed files that existing checks depend on for their strictness.
func (r *Runner) movedGoalposts(changes []shadow.Change) (files []string) {
	for _, c := range changes {
		moved := steersChecks(c.Path) && (c.Old.Exists() || !matches(c.Path, "pom.xml"))
		if IsTest(c.Path) && c.Old.Exists() && !moved {
			old, _ := r.Project.Store.Read(c.Old) // what cannot be read counts as changed
			now, _ := r.Project.Store.Read(c.New)
			moved = slices.ContainsFunc(approvals.Edits(string(old), string(now)), func(e approvals.Edit) bool {
				return e.End > e.Start || !addition.MatchString(e.New)
			})
		}
		if moved {
			files = append(files, c.Path)
		}
	}
	return files
}

// present returns those of files that the site has, in a language, relative to dir.
func (s *Site) present(language *Language, dir string, files []string) (found []string) {
	for _, file := range files {
		if rel, ok := Within(dir, file); ok && s.Snapshot[file].Exists() && LanguageOf(file) == language {
			found = append(found, "./"+rel) // never an option
		}
	}
	return found
}

// onFiles returns the body of a probe that is one command, given those of files that exist.
func onFiles(use Use, language *Language, dir string, files []string, argv ...string) func(context.Context, *Site) (outcome, error) {
	return func(ctx context.Context, s *Site) (outcome, error) {
		found := s.present(language, dir, files)
		if found == nil {
			return outcome{}, nil
		}
		return command(use, dir, slices.Concat(argv, found)...)(ctx, s)
	}
}
