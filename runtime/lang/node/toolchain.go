package node

// This file says how changes to a package are checked.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

var toolchain = &lang.Toolchain{
	Extensions:   slices.Concat(javaScriptExtensions, typeScriptExtensions),
	UnitFiles:    []string{manifestName},
	Settings:     []string{manifestName, "*.config.*js", "*.config.ts", ".eslintrc*", "tsconfig.json"},
	TestAddition: regexp.MustCompile(`^\s*(?://.*\n\s*)*(?:$|class |import |it\(|test\(|describe\()`),
	StartCommand: startCommand,
	Crash:        regexp.MustCompile(`(?m)^\w*Error\b.*\n\s+at `),
	Dependencies: dependencies,
}

func init() {
	// The probes refer to the languages, and those to the toolchain, which Go does not allow among initializers.
	toolchain.Probes = probes
}

func startCommand(files workspace.Files, file string) string {
	if file == manifestName && readManifest(files, file).Scripts["start"] != "" {
		return "npm start"
	}
	return ""
}

func probes(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
	unit.Dir = cmp.Or(unit.Dir, ".")
	all := []lang.Probe{syntaxProbe(unit)}
	if tsc := tip.Host.Tool("tsc", unit.Files[0]); tsc != "" && tip.Has(path.Join(unit.Dir, "tsconfig.json")) {
		command := workspace.Command{Dir: unit.Dir, Argv: []string{tsc, "--noEmit", "--pretty", "false"}}
		all = append(all, lang.Probe{Name: record.Build, Label: "tsc", Run: lang.RunCommand(command)})
	}
	for _, language := range []*lang.Language{JavaScript, TypeScript} {
		lints, _ := language.LintProbes(tip, []lang.Linter{eslint}, unit.Files)
		all = append(all, lints...)
	}
	argv := testCommand(tip, unit)
	return append(all, lang.Probe{
		Name:  record.Test,
		Label: strings.Join(argv[:min(2, len(argv))], " "),
		Run:   lang.RunTests(workspace.Command{Dir: unit.Dir, Argv: argv}, ""),
	})
}

// syntaxProbe has Node parse the changed JavaScript, other than JSX, which it does not know.
func syntaxProbe(unit lang.Unit) lang.Probe {
	scripts := slices.DeleteFunc(slices.Clone(unit.Files), func(file string) bool { return path.Ext(file) == ".jsx" })
	argv := []string{"sh", "-c", `for f; do node --check "$f" || exit; done`, "sh"}
	return lang.Probe{
		Name:  record.Build,
		Label: "node --check",
		Needs: program,
		Run:   JavaScript.RunOnFiles(workspace.Command{Dir: unit.Dir, Argv: argv}, scripts),
	}
}

// testCommand returns the command that runs a unit's tests: only those that the change can affect, if that is possible.
func testCommand(tip *workspace.Workspace, unit lang.Unit) []string {
	script := readManifest(tip.Files, path.Join(unit.Dir, manifestName)).Scripts["test"]
	// `npm init` writes a script that only says this.
	if script == "" || strings.Contains(script, "no test specified") {
		return builtInTestCommand(tip.Files, unit)
	}
	sources := slices.Concat(
		JavaScript.Present(tip.Files, unit.Dir, unit.Files),
		TypeScript.Present(tip.Files, unit.Dir, unit.Files),
	)
	isOneCommand := !strings.ContainsAny(script, "&;|")
	canSelect := isOneCommand && len(sources) == len(unit.Files) && !lang.WantsWholeSuite(tip)
	switch {
	case canSelect && strings.HasPrefix(script, "jest"):
		return append([]string{"npm", "test", "--", "--verbose", "--passWithNoTests", "--findRelatedTests"}, sources...)
	case canSelect && strings.HasPrefix(script, "vitest"):
		argv := []string{"npx", "vitest", "related", "--run", "--reporter=verbose", "--passWithNoTests"}
		return append(argv, sources...)
	}
	return []string{"npm", "test", "--"}
}

// builtInTestCommand returns the command that gives the affected tests to Node's own runner.
func builtInTestCommand(files workspace.Files, unit lang.Unit) []string {
	affected := lang.Dependants(files, unit.Files, JavaScript)
	affected = slices.DeleteFunc(affected, func(file string) bool { return !lang.IsTest(file) })
	tests := JavaScript.Present(files, unit.Dir, affected)
	if tests == nil {
		return []string{"true"}
	}
	return append([]string{program, "--test"}, tests...)
}
