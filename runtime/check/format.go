package check

import (
	"context"
	"go/format"
	"strings"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// Format formats the files that changed between base and tip, and returns the
// result with a check that says what was done. A file that was not formatted
// before is left alone, or the proposal would fill with hunks that nobody asked for.
func (r *Runner) Format(ctx context.Context, base, tip shadow.Snapshot) (shadow.Snapshot, []record.Check, error) {
	f := formatter{runner: r, tip: tip}
	defer f.release()
	var done []string
	for _, c := range base.Diff(tip) {
		if !c.New.Exists() || c.New.Mode == shadow.Link || LanguageOf(c.Path) == nil || strings.Contains("/"+c.Path, "/testdata/") {
			continue
		}
		old, err := r.Project.Store.Read(c.Old)
		if err != nil {
			return nil, nil, err
		}
		content, err := r.Project.Store.Read(c.New)
		if err != nil {
			return nil, nil, err
		}
		if approvals.EncodingOf(content) != approvals.UTF8 {
			continue // formatters read and write UTF-8
		}
		formatted, ok := f.format(ctx, c.Path, approvals.Plain(string(content)))
		if plain := approvals.Plain(string(old)); ok && c.Old.Exists() {
			before, parsed := f.format(ctx, c.Path, plain)
			ok = !parsed || before == plain
		}
		if ok {
			if tip, err = r.Project.Store.Write(tip, c.Path, []byte(approvals.Conform(formatted, string(content)))); err != nil {
				return nil, nil, err
			}
			done = append(done, c.Path)
		}
	}
	if done == nil {
		return tip, nil, f.err
	}
	return tip, []record.Check{{Name: record.Format, Verdict: record.Passed, Summary: "formatted " + some(done)}}, f.err
}

// A formatter opens a site only for a language whose formatter is another program.
type formatter struct {
	runner *Runner
	tip    shadow.Snapshot
	site   *Site
	err    error
}

// format reports false if there is no formatter, or the text does not parse, which the build reports.
func (f *formatter) format(ctx context.Context, file, text string) (string, bool) {
	var argv []string
	switch LanguageOf(file) {
	case Go:
		formatted, err := format.Source([]byte(text))
		return string(formatted), err == nil
	case Python:
		argv = []string{"ruff", "format", "--no-cache", "--stdin-filename=" + file}
	case Java:
		argv = []string{"google-java-format", "-"}
	}
	if argv == nil || f.err != nil {
		return "", false
	} else if argv[0] = f.runner.tool(argv[0], file); argv[0] == "" {
		return "", false
	}
	if f.site == nil {
		if f.site, f.err = f.runner.Open(ctx, f.tip); f.err != nil {
			return "", false
		}
	}
	out := shell.Output{Cap: 2 * shadow.MaxFileSize}
	var result shell.Result
	result, f.err = f.site.Pipe(ctx, Running, sandbox.Command{Argv: argv, Stdin: strings.NewReader(text), Stdout: &out})
	return out.String(), f.err == nil && result.OK()
}

func (f *formatter) release() {
	if f.site != nil {
		f.site.Release()
	}
}
