package golang

// This file finds what package instrument needs to measure a side: the project's packages that the
// side uses, and the compiler's export data for the other packages that those import.

import (
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/version"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"vouch/runtime/lang/golang/instrument"
	"vouch/runtime/workspace"
)

// maxMeasuredBytes bounds the source that is instrumented, because probes slow the build. The
// packages that are nearest to the side come first, and the side's own file is always measured.
const maxMeasuredBytes = 512 << 10

// probeVersion is the version of the language that probes need. No program of an older one means otherwise in it.
const probeVersion = "go1.21"

// A packageSet is the part of a module that a side is built from.
type packageSet struct {
	builder *sideBuilder
	// files holds those of each of the module's packages, by import path.
	files map[string][]parsedFile
	// nearestFirst lists those packages by their distance from the side's.
	nearestFirst []string
	// foreign holds the import paths of the standard library and of dependencies.
	foreign set
}

func (b *sideBuilder) usedPackages() *packageSet {
	own := b.packagePath()
	s := &packageSet{
		builder:      b,
		files:        map[string][]parsedFile{own: b.ownFiles()},
		nearestFirst: []string{own},
		foreign:      set{},
	}
	for _, dir := range b.offer.dirs() {
		s.add(b.importPathOf(dir))
	}
	for i := 0; i < len(s.nearestFirst); i++ {
		for _, file := range s.files[s.nearestFirst[i]] {
			for _, imported := range file.importPaths() {
				s.add(imported)
			}
		}
	}
	return s
}

func (s *packageSet) add(importPath string) {
	if s.files[importPath] != nil || s.foreign[importPath] || importPath == "C" || importPath == "unsafe" {
		return
	}
	if files := s.builder.filesOf(importPath); files != nil {
		s.files[importPath] = files
		s.nearestFirst = append(s.nearestFirst, importPath)
	} else {
		s.foreign[importPath] = true
	}
}

// filesOf returns the files that are built of a package, or nil if that is not in the side's module.
func (b *sideBuilder) filesOf(importPath string) []parsedFile {
	below, isInModule := strings.CutPrefix(importPath+"/", b.modulePath+"/")
	if !isInModule {
		return nil
	}
	var files []parsedFile
	for _, name := range b.workspace.In(path.Join(b.moduleDir, below), extension) {
		source := b.workspace.Text(name)
		if isTestFile(name) || !isBuilt(build.Default, path.Base(name), source) {
			continue
		}
		if dir, _ := b.workspace.Nearest(name, manifest); b.hasModule && dir != b.moduleDir {
			return nil
		}
		file, _ := parse(name, source) // the compiler reports what does not parse
		files = append(files, file)
	}
	return files
}

// measuredFiles returns the paths of the files that are to be instrumented.
func (s *packageSet) measuredFiles() set {
	measured := set{s.builder.file.path: true}
	room := maxMeasuredBytes
	for _, importPath := range s.nearestFirst {
		for _, file := range s.files[importPath] {
			if len(file.source) <= room && !ast.IsGenerated(file.File) {
				measured[file.path] = true
				room -= len(file.source)
			}
		}
	}
	return measured
}

// inBuildOrder returns each package after those that it imports.
func (s *packageSet) inBuildOrder() []instrument.Package {
	measured := s.measuredFiles()
	var ordered []instrument.Package
	seen := set{}
	var visit func(importPath string)
	visit = func(importPath string) {
		if seen[importPath] || s.files[importPath] == nil {
			return
		}
		seen[importPath] = true
		pkg := instrument.Package{Path: importPath}
		for _, file := range s.files[importPath] {
			for _, imported := range file.importPaths() {
				visit(imported)
			}
			pkg.Files = append(pkg.Files, instrument.File{
				Path:       file.path,
				Source:     file.source,
				IsMeasured: measured[file.path],
			})
		}
		ordered = append(ordered, pkg)
	}
	for _, importPath := range s.nearestFirst {
		visit(importPath)
	}
	return ordered
}

// exportScript compiles the packages that follow its first argument, as the build would have to. It copies the archive
// of each to a file that is named by the first argument and the package's index, and prints the packages in that order.
const exportScript = `prefix=$1; shift; n=0
go list -e -trimpath -export -f '{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}' -- "$@" |
while read -r name archive; do cp "$archive" "$prefix$n"; echo "$name"; n=$((n+1)); done`

// exportPrefix begins the names of the archives in the scratch folder.
const exportPrefix = "export"

// exports returns the archives of the foreign packages. One that is missing or does not compile is left out.
func (s *packageSet) exports(ctx context.Context) (map[string][]byte, error) {
	if len(s.foreign) == 0 {
		return nil, nil
	}
	w := s.builder.workspace
	argv := []string{"sh", "-c", exportScript, "sh", w.Scratch(exportPrefix)}
	argv = append(argv, slices.Sorted(maps.Keys(s.foreign))...)
	out, _, err := w.Output(ctx, workspace.Command{Dir: s.builder.moduleDir, Argv: argv, Use: workspace.Building})
	archives := map[string][]byte{}
	for i, importPath := range strings.Fields(out) {
		archives[importPath] = w.Take(fmt.Sprint(exportPrefix, i))
	}
	return archives, err
}

// needs reports whether the side imports a package of the standard library or one below it, or a dependency needs it.
func (s *packageSet) needs(ctx context.Context, wanted string) (bool, error) {
	var dependencies []string
	for _, importPath := range slices.Sorted(maps.Keys(s.foreign)) {
		if isInModule(wanted, importPath) {
			return true, nil
		}
		if host, _, _ := strings.Cut(importPath, "/"); strings.Contains(host, ".") {
			dependencies = append(dependencies, importPath)
		}
	}
	if dependencies == nil {
		return false, nil
	}
	argv := append([]string{"go", "list", "-e", "-deps", "--"}, dependencies...)
	command := workspace.Command{Dir: s.builder.moduleDir, Argv: argv, Use: workspace.Building}
	out, _, err := s.builder.workspace.Output(ctx, command)
	return slices.Contains(strings.Fields(out), wanted), err
}

// languageFlags returns the arguments of go build that let the packages use probes in an old module.
func (s *packageSet) languageFlags() []string {
	if version.Compare(s.builder.languageVersion(), probeVersion) >= 0 {
		return nil
	}
	var flags []string
	for _, importPath := range s.nearestFirst {
		flags = append(flags, "-gcflags="+importPath+"=-lang="+probeVersion)
	}
	return flags
}

// languageVersion returns that of the side's module, such as "go1.22".
func (b *sideBuilder) languageVersion() string {
	const whenUnstated = "go1.16"
	text := b.workspace.Text(path.Join(b.moduleDir, manifest))
	if !b.hasModule {
		text = newManifest(b.workspace.Host, ".", looseModule)[manifest]
	}
	module, err := modfile.ParseLax(manifest, []byte(text), nil)
	if err != nil || module.Go == nil {
		return whenUnstated
	}
	return version.Lang("go" + module.Go.Version)
}
