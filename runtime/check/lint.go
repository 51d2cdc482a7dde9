package check

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// A linter is run on files, if it is installed and the project has settings for it.
type linter struct {
	languages []*Language
	program   string
	configs   []string // files of settings; with none it needs only to be installed
	section   string   // or its section in pyproject.toml
	argv      []string // CONFIG stands for the file that was found
	byFolder  bool     // it takes packages
	advice    bool
	otherwise []string // the arguments that keep it to faults, where the project has no settings
}

var linters = []linter{
	{languages: []*Language{Go}, program: "golangci-lint", configs: []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"},
		argv: []string{"run", "--allow-parallel-runners", "--max-issues-per-linter=0", "--max-same-issues=0"}, byFolder: true},
	{languages: []*Language{Go}, program: "gosec", argv: []string{"-quiet", "-fmt=golint"}, byFolder: true, advice: true},
	{languages: []*Language{Python}, program: "ruff", configs: []string{"ruff.toml", ".ruff.toml"}, section: "[tool.ruff",
		argv: []string{"check", "--no-cache", "--no-fix", "--output-format=concise"}, otherwise: []string{"--select=E9,F63,F7,F82"}},
	{languages: []*Language{Python}, program: "pylint", configs: []string{".pylintrc", "pylintrc"}, section: "[tool.pylint",
		argv: []string{"--score=n", "--persistent=n", "--msg-template={path}:{line}: {msg} ({symbol})"}},
	{languages: []*Language{Python}, program: "bandit", argv: []string{"-q", "--skip=B101", "-f", "custom", "--msg-template={relpath}:{line}: {msg} ({test_id})"}, advice: true},
	{languages: []*Language{JavaScript, TypeScript}, program: "eslint",
		configs: []string{"eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts", ".eslintrc", ".eslintrc.js", ".eslintrc.cjs", ".eslintrc.json", ".eslintrc.yml"}},
	{languages: []*Language{Java}, program: "checkstyle", configs: []string{"checkstyle.xml", "config/checkstyle/checkstyle.xml"}, argv: []string{"-c", "CONFIG"}},
}

// lintProbes returns the linters for files, and whether one of them is the project's own.
func lintProbes(tip *Site, language *Language, files []string) (probes []probe, hasOwn bool) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return LanguageOf(file) != language })
	for _, l := range linters {
		if len(files) == 0 || !slices.Contains(l.languages, language) {
			continue
		}
		config, dir := l.config(tip, files[0])
		program := tip.tool(l.program, files[0])
		argv := append([]string{program}, l.argv...)
		if i := slices.Index(argv, "CONFIG"); i >= 0 {
			argv[i] = config
		}
		if config == "" {
			argv = append(argv, l.otherwise...)
		}
		if program == "" || config == "" && l.configs != nil && l.otherwise == nil {
			continue
		}
		if module, ok := Nearest(tip.Snapshot, files[0], "go.mod"); ok && l.byFolder {
			dir = module
		}
		hasOwn = hasOwn || config != ""
		probes = append(probes, probe{name: record.Lint, label: l.program, advice: l.advice, run: func(ctx context.Context, s *Site) (outcome, error) {
			targets := s.present(language, dir, files)
			for i := range targets {
				if l.byFolder {
					targets[i] = "./" + path.Dir(targets[i])
				}
			}
			if targets == nil {
				return outcome{}, nil
			}
			o, err := command(Running, dir, slices.Concat(argv, slices.Compact(targets))...)(ctx, s)
			o.Output = oneFindingALine(o.Output)
			return o, err
		}})
	}
	return probes, hasOwn
}

// config returns the linter's file of settings, relative to the folder to run it in.
func (l linter) config(s *Site, file string) (config, dir string) {
	for _, name := range l.configs {
		if dir, ok := Nearest(s.Snapshot, file, name); ok {
			return name, dir
		}
	}
	if dir, ok := Nearest(s.Snapshot, file, "pyproject.toml"); ok && l.section != "" && strings.Contains(s.Text(path.Join(dir, "pyproject.toml")), l.section) {
		return "pyproject.toml", dir
	}
	return "", "."
}

var stylish = regexp.MustCompile(`^\s+(\d+:\d+)\s+(.*)`)

// oneFindingALine puts its file before each of ESLint's findings, which are listed beneath it.
func oneFindingALine(output string) string {
	lines, file := strings.Split(output, "\n"), ""
	for i, line := range lines {
		if m := stylish.FindStringSubmatch(line); m != nil && file != "" {
			lines[i] = file + ":" + m[1] + ": " + strings.Join(strings.Fields(m[2]), " ")
		} else if strings.HasPrefix(line, "/") {
			file = path.Base(line)
		}
	}
	return strings.Join(lines, "\n")
}

// Findings returns what the linters say about a file as it is.
func (r *Runner) Findings(ctx context.Context, snapshot shadow.Snapshot, file string) (all []string, err error) {
	site, err := r.Open(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	defer site.Release()
	probes, _ := lintProbes(site, LanguageOf(file), []string{file})
	if u, ok := unitOf(snapshot, file); ok && (LanguageOf(file) == Go || LanguageOf(file) == Java) {
		probes = toolchains[u.toolchain].probes(site, u.dir, []string{file})
	}
	for _, p := range probes {
		if p.name != record.Lint {
			continue
		}
		o, err := p.run(ctx, site)
		if err != nil {
			return nil, err
		}
		for _, line := range newFindings(o.Output, "") {
			if strings.Contains(line, path.Base(file)) {
				all = append(all, p.label+": "+line)
			}
		}
	}
	return all, nil
}
