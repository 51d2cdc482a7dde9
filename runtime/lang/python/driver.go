package python

import (
	"context"
	"embed"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// scripts are the driver, the recorder and the checks, which share some modules.
//
//go:embed driver/*.py
var scripts embed.FS

// scriptPath puts the scripts in the scratch folder, and returns the path at which commands see one of them.
func scriptPath(w *workspace.Workspace, name string) (string, error) {
	return w.Scratch(name), lang.PutFiles(w, scripts, "driver")
}

// The budgets of a call. A step is an entry or a branch, and takes about a fifth of a microsecond.
const (
	quickSteps = 40_000
	fullSteps  = 250 * quickSteps
	stepTime   = 3 * time.Microsecond
)

// serves matches the start of a server, and the making of an application for one.
var serves = regexp.MustCompile(
	`\b(serve_forever|run_simple|run_app|uvicorn\.run|waitress\.serve|Flask|FastAPI|Starlette|Bottle|falcon\.App)\(`)

var driver = &lang.Driver{
	Serves:                serves,
	Start:                 startDriver,
	Record:                recordCommand,
	CountExamples:         countDoctests,
	RejectsWrongTypes:     true,
	RejectsMalformedInput: true,
}

func startDriver(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	script, err := scriptPath(w, "vouch_driver.py")
	if err != nil {
		return nil, err
	}
	argv := []string{interpreter, script, side.Mode.String(), side.MeterWord(), side.Folder}
	return protocol.Start(ctx, w, protocol.Launch{
		Argv:       append(argv, side.Files()...),
		Env:        hashSeed,
		Without:    side.Without,
		Serves:     side.Mode == lang.Serve,
		QuickSteps: quickSteps,
		FullSteps:  fullSteps,
		StepTime:   stepTime,
		// The last two come from extensions that are written in C or C++.
		CrashLine: regexp.MustCompile(`(?m)^(MemoryError|terminate called|.*Assertion .* failed).*`),
	})
}

// hashSeed returns the variable that fixes the order of sets. Each seed gives another order.
func hashSeed(seed int) []string {
	return []string{"PYTHONHASHSEED=" + strconv.Itoa(seed)}
}

func recordCommand(w *workspace.Workspace, files, tests []string) (workspace.Command, error) {
	script, err := scriptPath(w, "vouch_record.py")
	argv := slices.Concat([]string{interpreter, script, w.Scratch(lang.RecordingFile)}, files, []string{"--"})
	for _, test := range tests {
		// A folder of tests also holds helpers and fixtures, which are not run by themselves.
		if name := path.Base(test); strings.Contains(name, "test") && name != "conftest.py" {
			argv = append(argv, "./"+test)
		}
	}
	return workspace.Command{Argv: argv, Env: hashSeed(0)}, err
}

// countDoctests counts the prompts in a file's documentation.
func countDoctests(source string) int {
	return strings.Count(source, ">>> ")
}
