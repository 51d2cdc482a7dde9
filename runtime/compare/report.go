package compare

// This file gives the verdict. It is failed if a subject has a witness that is no edge, or the original does not
// give what a case wants. Otherwise it is unverified if something could not be compared, caveats if there is an
// edge witness, weak evidence or anything else that a reader should know, and else passed.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell"
)

const (
	maxLog         = 4000
	maxReasonShown = 200
	maxNoteShown   = 300
	maxNotes       = 3
)

// The states of a subject.
const (
	agreed      = "agreed"
	differs     = "differs"
	notCompared = "not compared"
)

// A tally adds up the subjects of a comparison.
type tally struct {
	isOfFolders bool

	subjects []*subject
	skipped  []string // the fields and values that could not be compared
	evidence evidence
	examples []lang.Example
}

// add takes the subjects of a comparison that has run, and their evidence.
func (t *tally) add(c *comparison, subjects []*subject) {
	t.subjects = append(t.subjects, subjects...)
	t.skipped = append(t.skipped, c.pair.Matcher.Skipped()...)
	t.evidence.add(c, subjects)
}

func (s *subject) hasFailingWitness() bool {
	return s.found.Fails()
}

func (s *subject) hasEdgeWitness() bool {
	return len(s.found.Witnesses) > 0 && !s.found.Fails()
}

func (t *tally) caveatsOf(s *subject) []string {
	return slices.Concat(s.Caveats, s.found.Caveats, t.evidence.caveatsOf(s))
}

// gapsOf returns what of a subject is not compared, each with its reason.
func (t *tally) gapsOf(s *subject) []string {
	gaps := slices.Concat(s.Unmatched, s.found.Gaps)
	switch {
	case s.Bug != nil:
		return append([]string{s.Title() + ": " + s.Bug.Error()}, gaps...)
	case len(s.found.Witnesses) > 0 || len(gaps) > 0 || s.found.IsMeaningful:
		return gaps
	case t.hasComparedOverloadOf(s):
		return nil
	case s.found.Agreed > 0:
		const reason = "both sides only ever fail or give nothing, so there is nothing to compare"
		return []string{s.Title() + ": " + reason + "; give an input that works in --cases"}
	}
	reason := cmp.Or(s.found.Obstacle, "there is no input for it")
	return []string{s.Title() + ": " + reason + "; give an input in --cases"}
}

// hasComparedOverloadOf reports whether an overload of s, or an instance of the same generic function, was compared.
func (t *tally) hasComparedOverloadOf(s *subject) bool {
	return slices.ContainsFunc(t.subjects, func(other *subject) bool {
		isSameOwner := other.Owner == s.Owner || !t.isOfFolders
		return other.Name == s.Name && other.module == s.module && isSameOwner && other.found.IsMeaningful
	})
}

// witnesses returns those of all subjects, with the edges last.
func (t *tally) witnesses() []record.Witness {
	var failing, edges []record.Witness
	for _, s := range t.subjects {
		for _, w := range s.found.Witnesses {
			w.File = s.otherFile
			w.Line = s.otherLine
			if w.Edge {
				edges = append(edges, w)
			} else {
				failing = append(failing, w)
			}
		}
	}
	return append(failing, edges...)
}

func (t *tally) failures() []string {
	var failures []string
	for _, s := range t.subjects {
		if s.found.WrongWant != "" {
			failures = append(failures, s.found.WrongWant)
		}
		if s.hasFailingWitness() {
			failures = append(failures, s.Title()+" differs")
		}
	}
	return failures
}

func (t *tally) gaps() []string {
	if len(t.subjects) == 0 {
		return []string{"the original has no public function, class or program; name one with --function"}
	}
	var gaps []string
	for _, s := range t.subjects {
		gaps = append(gaps, t.gapsOf(s)...)
	}
	return gaps
}

func (t *tally) caveats() []string {
	var caveats []string
	for _, s := range t.subjects {
		caveats = append(caveats, t.caveatsOf(s)...)
		if s.hasEdgeWitness() {
			caveats = append(caveats, s.Title()+" differs on an edge input")
		}
	}
	for _, what := range t.skipped {
		caveats = append(caveats, "not compared: "+what)
	}
	return append(caveats, t.evidence.caveats()...)
}

// log returns a line for each subject. A single subject gets one only if that adds to the summary.
func (t *tally) log() []string {
	var lines []string
	for _, s := range t.subjects {
		hasLostInputs := s.found.Dropped+s.found.Mismatched > 0 && !s.hasFailingWitness()
		if len(t.subjects) > 1 || hasLostInputs {
			lines = append(lines, s.Title()+": "+s.inputsText())
		}
	}
	return lines
}

