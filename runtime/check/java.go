package check

import (
	"context"
	"encoding/xml"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// JVMFlags suit a JVM that lives for seconds, in a sandbox whose memory it cannot see.
var JVMFlags = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto", "-Xms32m", "-Xmx1g"}

var javaPackage = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)\s*;`)

// JavaPackage returns the package that source declares, or "".
func JavaPackage(source string) string {
	if m := javaPackage.FindStringSubmatch(source); m != nil {
		return m[1]
	}
	return ""
}

// JavaRoot returns the folder where the package of a file begins.
func (s *Site) JavaRoot(file string) string {
	dir := path.Dir(file)
	if root, ok := strings.CutSuffix("./"+dir, "/"+strings.ReplaceAll(JavaPackage(s.Text(file)), ".", "/")); ok {
		return path.Clean(root)
	}
	return dir
}

func javac(classes, sourcePath string) []string {
	argv := []string{"javac", "-encoding", "UTF-8", "-proc:none", "-d", classes, "-sourcepath", sourcePath}
	for _, flag := range JVMFlags {
		argv = append(argv, "-J"+flag)
	}
	return argv
}

func javaProbes(tip *Site, dir string, files []string) []probe {
	lints, hasOwn := lintProbes(tip, Java, files)
	if dir != "" && !tip.Snapshot[path.Join(dir, "pom.xml")].Exists() {
		return slices.Insert(gradleProbes(tip, dir, files), 1, lints...)
	} else if dir != "" {
		return slices.Insert(mavenProbes(tip, dir, files), 1, lints...)
	}
	compile := func(flags ...string) func(context.Context, *Site) (outcome, error) {
		return func(ctx context.Context, s *Site) (outcome, error) {
			argv := javac(path.Join(s.Scratch, "classes"), tip.JavaRoot(files[0]))
			// Programs side by side each name Main, and need nothing of one another.
			sources := files
			if !slices.ContainsFunc(files, func(file string) bool { return strings.Contains(tip.Text(file), "void main(") }) {
				sources = s.Dependants(files, Java)
			}
			return onFiles(Running, Java, ".", sources, append(argv, flags...)...)(ctx, s)
		}
	}
	if !hasOwn {
		lints = append(lints, probe{name: record.Lint, label: "javac -Xlint", advice: true, run: compile("-Xlint:all,-serial,-path,-auxiliaryclass")})
	}
	return slices.Insert([]probe{
		{name: record.Build, label: "javac", needs: "javac", run: compile()},
		{name: record.Test, label: "java tests", run: func(context.Context, *Site) (outcome, error) {
			return outcome{scope: ": there is no build file to run them with"}, nil
		}},
	}, 1, lints...)
}

func mavenProbes(tip *Site, module string, files []string) []probe {
	// A module is built from the top, with what it needs and what needs it.
	dir, argv := module, []string{"mvn", "--offline", "--batch-mode", "--quiet"}
	for dir != "." {
		parent, ok := Nearest(tip.Snapshot, dir, "pom.xml")
		if !ok || !strings.Contains(tip.Text(path.Join(parent, "pom.xml")), "<module>") {
			break
		}
		dir = parent
	}
	if rel, _ := Within(dir, module); rel != "." {
		argv = append(argv, "--projects", "./"+rel, "--also-make", "--also-make-dependents")
	}
	maven := func(goals ...string) func(context.Context, *Site) (outcome, error) {
		return func(ctx context.Context, s *Site) (outcome, error) {
			if !s.Snapshot[path.Join(dir, "pom.xml")].Exists() {
				return outcome{}, nil
			}
			return command(Running, dir, slices.Concat(argv, goals)...)(ctx, s)
		}
	}
	return []probe{
		{name: record.Build, label: "mvn test-compile", needs: "mvn", run: maven("test-compile")},
		{name: record.Test, label: "mvn test", run: func(ctx context.Context, s *Site) (outcome, error) {
			goals, scope := []string{"test", "--fail-at-end"}, ""
			if !s.wholeSuite() && !slices.ContainsFunc(files, func(file string) bool { return LanguageOf(file) != Java }) {
				classes := s.javaTests(files)
				if classes == nil {
					return outcome{scope: ": none names the changed classes"}, nil
				}
				goals = append(goals, "-Dtest="+strings.Join(classes, ","), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
				scope = " in " + record.Count(len(classes), "file") + " (those changed, and their dependants)"
			}
			o, err := maven(goals...)(ctx, s)
			o.tests, o.scope = s.junitReports(path.Join(dir, "**/target/surefire-reports/TEST-*.xml")), scope
			return o, err
		}},
	}
}

// javaTests returns the names of the test classes that a change to files can affect.
func (s *Site) javaTests(files []string) (classes []string) {
	for _, file := range s.Dependants(files, Java) {
		if s.Snapshot[file].Exists() && IsTest(file) && matches(file, "Test*.java", "*Test.java", "*Tests.java", "*TestCase.java") {
			classes = append(classes, s.moduleName(file))
		}
	}
	return classes
}

// junitReports reads the reports that a test runner has written in the shadow.
func (s *Site) junitReports(pattern string) map[string]test {
	tests := map[string]test{}
	_ = doublestar.GlobWalk(s.Root.FS(), pattern, func(file string, _ fs.DirEntry) error {
		// One that is part of the snapshot was not written by this run.
		if content, _, err := shadow.ReadFile(s.Root, file); err == nil && !s.Snapshot[file].Exists() {
			readJUnit(content, tests)
		}
		return nil
	}, doublestar.WithNoFollow())
	return tests
}

type junitSuite struct {
	Suites []junitSuite `xml:"testsuite"`
	Cases  []struct {
		Class    string    `xml:"classname,attr"`
		Name     string    `xml:"name,attr"`
		Failures []string  `xml:"failure"`
		Errors   []string  `xml:"error"`
		Skipped  *struct{} `xml:"skipped"`
	} `xml:"testcase"`
}

func readJUnit(report []byte, into map[string]test) {
	suites := make([]junitSuite, 1)
	_ = xml.Unmarshal(report, &suites[0]) // a report that was cut short counts as far as it goes
	for i := 0; i < len(suites); i++ {
		suites = append(suites, suites[i].Suites...)
		for _, c := range suites[i].Cases {
			id, faults := c.Class+"."+c.Name, append(c.Failures, c.Errors...)
			if before, ran := into[id]; c.Skipped == nil && (!ran || before.passed) {
				into[id] = test{len(faults) == 0, strings.Join(faults, "\n")}
			}
		}
	}
}

var mavenClassPath = regexp.MustCompile(`(?m)classpathElements = \[(.*)\]|compilePath = \[(.*)\]`)

// JavaClassPath returns the libraries that a file in a Maven project is compiled with.
func (s *Site) JavaClassPath(ctx context.Context, file string) (jars []string, err error) {
	dir, ok := Nearest(s.Snapshot, file, "pom.xml")
	if !ok || !thirdPartyImport.MatchString(s.Text(file)) || !strings.Contains(s.Text(path.Join(dir, "pom.xml")), "<dependency>") {
		return nil, nil
	}
	// The plugin that prints a class path may not be in the user's cache; the compiler's debug log always is.
	log, _, err := s.Output(ctx, Running, dir, "mvn", "--offline", "--batch-mode", "--debug", "compile", "-Dmaven.main.skip")
	for _, m := range mavenClassPath.FindAllStringSubmatch(log, -1) {
		for entry := range strings.SplitSeq(m[1]+m[2], ", ") {
			if strings.HasSuffix(entry, ".jar") && !slices.Contains(jars, entry) {
				jars = append(jars, entry)
			}
		}
	}
	return jars, err
}

var thirdPartyImport = regexp.MustCompile(`(?m)^import (static )?(com|org|io|net|dev|javax|jakarta)\.`)
