package protocol

// This file holds what a measured side tells of its own code: the places at which it
// has been instrumented, and what each input did at them.

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"vouch/runtime/compare/value"
)

// A SiteKind says what has been put at a place in the code.
type SiteKind string

// The kinds of site.
const (
	// Entry is the start of a function. It is counted like a branch.
	Entry SiteKind = "entry"
	// Branch is one way that a condition, a switch or a handler can go.
	Branch SiteKind = "branch"
	// Comparison is a test of one value against others, which reports its operands.
	Comparison SiteKind = "comparison"
	// Tie is a place where a number is rounded. It reports a distance, as a comparison does.
	// Each is there twice: for positive numbers, and then for negative ones.
	Tie SiteKind = "tie"
	// Mutant is a small fault that can be switched on for an input.
	Mutant SiteKind = "mutant"
)

// A Site is a place at which a side's code has been instrumented. Its ID is its index in the API's Sites.
type Site struct {
	Kind SiteKind `json:"kind"`
	// File is relative to the project.
	File string `json:"file"`
	Line int    `json:"line"`
	// Parent is the innermost entry or branch that must be taken for this site
	// to be reached, within its function. That of an entry is itself.
	Parent int `json:"parent"`
	// Text says what a mutant changes, as in "`<` to `<=`".
	Text string `json:"text,omitempty"`
	// IsErrorPath marks a branch that only hands on an error from code that was called,
	// or that refuses a value for its type.
	IsErrorPath bool `json:"errorPath,omitempty"`
}

// IsBranch reports whether inputs are counted at the site.
func (s Site) IsBranch() bool {
	return s.Kind == Entry || s.Kind == Branch
}

// addSites appends the sites of a file, whose parents are relative to the first of them, and returns the
// ID of that first one. A file that an earlier process has added keeps its IDs.
func (a *API) addSites(sites []Site) int {
	if len(sites) == 0 {
		return len(a.Sites)
	}
	if first := slices.IndexFunc(a.Sites, func(s Site) bool { return s.File == sites[0].File }); first >= 0 {
		return first
	}
	first := len(a.Sites)
	for _, site := range sites {
		site.Parent += first
		a.Sites = append(a.Sites, site)
	}
	return first
}

// A Signal is what one input did in a measured side's code.
type Signal struct {
	// Branches holds pairs of an entry or a branch, and how often the input took it.
	Branches []int `json:"branches"`
	// Distances holds pairs of a comparison of numbers, and the value of left minus right that was nearest to zero.
	Distances []float64 `json:"distances"`
	// Operands has what comparisons were given, if WithOperands was asked for.
	Operands []Operands `json:"operands"`
	// Overflow says that arithmetic on whole numbers has passed 64 bits, or what a float holds exactly.
	Overflow bool `json:"overflow"`
	// Wrapped says that arithmetic on a narrower type of integer has left its range.
	Wrapped bool `json:"wrapped"`
	// Steps is how many branches the input took, in all.
	Steps int64 `json:"steps"`
	// Uses holds what it has used of the world, and Slept the milliseconds for which it has slept.
	Uses  []Use   `json:"uses"`
	Slept float64 `json:"slept"`
}

// check returns an error if a signal names a site that there is not.
func (a *API) check(s Signal) error {
	for site := range s.Taken() {
		if site < 0 || site >= len(a.Sites) {
			return driverBug(fmt.Sprint("it took the unknown branch ", site))
		}
	}
	for site := range s.Compared() {
		if site < 0 || site >= len(a.Sites) {
			return driverBug(fmt.Sprint("it made the unknown comparison ", site))
		}
	}
	return nil
}

func (s *Signal) add(more Signal) {
	s.Branches = append(s.Branches, more.Branches...)
	s.Distances = append(s.Distances, more.Distances...)
	s.Operands = append(s.Operands, more.Operands...)
	s.Overflow = s.Overflow || more.Overflow
	s.Wrapped = s.Wrapped || more.Wrapped
	s.Steps += more.Steps
	s.Uses = append(s.Uses, more.Uses...)
	s.Slept += more.Slept
}

// LeftRange reports whether arithmetic on integers of any size has overflowed.
func (s Signal) LeftRange() bool {
	return s.Overflow || s.Wrapped
}

// Taken yields each entry and branch that was taken, with its count.
func (s Signal) Taken() iter.Seq2[int, int] {
	return func(yield func(site, count int) bool) {
		for i := 0; i+1 < len(s.Branches) && yield(s.Branches[i], s.Branches[i+1]); {
			i += 2
		}
	}
}

// Compared yields each comparison of numbers that was made, with its distance.
func (s Signal) Compared() iter.Seq2[int, float64] {
	return func(yield func(site int, distance float64) bool) {
		for i := 0; i+1 < len(s.Distances) && yield(int(s.Distances[i]), s.Distances[i+1]); {
			i += 2
		}
	}
}

// Operands are the values of one evaluation of a comparison. Drivers spell them [SITE, VALUE...].
type Operands struct {
	Site int
	// Subject is the left operand, the key of a lookup, or what a switch is on.
	Subject value.Value
	// Against holds the right operand, the keys of the table, or the cases.
	Against []value.Value
}

// UnmarshalJSON reads [SITE, VALUE...].
func (o *Operands) UnmarshalJSON(data []byte) error {
	var parts []jsontext.Value
	if err := json.Unmarshal(data, &parts, value.WireOptions); err != nil {
		return err
	}
	if len(parts) < 2 {
		return errors.New("operands lack a site or a value")
	}
	o.Against = make([]value.Value, len(parts)-2)
	err := errors.Join(json.Unmarshal(parts[0], &o.Site), o.Subject.UnmarshalJSON(parts[1]))
	for i, part := range parts[2:] {
		err = errors.Join(err, o.Against[i].UnmarshalJSON(part))
	}
	return err
}
