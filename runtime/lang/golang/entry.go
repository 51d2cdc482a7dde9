package golang

// This file generates the code that starts the driver, once each of the side's packages has registered itself.

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// internalFolder is the name of a folder whose packages can be imported only from within its parent.
const internalFolder = "internal"

// registries returns the registry of each package, and the files that make a program of them.
func (b *sideBuilder) registries(hasState bool) map[string]string {
	if b.catalog == nil {
		b.catalog = newCatalog(b.packages)
	}
	files := map[string]string{}
	for _, pkg := range b.catalog.packages {
		files[path.Join(pkg.dir, registryFile)] = b.catalog.registrySource(pkg, b.driverPath())
	}
	var unloaded []string
	for _, u := range b.offer.unloaded {
		unloaded = append(unloaded, fmt.Sprintf("{File: %q, Log: %q}", u.File, u.Log))
	}
	serve := fmt.Sprintf("%[1]s.Serve(%[1]s.Side{HasState: %v, Unloaded: []%[1]s.Unloaded{%[3]s}})",
		driverPackage, hasState, commaList(unloaded))
	if b.isLibrary() {
		b.addMainPackage(files, serve)
		return files
	}
	// The package's own main never runs.
	own := path.Join(b.dir, registryFile)
	files[own] += "\nfunc init() { " + serve + " }\n"
	if !slices.ContainsFunc(b.ownFiles(), func(f parsedFile) bool { return f.mainFunction() != nil }) {
		files[own] += "\nfunc main() {}\n"
	}
	return files
}

// addMainPackage adds a program that imports all the offered packages, and then runs a statement.
func (b *sideBuilder) addMainPackage(files map[string]string, statement string) {
	var main strings.Builder
	fmt.Fprintf(&main, "package main\n\nimport %s %q\n", driverPackage, b.driverPath())
	for i, dir := range b.offer.dirs() {
		importPath := b.importPathOf(dir)
		// The program is within the first. Any other that is internal is reached through a package that may import it.
		for i > 0 && strings.Contains(importPath+"/", "/"+internalFolder+"/") {
			parent := importPath[:strings.LastIndex(importPath+"/", "/"+internalFolder+"/")]
			below, isInModule := strings.CutPrefix(parent, b.modulePath)
			if !isInModule {
				break
			}
			bridge := fmt.Sprint(bridgePackage, i)
			source := fmt.Sprintf("package %s\n\nimport _ %q\n", bridge, importPath)
			files[path.Join(b.moduleDir, below, bridge, bridgePackage+extension)] = source
			importPath = path.Join(parent, bridge)
		}
		fmt.Fprintf(&main, "import _ %q\n", importPath)
	}
	fmt.Fprintf(&main, "\nfunc main() { %s }\n", statement)
	files[path.Join(b.dir, mainPackage, "main.go")] = main.String()
}
