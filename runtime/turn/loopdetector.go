package turn

import (
	"fmt"

	"vouch/runtime/record"
)

// How often a thing may happen before the model is warned, and before the turn is stopped.
const (
	repeatWarning, repeatStop = 3, 5
	errorWarning, errorStop   = 5, 10
	idleWarning, idleStop     = 25, 45
	remembered                = 12 // calls, among which repeats are counted
)

// A rut notices a model that is getting nowhere.
type rut struct {
	recent       []string // calls with their results
	errors, idle int
	stop         *Stop
}

// note takes one call, and returns a warning to add to its result.
func (r *rut) note(call record.Call, result string, failed, changed bool) string {
	key, repeats := call.Name+call.Arguments+result, 1
	if r.idle++; changed {
		r.idle = 0
	}
	if r.errors++; !failed {
		r.errors = 0
	}
	for _, earlier := range r.recent {
		if earlier == key {
			repeats++
		}
	}
	r.recent = append(r.recent[max(0, len(r.recent)-remembered):], key)
	for _, sign := range []struct {
		n, warning, stop int
		reason, text     string
	}{
		{repeats, repeatWarning, repeatStop, "repeats", "the same call has had the same result %d times"},
		{r.errors, errorWarning, errorStop, "errors", "%d calls in a row have failed"},
		{r.idle, idleWarning, idleStop, "stagnation", "%d calls have changed no file"},
	} {
		if text := fmt.Sprintf(sign.text, sign.n); sign.n >= sign.stop {
			r.stop = &Stop{sign.reason, text}
		} else if sign.n == sign.warning {
			return "\n[Warning: " + text + ". Try another way, or stop and say what is in the way.]"
		}
	}
	return ""
}
