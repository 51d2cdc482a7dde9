package search

// This file gives sequences of calls the worlds in which their members have worked. A search of sequences
// would seldom find by itself an address, a reply and arguments that are all valid at once.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
)

// worldsPerMember is how many of a member's inputs are kept.
const worldsPerMember = 6

// keepWorlds leaves with the pair some inputs on which a member has worked in a world.
func (s *search) keepWorlds() {
	if !s.subject.IsBound() {
		return
	}
	var inputs []gen.Input
	for _, t := range s.corpus.novel {
		usesWorld := t.input.HasWorld() && len(t.uses())+len(t.original.Sent) > 0
		if usesWorld && succeeds(t.original) && t.input.Last().IsShort() {
			inputs = append(inputs, t.input.AsSequence(s.pair.Original.API()))
		}
	}
	if s.pair.surrounded == nil {
		s.pair.surrounded = map[string][]gen.Input{}
	}
	s.pair.surrounded[s.subject.Class] = append(s.pair.surrounded[s.subject.Class], spread(inputs, worldsPerMember)...)
}

// useEarlierWorlds runs each of those inputs with the last call of itself, and of others, after its own.
func (s *search) useEarlierWorlds(ctx context.Context) error {
	const maxFollowers = 8
	var known []gen.Input
	for _, in := range s.pair.surrounded[s.subject.Class] {
		if in = s.subject.Domains.Adopt(in); len(in.Calls) > 1 && !s.isForeign(in) {
			known = append(known, in)
		}
	}
	var inputs []gen.Input
	for _, first := range known {
		for _, second := range append(spread(known, maxFollowers), first) {
			inputs = append(inputs, gen.Sequence(append(slices.Clone(first.Calls), second.Last())...).InWorldOf(first))
		}
	}
	return s.runAll(ctx, inputs, guessed)
}
