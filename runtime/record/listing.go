package record

// This file holds what a comparison has seen in the code itself, from which a report is drawn.
// A journal may lack all of it.

import (
	"cmp"
	"slices"
	"strings"
)

// A Listing says where each function of a comparison is on both sides, and what the inputs did there.
type Listing struct {
	Original  []Source         `json:"original"`
	Other     []Source         `json:"other"`
	Functions []ListedFunction `json:"functions"`
}

// A Source is one file of a side. Its lines count from 1.
type Source struct {
	Path string `json:"path"`
	// Hash names the content that was compared, in the store of the side's project.
	Hash string `json:"hash"`
	// Reached holds the lines that have branches, all of which inputs took.
	Reached []int `json:"reached,omitempty"`
	// Partial holds the lines with a branch that no input took, other than those that are Unreached.
	Partial []PartialLine `json:"partial,omitempty"`
	// Unreached holds the lines that no input ran. They may have run while the side started.
	Unreached []int      `json:"unreached,omitempty"`
	Survivors []Survivor `json:"survivors,omitempty"`
}

// A PartialLine is one that may have run, and has a branch that no input took.
type PartialLine struct {
	Line     int   `json:"line"`
	Branches Share `json:"branches"`
	// IsErrorPath says that those not taken only hand on an error, and so do not count against the verdict.
	IsErrorPath bool `json:"error_path,omitempty"`
}

// A Survivor is a mutant that no input caught.
type Survivor struct {
	Line int    `json:"line"`
	Text string `json:"text"` // what it changes, as in "`<` to `<=`"
}

// A ListedFunction is a row with its code on both sides.
type ListedFunction struct {
	FunctionResult
	Original []Span `json:"original,omitempty"`
	Other    []Span `json:"other,omitempty"`
	// Witnesses holds the Text of each of the report's witnesses that is the function's.
	Witnesses []string             `json:"witnesses,omitempty"`
	Accepted  []AcceptedDifference `json:"accepted,omitempty"`
}

// An AcceptedDifference is one that the user has declared deliberate.
type AcceptedDifference struct {
	Scope string `json:"scope"` // as in "price when n < 0"
	Why   string `json:"why"`
}

// A Span is some lines of a file, from 1.
type Span struct {
	File  string `json:"file"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// Overlaps reports whether two spans have a line in common.
func (s Span) Overlaps(other Span) bool {
	return s.File == other.File && s.First <= other.Last && other.First <= s.Last
}

// Without returns the parts of s that are in none of the others, in order.
func (s Span) Without(others []Span) []Span {
	var parts []Span
	for _, other := range JoinSpans(others) {
		if s.First > s.Last || !s.Overlaps(other) {
			continue
		}
		if s.First < other.First {
			parts = append(parts, Span{File: s.File, First: s.First, Last: other.First - 1})
		}
		s.First = other.Last + 1
	}
	if s.First <= s.Last {
		parts = append(parts, s)
	}
	return parts
}

// JoinSpans returns spans in order, with those that overlap or touch made one.
func JoinSpans(spans []Span) []Span {
	sorted := slices.SortedFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.First-b.First)
	})
	var joined []Span
	for _, s := range sorted {
		last := len(joined) - 1
		if last >= 0 && joined[last].File == s.File && s.First <= joined[last].Last+1 {
			joined[last].Last = max(joined[last].Last, s.Last)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// Listings returns those of the report's comparisons.
func (r Report) Listings() []*Listing {
	var listings []*Listing
	for _, c := range r.Checks {
		if c.Evidence != nil && c.Evidence.Listing != nil {
			listings = append(listings, c.Evidence.Listing)
		}
	}
	return listings
}

// WithoutListing returns the check as it is shown where the code is not.
func (c Check) WithoutListing() Check {
	return c.withListing(nil)
}

// withListing leaves the check's own evidence as it is, since copies of the check share that.
func (c Check) withListing(l *Listing) Check {
	if c.Evidence != nil {
		evidence := *c.Evidence
		evidence.Listing = l
		c.Evidence = &evidence
	}
	return c
}
