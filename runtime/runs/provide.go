package runs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check"
	"vouch/runtime/compare"
	"vouch/runtime/record"
)

// Providing returns what try gives. If that shows that a package is missing, it
// installs what the sides lack and tries again. Looking first would cost more than most tries.
func (r *Run) Providing(ctx context.Context, try func() (record.Check, error), sides ...*compare.Side) (c record.Check, installs []record.Check, err error) {
	if c, err = try(); err != nil || !check.LacksPackage.MatchString(c.Log) {
		return c, nil, err
	} else if installs, err = r.Provide(ctx, sides...); err == nil {
		c, err = try()
	}
	return c, installs, err
}

// Provide installs the packages that the sides lack, after one approval for all
// of them. It returns a check for each install, and gives each side's snapshot
// the go.mod and go.sum that it then has.
func (r *Run) Provide(ctx context.Context, sides ...*compare.Side) (checks []record.Check, err error) {
	sites, needs := make([]*check.Site, len(sides)), make([]check.Need, len(sides))
	var named []string
	for i, side := range sides {
		if sites[i], err = side.Runner.Open(ctx, side.Snapshot); err != nil {
			return nil, err
		}
		defer sites[i].Release()
		if needs[i], err = sites[i].Missing(ctx, side.File); err != nil {
			return nil, err
		} else if len(needs[i].Names) > 0 {
			named = append(named, needs[i].String())
		}
		for _, own := range needs[i].OwnChecks() {
			// Several files may import the same name.
			if !slices.ContainsFunc(checks, func(c record.Check) bool { return c.Summary == own.Summary }) {
				checks = append(checks, own)
			}
		}
	}
	if named != nil {
		reason := fmt.Sprintf("these packages are missing. They would come from your registries, at most %d MiB of each kind, into vouch's cache for this project", r.Settings.Limits.InstallMiB)
		err = r.Gate().Require(approvals.New(approvals.Install, "install", strings.Join(slices.Compact(named), "\n"), reason))
	}
	if _, denied := errors.AsType[*approvals.Denied](err); denied {
		summary := "the user does not allow installing " + strings.Join(named, "; ")
		return append(checks, record.Check{Name: record.Install, Verdict: record.Unverified, Summary: summary}), nil
	} else if err != nil {
		return nil, err
	}
	for i, site := range sites {
		if len(needs[i].Names) > 0 {
			r.Progress("installing " + needs[i].String())
			c, err := site.Install(ctx, needs[i])
			if err != nil {
				return nil, err
			}
			checks = append(checks, c)
		}
		if needs[i].Ecosystem != check.GoModules {
			continue
		}
		now, _, err := site.Scan(ctx)
		if err != nil {
			return nil, err
		}
		for _, c := range sides[i].Snapshot.Diff(now) {
			if name := path.Base(c.Path); name == "go.mod" || name == "go.sum" {
				sides[i].Snapshot = sides[i].Snapshot.With(c)
			}
		}
	}
	return checks, nil
}
