package service

// This file proposes values for a field, from earlier responses, the field's name and the constants in the code.

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

// A choice is a value that a field is tried with, and its source if it has one.
type choice struct {
	value  value.Value
	source source
	prefix string
}

// choose returns a draft with a choice. The field has that source from then on.
func (d draft) choose(f *field, c choice) draft {
	f.source = c.source
	f.prefix = c.prefix
	f.sample = c.value
	return d.with(f, c.value)
}

func (e *explorer) sourcedChoices(r *route, f *field, limit int) []choice {
	var all []choice
	for _, from := range firstN(e.memory.likeliest(r, f), limit) {
		k, _ := e.memory.latest(from)
		all = append(all, choice{value: k.value, source: from})
	}
	return all
}

var (
	countName = regexp.MustCompile(`(?i)id$|count|quantity|qty|amount|price|cents|total|size|limit|page|offset|` +
		`num|days|hours|minutes|seconds|ttl|age$|score|points|priority|rating|capacity|seats|year|min|max`)
	flagName = regexp.MustCompile(`^(?:is|has)[A-Z_]|(?i:done|active|enabled|completed|archived|read$)`)
	listName = regexp.MustCompile(`(?i)(tags|items|lines|labels|options|ids|members|roles|entries)$`)
)

// kindOf returns the likeliest kind of a field's values.
func (e *explorer) kindOf(name string) value.Kind {
	switch {
	case e.hints.kinds[value.Fold(name)] != "":
		return e.hints.kinds[value.Fold(name)]
	case listName.MatchString(name):
		return value.List
	case flagName.MatchString(name):
		return value.Bool
	case countName.MatchString(name):
		return value.Int
	}
	return value.String
}

// usualValues returns everyday values of a kind for a field, the likeliest first.
func (e *explorer) usualValues(kind value.Kind, name string) []value.Value {
	const endOfStatuses = 600
	all := slices.Clone(gen.Formatted(kind, name))
	constants := e.hints.constants
	switch kind {
	case value.Int:
		all = append(all, value.OfInt(2), value.OfInt(1), value.OfInt(10), value.OfInt(12), value.OfInt(500))
		for _, n := range constants.Numbers {
			isStatus := n.Number() >= http.StatusOK && n.Number() < endOfStatuses
			if n.Is(value.Int) && !isStatus && len(all) < maxWordsTried {
				all = append(all, n)
			}
		}
	case value.Float:
		all = append(all, value.OfFloat(2.5), value.OfFloat(0.25), value.OfInt(2))
	case value.Bool:
		all = append(all, value.OfBool(true), value.OfBool(false))
	case value.List:
		record := e.record()
		all = append(all, value.OfList(value.OfString("ann"), value.OfString("bob")), value.OfList(record),
			value.OfList(value.OfInt(1), value.OfInt(2)), value.OfList())
	case value.Map:
		all = append(all, e.record(), value.OfField("ann", value.OfInt(2)), value.OfField("ann", value.OfString("bob")))
	default:
		isNoValue := func(text string) bool {
			return slices.Contains(e.hints.methods, text) || strings.ContainsAny(text, "/%{")
		}
		words := slices.DeleteFunc(slices.Clone(constants.Strings), isNoValue)
		slices.SortStableFunc(words, func(a, b string) int { return e.rankAsValue(a) - e.rankAsValue(b) })
		for _, text := range slices.Concat([]string{"ann", "Blue mug 12"}, firstN(constants.Matches, maxWordsTried),
			firstN(words, 2*maxWordsTried), []string{"AB-12", "ABC", "2024-03-15", "12.50"}) {
			all = append(all, value.OfString(text))
		}
	}
	return all
}

// rankAsValue puts last the words of the code that are declared as fields.
func (e *explorer) rankAsValue(text string) int {
	return len(e.hints.kinds[value.Fold(text)])
}

// record returns an object with every field that the code names, other than lists.
func (e *explorer) record() value.Value {
	record := value.Value{Kind: value.Map}
	for _, name := range e.hints.names {
		if known := e.memory.named(name); known != nil {
			record = record.WithField(name, known[0].value)
		} else if kind := e.kindOf(name); kind != value.List {
			record = record.WithField(name, e.usualValues(kind, name)[0])
		}
	}
	return record
}

// plainChoices returns values of every kind that a field's place can hold, those of its likeliest kind first.
func (e *explorer) plainChoices(f *field) []choice {
	kinds := []value.Kind{value.Int, value.String, value.Bool}
	if f.place == inBody || f.place == inReply {
		kinds = append(kinds, value.List, value.Map, value.Float)
	}
	likeliest := e.kindOf(f.name)
	slices.SortStableFunc(kinds, func(a, b value.Kind) int { return trueFirst(a == likeliest, b == likeliest) })
	var first, rest []choice
	for _, kind := range kinds {
		for i, v := range e.usualValues(kind, f.name) {
			if i == 0 {
				first = append(first, choice{value: v})
			} else {
				rest = append(rest, choice{value: v})
			}
		}
	}
	return append(first, rest...)
}

// trueFirst compares two items for a sort, by whether each has some property. One that has it comes first.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
