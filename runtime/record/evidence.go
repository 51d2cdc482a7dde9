package record

// This file holds the figures that say how much a comparison's agreement is worth.

import (
	"fmt"
	"slices"
	"strings"
)

// Evidence is what a comparison has tried.
type Evidence struct {
	// Inputs counts those on which the two sides agreed.
	Inputs   int      `json:"inputs"`
	Branches Branches `json:"branches"`
	// Mutants are those that the inputs caught, of those that were tried.
	Mutants Share `json:"mutants"`
	// Phases are left out of a sum of several comparisons.
	Phases []Phase `json:"phases,omitempty"`
	// Listing is left out of such a sum too.
	Listing *Listing `json:"listing,omitempty"`
}

// Branches are those that inputs took on each side, of all in the functions that they entered.
type Branches struct {
	Original Share `json:"original"`
	Other    Share `json:"other"`
}

// A Share is a part and the whole.
type Share [2]int

// Add counts one more of the whole, which may be of the part.
func (s *Share) Add(isInPart bool) {
	s[1]++
	if isInPart {
		s[0]++
	}
}

// IsEmpty reports whether there is no whole.
func (s Share) IsEmpty() bool {
	return s[1] == 0
}

// Missing returns how many of the whole are not in the part.
func (s Share) Missing() int {
	return s[1] - s[0]
}

// IsBelow reports whether the part is less than some percent of the whole.
func (s Share) IsBelow(percent int) bool {
	return 100*s[0] < percent*s[1]
}

func (s Share) String() string {
	return fmt.Sprintf("%d of %d", s[0], s[1])
}

// A Phase is one source of a comparison's inputs, with what they found.
type Phase struct {
	Name   string `json:"name"`
	Inputs int    `json:"inputs"`
	// Branches counts those that its inputs were the first to take.
	Branches  int `json:"branches"`
	Witnesses int `json:"witnesses"`
}

// AddPhase adds a phase's counts to the one of the same name in a list.
func AddPhase(phases []Phase, p Phase) []Phase {
	i := slices.IndexFunc(phases, func(known Phase) bool { return known.Name == p.Name })
	if i < 0 {
		return append(phases, p)
	}
	phases[i].Inputs += p.Inputs
	phases[i].Branches += p.Branches
	phases[i].Witnesses += p.Witnesses
	return phases
}

// Evidence returns the sum of that of the report's comparisons, or nil if it has none.
func (r Report) Evidence() *Evidence {
	var sum *Evidence
	for _, c := range r.Checks {
		if c.Evidence == nil {
			continue
		}
		if sum == nil {
			sum = &Evidence{}
		}
		sum.Inputs += c.Evidence.Inputs
		for i := range sum.Mutants {
			sum.Branches.Original[i] += c.Evidence.Branches.Original[i]
			sum.Branches.Other[i] += c.Evidence.Branches.Other[i]
			sum.Mutants[i] += c.Evidence.Mutants[i]
		}
	}
	return sum
}

// phasesText returns a table of the phases of the report's comparisons, or "" if it has none.
func (r Report) phasesText() string {
	const row = "%-24v %8v %13v %10v\n"
	var b strings.Builder
	for _, c := range r.Checks {
		if c.Evidence == nil || len(c.Evidence.Phases) == 0 {
			continue
		}
		fmt.Fprintf(&b, row, "Phase", "inputs", "new branches", "witnesses")
		for _, p := range c.Evidence.Phases {
			fmt.Fprintf(&b, row, p.Name, p.Inputs, p.Branches, p.Witnesses)
		}
	}
	return b.String()
}
