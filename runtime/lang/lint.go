package lang

import (
	"context"
	"path"
	"slices"

	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// A Linter is run on changed files, if it is installed and the project has settings for it.
type Linter struct {
	Program string
	// Configs are its files of settings. With none listed, it only has to be installed.
	Configs []string
	// FindConfig, if set, looks for its settings in a file that it shares with other tools.
	FindConfig func(files workspace.Files, file string) (config, dir string)
	// Args are its arguments, in which ConfigArg stands for the file of settings.
	Args []string
	// DefaultArgs, if set, are added where the project has no settings, and keep the linter to real faults.
	DefaultArgs []string
	// PackagesOf, if set, says that it takes folders, and is run where the nearest file of this name is.
	PackagesOf string
	// Findings, if set, turns its standard output into lines that each begin with FILE:LINE.
	Findings func(report string) string
	IsAdvice bool
}

// ConfigArg stands for the file of settings in a Linter's Args.
const ConfigArg = "CONFIG"

// LintProbes returns the probes of those linters that apply to the language's files among changed,
// and whether the project has settings for any of them.
func (l *Language) LintProbes(tip *workspace.Workspace, linters []Linter, changed []string) ([]Probe, bool) {
	files := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !l.Owns(file) })
	if len(files) == 0 {
		return nil, false
	}
	var probes []Probe
	isConfigured := false
	for _, linter := range linters {
		program := tip.Host.Tool(linter.Program, files[0])
		config, dir := linter.config(tip.Files, files[0])
		lacksConfig := config == "" && linter.Configs != nil && linter.DefaultArgs == nil
		if program == "" || lacksConfig {
			continue
		}
		if linter.PackagesOf != "" {
			if module, ok := tip.Nearest(files[0], linter.PackagesOf); ok {
				dir = module
			}
		}
		isConfigured = isConfigured || config != ""
		command := workspace.Command{Dir: dir, Argv: linter.argv(program, config)}
		probes = append(probes, Probe{
			Name:     record.Lint,
			Label:    linter.Program,
			IsAdvice: linter.IsAdvice,
			Run: func(ctx context.Context, w *workspace.Workspace) (Outcome, error) {
				return linter.run(ctx, w, command, l.Present(w.Files, dir, files))
			},
		})
	}
	return probes, isConfigured
}

// config returns the linter's file of settings, or "", and the folder to run it in, to which that is relative.
func (l Linter) config(files workspace.Files, file string) (config, dir string) {
	for _, name := range l.Configs {
		if dir, ok := files.Nearest(file, name); ok {
			return name, dir
		}
	}
	if l.FindConfig != nil {
		if config, dir := l.FindConfig(files, file); config != "" {
			return config, dir
		}
	}
	return "", "."
}

func (l Linter) argv(program, config string) []string {
	argv := append([]string{program}, l.Args...)
	if i := slices.Index(argv, ConfigArg); i >= 0 {
		argv[i] = config
	}
	if config == "" {
		argv = append(argv, l.DefaultArgs...)
	}
	return argv
}

func (l Linter) run(
	ctx context.Context, w *workspace.Workspace, command workspace.Command, targets []string,
) (Outcome, error) {
	if targets == nil {
		return Outcome{}, nil
	}
	if l.PackagesOf != "" {
		for i, file := range targets {
			targets[i] = "./" + path.Dir(file)
		}
	}
	command.Argv = slices.Concat(command.Argv, slices.Compact(targets))
	if l.Findings == nil {
		return RunCommand(command)(ctx, w)
	}
	report, result, err := w.Output(ctx, command)
	result.Output = l.Findings(report) + result.Output
	return Outcome{Result: result}, err
}
