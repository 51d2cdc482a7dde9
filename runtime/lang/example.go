package lang

// This file describes the cases that a translation's tests are made of.

import "strings"

// An Example is an input on which the two sides agreed, in the target's terms.
type Example struct {
	Subject string // the function or class; empty for a program
	File    string // the translation's
	Steps   []Step // none for a program

	Stdin, Stdout string
	Argv          []string
}

// A Step is one call of the translation, with its arguments and results as source code.
type Step struct {
	IsConstructor, IsMethod, IsField bool

	Class, Name   string
	Type          string // the class's name in full
	TypeArguments string // of a generic, with their brackets

	Arguments, Results []string
	// Fails says that the call ends in an error, and Panics that the error is not a returned one.
	Fails, Panics bool
}

// TestsHeading returns the comment at the top of a file of tests, without its comment mark.
func TestsHeading(original string) string {
	return "The expected results in these tests are what " + original + " gave."
}

// BySubject groups examples under names for their tests, and returns the names in order.
func BySubject(examples []Example) ([]string, map[string][]Example) {
	var names []string
	groups := map[string][]Example{}
	for _, e := range examples {
		name := "Program"
		if e.Subject != "" {
			name = Camel(e.Subject)
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], e)
	}
	return names, groups
}

// MoreArguments returns texts as further arguments of a call: each is quoted, and follows a comma.
func MoreArguments(texts []string, quote func(string) string) string {
	var list strings.Builder
	for _, text := range texts {
		list.WriteString(", " + quote(text))
	}
	return list.String()
}
