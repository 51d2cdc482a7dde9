package match

// These tests pair callables of unrelated types, and send values of mixed shapes through all that
// makes and binds their inputs.

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func drawCallable(t *rapid.T, role protocol.Role, class, name string, params int) *protocol.Callable {
	c := &protocol.Callable{Role: role, Class: class, Name: name, Public: true}
	c.Lenient = valuetest.DrawBool(t)
	c.Keywords = valuetest.DrawBool(t)
	for range params {
		c.Params = append(c.Params, valuetest.DrawParam(t, 2))
	}
	return c
}

// drawPairer returns two sides that offer a function or a class, with unrelated types for its parameters.
func drawPairer(t *rapid.T) Pairer {
	p := Pairer{Original: &protocol.API{}, Other: &protocol.API{}}
	add := func(role protocol.Role, class, name string) {
		params := valuetest.DrawCount(t, 3)
		p.Original.Callables = append(p.Original.Callables, drawCallable(t, role, class, name, params))
		if valuetest.DrawRarely(t) {
			params = valuetest.DrawCount(t, 3)
		}
		p.Other.Callables = append(p.Other.Callables, drawCallable(t, role, class, name, params))
	}
	if valuetest.DrawRarely(t) {
		add(protocol.Constructor, "Box", "Box")
		add(protocol.Method, "Box", "put")
	} else {
		add(protocol.Function, "", "f")
	}
	optionName := "With" + valuetest.AnyName.Draw(t, "option")
	option := drawCallable(t, protocol.Function, "", optionName, valuetest.DrawCount(t, 1))
	option.Result = valuetest.AnyName.Draw(t, "result")
	p.Original = api(p.Original.Callables...)
	p.Other = api(append(p.Other.Callables, option)...)
	p.Other.ComposeOptions()
	if valuetest.DrawRarely(t) {
		p.Names.Fields = map[string]string{"size": "a"}
		p.Names.Results = map[string][]string{"f": {"a", "size"}}
	}
	return p
}

// drawCall returns a call with values that ignore the declared types.
func drawCall(t *rapid.T, c *protocol.Callable) (gen.Call, error) {
	var positional []value.Value
	named := value.Value{Kind: value.Map}
	for _, p := range c.Params {
		if p.Keyword {
			named = named.WithField(p.Name, valuetest.DrawValue(t, 3))
		} else {
			positional = append(positional, valuetest.DrawValue(t, 3))
		}
	}
	if valuetest.DrawRarely(t) {
		named = named.WithField(valuetest.AnyName.Draw(t, "keyword"), valuetest.DrawValue(t, 1))
	}
	return gen.NewCall(c, positional, named)
}

// drawSeeds returns inputs that call each of callables in turn.
func drawSeeds(t *rapid.T, callables []*protocol.Callable) []gen.Input {
	var seeds []gen.Input
	for range valuetest.DrawCount(t, 5) {
		var calls []gen.Call
		for _, c := range callables {
			call, err := drawCall(t, c)
			if err != nil {
				break
			}
			calls = append(calls, call)
		}
		if calls != nil {
			seeds = append(seeds, gen.Sequence(calls...))
		}
	}
	for i, in := range seeds {
		seeds[i] = in.Padded()
	}
	return seeds
}

func drawGenerator(t *rapid.T, s *Subject) *gen.Generator {
	code := "7 1e308"
	for range valuetest.DrawCount(t, 3) {
		code += " " + strconv.Quote(valuetest.AnyText.Draw(t, "constant"))
	}
	g := gen.New(rapid.Uint64().Draw(t, "seed"), s.Name, s.Domains, new(gen.Stock))
	g.UseCode(code)
	return g
}

// spread returns about n of inputs.
func spread(inputs []gen.Input, n int) []gen.Input {
	var some []gen.Input
	for chunk := range slices.Chunk(inputs, 1+len(inputs)/n) {
		some = append(some, chunk[0])
	}
	return some
}

