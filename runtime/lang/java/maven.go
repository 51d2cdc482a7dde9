package java

import (
	"context"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// offlineMaven returns a command that runs Maven in dir with what its repository has.
func offlineMaven(dir string, args ...string) workspace.Command {
	return workspace.Command{Dir: dir, Argv: slices.Concat([]string{"mvn", "--offline", "--batch-mode"}, args)}
}

func readPOM(files workspace.Files, dir string) pom {
	return parsePOM(files.Text(path.Join(dir, pomFile)))
}

// A mavenBuild builds a changed module from the top of its project, with what it needs and what needs it.
type mavenBuild struct {
	root    string
	options []string
	changed []string
}

func mavenProbes(tip *workspace.Workspace, unit lang.Unit) (build, test lang.Probe) {
	b := mavenBuild{root: mavenRoot(tip.Files, unit.Dir), options: []string{"--quiet"}, changed: unit.Files}
	if module, _ := workspace.Within(b.root, unit.Dir); module != "." {
		b.options = append(b.options, "--projects", "./"+module, "--also-make", "--also-make-dependents")
	}
	build = lang.Probe{Name: record.Build, Label: "mvn test-compile", Needs: "mvn", Run: b.compile}
	test = lang.Probe{Name: record.Test, Label: "mvn test", Run: b.test}
	return build, test
}

// mavenRoot returns the folder of the outermost project that a module is built with.
func mavenRoot(files workspace.Files, module string) string {
	root := module
	for root != "." {
		parent, ok := files.Nearest(root, pomFile)
		if !ok || !readPOM(files, parent).hasModules() {
			break
		}
		root = parent
	}
	return root
}

func (b mavenBuild) run(ctx context.Context, w *workspace.Workspace, goals ...string) (lang.Outcome, error) {
	if !w.Has(path.Join(b.root, pomFile)) {
		return lang.Outcome{}, nil // the base need not have the project
	}
	return lang.RunCommand(offlineMaven(b.root, slices.Concat(b.options, goals)...))(ctx, w)
}

func (b mavenBuild) compile(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
	return b.run(ctx, w, "test-compile")
}

func (b mavenBuild) test(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
	goals := []string{"test", "--fail-at-end"}
	scope := ""
	// Any other file, such as a resource or the pom, may affect every test.
	isOnlyJava := !slices.ContainsFunc(b.changed, func(file string) bool { return path.Ext(file) != extension })
	if isOnlyJava && !lang.WantsWholeSuite(w) {
		classes := affectedTests(w.Files, b.changed)
		if classes == nil {
			return lang.Outcome{Scope: ": none names the changed classes"}, nil
		}
		goals = append(goals,
			"-Dtest="+strings.Join(classes, ","), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
		scope = lang.DependantsScope(record.Count(len(classes), "file"))
	}
	outcome, err := b.run(ctx, w, goals...)
	outcome.Tests = lang.JUnitReports(w, path.Join(b.root, "**/target/surefire-reports/TEST-*.xml"))
	outcome.Scope = scope
	return outcome, err
}

// libraryPrefixes begin the names of packages that may come from a library.
var libraryPrefixes = []string{"com", "org", "io", "net", "dev", "javax", "jakarta"}

// mayImportLibrary reports whether it is worth the seconds that Maven takes to tell what source needs.
func mayImportLibrary(source string) bool {
	return slices.ContainsFunc(parse(source).importedNames(), func(name string) bool {
		prefix, _, _ := strings.Cut(name, ".")
		return slices.Contains(libraryPrefixes, prefix)
	})
}

// libraryJars returns the libraries that a file in a Maven project is compiled with.
func libraryJars(ctx context.Context, w *workspace.Workspace, file string) ([]string, error) {
	dir, ok := w.Nearest(file, pomFile)
	if !ok || !mayImportLibrary(w.Text(file)) || readPOM(w.Files, dir).allDependencies() == nil {
		return nil, nil
	}
	// The plugin that prints a class path may not be in the user's repository. The compiler's always is.
	log, _, err := w.Output(ctx, offlineMaven(dir, "--debug", "compile", "-Dmaven.main.skip"))
	return jarsInLog(log, "classpathElements", "compilePath"), err
}

// jarsInLog returns the jars in Maven's debug log on the class paths that some parameters of plugins hold.
func jarsInLog(log string, parameters ...string) []string {
	var jars []string
	for line := range strings.Lines(log) {
		head, list, _ := strings.Cut(line, " = [")
		if !slices.Contains(parameters, head[strings.LastIndexByte(head, ' ')+1:]) {
			continue
		}
		list = strings.TrimSuffix(strings.TrimSpace(list), "]")
		for entry := range strings.SplitSeq(list, ", ") {
			if strings.HasSuffix(entry, ".jar") && !slices.Contains(jars, entry) {
				jars = append(jars, entry)
			}
		}
	}
	return jars
}
