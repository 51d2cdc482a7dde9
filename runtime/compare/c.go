package compare

import (
	"context"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/check"
	"vouch/shell/shadow"
)

func (s *side) buildC(ctx context.Context) error {
	program := path.Join(s.Scratch, "program")
	// A variable that is read before it is set would differ from one build to the next. From GCC 12
	// it can be zero, as in Go and Java, but the optimizer does not always keep that.
	const script = `zero=-ftrivial-auto-var-init=zero; "$0" $zero -E -xc /dev/null >/dev/null 2>&1 || zero=; exec "$0" $zero "$@"`
	argv := []string{"sh", "-c", script, s.language.Program, "-O0", "-w", "-fpermissive", "-o", program, "./" + s.file, "-lm"}
	if s.measured {
		// Where the original's behaviour is undefined it has none to compare with: it crashes, and the input is dropped.
		argv = append(argv, "-fsanitize=bounds,signed-integer-overflow,integer-divide-by-zero,vla-bound", "-fsanitize-undefined-trap-on-error", "-D_GLIBCXX_ASSERTIONS")
		argv = append(argv, "--coverage")
	}
	s.argv = []string{program}
	return broken(s.Run(ctx, check.Running, ".", argv...))
}

// gcovLine matches a line of gcov's listing that holds code: its count, or ##### for none, and its number.
var gcovLine = regexp.MustCompile(`(?m)^ *([\d#=]+)\*?: *(\d+):`)

// measureC returns the lines that a program's runs have reached so far. Asking
// gcov costs more than a run, so that waits until one more of the counters is no longer zero.
func (s *side) measureC(ctx context.Context) (m message, err error) {
	scratch, err := os.OpenRoot(s.Scratch)
	if err != nil {
		return m, err
	}
	defer scratch.Close()
	names, _ := fs.Glob(scratch.FS(), "*.gcda") // the pattern is well formed
	if len(names) == 0 {
		return m, nil
	}
	counters, _, _ := shadow.ReadFile(scratch, names[0]) // without them no lines are known
	counted := 0
	for word := range slices.Chunk(counters, 4) {
		if slices.Max(word) > 0 {
			counted++
		}
	}
	if counted <= s.counted {
		return m, nil
	}
	s.counted, m.API = counted, &api{}
	listing, _, err := s.Output(ctx, check.Running, ".", "gcov", "--stdout", "--relative-only", path.Join(s.Scratch, names[0]))
	for part := range strings.SplitSeq(listing, ":    0:Source:") {
		if name, _, _ := strings.Cut(part, "\n"); path.Clean(name) != s.file {
			continue
		}
		// A template's lines are listed again for each of its instances.
		for _, found := range gcovLine.FindAllStringSubmatch(part, -1) {
			line, _ := strconv.Atoi(found[2]) // it is digits
			if m.API.Lines = append(m.API.Lines, line); !strings.ContainsAny(found[1], "#=") {
				m.Lines = append(m.Lines, line)
			}
		}
	}
	slices.Sort(m.API.Lines)
	m.API.Lines = slices.Compact(m.API.Lines)
	return m, err
}
