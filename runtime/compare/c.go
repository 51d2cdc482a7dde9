package compare

import (
	"context"
	"path"

	"vouch/runtime/check"
)

func (s *side) buildC(ctx context.Context) error {
	program := path.Join(s.Scratch, "program")
	// A variable that is read before it is set would differ from one build to the next. From GCC 12 it can be zero, as in Go and Java.
	const script = `zero=-ftrivial-auto-var-init=zero; "$0" $zero -E -xc /dev/null >/dev/null 2>&1 || zero=; exec "$0" $zero "$@"`
	argv := []string{"sh", "-c", script, s.language.Program, "-O1", "-w", "-fpermissive", "-o", program, "./" + s.file, "-lm"}
	if s.measured {
		// Where the original's behaviour is undefined it has none to compare with: it crashes, and the input is dropped.
		argv = append(argv, "-fsanitize=bounds,signed-integer-overflow,integer-divide-by-zero,vla-bound", "-fsanitize-undefined-trap-on-error", "-D_GLIBCXX_ASSERTIONS")
	}
	s.argv = []string{program}
	return broken(s.Run(ctx, check.Running, ".", argv...))
}
