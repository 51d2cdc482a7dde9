// Package java is all that vouch knows of Java: how to read it, check it with javac, Maven or Gradle,
// run it as one side of a comparison, and place a translation in it.
package java

import (
	"embed"
	"regexp"

	"vouch/runtime/lang"
)

const (
	languageName = "java"
	extension    = ".java"
)

// Language is Java.
var Language = &lang.Language{
	Name:        languageName,
	Title:       "Java",
	Extensions:  []string{extension},
	Program:     "javac",
	LineComment: "//",
	Traps: []lang.Trap{
		{To: []string{"go"}, Text: "Strings count UTF-16 units; Go's count bytes."},
		{
			To:   []string{"go"},
			Text: "`int` has 32 bits and Go's has 64. Go has no implicit conversions between number types.",
		},
	},
	Conventions: lang.Conventions{
		Tests:      []string{"*Test.java", "*Tests.java"},
		Manifests:  buildFiles,
		NotModules: []string{moduleInfo, "package-info.java"},
	},
	Machine:    machine,
	SourceRoot: declaredRoot,
	Syntax:     syntax{},
	Toolchain:  toolchain,
	Driver:     &lang.Driver{Start: startDriver, Serves: serves, RejectsMalformedInput: true},
	Target:     target{},
}

// registered returns Language, for the functions in it. If they named it, its initialization would be a cycle.
func registered() *lang.Language {
	return lang.Named(languageName)
}

//go:embed driver/*.java templates
var embedded embed.FS

// template returns a file of the templates folder.
func template(name string) string {
	content, _ := embedded.ReadFile("templates/" + name) // it is embedded
	return string(content)
}

// serves matches the start of a server.
var serves = regexp.MustCompile(`\b(HttpServer\.create|SpringApplication\w*(\.run)?|Javalin\.create)\(`)
