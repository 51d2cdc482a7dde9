package gen

import (
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// minimize shrinks as the search does: it keeps taking the first smaller input that still fails.
func minimize(g *Generator, in Input, fails func(Input) bool) Input {
	for {
		smaller := g.Smaller(in)
		i := slices.IndexFunc(smaller, fails)
		if i < 0 {
			return in
		}
		in = smaller[i]
	}
}

func TestShrinkingReachesAMinimalInput(t *testing.T) {
	for _, row := range []struct {
		name, start, want string
		fails             func(a, b value.Value) bool
	}{
		{"an integer stops at its boundary", `977, 3`, `f(61, 0)`, func(a, _ value.Value) bool {
			return a.Number() > 60
		}},
		{"a negative integer keeps its sign", `-977, 3`, `f(-1, 0)`, func(a, _ value.Value) bool {
			return a.Number() < 0
		}},
		{"a float loses its digits", `7.123456, 3`, `f(7.0, 0)`, func(a, _ value.Value) bool {
			return a.Number() > 2
		}},
		{"a string keeps the letter that matters", `"hello, world", 3`, `f(",", 0)`, func(a, _ value.Value) bool {
			return strings.Contains(a.Text, ",")
		}},
		{"a list keeps the item that matters", `[4, 80, 15], 3`, `f([51], 0)`, func(a, _ value.Value) bool {
			return a.Contains(func(v value.Value) bool { return v.Number() > 50 })
		}},
		{"equal values shrink together", `48, 48`, `f(2, 2)`, func(a, b value.Value) bool {
			return a.Number() == b.Number() && a.Number() > 1
		}},
	} {
		t.Run(row.name, func(t *testing.T) {
			d := function(param("a", value.Any), param("b", value.Any))
			fails := func(in Input) bool { return row.fails(in.Last().Args[0], in.Last().Args[1]) }
			g := New(1, "f", Domains{d}, new(Stock))
			if got := minimize(g, d.input(row.start), fails); got.String() != row.want {
				t.Errorf("want %s, got %s", row.want, got)
			}
		})
	}
}

func alwaysFails(Input) bool {
	return true
}

func TestShrinkingLeavesOutOptionalArguments(t *testing.T) {
	d := function(param("n", value.Int), optional("strict", value.Bool))
	if got := minimize(New(1, "f", Domains{d}, new(Stock)), d.input(`5, true`), alwaysFails); got.String() != "f(0)" {
		t.Errorf("got %s", got)
	}
}

func TestShrinkingKeepsALengthWithItsList(t *testing.T) {
	d := function(param("xs", value.List), param("n", value.Int))
	g, pool := learned(d, `[7, 8, 9], 3`)
	hasNine := func(in Input) bool { return strings.Contains(in.String(), "9") }
	if got := minimize(g, pool.Corpus[0], hasNine); got.String() != "f([9], 1)" {
		t.Errorf("got %s", got)
	}
}

func TestShrinkingKeepsTheFirstAndLastCallsOfASequence(t *testing.T) {
	box := domainOf(protocol.Constructor, "Box")
	put := domainOf(protocol.Method, "put", param("n", value.Int))
	in := Sequence(box.call(``), put.call(`1`), put.call(`2`), put.call(`3`))
	if got := minimize(New(1, "Box", Domains{box, put}, new(Stock)), in, alwaysFails); got.String() != "Box(); put(0)" {
		t.Errorf("got %s", got)
	}
}

func TestLongInputIsFirstOfferedMuchShorter(t *testing.T) {
	d := function(param("n", value.Int), param("xs", value.List))
	in := d.input(`99, [` + strings.Repeat("12345, ", 30) + `1]`)
	if first := New(1, "f", Domains{d}, new(Stock)).Smaller(in)[0]; 2*len(first.String()) > len(in.String()) {
		t.Errorf("it begins with %s", first)
	}
}

func TestProgramInputIsNotShrunk(t *testing.T) {
	if smaller := New(1, "", nil, new(Stock)).Smaller(Program("3\n4 1 2\n")); smaller != nil {
		t.Errorf("got %q", textsOf(smaller))
	}
}
