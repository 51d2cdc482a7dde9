package search

// This file decides when the sides run in a folder of their own. They begin in their projects, which are
// read-only and cost nothing to set up. The first input that needs a folder moves the rest of the search there.

import (
	"context"
	"maps"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// A folder is what the two sides of a pair share of their inputs' folders.
type folder struct {
	isUsed bool
	// fixtures holds the project's files that a side has read. Every input has those that it does not replace.
	fixtures map[string]string
}

// Run is that of the executor, and gives the inputs their folder if one is used.
func (s *Side) Run(
	ctx context.Context, batch []protocol.Input, options protocol.Options,
) ([]protocol.Observation, error) {
	f := s.folder
	if f.isUsed || slices.ContainsFunc(batch, func(in protocol.Input) bool { return len(in.World.Files) > 0 }) {
		batch = slices.Clone(batch)
		for i, in := range batch {
			batch[i].World.Files = f.filesFor(in.World.Files)
		}
	}
	return s.Executor.Run(ctx, batch, options)
}

func (f folder) filesFor(own map[string]string) map[string]string {
	files := map[string]string{}
	for name, text := range f.fixtures {
		collides := func(other string) bool { return gen.Collide(name, other) }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(own)), collides) {
			files[name] = text
		}
	}
	maps.Copy(files, own)
	return files
}

func (p *Pair) useFolder(f folder) {
	p.Original.folder = f
	p.Other.folder = f
}

// uses returns what either side has used of the world.
func (t trial) uses() []protocol.Use {
	return slices.Concat(t.original.Signal.Uses, t.other.Signal.Uses)
}

// provideFor moves the pair to a folder, or adds to its fixtures, if a trial has
// lacked either. It reports whether it has, in which case the trial says nothing.
func (p *Pair) provideFor(t trial) bool {
	before := p.Original.folder
	after := before
	after.isUsed = before.isUsed || len(t.input.World.Files) > 0
	ranInFolder := t.original.InFolder
	isLacking := false
	for _, use := range t.uses() {
		if !use.IsInFolder() && !use.IsInHome() {
			continue
		}
		files := p.ProjectFiles(use.Name)
		_, isProjectFile := files[use.Name]
		if use.Kind == protocol.WritesFile || !isProjectFile {
			after.isUsed = true
			isLacking = isLacking || !ranInFolder
		}
		for name, text := range files {
			if _, isKnown := after.fixtures[name]; !isKnown && use.Kind == protocol.ReadsFile {
				after.fixtures = after.with(name, text)
				isLacking = isLacking || ranInFolder
			}
		}
	}
	p.useFolder(after)
	return isLacking
}

// with returns the fixtures with one more. Those that there are may be in use.
func (f folder) with(name, text string) map[string]string {
	fixtures := map[string]string{name: text}
	maps.Copy(fixtures, f.fixtures)
	return fixtures
}
