package translate

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// addTests gives each translated file tests that are made of inputs on which the two sides have agreed.
func (v *verification) addTests(ctx context.Context) error {
	// A repair is on its way, after which the tests would be made again.
	if record.Judge(v.checks).Verdict == record.Failed {
		return nil
	}
	byFile := map[string][]lang.Example{}
	for _, e := range v.result.Examples {
		if canBeWritten(e) {
			byFile[e.File] = append(byFile[e.File], e)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		at := v.basis.Place
		if v.pkg != nil {
			at = lang.Place{File: file, Package: v.pkg.Name}
		}
		if err := v.addTestFile(ctx, at, byFile[file]); err != nil {
			return err
		}
	}
	return nil
}

// canBeWritten reports whether every value of an example has a literal. A driver marks one that has none by a zero
// byte.
func canBeWritten(e lang.Example) bool {
	return !slices.ContainsFunc(e.Steps, func(s lang.Step) bool {
		return strings.Contains(strings.Join(slices.Concat(s.Arguments, s.Results), ""), "\x00")
	})
}

// addTestFile adds a file of tests to the draft, if one can be made that passes.
func (v *verification) addTestFile(ctx context.Context, at lang.Place, examples []lang.Example) error {
	const maxName = 80
	original := record.OneLine(path.Base(v.original.File), maxName)
	file, text := v.to.Target.Tests(v.files(v.tip), at, original, examples)
	if text == "" {
		return nil
	}
	v.Progress("running the tests that go with it")
	withTests, err := v.write(v.tip, map[string]string{file: text})
	if err != nil {
		return err
	}
	c, err := check.TargetTests(ctx, v.host, withTests, file)
	switch {
	case err != nil:
		return err
	case c.Verdict == record.Passed:
		v.tip = withTests
		v.checks = append(v.checks, c)
	case c.Verdict == record.Failed:
		// The comparison has agreed on these very inputs, so the fault is in how they were spelled.
		v.Warn("no tests go with the translation, because those made for it do not pass: " + c.Log)
	default:
		v.Warn("no tests go with the translation, because they cannot be run: " + c.Summary)
	}
	return nil
}
