package node

// This file builds one side of a comparison, and starts the driver on it. The driver itself is in the folder driver.

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

var driver = &lang.Driver{
	Start:             start,
	Record:            recordCommand,
	ProcessPerProgram: true,
	HasOneNumberType:  true,
}

// quickSteps is the budget of a generated input. A loop takes that many in a few milliseconds.
const quickSteps = 300_000

// measuredStack is Node's stack of 984 KiB, grown by as much as probes grow a function's frame.
// Instrumented code can then recurse at least as deeply as plain code.
const measuredStack = "--stack-size=1600"

//go:embed driver/*.ts
var driverSources embed.FS

// The two programs in the folder driver, each bundled when it is first needed.
var (
	driverScript   = sync.OnceValues(func() (script, error) { return bundleOwn("driver.ts") })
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
	launch := protocol.Launch{Without: side.Without, PerInput: side.Mode == lang.RunProgram, QuickSteps: quickSteps}
	built, err := buildSide(w, side)
	_, isBroken := errors.AsType[*protocol.LoadError](err)
	if isBroken && side.Mode == lang.RunProgram && !dialectOf(side.File).hasTypes {
		// It may await at its top level, which CommonJS cannot. Node then runs it without a driver.
		launch.Argv = []string{program, "./" + side.File}
		return launch, nil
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
	driverPath, driverErr := putOwn(w, "driver", driverScript)
	codePath, codeErr := w.Put("code.js", []byte(built.code))
	launch.Argv = append(launch.Argv, driverPath, side.Mode.String(), side.File, codePath, measurementPath)
	return launch, errors.Join(driverErr, codeErr)
}

func putJSON(w *workspace.Workspace, name string, content any) (string, error) {
	data, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	return w.Put(name, data)
}

// buildSide returns a side as a CommonJS module.
func buildSide(w *workspace.Workspace, side lang.Side) (script, error) {
	m := parse(side.File, w.Text(side.File))
	code := m.source
	if side.Mode == lang.CallFunctions {
		code = m.withScope()
	}
	if !m.hasTypes && !m.hasModuleSyntax() {
		return script{code: code}, nil
	}
	return bundle(w.With(side.File, code), side.File, w.Path(side.File))
}
