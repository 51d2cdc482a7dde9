package compare

// This file gives the verdict. It is failed if a subject has a witness that is no edge, or the original does not
// give what a case wants. Otherwise it is unverified if half or more could not be compared, caveats if less
// could not, or there is an edge witness, weak evidence or anything else that a reader should know, and else passed.

import (
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/service"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell"
)

const (
	maxLog         = 4000
	maxReasonShown = 200
	maxNoteShown   = 300
	maxNotes       = 3
	maxNamedRows   = 12
)

// A tally adds up the subjects of a comparison.
type tally struct {
	isOfFolders bool

	subjects []*subject
	// sequences holds the subjects for sequences of calls, whose findings their members have.
	sequences []*subject
	notes     []string
	unused    []string
	evidence  evidence
	listing   listing
	examples  []lang.Example
	// caughtByExamples counts, of the mutants that were caught, those that the examples alone catch.
	caughtByExamples record.Share
}

// add takes the subjects of a comparison that has run, and their evidence.
func (t *tally) add(c *comparison, subjects, sequences []*subject) {
	t.subjects = append(t.subjects, subjects...)
	t.sequences = append(t.sequences, sequences...)
	t.evidence.add(c, slices.Concat(subjects, sequences))
	t.listing.add(c, subjects)
	isAdapted := func(s *subject) bool { return s.Counterpart() != nil && s.Counterpart().File == c.adapterFile }
	if c.adapterFile != "" && !slices.ContainsFunc(subjects, isAdapted) {
		t.notes = append(t.notes, "nothing goes through the adapter, as none of its names is one of the original's")
	}
	if unused := c.unusedModules(); c.isOfFolders() && c.Only == nil && c.Functions == nil && len(unused) > 0 {
		t.unused = unused
		t.notes = append(t.notes, "not exported by the package, and so not compared: "+strings.Join(unused, ", "))
	}
}

func (s *subject) hasFailingWitness() bool {
	return s.found.Fails()
}

func (s *subject) isJudged() bool {
	return s.found.IsMeaningful || len(s.found.Witnesses) > 0
}

func (s *subject) hasEdgeWitness() bool {
	return len(s.found.Witnesses) > 0 && !s.found.Fails()
}

