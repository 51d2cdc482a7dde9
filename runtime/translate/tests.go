package translate

import (
	"context"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

//go:embed helpers
var helperFiles embed.FS

const testsHeading = "// The expected results in these tests are what %s gave."

// addTests returns tip with a file of tests, if there can be one that passes.
func (j *job) addTests(ctx context.Context, runner *check.Runner, tip shadow.Snapshot, at place, examples []compare.Example) (shadow.Snapshot, []record.Check, error) {
	// A value that has no literal is marked with a zero byte.
	examples = slices.DeleteFunc(examples, func(e compare.Example) bool { return strings.Contains(fmt.Sprint(e.Steps), "\x00") })
	file, text := j.to.tests(projectOf(j.Project, tip), at, record.Line(path.Base(j.original.File), 80), examples)
	if text == "" {
		return tip, nil, nil
	}
	j.Progress("running the tests that go with it")
	with, err := j.write(tip, map[string]string{file: text})
	if err != nil {
		return nil, nil, err
	}
	c, err := runner.TestFile(ctx, with, file)
	if err != nil {
		return nil, nil, err
	} else if c.Verdict == record.Failed {
		// The comparison has agreed on these very inputs, so the fault is in how they were spelled.
		j.Warn("no tests go with the translation, because those made for it do not pass: " + c.Log)
		return tip, nil, nil
	}
	if c.Verdict != record.Passed {
		j.Warn("no tests go with the translation, because they cannot be run: " + c.Summary)
		return tip, nil, nil
	}
	return with, []record.Check{c}, nil
}

// bySubject groups examples under names for their tests, in order.
func bySubject(examples []compare.Example) (names []string, groups map[string][]compare.Example) {
	groups = map[string][]compare.Example{}
	for _, e := range examples {
		name := "Program"
		if e.Subject != "" {
			name = camel(e.Subject)
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], e)
	}
	return names, groups
}
