package match

// This file says in words all that one side has done on an input.

import (
	"fmt"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// Describe returns what follows "it" in a sentence, such as `gives 3, then fails (KeyError)`.
func Describe(isProgram bool, o protocol.Observation) string {
	if o.Fault != nil {
		return describeFault(o.Fault).text
	}
	var parts []string
	for _, outcome := range o.Outcomes {
		if !isProgram || Failed(outcome) {
			parts = append(parts, describeOutcome(outcome).text)
		}
	}
	if printed := o.Stdout(); printed != "" {
		parts = append(parts, "prints "+value.OfString(printed).String())
	}
	for _, effect := range o.Effects {
		switch effect.Kind {
		case protocol.File:
			text := value.OfString(string(effect.Data))
			parts = append(parts, fmt.Sprintf("leaves %s in %q", Show(text), effect.Name))
		case protocol.Removed:
			parts = append(parts, fmt.Sprintf("removes %q", effect.Name))
		}
	}
	if isProgram {
		parts = append(parts, fmt.Sprint("exits with ", o.Status))
	}
	return strings.Join(parts, ", then ")
}
