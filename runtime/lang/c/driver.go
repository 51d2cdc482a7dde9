package c

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// withZeroedVariables runs a compiler with a flag that sets every variable to zero, if it has that flag.
// A variable that is read before it is set would otherwise differ from one build to the next.
const withZeroedVariables = `zero=-ftrivial-auto-var-init=zero
"$0" $zero -E -xc /dev/null >/dev/null 2>&1 || zero=
exec "$0" $zero "$@"`

// measuringFlags count lines, and make undefined behaviour crash. Where the original's behaviour
// is undefined there is nothing to compare with, so the input is dropped.
var measuringFlags = []string{
	"-fsanitize=bounds,signed-integer-overflow,integer-divide-by-zero,vla-bound",
	"-fsanitize-undefined-trap-on-error",
	"-D_GLIBCXX_ASSERTIONS",
	"--coverage",
}

var (
	crashLine     = regexp.MustCompile(`(?m)^(terminate called.*|.*Assertion .* failed.*)`)
	missingHeader = regexp.MustCompile(`\.h(pp)?: No such file`)
)

// A builder compiles programs with gcc or g++.
type builder struct {
	compiler string
}

func (b builder) start(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	program := w.Scratch("program")
	// The optimizer does not always keep a variable at zero.
	argv := []string{"sh", "-c", withZeroedVariables, b.compiler, "-O0", "-w", "-fpermissive"}
	argv = append(argv, "-o", program, "./"+side.File, "-lm")
	launch := protocol.Launch{Argv: []string{program}, PerInput: true, Without: side.Without, CrashLine: crashLine}
	if side.IsMeasured {
		argv = append(argv, measuringFlags...)
		launch.Measure = (&meter{workspace: w, file: side.File}).measure
	}
	result, err := w.Run(ctx, workspace.Command{Argv: argv})
	switch {
	case err != nil:
		return nil, err
	case result.OK():
		return protocol.Start(ctx, w, launch)
	case missingHeader.MatchString(result.Output):
		return nil, protocol.BuildError(result, protocol.MissingDependency)
	}
	return nil, protocol.BuildError(result, protocol.BrokenSource)
}

// A meter reads the counters that a program built with --coverage adds to as it exits.
type meter struct {
	workspace *workspace.Workspace
	file      string
	nonZero   int // how many counters were not zero when gcov was last asked
}

// A gcovReport is what gcov --json-format says of one program.
type gcovReport struct {
	Files []struct {
		File  string `json:"file"`
		Lines []struct {
			Number int     `json:"line_number"`
			Count  float64 `json:"count"`
		} `json:"lines"`
	} `json:"files"`
}

// measure returns a site for each of the file's lines, and those that the runs so far have reached. Asking gcov
// costs more than a run, so that waits until one more of the counters is no longer zero.
func (m *meter) measure(ctx context.Context) (sites []protocol.Site, reached []int, err error) {
	names := m.workspace.ScratchFiles("*.gcda")
	if len(names) == 0 {
		return nil, nil, nil
	}
	nonZero := countNonZero(m.workspace.Get(names[0]))
	if nonZero <= m.nonZero {
		return nil, nil, nil
	}
	m.nonZero = nonZero
	argv := []string{"gcov", "--stdout", "--json-format", "--relative-only", m.workspace.Scratch(names[0])}
	out, _, err := m.workspace.Output(ctx, workspace.Command{Argv: argv})
	lines, reachedLines := linesIn(out, m.file)
	for id, line := range lines {
		// All count as branches of one function, whose entry is the first.
		site := protocol.Site{Kind: protocol.Branch, File: m.file, Line: line}
		if id == 0 {
			site.Kind = protocol.Entry
		}
		sites = append(sites, site)
		if slices.Contains(reachedLines, line) {
			reached = append(reached, id)
		}
	}
	return sites, reached, err
}

func countNonZero(counters []byte) int {
	const wordSize = 4
	n := 0
	for word := range slices.Chunk(counters, wordSize) {
		if slices.Max(word) > 0 {
			n++
		}
	}
	return n
}

func linesIn(report, file string) (all, reached []int) {
	var r gcovReport
	_ = json.NewDecoder(strings.NewReader(report)).Decode(&r) // without a report no lines are known
	for _, f := range r.Files {
		if path.Clean(f.File) != file {
			continue
		}
		for _, line := range f.Lines {
			all = append(all, line.Number)
			if line.Count > 0 {
				reached = append(reached, line.Number)
			}
		}
	}
	// A template's lines are listed again for each of its instances.
	slices.Sort(all)
	return slices.Compact(all), reached
}
