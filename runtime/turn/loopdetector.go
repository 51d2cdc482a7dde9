package turn

import (
	"fmt"

	"vouch/runtime/record"
)

// repeatWindow is the number of earlier calls among which repeats of a call are counted.
const repeatWindow = 13

// A loopRule is one sign that the model is getting nowhere. It has a count at which the model is warned, and one at
// which the turn is stopped.
type loopRule struct {
	warnAt int
	stopAt int
	reason string // for Stop.Reason
	format string // describes the count
}

var (
	repeatRule = loopRule{
		warnAt: 3,
		stopAt: 5,
		reason: "repeats",
		format: "the same call has had the same result %d times",
	}
	errorRule = loopRule{
		warnAt: 5,
		stopAt: 10,
		reason: "errors",
		format: "%d calls in a row have failed",
	}
	stagnationRule = loopRule{
		warnAt: 25,
		stopAt: 45,
		reason: "stagnation",
		format: "%d calls have changed no file",
	}
)

// A callOutcome is what the loop detector is told about one tool call.
type callOutcome struct {
	call         record.Call
	result       string
	failed       bool
	changedFiles bool
}

// A loopDetector notices a model that repeats itself, keeps failing, or goes on for long without changing a file.
type loopDetector struct {
	recent           []string // the latest calls, each with its result
	errorsInARow     int
	callsSinceChange int
	stop             *Stop // set once the turn should end
}

// observe counts one call. It returns a warning to add to the call's result, or "".
func (d *loopDetector) observe(outcome callOutcome) string {
	repeats := d.countRepeats(outcome)
	if outcome.failed {
		d.errorsInARow++
	} else {
		d.errorsInARow = 0
	}
	if outcome.changedFiles {
		d.callsSinceChange = 0
	} else {
		d.callsSinceChange++
	}

	if warning := d.apply(repeatRule, repeats); warning != "" {
		return warning
	}
	if warning := d.apply(errorRule, d.errorsInARow); warning != "" {
		return warning
	}
	return d.apply(stagnationRule, d.callsSinceChange)
}

// countRepeats remembers a call, and returns how often it has lately had this result, this time included.
func (d *loopDetector) countRepeats(outcome callOutcome) int {
	key := outcome.call.Name + outcome.call.Arguments + outcome.result
	repeats := 1
	for _, earlier := range d.recent {
		if earlier == key {
			repeats++
		}
	}
	d.recent = append(d.recent, key)
	if len(d.recent) > repeatWindow {
		d.recent = d.recent[1:]
	}
	return repeats
}

// apply stops the turn if count has reached the rule's limit. It returns the rule's warning if that is due, or "".
func (d *loopDetector) apply(rule loopRule, count int) string {
	description := fmt.Sprintf(rule.format, count)
	if count >= rule.stopAt {
		d.stop = &Stop{Reason: rule.reason, Text: description}
	}
	if count == rule.warnAt {
		return "\n[Warning: " + description + ". Try another way, or stop and say what is in the way.]"
	}
	return ""
}
