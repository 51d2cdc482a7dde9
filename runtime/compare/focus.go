package compare

import (
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// Mutation mostly spoils an input that has a grammar, and seldom lands on a
// boundary. These inputs keep the form of those that the original has a use for.

// maxSweep is how far a number is walked each way.
const maxSweep = 12

// sweeps walks each integer argument of the inputs that reached new lines, a
// step at a time, the nearest first. An off-by-one shows at one value only.
func (e *exploration) sweeps() (all []input) {
	for distance := int64(1); distance <= maxSweep; distance++ {
		for _, base := range e.finders {
			step := len(base) - 1
			for i, arg := range base[step].args {
				if !arg.Is(value.Int) || !arg.Int.IsInt64() {
					continue
				}
				all = append(all, base.withArg(step, i, value.OfInt(arg.Int.Int64()-distance)), base.withArg(step, i, value.OfInt(arg.Int.Int64()+distance)))
			}
		}
	}
	return all
}

// twins gives two parameters the same string but for one number, which is one
// more, or has one more digit. That is where an ordering is decided.
func (e *exploration) twins() (all []input) {
	seen := map[string]bool{}
	for _, base := range e.fruitful[:min(len(e.fruitful), maxSamples)] {
		args := base[0].args
		for i, arg := range args {
			j := slices.IndexFunc(args[i+1:], func(v value.Value) bool { return v.Is(value.String) })
			if j < 0 || !arg.Is(value.String) || seen[pattern(arg.Text)] {
				continue
			}
			seen[pattern(arg.Text)] = true
			for _, at := range digits.FindAllStringIndex(arg.Text, 6) {
				n, _ := strconv.Atoi(arg.Text[at[0]:at[1]]) // any number will do for one that is too long
				for _, number := range []string{strconv.Itoa(n + 1), "1" + strings.Repeat("0", at[1]-at[0])} {
					all = append(all, base.withArg(0, i+1+j, value.OfString(arg.Text[:at[0]]+number+arg.Text[at[1]:])))
				}
			}
		}
	}
	return all
}

// wildcards gives one string parameter the text of another, with a mark that the code names in place of a letter, as a pattern has.
func (e *exploration) wildcards() (all []input) {
	base := e.corpus[0]
	for i, arg := range base[0].args {
		for j, other := range base[0].args {
			if runes := []rune(other.Text); i != j && arg.Is(value.String) && other.Is(value.String) && len(runes) > 2 {
				for _, mark := range e.mutator.marks() {
					all = append(all, base.withArg(0, i, value.OfString(string(runes[:1])+mark+string(runes[2:]))))
				}
			}
		}
	}
	return all[:min(len(all), maxSweep)]
}

// focused returns the new twins, wildcards and sweeps that are near.
func (e *exploration) focused() []input {
	if e.name == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(e.twins(), e.wildcards(), e.sweeps()), func(in input) bool { return e.tried[in.String()] || !e.admits(in) || e.tooSlow(in) })
}

// recombined returns a call of a function that takes each argument from one of
// pool, with other numbers in its strings. Two of them may be all but the same.
func (d *domain) recombined(m *mutator, pool []input) call {
	base := pick(m, pool)[0]
	args := slices.Clone(base.args)
	for i := range args {
		// Every distinct value gets the same chance, however many seeds repeat another.
		var values []value.Value
		for _, in := range pool[:min(len(pool), maxSamples)] {
			if v := in[0].args[i]; !slices.ContainsFunc(values, func(known value.Value) bool { return known.Kind == v.Kind && value.Equal(known, v) }) {
				values = append(values, v)
			}
		}
		if !d.frozen[i] && m.chance(0.6) {
			args[i] = pick(m, values)
		}
		args[i] = m.renumbered(args[i])
	}
	if i, j := m.IntN(len(args)), m.IntN(len(args)); i != j && args[i].Kind == args[j].Kind && !d.frozen[i] && m.chance(0.7) {
		args[i] = m.mutate(args[j], d.shapes[i])
	}
	d.mend(args, 0)
	if c := (call{d.callable, args}); d.admits(c) && !d.tooSlow(c) {
		return c
	}
	return base
}

// renumbered replaces some of the numbers in a string by small ones.
func (m *mutator) renumbered(v value.Value) value.Value {
	if v.Is(value.String) {
		v.Text = digits.ReplaceAllStringFunc(v.Text, func(number string) string {
			if !m.chance(0.3) || len(number) > 1 && number[0] == '0' {
				return number
			}
			return strconv.Itoa(pick(m, []int{0, 0, 1, 2, 9, 10, 11}))
		})
	}
	return v
}
