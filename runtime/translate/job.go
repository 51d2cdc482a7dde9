package translate

import (
	"context"
	"os"
	"path"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/ports"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// A job is one translation, of a file or of a package.
type job struct {
	*runs.Run
	original compare.Side
	from, to *lang.Language
	target   lang.FileTarget
	cases    []compare.Case
	accepted accept.List
	ports    ports.List
	pkg      *packageLayout // nil for a file
}

func isPackage(run *runs.Run) bool {
	info, err := os.Stat(run.Request.Path)
	return err == nil && info.IsDir()
}

// newJob reads a run's request, and refuses one that cannot be carried out.
func newJob(ctx context.Context, run *runs.Run) (*job, error) {
	j := &job{Run: run, to: targetLanguage(run.Request.To)}
	isFolder := isPackage(run)
	var err error
	if isFolder {
		err = j.validatePackage()
	} else {
		j.from = lang.Of(run.Request.Path)
		err = j.validateFile()
	}
	if err != nil {
		return nil, err
	}
	j.target = targetOf(j.to)
	if j.cases, err = compare.ParseCases(run.Request.Cases); err != nil {
		return nil, config.Setupf("the cases, %v", err)
	}
	if j.accepted, err = run.Accepted(); err != nil {
		return nil, err
	}
	if j.ports, err = run.Ports(); err != nil {
		return nil, err
	}
	if j.original, err = run.Original(ctx); err != nil {
		return nil, err
	}
	if isFolder {
		err = j.layOutPackage()
	}
	return j, err
}

func (j *job) validateFile() error {
	name, output := path.Base(j.Request.Path), j.Request.Other
	switch {
	case !j.from.CanRun():
		sources := lang.Titles(lang.Where((*lang.Language).CanRun), "or")
		return config.Setupf("cannot translate %s: the source must be a file of %s", name, sources)
	case j.to == nil:
		return config.Setupf("cannot translate to %q: %s", j.Request.To, listTargets())
	case j.to == j.from:
		return config.Setupf("%s is in %s already", name, j.to.Title)
	case output != "" && path.Ext(output) != j.to.Extensions[0]:
		return config.Setupf("the output must be a %s file, which %s is not", j.to.Extensions[0], output)
	}
	return nil
}

func (j *job) validatePackage() error {
	switch {
	case !j.to.IsTarget():
		targets := namesOf(lang.Where((*lang.Language).IsTarget))
		return config.Setupf("a package can be translated to %s", lang.JoinWords(targets, "or"))
	case j.Request.Function != "" || j.Request.Map != "":
		return config.Setupf("--function and --map are for one file")
	case !j.Settings.Translate.Execute:
		return config.Setupf(
			"a package is translated by building and running its parts, so it needs translate.execute")
	}
	return nil
}

// isFix reports whether the job repairs a port that is there already, for the witness in the request's text.
func (j *job) isFix() bool {
	return j.Request.Text != "" && j.Request.Other != ""
}

// complete has the job work on the whole project, where it has begun with only the first files.
func (j *job) complete(ctx context.Context) (err error) {
	if err = j.CompleteBase(ctx); err == nil {
		j.original, err = j.Original(ctx)
	}
	return err
}

// originalFiles returns the files of the original's project, which need not be the one that the run changes.
func (j *job) originalFiles() workspace.Files {
	return j.original.Host.Files(j.original.Snapshot)
}

// source returns the text of the file that is translated.
func (j *job) source() string {
	return j.originalFiles().Text(j.original.File)
}

// files returns the files of a snapshot of the run's project.
func (j *job) files(snapshot shadow.Snapshot) workspace.Files {
	return workspace.FilesOf(j.Project, snapshot)
}

// executes reports whether the translation is built and compared.
func (j *job) executes() bool {
	return j.to.CanRun() && j.Settings.Translate.Execute
}

// requireToolchains fails before the model is paid for what could not be checked.
func (j *job) requireToolchains() error {
	if !j.executes() {
		return nil
	}
	if err := j.original.Host.Require(j.from.Program); err != nil {
		return err
	}
	return j.original.Host.Require(j.to.Program)
}

func (j *job) attempts() int {
	if !j.Settings.Translate.Fix {
		return 1
	}
	return j.Settings.Limits.Attempts
}

// write returns snapshot with files in it, each with the encoding and the line endings that it had.
func (j *job) write(snapshot shadow.Snapshot, files map[string]string) (shadow.Snapshot, error) {
	for file, text := range files {
		var err error
		if snapshot, err = j.WithText(snapshot, file, text); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}

// owner returns the class in "Class.method", or else the name itself.
func owner(name string) string {
	class, _, _ := strings.Cut(name, ".")
	return class
}
