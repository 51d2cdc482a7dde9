package search

// The phases in this file take a tool's code in order, where the wide inputs leave it to chance. One sweeps a few
// inputs that together take all the branches that have been reached. The other aims at those that have not.

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

const (
	// Both wait until so many inputs have been run. The first inputs that work are seldom the fullest.
	inputsBeforeSweeps = 600
	inputsBeforeAims   = 1200
	maxSweeps          = 10

	// A branch gets so many inputs at a time, in at most so many turns. Most of those that the other side misses are
	// in its own parsing of flags, so they get one turn.
	inputsPerAim    = 25
	maxAimsOriginal = 10
	maxAimsOther    = 1
	// maxAimedCommands is how many inputs a tool may get beyond maxCommands while the original has branches to aim at.
	maxAimedCommands = 1200
)

// A sideSite is a site of the original, if side is 0, or of the other side.
type sideSite struct{ side, site int }

func (t trial) signalOf(side int) protocol.Signal {
	return [...]result{t.original, t.other}[side].Signal
}

func maySweep(s *search) bool {
	return mayMutateTool(s) && s.tool.inputs >= inputsBeforeSweeps && s.tool.sweeps < maxSweeps
}

// runSweep sweeps the input that has done its work with most branches that no swept one has taken.
func (s *search) runSweep(ctx context.Context) error {
	const usualSize = 400 // a file that is larger has mostly grown at random
	var best *trial
	most := 0.0
	for i, t := range s.corpus.novel {
		gain := float64(len(s.unswept(t))) / (1 + float64(t.input.Size())/usualSize)
		if hasWorked(t) && gain > most {
			best = &s.corpus.novel[i]
			most = gain
		}
	}
	if best == nil {
		return nil
	}
	s.tool.sweeps++
	for _, site := range s.unswept(*best) {
		s.tool.swept[site] = true
	}
	return s.runAll(ctx, s.generator.Sweep(best.input), wide)
}

func (s *search) unswept(t trial) []sideSite {
	var sites []sideSite
	for side := range s.feedback {
		for site := range t.signalOf(side).Taken() {
			if !s.tool.swept[sideSite{side, site}] {
				sites = append(sites, sideSite{side, site})
			}
		}
	}
	return sites
}

func mayAim(s *search) bool {
	return mayMutateTool(s) && s.tool.inputs >= inputsBeforeAims
}

// aimAtBranches changes the inputs that have come nearest to a few branches that none has taken.
func (s *search) aimAtBranches(ctx context.Context) error {
	const perTurn = 4
	targets := slices.Concat(s.frontier(0, maxAimsOriginal), s.frontier(1, maxAimsOther))
	slices.SortStableFunc(targets, func(a, b sideSite) int { return s.tool.aims[a] - s.tool.aims[b] })
	var inputs []gen.Input
	for _, target := range targets[:min(len(targets), perTurn)] {
		s.tool.aims[target]++
		bases := s.nearestTo(target)
		if bases == nil {
			continue
		}
		if s.tool.aims[target] == 1 {
			inputs = append(inputs, s.generator.Malformed(bases[0])...)
		}
		// Parsers of flags part on empty arguments, so those are given only to code that may be looking for them.
		if s.tool.aims[target] == 2 && testsForEmpty.MatchString(s.lineOf(target)) {
			inputs = append(inputs, gen.WithEmptyOperands(bases[len(bases)-1])...)
		}
		inputs = append(inputs, repeat(inputsPerAim, func() gen.Input {
			in, _ := s.generator.Command(s.anyOf(bases), s.anyOf(s.corpus.Corpus), s.corpus.Pool)
			return in
		})...)
	}
	return s.runAll(ctx, inputs, wide)
}

var testsForEmpty = regexp.MustCompile(`[=!]= ?(''|"")|(len\(\w+\)|\.length) [=!]==? 0|\.isEmpty\(`)

// lineOf returns the source of a site, if that is in the original's file.
func (s *search) lineOf(at sideSite) string {
	lines := strings.Split(s.task.Samples.Usage, "\n")
	if at.side != 0 {
		return ""
	}
	return lines[min(max(1, s.pair.Original.API().Sites[at.site].Line), len(lines))-1]
}

func (s *search) anyOf(inputs []gen.Input) gen.Input {
	return inputs[s.random.IntN(len(inputs))]
}

// sideAt returns the original for 0, and the other side for 1.
func (s *search) sideAt(index int) *Side {
	if index == 0 {
		return s.pair.Original
	}
	return s.pair.Other
}

// frontier returns the branches of a side that inputs have come to and not taken, and that have turns left.
func (s *search) frontier(side, maxAims int) []sideSite {
	var targets []sideSite
	of := s.sideAt(side)
	for id, site := range of.API().Sites {
		isMissed := site.Kind == protocol.Branch && !site.IsErrorPath && !of.Taken[id]
		if target := (sideSite{side, id}); isMissed && of.Taken[site.Parent] && s.tool.aims[target] < maxAims {
			targets = append(targets, target)
		}
	}
	return targets
}

// nearestTo returns a few inputs that have come to a branch: the smallest, and some others.
func (s *search) nearestTo(target sideSite) []gen.Input {
	const each = 4
	sites := s.sideAt(target.side).API().Sites
	parent := sites[target.site].Parent
	var reaching, working []gen.Input
	for _, t := range slices.Concat(s.corpus.novel, s.corpus.agreed) {
		for site := range t.signalOf(target.side).Taken() {
			// The branch beside it shows that the test was made, and its parent only that it may have been.
			isBeside := sites[site].Parent == parent && sites[site].Line == sites[target.site].Line && site != parent
			if isBeside {
				working = append(working, t.input)
			} else if site == parent {
				reaching = append(reaching, t.input)
			}
		}
	}
	if working != nil {
		reaching = working
	}
	if reaching == nil {
		return nil
	}
	slices.SortStableFunc(reaching, func(a, b gen.Input) int { return a.Size() - b.Size() })
	others := repeat(each, func() gen.Input { return s.anyOf(reaching) })
	return slices.Concat(reaching[:min(len(reaching), each)], others)
}

// hasCommandsLeft reports whether a tool gets more inputs.
func (s *search) hasCommandsLeft() bool {
	isAiming := s.tool.inputs < maxCommands+maxAimedCommands && s.frontier(0, maxAimsOriginal) != nil
	return s.tool.inputs < maxCommands || isAiming
}
