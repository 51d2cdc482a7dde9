package record

import (
	"encoding/json"
	"slices"
)

// A Mask returns text with its secrets replaced.
type Mask func(text string) string

// Masked returns the event with mask applied to all text that can come from the
// user, the project or a command. What the model has written is left alone: it has
// seen no secret, and its calls must be carried out as they were made.
//
// A stage's Result is not covered, so it must be made of masked text.
func (e Event) Masked(mask Mask) Event {
	e.Text = mask(e.Text)
	if e.Request != nil {
		e.Request = new(e.Request.Masked(mask))
	}
	if e.Message != nil {
		e.Message = new(e.Message.Masked(mask))
	}
	if e.Report != nil {
		e.Report = new(e.Report.Masked(mask))
	}
	if e.Proposal != nil {
		proposal := *e.Proposal
		proposal.Report = proposal.Report.Masked(mask)
		e.Proposal = &proposal
	}
	if e.Answer != nil {
		answer := *e.Answer
		answer.Reason = mask(answer.Reason)
		e.Answer = &answer
	}
	e.Tasks = slices.Clone(e.Tasks)
	for i := range e.Tasks {
		e.Tasks[i].Text = mask(e.Tasks[i].Text)
	}
	return e
}

// Masked returns the request with its texts masked.
func (r Request) Masked(mask Mask) Request {
	r.Text = mask(r.Text)
	r.Cases = mask(r.Cases)
	r.Map = mask(r.Map)
	r.Adapter = mask(r.Adapter)
	r.Diagnostics = mask.All(r.Diagnostics)
	return r
}

// Masked returns the message with its text masked, unless it is the model's.
func (m Message) Masked(mask Mask) Message {
	if m.Role != Assistant {
		m.Text = mask(m.Text)
	}
	return m
}

// Masked returns the check with its texts masked.
func (c Check) Masked(mask Mask) Check {
	c.Summary = mask(c.Summary)
	c.Log = mask(c.Log)
	if c.Evidence != nil && c.Evidence.Listing != nil {
		return c.withListing(new(c.Evidence.Listing.Masked(mask)))
	}
	return c
}

// Masked returns the listing with its texts masked.
func (l Listing) Masked(mask Mask) Listing {
	// Only the other side has mutants.
	l.Other = slices.Clone(l.Other)
	for i := range l.Other {
		survivors := slices.Clone(l.Other[i].Survivors)
		for j := range survivors {
			survivors[j].Text = mask(survivors[j].Text)
		}
		l.Other[i].Survivors = survivors
	}
	l.Functions = slices.Clone(l.Functions)
	for i := range l.Functions {
		f := &l.Functions[i]
		f.Text = mask(f.Text)
		f.Witnesses = mask.All(f.Witnesses)
		f.Accepted = slices.Clone(f.Accepted)
		for j, d := range f.Accepted {
			f.Accepted[j] = AcceptedDifference{Scope: mask(d.Scope), Why: mask(d.Why)}
		}
	}
	return l
}

// Masked returns the report with its texts masked.
func (r Report) Masked(mask Mask) Report {
	r.Checks = slices.Clone(r.Checks)
	for i, c := range r.Checks {
		r.Checks[i] = c.Masked(mask)
	}
	r.Witnesses = slices.Clone(r.Witnesses)
	for i := range r.Witnesses {
		w := &r.Witnesses[i]
		w.Text = mask(w.Text)
		w.When = mask(w.When)
		w.Commands = mask.All(w.Commands)
		for _, value := range []*json.RawMessage{&w.Input, &w.Original, &w.Other, &w.Case} {
			*value = mask.jsonValue(*value)
		}
	}
	r.Functions = slices.Clone(r.Functions)
	for i := range r.Functions {
		r.Functions[i].Text = mask(r.Functions[i].Text)
	}
	r.Notes = mask.All(r.Notes)
	return r
}

// All returns a copy of texts in which each is masked.
func (mask Mask) All(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = mask(text)
	}
	return texts
}

// jsonValue masks a JSON value. If the result is no longer JSON, as when a secret is a number, it becomes a string.
func (mask Mask) jsonValue(value json.RawMessage) json.RawMessage {
	masked := mask(string(value))
	if masked == string(value) {
		return value
	}
	if json.Valid([]byte(masked)) {
		return json.RawMessage(masked)
	}
	quoted, _ := json.Marshal(masked) // marshalling a string cannot fail
	return quoted
}