// drawInputs returns inputs of every kind that a generator makes from a corpus.
func drawInputs(t *rapid.T, g *gen.Generator, corpus []gen.Input) []gen.Input {
	g.Learn(corpus)
	pool := gen.Pool{Corpus: slices.Clone(corpus)}
	for range 30 {
		in := g.Near(pool)
		pool.Corpus = append(pool.Corpus, in)
		pool.Productive = append(pool.Productive, in)
	}
	for range 30 {
		pool.Corpus = append(pool.Corpus, g.Wide(pool, pool.Corpus))
	}
	last := pool.Corpus[len(pool.Corpus)-1]
	var turned []gen.Input
	operands := []protocol.Operands{{Subject: valuetest.DrawValue(t, 0), Against: []value.Value{value.OfString("é")}}}
	for _, knob := range g.Knobs(last) {
		if knob.Bounds == nil {
			turned = append(turned, knob.Turn(knob.At+3), knob.Turn(-1))
		}
		nine := []value.Value{value.OfInt(9)}
		operands = append(operands, protocol.Operands{Subject: value.OfFloat(knob.At), Against: nine})
	}
	steered, _ := g.Steered(last, operands)
	witness := pool.Corpus[valuetest.DrawCount(t, len(pool.Corpus)-1)]
	return slices.Concat(
		pool.Corpus,
		spread(turned, 20),
		g.Variants(corpus),
		spread(g.Hazards(last), 20),
		spread(steered, 20),
		spread(slices.Concat(g.Replacements(last)...), 10),
		spread(g.Smaller(witness), 20),
	)
}

// checkInput does with an input all that a trial and a witness do, short of running it.
func checkInput(t *rapid.T, s *Subject, in gen.Input) {
	for step, c := range in.Calls {
		valuetest.CheckCodecs(t, value.OfList(c.Args...))
		for _, b := range s.Bindings[c.Callable] {
			theirs, _, _ := b.Apply(in.At(step))
			valuetest.CheckCodecs(t, value.OfList(theirs.Args...))
		}
	}
	if !json.Valid(in.WitnessJSON()) || !json.Valid(in.CaseJSON()) {
		t.Fatalf("the witness for %s is not JSON", in)
	}
}

func TestInputsFromSeedsOfMixedShapesAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		p := drawPairer(t)
		corpus := drawSeeds(t, p.Original.Callables)
		subjects := subjectsOf(p)
		for _, s := range subjects {
			if s.Bug != nil {
				t.Fatalf("%s is neither paired nor unmatched: %v", s.Name, s.Bug)
			}
			if s.Domains == nil {
				return
			}
		}
		s := subjects[0]
		if len(subjects) > 1 {
			s = Sequences(s.Class, subjects[:1], subjects[1:])
		}
		g := drawGenerator(t, s)
		d := s.Domains[0]
		if calls, _ := d.Typical(valuetest.DrawCount(t, d.Guesses()-1)); calls != nil {
			corpus = append(corpus, gen.Sequence(calls[valuetest.DrawCount(t, len(calls)-1)]))
		}
		if len(corpus) == 0 {
			return
		}
		for _, in := range drawInputs(t, g, corpus) {
			checkInput(t, s, in)
			g.Admits(in)
			g.IsTooSlow(in)
		}
	})
}

func TestResultsOfMixedShapesAreMatchedOrDescribed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		p := drawPairer(t)
		f := function("f", params("a")...)
		f.HasResult = valuetest.DrawBool(t)
		s := subjectsOf(Pairer{Original: api(f), Other: api(f), Names: p.Names})[0]
		c := gen.Call{Callable: f, Args: []value.Value{valuetest.DrawValue(t, 2)}}
		drawOutcome := func() protocol.Observation {
			return observed(protocol.Outcome{
				Value:    valuetest.DrawValue(t, 3),
				Multiple: valuetest.DrawRarely(t),
				Args:     []value.Value{valuetest.DrawValue(t, 2)},
			})
		}
		for range 10 {
			d := s.Matcher.Compare(gen.Sequence(c), s.Bindings[f], drawOutcome(), drawOutcome()).Difference
			if d != nil {
				valuetest.CheckCodecs(t, value.OfList(d.Original, d.Other))
			}
		}
	})
}
