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
func (v Verdict) Rank() int {
	return slices.Index([]Verdict{Passed, Caveats, Unverified, Failed}, v)
}

// The names of checks.
const (
	Install   = "install"
	Format    = "format"
	Lint      = "lint"
	Build     = "build"
	Test      = "test"
	Compare   = "compare"
	Tasks     = "tasks" // whether all tasks of a plan are done
	TaskCheck = "task"  // the command that a plan gives to check one task
	Entry     = "entry" // the program, run end to end
	Files     = "files" // whether the proposal holds all the run's work, and no placeholder of a secret
)

// A Check is the result of something that vouch ran.
type Check struct {
	Name    string     `json:"name"`
	Verdict Verdict    `json:"verdict"`
	Summary string     `json:"summary"`
	Log     string     `json:"log,omitempty"`
	Tests   TestCounts `json:"tests,omitzero"`
	// Evidence is a comparison's.
	Evidence *Evidence `json:"evidence,omitempty"`
	// Cause is for the code that has asked for the check, and is not stored.
	Cause Cause `json:"-"`
}

// A Cause says why a check has not passed, where other code acts on that.
type Cause int

// The causes.
const (
	OtherCause Cause = iota
	// NothingToRun is a check that has found no tests, which a comparison can make up for.
	NothingToRun
	// MayLackPackage is a check that may pass once a package has been installed.
	MayLackPackage
)

// runsCode reports whether the check observes what the code does, as opposed to only reading or building it.
func (c Check) runsCode() bool {
	return c.Name == Test || c.Name == Compare
}

// BuildFails reports whether checks include a build that has failed.
func BuildFails(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Name == Build && c.Verdict == Failed })
}

// A TestCounts compares the tests of a proposal with those of the base, if the base's were run.
type TestCounts struct {
	New        int `json:"new"`         // tests that the base does not have
	Broken     int `json:"broken"`      // tests that fail, and did not fail on the base
	NewFailing int `json:"new_failing"` // the broken tests that are new
}

// A Witness is an input on which two programs differ, with both outputs.
type Witness struct {
	Function string          `json:"function"` // empty for a program
	Input    json.RawMessage `json:"input"`
	Original json.RawMessage `json:"original"`
	Other    json.RawMessage `json:"other"`
	// Deepest is the innermost function called on this input whose results differ, if that is not Function.
	Deepest     string `json:"deepest,omitempty"`
	DeepestFile string `json:"deepest_file,omitempty"` // the other program's file that defines it
	// Edge is set if the input is exotic, or the original's answer looks like an accident.
	// The witness is then a caveat.
	Edge bool `json:"edge,omitempty"`
	// Field is the field of the result in which alone the two differ, if there is one. When is a condition
	// on the arguments that the inputs with this kind of difference meet, unless the two never agree.
	Field string `json:"field,omitempty"`
	When  string `json:"when,omitempty"`
	Text  string `json:"text"` // all of the above, in one line
	// Commands are the requests of a service's witness, as lines for a shell.
	Commands []string        `json:"commands,omitempty"`
	Case     json.RawMessage `json:"case"`           // the input as a line for --cases
	File     string          `json:"file,omitempty"` // the other program's file, if that program is a folder
	Line     int             `json:"line,omitempty"` // of the function in the other program's file, from 1
}

// WithCommands returns the witness's text, and then each of its commands on a line of its own.
// The text alone does not say which requests come before the last.
func (w Witness) WithCommands() string {
	return strings.Join(append([]string{w.Text}, w.Commands...), "\n")
}

// A FunctionResult is the outcome for one public function, class or method in a comparison.
type FunctionResult struct {
	File  string `json:"file"` // in the original program
	Name  string `json:"name"`
	State string `json:"state"` // "agreed", "differs", "not compared" or "not ported"
	Text  string `json:"text"`
}

// A Report is all that is known about one snapshot.
type Report struct {
	Verdict   Verdict          `json:"verdict"`
	Snapshot  string           `json:"snapshot"`
	Checks    []Check          `json:"checks"`
	Witnesses []Witness        `json:"witnesses,omitempty"`
	Functions []FunctionResult `json:"functions,omitempty"`
	Notes     []string         `json:"notes,omitempty"` // what else a reviewer should know
}

// Judge returns a report whose verdict is the worst of the checks' verdicts. Unless one of them is a test or a
// comparison, nothing has shown that the code works, and the verdict is at best unverified.
func Judge(checks []Check, witnesses ...Witness) Report {
	r := Report{Verdict: Passed, Checks: checks, Witnesses: witnesses}
	for _, c := range checks {
		if c.Verdict.Rank() > r.Verdict.Rank() {
			r.Verdict = c.Verdict
		}
	}
	if r.Verdict.Rank() < Unverified.Rank() && !slices.ContainsFunc(checks, Check.runsCode) {
		r.Add(Check{Name: Test, Verdict: Unverified, Summary: "no test covers these files"})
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
		if c.Verdict != r.Verdict {
			continue
		}
		// Any check can decide against a change, but only one that runs the code can decide for it.
		if c.Verdict != Passed || c.runsCode() {
			reasons = append(reasons, c.Summary)
		}
	}
	return string(r.Verdict) + ": " + strings.Join(reasons, "; ")
}
