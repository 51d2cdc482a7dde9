package gen

// These tests send values of mixed shapes through the code that makes inputs.

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func drawMutator(t *rapid.T) *mutator {
	constants := Constants{Numbers: []value.Value{value.OfInt(7), value.OfFloat(1e308)}}
	for range valuetest.DrawCount(t, 3) {
		if text := valuetest.AnyText.Draw(t, "constant"); text != "" {
			constants.Strings = append(constants.Strings, text)
		}
	}
	g := New(rapid.Uint64().Draw(t, "seed"), "", nil, new(Stock))
	g.mutator.materials.Constants = constants
	return g.mutator
}

// A near input must be admitted, which hides most of what the mutator makes. This test sees it all.
func TestMutationsOfMixedShapesAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := drawMutator(t)
		typ := valuetest.DrawType(t, 2)
		s := newShape()
		for range valuetest.DrawCount(t, 5) {
			s.learn(valuetest.DrawValue(t, 3), typ, m.materials)
		}
		s.widen(typ, m.materials)
		for _, v := range append(ordinary(typ, 0), valuetest.DrawValue(t, 3), m.fresh(s), m.fresh(s)) {
			for range 8 {
				valuetest.CheckCodecs(t, v)
				v = m.mutate(v, s)
			}
		}
	})
}

func TestShrinksOfAnyValueAreWellFormed(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		v := valuetest.DrawValue(t, 2)
		for _, changed := range simpler(v) {
			valuetest.CheckCodecs(t, changed)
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
	m := New(1, "", nil, new(Stock)).mutator
	s := newShape()
	s.learn(v, value.Type{}, m.materials)
	for level := s; level != nil; level = level.item {
		level.longest = width
	}
	for range 200 {
		if size := len(m.fresh(s).String()); size > maxBytes {
			t.Fatalf("a value of %d bytes has grown to %d", len(v.String()), size)
		}
	}
}

func TestInputsForAProgramKeepItsArguments(t *testing.T) {
	t.Parallel()
	words := rapid.SampledFrom([]string{"3", "2", "100", "10", "1", "0", "abc", "é", "-7", "2.5", ""})
	lines := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(words, 1, 1+2*valuetest.DrawCount(t, 1)).Draw(t, "words"), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		stdin := strings.Join(rapid.SliceOfN(lines, 0, 4).Draw(t, "lines"), "\n")
		argv := rapid.SliceOfN(words, 0, 2).Draw(t, "argv")
		seed := Program(stdin, argv...)
		m := drawMutator(t)
		counts := countsIn([]Input{seed})
		inputs := programEdges(seed, counts)
		for range 30 {
			inputs = append(inputs, m.nearProgram(seed, counts))
		}
		for _, in := range inputs {
			if len(in.World.Argv) != len(argv) {
				t.Fatalf("%s has become %s", seed, in)
			}
		}
	})
}

func FuzzCodeAndProgramInput(f *testing.F) {
	f.Add("'''f(1, x=[2])''' # c\n2\n3 4\n")
	f.Fuzz(func(_ *testing.T, text string) {
		ConstantsIn(text)
		programEdges(Program(text), countsIn([]Input{Program(text)}))
	})
}
