package golang

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// lacksModule matches what go says when it does not have a module.
var lacksModule = regexp.MustCompile(`no required module provides|missing go.sum entry|cannot find module providing|` +
	`module lookup disabled|GOPROXY=off|/cache/download/\S+: read-only file system`)

var dependencies = &lang.Dependencies{
	Manager:        modules,
	Lacking:        lacksModule,
	Missing:        missing,
	InstallCommand: installCommand,
	Updates:        []string{manifest, "go.sum"},
	ManualCommand:  "go get",
	OwnAdvice:      "add it to go.work, or add a replace line to go.mod",
}

// addImports adds what go.mod lacks and fetches the rest. `go get` would also upgrade what it has.
var addImports = []string{"go", "list", "-mod=mod", "-deps", "-f", "{{/* nothing */}}", "."}

// missing returns the imports of file's package that cannot be resolved.
// If the caches can provide them all, it adds their modules to the workspace's go.mod instead.
func missing(ctx context.Context, w *workspace.Workspace, file string) (lang.Need, error) {
	need := lang.Need{Dir: path.Dir(file)}
	moduleDir, hasModule := w.Nearest(file, manifest)
	if !hasModule {
		return need, nil
	}
	argv := []string{"go", "list", "-e", "-deps", "-f", `{{if and .Error (not .Dir)}}{{.ImportPath}}{{end}}`, "."}
	out, _, err := w.Output(ctx, workspace.Command{Dir: need.Dir, Argv: argv, Use: workspace.Building})
	if err != nil {
		return need, err
	}
	need.Names, need.Own = sortImports(w.Files, moduleDir, strings.Fields(out))
	if need.Own != nil {
		need.Names = nil // go fetches all that a package lacks, and cannot be told to leave one out
	}
	if need.Names == nil {
		return need, nil
	}
	caches := cacheAsProxy(w.Host.Fact(moduleCacheFact)) + "," + cacheAsProxy(w.Host.PackageFolder(modules))
	result, err := w.Run(ctx, workspace.Command{
		Dir:  need.Dir,
		Argv: addImports,
		Env:  []string{"GOSUMDB=off", "GOPROXY=" + caches},
		Use:  workspace.Building,
	})
	if result.OK() {
		need.Names = nil
	}
	return need, err
}

// sortImports tells the unresolved imports of a module that a proxy may have from those that the project defines.
func sortImports(files workspace.Files, moduleDir string, imports []string) (others []string, own []lang.OwnName) {
	module := modulePath(files, moduleDir)
	for _, importPath := range imports {
		if isInModule(module, importPath) {
			continue
		}
		host, _, _ := strings.Cut(importPath, "/")
		if place, isOwn := lang.OwnPath(origins(files, importPath), requires(files, moduleDir, importPath)); isOwn {
			own = append(own, lang.OwnName{Name: importPath, Path: place})
		} else if strings.Contains(host, ".") {
			others = append(others, importPath)
		}
	}
	return others, own
}

// isInModule reports whether a module's path lets it hold a package.
func isInModule(module, importPath string) bool {
	return strings.HasPrefix(importPath+"/", module+"/")
}

// origins returns the go.mod files of the project whose modules can hold a package.
func origins(files workspace.Files, importPath string) []lang.Origin {
	var found []lang.Origin
	for _, file := range files.Named(manifest) {
		dir := path.Dir(file)
		if rest, ok := workspace.Within(modulePath(files, dir), importPath); ok {
			// Another module, such as a later major version, can have a path below this one's.
			hasPackage := len(files.In(path.Join(dir, rest), extension)) > 0
			found = append(found, lang.Origin{Path: file, IsWeak: lang.IsSample(file) || !hasPackage})
		}
	}
	return found
}

// requires reports whether the go.mod in dir requires a module that can hold a package.
func requires(files workspace.Files, dir, importPath string) bool {
	parsed, err := modfile.ParseLax(manifest, []byte(files.Text(path.Join(dir, manifest))), nil)
	return err == nil && slices.ContainsFunc(parsed.Require, func(r *modfile.Require) bool {
		return isInModule(r.Mod.Path, importPath)
	})
}

func installCommand(w *workspace.Workspace, need lang.Need, install workspace.Install) (workspace.Command, error) {
	env := []string{"GOMODCACHE=" + install.Dir, installedFlags, "GOPROXY=" + install.Registry}
	for _, name := range checksumSettings {
		env = append(env, name+"="+w.Host.Fact(settingFact+name))
	}
	return workspace.Command{Dir: need.Dir, Argv: addImports, Env: env, Use: workspace.Building}, nil
}

// cacheAsProxy returns the URL at which go can use a module cache as a proxy.
func cacheAsProxy(cache string) string {
	return "file://" + path.Join(cache, "cache", "download")
}
