package compare

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
)

// These tests send values of mixed shapes through the code that makes inputs. They start no process, and
// call nothing that recovers from a panic. For a longer search, pass -rapid.seed=0 -rapid.checks=20000.

func init() {
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.nofailfile", "true"))
}

// Names come from a short list, so that those of fields, keys and parameters often meet.
var (
	anyName = rapid.SampledFrom([]string{"a", "size", "Size", "max_n", "maxN", "_x", "0", "", "$type", value.Open})
	anyText = rapid.SampledFrom([]string{
		"", "a", "size", " ", "(", "\n", "v1.20", "007", "a b  c", "日本😀",
		"\xff\xfe\xfd\xfc", "99999999999999999999",
	})
	anyInt   = rapid.SampledFrom([]int64{0, 1, 2, 3, -1, 97, math.MaxInt64, math.MinInt64})
	anyFloat = rapid.SampledFrom([]float64{0, 1, -2.5, 1e-300, 1e308, math.Inf(1), math.Inf(-1), math.NaN()})

	scalarKinds = []value.Kind{
		value.Null, value.Bool, value.Int, value.Char, value.Float, value.String, value.Bytes, value.Date,
		value.Enum, value.Opaque,
	}
	collectionKinds = []value.Kind{value.List, value.Tuple, value.Set, value.Map, value.Object}
	typeOnlyKinds   = []value.Kind{value.Absent, value.Any, value.Union, value.Function, value.Ambient}
)

func drawCount(t *rapid.T, most int) int { return rapid.IntRange(0, most).Draw(t, "count") }

func drawBool(t *rapid.T) bool { return rapid.Bool().Draw(t, "bool") }

// drawRarely is true about one time in eight. It avoids the ends of the range, which rapid favours.
func drawRarely(t *rapid.T) bool { return drawCount(t, 5) == 3 }

func drawScalar(t *rapid.T) value.Value {
	v := value.Value{Kind: rapid.SampledFrom(scalarKinds).Draw(t, "kind")}
	switch v.Kind {
	case value.Bool:
		return value.OfBool(drawBool(t))
	case value.Int, value.Char:
		shift := rapid.SampledFrom([]uint{0, 0, 0, 1100}).Draw(t, "shift")
		v.Int = new(big.Int).Lsh(big.NewInt(anyInt.Draw(t, "int")), shift)
	case value.Float:
		v.Float = anyFloat.Draw(t, "float")
	case value.String, value.Bytes:
		v.Text = anyText.Draw(t, "text")
	case value.Date:
		v.Text = rapid.SampledFrom([]string{"2024-02-29", "1969-12-31T23:59:59Z"}).Draw(t, "date")
	case value.Enum:
		v.Name, v.Text, v.Items = "Color", anyName.Draw(t, "member"), []value.Value{drawValue(t, 1)}
	case value.Opaque:
		v.Name = "File"
	}
	return v
}

func drawValue(t *rapid.T, depth int) value.Value {
	if depth == 0 || drawCount(t, 2) == 0 {
		return drawScalar(t)
	}
	v := value.Value{Kind: rapid.SampledFrom(collectionKinds).Draw(t, "kind")}
	for range drawCount(t, 3) {
		switch item := drawValue(t, depth-1); {
		case v.IsSequence():
			v.Items = append(v.Items, item)
		case v.Is(value.Map) && drawRarely(t):
			v = v.With(drawValue(t, depth-1), item)
		default:
			v = v.With(value.OfString(anyName.Draw(t, "key")), item)
		}
	}
	return v
}

// drawType returns a type whose parts need not suit its kind.
func drawType(t *rapid.T, depth int) value.Type {
	kinds := slices.Concat(collectionKinds, typeOnlyKinds, scalarKinds)
	typ := value.Type{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Name: anyName.Draw(t, "name")}
	if depth == 0 {
		return typ
	}
	for range drawCount(t, 2) {
		typ.Items = append(typ.Items, drawType(t, depth-1))
	}
	for range drawCount(t, 2) {
		typ.Fields = append(typ.Fields, drawParam(t, depth-1))
	}
	for range drawCount(t, 2) {
		typ.Values = append(typ.Values, drawValue(t, 1))
	}
	return typ
}

