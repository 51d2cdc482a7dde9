package gen

// Mutation mostly spoils an input that has a grammar, and seldom lands on a boundary.
// The inputs in this file keep the form of those for which the original has a result.

import (
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// MaxSweep is how far Focused walks an integer in each direction.
const MaxSweep = 12

const (
	maxWildcards      = 12
	maxTwinsPerString = 6 // numbers that are varied
)

// Focused returns systematic variations of a pool's calls. They need not be near.
func (g *Generator) Focused(pool Pool) []Input {
	return slices.Concat(twins(pool.Productive), wildcards(pool.Corpus[0], g.mutator.marks()), sweeps(pool.Covering))
}

// sweeps walks each integer argument of the last call of each input, a step at a
// time and the nearest first. An off-by-one error shows at one value only.
func sweeps(bases []Input) []Input {
	var all []Input
	for distance := int64(1); distance <= MaxSweep; distance++ {
		for _, base := range bases {
			step := len(base.Calls) - 1
			for i, arg := range base.Calls[step].Args {
				if arg.Is(value.Int) && arg.Int.IsInt64() {
					all = append(all, base.WithArg(step, i, value.OfInt(arg.Int.Int64()-distance)))
					all = append(all, base.WithArg(step, i, value.OfInt(arg.Int.Int64()+distance)))
				}
			}
		}
	}
	return all
}

// twins gives two string parameters the same text but for one number. That is where an ordering is decided.
func twins(bases []Input) []Input {
	var all []Input
	seen := map[string]bool{}
	for _, base := range firstN(bases, maxSamples) {
		args := base.Calls[0].Args
		for i, arg := range args {
			next := slices.IndexFunc(args[i+1:], isString)
			if next < 0 || !isString(arg) || seen[Pattern(arg.Text)] {
				continue
			}
			seen[Pattern(arg.Text)] = true
			for _, twin := range twinsOf(arg.Text) {
				all = append(all, base.WithArg(0, i+1+next, value.OfString(twin)))
			}
		}
	}
	return all
}

// twinsOf returns text with one of its numbers increased by one, or given one more digit.
func twinsOf(text string) []string {
	var all []string
	for _, at := range digits.FindAllStringIndex(text, maxTwinsPerString) {
		before, number, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
		n, _ := strconv.Atoi(number) // any number will do for one that is too long
		all = append(all, before+strconv.Itoa(n+1)+after)
		all = append(all, before+"1"+strings.Repeat("0", len(number))+after)
	}
	return all
}

func isString(v value.Value) bool {
	return v.Is(value.String)
}

// wildcards gives one string parameter the text of another, with a mark in place
// of its second letter. One of the two may be a pattern that the other is matched against.
func wildcards(base Input, marks []string) []Input {
	var all []Input
	args := base.Calls[0].Args
	for i, arg := range args {
		for j, other := range args {
			runes := []rune(other.Text)
			if i == j || !isString(arg) || !isString(other) || len(runes) <= 2 {
				continue
			}
			for _, mark := range marks {
				all = append(all, base.WithArg(0, i, value.OfString(string(runes[:1])+mark+string(runes[2:]))))
			}
		}
	}
	return firstN(all, maxWildcards)
}

// recombined returns a call of a function that takes each argument from one of
// bases, with other numbers in its strings. Two of its arguments may be nearly the same.
func (d *Domain) recombined(m *mutator, bases []Input) Call {
	base := pick(m, bases).Calls[0]
	args := slices.Clone(base.Args)
	for i := range args {
		if !d.Params[i].IsFrozen && m.chance(chanceTakeFromPool) {
			args[i] = pick(m, distinctArguments(firstN(bases, maxSamples), i))
		}
		args[i] = m.renumbered(args[i])
	}
	to := m.IntN(len(args))
	from := m.IntN(len(args))
	if to != from && args[to].Kind == args[from].Kind && !d.Params[to].IsFrozen && m.chance(chanceNearTwin) {
		args[to] = m.mutate(args[from], d.shapes[to])
	}
	d.relations.restore(args, 0)
	if c := (Call{Callable: d.Callable, Args: args}); d.admits(c) && !d.isTooSlow(c) {
		return c
	}
	return base
}

// distinctArguments returns the values of the i'th argument, each once, so that a repeated one is no likelier.
func distinctArguments(inputs []Input, i int) []value.Value {
	var values []value.Value
	for _, in := range inputs {
		if v := in.Calls[0].Args[i]; !containsValue(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// containsValue reports whether one of values is equal to v, and of the same kind.
func containsValue(values []value.Value, v value.Value) bool {
	return slices.ContainsFunc(values, func(known value.Value) bool {
		return known.Kind == v.Kind && value.Equal(known, v)
	})
}

// smallNumbers lie around the places where text and numbers sort differently.
var smallNumbers = []int{0, 0, 1, 2, 9, 10, 11}

// renumbered replaces some of the numbers in a string by small ones. It keeps those with a leading zero.
func (m *mutator) renumbered(v value.Value) value.Value {
	if !isString(v) {
		return v
	}
	v.Text = digits.ReplaceAllStringFunc(v.Text, func(number string) string {
		isPadded := len(number) > 1 && number[0] == '0'
		if !m.chance(chanceRenumber) || isPadded {
			return number
		}
		return strconv.Itoa(pick(m, smallNumbers))
	})
	return v
}
