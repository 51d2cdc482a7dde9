package check

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
)

// counted returns the body of a probe that runs tests by one command. They are
// counted from its JUnit reports, if those are named, or else from what it prints.
func counted(dir, reports string, argv ...string) func(context.Context, *Site) (outcome, error) {
	return func(ctx context.Context, s *Site) (outcome, error) {
		if _, err := s.Root.Stat(dir); err != nil {
			return outcome{}, nil //nolint:nilerr // the base need not have the folder
		}
		t, out := tallier{tests: map[string]test{}}, &shell.Output{}
		both := io.MultiWriter(out, &shell.Lines{Each: t.add})
		// Go names its tests only when asked to, and would answer from its cache.
		result, err := s.Pipe(ctx, Running, sandbox.Command{Dir: dir, Stdout: both, Stderr: both, Argv: append([]string{"sh", "-c", `CI=true GOFLAGS="$GOFLAGS -v -count=1" exec "$@"`, "sh"}, argv...)})
		o := outcome{Result: result, tests: t.result()}
		if o.Output = shell.Clean(out.String()); reports != "" {
			o.tests = s.junitReports(path.Join(dir, reports))
		}
		return o, err
	}
}

// namedProbes returns the checks from the settings that cover any of files, and the files that none covers.
func namedProbes(checks []config.Check, files []string) (probes []probe, rest []string) {
	covers := func(c config.Check, file string) bool {
		return len(c.Paths) == 0 || slices.ContainsFunc(c.Paths, func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
		})
	}
	for _, name := range []string{record.Build, record.Lint, record.Test} {
		for _, c := range checks {
			own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !covers(c, file) })
			if c.Name != name || len(own) == 0 {
				continue
			}
			argv := append([]string{"bash", "-c", c.Command, "check"}, own...)
			p := probe{name: name, label: record.Line(c.Command, 60), run: command(Running, ".", argv...)}
			if name == record.Test {
				p.run = counted(".", c.Report, argv...)
			}
			probes = append(probes, p)
		}
	}
	return probes, slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return slices.ContainsFunc(checks, func(c config.Check) bool { return c.Name == record.Test && covers(c, file) })
	})
}

// topOf returns the outermost folder at or above dir that holds one of names.
func topOf(s *Site, dir string, names ...string) string {
	for dir != "." {
		parent, ok := Nearest(s.Snapshot, dir, names...)
		if !ok {
			break
		}
		dir = parent
	}
	return dir
}

func gradleProbes(tip *Site, module string, files []string) []probe {
	dir := topOf(tip, module, "settings.gradle", "settings.gradle.kts")
	gradle, needs := []string{"gradle"}, "gradle"
	if tip.Snapshot[path.Join(dir, "gradle/wrapper/gradle-wrapper.jar")].Exists() && exists(inHome(".gradle/wrapper")) {
		gradle, needs = []string{"sh", "./gradlew"}, "javac"
	}
	gradle = append(gradle, "--offline", "--no-daemon", "--console=plain", "-Dorg.gradle.jvmargs=-Xmx1g", "--gradle-user-home", inHome(".gradle"))
	test := []string{"test", "--continue"}
	if classes := tip.javaTests(files); classes != nil && dir == module && !tip.wholeSuite() {
		for _, class := range classes {
			test = append(test, "--tests", "*"+class)
		}
	}
	return []probe{
		{name: record.Build, label: "gradle testClasses", needs: needs, run: command(Running, dir, append(slices.Clone(gradle), "testClasses")...)},
		{name: record.Test, label: "gradle test", run: counted(dir, "**/build/test-results/**/*.xml", slices.Concat(gradle, test)...)},
	}
}

