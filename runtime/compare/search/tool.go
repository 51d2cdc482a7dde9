package search

// The phases in this file make most of a tool's inputs. Its parsers refuse nearly all that is made at random, so
// inputs are built on those that take rare branches, and the operands of comparisons say what the parsers want.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

const (
	// commandsPerTurn is how many wide inputs are made before the new ones of the corpus are built on.
	commandsPerTurn = 100
	// In one turn, so many inputs have their operands used, and each gives so many new ones.
	steeredPerTurn = 6
	inputsPerSteer = 16
	// maxSteers is how often a site is steered to one value, and maxSiteSteers how often to any.
	maxSteers     = 2
	maxSiteSteers = 12
)

// A tool is what the search of one has learned, besides its corpus.
type tool struct {
	inputs int
	// hits counts the inputs that have taken each of the original's branches.
	hits map[int]int
	// crashes holds the trials in which the original took a new branch, and then crashed. A change may get past that.
	crashes []trial
	// hasOptions holds the subcommands on which, once they worked, the unknown flags have been tried.
	hasOptions map[string]bool
	// edits holds those of the inputs of the latest turn, by their text.
	edits  map[string][]gen.Edit
	steers map[string]int
	// paths holds those through the original on which it has done its work, and unswitched a trial for the newest.
	paths      map[uint64]bool
	unswitched []trial
	// swept holds the branches of the inputs that have been swept, and aims counts the turns of each missed branch.
	swept  map[sideSite]bool
	sweeps int
	aims   map[sideSite]int
}

func newTool() tool {
	return tool{
		hits:       map[int]int{},
		hasOptions: map[string]bool{},
		steers:     map[string]int{},
		paths:      map[uint64]bool{},
		swept:      map[sideSite]bool{},
		aims:       map[sideSite]int{},
	}
}

// noteCommand counts the branches of a tool's trial, and keeps it if it is a crash of a new kind.
func (s *search) noteCommand(t trial) {
	s.tool.inputs++
	s.generator.NoteEdits(s.tool.edits[t.input.String()], hasWorked(t))
	isNew := false
	for site := range t.original.Signal.Taken() {
		isNew = isNew || s.tool.hits[site] == 0
		s.tool.hits[site]++
	}
	if path := pathOf(t.original.Signal); hasWorked(t) && !s.tool.paths[path] {
		s.tool.paths[path] = true
		s.tool.unswitched = append(s.tool.unswitched, t)
	}
	if isNew && t.dropped != nil && !t.dropped.isSlow {
		s.tool.crashes = append(s.tool.crashes, t)
		s.corpus.unsteered = append(s.corpus.unsteered, t.input)
	}
}

// promiseOf says how likely the mutations of a trial are to show something new.
func (s *search) promiseOf(t trial) float64 {
	const forUsage, usualSize = 0.3, 150
	rarest := math.MaxInt32
	for site := range t.original.Signal.Taken() {
		rarest = min(rarest, s.tool.hits[site])
	}
	promise := float64(depthOf(t)+len(t.original.Signal.Branches)) / math.Sqrt(float64(1+rarest))
	// Of what has been added at random, much is only in the way.
	promise /= 1 + float64(t.input.Size())/usualSize
	if !acceptsCommand(t.original) {
		return promise * forUsage
	}
	return promise
}

// drawerOf returns a function that draws the input of one of some trials, by their promise.
// A subcommand that has not got far yet still gets a good part of the draws.
func (s *search) drawerOf(trials []trial) func() gen.Input {
	commands := make([]string, len(trials))
	promises := make([]float64, len(trials))
	byCommand := map[string]float64{}
	for i, t := range trials {
		if acceptsCommand(t.original) {
			commands[i] = s.subcommandOf(t.input)
		}
		promises[i] = s.promiseOf(t)
		byCommand[commands[i]] += promises[i]
	}
	// The inputs that have no subcommand are weighed against the most promising group.
	for _, sum := range byCommand {
		byCommand[""] = max(byCommand[""], sum)
	}
	sums := make([]float64, len(trials))
	total := 0.0
	for i, command := range commands {
		total += promises[i] / max(1, byCommand[command])
		sums[i] = total
	}
	return func() gen.Input {
		if total == 0 {
			return s.corpus.Corpus[s.random.IntN(len(s.corpus.Corpus))]
		}
		i, _ := slices.BinarySearch(sums, s.random.Float64()*total)
		return trials[i].input
	}
}

