package accept

// This file finds a condition that tells the inputs on which two programs differ from those on which they agree.
//
// Simple candidates are drawn from the witness, and each is evaluated once on every input, which gives two sets of
// bits. Those that hold for nearly all the differing inputs are kept, and also tried in pairs, which costs only an
// AND of their sets. The one that misplaces the fewest inputs wins, and of equals the earlier, which is the narrower.
// What a condition covers is no longer checked, so one that covers many agreeing inputs is never suggested.

import (
	"maps"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vouch/runtime/compare/value"
)

const (
	// minDifferingPercent of the differing inputs must meet a condition, and at most maxAgreeingPercent of the others.
	minDifferingPercent = 90
	maxAgreeingPercent  = 20
	// minDiffering is the number of differing inputs that it takes to generalise from them.
	minDiffering = 2
	// pairCost is what a second term counts as, in misplaced inputs.
	pairCost = 1

	maxCandidates = 300
	maxDepth      = 2  // of the fields that candidates look at
	maxParts      = 12 // characters, elements or fields of one value that candidates look at
	maxLiteral    = 40 // bytes of a literal in a candidate
)

// A candidate is a condition, with the sets of the inputs that meet it.
type candidate struct {
	text                string
	differing, agreeing *big.Int
	cost                int
}

// Suggest returns a short condition that holds for the witness, for nearly all the differing inputs and for few
// agreeing ones. If there is none, it returns one that holds for the witness alone, or "" if that has no arguments.
func Suggest(witness Args, differing, agreeing []Args) string {
	best := exactly(witness)
	if len(differing) < minDiffering || len(agreeing) == 0 {
		return best
	}
	leastErrors := len(differing) + len(agreeing)
	consider := func(c candidate) {
		hits, wrong := count(c.differing), count(c.agreeing)
		isNarrow := wrong <= hits && 100*wrong <= maxAgreeingPercent*len(agreeing)
		errors := len(differing) - hits + wrong + c.cost
		if isNarrow && isNearlyAll(hits, len(differing)) && errors < leastErrors {
			best = c.text
			leastErrors = errors
		}
	}
	singles := candidates(witness, differing, agreeing)
	for _, c := range singles {
		consider(c)
	}
	for i, a := range singles {
		for _, b := range singles[i+1:] {
			consider(candidate{
				text:      a.text + " && " + b.text,
				differing: new(big.Int).And(a.differing, b.differing),
				agreeing:  new(big.Int).And(a.agreeing, b.agreeing),
				cost:      pairCost,
			})
		}
	}
	return best
}

func isNearlyAll(part, whole int) bool {
	return 100*part >= minDifferingPercent*whole
}

func count(set *big.Int) int {
	n := 0
	for _, word := range set.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// meeting returns the set of the indexes of the inputs for which c holds.
func (c *condition) meeting(inputs []Args) *big.Int {
	set := new(big.Int)
	for i, args := range inputs {
		if c.holds(args) {
			set.SetBit(set, i, 1)
		}
	}
	return set
}

// candidates returns the simple conditions that hold for the witness and nearly all the differing inputs.
func candidates(witness Args, differing, agreeing []Args) []candidate {
	var t terms
	names := usableNames(witness)
	for i, name := range names {
		t.add(name, witness[name], 0)
		for _, other := range names[:i] {
			t.relate(other, name)
		}
	}
	var kept []candidate
	texts := slices.Concat(t.equalities, t.features, t.relations, t.bounds(witness, differing))
	for _, text := range texts[:min(len(texts), maxCandidates)] {
		c, err := parseCondition(text)
		if err != nil || !c.holds(witness) {
			continue
		}
		if met := c.meeting(differing); isNearlyAll(count(met), len(differing)) {
			kept = append(kept, candidate{text: text, differing: met, agreeing: c.meeting(agreeing)})
		}
	}
	return kept
}

// usableNames returns, in order, the names of the arguments that a condition can spell.
func usableNames(args Args) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(args)), func(name string) bool {
		c, err := parseCondition(name)
		return err != nil || !slices.Equal(c.names, []string{name})
	})
}

// terms collects the texts of candidates, from the narrowest sort to the widest.
type terms struct {
	equalities, features, relations []string
	quantities                      []string // expressions whose values are numbers
}

