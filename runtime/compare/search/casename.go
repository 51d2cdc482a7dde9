package search

// This file names the case of a test, in plain words.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// maxCaseName bounds the characters of a name that is made up.
const maxCaseName = 48

// caseName returns the name of the original's test, or else says why the input is refused, or else what it is like.
func caseName(origin Origin, t trial) string {
	if origin.Test != "" {
		return origin.Test
	}
	name := describeInput(t.input)
	if last := t.original.last(); match.Failed(last) && last.Error != nil {
		if reason := reasonOf(last.Error); reason != "" {
			name = reason
		}
		name = "error: " + name
	}
	if origin.IsWitness {
		return "regression: " + name
	}
	return name
}

var (
	// errorPrefix matches the type that a driver puts before a message, and errorDetail the values within one.
	errorPrefix = regexp.MustCompile(`^[\w.]+(: |$)`)
	errorDetail = regexp.MustCompile(`(?s): .*|'[^']*'\B|"[^"]*"`)
	plainWord   = regexp.MustCompile(`[A-Za-z][A-Za-z_']*|\d+`)
	plainText   = regexp.MustCompile(`^[A-Za-z0-9][\w .+-]{0,15}$`)
)

// reasonOf returns the words of an error's message.
func reasonOf(err *protocol.Error) string {
	message := errorDetail.ReplaceAllString(errorPrefix.ReplaceAllString(err.Message, ""), "")
	return joinWithin(plainWord.FindAllString(message, -1), " ")
}

// joinWithin joins as many of parts as fit in a name.
func joinWithin(parts []string, separator string) string {
	for len(parts) > 1 && len(strings.Join(parts, separator)) > maxCaseName {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, separator)
}

// describeInput names the calls of a sequence, or the arguments of a single call or of a program.
func describeInput(in gen.Input) string {
	if in.IsProgram() {
		return describeProgramInput(in.World)
	}
	const objectAndMember = 2
	var parts []string
	if len(in.Calls) > objectAndMember {
		for _, c := range in.Calls[1:] {
			parts = append(parts, c.Callable.Name)
		}
		// The last call is the one that the others lead up to.
		last := len(parts) - 1
		return parts[last] + " after " + joinWithin(slices.Compact(parts[:last]), ", ")
	}
	for _, c := range slices.Backward(in.Calls) {
		for i, arg := range c.Unbound().Args {
			if !arg.Is(value.Absent) {
				parts = append(parts, describeArgument(strings.TrimLeft(c.Callable.Params[i].Name, "_"), arg))
			}
		}
	}
	if parts == nil {
		return "no arguments"
	}
	return joinWithin(parts, ", ")
}

func describeProgramInput(w protocol.World) string {
	words := strings.Fields(strings.Join(w.Argv, " ") + " " + string(w.Stdin))
	if len(words) == 0 {
		return "no input"
	}
	return "input " + joinWithin(plainWord.FindAllString(strings.Join(words, " "), -1), " ")
}

// describeArgument returns a parameter's name with its value if that is short, or else with what stands out in it.
func describeArgument(name string, v value.Value) string {
	const maxPlainNumber = 7
	switch {
	case v.Is(value.Null):
		return "no " + name
	case v.IsNumber() && v.Number() == 0:
		return "zero " + name
	case v.IsNumber() && v.Number() < 0:
		return "negative " + name
	case v.Is(value.Bool), v.IsNumber() && len(v.String()) <= maxPlainNumber:
		return name + " " + v.String()
	case v.Is(value.Decimal) && len(v.Text) <= maxPlainNumber:
		return name + " " + v.Text
	case v.IsNumber() && v.Number() < 1:
		return "small " + name
	case v.Is(value.Int):
		return "large " + name
	case v.Is(value.String):
		return describeText(name, v.Text)
	case v.Is(value.List, value.Map) && len(v.Items) == 0:
		return "empty " + name
	case v.Is(value.Map, value.Object) && plainKeys(v) != nil:
		return name + " with " + joinWithin(plainKeys(v), ", ")
	case v.Is(value.List, value.Map, value.Tuple, value.Set):
		return fmt.Sprintf("%s of length %d", name, len(v.Items))
	}
	return name
}

// plainKeys returns the keys of a map or the fields of an object, or nil unless all of them are short and plain.
func plainKeys(v value.Value) []string {
	var keys []string
	for _, key := range v.Keys {
		if !key.Is(value.String) || !plainText.MatchString(key.Text) {
			return nil
		}
		keys = append(keys, key.Text)
	}
	return keys
}

func describeText(name, text string) string {
	isForeign := func(r rune) bool { return r > '~' }
	switch {
	case text == "":
		return "empty " + name
	case strings.TrimSpace(text) == "":
		return "blank " + name
	case strings.TrimSpace(text) != text:
		return "padded " + name
	case plainText.MatchString(text):
		return name + " " + text
	case strings.ContainsFunc(text, isForeign):
		return "non-ASCII " + name
	case strings.Contains(text, "\n"):
		return "multi-line " + name
	}
	return fmt.Sprintf("%s of length %d", name, len(text))
}
