package check

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// An Ecosystem is a kind of package.
type Ecosystem string

// The ecosystems.
const (
	GoModules Ecosystem = "go"
	Pip       Ecosystem = "pip"
	NPM       Ecosystem = "npm"
	Maven     Ecosystem = "maven"
)

// A Need is packages that a file cannot be run without.
type Need struct {
	Ecosystem Ecosystem
	Dir       string // of the Go package or the Maven project
	Names     []string
	// Own are the missing names that the project defines itself. They are never among Names.
	Own []OwnName
}

func (n Need) String() string { return string(n.Ecosystem) + ": " + strings.Join(n.Names, ", ") }

// LacksPackage matches a log that fails for want of a package.
var LacksPackage = regexp.MustCompile(`No module named|Cannot find (module|package)|no required module provides|missing go.sum entry|cannot find module providing|` +
	`module lookup disabled|GOPROXY=off|package [\w.]+ does not exist|in offline mode|\.h(pp)?: No such file`)

// packageName is what may be handed to a package manager: never an option, a path or a URL.
var packageName = regexp.MustCompile(`^@?\w[\w.~/:@<>=!^+,*-]*$`)

// Missing returns what file imports and the sandbox does not have. Go modules
// that a cache has are added to the site's go.mod on the way.
func (s *Site) Missing(ctx context.Context, file string) (n Need, err error) {
	switch LanguageOf(file) {
	case Python:
		n, err = s.missingPip(ctx, file)
	case JavaScript, TypeScript:
		n, err = s.missingNPM(ctx, file)
	case Go:
		n, err = s.missingGo(ctx, file)
	case Java:
		n, err = s.missingMaven(ctx, file)
	}
	if path.Base(file) == "pom.xml" {
		n, err = s.missingMaven(ctx, file)
	}
	n.Names = slices.DeleteFunc(n.Names, func(name string) bool { return !packageName.MatchString(name) || strings.Contains(name, "://") })
	slices.Sort(n.Names)
	n.Names = slices.Compact(n.Names)
	slices.SortFunc(n.Own, func(a, b OwnName) int { return strings.Compare(a.Name, b.Name) })
	n.Own = slices.Compact(n.Own)
	return n, err
}

// distributions are the well-known packages whose module has another name.
var distributions = map[string]string{
	"yaml": "PyYAML", "dateutil": "python-dateutil", "PIL": "Pillow", "bs4": "beautifulsoup4", "sklearn": "scikit-learn", "cv2": "opencv-python",
	"slugify": "python-slugify", "dotenv": "python-dotenv", "jwt": "PyJWT", "attr": "attrs", "Crypto": "pycryptodome", "serial": "pyserial",
}

func (s *Site) missingPip(ctx context.Context, file string) (Need, error) {
	n := Need{Ecosystem: Pip}
	driver, err := s.Put("check.py", pythonDriver)
	if err != nil {
		return n, err
	}
	out, _, err := s.Output(ctx, Running, ".", "python3", driver, "missing", "./"+file)
	for module := range strings.FieldsSeq(out) {
		distribution := cmp.Or(distributions[module], module)
		declared, isDeclared := s.pythonRequirement(file, distribution)
		if place, isOwn := owner(s.pythonDefinitions(module, distribution, file), isDeclared); isOwn {
			n.Own = append(n.Own, OwnName{module, place})
		} else {
			n.Names = append(n.Names, cmp.Or(declared, distribution))
		}
	}
	return n, err
}

var nodeImport = regexp.MustCompile(`(?m)(?:require\(\s*|^\s*import\s+|^\s*(?:import|export)\s+[^t;'"][^;'"]*?from\s+)["']([^"']+)["']`)

func (s *Site) missingNPM(ctx context.Context, file string) (Need, error) {
	n := Need{Ecosystem: NPM}
	var names []string
	for files, i := []string{file}, 0; i < len(files); i++ {
		for _, m := range nodeImport.FindAllStringSubmatch(s.Text(files[i]), -1) {
			if parts := strings.Split(m[1], "/"); m[1][0] == '@' && len(parts) > 1 {
				names = append(names, parts[0]+"/"+parts[1])
			} else if m[1][0] != '.' {
				names = append(names, parts[0])
			} else if next, ok := s.ResolveScript(files[i], m[1]); ok && !slices.Contains(files, next) {
				files = append(files, next)
			}
		}
	}
	if names == nil {
		return n, nil
	}
	const script = `for (const name of process.argv.slice(1)) if (require.resolve.paths(name)?.every((dir) => !fs.existsSync(path.join(dir, name)))) console.log(name)`
	out, _, err := s.Output(ctx, Running, path.Dir(file), append([]string{"node", "-e", script, "--"}, names...)...)
	for name := range strings.FieldsSeq(out) {
		version, _ := s.nodeDependency(file, name)
		if place, isOwn := owner(s.nodeDefinitions(name, file), version != ""); isOwn {
			n.Own = append(n.Own, OwnName{name, place})
			continue
		}
		// Without a version that is safe to pass on, the latest is meant.
		if version != "" && packageName.MatchString("v"+version) && !strings.ContainsAny(version, ":/") {
			name += "@" + version
		}
		n.Names = append(n.Names, name)
	}
	return n, err
}

