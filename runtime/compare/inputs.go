package compare

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
)

// learn gives each domain the calls of the corpus as seeds.
func (e *exploration) learn() {
	for _, d := range e.domains {
		d.seeds = nil
		for _, in := range e.corpus {
			for _, c := range in {
				if c.callable == d.callable {
					d.seeds = append(d.seeds, c)
				}
			}
		}
		d.learn()
		if d.guessed {
			d.sameLength, d.counts, d.bounds = nil, nil, nil
		}
	}
}

func (e *exploration) admits(in input) bool {
	return in.isProgram() || !slices.ContainsFunc(in, func(c call) bool { return !e.domainOf(c.callable).admits(c) })
}

func (e *exploration) tooSlow(in input) bool {
	return !in.isProgram() && e.domainOf(in[0].callable).tooSlow(in[0])
}

// guess finds first inputs for whatever has no seed: ordinary values of its
// types or, where it has none, of the first type that the original takes.
func (e *exploration) guess(ctx context.Context) error {
	if e.name == "" {
		return e.guessProgram(ctx)
	}
	for _, d := range e.domains {
		hasSeed := func(in input) bool {
			return slices.ContainsFunc(in, func(c call) bool { return c.callable == d.callable && (!c.isTrivial() || len(c.args) == 0) })
		}
		if e.done() || slices.ContainsFunc(e.known, hasSeed) {
			continue
		}
		var before input
		if role := d.callable.Role; e.isClass() && role != constructor && len(e.corpus) == 0 {
			break
		} else if e.isClass() && role != constructor {
			before = e.corpus[0][:1]
		}
		inputs, err := e.typicalInputs(ctx, d, before)
		inputs = slices.Concat(inputs, withConstants(inputs, d.constants.strings), withConstants(inputs, e.mutator.matching(e.code)))
		for _, in := range inputs {
			if err == nil && !e.tried[in.String()] {
				_, err = e.run(ctx, in, guessed, Case{})
			}
		}
		if d.guessed = true; err != nil {
			return err
		}
	}
	return nil
}

// withConstants returns inputs whose strings are words that the code itself names, such as its commands or operators.
func withConstants(inputs []input, words []string) (all []input) {
	for i := 0; i < min(len(words), 12) && len(inputs) > 0; i++ {
		in, n := inputs[i%len(inputs)], i
		last := len(in) - 1
		replace := func(v value.Value) value.Value {
			if n++; v.Is(value.String) && !isUntidy(words[n%len(words)]) {
				return value.OfString(words[n%len(words)])
			}
			return v
		}
		// One argument at a time, or a command would be given only commands to work on.
		for j, arg := range in[last].args {
			if arg.Contains(func(v value.Value) bool { return v.Is(value.String) }) {
				all = append(all, in.withArg(last, j, arg.Map(replace)))
			}
		}
	}
	return all
}

// isTrivial reports whether a seed shows nothing of what its arguments hold.
func (c call) isTrivial() bool {
	return !slices.ContainsFunc(c.args, func(arg value.Value) bool { return !arg.Is(value.Absent, value.Null) && arg.Len() != 0 })
}

func (e *exploration) typicalInputs(ctx context.Context, d *domain, before input) (best []input, err error) {
	var unknown []int
	for i, t := range d.types {
		if p := d.callable.Params[i]; (!t.Known() || t.Kind == value.List && !t.Item(0).Known()) && (!p.Optional || p.Variadic) {
			unknown = append(unknown, i)
		}
	}
	// Each unknown type in turn, for the first three such parameters; the rest follow the third.
	combinations := 1
	for range min(len(unknown), 3) {
		combinations *= len(guesses)
	}
	bestScore := -1
	for combination := range combinations {
		guess := func(i int) value.Type {
			n := combination
			for range min(slices.Index(unknown, i), 2) {
				n /= len(guesses)
			}
			return guesses[n%len(guesses)]
		}
		var inputs []input
		score := 0
		for n := range 9 {
			c, lacking := d.typical(n, guess)
			if lacking != "" {
				e.gaps = slices.Compact(append(e.gaps, d.callable.String()+": no value can be made for its parameter "+lacking+"; give one in --cases"))
				return nil, nil
			}
			in := append(slices.Clone(before), c)
			if inputs = append(inputs, in); len(unknown) == 0 || n > 2 {
				continue
			}
			r, err := e.original.run(ctx, in, quick, quickTimeout)
			if err != nil {
				return nil, err
			} else if len(r.outcomes) == len(in) && r.outcomes[len(in)-1].failedByAccident(c) == "" && r.outcomes[len(in)-1].Error == "" {
				score += 10 + r.newLines
			}
		}
		if score > bestScore {
			best, bestScore = inputs, score
		}
		// Python refuses a wrong type; JavaScript takes any, and runs more of its lines on the right one.
		if score >= 30 && (e.original.language == check.Python || combination >= len(guesses)) {
			break
		}
	}
	return best, nil
}

