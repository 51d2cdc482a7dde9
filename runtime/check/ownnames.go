package check

// An import can fail because a package is missing, or because it names a part of
// the project that is not on the import path. Whoever has that name in a registry
// is a stranger, so a name that the project defines is never offered from one.
//
// A manifest that gives a package its name always settles the matter. Weaker
// signs, such as a file tests/yaml.py, give way to a declared dependency.

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/record"
)

// An OwnName is an import that cannot be resolved, and that the project defines itself.
type OwnName struct {
	Name string
	Path string // the file or folder that defines it
}

// OwnChecks returns a check for each of the project's own names, which says where it is and what to do.
func (n Need) OwnChecks() []record.Check {
	advice := map[Ecosystem]string{
		Pip:       "install it into the project's environment, or add its folder to the tests' path",
		NPM:       "link it with the project's package manager, or run the code with a tool that resolves it",
		GoModules: "add it to go.work, or add a replace line to go.mod",
		Maven:     "run `mvn install` on it first",
	}[n.Ecosystem]
	var checks []record.Check
	for _, own := range n.Own {
		summary := fmt.Sprintf("%s is the project's own, defined by %s, but is not on the import path: %s",
			own.Name, own.Path, advice)
		checks = append(checks, record.Check{Name: record.Install, Verdict: record.Unverified, Summary: summary})
	}
	return checks
}

// A definition is a place in the project that has a name.
type definition struct {
	path   string
	isWeak bool // the name may be chance, or belong to a sample or a stub
}

// owner returns the place to name for an import, if it is the project's own.
func owner(definitions []definition, isDeclared bool) (string, bool) {
	for _, d := range definitions {
		if !d.isWeak {
			return d.path, true
		}
	}
	if isDeclared || len(definitions) == 0 {
		return "", false
	}
	return definitions[0].path, true
}

// sampleFolders hold stubs, samples and copies, which often have the names of real packages.
var sampleFolders = []string{
	"test", "tests", "testdata", "__tests__", "__mocks__", "fixtures", "__fixtures__", "stubs",
	"example", "examples", "samples", "docs", "vendor", "third_party", "node_modules",
}

func isSample(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains(sampleFolders, dir)
	})
}

// filesNamed returns the snapshot's files whose names match one of patterns, in order.
func (s *Site) filesNamed(patterns ...string) []string {
	return slices.DeleteFunc(s.Snapshot.Paths(), func(file string) bool { return !matches(file, patterns...) })
}

// pythonDefinitions returns where the project has a top-level module, or the distribution that would be offered for it.
func (s *Site) pythonDefinitions(module, distribution, importer string) (found []definition) {
	for _, manifest := range s.filesNamed(pythonManifests...) {
		name := normalizePythonName(readPythonManifest(manifest, s.Text(manifest)).name)
		if name == normalizePythonName(module) || name == normalizePythonName(distribution) {
			found = append(found, definition{manifest, isSample(manifest)})
		}
	}
	for _, file := range s.filesNamed("*.py", "*.pyx") {
		parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
		// A wrapper such as utils/yaml.py does not import itself.
		switch at := slices.Index(parts, module); {
		case at < 0 || at == len(parts)-1 && file == importer:
		case at == len(parts)-1:
			found = append(found, definition{file, !s.isImportRoot(path.Dir(file)) || s.isNestedOrSample(file)})
		default:
			dir := path.Join(parts[:at+1]...)
			isImportable := s.isPythonPackage(dir) || s.isImportRoot(path.Dir(dir))
			found = append(found, definition{dir, !isImportable || s.isNestedOrSample(dir)})
		}
	}
	if found == nil {
		found = s.pythonOutsideSnapshot(module)
	}
	return found
}

// pythonOutsideSnapshot finds a module that the user has and the snapshot lacks:
// one that is generated and ignored, or that the change has moved away.
func (s *Site) pythonOutsideSnapshot(module string) (found []definition) {
	// A folder that cannot be read defines nothing that we can know of.
	_ = filepath.WalkDir(s.Project.Root, func(abs string, entry fs.DirEntry, _ error) error {
		file, _ := s.Project.Rel(abs)
		switch {
		case file == ".":
		case entry.IsDir() && (s.Project.Only != nil || holdsOthersCode(entry.Name())):
			return filepath.SkipDir
		case s.Snapshot[file].Exists() || path.Ext(file) != ".py":
		case entry.Name() == module+".py":
			found = append(found, definition{file, true})
		case path.Base(path.Dir(file)) == module:
			found = append(found, definition{path.Dir(file), true})
		}
		return nil
	})
	return found
}

func holdsOthersCode(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "site-packages" || folder == "node_modules"
}

// libraryFolders are where projects keep code that is imported by its bare name.
var libraryFolders = []string{"src", "lib", "libs", "packages", "shared"}

// isImportRoot tells a folder of libraries from one such as scripts, where redis.py is named for what it uses.
func (s *Site) isImportRoot(dir string) bool {
	return slices.Contains(libraryFolders, path.Base(dir))
}

func (s *Site) isNestedOrSample(file string) bool {
	return isSample(file) || slices.ContainsFunc(foldersAround(file), s.isPythonPackage)
}

func (s *Site) isPythonPackage(dir string) bool {
	return s.Snapshot[path.Join(dir, "__init__.py")].Exists()
}

// A nodeManifest is a package.json.
type nodeManifest struct {
	Name                                            string
	Dependencies, DevDependencies, PeerDependencies map[string]string
}

func (s *Site) readNodeManifest(file string) (manifest nodeManifest) {
	_ = json.Unmarshal([]byte(s.Text(file)), &manifest) // one that is missing or broken says nothing
	return manifest
}

