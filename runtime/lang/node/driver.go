package node

// This file builds one side of a comparison, and starts the driver on it. The driver itself is in the folder driver.

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// serves matches the making of a server, or of an application for one.
var serves = regexp.MustCompile(`\b(createServer|express|[fF]astify|new Koa|NestFactory\.create)\(`)

var driver = &lang.Driver{
	Serves:           serves,
	Start:            start,
	Record:           recordCommand,
	HasOneNumberType: true,
}

// quickSteps is the budget of a generated input. A loop takes that many in a few milliseconds.
const quickSteps = 300_000

// measuredStack is Node's stack of 984 KiB, grown by as much as probes grow a function's frame.
// Instrumented code can then recurse at least as deeply as plain code.
const measuredStack = "--stack-size=1600"

//go:embed driver/*.ts
var driverSources embed.FS

// The programs in the folder driver, each bundled when it is first needed.
var (
	driverScript   = sync.OnceValues(func() (script, error) { return bundleOwn("driver.ts") })
	serviceScript  = sync.OnceValues(func() (script, error) { return bundleOwn("service.ts") })
	preloadScript  = sync.OnceValues(func() (script, error) { return bundleOwn("preload.ts") })
	recorderScript = sync.OnceValues(func() (script, error) { return bundleOwn("record.ts") })
)

func bundleOwn(entry string) (script, error) {
	var files workspace.Files
	for name, source := range lang.ReadFiles(driverSources, "driver") {
		files = files.With(name, string(source))
	}
	bundled, err := bundle(files, entry, "/"+entry)
	if loadError, ok := errors.AsType[*protocol.LoadError](err); ok {
		// It must not pass for a fault of the side.
		return script{}, fmt.Errorf("vouch's own %s does not build: %s", entry, loadError.Log)
	}
	return bundled, err
}

// putOwn writes one of those programs to the scratch folder, and returns its path.
func putOwn(w *workspace.Workspace, name string, build func() (script, error)) (string, error) {
	built, err := build()
	if err != nil {
		return "", err
	}
	// The extension keeps a package.json further up from calling it an ES module.
	return w.Put(name+".cjs", []byte(built.code))
}

func start(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	launch, err := prepare(w, side)
	if err != nil {
		return nil, err
	}
	return protocol.Start(ctx, w, launch)
}

// prepare writes what a side needs to the scratch folder, and returns how to run it.
func prepare(w *workspace.Workspace, side lang.Side) (protocol.Launch, error) {
	launch := protocol.Launch{Without: side.Without, QuickSteps: quickSteps}
	build := putLibrary
	ownScript := driverScript
	switch side.Mode {
	case lang.CallFunctions:
	case lang.RunProgram:
		build = putProgram
	case lang.Serve:
		build = putService
		ownScript = serviceScript
		launch.Serves = true
	}
	built, err := build(w, side)
	if _, isBroken := errors.AsType[*protocol.LoadError](err); isBroken && !dialectOf(side.File).hasTypes {
		// A program may await at its top level, which CommonJS cannot. Node then runs it by itself, unmeasured.
		preloadPath, err := putOwn(w, "preload", preloadScript)
		launch.PerInput = true
		launch.Argv = []string{program, "--require", preloadPath, w.Path(side.File)}
		return launch, err
	}
	if err != nil {
		return launch, err
	}
	launch.Argv = []string{program}
	var measurementPath string
	if side.IsMeasured {
		launch.Argv = append(launch.Argv, measuredStack)
		m := measure(w.Files, side, built)
		launch.Sites = m.sites
		if measurementPath, err = putJSON(w, "measurement.json", m); err != nil {
			return launch, err
		}
	}
	driverPath, err := putOwn(w, "driver", ownScript)
	launch.Argv = append(launch.Argv, driverPath, side.Mode.String(), side.File, built.path, measurementPath)
	return launch, err
}

func putJSON(w *workspace.Workspace, name string, content any) (string, error) {
	data, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	return w.Put(name, data)
}

// A builtSide is the code of a side, as CommonJS modules.
type builtSide struct {
	// path is the file in the scratch folder from which the driver reads the code.
	path string
	// roots are the files that the driver loads.
	roots []string
	// scripts holds what runs in place of each file. One that is not here runs as it is.
	scripts map[string]script
}

func putLibrary(w *workspace.Workspace, side lang.Side) (builtSide, error) {
	l := buildLibrary(w, side)
	path, err := putJSON(w, "library.json", l)
	return builtSide{path: path, roots: l.Roots, scripts: l.scripts}, err
}

func putProgram(w *workspace.Workspace, side lang.Side) (builtSide, error) {
	m := parse(side.File, w.Text(side.File))
	built := script{code: m.source}
	if m.hasTypes || m.hasModuleSyntax() {
		var err error
		if built, err = bundle(w.Files, side.File, w.Path(side.File)); err != nil {
			return builtSide{}, err
		}
	}
	path, err := w.Put("code.js", []byte(built.code))
	return builtSide{path: path, roots: []string{side.File}, scripts: map[string]script{side.File: built}}, err
}
