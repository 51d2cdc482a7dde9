package compare

// This file adds up what the inputs did in both sides' code, and says where that is too little for passed.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

const (
	// Evidence is weak if it misses more than a few, and more than a share, of the branches or of the mutants.
	// Correct code has some branches that no input can take, and some mutants that change nothing.
	minBranchPercent  = 80
	minMutantPercent  = 60
	maxMissedBranches = 1
	maxMissedMutants  = 2

	// fewInputs are too few for a branch that none has taken to seem dead.
	fewInputs = 100

	maxSurvivorsShown = 8
)

// A siteKey names a site in the same way in every process that has its file.
type siteKey struct {
	protocol.Site     // without its Parent
	nth           int // of the equal sites on its line
	// isOfComparison says that it is a branch of a comparison of values, and not of a test of a type or a null.
	isOfComparison bool
}

// keysOf returns the key of each site.
func keysOf(sites []protocol.Site) []siteKey {
	keys := make([]siteKey, len(sites))
	seen := map[protocol.Site]int{}
	isComparison := map[[2]int]bool{} // by line and parent
	for _, site := range sites {
		if site.Kind == protocol.Comparison {
			isComparison[[2]int{site.Line, site.Parent}] = true
		}
	}
	for id, site := range sites {
		isOfComparison := site.Kind == protocol.Branch && isComparison[[2]int{site.Line, site.Parent}]
		site.Parent = 0
		keys[id] = siteKey{site, seen[site], isOfComparison}
		seen[site]++
	}
	return keys
}

// A checklist says of each of some sites whether it has been taken or caught.
type checklist map[siteKey]bool

func (c checklist) add(key siteKey, isDone bool) {
	c[key] = c[key] || isDone
}

// addBranches adds those of the functions that a side has entered. One that only hands on an
// error counts only if it was taken, since most such errors cannot be brought about by an input.
func (c checklist) addBranches(side *runningSide) {
	keys := keysOf(side.API().Sites)
	for _, id := range side.Entered() {
		if side.Taken[id] || !keys[id].IsErrorPath {
			c.add(keys[id], side.Taken[id])
		}
	}
}

func (c checklist) share() record.Share {
	var share record.Share
	for _, isDone := range c {
		share.Add(isDone)
	}
	return share
}

// withoutRepeats counts as one the missed sites of a line that are alike, as the zeros in one call of time.Date are.
func (c checklist) withoutRepeats() checklist {
	distinct := checklist{}
	for key, isDone := range c {
		first := key
		first.nth = 0
		if wasDone, isKnown := c[first]; isDone || key.nth == 0 || wasDone || !isKnown {
			distinct[key] = isDone
		}
	}
	return distinct
}

// missed returns the sites that are not done, in order.
func (c checklist) missed() []siteKey {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(c)), func(key siteKey) bool { return c[key] })
	slices.SortFunc(keys, func(a, b siteKey) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Text, b.Text))
	})
	return keys
}

// listLines lists the lines of sorted sites, and names each file once, as in "a.py:3, 4, util.py:7, 9".
func listLines(sites []siteKey) string {
	const maxShown = 20
	var parts []string
	var last siteKey
	for _, site := range sites {
		if site.File != last.File {
			parts = append(parts, fmt.Sprintf("%s:%d", site.File, site.Line))
		} else if site.Line != last.Line {
			parts = append(parts, strconv.Itoa(site.Line))
		}
		last = site
	}
	if more := len(parts) - maxShown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts[:maxShown], ", "), more)
	}
	return strings.Join(parts, ", ")
}

// evidence is that of all the files of a comparison.
type evidence struct {
	original, other, mutants checklist
	// unmeasured holds the files that were compared, and reported no branch.
	unmeasured []string
	// hasPlumbing says that the other side may parse by hand what the original leaves to a library:
	// flags, files or requests.
	hasPlumbing bool
	// hasFewInputs says that the sides are programs that got fewInputs, or tools, which get few for their size.
	hasFewInputs bool
}

func newEvidence() evidence {
	return evidence{original: checklist{}, other: checklist{}, mutants: checklist{}}
}

// add takes what the sides of a comparison have done, and gives its subjects their mutants.
func (e *evidence) add(c *comparison, subjects []*subject) {
	e.original.addBranches(c.original)
	e.other.addBranches(c.other)
	keys := keysOf(c.other.API().Sites)
	for _, s := range subjects {
		e.hasPlumbing = e.hasPlumbing || s.isRoute || s.found.ParsesWorld
		e.hasFewInputs = e.hasFewInputs || s.IsProgram() && (s.found.ParsesWorld || s.found.Agreed < fewInputs)
		for _, id := range s.found.Mutants {
			e.mutants.add(keys[id], c.other.Caught[id])
			s.mutants = append(s.mutants, keys[id])
		}
	}
	if !slices.ContainsFunc(subjects, func(s *subject) bool { return s.found.IsMeaningful }) {
		return
	}
	if len(c.original.Taken) == 0 {
		e.unmeasured = append(e.unmeasured, c.Original.File)
	}
	if len(c.other.Taken) == 0 {
		e.unmeasured = append(e.unmeasured, c.Other.File)
	}
}

