package compare

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
	"vouch/shell"
	"vouch/shell/sandbox"
)

// recordingTime bounds the project's tests. What they called until then is used.
const recordingTime = 30 * time.Second

// recorded returns the calls that the project's own tests make of the side's file.
func (s *side) recorded(ctx context.Context, tests []string, progress func(string)) ([]Case, error) {
	record := map[*check.Language]func(*side, *check.Site, []string) (sandbox.Command, error){
		check.Python: (*side).recordPython, check.JavaScript: (*side).recordNode, check.TypeScript: (*side).recordNode,
	}[s.language]
	// Doctests are worth a process only if they hold more than calls with literals.
	unread := s.language == check.Python && strings.Count(s.source, ">>> ") > len(examplesIn(s.source, &s.api))
	if record == nil || len(tests) == 0 && !unread {
		return nil, nil
	}
	if len(tests) > 0 {
		progress("recording the calls that the project's tests make")
	}
	site, err := s.Open(ctx, s.Snapshot)
	if err != nil {
		return nil, err
	}
	defer site.Release()
	command, err := record(s, site, tests)
	if err != nil {
		return nil, err
	}
	spec := site.Spec(check.Running)
	spec.Env = append(spec.Env, "PYTHONHASHSEED=0")
	// Tests that fail have made their calls all the same.
	if _, err := shell.Run(ctx, s.Backend, spec, command, min(recordingTime, s.Timeout())); err != nil {
		return nil, err
	}
	return readRecording(site.Take("recording")), nil
}

func (s *side) recordPython(site *check.Site, tests []string) (sandbox.Command, error) {
	argv := []string{"python3", path.Join(site.Scratch, "vouch_record.py"), s.file, path.Join(site.Scratch, "recording")}
	for _, test := range tests {
		if strings.Contains(path.Base(test), "test") && path.Base(test) != "conftest.py" {
			argv = append(argv, "./"+test)
		}
	}
	return sandbox.Command{Argv: argv}, putPythonDriver(site)
}

// recordNode gives the file an ending that swaps its functions for watched
// ones, which works under any module system and test runner.
func (s *side) recordNode(site *check.Site, tests []string) (sandbox.Command, error) {
	source, names := swappable(s.source)
	source += "\n;"
	for _, name := range names {
		source += fmt.Sprintf("// @ts-ignore\nif (typeof %s === 'function') %[1]s = process.vouchRecord.wrap(%[1]q, %[1]s);\n", name)
	}
	if !moduleSyntax.MatchString(codeOf(s.source)) {
		source += fmt.Sprintf("// @ts-ignore\nif (typeof module === 'object') process.vouchRecord.wrapExports(module, %q);\n", strings.TrimSuffix(path.Base(s.file), path.Ext(s.file)))
	}
	var err error
	if site.Snapshot, err = s.Project.Store.Write(site.Snapshot, s.file, []byte(source)); err != nil {
		return sandbox.Command{}, err
	}
	dir, _ := check.Nearest(s.Snapshot, s.file, "package.json")
	manifest := s.Text(path.Join(dir, "package.json"))
	script := `for test; do node "$test"; done`
	for _, runner := range [][2]string{{"vitest", "vitest run"}, {"jest", "jest --runInBand --coverage=false"}, {"mocha", "mocha --exit"}} {
		if strings.Contains(manifest, `"`+runner[0]) {
			script = fmt.Sprintf(`cd %s; if [ -x node_modules/.bin/%s ]; then node_modules/.bin/%s "$@"; else %s; fi`, shell.Quote(site.Path(dir)), runner[0], runner[1], script)
		}
	}
	argv := []string{"env", "VOUCH_RECORD=" + path.Join(site.Scratch, "recording"), fmt.Sprintf("NODE_OPTIONS=--require %q", path.Join(site.Scratch, "record.js")), "sh", "-c", script, "sh"}
	for _, test := range tests {
		// Node by itself cannot run TypeScript.
		if check.LanguageOf(test) == check.TypeScript && !strings.Contains(script, "node_modules") {
			code, _, _ := bundle(site, test, site.Text(test)) // a test that does not compile records nothing
			test += ".cjs"
			err = site.Root.WriteFile(test, []byte(code), 0o644)
		}
		argv = append(argv, site.Path(test))
	}
	if err == nil {
		err = site.Root.WriteFile(s.file, []byte(source), 0o644)
	}
	if err == nil {
		err = putNodeDriver(site)
	}
	return sandbox.Command{Argv: argv}, err
}

// maxSequence bounds the calls that are kept of one object.
const maxSequence = 40

// readRecording returns a case for each distinct call of a function, and for each object.
func readRecording(recording []byte) (cases []Case) {
	objects, seen := map[int64]int{}, map[string]bool{}
	for line := range bytes.Lines(recording) {
		var m struct {
			Name              string
			New               bool
			Object            int64
			Positional, Named value.Value
		}
		if json.Unmarshal(line, &m) != nil || m.Object == 0 && seen[string(line)] {
			continue
		}
		seen[string(line)] = true
		step := namedCall{m.Name, m.New, m.Positional.Items, m.Named}
		i, known := objects[m.Object]
		switch {
		case value.OfList(m.Positional, m.Named).Contains(func(v value.Value) bool { return v.Is(value.Opaque) }):
			delete(objects, m.Object) // without this call, the rest would be out of place
		case m.Object == 0 || m.New:
			objects[m.Object], cases = len(cases), append(cases, Case{calls: []namedCall{step}})
		case known && len(cases[i].calls) < maxSequence:
			cases[i].calls = append(cases[i].calls, step)
		}
	}
	return slices.Clip(cases)
}
