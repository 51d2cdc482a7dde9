package translate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// minCaughtPercent is the part of the comparison's mutants below which the tests get a note.
const minCaughtPercent = 90

// addTests gives each translated file tests that are made of inputs on which the two sides have agreed.
func (v *verification) addTests(ctx context.Context) error {
	// A repair is on its way, after which the tests would be made again.
	if record.Judge(v.checks).Verdict == record.Failed {
		return nil
	}
	byFile := map[string][]lang.Example{}
	for _, e := range v.result.Examples {
		byFile[e.File] = append(byFile[e.File], e)
	}
	var shipped []lang.Example
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		at := v.basis.Place
		if v.pkg != nil {
			at = lang.Place{File: file, Package: v.to.Outline(file, v.files(v.tip).Text(file)).Package}
		}
		kept, err := v.addTestFile(ctx, at, byFile[file])
		if err != nil {
			return err
		}
		shipped = append(shipped, kept...)
	}
	if names := untested(v.result.Functions, shipped); names != nil && v.wantsTests() {
		v.notes = append(v.notes, "these agreed with the original, but got no test: "+strings.Join(names, ", "))
	}
	if caught := v.result.CaughtByExamples; len(byFile) > 0 && caught.IsBelow(minCaughtPercent) {
		const format = "the tests catch only %d of the %d mutants that the comparison caught"
		v.notes = append(v.notes, fmt.Sprintf(format, caught[0], caught[1]))
	}
	return nil
}

// wantsTests reports whether the draft is to get tests. One that the user has seen has those that it will have.
func (v *verification) wantsTests() bool {
	return !v.draft.Final && !v.draft.IsTrial && v.to.IsTarget()
}

// untested returns the names of the functions that agreed, and that no example checks.
func untested(functions []record.FunctionResult, examples []lang.Example) []string {
	isTested := map[string]bool{}
	for _, e := range examples {
		for _, name := range e.Covers {
			isTested[name] = isTested[name] || e.Asserts()
		}
	}
	var names []string
	for _, f := range functions {
		if f.State == record.Agreed && !isTested[f.Name] && f.Name != record.OtherRequests {
			names = append(names, record.OneLine(f.Name, maxNameShown))
		}
	}
	return names
}

// addTestFile adds a file of tests to the draft, if one can be made that passes. It returns the examples in that.
func (v *verification) addTestFile(
	ctx context.Context, at lang.Place, examples []lang.Example,
) ([]lang.Example, error) {
	c, err := v.tryTestFile(ctx, at, examples)
	if err != nil {
		return nil, err
	}
	// One function whose results depend on how the process was started need not cost the others their tests.
	if rest, names := withoutThoseNamed(examples, c.Log); c.Verdict == record.Failed && rest != nil && names != nil {
		examples = rest
		if c, err = v.tryTestFile(ctx, at, examples); err != nil {
			return nil, err
		}
		if c.Verdict == record.Passed {
			v.Warn("the tests made for " + strings.Join(names, ", ") + " do not pass, and are left out")
		}
	}
	switch c.Verdict {
	case record.Passed:
		return examples, nil
	case "":
	case record.Failed:
		// The comparison has agreed on these very inputs, so the fault is in how they were spelled.
		v.Warn("no tests go with the translation, because those made for it do not pass: " + c.Log)
	default:
		v.Warn("no tests go with the translation, because they cannot be run: " + c.Summary)
	}
	return nil, nil
}

// nameOfOriginal returns what the comment on a test calls the original.
func (v *verification) nameOfOriginal() string {
	name := path.Base(v.original.File)
	if v.pkg != nil {
		name = v.nameOfFolder(v.original.File)
	}
	return record.OneLine(name, maxNameShown)
}

// tryTestFile runs the tests for some examples, and keeps them if they pass. If there are none, it gives no verdict.
func (v *verification) tryTestFile(ctx context.Context, at lang.Place, examples []lang.Example) (record.Check, error) {
	file, text := v.to.Target.Tests(v.files(v.tip), at, v.nameOfOriginal(), examples)
	if text == "" {
		return record.Check{}, nil
	}
	v.Progress("running the tests that go with it")
	withTests, err := v.write(v.tip, map[string]string{file: text})
	if err != nil {
		return record.Check{}, err
	}
	c, err := check.TargetTests(ctx, v.host, withTests, file)
	if err == nil && c.Verdict == record.Passed {
		v.tip = withTests
		v.checks = append(v.checks, c)
	}
	return c, err
}

// withoutThoseNamed returns the examples whose function or class a log does not name, and the names of the others.
func withoutThoseNamed(examples []lang.Example, log string) (rest []lang.Example, names []string) {
	isNamed := map[string]bool{}
	for _, word := range lang.Words(log) {
		for part := range strings.SplitSeq(strings.TrimPrefix(word, "Test"), "_") {
			isNamed[value.Fold(part)] = true
		}
	}
	for _, e := range examples {
		class, member := e.Target()
		switch name := cmp.Or(member, class); {
		case !isNamed[value.Fold(name)]:
			rest = append(rest, e)
		case !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	return rest, names
}
