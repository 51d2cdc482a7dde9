package compare

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
	"vouch/shell/bug"
)

// ownFault matches why a script does not load, if that is in its text and not in its surroundings.
var ownFault = regexp.MustCompile(`\b(Syntax|Indentation|Tab|Name)Error|\[ERROR\]`)

// CheckOriginal builds the original by itself, and runs the cases that say what
// they want. It is unverified if what stops it may not be its own fault.
func CheckOriginal(ctx context.Context, r Request) (record.Check, error) {
	r.Other, r.Progress = r.Original, func(string) {}
	modes, err := r.modes()
	if err != nil {
		return record.Check{}, err
	}
	x := &comparison{Request: &r}
	s, err := x.open(ctx, r.Original, modes[0], true)
	if s != nil {
		defer s.Release()
		defer s.stop()
	}
	if b, ok := errors.AsType[*brokenError](err); ok {
		verdict := record.Failed
		if isScript := s.language.Program == "python3" || s.language.Program == "node"; check.LacksPackage.MatchString(b.log) || isScript && !ownFault.MatchString(b.log) {
			verdict = record.Unverified
		}
		return brokenResult(record.Build, verdict, "it does not build or load", b).Check, nil
	} else if err != nil {
		return record.Check{}, err
	}
	for _, c := range r.Cases {
		var wrong string
		err := bug.Catch(func() (err error) {
			wrong, err = s.checkCase(ctx, c, r.Functions)
			return err
		})
		switch {
		case errors.As(err, new(*bug.Error)):
			s.stop() // the comparison runs this case too, and reports the bug for its function alone
		case err != nil:
			return record.Check{}, err
		case wrong != "":
			return record.Check{Name: record.Test, Verdict: record.Failed, Summary: wrong}, nil
		}
	}
	return record.Check{Name: record.Build, Verdict: record.Passed, Summary: "it builds and loads"}, nil
}

// checkCase says how the side's result is not what c wants, or returns "".
func (s *side) checkCase(ctx context.Context, c Case, functions []string) (string, error) {
	in, fits := c.stdin, c.IsProgram() == s.program
	if !c.IsProgram() {
		bound, err := c.bind(&s.api, s.api.only(functions))
		in, fits = bound, fits && err == nil
	}
	// The comparison reports a case that does not fit.
	if !fits || c.want.Is(value.Absent) {
		return "", nil
	}
	got, err := s.run(ctx, in.padded(), full, fullTimeout)
	if err != nil {
		return "", err
	}
	return c.unmet(in, got), nil
}

// unmet says how the original's result is not what the case wants, or returns "".
func (c Case) unmet(in input, r result) string {
	got, ok := errorValue(r.fault), false
	switch n := len(r.outcomes); {
	case c.want.Is(value.Absent):
		return ""
	case r.fault != "":
	case in.isProgram():
		got, ok = value.OfString(r.printed), sameOutput(c.want.Text, r.printed) || !c.want.Is(value.String) && sameOutput(c.want.String(), r.printed)
	default:
		// Of a sequence, it is the last result or the list of those after the constructor's.
		var all []value.Value
		for _, o := range r.outcomes[min(1, n-1):] {
			got, _ = o.told()
			all = append(all, got)
		}
		last := r.outcomes[n-1]
		ok = last.Error != "" && !c.want.Field("error").Is(value.Absent) || n > 1 && value.Equal(value.OfList(all...), c.want) ||
			slices.ContainsFunc(last.readings(), func(v value.Value) bool { return last.Error == "" && value.Equal(v, c.want) })
	}
	if ok {
		return ""
	}
	return fmt.Sprintf("the original itself gives %s on %s, where line %d of the cases wants %s", said(got), in, c.Line, said(c.want))
}

// only returns the name of the one function that is compared, for the cases that name none.
func (a *api) only(functions []string) string {
	if wanted := a.wanted(functions...); len(wanted) == 1 {
		return wanted[0].Name
	}
	return ""
}
