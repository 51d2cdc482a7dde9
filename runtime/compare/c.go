package compare

import (
	"context"
	"path"

	"vouch/runtime/check"
)

func (s *side) buildC(ctx context.Context) error {
	program := path.Join(s.Scratch, "program")
	argv := []string{s.language.Program, "-O1", "-w", "-fpermissive", "-o", program, "./" + s.file, "-lm"}
	if s.measured {
		// Where the original's behaviour is undefined it has none to compare with: it crashes, and the input is dropped.
		argv = append(argv, "-fsanitize=bounds,signed-integer-overflow,integer-divide-by-zero,vla-bound", "-fsanitize-undefined-trap-on-error", "-D_GLIBCXX_ASSERTIONS")
	}
	s.argv = []string{program}
	return broken(s.Run(ctx, check.Running, ".", argv...))
}
