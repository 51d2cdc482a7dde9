package lang

// This file describes the cases that a translation's tests are made of.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
)

// An Example is an input on which the two sides agreed, in the target's terms.
type Example struct {
	Subject string // the original's function or class; empty for a program
	File    string // the translation's
	Steps   []Step // none for a program
	// Name is the case's: that of the original's test which has it, or a few words. Others may have the same.
	Name string
	// Covers holds the original's names for what it calls, as the rows of a comparison have them.
	Covers []string
	// IsOfClass says that it is about a sequence of calls on an object, and not about its last call.
	IsOfClass bool

	Stdin, Stdout string
	Argv          []string
	// Scenario is set for a service, whose Subject is a route.
	Scenario *Scenario
}

// A Scenario is a sequence of requests to a new process of a service.
type Scenario struct {
	Env       []string // each is NAME=VALUE
	Exchanges []Exchange
}

// An Exchange is a request, and what a test asserts of its response.
// In the request, {{0.id}} stands for the field id of the first response.
type Exchange struct {
	Method, Path, Body string
	Headers            map[string]string

	Status      int
	WantHeaders map[string]string
	// Want, if set, is the body. In JSON, the string "<any>" matches any value.
	Want string
}

// A Step is one call of the translation, with its arguments and results as source code.
type Step struct {
	IsConstructor, IsMethod, IsField bool
	// MakesObject says that the members in later steps are used on its result. Only the first step can.
	MakesObject bool
	// ReturnsObject says that its first result is not compared, being a new object or its own receiver.
	ReturnsObject bool

	Class, Name   string
	Type          string // the class's name in full
	TypeArguments string // of a generic, with their brackets

	Arguments, Results []string
	// Fails says that the call ends in an error, and Panics that the error is not a returned one.
	Fails, Panics bool
	// Parameters holds the names that the translation gives them.
	Parameters []string
	protocol.Source
}

// HasChanges reports whether the call changes an argument.
func (s Step) HasChanges() bool {
	return strings.Join(s.Changed, "") != ""
}

// HasTypes reports whether the types of all its parameters and results can be written.
func (s Step) HasTypes() bool {
	isKnown := len(s.ParameterTypes) == len(s.Parameters) && len(s.ResultTypes) >= len(s.Results)
	return isKnown && !strings.Contains(s.Signature(), unwritable)
}

// Signature tells apart the overloads and instances of a callable.
func (s Step) Signature() string {
	return s.Class + "." + s.Name + s.TypeArguments + "(" + strings.Join(s.ParameterTypes, ", ") + ") " +
		strings.Join(s.ResultTypes, ", ")
}

// unwritable is what a driver puts in the place of source code that it cannot write.
const unwritable = "\x00"

// Text returns all the values of the example.
func (e Example) Text() string {
	parts := append([]string{e.Stdin, e.Stdout}, e.Argv...)
	for _, s := range e.Steps {
		parts = slices.Concat(parts, []string{s.Receiver, s.Name}, s.Arguments, s.Results, s.Changed)
		for _, view := range s.Views {
			parts = append(parts, view.Value)
		}
	}
	return strings.Join(parts, " ")
}

// CanBeWritten reports whether every value of its steps has a literal.
func (e Example) CanBeWritten() bool {
	return e.Steps == nil || !strings.Contains(e.Text(), unwritable)
}

// Asserts reports whether a test of it would check more than that its calls return.
func (e Example) Asserts() bool {
	return e.Steps == nil || slices.ContainsFunc(e.Steps, func(s Step) bool {
		results := len(s.Results)
		if s.ReturnsObject {
			results--
		}
		return s.Fails || s.HasChanges() || results > 0 && !s.MakesObject || len(s.Views) > 0
	})
}

// Target returns the translation's names for what the example tests. A function has no class, and a class no member.
func (e Example) Target() (class, member string) {
	if e.Steps == nil {
		return "", "program"
	}
	last := e.Steps[len(e.Steps)-1]
	switch {
	case last.IsConstructor:
		return last.Class, ""
	case e.IsOfClass && last.Class != "":
		return last.Class, ""
	}
	return last.Class, last.Name
}

// Recorded returns the sentence by which the comment on a test says that vouch has written it.
func Recorded(original string) string {
	return "Recorded from " + original + " by vouch."
}

var recordedComment = regexp.MustCompile(`Recorded from .+ by vouch\.`)

// legacySuffix ends the name of each test from the versions of vouch that put no comment on it.
const legacySuffix = "MatchesOriginal"

// IsRecorded reports whether vouch has written a test, and so may replace it.
func IsRecorded(name, comment string) bool {
	return strings.HasSuffix(name, legacySuffix) || recordedComment.MatchString(comment)
}

// LegacyName returns what those versions called the test of an example, without the language's prefix.
func (e Example) LegacyName() string {
	if e.Subject == "" {
		return "Program" + legacySuffix
	}
	return Camel(e.Subject) + legacySuffix
}

// GroupExamples puts together the examples that have one name, and returns the names in order.
func GroupExamples(examples []Example, nameOf func(Example) string) ([]string, map[string][]Example) {
	var names []string
	groups := map[string][]Example{}
	for _, e := range examples {
		name := nameOf(e)
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], e)
	}
	return names, groups
}

// Unique returns a name, with a separator and a number if it is among the taken ones, and adds it to those.
func Unique(name, separator string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = name + separator + strconv.Itoa(n)
	}
	taken[unique] = true
	return unique
}

// MoreArguments returns texts as further arguments of a call: each is quoted, and follows a comma.
func MoreArguments(texts []string, quote func(string) string) string {
	var list strings.Builder
	for _, text := range texts {
		list.WriteString(", " + quote(text))
	}
	return list.String()
}