// inputsText says what became of the subject's inputs.
func (s *subject) inputsText() string {
	if s.hasFailingWitness() {
		return differs
	}
	text := "agreed on " + record.Count(s.found.Agreed, "input")
	if s.found.Agreed == 0 && len(s.found.Witnesses) == 0 {
		text = notCompared
	}
	if s.found.Dropped > 0 {
		text += fmt.Sprintf("; %d dropped, on which the original crashes, takes too long or varies", s.found.Dropped)
	}
	if s.found.Mismatched > 0 {
		text += fmt.Sprintf("; %d that the other's types cannot hold", s.found.Mismatched)
	}
	return text
}

func (t *tally) agreedInputs() int {
	inputs := 0
	for _, s := range t.subjects {
		inputs += s.found.Agreed
	}
	return inputs
}

func (t *tally) agreement() string {
	return "agreed on " + record.Count(t.agreedInputs(), "input") + t.evidence.text()
}

// evidenceLog returns the subjects' notes and what the inputs missed. Beside a witness, those are only noise.
func (t *tally) evidenceLog() []string {
	if len(t.failures()) > 0 {
		return nil
	}
	var lines []string
	for _, s := range t.subjects {
		for _, note := range s.found.Notes {
			lines = append(lines, "note: "+record.OneLine(note, maxNoteShown))
		}
	}
	return append(firstN(lines, maxNotes), t.evidence.log()...)
}

func (t *tally) phases() []record.Phase {
	var phases []record.Phase
	for _, s := range t.subjects {
		for _, p := range s.found.Phases {
			phases = record.AddPhase(phases, *p)
		}
	}
	return phases
}

func (t *tally) check() record.Check {
	failures := t.failures()
	gaps := t.gaps()
	caveats := t.caveats()
	log := append(t.log(), t.evidenceLog()...)
	verdict := record.Passed
	summary := []string{t.agreement()}
	switch {
	case len(failures) > 0:
		verdict = record.Failed
		summary = failures
		log = append(log, gaps...)
	case len(gaps) > 0:
		verdict = record.Unverified
		summary = []string{"not compared: " + strings.Join(gaps, "; ")}
		if t.agreedInputs() > 0 {
			summary = slices.Concat(summary, []string{"otherwise " + t.agreement()}, caveats)
		}
	case len(caveats) > 0:
		verdict = record.Caveats
		summary = append(summary, caveats...)
	}
	return record.Check{
		Name:     record.Compare,
		Verdict:  verdict,
		Summary:  strings.Join(summary, "; "),
		Log:      shell.Truncate(strings.Join(log, "\n"), maxLog),
		Evidence: t.evidence.figures(t.agreedInputs(), t.phases()),
	}
}

func (t *tally) result() Result {
	r := Result{Check: t.check(), Witnesses: t.witnesses(), Inputs: t.agreedInputs(), Examples: t.examples}
	for _, s := range t.subjects {
		r.Unmatched = append(r.Unmatched, s.Unmatched...)
	}
	return r
}

// resultByFunction is result, with a row for each subject in place of a summary that names them all.
func (t *tally) resultByFunction() Result {
	r := t.result()
	if len(t.subjects) == 0 {
		return r
	}
	counts := map[string]int{}
	for _, s := range t.subjects {
		row := t.rowOf(s)
		r.Functions = append(r.Functions, row)
		counts[row.State]++
	}
	const format = "of %d public functions and classes, %d agreed, %d differ and %d were not compared; %s"
	r.Check.Summary = fmt.Sprintf(format,
		len(t.subjects), counts[agreed], counts[differs], counts[notCompared], t.agreement())
	r.Check.Log = shell.Truncate(strings.Join(t.evidenceLog(), "\n"), maxLog)
	if caveats := t.evidence.caveats(); len(caveats) > 0 && r.Check.Verdict == record.Caveats {
		r.Check.Summary += "; " + strings.Join(caveats, "; ")
	}
	return r
}

func (t *tally) rowOf(s *subject) record.FunctionResult {
	row := record.FunctionResult{File: s.module, Name: s.Name}
	if !strings.HasPrefix(s.Name, s.Owner) {
		row.Name = s.Owner + "." + s.Name
	}
	row.State, row.Text = t.stateOf(s)
	if row.State == differs && s.Bug != nil {
		row.Text += "; " + s.Bug.Error()
	}
	return row
}

func (t *tally) stateOf(s *subject) (state, text string) {
	switch gaps := t.gapsOf(s); {
	case s.found.WrongWant != "":
		return differs, s.found.WrongWant
	case s.hasFailingWitness():
		return differs, "see its witness"
	case s.hasEdgeWitness() && s.Bug == nil:
		return differs, "on an edge input only"
	case len(gaps) > 0:
		return notCompared, strings.TrimPrefix(strings.Join(gaps, "; "), s.Name+": ")
	}
	parts := append([]string{"on " + record.Count(s.found.Agreed, "input")}, t.caveatsOf(s)...)
	return agreed, strings.Join(parts, "; ")
}
