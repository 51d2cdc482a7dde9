package gen

import (
	"regexp"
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

func TestSweepTurnsARangeRound(t *testing.T) {
	in := Program("", "Tue", "in.txt").WithFile("in.txt", "2024-03 Mon-Fri\n")
	swept := each(Input.String, toolGenerator(1, "").Sweep(in)...)
	turned := in.WithFile("in.txt", "2024-03 Fri-Mon\n")
	for _, want := range []Input{turned, turned.withArgumentAt(0, "Fri"), in.WithFile("in.txt", "2024-03 Mon-Mon\n")} {
		if !slices.Contains(swept, want.String()) {
			t.Errorf("there is no %s", want)
		}
	}
}

func TestFolderHasNamesThatTheCodesPatternsMatch(t *testing.T) {
	const code = `PHOTO = re.compile(r"[0-9]{4}_[a-z]+\.jpg")`
	in := toolGenerator(1, code).WithFolder(Program(""), "inbox", "", code)
	if !slices.ContainsFunc(sortedKeys(in.World.Files), regexp.MustCompile(`^inbox/\d{4}_[a-z]+\.jpg$`).MatchString) {
		t.Errorf("got %s", in)
	}
}
