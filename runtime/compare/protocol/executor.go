package protocol

import (
	"context"
	"strings"
	"time"

	"vouch/shell"
)

// An Executor runs inputs on one side of a comparison.
type Executor interface {
	// API returns what the side offers. A program's Sites may be known only after it has run once.
	API() *API
	// Run returns one observation for each input that it runs. Whatever an input does to the process, the
	// next gets a working one. An error is a fault of vouch or of the machine, never of the code.
	Run(ctx context.Context, batch []Input, options Options) ([]Observation, error)
	// Restart makes the next input the first of a new process.
	Restart()
	// Close ends the process.
	Close()
}

// Options say how the inputs of a batch are run.
type Options struct {
	Budget Budget
	// MaxSteps, if it is not zero, takes the place of the Budget's.
	MaxSteps int64
	Detail   Detail
	Locale   Locale
	// StopsAtFault says that an input with a Fault is the last of the batch to be run.
	StopsAtFault bool
	// Timeout bounds each input by the clock. It is a backstop behind the budget.
	Timeout time.Duration
}

// A Budget is how much work a measured side may spend on one input.
type Budget int

// The budgets.
const (
	// Full is for an input that somebody wrote.
	Full Budget = iota
	// Quick is for a generated input, which is given up on early. It grows with the heaviest Full input so far.
	Quick
	// Unlimited leaves an input to the Timeout.
	Unlimited
)

// A Locale is the regional settings of a process. The zero Locale is the default one, with UTC.
type Locale struct {
	// Language is a POSIX name without a character set, such as tr_TR.
	Language string
	// Zone is a name from the IANA database.
	Zone string
}

func (l Locale) variables() []string {
	if l == (Locale{}) {
		return []string{"TZ=UTC"}
	}
	return []string{"TZ=" + l.Zone, "LC_ALL=" + l.Language + ".UTF-8", "VOUCH_LOCALE=" + l.Language}
}

// A Detail is something more that a driver is asked to report. One that cannot leaves it out.
type Detail string

// The details.
const (
	NoDetail Detail = ""
	// WithTrace asks for the calls that are made inside the code.
	WithTrace Detail = "trace"
	// WithSource asks for the arguments and results as source code.
	WithSource Detail = "source"
	// WithOperands asks for the operands of comparisons.
	WithOperands Detail = "operands"
)

// A LoadError is a side that does not build or load.
type LoadError struct {
	Cause LoadCause `json:"cause"`
	Log   string    `json:"log"`
}

// A LoadCause says whose fault a LoadError is.
type LoadCause string

// The causes.
const (
	// BrokenSource is a fault in the text of the code, such as a syntax error.
	BrokenSource LoadCause = "source"
	// MissingDependency is a package, module or header that is not there.
	MissingDependency LoadCause = "dependency"
	// UnknownCause may lie in the surroundings, as when a module opens a file while it loads.
	UnknownCause LoadCause = "unknown"
)

func (e *LoadError) Error() string {
	return e.Log
}

// BuildError returns the LoadError for a compiler that has failed.
func BuildError(result shell.Result, cause LoadCause) *LoadError {
	return &LoadError{Cause: cause, Log: strings.TrimSpace(result.Output + "\n" + result.Killed)}
}