func (t *tally) caveatsOf(s *subject) []string {
	caveats := slices.Concat(s.Caveats, s.found.Caveats)
	// A member that differs tries no mutants, although it might have caught those of the rest of its class.
	failsInClass := func(other *subject) bool { return other.Class == s.Class && other.hasFailingWitness() }
	if s.Class == "" || !slices.ContainsFunc(t.subjects, failsInClass) {
		caveats = append(caveats, t.evidence.caveatsOf(s)...)
	}
	for _, what := range s.skipped() {
		if s.found.IsMeaningful {
			caveats = append(caveats, "not compared in the result of "+s.Title()+": "+what)
		}
	}
	return caveats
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
		if text := s.Title() + " differs"; s.hasFailingWitness() && !slices.Contains(failures, text) {
			failures = append(failures, text)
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
		// The members of a class that is missing go without saying.
		isItsClass := func(other *subject) bool {
			return other.isConstructor() && other.IsMissing && other.Class == s.Class
		}
		if s.isConstructor() || !s.IsMissing || !slices.ContainsFunc(t.subjects, isItsClass) {
			gaps = append(gaps, t.gapsOf(s)...)
		}
	}
	if len(gaps) == 0 && !slices.ContainsFunc(t.subjects, (*subject).isJudged) {
		return []string{"every difference has been accepted, and nothing else was seen"}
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
	return slices.Concat(t.unobserved(), caveats, t.evidence.caveats())
}

// unobserved names each effect that is not compared, once.
func (t *tally) unobserved() []string {
	var all []string
	for _, s := range t.subjects {
		all = append(all, s.found.Unobserved...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// log says what became of the inputs of a single subject, if some were lost. Several have their rows for that.
func (t *tally) log() []string {
	if len(t.subjects) != 1 {
		return nil
	}
	s := t.subjects[0]
	if s.found.Dropped+s.found.Mismatched == 0 || s.hasFailingWitness() || !s.found.IsMeaningful {
		return nil
	}
	return []string{s.Title() + ": agreed " + s.inputsText()}
}

func (t *tally) agreedInputs() int {
	inputs := 0
	for _, s := range slices.Concat(t.subjects, t.sequences) {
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
	for _, s := range slices.Concat(t.subjects, t.sequences) {
		for _, note := range s.found.Notes {
			lines = append(lines, "note: "+record.OneLine(note, maxNoteShown))
		}
	}
	return append(firstN(lines, maxNotes), t.evidence.log()...)
}

func (t *tally) phases() []record.Phase {
	var phases []record.Phase
	for _, s := range slices.Concat(t.subjects, t.sequences) {
		for _, p := range s.found.Phases {
			phases = record.AddPhase(phases, *p)
		}
	}
	return phases
}

// verdict returns the verdict, and the findings that decide it.
func (t *tally) verdict(rows []record.FunctionResult) (record.Verdict, []string) {
	gaps := t.gaps()
	caveats := t.caveats()
	if failures := t.failures(); len(failures) > 0 {
		return record.Failed, failures
	}
	if len(gaps) == 0 && len(caveats) == 0 {
		return record.Passed, []string{t.agreement()}
	}
	if len(gaps) == 0 && t.agreedInputs() == 0 && len(t.unobserved()) > 0 {
		return record.Unverified, caveats // every input has differed for what may be the sandbox's doing
	}
	if len(gaps) == 0 {
		return record.Caveats, append([]string{t.agreement()}, caveats...)
	}
	summary := []string{"not compared: " + strings.Join(gaps, "; ")}
	isSaid := func(text string) bool { return strings.Contains(summary[0], text) }
	if t.agreedInputs() > 0 {
		summary = slices.Concat(summary, []string{"otherwise " + t.agreement()}, slices.DeleteFunc(caveats, isSaid))
	} else {
		summary = append(summary, slices.DeleteFunc(t.unobserved(), isSaid)...)
	}
	judged := record.Report{Functions: rows}.Rows(record.Agreed, record.Differs)
	hasBug := slices.ContainsFunc(t.subjects, func(s *subject) bool { return s.Bug != nil })
	if 2*len(judged) > len(rows) && !hasBug {
		return record.Caveats, summary
	}
	return record.Unverified, summary
}

// countsOf sums up rows, where there are too many for a summary that names them.
func (t *tally) countsOf(rows []record.FunctionResult) []string {
	count := func(state string) int { return len(record.Report{Functions: rows}.Rows(state)) }
	const format = "of %d %s, %d agreed, %d differ, %d were not compared and %d are not ported"
	what := "public functions, classes and methods"
	if len(t.subjects) > 0 && t.subjects[0].isRoute {
		what = "routes"
	}
	counts := fmt.Sprintf(format, len(rows), what,
		count(record.Agreed), count(record.Differs), count(record.NotCompared), count(record.NotPorted))
	return []string{counts, t.agreement()}
}

func (t *tally) result() Result {
	rows := t.rows()
	verdict, summary := t.verdict(rows)
	if len(rows) > maxNamedRows || t.isOfFolders && len(rows) > 0 {
		summary = t.countsOf(rows)
		if verdict == record.Caveats {
			summary = append(summary, firstN(t.caveats(), maxNotes)...)
		}
	}
	r := Result{
		Witnesses: t.witnesses(),
		Inputs:    t.agreedInputs(),
		Functions: rows,
		Notes:     t.notes,
		Unused:    t.unused,
		Examples:  t.examples,

		CaughtByExamples: t.caughtByExamples,
	}
	r.Check = record.Check{
		Name:     record.Compare,
		Verdict:  verdict,
		Summary:  strings.Join(summary, "; "),
		Log:      shell.Truncate(strings.Join(append(t.log(), t.evidenceLog()...), "\n"), maxLog),
		Evidence: t.evidence.figures(t.agreedInputs(), t.phases()),
	}
	if len(t.subjects) == 0 {
		r.Check.Cause = record.NothingToRun
	}
	r.Check.Evidence.Listing = t.listing.result(rows, t.evidence.mutants.missed())
	for _, s := range t.subjects {
		if s.Unmatched != "" {
			r.Unmatched = append(r.Unmatched, s.Title()+": "+s.Unmatched)
		}
	}
	return r
}

// acceptedNotes lists the accepted differences of the functions that were compared.
func (t *tally) acceptedNotes(accepted accept.List) []string {
	var notes []string
	for _, d := range accepted {
		isOfIt := func(s *subject) bool { return s.isCoveredBy(d) }
		if !slices.ContainsFunc(t.subjects, isOfIt) {
			continue
		}
		notes = append(notes, d.String())
		for _, name := range d.Names() {
			if !slices.ContainsFunc(t.subjects, func(s *subject) bool { return isOfIt(s) && s.hasArgument(name) }) {
				note := fmt.Sprintf("that condition never holds: %s has no parameter %s", d.Function, name)
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// isCoveredBy reports whether an accepted difference is about the subject.
func (s *subject) isCoveredBy(d accept.Difference) bool {
	return d.IsFor(s.rowName()) || d.IsFor(s.Name)
}

// hasArgument reports whether a condition on the subject's inputs may use a name.
// The object of a member may have been made with any.
func (s *subject) hasArgument(name string) bool {
	if s.isRoute {
		return service.HasArgument(name)
	}
	if name == "replies" || name == "env" || name == "files" || name == "now" {
		return true
	}
	if s.Callable == nil {
		return name == "stdin" || name == "argv"
	}
	isIt := func(p value.Param) bool { return p.Name == name }
	return s.Callable.IsMember() && !s.Callable.Stateless || slices.ContainsFunc(s.Callable.Params, isIt)
}

// lastLine returns that of a log, which mostly says what went wrong.
func lastLine(log string) string {
	log = strings.TrimSpace(log)
	return record.OneLine(log[strings.LastIndexByte(log, '\n')+1:], maxReasonShown)
}
