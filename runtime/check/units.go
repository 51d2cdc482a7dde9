package check

// This file decides which probes cover which changed files: first the checks in the settings,
// then the toolchain of each file's language, and for whatever is left a Makefile.

import (
	"path"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// configuredProbes returns the checks from the settings that cover any of files, and the files that no test covers.
func configuredProbes(checks []config.Check, files []string) (probes []lang.Probe, rest []string) {
	for _, name := range []string{record.Build, record.Lint, record.Test} {
		for _, c := range checks {
			covered := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !covers(c, file) })
			if c.Name == name && len(covered) > 0 {
				probes = append(probes, configuredProbe(c, covered))
			}
		}
	}
	rest = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		isTestOfIt := func(c config.Check) bool { return c.Name == record.Test && covers(c, file) }
		return slices.ContainsFunc(checks, isTestOfIt)
	})
	return probes, rest
}

func covers(c config.Check, file string) bool {
	return len(c.Paths) == 0 || slices.ContainsFunc(c.Paths, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
	})
}

func configuredProbe(c config.Check, files []string) lang.Probe {
	const maxLabel = 60
	command := workspace.Command{Dir: ".", Argv: append([]string{"bash", "-c", c.Command, "check"}, files...)}
	probe := lang.Probe{Name: c.Name, Label: record.OneLine(c.Command, maxLabel), Run: lang.RunCommand(command)}
	if c.Name == record.Test {
		probe.Run = lang.RunTests(command, c.Report)
	}
	return probe
}

// toolchains returns those of the registered languages, each once.
func toolchains() []*lang.Toolchain {
	var all []*lang.Toolchain
	for _, l := range lang.All() {
		if l.Toolchain != nil && !slices.Contains(all, l.Toolchain) {
			all = append(all, l.Toolchain)
		}
	}
	return all
}

// makeToolchain checks the files that no language's toolchain takes.
var makeToolchain = &lang.Toolchain{UnitFiles: []string{"Makefile"}, Probes: makeProbes}

var makeTarget = regexp.MustCompile(`(?m)^(test|check|tests)\s*:`)

func makeProbes(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
	m := makeTarget.FindStringSubmatch(tip.Text(path.Join(unit.Dir, "Makefile")))
	if m == nil {
		return nil
	}
	command := workspace.Command{Dir: unit.Dir, Argv: []string{"make", m[1]}}
	return []lang.Probe{{Name: record.Test, Label: "make " + m[1], Needs: "make", Run: lang.RunTests(command, "")}}
}

// dataExtensions are those of files that a unit's tests may cover without being in its language.
var dataExtensions = []string{
	"", ".json", ".yaml", ".yml", ".toml", ".xml", ".ini", ".cfg", ".txt", ".csv", ".lock",
	".properties", ".tmpl", ".html", ".sql", ".golden", ".mk",
}

func isData(file string) bool {
	extension := path.Ext(file)
	if lang.IsTest(file) || slices.Contains(dataExtensions, extension) {
		return true
	}
	return slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		return slices.Contains(t.DataExtensions, extension)
	})
}

// A unitKey identifies a unit. Its dir is "" for files that have no UnitFiles around them.
type unitKey struct {
	toolchain *lang.Toolchain
	dir       string
}

// unitOf returns the unit that checks a file. Data belongs to the deepest unit around it.
func unitOf(files workspace.Files, file string) (unitKey, bool) {
	var deepest unitKey
	for _, t := range toolchains() {
		dir, isInUnit := files.Nearest(file, t.UnitFiles...)
		if slices.Contains(t.Extensions, path.Ext(file)) {
			return unitKey{t, dir}, true
		}
		if isInUnit && len(dir) > len(deepest.dir) {
			deepest = unitKey{t, dir}
		}
	}
	if deepest.toolchain != nil && isData(file) {
		return deepest, true
	}
	dir, hasMakefile := files.Nearest(file, makeToolchain.UnitFiles...)
	return unitKey{makeToolchain, dir}, hasMakefile
}

// detectProbes returns the probes of each unit that files are in, and the files that no probe covers.
func detectProbes(tip *workspace.Workspace, files []string) (groups [][]lang.Probe, unchecked []string) {
	var order []unitKey
	members := map[unitKey][]string{}
	for _, file := range files {
		key, ok := unitOf(tip.Files, file)
		if !ok {
			unchecked = append(unchecked, file)
			continue
		}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], file)
	}
	for _, key := range order {
		if probes := key.toolchain.Probes(tip, lang.Unit{Dir: key.dir, Files: members[key]}); probes != nil {
			groups = append(groups, probes)
		} else {
			unchecked = append(unchecked, members[key]...)
		}
	}
	return groups, slices.DeleteFunc(unchecked, isCheckSetting)
}
