package compare

import (
	"context"
	"errors"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/bug"
)

// CheckOriginal builds the original by itself, and runs the cases that say what
// they want. It is unverified if what stops it may not be its own fault.
func CheckOriginal(ctx context.Context, r Request) (record.Check, error) {
	r.Other = r.Original
	modes, err := r.modes()
	if err != nil {
		return record.Check{}, err
	}
	original, err := r.startOriginal(ctx, modes[0])
	if load, ok := asLoadError(err); ok {
		verdict := record.Unverified
		if load.Cause == protocol.BrokenSource {
			verdict = record.Failed
		}
		return *loadCheck(record.Build, verdict, "it does not build or load", load), nil
	}
	if err != nil {
		return record.Check{}, err
	}
	defer original.stop()
	for _, c := range r.Cases {
		if c.want.Is(value.Absent) || c.IsProgram() != (modes[0] == lang.RunProgram) {
			continue
		}
		var wrong string
		err := bug.Catch(func() (err error) {
			wrong, err = original.checkCase(ctx, c, r.Functions)
			return err
		})
		switch {
		case errors.As(err, new(*bug.Error)):
			original.Close() // the comparison runs this case too, and reports the bug for its function alone
		case err != nil:
			return record.Check{}, err
		case wrong != "":
			return record.Check{Name: record.Test, Verdict: record.Failed, Summary: wrong}, nil
		}
	}
	return record.Check{Name: record.Build, Verdict: record.Passed, Summary: "it builds and loads"}, nil
}

// checkCase says how the side's result is not what c wants, or returns "".
// It passes over a case that does not fit the side, which the comparison reports.
func (s *runningSide) checkCase(ctx context.Context, c Case, functions []string) (string, error) {
	if in, err := c.bind(s.API(), soleFunction(s.API(), functions)); err == nil {
		return s.CheckWant(ctx, c.seed(in.Padded()))
	}
	return "", nil
}