func drawParam(t *rapid.T, depth int) value.Param {
	p := value.Param{
		Name: anyName.Draw(t, "name"), Type: drawType(t, depth),
		Optional: drawBool(t), Keyword: drawRarely(t), Variadic: drawRarely(t),
	}
	if p.Optional && drawBool(t) {
		p.Default = drawValue(t, 1)
	}
	return p
}

func drawCallable(t *rapid.T, role, class, name string, params int) *callable {
	c := &callable{Role: role, Class: class, Name: name, Public: true, Lenient: drawBool(t), Keywords: drawBool(t)}
	for range params {
		c.Params = append(c.Params, drawParam(t, 2))
	}
	return c
}

// drawComparison returns two sides that offer a function or a class, with unrelated types for its parameters.
func drawComparison(t *rapid.T) *comparison {
	x := &comparison{Request: &Request{}, original: &side{language: check.Python}, other: &side{}}
	add := func(role, class, name string) {
		params := drawCount(t, 3)
		x.original.api.Callables = append(x.original.api.Callables, drawCallable(t, role, class, name, params))
		if drawRarely(t) {
			params = drawCount(t, 3)
		}
		x.other.api.Callables = append(x.other.api.Callables, drawCallable(t, role, class, name, params))
	}
	if drawRarely(t) {
		add(constructor, "Box", "Box")
		add(method, "Box", "put")
	} else {
		add(function, "", "f")
	}
	option := drawCallable(t, function, "", "With"+anyName.Draw(t, "option"), drawCount(t, 1))
	option.Result = anyName.Draw(t, "result")
	x.other.api.Callables = append(x.other.api.Callables, option)
	if drawRarely(t) {
		x.Map.Fields = map[string]string{"size": "a"}
		x.Map.Results = map[string][]string{"f": {"a", "size"}}
	}
	return x
}

// drawSeeds returns inputs that call each of callables in turn, with values that ignore the declared types.
func drawSeeds(t *rapid.T, callables []*callable) []input {
	var seeds []input
	for range drawCount(t, 5) {
		var in input
		for _, c := range callables {
			var positional []value.Value
			named := value.Value{Kind: value.Map}
			for _, p := range c.Params {
				if p.Keyword {
					named = named.With(value.OfString(p.Name), drawValue(t, 3))
				} else {
					positional = append(positional, drawValue(t, 3))
				}
			}
			if drawRarely(t) {
				named = named.With(value.OfString(anyName.Draw(t, "keyword")), drawValue(t, 1))
			}
			bound, err := bindArgs(c, positional, named)
			if err != nil {
				break
			}
			in = append(in, bound)
		}
		if in != nil {
			seeds = append(seeds, in)
		}
	}
	for _, in := range seeds {
		in.padded()
	}
	return seeds
}

func drawMutator(t *rapid.T) *mutator {
	found := &constants{numbers: []value.Value{value.OfInt(7), value.OfFloat(1e308)}}
	for range drawCount(t, 3) {
		if text := anyText.Draw(t, "constant"); text != "" {
			found.strings = append(found.strings, text)
		}
	}
	return &mutator{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), constants: found}
}

// isMalformed reports whether v itself has keys or items that its kind does not allow.
func isMalformed(v value.Value) bool {
	switch {
	case v.Is(value.Map, value.Object):
		return len(v.Keys) != len(v.Items)
	case v.IsSequence(), v.Is(value.Call):
		return v.Keys != nil
	case v.Is(value.Enum):
		return v.Keys != nil || len(v.Items) != 1
	}
	return v.Keys != nil || v.Items != nil
}

func holds(v value.Value, kind value.Kind) bool {
	return v.Contains(func(part value.Value) bool { return part.Is(kind) })
}