// ResolveScript returns the file that a relative import in JavaScript or TypeScript names.
func (s *Site) ResolveScript(importer, specifier string) (string, bool) {
	target := path.Join(path.Dir(importer), specifier)
	stem := strings.TrimSuffix(target, path.Ext(target))
	for _, candidate := range []string{target, target + ".ts", target + ".tsx", target + ".js", target + ".json", stem + ".ts", stem + ".mts", target + "/index.ts", target + "/index.js"} {
		if strings.HasPrefix(specifier, ".") && s.Snapshot[path.Clean(candidate)].Exists() {
			return path.Clean(candidate), true
		}
	}
	return "", false
}

func (s *Site) missingGo(ctx context.Context, file string) (n Need, err error) {
	dir, inModule := Nearest(s.Snapshot, file, "go.mod")
	if n = (Need{Ecosystem: GoModules, Dir: path.Dir(file)}); !inModule {
		return n, nil
	}
	out, _, err := s.Output(ctx, Building, path.Dir(file), "go", "list", "-e", "-deps", "-f", `{{if and .Error (not .Dir)}}{{.ImportPath}}{{end}}`, ".")
	own := s.GoModule(dir)
	for name := range strings.FieldsSeq(out) {
		if strings.HasPrefix(name+"/", own+"/") {
			continue
		}
		host, _, _ := strings.Cut(name, "/")
		if place, isOwn := owner(s.goDefinitions(name), s.goRequires(dir, name)); isOwn {
			n.Own = append(n.Own, OwnName{name, place})
		} else if strings.Contains(host, ".") {
			n.Names = append(n.Names, name)
		}
	}
	if n.Own != nil {
		n.Names = nil // go fetches all that a package lacks, and cannot be told to leave one out
	}
	if err != nil || n.Names == nil {
		return n, err
	}
	result, err := s.install(ctx, n, nil)
	if result.OK() {
		n.Names = nil
	}
	return n, err
}

// goRequires reports whether the go.mod in dir requires a module that can hold an import path.
func (s *Site) goRequires(dir, importPath string) bool {
	manifest, err := modfile.ParseLax("go.mod", []byte(s.Text(path.Join(dir, "go.mod"))), nil)
	return err == nil && slices.ContainsFunc(manifest.Require, func(r *modfile.Require) bool {
		return strings.HasPrefix(importPath+"/", r.Mod.Path+"/")
	})
}

var unresolved = regexp.MustCompile(`(?:artifact|Plugin) ([\w.-]+:[\w.-]+:[\w.:-]+)`)

func (s *Site) missingMaven(ctx context.Context, file string) (n Need, err error) {
	dir, inProject := Nearest(s.Snapshot, file, "pom.xml")
	if n = (Need{Ecosystem: Maven, Dir: dir}); !inProject || s.Program("mvn") == "" || LanguageOf(file) == Java && !thirdPartyImport.MatchString(s.Text(file)) {
		return n, nil
	}
	// A source needs its libraries, and the project all that its tests do.
	goal := map[bool]string{true: "compile", false: "test"}[LanguageOf(file) == Java]
	result, err := s.Run(ctx, Running, dir, "mvn", "--offline", "--batch-mode", "--quiet", goal, "-Dmaven.main.skip", "-Dmaven.test.skip")
	if result.OK() || !strings.Contains(result.Output, "offline mode") {
		return n, err
	}
	// Maven stops at the first thing that it lacks, so the others are named by the pom.
	for _, d := range s.readPOM(path.Join(dir, "pom.xml")).Dependencies {
		module, place, isOwn := s.mavenModule(d)
		switch {
		case !isOwn:
			version, _, _ := strings.Cut(d.Version, "$")
			n.Names = append(n.Names, strings.TrimSuffix(d.Group+":"+d.Artifact+":"+version, ":"))
		case !module.isInstalled():
			n.Own = append(n.Own, OwnName{module.Group + ":" + module.Artifact, place})
		}
	}
	if m := unresolved.FindStringSubmatch(result.Output); m != nil {
		parts := strings.Split(m[1], ":")
		if module, place, isOwn := s.mavenModule(mavenArtifact{Group: parts[0], Artifact: parts[1]}); isOwn {
			n.Own = append(n.Own, OwnName{module.Group + ":" + module.Artifact, place})
		} else if n.Names == nil || strings.Contains(m[1], "plugin") {
			n.Names = append(n.Names, m[1])
		}
	}
	if n.Own != nil {
		n.Names = nil // Maven fetches all that a project lacks, and cannot be told to leave one out
	}
	return n, err
}
