package report

// This file arranges a run's report as the page shows it: a section for each function.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// maxValue bounds the characters of a witness's input or result.
const maxValue = 4000

// A page is all that a report shows.
type page struct {
	Title, Run, Began string
	Verdict           record.Verdict
	Snapshot          string
	Checks            []record.Check
	Evidence          *record.Evidence
	Notes             []string

	Functions []section
	// NamesFiles says that the functions are not all of one file.
	NamesFiles bool
	// Witnesses are those of no function's section.
	Witnesses []witness
	// Rest is the code that is in no function's section.
	Rest sides
	// HasCode is false for a run that has stored no listing.
	HasCode bool
}

// A section is all that is shown of one function, class, program or route.
type section struct {
	record.FunctionResult
	Anchor    string
	Witnesses []witness
	Accepted  []record.AcceptedDifference
	Code      sides
}

// A witness is a record.Witness with its values as text.
type witness struct {
	// Number is the one that `vouch accept` takes.
	Number                int
	IsEdge                bool
	Function, Text        string
	Original, Other, Case string
	Commands              []string
}

// newPage arranges a report. Texts holds the sources of its listings, by hash.
func newPage(view runs.View, report record.Report, texts map[string]string) page {
	const snapshotDigits = 12
	p := page{
		Title:     view.Title,
		Run:       view.Run.ID,
		Began:     view.Run.Began.UTC().Format("2006-01-02 15:04 UTC"),
		Verdict:   report.Verdict,
		Snapshot:  report.Snapshot[:min(len(report.Snapshot), snapshotDigits)],
		Checks:    report.Checks,
		Evidence:  report.Evidence(),
		Notes:     report.Notes,
		Witnesses: witnessesOf(report),
	}
	for _, listing := range report.Listings() {
		p.addListing(listing, texts)
	}
	if !p.HasCode {
		p.addRows(report.Functions)
	}
	// What needs the reader comes first.
	order := []string{record.Differs, record.NotCompared, record.NotPorted, record.Agreed}
	slices.SortStableFunc(p.Functions, func(a, b section) int {
		return slices.Index(order, a.State) - slices.Index(order, b.State)
	})
	for i, s := range p.Functions {
		p.Functions[i].Anchor = fmt.Sprint("function-", i+1)
		p.NamesFiles = p.NamesFiles || s.File != p.Functions[0].File
	}
	return p
}

func (p *page) addListing(listing *record.Listing, texts map[string]string) {
	p.HasCode = true
	original := newSide(listing.Original, texts)
	other := newSide(listing.Other, texts)
	var shownOriginal, shownOther []record.Span
	for _, f := range listing.Functions {
		p.Functions = append(p.Functions, section{
			FunctionResult: f.FunctionResult,
			Witnesses:      p.takeWitnesses(func(w witness) bool { return slices.Contains(f.Witnesses, w.Text) }),
			Accepted:       f.Accepted,
			Code:           sides{Original: original.excerpts(f.Original), Other: other.excerpts(f.Other)},
		})
		shownOriginal = append(shownOriginal, f.Original...)
		shownOther = append(shownOther, f.Other...)
	}
	p.Rest.Original = append(p.Rest.Original, original.excerpts(original.without(shownOriginal))...)
	p.Rest.Other = append(p.Rest.Other, other.excerpts(other.without(shownOther))...)
}

// addRows makes the sections of a run that has no listing, whose witnesses have only a name to go by.
func (p *page) addRows(rows []record.FunctionResult) {
	for _, row := range rows {
		isItsOwn := func(w witness) bool { return row.State == record.Differs && w.Function == row.Name }
		p.Functions = append(p.Functions, section{FunctionResult: row, Witnesses: p.takeWitnesses(isItsOwn)})
	}
}

// takeWitnesses removes from the page's own witnesses those that pass a test, and returns them.
func (p *page) takeWitnesses(test func(witness) bool) []witness {
	var taken, left []witness
	for _, w := range p.Witnesses {
		if test(w) {
			taken = append(taken, w)
		} else {
			left = append(left, w)
		}
	}
	p.Witnesses = left
	return taken
}

func witnessesOf(report record.Report) []witness {
	var witnesses []witness
	for i, w := range report.Witnesses {
		witnesses = append(witnesses, witness{
			Number:   i + 1,
			IsEdge:   w.Edge,
			Function: cmp.Or(w.Function, "main"),
			Text:     w.Text,
			Original: valueText(w.Original),
			Other:    valueText(w.Other),
			Case:     valueText(w.Case),
			Commands: w.Commands,
		})
	}
	return witnesses
}

// valueText returns a JSON value without the escapes that the journal's encoder puts in place of <, > and &.
func valueText(value []byte) string {
	unescape := strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	return shorten(unescape.Replace(string(value)), maxValue)
}

// shorten cuts text to limit characters, and says how many it has left out.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return string(runes[:limit]) + "… (" + record.Count(len(runes)-limit, "more character") + ")"
}
