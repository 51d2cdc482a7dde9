package search

// The phase in this file aims a tool's inputs at the ties of its roundings. A function gets enough inputs to meet
// those by chance or as boundaries. A tool does not, least of all where it rounds a mean or a share of its records.

import (
	"context"
	"maps"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// maxTieInputs bounds the inputs of the phase, since a tie may be impossible, as it is for thirds.
const maxTieInputs = 500

// runTies varies the records and the numbers of inputs that get to a rounding, until each has had its tie.
func (s *search) runTies(ctx context.Context) error {
	const perTurn = 25
	for made := 0; made < maxTieInputs && !s.isDone(); made += perTurn {
		sites := s.unmetTies()
		if sites == nil {
			break
		}
		bases := s.plainestReaching(sites[s.random.IntN(len(sites))])
		inputs := repeat(perTurn, func() gen.Input { return s.generator.ForTie(s.anyOf(bases)) })
		if err := s.runAll(ctx, inputs, wide); err != nil {
			return err
		}
	}
	return nil
}

// unmetTies returns the places at which the original has rounded some numbers, and no tie.
func (s *search) unmetTies() []int {
	var unmet []int
	sites := s.pair.Original.API().Sites
	closest := s.feedback[0].closest
	for _, id := range slices.Sorted(maps.Keys(closest)) {
		if sites[id].Kind == protocol.Tie && !closest[id][onto].isSet {
			unmet = append(unmet, id)
		}
	}
	return unmet
}

// plainestReaching returns a few short inputs for which the original rounds at a site, and the nearest to its tie.
func (s *search) plainestReaching(site int) []gen.Input {
	const count = 6
	var inputs []gen.Input
	for _, t := range slices.Concat(s.corpus.novel, s.corpus.agreed) {
		if _, isReached := maps.Collect(t.original.Signal.Compared())[site]; isReached && hasWorked(t) {
			inputs = append(inputs, t.input)
		}
	}
	slices.SortStableFunc(inputs, func(a, b gen.Input) int { return a.Size() - b.Size() })
	inputs = inputs[:min(len(inputs), count)]
	for _, a := range s.feedback[0].closest[site] {
		if a.isSet {
			inputs = append(inputs, a.input)
		}
	}
	return inputs
}
