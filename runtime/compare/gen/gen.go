// Package gen makes the inputs of a comparison. It starts no process and never sees a result, so the
// same seed and the same requests give the same inputs.
//
// An [Input] is a call of a function or a method, a sequence of calls on one object, or a program's standard input and
// arguments. Inputs come in these kinds:
//
//   - Typical inputs are everyday values of the parameters' types, for code that has no examples.
//   - Near inputs are mutations of known inputs that still look like them. A [Domain] learns the shape of each
//     parameter, such as its range or alphabet, and the relations between parameters, such as equal lengths.
//     A mutation is near if the domain admits it.
//   - Hazards put into a known input one value on which languages are known to part.
//   - Steered inputs put one operand of a comparison where the other was, and a [Knob] changes one number.
//   - Wide inputs are mutations of any kind. The known inputs are where they start, and set them no bounds.
//   - An input's world has the variables, files and time that the code has been seen to look for.
//   - Smaller inputs are the candidates for shrinking a witness.
//
// The caller runs the inputs, and keeps those that are worth mutating in a [Pool].
package gen

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"vouch/runtime/compare/value"
)

// A Generator makes the inputs for one function, class or program.
type Generator struct {
	mutator *mutator
	domains Domains
	keys    map[string]bool // of the tables that inputs have been steered into
	counts  []count         // the numbers in a program's known inputs that say how many items follow
	// hasTimesOrDecimals says that a known input holds one.
	hasTimesOrDecimals bool
	world              surroundings
}

// A Pool holds the inputs from which new ones are made. The original accepts all of them.
type Pool struct {
	// Corpus holds the seeds, and the inputs that did something new in either side's code.
	Corpus []Input
	// Productive holds those of them for which the original returned a value.
	Productive []Input
}

// New returns a generator for domains, which are empty for a program. The name is mixed into the
// seed, so that the inputs of one function do not depend on which others are compared.
func New(seed uint64, name string, domains Domains, stock *Stock) *Generator {
	hash := fnv.New64()
	hash.Write([]byte(name))
	m := &mutator{Rand: rand.New(rand.NewPCG(seed, hash.Sum64())), materials: &materials{stock: stock}}
	for _, d := range domains {
		d.materials = m.materials
		for i, p := range d.Params {
			d.Params[i].Type = p.Type.Map(stock.supply)
		}
	}
	world := surroundings{shapes: map[string]*shape{}, edits: map[Edit]editRecord{}}
	return &Generator{mutator: m, domains: domains, keys: map[string]bool{}, world: world}
}

// UseCode takes from code that has no comments the constants that mutations draw on.
func (g *Generator) UseCode(code string) {
	g.mutator.materials.Constants = ConstantsIn(code)
	g.mutator.materials.Matches = g.mutator.matching(code, maxPatterns)
	g.world.vocabulary = newVocabulary(g.world.Usage, code, g.Constants().Strings)
}

// Constants returns what UseCode last found.
func (g *Generator) Constants() Constants {
	return g.mutator.materials.Constants
}

// Learn takes from a corpus what near calls look like, and forgets what it had learned before.
// It must be called before near inputs are made or admitted.
func (g *Generator) Learn(corpus []Input) {
	for _, d := range g.domains {
		d.learn(corpus)
	}
	isExact := func(v value.Value) bool { return v.Is(value.Date, value.Decimal) }
	g.hasTimesOrDecimals = slices.ContainsFunc(corpus, func(in Input) bool {
		return slices.ContainsFunc(in.Calls, func(c Call) bool { return c.Contains(isExact) })
	})
}

// LearnLayout finds the counts in a program's known inputs, which new inputs keep consistent.
func (g *Generator) LearnLayout(known []Input) {
	g.counts = countsIn(known)
}

// Fits reports whether an input gives a single character wherever
// the other side takes no more, and has no object that is slow to make.
func (g *Generator) Fits(in Input) bool {
	for _, c := range in.Calls {
		if c.Contains(g.mutator.materials.stock.isTooSlow) {
			return false
		}
		for i, p := range g.domains.Of(c.Callable).Params {
			if p.IsCharacter && isString(c.Args[i]) && c.Args[i].Len() != 1 {
				return false
			}
		}
	}
	return true
}

// Admits reports whether an input is near.
func (g *Generator) Admits(in Input) bool {
	return !slices.ContainsFunc(in.Calls, func(c Call) bool { return !g.domains.Of(c.Callable).admits(c) })
}