func (e *evidence) figures(inputs int, phases []record.Phase) *record.Evidence {
	return &record.Evidence{
		Inputs:   inputs,
		Branches: record.Branches{Original: e.original.share(), Other: e.other.share()},
		Mutants:  e.mutants.share(),
		Phases:   phases,
	}
}

// text returns the figures, to follow the number of inputs.
func (e *evidence) text() string {
	text := ""
	if len(e.original)+len(e.other) > 0 {
		const format = ", taking %s branches of the original and %s of the other"
		text = fmt.Sprintf(format, e.original.share(), e.other.share())
	}
	if len(e.mutants) > 0 {
		text += fmt.Sprintf(", and catching %s mutants", e.mutants.share())
	}
	return text
}

func isWeak(share record.Share, minPercent, maxMissed int) bool {
	return share.IsBelow(minPercent) && (share.Missing() > maxMissed || share.IsBelow(minPercent/2))
}

// caveats says where too few branches were taken.
func (e *evidence) caveats() []string {
	var caveats []string
	for _, file := range slices.Compact(e.unmeasured) {
		caveats = append(caveats, "the branches of "+file+" could not be counted")
	}
	original := e.original.share()
	other := e.other.share()
	// A comparison that no input can satisfy is mostly on both sides. If it is on one alone, it may be the difference.
	isOneSided := original.Missing() == 0 && !e.hasPlumbing || other.Missing() == 0
	isOfComparison := func(key siteKey) bool { return key.isOfComparison }
	isLopsided := isOneSided && slices.ContainsFunc(e.missedBranches(), isOfComparison)
	hasFew := func(share record.Share) bool { return isWeak(share, minBranchPercent, maxMissedBranches) }
	isUnexplored := e.hasFewInputs && slices.ContainsFunc(e.original.missed(), isOfComparison)
	if isLopsided || isUnexplored || hasFew(original) || hasFew(other) {
		caveats = append(caveats, "no input takes a branch at "+listLines(e.missedBranches()))
	}
	return caveats
}

func (e *evidence) missedBranches() []siteKey {
	return append(e.original.missed(), e.other.missed()...)
}

// mutantsOf returns those that were tried for a subject. Any subject's input may have caught them.
func (e *evidence) mutantsOf(s *subject) checklist {
	mutants := checklist{}
	for _, key := range s.mutants {
		mutants[key] = e.mutants[key]
	}
	return mutants
}

// caveatsOf says so if a subject's inputs would miss too many faults.
func (e *evidence) caveatsOf(s *subject) []string {
	var caveats []string
	mutants := e.mutantsOf(s)
	share := mutants.withoutRepeats().share()
	// A few mutants may show only on inputs whose differences are accepted.
	isExcused := s.found.Accepted > 0 && share.Missing() <= maxMissedMutants
	// A constructor that only stores its arguments has too few mutants for a share to mean anything.
	isExcused = isExcused || s.isConstructor() && share.Missing() == 1
	if isWeak(share, minMutantPercent, maxMissedMutants) && !isExcused {
		inputs := "the inputs of " + s.Title()
		if s.isRoute {
			inputs = "the requests"
		}
		caveats = append(caveats, fmt.Sprintf("%s catch only %s mutants", inputs, share))
	}
	// A boundary that no input has met matters only if a mutant beside it shows that.
	unmet := slices.DeleteFunc(mutants.missed(), func(m siteKey) bool {
		isBeside := func(site protocol.Site) bool { return site.File == m.File && site.Line == m.Line }
		// Files and command lines are not given the characters that have to be written as escapes.
		changesEscape := func(other siteKey) bool {
			return isBeside(other.Site) && (strings.Contains(other.Text, `'\u`) || strings.Contains(other.Text, `'\x`))
		}
		isOfEscape := s.found.ParsesWorld && slices.ContainsFunc(mutants.missed(), changesEscape)
		return isOfEscape || !slices.ContainsFunc(s.found.Unmet, isBeside)
	})
	if len(unmet) > 0 {
		caveats = append(caveats, "no input meets the boundary of the comparison at "+listLines(unmet))
	}
	return caveats
}

// log returns the branches that were not taken, and the mutants that survived.
func (e *evidence) log() []string {
	var lines []string
	if missed := e.missedBranches(); len(missed) > 0 {
		lines = append(lines, "branches not taken: "+listLines(missed))
	}
	survivors := e.mutants.missed()
	for _, m := range firstN(survivors, maxSurvivorsShown) {
		lines = append(lines, fmt.Sprintf("mutant not caught: %s:%d: %s", m.File, m.Line, m.Text))
	}
	if more := len(survivors) - maxSurvivorsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}
