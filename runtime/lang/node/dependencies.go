package node

// This file finds the packages that a module lacks, and tells them from the project's own names.

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

var dependencies = &lang.Dependencies{
	Manager:        npm,
	Lacking:        regexp.MustCompile(`Cannot find (module|package)`),
	Missing:        missing,
	InstallCommand: installCommand,
	ManualCommand:  "npm install",
	OwnAdvice:      "link it with the project's package manager, or run the code with a tool that resolves it",
}

func installCommand(_ *workspace.Workspace, need lang.Need, install workspace.Install) (workspace.Command, error) {
	argv := []string{
		"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund",
		"--registry", install.Registry, "--prefix", install.Dir,
	}
	return workspace.Command{Argv: append(argv, need.Names...)}, nil
}

// printAbsent prints those of its arguments that are neither built in nor in a folder that Node searches.
const printAbsent = `for (const name of process.argv.slice(1)) {
  if (require.resolve.paths(name)?.every((dir) => !fs.existsSync(path.join(dir, name)))) console.log(name);
}`

func missing(ctx context.Context, w *workspace.Workspace, file string) (lang.Need, error) {
	var need lang.Need
	names := importedPackages(w.Files, file)
	if len(names) == 0 {
		return need, nil
	}
	argv := append([]string{program, "-e", printAbsent, "--"}, names...)
	absent, _, err := w.Output(ctx, workspace.Command{Dir: path.Dir(file), Argv: argv})
	for name := range strings.FieldsSeq(absent) {
		version, _ := declaredVersion(w.Files, file, name)
		if place, isOwn := lang.OwnPath(origins(w.Files, file, name), version != ""); isOwn {
			need.Own = append(need.Own, lang.OwnName{Name: name, Path: place})
			continue
		}
		// Without a version that is safe to pass on, the latest is meant.
		if isRegistryVersion(version) {
			name += "@" + version
		}
		need.Names = append(need.Names, name)
	}
	return need, err
}

// importedPackages returns the packages that a file needs in order to load, itself or through the project's files.
func importedPackages(files workspace.Files, file string) []string {
	names := map[string]bool{}
	for queue, i := []string{file}, 0; i < len(queue); i++ {
		for _, imported := range parse(queue[i], files.Text(queue[i])).imports() {
			if imported.kind != staticImport {
				continue
			}
			if !imported.isRelative() {
				names[packageOf(imported.specifier)] = true
			} else if next, ok := resolve(files, queue[i], imported.specifier); ok && !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	delete(names, "") // of an absolute path
	return slices.Sorted(maps.Keys(names))
}

// packageOf returns the package of a specifier, such as "@scope/name" of "@scope/name/file".
func packageOf(specifier string) string {
	parts := strings.Split(specifier, "/")
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// declaredVersion returns the version of a package that the nearest package.json
// to name it asks for, and that file. Both are empty if none does.
func declaredVersion(files workspace.Files, importer, name string) (version, file string) {
	for _, dir := range workspace.FoldersAround(importer) {
		file := path.Join(dir, manifestName)
		if version := readManifest(files, file).version(name); version != "" {
			return version, file
		}
	}
	return "", ""
}

// isRegistryVersion reports whether a version is a plain range, and no URL, alias or path.
func isRegistryVersion(version string) bool {
	return version != "" && lang.IsPackageName("v"+version) && !strings.ContainsAny(version, ":/")
}

// isLocalVersion reports whether a version names a folder, and nothing in a registry.
func isLocalVersion(version string) bool {
	prefixes := []string{"workspace:", "file:", "link:", "portal:", "/", "./", "../"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(version, prefix) })
}

// origins returns where the project has a package, or an alias for imports that begin with its name.
func origins(files workspace.Files, importer, name string) []lang.Origin {
	var found []lang.Origin
	for _, file := range files.Named(manifestName) {
		if readManifest(files, file).Name == name {
			found = append(found, lang.Origin{Path: file, IsWeak: lang.IsSample(file)})
		}
	}
	if version, file := declaredVersion(files, importer, name); isLocalVersion(version) {
		found = append(found, lang.Origin{Path: file})
	}
	// An alias may also point at a real dependency, to choose its types or one copy of it.
	for _, config := range files.Named("tsconfig*.json", "jsconfig*.json") {
		if hasAlias(files, config, name) {
			found = append(found, lang.Origin{Path: config, IsWeak: true})
		}
	}
	return found
}

// hasAlias reports whether a tsconfig.json resolves a package's name inside the project.
func hasAlias(files workspace.Files, config, name string) bool {
	options := readCompilerOptions(files, config)
	base := path.Dir(config)
	if options.BaseURL != nil {
		base = path.Join(base, *options.BaseURL)
		if hasModule(files, path.Join(base, name)) {
			return true
		}
	}
	for pattern, targets := range options.Paths {
		if len(targets) > 0 && aliasMatches(files, pattern, path.Join(base, targets[0]), name) {
			return true
		}
	}
	return false
}

// aliasMatches reports whether an alias, such as "@app/*" for "src/app/*", takes imports of a package.
func aliasMatches(files workspace.Files, pattern, target, name string) bool {
	prefix, _, hasStar := strings.Cut(pattern, "*")
	if prefix == "" || prefix == "@" {
		// It matches real packages too, so only what it finds counts.
		rest, isMatch := strings.CutPrefix(name, prefix)
		return isMatch && hasModule(files, path.Clean(strings.Replace(target, "*", rest, 1)))
	}
	return strings.HasPrefix(prefix+"/", name+"/") || hasStar && strings.HasPrefix(name, prefix)
}

// hasModule reports whether the project has a folder at a path, or a file once an extension is added.
func hasModule(files workspace.Files, stem string) bool {
	for file := range files.Snapshot {
		if strings.HasPrefix(file, stem+"/") || strings.TrimSuffix(file, path.Ext(file)) == stem {
			return true
		}
	}
	return false
}
