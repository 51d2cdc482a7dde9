package gen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func param(name string, kind value.Kind) value.Param {
	return value.Param{Name: name, Type: value.Type{Kind: kind}}
}

func optional(name string, kind value.Kind) value.Param {
	return value.Param{Name: name, Type: value.Type{Kind: kind}, Optional: true}
}

func domainOf(role protocol.Role, name string, params ...value.Param) *Domain {
	d := &Domain{Callable: &protocol.Callable{Role: role, Name: name, Params: params}}
	if role != protocol.Function {
		d.Callable.Class = "Box"
	}
	for _, p := range params {
		d.Params = append(d.Params, Param{Type: p.Type})
	}
	return d
}

// function returns the domain of a function f.
func function(params ...value.Param) *Domain {
	return domainOf(protocol.Function, "f", params...)
}

// call returns a call with arguments in the users' JSON.
func (d *Domain) call(args string) Call {
	return Sequence(Call{Callable: d.Callable, Args: valuetest.Parse("[" + args + "]").Items}).Padded().Calls[0]
}

func (d *Domain) input(args string) Input {
	return Sequence(d.call(args))
}

// learned returns a generator that has learned a function's seeds, and the pool of those.
func learned(d *Domain, seeds ...string) (*Generator, Pool) {
	var corpus []Input
	for _, args := range seeds {
		corpus = append(corpus, d.input(args))
	}
	g := New(1, "f", Domains{d}, new(Stock))
	g.Learn(corpus)
	return g, Pool{Corpus: corpus, Productive: corpus}
}

func nearInputs(g *Generator, pool Pool) []Input {
	inputs := make([]Input, 300)
	for i := range inputs {
		inputs[i] = g.Near(pool)
	}
	return inputs
}

func wideInputs(g *Generator, pool Pool) []Input {
	inputs := make([]Input, 3000)
	for i := range inputs {
		inputs[i] = g.Wide(pool, pool.Corpus)
	}
	return inputs
}

func textsOf(inputs []Input) []string {
	var all []string
	for _, in := range inputs {
		all = append(all, in.String())
	}
	return all
}

func expectAmong(t *testing.T, inputs []Input, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !slices.Contains(textsOf(inputs), text) {
			t.Errorf("%s is not among %q", text, textsOf(inputs))
		}
	}
}

func TestSeedAndNameDecideTheInputs(t *testing.T) {
	generate := func(seed uint64, name string) []string {
		d := function(param("text", value.String), param("n", value.Int))
		pool := Pool{Corpus: []Input{d.input(`"one two", 3`)}}
		g := New(seed, name, Domains{d}, new(Stock))
		g.Learn(pool.Corpus)
		return textsOf(nearInputs(g, pool))
	}
	first := generate(1, "f")
	if !slices.Equal(first, generate(1, "f")) {
		t.Error("the same seed gave other inputs")
	}
	if slices.Equal(first, generate(2, "f")) || slices.Equal(first, generate(1, "g")) {
		t.Error("another seed or name gave the same inputs")
	}
}

func TestInputIsNearIfItLooksLikeTheSeeds(t *testing.T) {
	for _, row := range []struct {
		name, seed, near, far string
	}{
		{"a number keeps its sign", `5`, `90`, `-1`},
		{"a number keeps its size", `50`, `500`, `501`},
		{"a string keeps its alphabet", `"abc"`, `"xyz"`, `"aBc"`},
		{"a string is not emptied", `"abc"`, `"a"`, `""`},
		{"a version keeps its form", `"1.20.3"`, `"7.0.11"`, `"1.20"`},
		{"a separator stays between things", `"ab-cd"`, `"a-b-c"`, `"-ab"`},
		{"spaces stay single", `"ab cd"`, `"a b c"`, `"ab  cd"`},
		{"a list keeps the kind of its items", `[1, 2]`, `[3, 4, 5]`, `["a"]`},
		{"a record keeps the kind of each field", `{"id": 1, "tag": "abc"}`, `{"id": 9}`, `{"id": "abc"}`},
		{"a grid stays rectangular", `[[1, 2, 3], [4, 5, 6]]`, `[[1], [2]]`, `[[1], [2, 3]]`},
	} {
		t.Run(row.name, func(t *testing.T) {
			d := function(param("x", value.Any))
			g, _ := learned(d, row.seed)
			if !g.Admits(d.input(row.near)) {
				t.Errorf("%s is not near %s", row.near, row.seed)
			}
			if g.Admits(d.input(row.far)) {
				t.Errorf("%s is near %s", row.far, row.seed)
			}
		})
	}
}

