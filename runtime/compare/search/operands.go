package search

// This file looks for the operands of a subcommand that the project does not show. It tries each count of them,
// and then changes one at a time for as long as the original gets further.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// findOperands tries the words of the code that the original has not accepted as subcommands yet.
func (sc *screen) findOperands(ctx context.Context, stdin string) error {
	const unknown = "unknown"
	refusals := map[uint64]bool{}
	for count := range gen.MaxOperands + 1 {
		r, err := sc.pair.Original.run(ctx, gen.WithPlainOperands(stdin, unknown, count), quickRun)
		if err != nil || r.Fault != nil {
			return err
		}
		if acceptsCommand(r) {
			return nil // it has no subcommands
		}
		refusals[pathOf(r.Signal)] = true
	}
	for _, word := range sc.generator.CommandWords() {
		isIt := func(in gen.Input) bool { return sc.subcommandOf(in) == word }
		for count := 0; count <= gen.MaxOperands && !slices.ContainsFunc(sc.accepted, isIt) && !sc.isDone(); count++ {
			if err := sc.climb(ctx, gen.WithPlainOperands(stdin, word, count), refusals); err != nil {
				return err
			}
		}
	}
	return nil
}

// climb changes each operand of a command in turn, unless it takes one of some paths that lead nowhere.
func (sc *screen) climb(ctx context.Context, best gen.Input, refusals map[uint64]bool) error {
	furthest, err := sc.pair.Original.run(ctx, best, quickRun)
	if err != nil || furthest.Fault != nil || refusals[pathOf(furthest.Signal)] {
		return err
	}
	for i := 1; i < len(best.World.Argv) && !acceptsCommand(furthest); i++ {
		for _, in := range sc.generator.WithEachOperand(best, i) {
			r, err := sc.pair.Original.run(ctx, in, quickRun)
			if err != nil {
				return err
			}
			isFurther := acceptsCommand(r) || len(r.Signal.Branches) > len(furthest.Signal.Branches)
			if r.Fault == nil && isFurther && !acceptsCommand(furthest) {
				best = in
				furthest = r
			}
		}
	}
	for i, word := range best.World.Argv {
		if slices.Contains(furthest.Signal.Uses, protocol.Use{Kind: protocol.ReadsFile, Name: word}) {
			best = best.WithFileOperand(i)
		}
	}
	_, err = sc.try(ctx, best)
	return err
}
