package gen

import (
	"slices"
	"testing"
)

func TestSweepChangesEachPartOfACommand(t *testing.T) {
	g := toolGenerator(1, `if name == "-": source = sys.stdin`)
	in := Program("", "2024-03", "in.csv").WithFile("in.csv", "2025-02-14,T3\n")
	swept := each(Input.String, g.Sweep(in)...)
	asStdin := in.withArguments([]string{"2024-03", "-"})
	asStdin.World.Stdin = []byte("2025-02-14,T3\n")
	for name, want := range map[string]Input{
		"an operand from the file": in.withOperand(0, "2025-02"),
		"twins in one field":       in.WithFile("in.csv", "2025-02-14,T10\n2025-02-14,T3\n2025-02-14,T9\n"),
		"a leap day":               in.WithFile("in.csv", "2024-02-29,T3\n"),
		"CRLF":                     in.WithFile("in.csv", "2025-02-14,T3\r\n"),
		"a flag with zero":         in.withArguments([]string{"--top", "0", "2024-03", "in.csv"}),
		"the standard input":       asStdin,
	} {
		if !slices.Contains(swept, want.String()) {
			t.Errorf("%s: there is no %s", name, want)
		}
	}
}
