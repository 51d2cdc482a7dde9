package main

// This file writes the report of a comparison to a file.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/report"
	"vouch/runtime/runs"
)

func (a *app) reportCommand() *cobra.Command {
	var output string
	write := func(_ context.Context, id string, _ []string) error {
		path := output
		if path == "" {
			path = "vouch-report-" + id + ".html"
			if err := checkReportPath(path); err != nil {
				return err
			}
		}
		written, err := a.writeReport(id, path)
		if err == nil && a.json {
			a.printJSON(map[string]string{"id": id, "file": written})
		} else if err == nil {
			printReportPath(written)
		}
		return err
	}
	cmd := a.commandOnRun("report ID", "Write the evidence of a run's comparison as an HTML file", write)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, in place of vouch-report-ID.html")
	return cmd
}

// startAndReport is start for a comparison whose report goes to a file. The exit status stays that of the verdict.
func (a *app) startAndReport(ctx context.Context, r record.Request, path string) error {
	// A path that cannot be used is better refused before the search than after it.
	if err := checkReportPath(path); err != nil {
		return err
	}
	var id string
	err := a.follow(ctx, func(e *runs.Engine) (record.Run, error) {
		run, err := e.Start(ctx, r)
		id = run.ID
		return run, err
	})
	if err != nil {
		return err
	}
	written, err := a.writeReport(id, path)
	if errors.Is(err, report.ErrNoComparison) {
		fmt.Fprintf(os.Stderr, "vouch: nothing has been compared yet: `vouch report %s` writes the report then\n", id)
		return nil
	}
	if err == nil && !a.json {
		printReportPath(written)
	}
	return err
}

// writeReport writes a run's report, and returns the file's absolute path.
func (a *app) writeReport(id, path string) (string, error) {
	run, err := runs.Load(id)
	if err != nil {
		return "", err
	}
	page, err := report.HTML(a.recipes.View(run))
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
		return "", config.Setupf("cannot write the report: %v", err)
	}
	return filepath.Abs(path)
}

func printReportPath(path string) {
	fmt.Println("The report is in", record.EscapeControls(path))
}

// checkReportPath returns an error unless a report can go to a path, and replace nothing but an earlier report.
func checkReportPath(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return config.Setupf("cannot write the report: there is no folder %s", filepath.Dir(path))
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return config.Setupf("cannot write the report: %v", err)
	case info.Mode().IsRegular() && (info.Size() == 0 || holdsReport(path)):
		return nil
	}
	return config.Setupf("%s exists, and is not a vouch report: only `vouch report ID -o FILE` replaces it", path)
}

func holdsReport(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return report.IsReport(f)
}
