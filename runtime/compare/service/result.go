package service

// This file gives each route its row, and says what of the service has not been reached.

import (
	"cmp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/record"
)

// minAgreed is how many requests must have agreed for a search to need no caveat.
const minAgreed = 1000

func (s *searcher) result() Result {
	var rows []Row
	slices.SortStableFunc(s.routes, func(a, b *route) int { return strings.Compare(shapeOf(a.path), shapeOf(b.path)) })
	for _, r := range s.routes {
		found := r.found
		isIdle := !found.IsMeaningful && len(found.Witnesses) == 0 && found.Accepted == 0
		switch {
		case isIdle && s.Replay && found.Agreed == 0:
			continue
		case isIdle && s.Replay:
			found.IsMeaningful = true
		case r.isUnsettled && len(found.Witnesses) == 0:
			found.Gaps = []string{r.String() + ": the sides seem to differ, and there was no time to confirm that"}
		case r.isTooSlow() && len(found.Witnesses) == 0:
			found.Gaps = []string{r.String() + ": the original is too slow for many requests; give some in --cases"}
		case isIdle && found.Differed > 0, isIdle && s.fails():
			found.Gaps = []string{r.String() + ": the search ended at other differences, before it had worked"}
		case isIdle && !s.isSure(r):
			s.stray.found.Agreed += found.Agreed
			continue
		case isIdle:
			obstacle := cmp.Or(found.Obstacle, "it was not tried")
			found.Gaps = []string{r.String() + ": " + obstacle + "; give requests that work in --cases"}
		}
		rows = append(rows, Row{r.String(), found})
	}
	for _, name := range s.unreached() {
		gap := name + ": no request was found that reaches it; give one in --cases"
		rows = append(rows, Row{name, search.Findings{Gaps: []string{gap}}})
	}
	if len(s.routes) > 0 && !s.Replay && !s.fails() && s.agreed() < minAgreed {
		s.addCaveat("few requests were compared, as the sequences ended early or the sides were slow")
	}
	whole := s.stray.found
	whole.IsMeaningful = whole.Agreed > 0 || s.Replay
	if !whole.IsMeaningful && len(whole.Witnesses) == 0 {
		whole.Gaps = []string{record.OtherRequests + ": none was sent"}
	}
	if rows == nil && (!s.Replay || whole.Agreed == 0) {
		whole.IsMeaningful = false
		whole.Gaps = []string{"no route was found; give requests in --cases"}
	}
	whole.Unobserved = s.unobserved()
	whole.Phases = s.phases
	return Result{Rows: append(rows, Row{record.OtherRequests, whole}), Notes: addNew(nil, s.noiseNote())}
}

// isSure reports whether a route is more than a guess, although the original has accepted nothing for it.
func (s *searcher) isSure(r *route) bool {
	isIt := func(path string) bool { return shapeOf(path) == shapeOf(r.path) }
	isSibling := func(other *route) bool { return other.found.IsMeaningful && isIt(other.path) }
	hasSibling := slices.ContainsFunc(s.routes, isSibling)
	return r.isDeclared || len(r.examples) > 0 || slices.ContainsFunc(s.hints.shared, isIt) && !hasSibling
}

// unreached returns the declared routes that were not tried. While some of the original's code has not
// run, it also returns the paths that both sides' code has, and that are no part of a route.
func (s *searcher) unreached() []string {
	if s.Replay || s.fails() {
		return nil
	}
	names := slices.Clone(s.skipped)
	sites := s.Original.API().Sites
	hasMissed := slices.ContainsFunc(s.Original.Entered(), func(id int) bool {
		return !s.Original.Taken[id] && !sites[id].IsErrorPath
	})
	for _, path := range s.hints.shared {
		isPart := func(r *route) bool { return strings.Contains(shapeOf(r.path)+"/", shapeOf(path)) }
		isElsewhere := strings.Contains(path, ".") || protocol.HasUse(s.uses[originalSide], protocol.ReadsFile) ||
			slices.ContainsFunc(s.routes, func(r *route) bool { return r.sends })
		if hasMissed && !isElsewhere && !slices.ContainsFunc(s.routes, isPart) {
			names = append(names, path)
		}
	}
	return names
}