func nodeProbes(tip *Site, dir string, files []string) (probes []probe) {
	if dir == "" {
		dir = "."
	}
	scripts := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Ext(file) == ".jsx" })
	probes = []probe{{name: record.Build, label: "node --check", needs: "node", run: onFiles(Running, JavaScript, dir, scripts, "sh", "-c", `for f; do node --check "$f" || exit; done`, "sh")}}
	if tsc := tip.tool("tsc", files[0]); tsc != "" && tip.Snapshot[path.Join(dir, "tsconfig.json")].Exists() {
		probes = append(probes, probe{name: record.Build, label: "tsc", run: command(Running, dir, tsc, "--noEmit", "--pretty", "false")})
	}
	for _, language := range []*Language{JavaScript, TypeScript} {
		lints, _ := lintProbes(tip, language, files)
		probes = append(probes, lints...)
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(tip.Text(path.Join(dir, "package.json"))), &manifest) // without one there is no script
	script, argv := manifest.Scripts["test"], []string{"npm", "test", "--"}
	sources := slices.Concat(tip.present(JavaScript, dir, files), tip.present(TypeScript, dir, files))
	switch scoped := len(sources) == len(files) && !tip.wholeSuite() && !strings.ContainsAny(script, "&;|"); {
	case script == "" || strings.Contains(script, "no test specified"):
		tests := tip.present(JavaScript, dir, slices.DeleteFunc(tip.Dependants(files, JavaScript), func(file string) bool { return !IsTest(file) }))
		if argv = append([]string{"node", "--test"}, tests...); tests == nil {
			argv = []string{"true"}
		}
	case scoped && strings.HasPrefix(script, "jest"):
		argv = slices.Concat(argv, []string{"--verbose", "--passWithNoTests", "--findRelatedTests"}, sources)
	case scoped && strings.HasPrefix(script, "vitest"):
		argv = append([]string{"npx", "vitest", "related", "--run", "--reporter=verbose", "--passWithNoTests"}, sources...)
	}
	return append(probes, probe{name: record.Test, label: strings.Join(argv[:min(2, len(argv))], " "), run: counted(dir, "", argv...)})
}

func cargoProbes(tip *Site, dir string, _ []string) []probe {
	if dir == "" {
		return nil
	}
	target := filepath.Join(tip.Project.Cache, cargoTarget)
	// Cargo goes by times, and another shadow's build may be newer than this one's files. A crate's dependants are in its workspace.
	argv := []string{"sh", "-c", `find "$0" -name '*.rs' -exec touch {} + && exec "$@"`, tip.Path("."),
		"cargo", "test", "--offline", "--no-fail-fast", "--workspace", "--message-format=short", "--target-dir", target}
	warm := func(ctx context.Context, base *Site) error {
		spec := base.Spec(Running)
		spec.Mounts = append(slices.DeleteFunc(spec.Mounts, func(m sandbox.Mount) bool { return m.Path == target }), sandbox.Mount{Path: target, Access: sandbox.Writable})
		err := os.MkdirAll(target, 0o700)
		if _, missing := base.Root.Stat(dir); err == nil && missing == nil {
			_, err = shell.Run(ctx, base.Backend, spec, sandbox.Command{Dir: dir, Argv: append(slices.Clone(argv), "--no-run")}, base.Timeout())
		}
		return err
	}
	if exists(target) {
		warm = nil
	}
	return []probe{{name: record.Test, label: "cargo test", needs: "cargo", warm: warm, run: counted(dir, "", argv...)}}
}

// cargoTarget is the folder in a project's cache where its checks build. Only
// the base fills it: a change's build script could leave anything there.
const cargoTarget = "cargo-target"

var makeTarget = regexp.MustCompile(`(?m)^(test|check|tests)\s*:`)

func makeProbes(tip *Site, dir string, _ []string) []probe {
	m := makeTarget.FindStringSubmatch(tip.Text(path.Join(dir, "Makefile")))
	if m == nil || dir == "" {
		return nil
	}
	return []probe{{name: record.Test, label: "make " + m[1], needs: "make", run: counted(dir, "", "make", m[1])}}
}

func (r *Runner) wholeSuite() bool { return r.Settings.Scope.Tests == "all" }