// checkCodecs demands that v is well formed, and comes back from each form that can hold it.
func checkCodecs(t rapid.TB, v value.Value) {
	if v.Contains(isMalformed) {
		t.Fatalf("malformed: %#v", v)
	}
	wire := must(json.Marshal(v))
	// Only a driver reads a call, and JSON replaces bytes that are not UTF-8.
	if holds(v, value.Call) || strings.Contains(string(wire), `\ufffd`) {
		return
	}
	var received value.Value
	if err := json.Unmarshal(wire, &received); err != nil || string(must(json.Marshal(received))) != string(wire) {
		t.Fatalf("%s comes back from the wire as %s, %v", wire, must(json.Marshal(received)), err)
	}
	if holds(v, value.Opaque) {
		return
	}
	if parsed, err := value.Parse(v.JSON()); err != nil || string(parsed.JSON()) != string(v.JSON()) {
		t.Fatalf("%s comes back from JSON as %s, %v", v.JSON(), parsed.JSON(), err)
	}
}

// checkInput does with an input all that a trial and a witness do, short of running it.
func checkInput(t rapid.TB, e *exploration, in input) {
	for _, c := range in.mapped(asJavaScriptHasIt) {
		checkCodecs(t, value.OfList(c.args...))
		for _, b := range e.bindings[c.callable] {
			args, _ := b.apply(c, e.Map)
			checkCodecs(t, value.OfList(args...))
		}
	}
	e.admits(in)
	e.tooSlow(in)
	if !json.Valid(in.asJSON()) || !json.Valid(in.asCase().JSON()) {
		t.Fatalf("the witness for %s is not JSON", in)
	}
}

// spread returns about n of inputs.
func spread(inputs []input, n int) []input {
	var some []input
	for chunk := range slices.Chunk(inputs, 1+len(inputs)/n) {
		some = append(some, chunk[0])
	}
	return some
}

func TestInputsFromSeedsOfMixedShapesAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		x := drawComparison(t)
		seeds := drawSeeds(t, x.original.api.Callables)
		s := x.subjects()[0]
		if len(s.domains) != len(x.original.api.Callables) {
			if len(s.unmatched) == 0 {
				t.Fatalf("%s is neither paired nor unmatched: %v", s.name, new(tally).gapsOf(s))
			}
			return
		}
		m := drawMutator(t)
		e := &exploration{comparison: x, subject: s, mutator: m, corpus: seeds}
		for _, d := range s.domains {
			d.constants = m.constants
		}
		guess := func(int) value.Type { return pick(m, guesses) }
		if c, lacking := s.domains[0].typical(drawCount(t, 8), guess); lacking == "" {
			e.corpus = append(e.corpus, input{c})
		}
		if len(e.corpus) == 0 {
			return
		}
		e.learn()
		e.finders = slices.Clone(e.corpus)
		for range 30 {
			in := e.nearInput()
			e.corpus = append(e.corpus, in)
			e.fruitful = append(e.fruitful, in)
		}
		marked := pick(m, e.corpus).mapped(m.marked)
		inputs := slices.Concat(
			e.corpus, []input{marked}, withConstants(e.finders, m.constants.strings),
			spread(e.edgeInputs(), 20), spread(e.focused(), 10), spread(s.smaller(pick(m, e.corpus)), 20),
		)
		for _, in := range inputs {
			checkInput(t, e, in)
		}
	})
}

// A near input must be admitted, which hides most of what the mutator makes. This test sees it all.
func TestMutationsOfMixedShapesAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m, typ, s := drawMutator(t), drawType(t, 2), newShape()
		for range drawCount(t, 5) {
			s.learn(drawValue(t, 3), typ, m.constants)
		}
		s.widen(typ, m.constants)
		for _, v := range append(ordinary(typ, 0), drawValue(t, 3), m.fresh(s), m.fresh(s)) {
			for range 8 {
				checkCodecs(t, v)
				v = m.mutate(v, s)
			}
		}
	})
}

func TestEdgesAndShrinksOfAnyValueAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		v := drawValue(t, 2)
		for _, changed := range slices.Concat(edges(v, 0), simpler(v)) {
			checkCodecs(t, changed)
		}
	})
}

