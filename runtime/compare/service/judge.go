package service

// This file gives each step of a run its verdict, and decides how much a difference counts.

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
)

// A severity is what a difference does to the verdict.
type severity int

const (
	failing severity = iota
	// doubtful is a caveat.
	doubtful
	// beyondRange is a note: the other side's numbers cannot hold a value.
	beyondRange
)

// A verdict is what became of one step.
type verdict struct {
	difference            *difference
	severity              severity
	isDropped, isAccepted bool
}

// judge returns a verdict for each step of a run, up to one after which the sides may no longer hold the same.
func (s *searcher) judge(r *run) []verdict {
	var verdicts []verdict
	n := newRenamer(s.noise, false)
	for i := range r.other {
		v := s.judgeStep(r, i, r.other[i], n)
		verdicts = append(verdicts, v)
		ours, theirs := r.original[i], r.other[i]
		isHarmless := r.steps[i].isSafe() || !ours.succeeds() && !theirs.succeeds()
		// What follows a doubtful difference may be due to that, and so cannot fail the other side.
		mayGoOn := v.isAccepted || v.difference != nil && (v.difference.isOfHeader || v.severity == failing)
		isInStep := ours.succeeds() == theirs.succeeds() && mayGoOn
		if (v.difference != nil || v.isAccepted) && !isHarmless && !isInStep {
			break
		}
	}
	return verdicts
}

// judgeStep compares a response with the original's at a step. The renamer must have seen those before it.
func (s *searcher) judgeStep(r *run, i int, theirs response, n *renamer) verdict {
	if s.isDropped(r, i) {
		return verdict{isDropped: true}
	}
	st := r.steps[i]
	ours := r.original[i]
	headers := s.headersOf(ours, theirs)
	theirs = n.renamedResponse(st.route, ours, theirs, headers)
	var ignored []string
	if s.Accepted != nil {
		ignored = s.Accepted.Fields(st.route.String(), st.args(r.original[:i]))
	}
	d := s.compare(st.Request, ours, theirs, headers, ignored)
	switch {
	case d == nil:
		return verdict{}
	case s.Accepted != nil && s.Accepted.Covering(st.route.String(), st.args(r.original[:i])) >= 0:
		return verdict{isAccepted: true}
	case r.isEdge:
		return verdict{difference: d, severity: doubtful}
	}
	return verdict{difference: d, severity: s.severityOf(st, ours, theirs, d)}
}

// args returns a request as the condition of an accepted difference has it.
func (st step) args(earlier []response) accept.Args {
	r := st.resolved(earlier)
	path, query, _ := strings.Cut(r.Path, "?")
	pairs, _ := url.ParseQuery(query) // it keeps what it can read
	fields := value.Value{Kind: value.Map}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		fields = fields.WithField(name, gen.WordValue(pairs.Get(name)))
	}
	return accept.Args{
		"method":  value.OfString(r.Method),
		"path":    value.OfString(path),
		"query":   fields,
		"headers": textsValue(r.Headers),
		"body":    r.Body,
	}
}

// HasArgument reports whether a condition on a request may use a name.
func HasArgument(name string) bool {
	_, ok := step{}.args(nil)[name]
	return ok
}

func (s *searcher) severityOf(st step, ours, theirs response, d *difference) severity {
	isRefused := ours.succeeds() && !theirs.succeeds() && theirs.answersBelow500()
	bothRefuse := !ours.succeeds() && !theirs.succeeds() && theirs.answersBelow500()
	isChosen := s.isOwn(st.Request, ours) || len(ours.signal.Branches) > 0 && st.oddity == ordinary
	switch {
	case st.oddity == huge && (isRefused || bothRefuse || theirs.signal.Overflow):
		return beyondRange
	case ours.signal.LeftRange() && !st.route.overflowsByDesign:
		return beyondRange
	case search.MayBeHindered(ours.signal.Uses, !ours.succeeds(), theirs.signal.Uses),
		search.MayBeHindered(theirs.signal.Uses, !theirs.succeeds(), ours.signal.Uses):
		return doubtful
	case bothRefuse && !isChosen, st.oddity == strayPath && theirs.succeeds():
		return doubtful
	case st.oddity != ordinary && d.isOfWording, st.oddity == mistyped && ours.succeeds():
		return doubtful
	case isRefused && st.hasGuessedType():
		return doubtful
	}
	return failing
}

// hasGuessedType reports whether the request has a value of a kind that the original does not ask for,
// and that the other side has never been seen to take.
func (st step) hasGuessedType() bool {
	for f, v := range st.draft.values {
		if f.isLoose && !f.isShown && !slices.Contains(st.route.agreedKinds[f], v.Kind) {
			return true
		}
	}
	return false
}