func (e *exploration) guessProgram(ctx context.Context) error {
	if len(e.corpus) > 0 || e.witness != nil {
		return nil
	}
	if !readsInput.MatchString(e.code) {
		_, err := e.run(ctx, programInput(""), written, Case{})
		return err
	}
	// Python and Java refuse input of the wrong form. The others read on
	// regardless, so what they make of a guess proves little.
	level := guessed
	if e.original.language != check.Python && e.original.language != check.Java {
		level = edge
	}
	for _, text := range programGuesses {
		in := programInput(text)
		if !readsStdin.MatchString(e.code) {
			in = programInput("", each(value.OfString, strings.Fields(text)...)...)
		}
		if _, err := e.run(ctx, in, level, Case{}); err != nil || len(e.corpus) > 0 || e.witness != nil {
			return err
		}
	}
	return nil
}

// isCutShort reports whether a program wanted more than a made-up input has. C
// and Go read past the end without complaint, and their output then changes if
// more is there. That says nothing of a program which reads all that it is given.
func (e *exploration) isCutShort(ctx context.Context, t trial, level tier) (bool, error) {
	if !t.input.isProgram() || level == written || len(e.known) == 0 {
		return false, nil
	}
	readsOn := func(in input) (bool, error) {
		plain, err := e.original.run(ctx, in, quick, quickTimeout)
		if err != nil {
			return false, err
		}
		more, err := e.original.run(ctx, programInput(in[0].args[0].Text+strings.Repeat("\n3 5 2 1 4", 20), in[0].args[1].Items...), quick, quickTimeout)
		return !sameResult(plain, more), err
	}
	if always, err := readsOn(e.known[0]); always || err != nil {
		return false, err
	}
	return readsOn(t.input)
}

func (e *exploration) nearInput() input {
	m := e.mutator
	base := pick(m, e.corpus)
	if base.isProgram() {
		return m.nearProgram(base[0], e.counts)
	}
	if d := e.domains[0]; !e.isClass() && len(d.types) > 0 && len(e.fruitful) > 0 && m.chance(0.3) {
		return input{d.recombined(m, e.fruitful)}
	}
	// Most changes to a parser's input spoil it, so those that do not are worth going on from.
	if len(e.fruitful) > 0 && !e.isClass() && m.chance(0.4) {
		base = pick(m, e.fruitful)
	}
	in := input{base[0]}
	if !e.isClass() || m.chance(0.5) {
		in[0] = e.domainOf(base[0].callable).near(m, base[0])
	}
	if !e.isClass() {
		return in
	}
	// An object goes on from part of a known history, and is then asked all that can be asked without arguments.
	in = append(in, base[1:1+m.IntN(len(base))]...)
	// Calls on one object mean most when they meet, as a get does an earlier put, so they share a few values.
	shared, few := map[value.Kind][]value.Value{}, 2+m.IntN(4)
	members := slices.DeleteFunc(slices.Clone(e.domains), func(d *domain) bool { return d.callable.Role == constructor })
	for steps := 1 + m.IntN(pick(m, []int{6, 30})); steps > 0 && len(members) > 0 && len(in) < maxSequence; steps-- {
		d := pick(m, members)
		if len(d.types) == 0 && m.chance(0.5) {
			d = pick(m, members)
		}
		if len(d.types) == 0 {
			in = append(in, call{callable: d.callable})
		} else if len(d.seeds) > 0 {
			c := d.near(m, pick(m, d.seeds))
			c.args = slices.Clone(c.args)
			for i, arg := range c.args {
				if len(shared[arg.Kind]) < few {
					shared[arg.Kind] = append(shared[arg.Kind], arg)
				} else if other := pick(m, shared[arg.Kind]); m.chance(0.8) && !d.frozen[i] && d.shapes[i].admits(other, d.constants) {
					c.args[i] = other
				}
			}
			in = append(in, c)
		}
	}
	for _, i := range m.Perm(len(members)) {
		if len(members[i].types) == 0 {
			in = append(in, call{callable: members[i].callable})
		}
	}
	return in
}

// edgeInputs returns the edges of the largest seed, and of a second.
func (e *exploration) edgeInputs() (all []input) {
	bases := slices.Clone(e.corpus[:min(len(e.corpus), 12)])
	slices.SortStableFunc(bases, func(a, b input) int { return min(len(b.String()), 60) - min(len(a.String()), 60) })
	if e.isClass() {
		bases = []input{e.nearInput(), e.nearInput()}
	}
	for _, base := range bases[:min(len(bases), 2)] {
		if base.isProgram() {
			return programEdges(base[0], e.counts)
		}
		for step, c := range base {
			if slices.ContainsFunc(base[:step], func(earlier call) bool { return earlier.callable == c.callable }) {
				continue
			}
			for _, pushed := range e.domainOf(c.callable).edges(c) {
				all = append(all, slices.Concat(base[:step], input{pushed}, base[step+1:]))
			}
		}
	}
	return all[:min(len(all), maxEdgeInputs)]
}
