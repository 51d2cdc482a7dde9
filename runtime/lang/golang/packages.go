package golang

// This file chooses the packages that a change is checked in.

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell"
)

// modulePath returns the path of the module in dir, or "".
func modulePath(files workspace.Files, dir string) string {
	return modfile.ModulePath([]byte(files.Text(path.Join(dir, manifest))))
}

// loosePackage returns the files to check with changed ones that are in no module: those that the first needs, and
// their tests. Go takes such a list as one package. The names are relative to the folder of the first.
func loosePackage(files workspace.Files, changed []string) []string {
	first, _ := parse(changed[0], files.Text(changed[0])) // the compiler reports what does not parse
	candidates := slices.Clone(changed)
	for _, member := range append(neededSiblings(files, first), first) {
		candidates = append(candidates, member.path, strings.TrimSuffix(member.path, extension)+testSuffix)
	}
	slices.Sort(candidates)
	var names []string
	for _, file := range slices.Compact(candidates) {
		name, isInside := workspace.Within(path.Dir(first.path), file)
		if isInside && files.Has(file) && path.Ext(file) == extension {
			names = append(names, "./"+name) // which go cannot take for an option
		}
	}
	return names
}

// A listedPackage is what `go list` says of a package.
type listedPackage struct {
	ImportPath string
	// Deps are all that it imports, directly or not. Those of its tests are only the direct ones.
	Deps, TestImports, XTestImports []string
}

func listPackages(ctx context.Context, w *workspace.Workspace, dir string) ([]listedPackage, shell.Result, error) {
	argv := []string{"go", "list", "-e", "-json=ImportPath,Deps,TestImports,XTestImports", "./..."}
	out, result, err := w.Output(ctx, workspace.Command{Dir: dir, Argv: argv, Use: workspace.Building})
	var all []listedPackage
	decoder := json.NewDecoder(strings.NewReader(out))
	for {
		var p listedPackage
		if decodeErr := decoder.Decode(&p); decodeErr != nil {
			break
		}
		all = append(all, p)
	}
	return all, result, err
}

// affectedPackages returns the packages that a module's changed files are in, and their dependants.
func affectedPackages(ctx context.Context, w *workspace.Workspace, unit lang.Unit) ([]string, shell.Result, error) {
	if !w.Has(path.Join(unit.Dir, manifest)) {
		return nil, shell.Result{}, nil // the module is new, and this is the base
	}
	all, result, err := listPackages(ctx, w, unit.Dir)
	exists := set{}
	for _, p := range all {
		exists[p.ImportPath] = true
	}
	module := modulePath(w.Files, unit.Dir)
	changed := set{}
	isAllChanged := lang.WantsWholeSuite(w)
	for _, file := range unit.Files {
		name, _ := workspace.Within(unit.Dir, file)
		isAllChanged = isAllChanged || name == manifest || name == "go.sum"
		changed[packageHolding(module, name, exists)] = true
	}
	if isAllChanged {
		changed = exists
	}
	return withDependants(all, changed), result, err
}

// packageHolding returns the import path for a file of a module. Data belongs to the nearest package above it.
func packageHolding(module, file string, exists set) string {
	dir := path.Dir(file)
	for dir != "." && !exists[path.Join(module, dir)] {
		isSource := path.Ext(file) == extension && !slices.Contains(strings.Split(dir, "/"), "testdata")
		if isSource {
			break // the change has removed its package
		}
		dir = path.Dir(dir)
	}
	return path.Join(module, dir)
}

// withDependants returns the packages that are changed, or whose code or tests depend on one that is.
func withDependants(all []listedPackage, changed set) []string {
	affected := maps.Clone(changed)
	for _, p := range all {
		if changed.hasAny(p.Deps) {
			affected[p.ImportPath] = true
		}
	}
	var packages []string
	for _, p := range all {
		if affected[p.ImportPath] || affected.hasAny(p.TestImports) || affected.hasAny(p.XTestImports) {
			packages = append(packages, p.ImportPath)
		}
	}
	return packages
}
