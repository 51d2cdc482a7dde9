package node

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

// expectMissing demands what would be offered for a file, and then "NAME in PATH" for each name of the project's own.
func expectMissing(t *testing.T, project files, file, want string) {
	t.Helper()
	need, err := missing(t.Context(), langtest.Workspace(t, project), file)
	check(t, err)
	found := need.Names
	for _, own := range need.Own {
		found = append(found, own.Name+" in "+own.Path)
	}
	expect(t, strings.Join(found, "; "), want)
}

func TestOwnNamesAreNotOffered(t *testing.T) {
	t.Parallel()
	source := ""
	for _, name := range []string{"@acme/ui/button", "@app/db", "helpers/x", "linked", "left-pad", "react", "config"} {
		source += "require('" + name + "');\n"
	}
	project := files{
		"api/m.js": source,

		"api/package.json": `{"dependencies": {"@acme/ui": "^1.0.0", "linked": "file:../l", "react": "^18"}}`,

		"package.json":                       `{"devDependencies": {"left-pad": "1.3.0"}}`,
		"ui/package.json":                    `{"name": "@acme/ui"}`,
		"test/fixtures/a/package.json":       `{"name": "left-pad"}`,
		"api/src/helpers/x.ts":               "",
		"api/src/elsewhere/config/index.tsx": "",
		"api/tsconfig.json": `{"compilerOptions": { // aliases, and not "baseUrl": "src/elsewhere"
			"baseUrl": "src", "paths": {"@app/*": ["app/*"], "react": ["../types/react"], "*": ["types/*"],}}}`,
	}
	expectMissing(t, project, "api/m.js", "config; left-pad@1.3.0; react@^18; @acme/ui in ui/package.json; "+
		"@app/db in api/tsconfig.json; helpers in api/tsconfig.json; linked in api/package.json")
}

func TestOnlyPackagesNeededToLoadAreMissing(t *testing.T) {
	t.Parallel()
	expectMissing(t, files{
		"a.ts": `import type { T } from "only-types"; import table from "acme-table"; import "./b.js";
			import "node:fs"; import "path"; import "installed"; import("on-demand"); // require("in-comment")`,
		"b.ts":                            `export * from "acme-beyond/deep"; import "./a";`,
		"node_modules/installed/index.js": "",
		"package.json":                    `{"dependencies": {"acme-table": "github:someone/table"}}`,
	}, "a.ts", "acme-beyond; acme-table")
}

func TestTestCommandFollowsTheScript(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ script, changed, want string }{
		{"", "a.js", "node --test ./a.test.js"},
		{"echo no test specified", "untested.js", "true"},
		{"mocha", "a.js", "npm test --"},
		{"jest --ci", "a.js", "npm test -- --verbose --passWithNoTests --findRelatedTests ./a.js"},
		{"jest && tsc", "a.js", "npm test --"},
		{"jest", "package.json", "npm test --"},
		{"vitest", "a.js", "npx vitest related --run --reporter=verbose --passWithNoTests ./a.js"},
	} {
		w := langtest.Workspace(t, files{
			"package.json": fmt.Sprintf(`{"scripts": {"test": %q}}`, row.script),
			"a.js":         "",
			"a.test.js":    "require('./a');",
			"untested.js":  "",
		})
		expect(t, strings.Join(testCommand(w, lang.Unit{Dir: ".", Files: []string{row.changed}}), " "), row.want)
	}
}

func TestProbesParseAndTestAChange(t *testing.T) {
	t.Parallel()
	project := files{
		"a.test.js": "require('node:test')('one', () => require('node:assert').equal(require('./a').one(), 1));\n",
	}
	for _, row := range []struct{ source, want string }{
		{"exports.one = () => 1;", "node --check true []; node --test true []"},
		{"exports.one = () => 2;", "node --check true []; node --test false [one]"},
		{"exports.one = (;", "node --check false []; node --test false [one]"},
	} {
		changed := maps.Clone(project)
		changed["a.js"] = row.source
		w := langtest.Workspace(t, changed)
		var got []string
		for _, probe := range JavaScript.Toolchain.Probes(w, lang.Unit{Files: []string{"a.js"}}) {
			outcome, err := probe.Run(t.Context(), w)
			check(t, err)
			got = append(got, fmt.Sprint(probe.Label, " ", outcome.OK(), " ", outcome.Failed()))
		}
		expect(t, strings.Join(got, "; "), row.want)
	}
}

func TestESLintsReportGivesALineForEachFinding(t *testing.T) {
	const report = `[{"filePath": "/w/src/a.js", "messages": [` +
		`{"ruleId": "no-undef", "severity": 2, "message": "'x' is not defined.", "line": 3, "column": 7}, ` +
		`{"ruleId": null, "severity": 1, "message": "Two\nlines", "line": 4, "column": 1}]}]` + "\n"
	const want = "a.js:3:7: error 'x' is not defined no-undef\na.js:4:1: warning Two lines\n"
	expect(t, eslintFindings(report), want)
	expect(t, eslintFindings("printed by the settings\n"+report), want)
	expect(t, eslintFindings("no report\n"), "no report\n")
}

func TestStartScriptIsTheEntryPoint(t *testing.T) {
	project := langtest.Files(files{"package.json": `{"scripts": {"start": "node ."}}`})
	expect(t, startCommand(project, "package.json"), "npm start")
	expect(t, startCommand(project.With("package.json", `{"keywords": ["start"]}`), "package.json"), "")
}
