package check

import (
	"context"
	"strings"

	"vouch/approvals"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/shadow"
)

// Format formats the files that changed between base and tip, and returns the
// result with a check that says what was done. A file that was not formatted
// before is left alone, or the proposal would fill with hunks that nobody asked for.
func Format(
	ctx context.Context, host *workspace.Host, base, tip shadow.Snapshot,
) (shadow.Snapshot, []record.Check, error) {
	f := formatter{host: host, tip: tip}
	defer f.release()
	var done []string
	for _, c := range base.Diff(tip) {
		content, err := f.formatChange(ctx, c)
		if err != nil {
			return nil, nil, err
		}
		if content == nil {
			continue
		}
		if tip, err = host.Project.Store.Write(tip, c.Path, content); err != nil {
			return nil, nil, err
		}
		done = append(done, c.Path)
	}
	if done == nil {
		return tip, nil, nil
	}
	c := record.Check{Name: record.Format, Verdict: record.Passed, Summary: "formatted " + listSome(done)}
	return tip, []record.Check{c}, nil
}

// A formatter opens a workspace only for a language whose formatter is another program.
type formatter struct {
	host      *workspace.Host
	tip       shadow.Snapshot
	workspace *workspace.Workspace
}

// formatChange returns the new content of a changed file, formatted, or nil if it is to be left alone.
func (f *formatter) formatChange(ctx context.Context, c shadow.Change) ([]byte, error) {
	isData := strings.Contains("/"+c.Path, "/testdata/")
	if l := lang.Of(c.Path); l == nil || l.Toolchain == nil || isData || !c.New.Exists() || c.New.Mode == shadow.Link {
		return nil, nil
	}
	content, err := f.host.Project.Store.Read(c.New)
	if err != nil || approvals.EncodingOf(content) != approvals.UTF8 { // formatters read and write UTF-8
		return nil, err
	}
	formatted, ok, err := f.format(ctx, c.Path, approvals.Plain(string(content)))
	if !ok {
		return nil, err
	}
	if c.Old.Exists() {
		if wasTidy, err := f.wasFormatted(ctx, c); !wasTidy {
			return nil, err
		}
	}
	return append([]byte{}, approvals.Conform(formatted, string(content))...), nil
}

// wasFormatted reports whether the formatter would have left the old file as it was.
func (f *formatter) wasFormatted(ctx context.Context, c shadow.Change) (bool, error) {
	content, err := f.host.Project.Store.Read(c.Old)
	if err != nil {
		return false, err
	}
	old := approvals.Plain(string(content))
	formatted, ok, err := f.format(ctx, c.Path, old)
	return err == nil && (!ok || formatted == old), err
}

// format returns false if there is no formatter, or if the text does not parse, which the build reports.
func (f *formatter) format(ctx context.Context, file, text string) (formatted string, ok bool, err error) {
	toolchain := lang.Of(file).Toolchain
	if toolchain.Format != nil {
		formatted, ok = toolchain.Format(text)
		return formatted, ok, nil
	}
	if toolchain.FormatCommand == nil {
		return "", false, nil
	}
	argv := toolchain.FormatCommand(file)
	argv[0] = f.host.Tool(argv[0], file)
	if argv[0] == "" {
		return "", false, nil
	}
	if f.workspace == nil {
		if f.workspace, err = f.host.Open(ctx, f.tip); err != nil {
			return "", false, err
		}
	}
	out := shell.Output{Cap: 2 * shadow.MaxFileSize}
	result, err := f.workspace.Run(ctx, workspace.Command{Argv: argv, Stdin: strings.NewReader(text), Stdout: &out})
	return out.String(), err == nil && result.OK(), err
}

func (f *formatter) release() {
	if f.workspace != nil {
		f.workspace.Release()
	}
}
