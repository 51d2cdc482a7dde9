package check

import (
	"context"
	"io"
	"path"
	"regexp"
	"slices"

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

var makeTarget = regexp.MustCompile(`(?m)^(test|check|tests)\s*:`)

func makeProbes(tip *Site, dir string, _ []string) []probe {
	m := makeTarget.FindStringSubmatch(tip.Text(path.Join(dir, "Makefile")))
	if m == nil || dir == "" {
		return nil
	}
	return []probe{{name: record.Test, label: "make " + m[1], needs: "make", run: counted(dir, "", "make", m[1])}}
}

func (r *Runner) wholeSuite() bool { return r.Settings.Scope.Tests == "all" }
