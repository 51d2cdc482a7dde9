package match

// This file compares two programs.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

func comparePrograms(original, other protocol.Observation) *Difference {
	// A language chooses the status of an uncaught exception, so any failure matches that.
	if Failed(original.Outcomes[0]) && other.Status != 0 {
		return nil
	}
	isSameStatus := original.Status == other.Status
	if other.Fault == nil && isSameStatus && sameOutput(original.Stdout(), other.Stdout()) {
		return nil
	}
	describe := func(o protocol.Observation) behaviour {
		printed := value.OfString(o.Stdout())
		switch {
		case o.Fault != nil:
			return describeFault(o.Fault)
		case Failed(o.Outcomes[0]):
			return describeOutcome(o.Outcomes[0])
		case isSameStatus:
			return behaviour{printed, "prints " + Show(printed)}
		}
		return behaviour{
			value.OfField("stdout", printed).WithField("status", value.OfInt(int64(o.Status))),
			fmt.Sprintf("prints %s and exits with %d", Show(printed), o.Status),
		}
	}
	d := newDifference(0, describe(original), describe(other))
	d.IsMinor = isSameStatus && other.Fault == nil && parsersHelp.MatchString(original.Stdout()) && other.Stdout() != ""
	return d
}

// parsersHelp matches the help that argparse lays out, which another parser words in its own way.
var parsersHelp = regexp.MustCompile(`\Ausage: .* \[-h\]`)

// abbreviatesHelp reports whether the original has taken an argument such as --he for --help.
func abbreviatesHelp(argv []string, original protocol.Observation) bool {
	isAbbreviation := func(word string) bool { return slices.Contains([]string{"--h", "--he", "--hel"}, word) }
	showsUsage := original.Status == 0 && strings.HasPrefix(strings.ToLower(original.Stdout()), "usage")
	return showsUsage && slices.ContainsFunc(argv, isAbbreviation)
}

// sameOutput ignores space at the end of a line and of the whole, and the last digits of a long float.
func sameOutput(a, b string) bool {
	lines := func(text string) []string { return strings.Split(strings.TrimRight(text, " \t\r\n"), "\n") }
	return a == b || slices.EqualFunc(lines(a), lines(b), sameLine)
}

func sameLine(a, b string) bool {
	words := func(line string) []string { return strings.Split(strings.TrimRight(line, " \t\r"), " ") }
	return slices.EqualFunc(words(a), words(b), sameWord)
}

func sameWord(a, b string) bool {
	if a == b {
		return true
	}
	x, isLongX := parseLongFloat(a)
	y, isLongY := parseLongFloat(b)
	return isLongX && isLongY && value.Equal(x, y)
}

// parseLongFloat reads a float that has been printed with more digits than are compared.
func parseLongFloat(word string) (value.Value, bool) {
	const maxExactLength = 9
	f, err := strconv.ParseFloat(word, 64)
	return value.OfFloat(f), err == nil && len(word) > maxExactLength && strings.Contains(word, ".")
}
