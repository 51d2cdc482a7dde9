package check

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
)

// goBuildTests compiles packages with their tests, and so fills the cache, while no code of theirs runs.
var goBuildTests = []string{"go", "test", "-vet=off", "-exec=true"}

func goProbes(tip *Site, dir string, files []string) []probe {
	// Each site has its own packages, and lists them once.
	listed := map[*Site][]string{}
	on := func(run func(context.Context, *Site, []string) (outcome, error)) func(context.Context, *Site) (outcome, error) {
		return func(ctx context.Context, s *Site) (o outcome, err error) {
			if listed[s] == nil {
				if listed[s], o.Result, err = s.goPackages(ctx, dir, files); len(listed[s]) == 0 {
					return o, err
				}
			}
			o, err = run(ctx, s, listed[s])
			if dir != "" {
				o.scope = " in " + record.Count(len(listed[s]), "package") + " (those changed, and their dependants)"
			}
			return o, err
		}
	}
	tool := func(argv ...string) func(context.Context, *Site) (outcome, error) {
		return on(func(ctx context.Context, s *Site, packages []string) (outcome, error) {
			return command(Building, s.goDir(dir, files), slices.Concat(argv, packages)...)(ctx, s)
		})
	}
	build := probe{name: record.Build, label: "go build", needs: "go", run: tool(goBuildTests...)}
	lints, hasOwn := lintProbes(tip, Go, files)
	if !hasOwn {
		lints = append(lints, probe{name: record.Lint, label: "go vet", run: tool("go", "vet")})
	}
	return append(append([]probe{build}, lints...), probe{name: record.Test, label: "go test", run: on(func(ctx context.Context, s *Site, packages []string) (outcome, error) {
		return s.goTest(ctx, s.goDir(dir, files), packages)
	})})
}

// GoModule returns the path of the module in dir, or "".
func (s *Site) GoModule(dir string) string {
	return modfile.ModulePath([]byte(s.Text(path.Join(dir, "go.mod"))))
}

// goDir returns the folder to run go in.
func (s *Site) goDir(module string, files []string) string {
	if module == "" {
		return path.Dir(files[0])
	}
	return module
}

// goPackages returns the packages that files are in, and their dependants.
// Outside a module it returns file names, which go takes as one package.
func (s *Site) goPackages(ctx context.Context, module string, files []string) ([]string, shell.Result, error) {
	if module == "" {
		dir := path.Dir(files[0])
		siblings := s.GoPackageOf(files[0])
		for _, file := range siblings {
			if test := strings.TrimSuffix(file, ".go") + "_test.go"; !slices.Contains(siblings, test) {
				siblings = append(siblings, test)
			}
		}
		siblings = append(siblings, files...)
		slices.Sort(siblings)
		return s.present(Go, dir, slices.Compact(siblings)), shell.Result{}, nil
	}
	name := s.GoModule(module)
	if name == "" && !s.Snapshot[path.Join(module, "go.mod")].Exists() {
		return nil, shell.Result{}, nil
	}
	out, result, err := s.Output(ctx, Building, module, "go", "list", "-e", "-json=ImportPath,Deps,TestImports,XTestImports", "./...")
	type pkg struct {
		ImportPath                      string
		Deps, TestImports, XTestImports []string
	}
	var all []pkg
	isPackage := map[string]bool{}
	for decoder := json.NewDecoder(strings.NewReader(out)); ; {
		var p pkg
		if decoder.Decode(&p) != nil {
			break
		}
		all, isPackage[p.ImportPath] = append(all, p), true
	}
	affected, everything := map[string]bool{}, s.wholeSuite()
	for _, file := range files {
		rel, _ := Within(module, file)
		everything = everything || rel == "go.mod" || rel == "go.sum"
		// Data belongs to the package above it.
		dir := path.Dir(rel)
		for ; (LanguageOf(file) != Go || strings.Contains("/"+dir+"/", "/testdata/")) && dir != "." && !isPackage[path.Join(name, dir)]; dir = path.Dir(dir) {
		}
		affected[path.Join(name, dir)] = true
	}
	isAffected := func(importPath string) bool { return affected[importPath] }
	for _, p := range all {
		affected[p.ImportPath] = everything || affected[p.ImportPath] || slices.ContainsFunc(p.Deps, isAffected)
	}
	var packages []string
	for _, p := range all {
		if slices.ContainsFunc(slices.Concat([]string{p.ImportPath}, p.TestImports, p.XTestImports), isAffected) {
			packages = append(packages, p.ImportPath)
		}
	}
	return packages, result, err
}

func (s *Site) goTest(ctx context.Context, dir string, packages []string) (outcome, error) {
	report := goReport{tests: map[string]test{}, logs: map[string]*shell.Output{}, failedIn: map[string]bool{}}
	result, err := s.Pipe(ctx, Running, sandbox.Command{
		Dir: dir, Argv: append([]string{"go", "test", "-json", "-vet=off", "-count=1"}, packages...), Stdout: &shell.Lines{Each: report.add},
	})
	return outcome{Result: result, tests: report.tests}, err
}

// A goReport reads the events of go test -json.
type goReport struct {
	tests    map[string]test
	logs     map[string]*shell.Output
	failedIn map[string]bool
}

func (r *goReport) add(line []byte) {
	var e struct{ Action, Package, Test, Output string }
	if json.Unmarshal(line, &e) != nil {
		return
	}
	// A subtest's output and result count toward its test.
	name, _, isSubtest := strings.Cut(e.Test, "/")
	id := strings.TrimSuffix(e.Package+"."+name, ".")
	if r.logs[id] == nil {
		r.logs[id] = &shell.Output{Cap: logCap}
	}
	switch {
	case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
		_, _ = r.logs[id].Write([]byte(e.Output)) // cannot fail
	case isSubtest:
	case e.Action == "pass" && name != "":
		r.tests[id] = test{passed: true}
		delete(r.logs, id)
	case e.Action == "fail" && (name != "" || !r.failedIn[e.Package]):
		r.tests[id], r.failedIn[e.Package] = test{log: shell.Clean(r.logs[id].String())}, true
	}
}
