package node

// This file reads package.json and tsconfig.json.

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

const manifestName = "package.json"

// A manifest is a package.json.
type manifest struct {
	Name             string
	Bin              json.RawMessage
	Scripts          map[string]string
	Dependencies     map[string]string
	DevDependencies  map[string]string
	PeerDependencies map[string]string
}

func readManifest(files workspace.Files, file string) manifest {
	var m manifest
	_ = json.Unmarshal([]byte(files.Text(file)), &m) // one that is missing or broken says nothing
	return m
}

// projectName returns that of the package in a folder, without its scope.
func projectName(files workspace.Files, dir string) string {
	name := readManifest(files, path.Join(dir, manifestName)).Name
	return name[strings.LastIndexByte(name, '/')+1:]
}

// commands returns the names in a package's "bin", by their files. A single file has the package's name.
func commands(files workspace.Files, dir string) map[string]string {
	bin := readManifest(files, path.Join(dir, manifestName)).Bin
	var only string
	named := map[string]string{}
	if json.Unmarshal(bin, &only) == nil {
		named[projectName(files, dir)] = only
	} else {
		_ = json.Unmarshal(bin, &named) // one that is missing or broken says nothing
	}
	byFile := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if file := path.Join(dir, named[name]); files.Has(file) {
			byFile[file] = cmp.Or(byFile[file], name)
		}
	}
	return byFile
}

// version returns the version of a package that the manifest asks for, or "".
func (m manifest) version(name string) string {
	return cmp.Or(m.Dependencies[name], m.DevDependencies[name], m.PeerDependencies[name])
}

// uses reports whether the manifest depends on a tool or one of its plugins, or has a script that begins with it.
func (m manifest) uses(tool string) bool {
	for _, script := range m.Scripts {
		if strings.HasPrefix(script, tool) {
			return true
		}
	}
	for _, dependencies := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies} {
		for name := range dependencies {
			if strings.HasPrefix(name, tool) {
				return true
			}
		}
	}
	return false
}

// compilerOptions are those of a tsconfig.json or a jsconfig.json that say where imports lead.
type compilerOptions struct {
	BaseURL *string
	Paths   map[string][]string
}

func readCompilerOptions(files workspace.Files, file string) compilerOptions {
	var config struct {
		CompilerOptions compilerOptions
	}
	_ = json.Unmarshal(strictJSON(files.Text(file)), &config) // the compiler reports one that is broken
	return config.CompilerOptions
}

// strictJSON returns text without the comments and trailing commas that TypeScript allows in its settings.
func strictJSON(text string) []byte {
	var strict []byte
	all, _ := scan(dialect{}, text)
	for i, t := range all {
		if isTrailingComma := t.is(",") && all.at(i+1).is("}", "]"); !isTrailingComma {
			strict = append(strict, t.text...)
		}
	}
	return strict
}
