// Package accept holds the differences between two programs that the user has declared to be deliberate.
//
// They are kept in the project, in [File]. Each is for a function, and may be narrowed to one field of its result,
// to the inputs that meet a condition, or both. A condition is an expression in Go's syntax, which is interpreted
// over the values of the arguments and never run. [Suggest] finds one from the inputs of a search.
package accept

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// File is where a project keeps its accepted differences.
const File = ".vouch/differences.toml"

// Program is the Function of a difference between whole programs.
const Program = "main"

// A Difference is one kind of difference that is deliberate.
type Difference struct {
	// Function is "f", "Class.method" or "Class", which covers the class's methods.
	Function string
	// Field, if set, is the only field of the result that may differ.
	Field string
	// When, if set, is the condition that the arguments must meet.
	When string
	Why  string
}

// A List is the entries of a file, in order.
type List []Difference

// Args are the arguments of an input's last call, by the names of the original's parameters, with defaults filled
// in. Those of the object's constructor are included where their names are free. A program has "stdin" and "argv".
type Args map[string]value.Value

// Covering returns the index of the first entry that accepts any result of a function on these arguments, or -1.
func (l List) Covering(function string, args Args) int {
	return slices.IndexFunc(l, func(d Difference) bool { return d.Field == "" && d.Matches(function, args) })
}

// Fields returns the fields of a function's result that may differ on these arguments.
func (l List) Fields(function string, args Args) []string {
	var fields []string
	for _, d := range l {
		if d.Field != "" && d.Matches(function, args) && !slices.Contains(fields, d.Field) {
			fields = append(fields, d.Field)
		}
	}
	return fields
}

// Has reports whether the list has an entry for the same function, field and condition as d.
func (l List) Has(d Difference) bool {
	return slices.ContainsFunc(l, func(known Difference) bool {
		return known.Function == d.Function && known.Field == d.Field && known.When == d.When
	})
}

// IsFor reports whether d is about a function, which is "" or [Program] for a whole program.
func (d Difference) IsFor(function string) bool {
	if function == "" {
		function = Program
	}
	return function == d.Function || strings.HasPrefix(function, d.Function+".")
}

// Matches reports whether d is about a function, and its condition holds for the arguments.
func (d Difference) Matches(function string, args Args) bool {
	if !d.IsFor(function) {
		return false
	}
	if d.When == "" {
		return true
	}
	c, err := cachedCondition(d.When)
	return err == nil && c.holds(args)
}

// Names returns the names of the arguments that the condition uses, each once.
func (d Difference) Names() []string {
	c, err := cachedCondition(d.When)
	if err != nil {
		return nil
	}
	return slices.Clone(c.names)
}

// Scope says what d covers, as in `the field cents of price when n < 0`.
func (d Difference) Scope() string {
	scope := d.Function
	if d.Field != "" {
		scope = "the field " + d.Field + " of " + scope
	}
	if d.When == "" {
		return scope + " on every input"
	}
	return scope + " when " + strings.ReplaceAll(d.When, "\n", " ")
}

// String describes d and gives its reason, in one line.
func (d Difference) String() string {
	return "accepted difference in " + d.Scope() + ": " + strings.Join(strings.Fields(d.Why), " ")
}

// Validate returns an error unless d can be an entry of the file.
func (d Difference) Validate() error {
	switch {
	case strings.TrimSpace(d.Function) == "":
		return fmt.Errorf("it names no function (a whole program is %q)", Program)
	case strings.TrimSpace(d.Why) == "":
		return errors.New(`it gives no reason in "why"`)
	case d.When == "":
		return nil
	}
	if _, err := cachedCondition(d.When); err != nil {
		return fmt.Errorf("the condition `%s` is not valid: %w", d.When, err)
	}
	return nil
}
