package golang

import (
	"context"
	"go/format"
	"path"
	"regexp"
	"slices"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
)

func newToolchain(l *lang.Language) *lang.Toolchain {
	return &lang.Toolchain{
		Extensions:     l.Extensions,
		UnitFiles:      []string{manifest},
		DataExtensions: []string{".mod", ".sum"},
		Settings:       []string{".golangci.*"},
		TestAddition:   regexp.MustCompile(`^(?:func |import |"[\w./-]+"\s)`),
		Probes: func(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
			return probes(l, tip, unit)
		},
		Format:       formatSource,
		StartCommand: startCommand,
		Crash:        regexp.MustCompile(`(?m)^(panic: |fatal error: )`),
		Dependencies: dependencies,
	}
}

var linters = []lang.Linter{
	{
		Program:    "golangci-lint",
		Configs:    []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"},
		Args:       []string{"run", "--allow-parallel-runners", "--max-issues-per-linter=0", "--max-same-issues=0"},
		PackagesOf: manifest,
	},
	{
		Program:    "gosec",
		Args:       []string{"-quiet", "-fmt=golint"},
		PackagesOf: manifest,
		IsAdvice:   true,
	},
}

// buildWithTests compiles packages with their tests, and so fills the cache, while no code of theirs runs.
var buildWithTests = []string{"go", "test", "-vet=off", "-exec=true"}

func probes(l *lang.Language, tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
	c := &unitChecker{unit: unit, listed: map[*workspace.Workspace][]string{}}
	build := compile(buildWithTests)
	all := []lang.Probe{{Name: record.Build, Label: "go build", Needs: "go", Run: c.onPackages(build)}}
	lints, isConfigured := l.LintProbes(tip, linters, unit.Files)
	all = append(all, lints...)
	if !isConfigured {
		vet := compile([]string{"go", "vet"})
		all = append(all, lang.Probe{Name: record.Lint, Label: "go vet", Run: c.onPackages(vet)})
	}
	return append(all, lang.Probe{Name: record.Test, Label: "go test", Run: c.onPackages(runTests)})
}

// A packageCheck runs go in dir, with arguments that end in packages.
type packageCheck func(ctx context.Context, w *workspace.Workspace, dir string, args []string) (lang.Outcome, error)

// compile returns a check that runs none of the project's code.
func compile(argv []string) packageCheck {
	return func(ctx context.Context, w *workspace.Workspace, dir string, args []string) (lang.Outcome, error) {
		command := workspace.Command{Dir: dir, Argv: slices.Concat(argv, args), Use: workspace.Building}
		return lang.RunCommand(command)(ctx, w)
	}
}

// A unitChecker runs checks on the packages that a unit's files can affect.
type unitChecker struct {
	unit lang.Unit
	// listed holds those packages, which the base and the change each have their own of.
	listed map[*workspace.Workspace][]string
}

func (c *unitChecker) onPackages(check packageCheck) lang.RunFunc {
	return func(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
		if c.unit.Dir == "" {
			return checkLooseFiles(ctx, w, c.unit.Files, check)
		}
		if c.listed[w] == nil {
			packages, result, err := affectedPackages(ctx, w, c.unit)
			if len(packages) == 0 {
				return lang.Outcome{Result: result}, err
			}
			c.listed[w] = packages
		}
		outcome, err := check(ctx, w, c.unit.Dir, c.listed[w])
		outcome.Scope = lang.DependantsScope(record.Count(len(c.listed[w]), "package"))
		return outcome, err
	}
}

// checkLooseFiles runs a check on files that are in no module.
func checkLooseFiles(
	ctx context.Context, w *workspace.Workspace, changed []string, check packageCheck,
) (lang.Outcome, error) {
	names := loosePackage(w.Files, changed)
	if len(names) == 0 {
		return lang.Outcome{}, nil
	}
	return check(ctx, w, path.Dir(changed[0]), names)
}

func formatSource(text string) (string, bool) {
	formatted, err := format.Source([]byte(text))
	return string(formatted), err == nil
}

func startCommand(files workspace.Files, file string) string {
	if path.Base(file) != "main.go" || !files.Has(manifest) {
		return ""
	}
	return "go run " + shell.Quote("./"+path.Dir(file))
}
