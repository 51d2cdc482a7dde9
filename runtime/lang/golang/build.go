package golang

// This file builds one side of a comparison. The driver's sources become a package of the side's own module.
// To call functions, a generated registry joins each of the side's packages, where it can reach unexported names,
// and hands them to the driver from an init function. A program or a service keeps its own main.

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/golang/instrument"
	"vouch/runtime/workspace"
)

//go:embed driver/*.go
var driverSources embed.FS

// programSources are the files of the driver that a program or a service needs.
// The others would only slow its build and its start.
var programSources = []string{
	"clock.go", "crash.go", "host.go", "messages.go", "meter.go", "operands.go", "probes.go", "system.go", "timers.go",
	"uses.go",
}

// sourcesOnlyFor holds the files of the driver that nothing but a side in one mode may have.
var sourcesOnlyFor = map[string]lang.Mode{
	"program.go":   lang.RunProgram,
	"service.go":   lang.Serve,
	"listeners.go": lang.Serve,
}

// transportSource is the file of the driver that is added only where the side can send HTTP requests.
const transportSource = "transport.go"

// serviceStart is added to the driver of a service. As one of the driver's own sources, it would run in its tests.
const serviceStart = "package driver\n\nfunc init() { StartService() }\n"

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
	// bridgePackage begins the name of a package through which that program imports an internal one.
	bridgePackage = "vouchbridge"
	// looseModule is the module for a side that is in none.
	looseModule = "vouchside"
	// guardImport is the name by which the file with a program's main function imports the driver.
	guardImport = "vouchguard"
	// executable is what is built, in the scratch folder.
	executable = "program"
)

// quickSteps is how many branches an input may take that is not known to be worth more. They take 5 to 10 ms.
const quickSteps = 400_000

var crashLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(panic: .*|fatal error: .*)`)
})

func start(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	offered, err := newOffer(w.Files, side)
	if err != nil {
		return nil, err
	}
	b := newSideBuilder(w, side, offered)
	if err := b.layOut(); err != nil {
		return nil, err
	}
	if err := b.dropUnusedRequirements(ctx); err != nil {
		return nil, err
	}
	sites, err := b.build(ctx)
	if err != nil {
		return nil, err
	}
	launch := protocol.Launch{
		Argv:      []string{w.Scratch(executable)},
		Sites:     sites,
		Without:   side.Without,
		PerInput:  side.Mode == lang.RunProgram,
		Serves:    side.Mode == lang.Serve,
		CrashLine: crashLine(),
	}
	if side.IsMeasured {
		launch.QuickSteps = quickSteps
	}
	return protocol.Start(ctx, w, launch)
}

// A sideBuilder turns a workspace into the source of one executable.
type sideBuilder struct {
	workspace *workspace.Workspace
	side      lang.Side
	offer     offer
	// file is the first that is offered.
	file parsedFile
	// siblings are the other files that are compiled with it.
	siblings []parsedFile

	dir        string // of the file
	hasModule  bool
	moduleDir  string
	modulePath string

	packages *packageSet
	// catalog is made when it is first needed.
	catalog *catalog

	// rewritten are the files that the last build has instrumented.
	rewritten []string
}

func newSideBuilder(w *workspace.Workspace, side lang.Side, offered offer) *sideBuilder {
	file := offered.files[0]
	b := &sideBuilder{workspace: w, side: side, offer: offered, file: file, dir: path.Dir(file.path)}
	b.moduleDir, b.hasModule = w.Nearest(file.path, manifest)
	beside := offered.in(b.dir)[1:]
	if b.hasModule {
		b.siblings = withOthers(beside, builtSiblings(w.Files, file))
		b.modulePath = modulePath(w.Files, b.moduleDir)
	} else {
		b.siblings = neededSiblings(w.Files, file, beside...)
		sources := slices.Concat(offered.files, b.siblings)
		b.moduleDir, b.modulePath = impliedModule(w.Files, commonDir(offered.dirs()), sources)
	}
	b.modulePath = cmp.Or(b.modulePath, looseModule)
	b.packages = b.usedPackages()
	return b
}

// commonDir returns the innermost folder that holds some others.
func commonDir(dirs []string) string {
	common := dirs[0]
	for _, dir := range dirs {
		for common != "." && !strings.HasPrefix(dir+"/", common+"/") {
			common = path.Dir(common)
		}
	}
	return common
}

// ownFiles returns those of the side's own package.
func (b *sideBuilder) ownFiles() []parsedFile {
	return append([]parsedFile{b.file}, b.siblings...)
}

// packageDir returns the side's folder, relative to its module.
func (b *sideBuilder) packageDir() string {
	dir, _ := workspace.Within(b.moduleDir, b.dir)
	return dir
}

// importPathOf returns that of the package in one of the module's folders.
func (b *sideBuilder) importPathOf(dir string) string {
	below, _ := workspace.Within(b.moduleDir, dir)
	return path.Join(b.modulePath, below)
}

func (b *sideBuilder) packagePath() string {
	return b.importPathOf(b.dir)
}

func (b *sideBuilder) driverPath() string {
	return path.Join(b.modulePath, driverPackage)
}

func (b *sideBuilder) isLibrary() bool {
	return !b.file.isProgram()
}

// layOut makes the changes to the workspace that do not depend on how the side is instrumented.
func (b *sideBuilder) layOut() error {
	for _, file := range b.unwantedFiles() {
		if err := b.workspace.Remove(file); err != nil {
			return err
		}
	}
	return b.write(b.generatedFiles())
}

func (b *sideBuilder) write(files map[string]string) error {
	for file, text := range files {
		if err := b.workspace.WriteFile(file, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// unwantedFiles returns the sources in the side's folder that must not be compiled. Its own file is one.
func (b *sideBuilder) unwantedFiles() []string {
	unwanted := slices.DeleteFunc(neighbours(b.workspace.Files, b.file.path), func(file string) bool {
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
	if b.isLibrary() && b.side.Mode != lang.CallFunctions {
		const template = "package main\n\nimport _ %q\n\nfunc main() {}\n"
		files[path.Join(b.dir, mainPackage, "main.go")] = fmt.Sprintf(template, b.packagePath())
	}
	if !b.hasModule {
		maps.Copy(files, newManifest(b.workspace.Host, b.moduleDir, b.modulePath))
	}
	return files
}

func (b *sideBuilder) driverFiles() map[string]string {
	files := map[string]string{}
	for name, source := range lang.ReadFiles(driverSources, "driver") {
		if needsSource(b.side.Mode, name) {
			files[path.Join(b.moduleDir, driverPackage, name)] = string(source)
		}
	}
	if b.side.Mode == lang.Serve {
		files[path.Join(b.moduleDir, driverPackage, "start.go")] = serviceStart
	}
	return files
}

// needsSource reports whether every side in a mode needs a file of the driver.
func needsSource(mode lang.Mode, name string) bool {
	if only, isRestricted := sourcesOnlyFor[name]; isRestricted {
		return mode == only
	}
	if mode == lang.CallFunctions {
		return name != transportSource
	}
	return slices.Contains(programSources, name)
}

// build makes the executable, and returns its sites.
func (b *sideBuilder) build(ctx context.Context) ([]protocol.Site, error) {
	if !b.side.IsMeasured {
		return nil, b.compile(ctx, instrument.Result{}, nil)
	}
	packages := b.packages
	exports, err := packages.exports(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.interceptHTTP(ctx); err != nil {
		return nil, err
	}
	program := instrument.Check(packages.inBuildOrder(), b.languageVersion(), exports)
	// Probes can hide an error, such as a constant index that is out of range.
	if program.HasErrors {
		if err := b.compile(ctx, instrument.Result{}, nil); err != nil {
			return nil, err
		}
	}
	var rejection error
	for _, level := range b.levels() {
		measured := program.Rewrite(instrument.Options{
			Level:        level,
			DriverPath:   b.driverPath(),
			MeasuresInit: b.side.Mode != lang.CallFunctions,
		})
		if len(measured.Sites) > instrument.MaxSites {
			continue
		}
		err := b.compile(ctx, measured, packages.languageFlags())
		if _, isRejected := errors.AsType[*protocol.LoadError](err); !isRejected {
			return measured.Sites, err
		}
		rejection = err
	}
	// Plain code has the better message. It is not run even if it compiles, since it would use the world unseen.
	return nil, cmp.Or(b.compile(ctx, instrument.Result{}, nil), rejection)
}

// interceptHTTP has the driver hand the side's HTTP requests to the host, if it can send any.
func (b *sideBuilder) interceptHTTP(ctx context.Context) error {
	canSend, err := b.packages.needs(ctx, "net/http")
	if err != nil || !canSend {
		return err
	}
	source := lang.ReadFiles(driverSources, "driver")[transportSource]
	return b.workspace.WriteFile(path.Join(b.moduleDir, driverPackage, transportSource), source)
}

// levels returns how much to instrument, and then what to fall back on if the compiler rejects that.
func (b *sideBuilder) levels() []instrument.Level {
	if b.side.HasMutants {
		return []instrument.Level{instrument.Mutants, instrument.Branches, instrument.World}
	}
	return []instrument.Level{instrument.Comparisons, instrument.Branches, instrument.World}
}

// sources returns the project's files that have to be written for a build. Those that measured lacks are plain.
func (b *sideBuilder) sources(measured instrument.Result) map[string]string {
	files := map[string]string{}
	for _, file := range b.rewritten {
		files[file] = b.workspace.Text(file)
	}
	files[b.file.path] = b.file.source
	maps.Copy(files, measured.Sources)
	if b.side.Mode == lang.CallFunctions {
		maps.Copy(files, b.registries(measured.HasState))
	} else {
		for _, file := range b.ownFiles() {
			if file.mainFunction() != nil {
				files[file.path] = withGuard(cmp.Or(files[file.path], file.source), b.driverPath())
			}
		}
	}
	// The compiler's messages name the file as the user does.
	directive := "//line " + strings.ReplaceAll(path.Base(b.file.path), "\n", "") + ":1:1\n"
	own := files[b.file.path]
	delete(files, b.file.path)
	files[path.Join(b.dir, sideFile)] = directive + own
	return files
}

// withGuard returns a source whose main function defers the driver's guard. Every line keeps its number.
func withGuard(source, driverPath string) string {
	file, _ := parse("", source) // the compiler reports what does not parse
	main := file.mainFunction()
	if main == nil || main.Body == nil {
		return source
	}
	header := file.offset(file.Name.End())
	body := file.offset(main.Body.Lbrace) + 1
	return source[:header] + fmt.Sprintf("; import %s %q", guardImport, driverPath) +
		source[header:body] + "defer " + guardImport + ".GuardMain();" + source[body:]
}

// compile builds the executable with the sources that have been instrumented, which may be none.
func (b *sideBuilder) compile(ctx context.Context, measured instrument.Result, flags []string) error {
	if err := b.write(b.sources(measured)); err != nil {
		return err
	}
	b.rewritten = slices.Collect(maps.Keys(measured.Sources))
	main := b.packageDir()
	if b.isLibrary() {
		main = path.Join(main, mainPackage)
	}
	argv := []string{"go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.workspace.Scratch(executable)}
	argv = slices.Concat(argv, flags, []string{"./" + main})
	result, err := b.workspace.Run(ctx, workspace.Command{Dir: b.moduleDir, Argv: argv, Use: workspace.Building})
	switch {
	case err != nil || result.OK():
		return err
	case lacksModule.MatchString(result.Output):
		return protocol.BuildError(result, protocol.MissingDependency)
	}
	return protocol.BuildError(result, protocol.BrokenSource)
}
