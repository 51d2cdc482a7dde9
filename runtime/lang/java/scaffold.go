package java

// This file adds the libraries that a model has named to a build file.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// libraryLine matches a line of the model's list. None of its characters needs escaping in XML or in Gradle.
var libraryLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*([\w.-]+):([\w.-]+):(\d[\w.-]*)\s*$`)
})

func parseLibraries(list string) []artifact {
	var libraries []artifact
	for _, match := range libraryLine().FindAllStringSubmatch(list, -1) {
		libraries = append(libraries, artifact{group: match[1], name: match[2], version: match[3]})
	}
	return libraries
}

// buildFileIn returns the path of the build file in a folder, or "".
func buildFileIn(files workspace.Files, dir string) string {
	for _, name := range buildFiles {
		if file := path.Join(dir, name); files.Has(file) {
			return file
		}
	}
	return ""
}

// newPOM returns a template of a pom.xml with the name of its artifact filled in.
func newPOM(templateName, artifactName string) string {
	return strings.ReplaceAll(template(templateName), "NAME", artifactName)
}

// packagePOM returns the pom.xml of a new project. Its package's last name is the artifact, and the rest the group.
func packagePOM(pkg string) string {
	last := strings.LastIndexByte(pkg, '.')
	text := newPOM("package-pom.xml", pkg[last+1:])
	if last < 0 {
		return text
	}
	return strings.Replace(text, "<groupId>example<", "<groupId>"+pkg[:last]+"<", 1)
}

// scaffold returns the build file of a translation with the libraries in list, or nothing if it has them all.
// So a translation outside a module gets a build file only if it uses a library.
func scaffold(files workspace.Files, translation, list string) map[string]string {
	file := path.Join(path.Dir(translation), pomFile)
	text := newPOM("file-pom.xml", strings.ToLower(lang.BaseStem(translation)))
	if module, ok := files.Nearest(translation, buildFiles...); ok {
		file = buildFileIn(files, module)
		text = files.Text(file)
	}
	add := addToGradle
	if path.Base(file) == pomFile {
		add = addToPOM
	}
	if edited := add(text, parseLibraries(list)); edited != text {
		return map[string]string{file: edited}
	}
	return nil
}

func addToPOM(text string, libraries []artifact) string {
	project := parsePOM(text)
	for _, present := range project.dependencies() {
		libraries = slices.DeleteFunc(libraries, func(library artifact) bool { return library.name == present.name })
	}
	if len(libraries) == 0 {
		return text
	}
	return project.withDependencies(libraries)
}

// addToGradle appends a block, which Groovy and Kotlin read alike. A script
// is a program, so any mention of a library is taken to mean that it has it.
func addToGradle(script string, libraries []artifact) string {
	entries := ""
	for _, library := range libraries {
		if !strings.Contains(script, library.name) {
			entries += fmt.Sprintf("    implementation(\"%s:%s\")\n", library.id(), library.version)
		}
	}
	if entries == "" {
		return script
	}
	return script + "\ndependencies {\n" + entries + "}\n"
}