func TestAlphabetTakesAWholeClassIfEnoughOfItIsSeen(t *testing.T) {
	for _, row := range []struct {
		name, sample, class string
		want                bool
	}{
		{"two digits may be binary", "0110", decimalDigits, false},
		{"three digits are decimal", "012", decimalDigits, true},
		{"three letters are words", "cat", lowerCase, true},
		{"a few letters among digits may be hexadecimal", "1fab", lowerCase, false},
		{"seven letters among digits are not", "1abcdefg", lowerCase, true},
		{"one capital in a sentence stands for all", "The quick fox", upperCase, true},
		{"one capital in a short word does not", "Ab", upperCase, false},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newShape()
			s.learnText(row.sample)
			if got := s.spansClass(row.class); got != row.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestNearInputsVaryAndKeepTheRelationsOfTheSeeds(t *testing.T) {
	d := function(param("xs", value.List), param("ys", value.List), param("n", value.Int))
	inputs := nearInputs(learned(d, `[1, 2, 3], [4, 5, 6], 3`, `[7], [8], 1`))
	lengths := map[int]bool{}
	for _, in := range inputs {
		args := in.Last().Args
		if args[0].Len() != args[1].Len() || args[2].Number() != float64(args[0].Len()) {
			t.Fatalf("got %s", in)
		}
		lengths[args[0].Len()] = true
	}
	if len(lengths) < 4 {
		t.Errorf("the only lengths are %v", lengths)
	}
}

func TestFrozenParameterIsLeftAlone(t *testing.T) {
	d := function(param("n", value.Int), optional("callback", value.Function))
	d.Params[1].IsFrozen = true
	g, pool := learned(d, `4`)
	for _, in := range slices.Concat(nearInputs(g, pool), g.Hazards(pool.Corpus[0]), wideInputs(g, pool)) {
		if !in.Last().Args[1].Is(value.Absent) {
			t.Fatalf("got %s", in)
		}
	}
}

func TestNearInputsUseTheConstantsOfTheCode(t *testing.T) {
	g, pool := learned(function(param("n", value.Int)), `900`)
	g.UseCode(`if n > 4242: raise Error("n is too large")`)
	expectAmong(t, nearInputs(g, pool), "f(4242)")
	if words := g.Constants().Strings; words != nil {
		t.Errorf("a message was taken for the constants %q", words)
	}
}

func TestInputsAsLargeAsASlowOneAreAvoided(t *testing.T) {
	d := function(param("n", value.Int))
	g, pool := learned(d, `10`)
	g.NoteSlow(d.input(`40`))
	if g.IsTooSlow(d.input(`39`)) || !g.IsTooSlow(d.input(`40`)) {
		t.Error("the ceiling is not at 40")
	}
	for _, in := range nearInputs(g, pool) {
		if in.Last().Args[0].Number() >= 40 {
			t.Fatalf("got %s", in)
		}
	}
}

func TestNearSequenceMakesAnObjectAndEndsWithItsGetters(t *testing.T) {
	box := domainOf(protocol.Constructor, "Box")
	box.IsMaker = true
	put := domainOf(protocol.Method, "put", param("n", value.Int))
	size := domainOf(protocol.Method, "size")
	pool := Pool{Corpus: []Input{Sequence(box.call(``), put.call(`1`))}}
	g := New(1, "Box", Domains{box, put, size}, new(Stock))
	g.Learn(pool.Corpus)
	form := regexp.MustCompile(`^Box\(\)(; put\(\d+\)|; size\(\))*; size\(\)$`)
	for _, in := range nearInputs(g, pool) {
		if !form.MatchString(in.String()) {
			t.Fatalf("got %s", in)
		}
		if calls := in.Request().Calls; calls[len(calls)-1].Receiver.Index() != 0 {
			t.Fatalf("the receivers of %s are wrong", in)
		}
	}
}

func TestHazardsGoInsideAValidInputAtAnyDepth(t *testing.T) {
	d := function(param("text", value.String), param("rows", value.List))
	g, pool := learned(d, `"ab", [{"n": 4, "on": "2020-05-06"}]`)
	expectAmong(t, g.Hazards(pool.Corpus[0]),
		`f("a😀b", [{"n": 4, "on": "2020-05-06"}])`, `f("ab", [])`,
		`f("ab", [{"n": 2147483648, "on": "2020-05-06"}])`, `f("ab", [{"n": 4, "on": "2024-02-29"}])`)
}

func TestEqualValuesGetAHazardTogether(t *testing.T) {
	g, pool := learned(function(param("name", value.String), param("taken", value.List)), `"a", ["a"]`)
	expectAmong(t, g.Hazards(pool.Corpus[0]), `f(".a", [".a"])`, `f(".a", ["a"])`)
}

func TestWideInputsAreNotHeldToTheSeeds(t *testing.T) {
	g, pool := learned(function(param("xs", value.List), param("n", value.Int)), `["ab", "cd"], 2`)
	inputs := wideInputs(g, pool)
	for name, holds := range map[string]func(xs, n value.Value) bool{
		"negative":        func(_, n value.Value) bool { return n.Number() < 0 },
		"large":           func(_, n value.Value) bool { return n.Number() > 1<<32 },
		"empty":           func(xs, _ value.Value) bool { return xs.Len() == 0 },
		"beyond ASCII":    func(xs, _ value.Value) bool { return !isASCII(xs.String()) },
		"of other counts": func(xs, n value.Value) bool { return float64(xs.Len()) != n.Number() },
	} {
		if !slices.ContainsFunc(inputs, func(in Input) bool { return holds(in.Last().Args[0], in.Last().Args[1]) }) {
			t.Errorf("no input is %s", name)
		}
	}
}

func TestOneOperandIsPutInPlaceOfTheOther(t *testing.T) {
	for _, row := range []struct{ name, args, operands, want string }{
		{"a number", `[5, 6]`, `[6, 900]`, `f([5, 901])`},
		{"digits in a string", `"v12-a"`, `[12, 77]`, `f("v77-a")`},
		{"a length", `"ab"`, `[2, 5]`, `f("ababa")`},
		{"a key in another case", `" de"`, `["DE", "FR", "PT"]`, `f("PT")`},
		{"a prefix", `"abc"`, `["abc", "x:"]`, `f("x:abc")`},
		{"a check digit", `"4000000002"`, `[40, 55]`, `f("5500000007")`},
	} {
		t.Run(row.name, func(t *testing.T) {
			g, pool := learned(function(param("x", value.Any)), row.args)
			values := valuetest.Parse(row.operands).Items
			inputs, _ := g.Steered(pool.Corpus[0], []protocol.Operands{{Subject: values[0], Against: values[1:]}})
			expectAmong(t, inputs, row.want)
		})
	}
}

func TestLongInputSaysNothingOfLargeNumbers(t *testing.T) {
	d := function(param("xs", value.List))
	g, _ := learned(d, `[1]`)
	g.NoteSlow(d.input(`[` + strings.Repeat("9000, ", 500) + `1]`))
	if g.IsTooSlow(d.input(`[1000000]`)) {
		t.Error("a short list is too slow")
	}
}

func typical(t *testing.T, d *Domain, guess int) []Input {
	t.Helper()
	calls, lacking := d.Typical(guess)
	if lacking != nil {
		t.Fatalf("no value for %s", lacking.Name)
	}
	var inputs []Input
	for _, c := range calls {
		inputs = append(inputs, Sequence(c))
	}
	return inputs
}

func TestTypicalCallsGoByTypesAndNames(t *testing.T) {
	d := function(param("ip_address", value.String), optional("strict", value.Bool))
	expectAmong(t, typical(t, d, 0), `f("192.168.1.20")`, `f("a")`)
	if _, lacking := function(param("action", value.Function)).Typical(0); lacking == nil || lacking.Name != "action" {
		t.Errorf("a callback gave %v", lacking)
	}
}

func TestUntypedParametersAreGuessedIndependently(t *testing.T) {
	d := function(param("a", value.Any), param("b", value.Any), param("n", value.Int))
	kinds := map[[2]value.Kind]bool{}
	for guess := range d.Guesses() {
		args := typical(t, d, guess)[0].Last().Args
		kinds[[2]value.Kind{args[0].Kind, args[1].Kind}] = true
	}
	if len(kinds) != 4*4 { // integers, strings, lists and maps
		t.Errorf("got %v", kinds)
	}
}

func TestVariantsUseTheWordsAndPatternsOfTheCode(t *testing.T) {
	const code = `if op == "add" or re.match(r"[A-Z]{2}-\d+", op): pass`
	d := function(param("op", value.String))
	g := New(1, "f", Domains{d}, new(Stock))
	g.UseCode(code)
	variants := g.Variants([]Input{d.input(`"x"`)})
	expectAmong(t, variants, `f("add")`)
	if !slices.ContainsFunc(textsOf(variants), regexp.MustCompile(`"[A-Z]{2}-\d+"`).MatchString) {
		t.Errorf("none of %q matches the pattern", textsOf(variants))
	}
}

func TestProgramInputsKeepTheirCountsTrue(t *testing.T) {
	pool := Pool{Corpus: []Input{Program("3\n4 1 2\n", "-v")}}
	g := New(1, "", nil, new(Stock))
	g.LearnLayout(pool.Corpus)
	counts := map[string]bool{}
	for _, in := range slices.Concat(nearInputs(g, pool), g.Hazards(pool.Corpus[0])) {
		words := strings.Fields(string(in.World.Stdin))
		if words[0] != strconv.Itoa(len(words)-1) || !slices.Equal(in.World.Argv, []string{"-v"}) {
			t.Fatalf("got %s", in)
		}
		counts[words[0]] = true
	}
	if len(counts) < 3 {
		t.Errorf("the only counts are %v", counts)
	}
}

func TestNewCallPutsArgumentsOnParameters(t *testing.T) {
	for _, row := range []struct{ name, positional, named, want string }{
		{"in order", `[1, 2]`, `{}`, `f(1, 2)`},
		{"by name in any convention", `[1]`, `{"maxSize": 3}`, `f(1, max_size=3)`},
		{"too many", `[1, 2, 3, 4]`, `{}`, `f is given 1 arguments too many`},
		{"too few", `[]`, `{}`, `f needs a value for a`},
		{"an unknown name", `[1]`, `{"z": 1}`, `f has no parameter z`},
	} {
		t.Run(row.name, func(t *testing.T) {
			d := function(param("a", value.Int), optional("b", value.Int), optional("max_size", value.Int))
			c, err := NewCall(d.Callable, valuetest.Parse(row.positional).Items, valuetest.Parse(row.named))
			if err != nil && err.Error() != row.want || err == nil && c.String() != row.want {
				t.Errorf("got %v, %v", c.Args, err)
			}
		})
	}
}

func TestInputIsSpelledAsACase(t *testing.T) {
	box := domainOf(protocol.Constructor, "Box", param("n", value.Int))
	put := domainOf(protocol.Method, "put", param("n", value.Int))
	sequence := Sequence(box.call(`1`), put.call(`2`))
	for want, in := range map[string]Input{
		`{"function": "f", "args": [1]}`:   function(param("n", value.Int)).input(`1`),
		`{"stdin": "5\n", "argv": ["-v"]}`: Program("5\n", "-v"),

		`{"new": "Box", "args": [1], "calls": [{"function": "put", "args": [2]}]}`: sequence,
	} {
		if got := string(in.CaseJSON()); got != want {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}
