package gen

// This file makes near inputs. A near call is a known one after one to three mutations of its arguments,
// drawn again until its domain admits it. A near sequence goes on from part of a known one.

import (
	"slices"

	"vouch/runtime/compare/value"
)

const (
	maxNearAttempts     = 20 // after which the known call is returned as it is
	maxMutationsPerCall = 3
	maxRedraws          = 3
	leadingParams       = 2 // those that a redraw chooses among
)

// Near returns a mutation of an input in the pool, whose corpus must not be empty. It may be one that is known.
func (g *Generator) Near(pool Pool) Input {
	m := g.mutator
	base := pick(m, pool.Corpus)
	switch {
	case base.IsProgram():
		return m.nearProgram(base, g.counts).InWorldOf(base)
	case g.domains.IsClass():
		return g.nearSequence(base).InWorldOf(base)
	case len(pool.Productive) > 0 && m.chance(chanceProductiveBase):
		// Most changes spoil a parser's input, so those that did not are worth going on from.
		base = pick(m, pool.Productive)
	}
	return Sequence(g.nearCall(base.Calls[0])).InWorldOf(base)
}

// nearCall returns a call that is a few mutations from base, or base if it finds none that is near.
func (g *Generator) nearCall(base Call) Call {
	d := g.domains.Of(base.Callable)
	for range maxNearAttempts {
		c := Call{Callable: d.Callable, Args: slices.Clone(base.Args)}
		for steps := 1 + g.mutator.IntN(maxMutationsPerCall); steps > 0 && len(c.Args) > 0; steps-- {
			d.mutateArgument(g.mutator, c.Args)
		}
		if d.admits(c) && !d.isTooSlow(c) {
			return c
		}
	}
	return base
}

// chooseParam returns the parameter to mutate. With many options, most mutations still go to what must be given.
func (d *Domain) chooseParam(m *mutator, count int) int {
	i := m.IntN(count)
	for range maxRedraws {
		if !d.Callable.Params[i].Optional || !m.chance(chanceRedrawOptional) {
			break
		}
		i = m.IntN(min(count, leadingParams))
	}
	return i
}

// mutateArgument changes one of args in place, and then those that are related to it.
func (d *Domain) mutateArgument(m *mutator, args []value.Value) {
	i := d.chooseParam(m, len(args))
	j := m.IntN(len(args))
	donor := args[j]
	if len(donor.Items) > 0 && donor.Kind != args[i].Kind {
		donor = pick(m, donor.Items)
	}
	switch {
	case d.Params[i].IsFrozen:
	case args[i].Is(value.Callback), args[i].Is(value.Call) && d.Params[i].Type.Name != d.Params[j].Type.Name:
		args[i] = m.mutate(args[i], d.shapes[i]) // no other argument could stand in for it
	case d.Callable.Params[i].Optional && !args[i].Is(value.Absent) && m.chance(chanceOmitOptional):
		args[i] = value.Value{}
	case donor.Kind == args[i].Kind && !donor.Is(value.Absent) && m.chance(chanceCopyArgument):
		args[i] = donor
	case args[j].Kind == args[i].Kind && !d.Params[j].IsFrozen && m.chance(chanceSwapArguments):
		args[i], args[j] = args[j], args[i]
	case m.chance(chanceFreshArgument):
		args[i] = m.fresh(d.shapes[i])
	default:
		args[i] = m.mutate(args[i], d.shapes[i])
	}
	d.relations.restore(args, i)
}

// sequenceLengths are the bounds on the new calls of a short and of a long sequence.
var sequenceLengths = []int{6, 30}

// nearSequence keeps the start of a known sequence and adds random calls. It ends
// with all the members that take no arguments, which show the object's state.
func (g *Generator) nearSequence(base Input) Input {
	m := g.mutator
	calls := []Call{base.Calls[0]}
	if m.chance(chanceMutateConstructor) {
		calls[0] = g.nearCall(calls[0])
	}
	kept := m.IntN(min(len(base.Calls), MaxSequence))
	calls = append(calls, base.Calls[1:1+kept]...)

	members := slices.DeleteFunc(slices.Clone(g.domains), func(d *Domain) bool { return d.IsMaker })
	// A deep state needs one operation many times, with none that undoes it.
	used := slices.DeleteFunc(slices.Clone(members), func(*Domain) bool { return m.chance(chanceLeaveMemberOut) })
	shared := newSharedValues(m)
	steps := 1 + m.IntN(pick(m, sequenceLengths))
	for ; steps > 0 && len(used) > 0 && len(calls) < MaxSequence; steps-- {
		d := pick(m, used)
		if len(d.Params) == 0 && m.chance(chanceRedrawGetter) {
			d = pick(m, used)
		}
		if len(d.Params) == 0 {
			calls = append(calls, Call{Callable: d.Callable})
		} else if len(d.seeds) > 0 {
			calls = append(calls, shared.applyTo(m, d, g.nearCall(pick(m, d.seeds))))
		}
	}
	for _, i := range m.Perm(len(members)) {
		switch d := members[i]; {
		case len(d.Params) == 0:
			calls = append(calls, Call{Callable: d.Callable})
		case len(d.Params) == 1 && d.Params[0].Type.Kind == value.Result:
			calls = append(calls, Call{Callable: d.Callable, Args: []value.Value{value.OfResult(0)}})
		}
	}
	return Sequence(calls...)
}

// sharedValues holds the first few arguments of each kind in a sequence. Calls on one
// object show most when they meet, as a get does an earlier put, so later calls reuse them.
type sharedValues struct {
	byKind map[value.Kind][]value.Value
	limit  int // for each kind
}

func newSharedValues(m *mutator) sharedValues {
	return sharedValues{byKind: map[value.Kind][]value.Value{}, limit: pick(m, []int{2, 3, 4, 5, 10, 18})}
}

// applyTo remembers the arguments of a call or, once it has enough, mostly replaces them by remembered ones.
func (s sharedValues) applyTo(m *mutator, d *Domain, c Call) Call {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if len(s.byKind[arg.Kind]) < s.limit || arg.Is(value.Callback) {
			s.byKind[arg.Kind] = append(s.byKind[arg.Kind], arg)
			continue
		}
		earlier := pick(m, s.byKind[arg.Kind])
		if m.chance(chanceShareArgument) && !d.Params[i].IsFrozen && d.shapes[i].admits(earlier, d.materials) {
			c.Args[i] = earlier
		}
	}
	return c
}
