package golang

// This file builds one side of a comparison. The driver's sources become a package of the side's own module.
// To call functions, a generated registry joins the side's package, where it can reach unexported names, and
// hands them to the driver from an init function, which never returns. A program keeps its own main.

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

//go:embed driver/*.go
var driverSources embed.FS

// programSources are the files of the driver that a program needs. The others would only slow its build and its start.
var programSources = []string{"crash.go", "messages.go", "meter.go"}

// The names of what is added to the side's project.
const (
	// driverPackage is the driver's folder, and the name by which generated code imports it.
	driverPackage = "vouchdriver"
	// sideFile is the side's own file, under a name that says nothing about tests or systems.
	sideFile = "vouchfile.go"
	// registryFile comes last in its package, so that the other init functions run before its own.
	registryFile = "zzzz_vouch.go"
	// mainPackage is the program for a side whose package is a library.
	mainPackage = "vouchmain"
	// looseModule is the module for a side that is in none.
	looseModule = "vouchside"
)

// quickSteps is how many statements an input may take that is not known to be worth more.
const quickSteps = 5_000_000

var crashLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(panic: .*|fatal error: .*)`)
})

func start(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	file, err := parse(side.File, w.Text(side.File))
	if err != nil {
		return nil, &protocol.LoadError{Cause: protocol.BrokenSource, Log: err.Error()}
	}
	b := newSideBuilder(w, side, file)
	if err := b.layOut(); err != nil {
		return nil, err
	}
	program := w.Scratch("program")
	if err := b.compile(ctx, program); err != nil {
		return nil, err
	}
	launch := protocol.Launch{
		Argv:      []string{program},
		Without:   side.Without,
		PerInput:  side.Mode == lang.RunProgram,
		CrashLine: crashLine(),
	}
	if side.IsMeasured {
		launch.Lines = statementLines(file)
		launch.QuickSteps = quickSteps
	}
	return protocol.Start(ctx, w, launch)
}

// A sideBuilder turns a workspace into the source of one executable.
type sideBuilder struct {
	workspace *workspace.Workspace
	side      lang.Side
	file      parsedFile
	// siblings are the other files that are compiled with it.
	siblings []parsedFile

	dir        string // of the file
	hasModule  bool
	moduleDir  string
	modulePath string
}

func newSideBuilder(w *workspace.Workspace, side lang.Side, file parsedFile) *sideBuilder {
	b := &sideBuilder{workspace: w, side: side, file: file, dir: path.Dir(side.File)}
	b.moduleDir, b.hasModule = w.Nearest(side.File, manifest)
	if b.hasModule {
		b.siblings = builtSiblings(w.Files, file)
	} else {
		b.moduleDir = b.dir
		b.siblings = neededSiblings(w.Files, file)
	}
	b.modulePath = cmp.Or(modulePath(w.Files, b.moduleDir), looseModule)
	return b
}

// packageDir returns the side's folder, relative to its module.
func (b *sideBuilder) packageDir() string {
	dir, _ := workspace.Within(b.moduleDir, b.dir)
	return dir
}

func (b *sideBuilder) isLibrary() bool {
	return b.file.Name.Name != "main"
}

func (b *sideBuilder) layOut() error {
	for _, file := range b.unwantedFiles() {
		if err := b.workspace.Remove(file); err != nil {
			return err
		}
	}
	for file, text := range b.generatedFiles() {
		if err := b.workspace.WriteFile(file, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// unwantedFiles returns the sources in the side's folder that must not be compiled. Its own file is one.
func (b *sideBuilder) unwantedFiles() []string {
	unwanted := slices.DeleteFunc(neighbours(b.workspace.Files, b.side.File), func(file string) bool {
		return slices.ContainsFunc(b.siblings, func(sibling parsedFile) bool { return sibling.path == file })
	})
	usesCgo := func(file parsedFile) bool { return slices.Contains(file.importPaths(), "C") }
	if usesCgo(b.file) || slices.ContainsFunc(b.siblings, usesCgo) {
		return unwanted
	}
	return append(unwanted, cFilesIn(b.workspace.Files, b.dir)...)
}

func (b *sideBuilder) generatedFiles() map[string]string {
	files := b.driverFiles()
	driverPath := path.Join(b.modulePath, driverPackage)
	// The compiler's messages name the file as the user does.
	directive := "//line " + strings.ReplaceAll(path.Base(b.side.File), "\n", "") + ":1:1\n"
	files[path.Join(b.dir, sideFile)] = directive + instrument(b.file, b.side, driverPath)
	if b.side.Mode == lang.CallFunctions {
		files[path.Join(b.dir, registryFile)] = registrySource(b.file, b.siblings, driverPath)
	} else {
		for _, sibling := range b.siblings { // one of which may have main
			files[sibling.path] = instrument(sibling, lang.Side{Mode: lang.RunProgram}, driverPath)
		}
	}
	if b.isLibrary() {
		const template = "package main\n\nimport _ %q\n\nfunc main() {}\n"
		files[path.Join(b.dir, mainPackage, "main.go")] = fmt.Sprintf(template, path.Join(b.modulePath, b.packageDir()))
	}
	if !b.hasModule {
		maps.Copy(files, newManifest(b.workspace.Host, b.dir, looseModule))
	}
	return files
}

func (b *sideBuilder) driverFiles() map[string]string {
	files := map[string]string{}
	for name, source := range lang.ReadFiles(driverSources, "driver") {
		if b.side.Mode == lang.CallFunctions || slices.Contains(programSources, name) {
			files[path.Join(b.moduleDir, driverPackage, name)] = string(source)
		}
	}
	return files
}

func (b *sideBuilder) compile(ctx context.Context, program string) error {
	main := b.packageDir()
	if b.isLibrary() {
		main = path.Join(main, mainPackage)
	}
	argv := []string{"go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./" + main}
	result, err := b.workspace.Run(ctx, workspace.Command{Dir: b.moduleDir, Argv: argv, Use: workspace.Building})
	switch {
	case err != nil || result.OK():
		return err
	case lacksModule.MatchString(result.Output):
		return protocol.BuildError(result, protocol.MissingDependency)
	}
	return protocol.BuildError(result, protocol.BrokenSource)
}