func TestMutatingADeepValueTakesBoundedWork(t *testing.T) {
	t.Parallel()
	const depth, width, maxBytes = 60, 8, 1 << 20
	v := value.OfInt(1)
	for range depth {
		v = value.OfList(v)
	}
	m := &mutator{Rand: rand.New(rand.NewPCG(1, 0)), constants: &constants{}}
	s := newShape()
	s.learn(v, value.Type{}, m.constants)
	for level := s; level != nil; level = level.item {
		level.longest = width
	}
	for range 200 {
		if size := len(m.fresh(s).String()); size > maxBytes {
			t.Fatalf("a value of %d bytes has grown to %d", len(v.String()), size)
		}
	}
}

func TestResultsOfMixedShapesAreMatchedOrTold(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		x := drawComparison(t)
		x.matcher.Fields = x.Map.Fields
		f := &callable{Role: function, Name: "f", Params: []value.Param{{Name: "a"}}}
		c := call{f, []value.Value{drawValue(t, 2)}}
		bound := x.Map.bindings(f, []*callable{f}, &api{})[0]
		drawOutcome := func() outcome {
			return outcome{Value: drawValue(t, 3), Multiple: drawRarely(t), Args: []value.Value{drawValue(t, 2)}}
		}
		for range 10 {
			if d := x.callDiffers(c, bound, drawOutcome(), drawOutcome()); d != nil {
				checkCodecs(t, value.OfList(d.original, d.other))
			}
		}
	})
}

func TestDecodersGiveWellFormedValuesOrRefuse(t *testing.T) {
	t.Parallel()
	tokens := rapid.SliceOfN(rapid.SampledFrom([]string{
		"{", "}", "[", "]", "(", ")", ",", ":", "1", "'a'", "a", "a=", "None", "[]int{", "map[string]int{", "list(",
		`b"\xff"`, "{}", "{1}", "{a: 1}",
	}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := strings.Join(tokens.Draw(t, "tokens"), "")
			if v, ok := (&value.Scanner{Rest: text}).Literal(); ok {
				checkCodecs(t, v)
			}
			if args, named, ok := (&value.Scanner{Rest: text + ")"}).Arguments(); ok {
				checkCodecs(t, value.OfList(append(args, named)...))
			}
		}

		// Any kind on the wire, and any tag in a case, around contents that may not suit it.
		kind := rapid.SampledFrom(slices.Concat(scalarKinds, collectionKinds)).Draw(t, "kind")
		wire := []any{kind, "61"}
		for range drawCount(t, 3) {
			wire = append(wire, drawValue(t, 1))
		}
		var received value.Value
		if json.Unmarshal(must(json.Marshal(wire)), &received) == nil && received.Contains(isMalformed) {
			t.Fatalf("malformed: %#v", received)
		}
		for _, tag := range []string{string(kind), "type"} {
			if v, err := value.Parse(fmt.Appendf(nil, `{"$%s": %s}`, tag, drawValue(t, 2))); err == nil {
				checkCodecs(t, v)
			}
		}
	})
}

func TestInputsForAProgramKeepItsArguments(t *testing.T) {
	t.Parallel()
	words := rapid.SampledFrom([]string{"3", "2", "100", "10", "1", "0", "abc", "é", "-7", "2.5", ""})
	lines := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(words, 1, 1+2*drawCount(t, 1)).Draw(t, "words"), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		stdin := strings.Join(rapid.SliceOfN(lines, 0, 4).Draw(t, "lines"), "\n")
		argv := texts(rapid.SliceOfN(words, 0, 2).Draw(t, "argv")...)
		seed, m := programInput(stdin, argv...), drawMutator(t)
		counts := countsIn([]input{seed})
		inputs := programEdges(seed[0], counts)
		for range 30 {
			inputs = append(inputs, m.nearProgram(seed[0], counts))
		}
		for _, in := range inputs {
			if in[0].args[1].Len() != len(argv) {
				t.Fatalf("%s has become %s", seed, in)
			}
		}
	})
}
