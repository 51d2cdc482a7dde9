package node

// This file runs a project's tests so that the calls which they make of some files are recorded.

import (
	"errors"
	"fmt"
	"path"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell"
)

// testRunners are tried from the last to the first, of those that a project uses.
var testRunners = []struct {
	program string
	args    string
}{
	{"vitest", "run"},
	{"jest", "--runInBand --coverage=false"},
	{"mocha", "--exit"},
}

// runEachTest is the shell script for tests that need no runner.
const runEachTest = `for test; do node "$test"; done`

func recordCommand(w *workspace.Workspace, modules, tests []string) (workspace.Command, error) {
	files := w.Files
	for _, file := range modules {
		source := parse(file, w.Text(file)).withRecorder(file, defaultName(w.Files, file))
		if err := w.WriteFile(file, []byte(source)); err != nil {
			return workspace.Command{}, err
		}
		files = files.With(file, source)
	}
	recorder, err := putOwn(w, "record", recorderScript)
	if err != nil {
		return workspace.Command{}, err
	}
	script := testScript(w, modules[0])
	argv := []string{"sh", "-c", script, "sh"}
	for _, test := range tests {
		// Node by itself cannot run TypeScript.
		if script == runEachTest && dialectOf(test).hasTypes {
			if test, err = compileTest(w, files, test); err != nil {
				return workspace.Command{}, err
			}
		}
		argv = append(argv, w.Path(test))
	}
	env := []string{
		"VOUCH_RECORD=" + w.Scratch(lang.RecordingFile),
		fmt.Sprintf("NODE_OPTIONS=--require %q", recorder),
	}
	return workspace.Command{Argv: argv, Env: env}, nil
}

// testScript returns the shell script that runs the tests that are its arguments, with the runner of file's package.
func testScript(w *workspace.Workspace, file string) string {
	const withRunner = `cd %s; if [ -x node_modules/.bin/%s ]; then node_modules/.bin/%[2]s %s "$@"; else %s; fi`
	dir, _ := w.Nearest(file, manifestName)
	m := readManifest(w.Files, path.Join(dir, manifestName))
	script := runEachTest
	for _, runner := range testRunners {
		if m.uses(runner.program) {
			script = fmt.Sprintf(withRunner, shell.Quote(w.Path(dir)), runner.program, runner.args, script)
		}
	}
	return script
}

// compileTest writes a test as JavaScript, and returns the new file. One that does not compile is left empty.
func compileTest(w *workspace.Workspace, files workspace.Files, test string) (string, error) {
	bundled, err := bundle(files, test, w.Path(test))
	if _, isBroken := errors.AsType[*protocol.LoadError](err); err != nil && !isBroken {
		return "", err
	}
	compiled := test + ".cjs"
	return compiled, w.WriteFile(compiled, []byte(bundled.code))
}