// runWideCommands runs one turn of a tool's wide inputs. Most are made from those on which it has done its work.
func (s *search) runWideCommands(ctx context.Context) error {
	const perRefused = 4
	var worked, refused []trial
	for _, t := range slices.Concat(s.corpus.novel, s.tool.crashes) {
		if hasWorked(t) {
			worked = append(worked, t)
		} else {
			refused = append(refused, t)
		}
	}
	drawWorked := s.drawerOf(worked)
	drawRefused := s.drawerOf(refused)
	s.tool.edits = map[string][]gen.Edit{}
	var inputs []gen.Input
	for n := range commandsPerTurn {
		if worked == nil || n%perRefused == 0 {
			in, _ := s.generator.Command(drawRefused(), drawWorked(), s.corpus.Pool)
			inputs = append(inputs, in)
			continue
		}
		in, edits := s.generator.Command(drawWorked(), drawWorked(), s.corpus.Pool)
		s.tool.edits[in.String()] = edits
		inputs = append(inputs, in)
	}
	s.work += commandsPerTurn // also if it has few inputs
	return s.runAll(ctx, inputs, wide)
}

// hasWorked reports whether the original has done its work. It may print what it has found, and exit with a failure.
func hasWorked(t trial) bool {
	return t.dropped == nil && (succeeds(t.original) || t.original.Stdout() != "" && t.original.Status != usageStatus)
}

// switchOptions tries each flag on and off on the inputs that have taken new paths.
// A flag may matter only where the files have brought the code to some branch.
func (s *search) switchOptions(ctx context.Context) error {
	byPromise := func(a, b trial) int { return cmp.Compare(s.promiseOf(b), s.promiseOf(a)) }
	slices.SortStableFunc(s.tool.unswitched, byPromise)
	var inputs []gen.Input
	for len(s.tool.unswitched) > 0 && len(inputs) < commandsPerTurn/4 {
		inputs = append(inputs, s.generator.WithEachOptionSwitched(s.tool.unswitched[0].input)...)
		s.tool.unswitched = s.tool.unswitched[1:]
	}
	return s.runAll(ctx, inputs, wide)
}

// steerCommands tries the values with which the newest inputs are compared.
func (s *search) steerCommands(ctx context.Context) error {
	for n := 0; n < steeredPerTurn && len(s.corpus.unsteered) > 0 && !s.isDone(); n++ {
		last := len(s.corpus.unsteered) - 1
		base := s.corpus.unsteered[last]
		s.corpus.unsteered = s.corpus.unsteered[:last]
		operands, err := s.pair.operandsOf(ctx, s.subject, base)
		if err != nil {
			return err
		}
		if err := s.runAll(ctx, s.steeredCommands(base, operands), wide); err != nil {
			return err
		}
	}
	return nil
}

// steeredCommands returns a few new inputs for the comparisons that have seldom been steered. It begins with the last,
// which are the deepest in the code.
func (s *search) steeredCommands(base gen.Input, operands []protocol.Operands) []gen.Input {
	var all []gen.Input
	for _, o := range slices.Backward(operands) {
		site := fmt.Sprint(o.Site)
		key := fmt.Sprint(site, o.Against)
		if s.tool.steers[key] >= maxSteers || s.tool.steers[site] >= maxSiteSteers || len(all) >= inputsPerSteer {
			continue
		}
		inputs, _ := s.generator.Steered(base, []protocol.Operands{o})
		inputs = slices.Concat(s.generator.SteeredTexts(base, o), spread(inputs, inputsPerSteer/2))
		if inputs = slices.DeleteFunc(inputs, s.corpus.has); len(inputs) > 0 {
			s.tool.steers[key]++
			s.tool.steers[site]++
			all = append(all, inputs...)
		}
	}
	if len(all) >= inputsPerSteer {
		s.corpus.unsteered = slices.Insert(s.corpus.unsteered, 0, base) // it may have more
	}
	return all
}