// add collects the terms about an expression whose value in the witness is v.
func (t *terms) add(path string, v value.Value, depth int) {
	if text, ok := literal(v); ok && len(text) <= maxLiteral {
		t.equalities = append(t.equalities, equality(path, v))
	}
	if !v.Is(value.Null, value.Absent) {
		t.relations = append(t.relations, path+" != nil")
	}
	t.addParts(path, v)
	t.features = append(t.features, "!ascii("+path+")")
	switch {
	case v.IsNumber():
		t.features = append(t.features, path+" < 0")
		t.quantities = append(t.quantities, path, "abs("+path+")")
	case v.Len() >= 0:
		t.equalities = append(t.equalities, "len("+path+") == "+strconv.Itoa(v.Len()))
		t.quantities = append(t.quantities, "len("+path+")")
	}
	for i, key := range v.Keys[:min(len(v.Keys), maxParts)] {
		if depth < maxDepth && key.Is(value.String) && len(usableNames(Args{key.Text: v})) > 0 {
			t.add(path+"."+key.Text, v.Items[i], depth+1)
		}
	}
}

// addParts collects the terms that look for one of v's characters, elements or keys.
func (t *terms) addParts(path string, v value.Value) {
	parts := v.Keys
	switch {
	case v.IsSequence():
		parts = v.Items
	case v.Is(value.String):
		// Punctuation is the likelier cause.
		plain := []value.Value{}
		for _, r := range v.Text {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				plain = append(plain, value.OfString(string(r)))
			} else {
				parts = append(parts, value.OfString(string(r)))
			}
		}
		parts = append(parts, plain...)
	}
	var texts []string
	for _, part := range parts {
		text, ok := literal(part)
		term := "contains(" + path + ", " + text + ")"
		if ok && len(text) <= maxLiteral && len(texts) < maxParts && !slices.Contains(texts, term) {
			texts = append(texts, term)
		}
	}
	t.features = append(t.features, texts...)
}

// relate collects the comparisons of two arguments.
func (t *terms) relate(a, b string) {
	t.relations = append(t.relations, a+" == "+b, a+" < "+b, a+" > "+b)
}

// bounds returns, for each quantity, the terms that bound it by the least and the greatest of its differing values.
func (t *terms) bounds(witness Args, differing []Args) []string {
	var texts []string
	for _, quantity := range t.quantities {
		c, err := parseCondition(quantity)
		if err != nil {
			continue
		}
		least, _ := c.root(witness)
		greatest := least
		for _, args := range differing {
			v, _ := c.root(args)
			if sign, ok := orderNumbers(v, least); ok && sign < 0 {
				least = v
			}
			if sign, ok := orderNumbers(v, greatest); ok && sign > 0 {
				greatest = v
			}
		}
		texts = append(texts, quantity+" >= "+digits(least), quantity+" <= "+digits(greatest))
	}
	return texts
}

// literal spells a value in a condition, if it is of a kind that has literals.
func literal(v value.Value) (string, bool) {
	switch {
	case v.Is(value.Null, value.Absent):
		return "nil", true
	case v.Is(value.Bool):
		return v.Text, true
	case v.IsNumber():
		return digits(v), v.IsFinite() && !strings.Contains(v.Text, "/")
	case v.Is(value.Date):
		return "", false
	}
	text, ok := asText(v)
	return strconv.Quote(text), ok
}

// equality returns the condition that an expression has the value v.
func equality(path string, v value.Value) string {
	text, ok := literal(v)
	switch {
	case v.IsTrue():
		return path
	case v.Is(value.Bool):
		return "!" + path
	case ok:
		return path + " == " + text
	case v.Len() == 0:
		return "len(" + path + ") == 0"
	case strconv.CanBackquote(v.String()) && strings.Contains(v.String(), `"`):
		return "text(" + path + ") == `" + v.String() + "`"
	}
	return "text(" + path + ") == " + strconv.Quote(v.String())
}

// exactly returns the condition that every argument has its value in args.
func exactly(args Args) string {
	var parts []string
	for _, name := range usableNames(args) {
		parts = append(parts, equality(name, args[name]))
	}
	return strings.Join(parts, " && ")
}
