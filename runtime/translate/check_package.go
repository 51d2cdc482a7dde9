package translate

// This file compares the translation of a whole package with its original.

import (
	"context"

	"vouch/runtime/compare"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// comparePackage compares the library or the service, and then each other command that has been translated.
func (v *verification) comparePackage(ctx context.Context, r compare.Request) (err error) {
	tools := v.pkg.tools()
	if len(tools) < len(v.pkg.parts) {
		if v.result, err = compare.Folders(ctx, r, v.basis.Maps); err != nil {
			return err
		}
		v.checks = append(v.checks, withUnused(v.result))
	}
	for _, own := range tools {
		if !v.tip[own.place.File].Exists() {
			continue // its task has failed, and says so
		}
		r.Adapter = compare.Adapter{}
		r.Original.File = own.command.entry
		r.Other.File = own.place.File
		if err := v.compareCommand(ctx, r, own.command.name); err != nil {
			return err
		}
	}
	return nil
}

// withUnused returns the check of a comparison, with a caveat for the modules that have been translated and not run.
func withUnused(result compare.Result) record.Check {
	c := result.Check
	if len(result.Unused) == 0 || c.Verdict == record.Failed {
		return c
	}
	c.Summary += "; nothing has run the translation of " + lang.JoinWords(result.Unused, "and") +
		", which translate.leave_out can exclude"
	if c.Verdict == record.Passed {
		c.Verdict = record.Caveats
	}
	return c
}

// compareCommand adds the comparison of a command to that of its package.
func (v *verification) compareCommand(ctx context.Context, r compare.Request, name string) error {
	result, err := compare.Programs(ctx, r)
	if err != nil {
		return err
	}
	result.Check.Summary = "the command " + name + ": " + result.Check.Summary
	v.checks = append(v.checks, result.Check)
	for _, w := range result.Witnesses {
		w.File = r.Other.File
		v.result.Witnesses = append(v.result.Witnesses, w)
	}
	v.result.Examples = append(v.result.Examples, result.Examples...)
	v.result.Functions = append(v.result.Functions, result.Functions...)
	v.result.Notes = append(v.result.Notes, result.Notes...)
	return nil
}
