package gen

// This file makes the first calls of a callable that has no examples. A parameter that neither side
// gives a type is tried with each of a few in turn, and the search keeps the guess that works best.

import (
	"slices"

	"vouch/runtime/compare/value"
)

// guessedTypes are tried in this order.
var guessedTypes = [...]value.Type{
	{Kind: value.Int},
	{Kind: value.String},
	{Kind: value.List},
	{Kind: value.List, Items: []value.Type{{Kind: value.String}}},
	{Kind: value.List, Items: []value.Type{{Kind: value.List}}},
	{Kind: value.Map},
}

// guessesForParam returns the types that are tried for an untyped parameter: those, and any objects that there are.
func (d *Domain) guessesForParam() []value.Type {
	if d.materials == nil || len(d.materials.stock.classes) == 0 {
		return guessedTypes[:]
	}
	return append(guessedTypes[:], d.materials.stock.supply(value.Type{Kind: value.Call}))
}

// GuessesPerParam returns how many types are tried for an untyped parameter.
func (d *Domain) GuessesPerParam() int {
	return len(d.guessesForParam())
}

const (
	// maxGuessedParams is how many untyped parameters vary independently. The rest follow the last of them.
	maxGuessedParams = 3
	typicalCalls     = 9
	maxConstantWords = 12
)

// HasExampleIn reports whether one of inputs calls the callable in a way that shows what its arguments hold.
// A long call does not count, since no object would be kept of it.
func (d *Domain) HasExampleIn(inputs []Input) bool {
	hasContent := func(arg value.Value) bool {
		return !arg.Is(value.Absent, value.Null, value.Result) && arg.Len() != 0
	}
	isExample := func(c Call) bool {
		isTelling := len(c.Args) == 0 || slices.ContainsFunc(c.Unbound().Args, hasContent)
		return c.Callable == d.Callable && isTelling && c.IsShort()
	}
	return slices.ContainsFunc(inputs, func(in Input) bool { return slices.ContainsFunc(in.Calls, isExample) })
}

// isGiven reports whether a typical call has a value for a parameter.
func isGiven(p value.Param) bool {
	return !p.Optional || p.Variadic
}

// isWorthGiving reports whether the n'th typical call has a value for an optional parameter.
// The other side may need a callback or a writer where the original has a default one.
func (d *Domain) isWorthGiving(i, n int) bool {
	kind := d.Params[i].Type.NonNull().Kind
	// Nor can it be given an empty text for a list.
	if d.Callable.Params[i].Default.Is(value.String) && kind == value.List {
		return true
	}
	return (kind == value.Function || kind == value.Writer) && !d.Params[i].IsFrozen && n%2 == 1
}

func isListOfUnknown(t value.Type) bool {
	return t.Kind == value.List && !t.Item(0).IsKnown()
}

// untyped returns the parameters whose type, or type of item, has to be guessed.
func (d *Domain) untyped() []int {
	var indexes []int
	for i, p := range d.Params {
		if (!p.Type.IsKnown() || isListOfUnknown(p.Type)) && isGiven(d.Callable.Params[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Guesses returns how many combinations of types there are for the untyped parameters. With none of those it is 1.
func (d *Domain) Guesses() int {
	combinations := 1
	for range min(len(d.untyped()), maxGuessedParams) {
		combinations *= d.GuessesPerParam()
	}
	return combinations
}

// guessedType returns the i'th parameter's type under a guess. A guess is a number
// in base GuessesPerParam, with a digit for each untyped parameter.
func (d *Domain) guessedType(i, guess int) value.Type {
	types := d.guessesForParam()
	for range min(slices.Index(d.untyped(), i), maxGuessedParams-1) {
		guess /= len(types)
	}
	guessed := types[guess%len(types)]
	t := d.Params[i].Type
	switch {
	case !t.IsKnown():
		return guessed
	case isListOfUnknown(t):
		t.Items = []value.Type{guessed}
	}
	return t
}

// Typical returns calls made of everyday values, under one of the Guesses. If there is
// a parameter for which no value can be made, it returns no calls and that parameter.
func (d *Domain) Typical(guess int) (calls []Call, lacking *value.Param) {
	for n := range typicalCalls {
		c := Call{Callable: d.Callable, Args: make([]value.Value, len(d.Params))}
		for i, p := range d.Callable.Params {
			if !isGiven(p) && !d.isWorthGiving(i, n) {
				continue
			}
			values := d.typicalValues(p.Name, d.guessedType(i, guess), n)
			if len(values) > 0 {
				// The offset between parameters changes every third call, so that their values meet in several ways.
				c.Args[i] = values[(n+i*(1+n/3))%len(values)]
			} else if !p.Optional {
				return nil, &p
			}
		}
		calls = append(calls, c)
	}
	return calls, nil
}

// typicalValues returns the values among which the n'th call chooses for a parameter.
func (d *Domain) typicalValues(name string, t value.Type, n int) []value.Value {
	kind := t.NonNull().Kind
	byName := Formatted(kind, name)
	if byName == nil && kind == value.String {
		byName = Formatted(kind, d.Callable.Name)
	}
	// A name may mislead, so every third call ignores it.
	if byName != nil && n%3 != 2 && !isClosed(t) {
		return byName
	}
	return ordinary(t, 0)
}

// Variants returns inputs whose strings are words that the code names, such as its
// commands or operators, and then ones whose strings match its regular expressions.
func (g *Generator) Variants(inputs []Input) []Input {
	constants := g.mutator.materials
	return slices.Concat(withWords(inputs, constants.Strings), withWords(inputs, constants.Matches))
}

// withWords puts words in place of the strings in the last calls of inputs.
func withWords(inputs []Input, words []string) []Input {
	if len(inputs) == 0 {
		return nil
	}
	var all []Input
	for i := range min(len(words), maxConstantWords) {
		in := inputs[i%len(inputs)]
		next := i
		replace := func(v value.Value) value.Value {
			next++
			if word := words[next%len(words)]; isString(v) && !hasStraySpace(word) {
				return value.OfString(word)
			}
			return v
		}
		// One argument at a time, or a command would be given only commands to work on.
		for j, arg := range in.Last().Args {
			if arg.Contains(isString) {
				all = append(all, in.WithArg(len(in.Calls)-1, j, arg.Map(replace)))
			}
		}
	}
	return all
}
