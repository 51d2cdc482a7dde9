package node

// This file finds the modules through which a package offers its API.

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// sourceFolder holds the sources of what is in one of the buildFolders.
const sourceFolder = "src"

var buildFolders = []string{"dist", "lib", "build", "out", "cjs", "esm", "es", "umd", "commonjs", "types"}

// preferredConditions are the keys of "exports" that are tried before the others.
var preferredConditions = []string{"source", "import", "node", "default", "require"}

// entryFields are those of a package.json that name entry points. Bundlers allow several types for each.
type entryFields struct {
	Exports any `json:"exports"`
	Source  any `json:"source"`
	Module  any `json:"module"`
	Main    any `json:"main"`
}

// entryPoints returns those of a package's files that its manifest names, or else its index file, if it has one.
func entryPoints(files workspace.Files, side lang.Side) []string {
	modules := side.Files()
	if dir, ok := files.Nearest(path.Join(side.Folder, manifestName), manifestName); ok {
		var fields entryFields
		_ = json.Unmarshal([]byte(files.Text(path.Join(dir, manifestName))), &fields) // a broken one names none
		if entries := fields.entries(dir, modules); len(entries) > 0 {
			return entries
		}
	}
	return firstMatch(side.Folder, []string{"index", sourceFolder + "/index"}, modules)
}

// entries returns the modules that the manifest in a folder names, beginning with the main one.
func (f entryFields) entries(dir string, modules []string) []string {
	subpaths, _ := f.Exports.(map[string]any)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(subpaths)), func(key string) bool {
		return !strings.HasPrefix(key, ".")
	})
	root := f.Exports
	if len(keys) > 0 {
		root = subpaths["."]
	}
	entries := firstMatch(dir, withSources(targetsOf([]any{root, f.Source, f.Module, f.Main})), modules)
	for _, key := range keys {
		if key == "." {
			continue
		}
		for _, file := range firstMatch(dir, withSources(targetsOf(subpaths[key])), modules) {
			isCopy := len(entries) > 0 && isOtherBuild(dir, file, entries[0])
			isListed := slices.ContainsFunc(entries, func(entry string) bool {
				return withoutExtension(entry) == withoutExtension(file)
			})
			if !isCopy && !isListed {
				entries = append(entries, file)
			}
		}
	}
	return entries
}

// targetsOf returns the paths in a value of "exports", under any conditions.
func targetsOf(exports any) []string {
	var targets []string
	switch exports := exports.(type) {
	case string:
		targets = append(targets, path.Clean(exports))
	case []any:
		for _, item := range exports {
			targets = append(targets, targetsOf(item)...)
		}
	case map[string]any:
		for _, condition := range slices.Concat(preferredConditions, slices.Sorted(maps.Keys(exports))) {
			targets = append(targets, targetsOf(exports[condition])...)
		}
	}
	return targets
}

// withSources returns the targets, after the sources that they may have been built from.
// Last come the sources of a package that keeps them at its top.
func withSources(targets []string) []string {
	var inSourceFolder, atTop []string
	for _, target := range targets {
		parts := strings.Split(target, "/")
		for len(parts) > 1 && slices.Contains(buildFolders, parts[0]) {
			parts = parts[1:]
			inSourceFolder = append(inSourceFolder, path.Join(sourceFolder, path.Join(parts...)))
			atTop = append(atTop, path.Join(parts...))
		}
	}
	return slices.Concat(inSourceFolder, targets, atTop)
}

// firstMatch returns the modules for the first of some targets that stands for any. A target may lack its
// extension or have another, be a folder with an index file, or have a star that stands for any text.
func firstMatch(dir string, targets, modules []string) []string {
	for _, target := range targets {
		target = path.Join(dir, target)
		if slices.Contains(modules, target) {
			return []string{target}
		}
		stem := withoutExtension(target)
		if prefix, suffix, isPattern := strings.Cut(stem, "*"); isPattern {
			matches := slices.DeleteFunc(slices.Clone(modules), func(file string) bool {
				fits := strings.HasPrefix(file, prefix) && strings.HasSuffix(withoutExtension(file), suffix)
				return !fits || isPrivateModule(dir, file)
			})
			if len(matches) > 0 {
				return matches
			}
		}
		for _, name := range []string{stem, path.Join(target, "index")} {
			i := slices.IndexFunc(modules, func(file string) bool { return withoutExtension(file) == name })
			if i >= 0 {
				return []string{modules[i]}
			}
		}
	}
	return nil
}

func withoutExtension(file string) string {
	if extension := path.Ext(file); slices.Contains(toolchain.Extensions, extension) {
		return strings.TrimSuffix(file, extension)
	}
	return file
}

// isOtherBuild reports whether a file is in a build of the package that the main entry point is not part of.
func isOtherBuild(dir, file, main string) bool {
	mainParts := partsWithin(dir, main)
	for i, part := range partsWithin(dir, file) {
		if i >= len(mainParts) || part != mainParts[i] {
			isMainBuilt := i < len(mainParts) && slices.Contains(buildFolders, mainParts[i])
			isMainSource := i == 0 && mainParts[0] == sourceFolder
			return slices.Contains(buildFolders, part) && (isMainBuilt || isMainSource)
		}
	}
	return false
}

// defaultName returns the name of a file's default export that has none: the file's, or for an index its package's.
func defaultName(files workspace.Files, file string) string {
	stem := lang.BaseStem(file)
	if dir, ok := files.Nearest(file, manifestName); ok && stem == "index" {
		if name := readManifest(files, path.Join(dir, manifestName)).Name; name != "" {
			return withoutExtension(path.Base(name))
		}
	}
	return stem
}

// publicModules returns the files that a package without an entry point offers.
func publicModules(side lang.Side) []string {
	return slices.DeleteFunc(side.Files(), func(file string) bool { return isPrivateModule(side.Folder, file) })
}

func isPrivateModule(dir, file string) bool {
	return slices.ContainsFunc(partsWithin(dir, withoutExtension(file)), func(part string) bool {
		return strings.HasPrefix(part, "_") || part == "internal"
	})
}

// partsWithin returns the names on the way from a folder to a file in it.
func partsWithin(dir, file string) []string {
	return strings.Split(strings.TrimPrefix(file, dir+"/"), "/")
}
