package java

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

const (
	pomFile    = "pom.xml"
	moduleInfo = "module-info.java"
)

// buildFiles make their folder a module. Of several, the first counts.
var buildFiles = []string{pomFile, "build.gradle", "build.gradle.kts"}

var toolchain = &lang.Toolchain{
	Extensions:     []string{extension, ".kt"},
	UnitFiles:      buildFiles,
	DataExtensions: []string{".gradle", ".kts", ".properties"},
	Settings:       []string{pomFile, "*.gradle", "*.gradle.kts", "checkstyle.xml"},
	SafeWhenNew:    []string{pomFile},
	TestAddition:   regexp.MustCompile(`^\s*(?://.*\n\s*)*(?:$|class |@Test|import )`),
	Probes:         probes,
	FormatCommand:  func(string) []string { return []string{"google-java-format", "-"} },
	Crash:          regexp.MustCompile(`(?m)^Exception in thread `),
	Dependencies:   dependencies,
}

var linters = []lang.Linter{{
	Program: "checkstyle",
	Configs: []string{"checkstyle.xml", "config/checkstyle/checkstyle.xml"},
	Args:    []string{"-c", lang.ConfigArg},
}}

// jvmFlags suit a JVM that lives for seconds, in a sandbox whose memory it cannot see.
var jvmFlags = []string{
	"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto", "-Xms32m", "-Xmx1g",
}

// classesFolder is where javac writes, in the scratch folder.
const classesFolder = "classes"

func probes(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
	lints, isConfigured := registered().LintProbes(tip, linters, unit.Files)
	if unit.Dir == "" && !isConfigured {
		lints = append(lints, lang.Probe{
			Name:     record.Lint,
			Label:    "javac -Xlint",
			IsAdvice: true,
			Run:      compile(tip.Files, unit.Files, "-Xlint:all,-serial,-path,-auxiliaryclass"),
		})
	}
	build, test := buildAndTestProbes(tip, unit)
	return slices.Concat([]lang.Probe{build}, lints, []lang.Probe{test})
}

func buildAndTestProbes(tip *workspace.Workspace, unit lang.Unit) (build, test lang.Probe) {
	switch {
	case unit.Dir == "":
		return javacProbes(tip, unit)
	case tip.Has(path.Join(unit.Dir, pomFile)):
		return mavenProbes(tip, unit)
	}
	return gradleProbes(tip, unit)
}

// javacProbes check files that have no build file.
func javacProbes(tip *workspace.Workspace, unit lang.Unit) (build, test lang.Probe) {
	build = lang.Probe{Name: record.Build, Label: "javac", Needs: "javac", Run: compile(tip.Files, unit.Files)}
	test = lang.Probe{
		Name:  record.Test,
		Label: "java tests",
		Run: func(context.Context, *workspace.Workspace) (lang.Outcome, error) {
			return lang.Outcome{Scope: ": there is no build file to run them with"}, nil
		},
	}
	return build, test
}

// compile returns a RunFunc that compiles changed files and their dependants.
func compile(tip workspace.Files, changed []string, flags ...string) lang.RunFunc {
	return func(ctx context.Context, w *workspace.Workspace) (lang.Outcome, error) {
		sources := changed
		// Programs side by side each name Main, and need nothing of one another.
		isProgram := func(file string) bool { return parse(tip.Text(file)).hasMain() }
		if !slices.ContainsFunc(changed, isProgram) {
			sources = lang.Dependants(w.Files, changed, registered())
		}
		command := workspace.Command{Dir: ".", Argv: javacCommand(w, sourceRoot(tip, changed[0]), flags...)}
		return registered().RunOnFiles(command, sources)(ctx, w)
	}
}

func javacCommand(w *workspace.Workspace, sourcePath string, args ...string) []string {
	argv := []string{
		"javac", "-encoding", "UTF-8", "-proc:none", "-d", w.Scratch(classesFolder), "-sourcepath", sourcePath,
	}
	for _, flag := range jvmFlags {
		argv = append(argv, "-J"+flag)
	}
	return append(argv, args...)
}

// sourceRoot returns the folder where the package of a file begins.
func sourceRoot(files workspace.Files, file string) string {
	dir := path.Dir(file)
	packagePath := strings.ReplaceAll(parse(files.Text(file)).packageName(), ".", "/")
	if root, ok := strings.CutSuffix("./"+dir, "/"+packagePath); ok {
		return path.Clean(root)
	}
	return dir
}

// testClassFiles match the classes that Maven runs as tests unless it is told otherwise.
var testClassFiles = []string{"Test*.java", "*Test.java", "*Tests.java", "*TestCase.java"}

// affectedTests returns the names of the test classes that a change can affect.
func affectedTests(files workspace.Files, changed []string) []string {
	var classes []string
	for _, file := range lang.Dependants(files, changed, registered()) {
		if files.Has(file) && lang.IsTest(file) && workspace.Matches(file, testClassFiles...) {
			classes = append(classes, lang.BaseStem(file))
		}
	}
	return classes
}
