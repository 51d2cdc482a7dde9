// Package record defines what a run leaves behind: its events, verdicts and
// witnesses, and the journal that holds them.
package record

import (
	"encoding/json"
	"slices"
	"strings"
)

// A Verdict is vouch's judgement of a snapshot, or one check's part in it.
type Verdict string

// The verdicts.
const (
	Passed     Verdict = "passed"
	Caveats    Verdict = "caveats"
	Unverified Verdict = "unverified"
	Failed     Verdict = "failed"
)

// Rank orders verdicts from the best, 0, to the worst.
func (v Verdict) Rank() int { return slices.Index([]Verdict{Passed, Caveats, Unverified, Failed}, v) }

// The names of checks.
const (
	Install = "install"
	Format  = "format"
	Lint    = "lint"
	Build   = "build"
	Test    = "test"
	Compare = "compare"
	Tasks   = "tasks" // whether those of a plan are done
	Own     = "task"  // the command that a plan gives for one
	Entry   = "entry" // the program, run end to end
	Files   = "files" // whether the proposal is all that the run did, with no placeholder of a secret in it
)

// A Check is the result of something that vouch ran.
type Check struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	Log     string  `json:"log,omitempty"`
	Tests   Tally   `json:"tests,omitzero"`
}

// BuildFails reports whether a build is among checks, and has failed.
func BuildFails(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Name == Build && c.Verdict == Failed })
}

// A Tally counts a test check's tests against the base's, where that was run.
type Tally struct {
	New        int `json:"new"`
	Broken     int `json:"broken"`      // they fail, and did not before
	NewFailing int `json:"new_failing"` // of those, the new ones
}

// A Witness is an input on which two programs differ, with both outputs.
type Witness struct {
	Function string          `json:"function"` // empty for a program
	Input    json.RawMessage `json:"input"`
	Original json.RawMessage `json:"original"`
	Other    json.RawMessage `json:"other"`
	// Deepest is the innermost function that differs on the way, if it is another.
	Deepest     string `json:"deepest,omitempty"`
	DeepestFile string `json:"deepest_file,omitempty"` // the other's file that has it
	// Edge is set if the input is unlike any known use, which makes the witness a caveat.
	Edge bool            `json:"edge,omitempty"`
	Text string          `json:"text"`           // all of the above, in one line
	Case json.RawMessage `json:"case"`           // the input as a line for --cases
	File string          `json:"file,omitempty"` // the other's, where that is a folder
	Line int             `json:"line,omitempty"` // of the function in the other's file, from 1
}

// A Compared is what became of one public function or class in a comparison.
type Compared struct {
	File  string `json:"file"` // the original's
	Name  string `json:"name"`
	State string `json:"state"` // "agreed", "differs" or "not compared"
	Text  string `json:"text"`
}

// A Report is all that is known about one snapshot.
type Report struct {
	Verdict   Verdict    `json:"verdict"`
	Snapshot  string     `json:"snapshot"`
	Checks    []Check    `json:"checks"`
	Witnesses []Witness  `json:"witnesses,omitempty"`
	Functions []Compared `json:"functions,omitempty"` // where folders are compared
	Notes     []string   `json:"notes,omitempty"`     // what else a reviewer should know
}

// Judge returns the report of checks: their worst verdict, and no better than
// unverified unless a test or a comparison is among them.
func Judge(checks []Check, witnesses ...Witness) Report {
	r := Report{Verdict: Passed, Checks: checks, Witnesses: witnesses}
	for _, c := range checks {
		if c.Verdict.Rank() > r.Verdict.Rank() {
			r.Verdict = c.Verdict
		}
	}
	if r.Verdict.Rank() < Unverified.Rank() && !slices.ContainsFunc(checks, func(c Check) bool { return c.Name == Test || c.Name == Compare }) {
		return Judge(append(checks, Check{Name: Test, Verdict: Unverified, Summary: "no test covers these files"}), witnesses...)
	}
	return r
}

// Add puts one more check in the report, whose verdict is then no better than the check's.
func (r *Report) Add(c Check) {
	r.Checks = append(slices.Clip(r.Checks), c)
	if c.Verdict.Rank() > r.Verdict.Rank() {
		r.Verdict = c.Verdict
	}
}

// Headline returns the verdict and the checks that decided it, in one line.
func (r Report) Headline() string {
	var reasons []string
	for _, c := range r.Checks {
		if c.Verdict == r.Verdict && (c.Verdict != Passed || c.Name == Test || c.Name == Compare) {
			reasons = append(reasons, c.Summary)
		}
	}
	return string(r.Verdict) + ": " + strings.Join(reasons, "; ")
}
