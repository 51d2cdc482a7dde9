package java

// This file finds out which JUnit a module has, and gives a file of tests the imports and helpers that go with that.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

// A framework is what runs a module's tests.
type framework struct {
	// annotations and assertions are the package of @Test and the class of assertEquals. Without JUnit there are none.
	annotations, assertions string
	// hasTables says that it has parameterized tests, and lacksThrows that it has no assertThrows.
	hasTables, lacksThrows bool
}

var (
	junit4 = framework{annotations: "org.junit", assertions: "org.junit.Assert"}
	junit5 = framework{annotations: "org.junit.jupiter.api", assertions: "org.junit.jupiter.api.Assertions"}
)

func (f framework) isJUnit() bool {
	return f.annotations != ""
}

// hasParameterizedTests matches the libraries that hold or bring junit-jupiter-params.
var hasParameterizedTests = regexp.MustCompile(`junit-jupiter(-params)?([^\w-]|$)|libs\.junit\.jupiter\b[^.]`)

// frameworkOf returns the JUnit that a file's module uses, if any.
func frameworkOf(files workspace.Files, file string) framework {
	module, ok := files.Nearest(file, buildFiles...)
	if !ok {
		return framework{}
	}
	buildFile := buildFileIn(files, module)
	libraries := files.Text(buildFile)
	if path.Base(buildFile) == pomFile {
		libraries = ""
		for _, dependency := range readPOM(files, module).allDependencies() {
			libraries += dependency.id() + ":" + dependency.version + "\n"
		}
	}
	var found framework
	switch {
	case strings.Contains(libraries, "jupiter"):
		found = junit5
		found.hasTables = hasParameterizedTests.MatchString(libraries)
	case strings.Contains(libraries, "junit"):
		found = junit4
		found.lacksThrows = !strings.Contains(libraries, "junit:4.13")
	}
	return found
}

// helpersFor returns the helpers that a file needs, and that neither it nor its framework has.
func (f framework) helpersFor(source string) []string {
	code := parse(source)
	present := memberNames(source)
	helpers := parse(template("test-helpers.txt"))
	var needed []string
	for _, helper := range helpers.members() {
		caller := helper.name
		if helper.name == "Executable" {
			caller = "assertThrows"
		}
		if code.mentions(caller, "(") && !present[helper.name] && !f.provides(caller) {
			needed = append(needed, helpers.textOf(helper))
		}
	}
	return needed
}

// provides reports whether a name is one of the framework's assertions that the tests may use.
func (f framework) provides(name string) bool {
	switch name {
	case "assertEquals", "assertArrayEquals", "assertTrue", "assertFalse", "assertNull":
		return f.isJUnit()
	case "assertThrows":
		return f.isJUnit() && !f.lacksThrows
	}
	return false
}

// tableImports holds what a parameterized test needs, by the word that shows that it is used.
var tableImports = map[string]importSpec{
	"ParameterizedTest": "org.junit.jupiter.params.ParameterizedTest",
	"MethodSource":      "org.junit.jupiter.params.provider.MethodSource",
	"Arguments":         "org.junit.jupiter.params.provider.Arguments",
}

// withImports adds the imports that a file of tests lacks. The static ones come first, as is usual.
func (f framework) withImports(code string, declared []string) string {
	parsed := parse(code)
	present := memberNames(code)
	var static, plain []importSpec
	for word := range parsed.undeclaredWords() {
		switch {
		case f.provides(word) && !present[word]:
			static = append(static, importSpec("static "+f.assertions+"."+word))
		case word == "Test" && f.isJUnit():
			plain = append(plain, importSpec(f.annotations+".Test"))
		case tableImports[word] != "" && parsed.mentions("@", "MethodSource"):
			plain = append(plain, tableImports[word])
		}
	}
	if parsed.mentions("@", "MethodSource") {
		static = append(static, "static "+tableImports["Arguments"]+".arguments")
	}
	// A file that has imports of its own keeps them, even for the same names.
	imported := parsed.imports()
	isImported := func(spec importSpec) bool {
		hasItsName := func(other importSpec) bool { return other.simpleName() == spec.simpleName() }
		return slices.ContainsFunc(imported, hasItsName)
	}
	static = slices.DeleteFunc(static, isImported)
	plain = slices.DeleteFunc(plain, isImported)
	if imported != nil || static == nil {
		return addImports(code, slices.Concat(static, plain), declared)
	}
	code = addImports(code, plain, declared)
	slices.Sort(static)
	header := packageLine(parsed.packageName())
	if !strings.HasPrefix(code, header) {
		return addImports(code, static, declared)
	}
	return fmt.Sprintf("%s%s\n%s", header, importLines(static), code[len(header):])
}
