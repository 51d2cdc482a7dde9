package record

import (
	"fmt"
	"slices"
	"strings"

	"vouch/shell/shadow"
)

// updateOmissions applies a LeftOut event: it drops the withdrawn omissions, and adds the new ones without repeats.
func (r *Run) updateOmissions(e Event) {
	r.Omitted = slices.DeleteFunc(slices.Clone(r.Omitted), func(o shadow.Omission) bool {
		return slices.Contains(e.Withdrawn, o) || slices.Contains(e.Omitted, o)
	})
	r.Omitted = append(r.Omitted, e.Omitted...)
}

// LeftOutOf returns the run's omissions that are still missing from a proposal with these changes.
func (r Run) LeftOutOf(changes []shadow.Change) []shadow.Omission {
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.Path] = true
	}
	// A later attempt may have written the same path in a way that can be proposed.
	return slices.DeleteFunc(slices.Clone(r.Omitted), func(o shadow.Omission) bool {
		return changed[o.Path] && o.MayHoldWork()
	})
}

// DescribeOmissions returns a phrase for each reason, such as "a.log, b.log (ignored)".
func DescribeOmissions(omitted []shadow.Omission) (phrases []string) {
	var reasons []shadow.Reason
	paths := map[shadow.Reason][]string{}
	for _, o := range omitted {
		if paths[o.Reason] == nil {
			reasons = append(reasons, o.Reason)
		}
		paths[o.Reason] = append(paths[o.Reason], OneLine(o.Path, maxStatusLength))
	}
	for _, reason := range reasons {
		phrases = append(phrases, fmt.Sprintf("%s (%s)", strings.Join(paths[reason], ", "), reason))
	}
	return phrases
}
