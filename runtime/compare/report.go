package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/record"
	"vouch/shell"
)

// minCoverage is the share of the original's lines, in percent, below which a comparison has a caveat.
const minCoverage = 80

func brokenResult(name string, verdict record.Verdict, summary string, b *brokenError) *Result {
	return &Result{Check: record.Check{Name: name, Verdict: verdict, Summary: summary, Log: shell.Cap(b.log, 4000)}}
}

// A tally adds up the subjects of a comparison.
type tally struct {
	subjects []*subject
	skipped  []string
	lines    map[string]bool // whether each has been reached
	examples []Example
	byFile   bool // the original is many files
}

func (t *tally) add(x *comparison, subjects []*subject) {
	t.subjects = append(t.subjects, subjects...)
	t.skipped = append(t.skipped, x.matcher.Skipped...)
	if t.lines == nil {
		t.lines = map[string]bool{}
	}
	lines := x.original.api.Lines
	if !x.original.program {
		var names []string
		for _, s := range subjects {
			names = append(names, s.names()...)
		}
		lines, _ = x.original.api.reach(x.original.source, names...)
	}
	for _, line := range lines {
		place := fmt.Sprint(":", line)
		if t.byFile {
			place = x.Original.File + place
		}
		t.lines[place] = t.lines[place] || x.original.reached[line]
	}
	for place, reached := range x.original.beyond {
		t.lines[place] = t.lines[place] || reached
	}
}

// gapsOf returns what of a subject is not compared, each with its reason.
func (t *tally) gapsOf(s *subject) []string {
	switch gaps := slices.Concat(s.unmatched, s.gaps); {
	case s.bug != nil:
		return append([]string{s.title() + ": " + s.bug.Error()}, gaps...)
	case s.witness != nil || len(gaps) > 0 || s.useful:
		return gaps
	// One instance of a generic function, or one overload, is enough.
	case slices.ContainsFunc(t.subjects, func(o *subject) bool {
		return o.name == s.name && o.module == s.module && (o.owner == s.owner || !t.byFile) && o.useful
	}):
		return nil
	case s.agreed > 0:
		return []string{s.title() + ": both sides only ever fail or give nothing, so there is nothing to compare; give an input that works in --cases"}
	}
	return []string{s.title() + ": " + cmp.Or(s.obstacle, "there is no input for it") + "; give an input in --cases"}
}

func (t *tally) result() Result {
	r := Result{Examples: t.examples}
	var failures, gaps, caveats, log []string
	for _, s := range t.subjects {
		r.Inputs, r.Unmatched = r.Inputs+s.agreed, append(r.Unmatched, s.unmatched...)
		gaps, caveats = append(gaps, t.gapsOf(s)...), append(caveats, s.caveats...)
		state := "agreed on " + record.Count(s.agreed, "input")
		if s.wrongWant != "" {
			failures = append(failures, s.wrongWant)
		}
		switch {
		case s.witness != nil && s.witness.Edge:
			caveats = append(caveats, s.title()+" differs on an edge input")
		case s.witness != nil:
			failures, state = append(failures, s.title()+" differs"), "differs"
		case s.agreed == 0:
			state = "not compared"
		}
		if s.witness != nil {
			r.Witnesses = append(r.Witnesses, *s.witness)
		}
		if s.dropped > 0 && state != "differs" {
			state += fmt.Sprintf("; %d dropped, on which the original crashes, takes too long or varies", s.dropped)
		}
		if s.unfit > 0 && state != "differs" {
			state += fmt.Sprintf("; %d that the other's types cannot hold", s.unfit)
		}
		if len(t.subjects) > 1 || s.dropped+s.unfit > 0 && state != "differs" {
			log = append(log, s.title()+": "+state)
		}
	}
	slices.SortStableFunc(r.Witnesses, func(a, b record.Witness) int { return strings.Compare(fmt.Sprint(a.Edge), fmt.Sprint(b.Edge)) })
	if len(t.subjects) == 0 {
		gaps = []string{"the original has no public function, class or program; name one with --function"}
	}
	for _, what := range t.skipped {
		caveats = append(caveats, "not compared: "+what)
	}
	agreement := t.agreement(r.Inputs)
	if unreached, percent := t.coverage(); percent < minCoverage {
		caveats = append(caveats, "not reached: line "+listLines(unreached))
	}
	verdict, parts := record.Passed, []string{agreement}
	switch {
	case failures != nil:
		verdict, parts, log = record.Failed, failures, append(log, gaps...)
	case gaps != nil && r.Inputs == 0:
		verdict, parts = record.Unverified, []string{"not compared: " + strings.Join(gaps, "; ")}
	case gaps != nil:
		verdict, parts = record.Unverified, slices.Concat([]string{"not compared: " + strings.Join(gaps, "; "), "otherwise " + agreement}, caveats)
	case caveats != nil:
		verdict, parts = record.Caveats, append(parts, caveats...)
	}
	r.Check = record.Check{Name: record.Compare, Verdict: verdict, Summary: strings.Join(parts, "; "), Log: shell.Cap(strings.Join(log, "\n"), 4000)}
	return r
}

func (t *tally) coverage() (unreached []string, percent int) {
	unreached = slices.DeleteFunc(sortedKeys(t.lines), func(place string) bool { return t.lines[place] })
	if len(unreached) == 0 {
		return nil, 100
	}
	return unreached, 100 * (len(t.lines) - len(unreached)) / len(t.lines)
}

func (t *tally) agreement(inputs int) string {
	text := "agreed on " + record.Count(inputs, "input")
	if _, percent := t.coverage(); len(t.lines) > 0 {
		text += fmt.Sprintf(", reaching %d%% of the original's lines", percent)
	}
	return text
}

// splitPlace takes FILE:LINE apart.
func splitPlace(place string) (file string, line int) {
	at := strings.LastIndexByte(place, ':')
	line, _ = strconv.Atoi(place[at+1:])
	return place[:max(at, 0)], line
}

// listLines names each file once, before its lines.
func listLines(places []string) string {
	slices.SortFunc(places, func(a, b string) int {
		fileA, lineA := splitPlace(a)
		fileB, lineB := splitPlace(b)
		return cmp.Or(strings.Compare(fileA, fileB), lineA-lineB)
	})
	var parts []string
	last := ""
	for _, place := range places {
		if file, line := splitPlace(place); file == last {
			parts = append(parts, strconv.Itoa(line))
		} else {
			parts, last = append(parts, place), file
		}
	}
	return record.Line(strings.Join(parts, ", "), 120)
}
