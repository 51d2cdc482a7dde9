// Package node holds all that vouch knows of JavaScript and TypeScript. Both run on Node.js and can import
// each other, so they share one syntax, one toolchain and one driver.
package node

import "vouch/runtime/lang"

// program runs both languages.
const program = "node"

var typeScriptExtensions = []string{".ts", ".mts", ".cts", ".tsx"}

var javaScriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx"}

// JavaScript is the language of that name. Its Machine serves TypeScript too.
var JavaScript = &lang.Language{
	Name:        "javascript",
	Title:       "JavaScript",
	Extensions:  javaScriptExtensions,
	Program:     program,
	LineComment: "//",
	Traps:       traps,
	Conventions: conventions,
	ProjectName: projectName,
	Commands:    commands,
	Machine:     machine,
	Syntax:      syntax{},
	Toolchain:   toolchain,
	Driver:      driver,
}

// TypeScript is the language of that name. It must be registered together with JavaScript.
var TypeScript = &lang.Language{
	Name:        "typescript",
	Title:       "TypeScript",
	Extensions:  typeScriptExtensions,
	Program:     program,
	LineComment: "//",
	Traps:       traps,
	Conventions: conventions,
	ProjectName: projectName,
	Commands:    commands,
	Syntax:      syntax{},
	Toolchain:   toolchain,
	Driver:      driver,
}

var conventions = lang.Conventions{
	Tests:      []string{"*.test.*", "*.spec.*", "test.js"},
	Manifests:  []string{manifestName, "tsconfig.json"},
	Includes:   []string{".json"},
	Typings:    ".d.ts",
	Indexes:    []string{"index"},
	NotModules: []string{"*.d.ts", "*.config.*"},
}

var traps = []lang.Trap{
	{
		To:   []string{"go", "java"},
		Text: "Dictionaries keep their insertion order, and sorting is stable.",
	},
	{
		To: []string{"go", "java"},
		Text: "Every number is a float: `/` does not truncate. `Math.round` takes halves up. " +
			"Bit operations work on 32 bits.",
	},
	{
		To:   []string{"go", "java"},
		Text: "`sort()` with no function compares as strings. An index out of range gives `undefined`, not an error.",
	},
	{
		To:   []string{"go"},
		Text: "Strings count UTF-16 units; Go's count bytes.",
	},
}
