package translate

// This file shows the user what a package will become, before any of the work is paid for.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/lang"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// maxNameShown bounds a name that a message quotes.
const maxNameShown = 80

// agreeOnPlan returns nil once the tasks may start. It asks only a user who is there, and not for an update.
func (j *job) agreeOnPlan(parts []part) error {
	if j.Request.IsAttended && j.Settings.Approvals.Plans != "auto" && j.earlierPort() == nil {
		const reason = "nothing is translated until you agree. The [translate] settings can change this"
		err := j.Gate().Require(approvals.New(approvals.Layout, "layout", j.describeLayout(parts), reason))
		if _, isDenied := errors.AsType[*approvals.Denied](err); isDenied {
			return runs.ErrRejected
		}
		if err != nil {
			return err
		}
	}
	j.Progress("plan: " + j.describePlan(parts))
	return nil
}

// describePlan says what the tasks of a package will make, and about what that costs if none needs a repair.
func (j *job) describePlan(parts []part) string {
	// A task is sent its source and about so many bytes more, and answers with half as much again as the source.
	const briefing, perSourceByte, precision = 4000, 2.5, 1000
	bytes := 0.0
	for _, own := range parts {
		bytes += briefing + perSourceByte*float64(len(own.source))
	}
	tokens := (int(bytes)/model.BytesPerToken/precision + 1) * precision
	const format = "%s, into %s as %s, for about %d tokens if no tool is used and nothing is repaired"
	return fmt.Sprintf(format, record.Count(len(parts), "task"), j.pkg.dir, j.pkg.Path, tokens)
}

// describeLayout adds to the plan where each module goes, and the conventions that the settings give.
func (j *job) describeLayout(parts []part) string {
	lines := []string{j.describePlan(parts)}
	for _, own := range parts {
		line := "  " + strings.Join(own.modules, ", ") + " -> " + own.place.File
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if libraries := j.Settings.Translate.Libraries; len(libraries) > 0 {
		lines = append(lines, "libraries: "+strings.Join(libraries, "; "))
	}
	return strings.Join(append(lines, j.layoutNotes()...), "\n")
}

// layoutNotes says if the name is a stand-in, what of a package is left out, and which subpackages are not kept.
func (j *job) layoutNotes() []string {
	if j.pkg == nil {
		return nil
	}
	var notes []string
	if j.pkg.Scaffold != nil && j.to.Target.PathIn(j.Settings.Translate) == "" {
		notes = append(notes, "the new project is called "+j.pkg.Path+", as the [translate] settings give it no name")
	}
	if j.pkg.leftOut != nil {
		notes = append(notes, "translate.leave_out excludes "+lang.JoinWords(j.pkg.leftOut, "and"))
	}
	if len(j.pkg.joined) > 0 {
		joined := strings.Join(j.pkg.joined, ", ")
		notes = append(notes, "joined into the package above, for a cycle of imports: "+joined)
	}
	return append(notes, j.pkg.untranslatedCommands()...)
}