// nodeDependency returns the version of a package that the nearest package.json
// to name it asks for, and that file. Both are empty if none does.
func (s *Site) nodeDependency(importer, name string) (version, manifest string) {
	for _, dir := range foldersAround(importer) {
		file := path.Join(dir, "package.json")
		m := s.readNodeManifest(file)
		if version := cmp.Or(m.Dependencies[name], m.DevDependencies[name], m.PeerDependencies[name]); version != "" {
			return version, file
		}
	}
	return "", ""
}

// foldersAround returns the folders that hold a file, the nearest first.
func foldersAround(file string) []string {
	dirs := []string{path.Dir(file)}
	for dir := dirs[0]; dir != "."; dirs = append(dirs, dir) {
		dir = path.Dir(dir)
	}
	return dirs
}

var (
	// localVersion matches the versions in a package.json that name a folder, and nothing in a registry.
	localVersion = regexp.MustCompile(`^(workspace:|file:|link:|portal:|\.{0,2}/)`)

	// A tsconfig.json may have comments and trailing commas, so it is no JSON.
	aliasTable = regexp.MustCompile(`"paths"\s*:\s*\{([^}]*)\}`)
	aliasKey   = regexp.MustCompile(`"([^"]+)"\s*:\s*\[\s*"([^"]*)"`)
	baseURL    = regexp.MustCompile(`"baseUrl"\s*:\s*"([^"]*)"`)
)

// nodeDefinitions returns where the project has a package, or an alias for imports that begin with its name.
func (s *Site) nodeDefinitions(name, importer string) (found []definition) {
	for _, manifest := range s.filesNamed("package.json") {
		if s.readNodeManifest(manifest).Name == name {
			found = append(found, definition{manifest, isSample(manifest)})
		}
	}
	if version, manifest := s.nodeDependency(importer, name); localVersion.MatchString(version) {
		found = append(found, definition{path: manifest})
	}
	// An alias may also point at a real dependency, to choose its types or one copy of it.
	for _, config := range s.filesNamed("tsconfig*.json", "jsconfig*.json") {
		if s.hasAlias(config, name) {
			found = append(found, definition{config, true})
		}
	}
	return found
}

// hasAlias reports whether a tsconfig.json resolves a package's name inside the project.
func (s *Site) hasAlias(config, name string) bool {
	text, base := s.Text(config), path.Dir(config)
	if m := baseURL.FindStringSubmatch(text); m != nil {
		base = path.Join(base, m[1])
		if s.hasScript(path.Join(base, name)) {
			return true
		}
	}
	for _, alias := range aliasKey.FindAllStringSubmatch(aliasTable.FindString(text), -1) {
		prefix, _, hasStar := strings.Cut(alias[1], "*")
		if prefix == "" || prefix == "@" {
			// It matches real packages too, so only what it finds counts.
			rest, isMatch := strings.CutPrefix(name, prefix)
			if isMatch && s.hasScript(path.Join(base, strings.Replace(alias[2], "*", rest, 1))) {
				return true
			}
		} else if strings.HasPrefix(prefix+"/", name+"/") || hasStar && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// hasScript reports whether the project has a folder at this path, or a file once an extension is added.
func (s *Site) hasScript(stem string) bool {
	for file := range s.Snapshot {
		if strings.HasPrefix(file, stem+"/") || strings.TrimSuffix(file, path.Ext(file)) == stem {
			return true
		}
	}
	return false
}

// goDefinitions returns the go.mod files of the project whose modules hold an import path.
func (s *Site) goDefinitions(importPath string) (found []definition) {
	for _, manifest := range s.filesNamed("go.mod") {
		dir := path.Dir(manifest)
		if rest, ok := Within(s.GoModule(dir), importPath); ok {
			// Another module, such as a later major version, can have a path below this one's.
			found = append(found, definition{manifest, isSample(manifest) || !s.hasGoPackage(path.Join(dir, rest))})
		}
	}
	return found
}

func (s *Site) hasGoPackage(dir string) bool {
	return slices.ContainsFunc(s.filesNamed("*.go"), func(file string) bool { return path.Dir(file) == dir })
}

// A mavenArtifact is a project, a parent or a dependency in a pom.xml.
type mavenArtifact struct {
	Group    string `xml:"groupId"`
	Artifact string `xml:"artifactId"`
	Version  string `xml:"version"`
}

type mavenProject struct {
	mavenArtifact
	Parent       mavenArtifact   `xml:"parent"`
	Dependencies []mavenArtifact `xml:"dependencies>dependency"`
}

func (s *Site) readPOM(file string) (p mavenProject) {
	_ = xml.Unmarshal([]byte(s.Text(file)), &p) // Maven reports one that is broken
	p.Group = cmp.Or(p.Group, p.Parent.Group)
	return p
}

// mavenModule returns the project's own module for an artifact, and its pom.xml.
func (s *Site) mavenModule(a mavenArtifact) (module mavenArtifact, file string, ok bool) {
	for _, file := range s.filesNamed("pom.xml") {
		module := s.readPOM(file).mavenArtifact
		// A group such as ${project.groupId} is only known to Maven.
		hasGroup := module.Group == a.Group || strings.Contains(a.Group+module.Group, "${")
		if module.Artifact == a.Artifact && hasGroup && !isSample(file) {
			return module, file, true
		}
	}
	return mavenArtifact{}, "", false
}

// isInstalled reports whether the user's own repository has some version of the artifact.
func (a mavenArtifact) isInstalled() bool {
	dir := filepath.Join(inHome(".m2/repository"), strings.ReplaceAll(a.Group, ".", "/"), a.Artifact)
	poms, _ := filepath.Glob(filepath.Join(dir, "*", "*.pom"))
	return len(poms) > 0
}
