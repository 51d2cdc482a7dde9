package python

// This file finds where the project itself defines the name of an import that fails. See [lang.OwnName].

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// originsOf returns where the project has a top-level module, or the distribution that would be offered for it.
func originsOf(files workspace.Files, module, distribution, importer string) []lang.Origin {
	var origins []lang.Origin
	for _, file := range files.Named(manifests...) {
		name := normalizeName(readManifest(file, files.Text(file)).name)
		if name == normalizeName(module) || name == normalizeName(distribution) {
			origins = append(origins, lang.Origin{Path: file, IsWeak: lang.IsSample(file)})
		}
	}
	for _, file := range files.Named("*.py", "*.pyx") {
		// A wrapper such as utils/yaml.py does not import itself.
		if origin, ok := originOnPath(files, file, module); ok && origin.Path != importer {
			origins = append(origins, origin)
		}
	}
	if origins == nil {
		return originsOutsideSnapshot(files, module)
	}
	return origins
}

// originOnPath returns the outermost folder around a file that has a module's name, or else the file if it has.
func originOnPath(files workspace.Files, file, module string) (lang.Origin, bool) {
	parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	at := slices.Index(parts, module)
	if at < 0 {
		return lang.Origin{}, false
	}
	place := file
	if at < len(parts)-1 {
		place = path.Join(parts[:at+1]...)
	}
	isImportable := isPackage(files, place) || isLibraryFolder(path.Dir(place))
	isTopLevel := !slices.ContainsFunc(workspace.FoldersAround(place), func(dir string) bool {
		return isPackage(files, dir)
	})
	return lang.Origin{Path: place, IsWeak: !isImportable || !isTopLevel || lang.IsSample(place)}, true
}

// originsOutsideSnapshot finds a module that the user has and the snapshot lacks:
// one that is generated and ignored, or that the change has moved away.
func originsOutsideSnapshot(files workspace.Files, module string) []lang.Origin {
	disk := files.Disk()
	if disk == nil {
		return nil
	}
	var origins []lang.Origin
	// A folder that cannot be read defines nothing that we can know of.
	_ = fs.WalkDir(disk, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case file == ".":
		case entry.IsDir() && (files.IsLoose() || holdsOthersCode(entry.Name())):
			return fs.SkipDir
		case files.Has(file) || path.Ext(file) != ".py":
		case entry.Name() == module+".py":
			origins = append(origins, lang.Origin{Path: file, IsWeak: true})
		case path.Base(path.Dir(file)) == module:
			origins = append(origins, lang.Origin{Path: path.Dir(file), IsWeak: true})
		}
		return nil
	})
	return origins
}

func holdsOthersCode(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "site-packages" || folder == "node_modules"
}

// isLibraryFolder reports whether projects keep code in dir that is imported by its bare name.
// In another folder, such as scripts, a file like redis.py is often named for what it uses.
func isLibraryFolder(dir string) bool {
	return slices.Contains([]string{"src", "lib", "libs", "packages", "shared"}, path.Base(dir))
}

func isPackage(files workspace.Files, dir string) bool {
	return files.Has(path.Join(dir, "__init__.py"))
}
