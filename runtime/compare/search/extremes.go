package search

// The phase in this file gives each command of a tool all its flags at once, with extreme numbers and files.

import (
	"context"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// runExtremes takes the run of each command that has got furthest, and gives it all
// the flags that it takes together. It then tries that with extreme numbers and files.
func (s *search) runExtremes(ctx context.Context) error {
	for _, t := range s.deepestCommands() {
		base := t.input
		full, err := s.withAllOptions(ctx, base)
		if err != nil {
			return err
		}
		longer := gen.WithLongerFiles(full)
		inputs := slices.Concat(longer, gen.WithEmptyFields(base), s.generator.WithOtherNumbers(full))
		inputs = slices.Concat(inputs, s.generator.WithOtherNumbers(longer[0]), s.generator.WithUnreadableFiles(base))
		inputs = append(inputs, s.generator.WithManyRecords(s.plainestLike(t))...)
		if twins, hasSeveral := withEqualFiles(t); hasSeveral {
			inputs = slices.Concat(inputs, []gen.Input{twins}, gen.WithEmptyFields(twins))
		}
		for _, option := range s.generator.KnownOptions() {
			if !slices.Contains(base.World.Argv, option[0]) && slices.Contains(full.World.Argv, option[0]) {
				inputs = append(inputs, withLikeFull(base, full, option))
			}
		}
		if err := s.runAll(ctx, inputs, wide); err != nil {
			return err
		}
	}
	return nil
}

// plainestLike returns the first input of a trial's subcommand that has got nearly as far.
func (s *search) plainestLike(deepest trial) gen.Input {
	const nearly = 0.85
	i := slices.IndexFunc(s.corpus.novel, func(t trial) bool {
		isAsDeep := float64(depthOf(t)) >= nearly*float64(depthOf(deepest))
		isAlike := s.subcommandOf(t.input) == s.subcommandOf(deepest.input)
		return hasWorked(t) && isAsDeep && isAlike && t.input.Size() > 0
	})
	if i < 0 {
		return deepest.input
	}
	return s.corpus.novel[i].input
}

// withEqualFiles returns an input in which all the files that the original has
// looked for are like the first, and whether there are several. It may match one against another.
func withEqualFiles(t trial) (gen.Input, bool) {
	in := t.input
	var texts []string
	for _, use := range t.original.Signal.Uses {
		text, isFile := in.World.Files[use.Name]
		if use.Kind != protocol.ReadsFile || !use.IsInFolder() || texts == nil && !isFile {
			continue
		}
		texts = append(texts, text)
		in = in.WithFile(use.Name, texts[0])
	}
	return in, len(texts) > 1
}

// withLikeFull returns base with one option, before its operands if that is where a fuller command has it.
func withLikeFull(base, full gen.Input, option []string) gen.Input {
	forms := base.WithOption(option)
	if len(base.World.Argv) > 0 && full.World.Argv[0] == base.World.Argv[0] {
		return forms[min(1, len(forms)-1)]
	}
	return forms[0]
}

// deepestCommands returns, for each first word that is one of the code's, the trial that has taken most branches.
func (s *search) deepestCommands() []trial {
	const maxKinds = 4
	trials := slices.DeleteFunc(slices.Clone(s.corpus.novel), func(t trial) bool { return !succeeds(t.original) })
	slices.SortStableFunc(trials, func(a, b trial) int { return depthOf(b) - depthOf(a) })
	var commands []string
	var deepest []trial
	for _, t := range trials {
		command := s.subcommandOf(t.input)
		if !slices.Contains(commands, command) && len(deepest) < maxKinds {
			commands = append(commands, command)
			deepest = append(deepest, t)
		}
	}
	return deepest
}

// withAllOptions adds each flag with which the original still does its work.
func (s *search) withAllOptions(ctx context.Context, in gen.Input) (gen.Input, error) {
	before, err := s.pair.Original.run(ctx, in, quickRun)
	for _, option := range s.generator.KnownOptions() {
		for _, next := range in.WithOption(option) {
			if err != nil || slices.Contains(in.World.Argv, option[0]) {
				break
			}
			var after result
			after, err = s.pair.Original.run(ctx, next, quickRun)
			// One that asks for a dry run, or names a file that is not there, would hide the rest.
			if err == nil && succeeds(after) && len(after.Effects) >= len(before.Effects) && !looksInVain(next, after) {
				in = next
			}
		}
	}
	return in, err
}

// looksInVain reports whether the original has read none of an input's files.
func looksInVain(in gen.Input, r result) bool {
	findsFile := func(use protocol.Use) bool { return use.Kind == protocol.ReadsFile && in.HasFile(use.Name) }
	return len(in.World.Files) > 0 && !slices.ContainsFunc(r.Signal.Uses, findsFile)
}
