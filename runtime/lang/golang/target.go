package golang

// This file decides where a translation into Go goes, and what it is called.

import (
	"cmp"
	"go/build"
	"go/token"
	"path"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// target is Go as the target of a translation.
type target struct{}

const (
	// fallbackName is for a file or package whose original has no name that Go allows.
	fallbackName = "port"
	// fallbackVersion goes into a new go.mod if the version of the installed Go is not known.
	fallbackVersion = "1.22"
	// modulePrefix begins the path of a new module, which would otherwise hide a standard package of its name.
	modulePrefix = "example/"
)

var codeStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(package [\w.]+;?\s*(//.*)?$|import [("\w].*[";(]\s*$|` +
		`func [\w(].*[{,(}]\s*$|type \w+ .*[{}]\s*$)`)
})

func (target) Prompt() lang.Prompt {
	return lang.Prompt{
		Tags:      []string{"go", "golang"},
		CodeStart: codeStart(),
		Rules: "Where the original raises an error on purpose, return an `error`. " +
			"Where it returns nothing, return `ok` or an `error`. " +
			"Many optional parameters become an options struct with the same names. " +
			"Errors that callers tell apart become sentinel errors or error types. " +
			"Exact decimals are shopspring's `decimal.Decimal`, UUIDs google's `uuid.UUID`, times `time.Time` and " +
			"`time.Duration`, and HTTP is `net/http`. An injected object becomes a small interface. " +
			"Keep the original's documentation, as doc comments.",
		Types: "int (64 bits), float64, string, bool, slices and maps; a class is a struct with a New function; " +
			"an exception class is an error.",
		Task:        "Translate this part, {{part}}, as {{file}}.",
		CommandTask: "Translate this part, {{part}}, as {{file}}, a program with a main function.",
		Traps: []string{
			"A map's order is random. `append` and slices share memory, so copy before you sort or change " +
				"an argument. Unused variables do not compile.",
		},
	}
}

func (target) Locate(files workspace.Files, dir, stem string, at lang.Place) lang.Place {
	name := fileStem(stem)
	if at.File == "" {
		at.File = path.Join(dir, name+extension)
		if needsOwnFolder(files, at) {
			at.File = path.Join(dir, name, "main.go")
		}
	}
	if at.Program {
		at.Package = "main"
		return at
	}
	home := path.Dir(at.File)
	at.Package = cmp.Or(packageIn(files, home), newPackageName(folderName(files, home), name))
	return at
}

// needsOwnFolder reports whether a new file cannot go where it would. A folder holds
// one package, a package has one main, and go refuses a package that has C beside it.
func needsOwnFolder(files workspace.Files, at lang.Place) bool {
	if files.Has(at.File) {
		return false
	}
	dir := path.Dir(at.File)
	return at.Program && packageIn(files, dir) != "" || len(cFilesIn(files, dir)) > 0
}

// fileStem returns the name for a Go file, without its extension.
func fileStem(original string) string {
	name := strings.ToLower(lang.Snake(original))
	// To go, x_test.go is a test and x_arm.go is for one processor. A context for no system matches no such suffix.
	if isTestFile(name+extension) || !isBuilt(build.Context{}, name+extension, "package p") {
		return cmp.Or(strings.ReplaceAll(name, "_", ""), fallbackName)
	}
	return name
}

// folderName returns the name of one of the project's folders, which may be its top.
func folderName(files workspace.Files, dir string) string {
	return path.Base(path.Join(files.Root, dir))
}

// newPackageName names a library after its folder if it can, and else after its file.
func newPackageName(folder, stem string) string {
	for _, name := range []string{lang.PackageName(folder), strings.TrimLeft(lang.PackageName(stem), "0123456789")} {
		if token.IsIdentifier(name) && name != "main" && name != "init" {
			return name
		}
	}
	return fallbackName
}

