package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
)

// RetryAfterInstall returns the check that try gives. If that shows that a package may be missing, it installs
// what the sides lack and tries again. Looking for missing packages first would cost more than most tries.
func (r *Run) RetryAfterInstall(
	ctx context.Context, try func() (record.Check, error), sides ...*compare.Side,
) (c record.Check, installs []record.Check, err error) {
	c, err = try()
	if err != nil || c.Cause != record.MayLackPackage {
		return c, nil, err
	}
	installs, err = r.InstallMissing(ctx, sides...)
	if err == nil {
		c, err = try()
	}
	return c, installs, err
}

// InstallMissing installs the packages that the sides lack, after one approval for all of them. It returns
// a check for each install, and gives each side's snapshot the manifests and lock files that it then has.
func (r *Run) InstallMissing(ctx context.Context, sides ...*compare.Side) ([]record.Check, error) {
	needs := make([]check.Need, len(sides))
	for i, side := range sides {
		w, err := side.Host.Open(ctx, side.Snapshot)
		if err != nil {
			return nil, err
		}
		defer w.Release()
		if needs[i], err = check.Missing(ctx, w, side.File); err != nil {
			return nil, err
		}
	}
	checks := ownNameChecks(needs)
	if refusal, err := r.approveInstalls(needs); refusal != nil || err != nil {
		return append(checks, refusal...), err
	}
	for i, need := range needs {
		if len(need.Names) > 0 {
			r.Progress("installing " + need.String())
			c, err := need.Install(ctx)
			if err != nil {
				return nil, err
			}
			checks = append(checks, c)
		}
		updates, err := need.Updates(ctx)
		if err != nil {
			return nil, err
		}
		if len(updates) > 0 {
			sides[i].Snapshot = sides[i].Snapshot.With(updates...)
		}
	}
	return checks, nil
}

// ownNameChecks returns a check for each missing name that is the project's own, however many files import it.
func ownNameChecks(needs []check.Need) []record.Check {
	var checks []record.Check
	for _, need := range needs {
		for _, own := range need.OwnChecks() {
			if !slices.Contains(checks, own) {
				checks = append(checks, own)
			}
		}
	}
	return checks
}

// approveInstalls asks the user about all that needs name. It returns a check only if they refuse.
func (r *Run) approveInstalls(needs []check.Need) ([]record.Check, error) {
	var named []string
	for _, need := range needs {
		if len(need.Names) > 0 {
			named = append(named, need.String())
		}
	}
	if named == nil {
		return nil, nil
	}
	named = slices.Compact(named)
	reason := fmt.Sprintf("these packages are missing. They would come from your registries, "+
		"at most %d MiB of each kind, into vouch's cache for this project", r.Settings.Limits.InstallMiB)
	err := r.Gate().Require(approvals.New(approvals.Install, "install", strings.Join(named, "\n"), reason))
	if _, isDenied := errors.AsType[*approvals.Denied](err); isDenied {
		summary := "the user does not allow installing " + strings.Join(named, "; ")
		return []record.Check{{Name: record.Install, Verdict: record.Unverified, Summary: summary}}, nil
	}
	return nil, err
}
