package search

// The phase in this file gives the code what it has been seen to look for: a variable, a file or the time.
// Later phases vary those as they do arguments.

import (
	"context"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

const (
	// So many inputs are given one variable or file, and so many are given anything.
	basesPerUse    = 3
	commandsPerUse = 12
	maxWants       = 80
	// maxLoadingSettings bounds the values of a variable that is read while a side loads. Each takes new processes.
	maxLoadingSettings = 6
	maxLoadingBases    = 30
	// So many contents that have worked are kept for files of one extension.
	keptContents = 3
)

// The kinds of want for a reply, and for a plain address in place of odd ones.
const (
	sendsRequest protocol.UseKind = "request"
	needsAddress protocol.UseKind = "address"
)

// A want is something that an input has looked for in its world, and not found.
type want struct {
	protocol.Use
	base gen.Input
	// odd, in place of a Use, holds the texts of the input that are no plain names of files, and are used as such.
	odd []string
	// path is that of a program which looks for a file.
	path uint64
}

// wants are those of one search.
type wants struct {
	pending []want
	counts  map[protocol.Use]int
	// commands holds the paths that a tool has taken to a file. Each of its commands may make other use of that.
	commands map[uint64]bool
	all      int
}

func (w *wants) add(next want) {
	if w.counts == nil {
		w.counts = map[protocol.Use]int{}
		w.commands = map[uint64]bool{}
	}
	isNewCommand := next.path != 0 && !w.commands[next.path] && w.counts[next.Use] < commandsPerUse
	if (w.counts[next.Use] < basesPerUse || isNewCommand) && w.all < maxWants {
		w.commands[next.path] = true
		w.counts[next.Use]++
		w.all++
		w.pending = append(w.pending, next)
	}
}

// noteUses takes note of what a trial has used of the world. It returns false if the trial is to be passed over.
func (s *search) noteUses(t trial, level tier) bool {
	if odd := oddAddresses(t); (odd != nil || hasOddHeader(t)) && level != written {
		if odd != nil && (level == guessed || s.isNewPath(t)) {
			s.wants.add(want{Use: protocol.Use{Kind: needsAddress}, base: t.input, odd: odd})
		}
		return false
	}
	if len(t.original.Sent) > 0 && t.input.World.Replies == nil && level != written {
		// The usual reply is no input that anybody has chosen.
		s.wants.add(want{Use: protocol.Use{Kind: sendsRequest}, base: t.input})
		return false
	}
	if len(t.original.Sent) > 0 && (level == written || !s.generator.HasReplies()) {
		s.wants.add(want{Use: protocol.Use{Kind: sendsRequest}, base: t.input})
	}
	if len(t.original.Signal.Uses)+len(t.other.Signal.Uses) == 0 {
		return true
	}
	if odd := oddPaths(t); odd != nil && level != written {
		if level == guessed || s.isNewPath(t) {
			s.wants.add(want{base: t.input, odd: odd})
		}
		return false
	}
	s.noteUnobserved(t.original.Signal.Uses, t.other.Signal.Uses)
	if level <= guessed || s.isNewPath(t) {
		s.noteWants(t)
	}
	return true
}

// isNewPath reports whether a trial takes a branch that no input that was compared has taken.
func (s *search) isNewPath(t trial) bool {
	for side, r := range []result{t.original, t.other} {
		for site := range r.Signal.Taken() {
			if s.feedback[side].counts[site] == 0 {
				return true
			}
		}
	}
	return false
}

func (s *search) noteWants(t trial) {
	for _, use := range t.uses() {
		uses := []protocol.Use{use}
		if use == (protocol.Use{Kind: protocol.UsesVariable}) {
			uses = s.namedVariables()
		}
		for _, use := range uses {
			if s.isWanted(use, t) {
				w := want{Use: use, base: t.input}
				if t.input.IsProgram() && use.Kind == protocol.ReadsFile {
					w.path = pathOf(t.original.Signal) + pathOf(t.other.Signal) + uint64(len(t.input.World.Argv))
					w.path += maphash.String(hashSeed, s.subcommandOf(t.input))
				}
				s.wants.add(w)
			}
		}
	}
}

func (s *search) namedVariables() []protocol.Use {
	var uses []protocol.Use
	for _, name := range gen.VariablesIn(s.code.Text + s.code.OtherText + s.task.Code.File) {
		uses = append(uses, protocol.Use{Kind: protocol.UsesVariable, Name: name})
	}
	return uses
}

func (s *search) isWanted(use protocol.Use, t trial) bool {
	world := t.input.World
	switch use.Kind {
	case protocol.UsesVariable:
		_, isSet := world.Env[use.Name]
		return !isSet && gen.MaySet(use.Name) && !s.pair.isReadWhileLoading(use.Name)
	case protocol.UsesClock:
		return world.Now == 0
	case protocol.ReadsFile:
		// The project's own data is no input, since a port may have built it in.
		isData := len(s.pair.ProjectFiles(use.Name)) > 0 && !slices.Contains(t.other.Signal.Uses, use)
		return use.IsInFolder() && !t.input.HasFile(use.Name) && !isData
	case protocol.WritesFile:
		// It matters whether what is there is replaced, added to or kept.
		isOnFile := func(e protocol.Effect) bool { return e.Name == use.Name }
		return use.IsInFolder() && !t.input.HasFile(use.Name) && slices.ContainsFunc(t.original.Effects, isOnFile)
	}
	return false
}

func hasWants(s *search) bool {
	return mayGenerate(s) && len(s.wants.pending) > 0 && !s.isDone()
}

// runWants runs the inputs that have looked for something again, with several things there to find.
func (s *search) runWants(ctx context.Context) error {
	for len(s.wants.pending) > 0 && !s.isDone() {
		w := s.wants.pending[0]
		s.wants.pending = s.wants.pending[1:]
		var err error
		switch w.Kind {
		case protocol.UsesVariable:
			s.generator.VaryVariable(w.Name)
			err = s.runInWorld(ctx, s.limitedForProgram(s.generator.Settings(w.base, w.Name)), nil)
		case protocol.UsesClock:
			err = s.runInWorld(ctx, s.limitedForProgram(s.generator.AtOtherTimes(w.base)), nil)
		case protocol.ReadsFile:
			err = s.provideFile(ctx, w)
		case needsAddress:
			err = s.runAll(ctx, []gen.Input{gen.Readdressed(w.base, w.odd)}, guessed)
		case sendsRequest:
			err = s.provideReplies(ctx, w.base)
		case protocol.WritesFile:
			err = s.runInWorld(ctx, []gen.Input{w.base.WithFile(w.Name, strings.Repeat("an earlier line\n", 8))}, nil)
		default:
			err = s.runAll(ctx, s.generator.Renamed(w.base, w.odd), guessed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) limitedForProgram(inputs []gen.Input) []gen.Input {
	if s.subject.IsProgram() {
		return inputs[:min(len(inputs), programInputs/2)]
	}
	return inputs
}

// runInWorld runs those of inputs that are new, and calls each, if that is set, with their trials.
func (s *search) runInWorld(ctx context.Context, inputs []gen.Input, each func(trial)) error {
	inputs = slices.DeleteFunc(inputs, func(in gen.Input) bool { return !s.corpus.markTried(in) })
	return s.tryAll(ctx, inputs, func(t trial) {
		s.file(t, near, 0)
		if each != nil {
			each(t)
		}
	})
}

// provideFile tries the contents that have worked for such a file. If none does, it tries
// all that there are, and keeps those with which the original gets furthest.
func (s *search) provideFile(ctx context.Context, w want) error {
	s.found.ParsesWorld = true
	extension := path.Ext(w.Name)
	known := s.pair.contents[extension]
	var worked []trial
	for _, texts := range [][]string{known, s.generator.Contents(w.Name, s.code.Text+s.code.OtherText)} {
		var inputs []gen.Input
		for _, text := range texts {
			inputs = append(inputs, w.base.WithFile(w.Name, text))
		}
		if len(texts) > 0 && extension == "" || w.Name == "." {
			firstText := strings.Join(texts[:min(1, len(texts))], "")
			inputs = append(inputs, s.generator.WithFolder(w.base, w.Name, firstText, s.code.Text))
		}
		err := s.runInWorld(ctx, inputs, func(t trial) {
			if t.dropped == nil && succeeds(t.original) {
				worked = append(worked, t)
			}
		})
		if err != nil || worked != nil && len(known) > 0 && s.hasTriedContents {
			return err
		}
	}
	s.hasTriedContents = s.hasTriedContents || worked != nil
	slices.SortStableFunc(worked, func(a, b trial) int { return depthOf(b) - depthOf(a) })
	for _, t := range slices.Backward(worked[:min(len(worked), keptContents)]) {
		s.generator.AddFolder(t.input.World.Files)
		if text, isFile := t.input.World.Files[w.Name]; isFile {
			s.pair.keepContents(w.Name, text)
		}
	}
	return nil
}

// succeeds reports whether a side has done its work.
// A program that has written a file may report a finding by its status.
func succeeds(r result) bool {
	isFile := func(e protocol.Effect) bool { return e.Kind == protocol.File }
	return r.Fault == nil && r.last().Error == nil && (r.Status == 0 || slices.ContainsFunc(r.Effects, isFile))
}

func (p *Pair) keepContents(name, text string) {
	if p.contents == nil {
		p.contents = map[string][]string{}
	}
	extension := path.Ext(name)
	if known := p.contents[extension]; !slices.Contains(known, text) {
		p.contents[extension] = append([]string{text}, known[:min(len(known), 2*keptContents)]...)
	}
}

// keepFolder lets other inputs begin with the files that a trial has left, as a load follows a save.
func (s *search) keepFolder(t trial) {
	left := gen.Input{World: protocol.World{Files: maps.Clone(t.input.World.Files)}}
	for _, effect := range t.original.Effects {
		if effect.Kind == protocol.File && len(effect.Data) <= gen.MaxFileSize {
			left = left.WithFile(effect.Name, string(effect.Data))
			s.pair.keepContents(effect.Name, string(effect.Data))
		} else if effect.Kind == protocol.Removed {
			delete(left.World.Files, effect.Name)
		}
	}
	s.generator.AddFolder(left.World.Files)
}

// loadingUses returns what the sides have used while they loaded.
func (p *Pair) loadingUses() []protocol.Use {
	return slices.Concat(p.Original.API().Uses, p.Other.API().Uses)
}

func (p *Pair) isReadWhileLoading(variable string) bool {
	return slices.ContainsFunc(p.loadingUses(), func(use protocol.Use) bool {
		return use.Kind == protocol.UsesVariable && (use.Name == variable || use.Name == "")
	})
}

// hasLoadingVariable reports whether an input takes new processes.
func (p *Pair) hasLoadingVariable(in gen.Input) bool {
	for name := range in.World.Env {
		if !in.IsProgram() && p.isReadWhileLoading(name) {
			return true
		}
	}
	return false
}

func mayVaryLoading(s *search) bool {
	return mayMutateCalls(s) && protocol.HasUse(s.pair.loadingUses(), protocol.UsesVariable)
}

// runLoadingSettings runs some of the corpus under a few values of each variable that a side reads while it loads.
func (s *search) runLoadingSettings(ctx context.Context) error {
	uses := s.pair.loadingUses()
	if slices.Contains(uses, protocol.Use{Kind: protocol.UsesVariable}) {
		uses = append(uses, s.namedVariables()...)
	}
	var inputs []gen.Input
	for i, use := range uses {
		if use.Kind != protocol.UsesVariable || !gen.MaySet(use.Name) || slices.Contains(uses[:i], use) {
			continue
		}
		var byBase [][]gen.Input
		for _, base := range spread(s.corpus.Corpus, maxLoadingBases) {
			byBase = append(byBase, s.generator.Settings(base, use.Name))
		}
		for n := range maxLoadingSettings {
			for _, settings := range byBase {
				inputs = append(inputs, settings[n])
			}
		}
	}
	return s.runInWorld(ctx, inputs, nil)
}