// packageIn returns the name of the package in dir, or "" if there is none.
func packageIn(files workspace.Files, dir string) string {
	for _, file := range files.In(dir, extension) {
		if isTestFile(file) {
			continue
		}
		text := files.Text(file)
		if clause, ok := findPackageClause(text); ok && !strings.Contains(text, "//go:build ignore") {
			return clause.name
		}
	}
	return ""
}

// Homes returns the folder that the translation gets if it needs one of its own.
func (target) Homes(_ workspace.Files, source string) []string {
	return []string{path.Join(path.Dir(source), fileStem(lang.Stem(source)))}
}

func (target) Declared(files workspace.Files, at lang.Place) []string {
	var names []string
	for _, file := range files.In(path.Dir(at.File), extension) {
		if isTestFile(file) {
			continue
		}
		// What does parse is enough.
		if parsed, _ := parse(file, files.Text(file)); parsed.Name.Name == at.Package {
			names = append(names, parsed.names()...)
		}
	}
	return names
}

func (target) PathIn(settings config.Translate) string {
	return settings.GoModule
}

func (target) NewPackage(host *workspace.Host, files workspace.Files, dir string, naming lang.Naming) lang.Package {
	name := cmp.Or(lastElement(naming.Path), naming.Name)
	pkg := lang.Package{
		Name:    cmp.Or(packageIn(files, dir), newPackageName(name, fallbackName)),
		Sources: dir,
		IsFlat:  true,
	}
	if moduleDir, hasModule := files.Nearest(path.Join(dir, manifest), manifest); hasModule {
		within, _ := workspace.Within(moduleDir, dir)
		pkg.Path = path.Join(modulePath(files, moduleDir), within)
		return pkg
	}
	pkg.Path = cmp.Or(naming.Path, modulePrefix+pkg.Name)
	pkg.Scaffold = newManifest(host, dir, pkg.Path)
	return pkg
}

func (target) Subpackage(pkg lang.Package, folder string) lang.Package {
	name := newPackageName(folder, folder+"pkg")
	// To go, these folders hold nothing of the module's own.
	if name == "vendor" || name == "testdata" {
		name += "pkg"
	}
	return lang.Package{Name: name, Path: pkg.Path + "/" + name, Sources: path.Join(pkg.Sources, name), IsFlat: true}
}

func (target) LocateCommand(pkg lang.Package, name string) lang.Place {
	folder := cmp.Or(strings.ReplaceAll(lang.Snake(name), "_", "-"), fallbackName)
	file := path.Join(pkg.Sources, "cmd", folder, "main.go")
	return lang.Place{File: file, Package: "main", Fixed: true, Program: true}
}

// lastElement returns that of a module's path, without any major version. It is "" for no path.
func lastElement(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix[strings.LastIndexByte(prefix, '/')+1:]
}

func (target) LocateModule(pkg lang.Package, id string) lang.Place {
	return lang.Place{File: path.Join(pkg.Sources, fileStem(id)+extension), Package: pkg.Name, Fixed: true}
}

// scaffold returns the go.mod that a single file needs, if any.
func scaffold(host *workspace.Host, files workspace.Files, file string, naming lang.Naming) map[string]string {
	dir := path.Dir(file)
	// Beside Go files that do without a module, one would change how they build.
	if _, hasModule := files.Nearest(file, manifest); hasModule || packageIn(files, dir) != "" {
		return nil
	}
	name := strings.ToLower(lang.Camel(cmp.Or(naming.Name, folderName(files, dir))))
	return newManifest(host, dir, cmp.Or(naming.Path, modulePrefix+name))
}

// newManifest returns the go.mod of a new module in dir, by its path.
func newManifest(host *workspace.Host, dir, modulePath string) map[string]string {
	version := cmp.Or(host.Fact(versionFact), fallbackVersion)
	return map[string]string{path.Join(dir, manifest): "module " + modulePath + "\n\ngo " + version + "\n"}
}
