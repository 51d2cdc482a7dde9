package compare

// This file gives each public function, class and method a row. The overloads of one name share theirs.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// rowName returns the name of the subject's row.
func (s *subject) rowName() string {
	switch {
	case s.IsProgram():
		return match.EntryPoint
	case s.Callable == nil:
		return s.Name
	}
	return s.Callable.FullName()
}

func (s *subject) sharesRowWith(other *subject) bool {
	return s.module == other.module && s.rowName() == other.rowName()
}

// statesByWeight holds the states of a row. Of its subjects' states, a row has the first.
var statesByWeight = []string{record.Differs, record.Agreed, record.NotCompared, record.NotPorted}

func (t *tally) rows() []record.FunctionResult {
	var rows []record.FunctionResult
	index := map[[2]string]int{}
	add := func(row record.FunctionResult) {
		key := [2]string{row.File, row.Name}
		if i, ok := index[key]; ok {
			rows[i] = joinRows(rows[i], row)
			return
		}
		index[key] = len(rows)
		rows = append(rows, row)
	}
	for _, s := range t.subjects {
		row := record.FunctionResult{File: s.module, Name: s.rowName()}
		row.State, row.Text = t.stateOf(s)
		if row.State == record.Differs && s.Bug != nil {
			row.Text += "; " + s.Bug.Error()
		}
		add(row)
		for _, part := range s.Parts {
			text := "through " + row.Name
			add(record.FunctionResult{File: part.File, Name: part.FullName(), State: row.State, Text: text})
		}
	}
	return rows
}

func joinRows(a, b record.FunctionResult) record.FunctionResult {
	if slices.Index(statesByWeight, b.State) < slices.Index(statesByWeight, a.State) {
		a, b = b, a
	}
	if b.Text != "" && !strings.Contains(a.Text, b.Text) {
		a.Text += "; another form: " + b.State + ", " + b.Text
	}
	return a
}

func (t *tally) stateOf(s *subject) (state, text string) {
	switch gaps := t.gapsOf(s); {
	case s.found.WrongWant != "":
		return record.Differs, s.found.WrongWant
	case s.hasFailingWitness():
		return record.Differs, "see its witness"
	case s.hasEdgeWitness() && s.Bug == nil:
		return record.Differs, "on an edge input only"
	case s.IsMissing:
		return record.NotPorted, s.Unmatched
	case len(gaps) > 0:
		return record.NotCompared, strings.TrimPrefix(strings.Join(gaps, "; "), s.Title()+": ")
	case s.isOnlyAccepted():
		return record.Differs, "as has been accepted"
	case !s.found.IsMeaningful:
		return record.NotCompared, ""
	}
	details := slices.Concat([]string{s.inputsText()}, s.found.Unobserved, t.caveatsOf(s))
	return record.Agreed, strings.Join(details, "; ")
}

// isOnlyAccepted reports whether the subject has shown nothing but differences that the user has accepted.
func (s *subject) isOnlyAccepted() bool {
	return s.found.Accepted > 0 && !s.found.IsMeaningful
}

// inputsText says what became of the subject's inputs.
func (s *subject) inputsText() string {
	text := "on " + record.Count(s.found.Agreed+s.sequenceInputs, "input")
	if s.IsLookAlike {
		text = "with " + s.Counterpart().String() + ", " + text
	}
	if s.found.Accepted > 0 {
		text += fmt.Sprintf("; %d with a difference that has been accepted", s.found.Accepted)
	}
	if s.found.WithoutField > 0 {
		text += fmt.Sprintf("; on %d of them a field is accepted, and so not checked", s.found.WithoutField)
	}
	if s.found.Dropped > 0 {
		text += fmt.Sprintf("; %d dropped, on which the original crashes, takes too long or varies", s.found.Dropped)
	}
	if s.found.Mismatched > 0 {
		text += fmt.Sprintf("; %d that the other's types cannot hold", s.found.Mismatched)
	}
	return text
}

// gapsOf returns what of a subject is not compared, each with its reason.
func (t *tally) gapsOf(s *subject) []string {
	gaps := slices.Clone(s.found.Gaps)
	if s.Unmatched != "" {
		gaps = append(gaps, s.Title()+": "+s.Unmatched)
	}
	isCompared := func(other *subject) bool { return other.found.IsMeaningful && other.sharesRowWith(s) }
	switch {
	case s.Bug != nil:
		return append([]string{s.Title() + ": " + s.Bug.Error()}, gaps...)
	case len(s.found.Witnesses) > 0 || len(gaps) > 0 || s.found.IsMeaningful || s.isOnlyAccepted():
		return gaps
	case slices.ContainsFunc(t.subjects, isCompared): // an overload, or an instance of the same generic function
		return nil
	}
	return []string{s.Title() + ": " + s.whyNothingWasShown()}
}

func (s *subject) whyNothingWasShown() string {
	switch skipped := s.skipped(); {
	case s.found.Unobserved != nil:
		return s.found.Unobserved[0] + ", and nothing else was seen"
	case skipped != nil:
		return "nothing of its result is compared, neither " + strings.Join(skipped, " nor ")
	case s.found.Agreed > 0 && s.isConstructor():
		return "its objects are made, but no method of theirs could be compared"
	case s.found.Agreed > 0:
		return "both sides only ever fail or give nothing, so there is nothing to compare; " +
			"give an input that works in --cases"
	}
	return cmp.Or(s.found.Obstacle, "there is no input for it") + "; give an input in --cases"
}

// skipped returns the parts of a subject's results that were not compared, in them or through their methods.
func (s *subject) skipped() []string {
	if s.Matcher == nil {
		return nil
	}
	var skipped []string
	for _, what := range s.Matcher.Skipped {
		isOwnObject := func(class string) bool {
			return strings.HasSuffix(what, " "+class) || protocol.IsFunctionClass(class)
		}
		if !s.isShownByMethods || !slices.ContainsFunc(s.found.Made, isOwnObject) {
			skipped = append(skipped, what)
		}
	}
	return skipped
}
