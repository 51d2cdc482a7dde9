package java

// This file says what a model is told of Java, and where a translation goes.

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// target is Java's [lang.Target].
type target struct{}

// The folders of a module in which Maven and Gradle look for sources.
const (
	mainSources = "src/main/java"
	testSources = "src/test/java"
)

// codeStart matches a line of a reply, among prose, that begins a package, an import, a type or a static method.
var codeStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(package [\w.]+;?\s*(//.*)?$|import \w.*;\s*$|` +
		`((public|final|abstract|sealed) )*(class|record|interface|enum) \w+.*(\{|^[^.]*$)|` +
		`(public |private )?static [\w<>\[\], ]+\()`)
})

// Prompt returns what a model is told of Java.
func (target) Prompt() lang.Prompt {
	return lang.Prompt{
		Tags:      []string{languageName},
		CodeStart: codeStart(),
		Rules: "Functions become public static methods. Where the original raises an error on purpose, throw. " +
			"Optional parameters become overloads or an options class with the same names. " +
			"Prefer `long` to `int` for values that can grow. " +
			"Exact decimals are `BigDecimal`, times are from `java.time`, and HTTP is `java.net.http` or " +
			"`com.sun.net.httpserver`. An injected object becomes an interface. " +
			"Keep the original's documentation, as Javadoc. " +
			"If you must use a library, list it in a block tagged `dependencies`, as group:artifact:version.",
		Types: "long, double, String, boolean, List, Map and Set; an exception class is unchecked.",
		Task: "Translate this part, {{part}}, to Java. Its functions and constants go in the public class " +
			"{{class}}, and each of its classes is a public type of its own, all in the one block.",
		CommandTask: "Translate this part, {{part}}, to Java, as the public class {{class}} with a main method.",
		Traps: []string{
			"Compare strings and boxed numbers with `equals`. " +
				"`split` takes a regular expression and drops empty pieces at the end.",
		},
	}
}

// Locate puts a translation in its module's top package, or beside its original if there is no module.
func (target) Locate(files workspace.Files, dir, stem string, at lang.Place) lang.Place {
	if at.File == "" {
		if module, ok := files.Nearest(path.Join(dir, stem), buildFiles...); ok {
			dir = topPackageDir(files, module)
		}
		at.File = path.Join(dir, lang.Camel(stem)+extension)
	}
	dir = path.Dir(at.File)
	if _, below, ok := strings.Cut(path.Join(files.Root, dir), mainSources+"/"); ok {
		at.Package = strings.ReplaceAll(below, "/", ".")
	} else if siblings := files.In(dir, extension); siblings != nil {
		at.Package = parse(files.Text(siblings[0])).packageName()
	}
	return at
}

// topPackageDir returns the deepest folder that holds all of a module's sources.
func topPackageDir(files workspace.Files, module string) string {
	root := path.Join(module, mainSources)
	sources := files.Where(func(file string) bool {
		return isBelow(root, file) && path.Ext(file) == extension && path.Base(file) != moduleInfo
	})
	if sources == nil {
		return root
	}
	dir := path.Dir(sources[0])
	for _, file := range sources {
		for !isBelow(dir, file) {
			dir = path.Dir(dir)
		}
	}
	return dir
}

func isBelow(dir, file string) bool {
	return strings.HasPrefix(file, dir+"/")
}

// Homes returns the folder of the top package of the source's module, going by the names on disk.
func (target) Homes(files workspace.Files, source string) []string {
	module, ok := files.Nearest(source, buildFiles...)
	if !ok {
		return nil
	}
	dir := path.Join(module, mainSources)
	for disk := files.Disk(); disk != nil; {
		entries, _ := fs.ReadDir(disk, dir) // a new project has none
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == moduleInfo })
		if len(entries) != 1 || !entries[0].IsDir() {
			break
		}
		dir = path.Join(dir, entries[0].Name())
	}
	return []string{dir}
}

// Declared returns the members in the place's file, and the classes of its package.
func (target) Declared(files workspace.Files, at lang.Place) []string {
	return declaredNames(files, at.File)
}

func declaredNames(files workspace.Files, file string) []string {
	var names []string
	for _, class := range parse(files.Text(file)).ofKind(typeDeclaration) {
		for _, member := range class.members {
			if member.name != "" {
				names = append(names, member.name)
			}
		}
	}
	for _, sibling := range files.In(path.Dir(file), extension) {
		names = append(names, lang.BaseStem(sibling))
	}
	return names
}

// reservedWords are the keywords and literals of Java.
const reservedWords = `abstract assert boolean break byte case catch char class const continue default do double
	else enum extends false final finally float for goto if implements import instanceof int interface long native
	new null package private protected public return short static strictfp super switch synchronized this throw
	throws transient true try void volatile while`

// isReserved reports whether no package or variable can have a name. The JVM refuses to load anybody else's classes
// in the package java, and a variable of that name would hide the package.
func isReserved(name string) bool {
	return name == "java" || slices.Contains(strings.Fields(reservedWords), name)
}

// packageNameFor returns the name of the package that a folder is translated into.
func packageNameFor(folder string) string {
	name := lang.PackageName(folder)
	if name == "" || unicode.IsDigit(rune(name[0])) || isReserved(name) {
		return "port"
	}
	return name
}

// PathIn returns the package that the settings name.
func (target) PathIn(settings config.Translate) string {
	return settings.JavaPackage
}

// NewPackage lays a translated package out as a Maven project, unless its folder has a build file.
func (target) NewPackage(_ *workspace.Host, files workspace.Files, dir string, naming lang.Naming) lang.Package {
	pkg := lang.Package{Name: cmp.Or(naming.Path, packageNameFor(naming.Name))}
	pkg.Path = pkg.Name
	pkg.Sources = path.Join(dir, mainSources, strings.ReplaceAll(pkg.Name, ".", "/"))
	manifest := path.Join(dir, pomFile)
	switch buildFileIn(files, dir) {
	case "":
		pkg.Scaffold = map[string]string{manifest: packagePOM(pkg.Name)}
		if ignored := path.Join(dir, ".gitignore"); !files.Has(ignored) {
			pkg.Scaffold[ignored] = "/target/\n"
		}
		pkg.Manifest = manifest
	case manifest:
		pkg.Manifest = manifest
	}
	return pkg
}

// LocateModule returns the place of the class that holds a module's functions and constants.
func (target) LocateModule(pkg lang.Package, id string) lang.Place {
	return lang.Place{File: path.Join(pkg.Sources, lang.Camel(id)+extension), Package: pkg.Name, Fixed: true}
}

// Subpackage returns the package for a folder within a translated one.
func (target) Subpackage(pkg lang.Package, folder string) lang.Package {
	name := lang.PackageName(folder)
	if packageNameFor(folder) != name {
		name = "_" + name
	}
	return lang.Package{Name: pkg.Name + "." + name, Path: pkg.Path + "." + name, Sources: path.Join(pkg.Sources, name)}
}

// LocateCommand returns the place of a program's class, which is in the top package.
func (t target) LocateCommand(pkg lang.Package, name string) lang.Place {
	at := t.LocateModule(pkg, name+"_command")
	at.Program = true
	return at
}
