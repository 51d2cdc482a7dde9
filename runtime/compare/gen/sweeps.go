package gen

// This file changes each part of one input of a tool in turn. Many slips take no branch of their own, and show only
// where two records differ in just one field, or where an argument names something in a file. Random changes meet
// those by luck.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSweptFiles  = 3
	maxSweptFields = 7
	maxSweptWords  = 8
)

var (
	// lineField matches a date, a time, a number or a word within a line.
	lineField  = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d:\d\d|\d+\.\d\d?\b|\d+|\pL+`)
	namesStdin = regexp.MustCompile(`(?i)stdin|standard input|System\.in`)
)

// Sweep returns the inputs that differ from a tool's in one telling way.
func (g *Generator) Sweep(in Input) []Input {
	all := slices.Concat(g.withNamesFromFiles(in), g.WithOtherNumbers(in), WithLongerFiles(in))
	all = slices.Concat(all, g.withEachNumericOption(in), g.withFileAsStdin(in))
	for _, f := range firstN(lineFilesOf(in), maxSweptFiles) {
		text := strings.Join(f.lines(in), "\n")
		if text == "" {
			continue
		}
		all = append(all, f.set(in, text), f.set(in, strings.ReplaceAll(text+"\n", "\n", "\r\n")))
		for _, lines := range g.withEachField(f.lines(in)) {
			all = append(all, f.set(in, strings.Join(lines, "\n")+"\n"))
		}
		all = append(all, withOtherRanges(in, f)...)
	}
	return all
}

// rangeOfFields matches two fields with a mark between them that may make them the ends of a range.
var rangeOfFields = regexp.MustCompile(`(\d{4}-\d\d-\d\d|\d\d:\d\d|\d+|\pL+)(-|\.\.| - | to )` +
	`(\d{4}-\d\d-\d\d|\d\d:\d\d|\d+|\pL+)`)

// withOtherRanges turns the first few ranges in a file round, as in "Fri-Mon", and gives them equal ends.
// An operand that looks like those ends is given each of them too, since it may choose the line.
func withOtherRanges(in Input, f lineFile) []Input {
	const maxRanges = 3
	text := strings.Join(f.lines(in), "\n") + "\n"
	var all []Input
	count := 0
	for _, at := range rangeOfFields.FindAllStringSubmatchIndex(text, -1) {
		low, mark, high := text[at[2]:at[3]], text[at[4]:at[5]], text[at[6]:at[7]]
		isRange := Pattern(low) == Pattern(high) && low != high && !month.MatchString(low+mark+high)
		if !isRange || count == maxRanges {
			continue
		}
		count++
		for _, other := range []string{high + mark + low, low + mark + low} {
			changed := f.set(in, text[:at[0]]+other+text[at[1]:])
			all = append(all, changed)
			for i, word := range in.World.Argv {
				if Pattern(word) == Pattern(low) && !in.HasFile(word) {
					all = append(all, changed.withArgumentAt(i, low), changed.withArgumentAt(i, high))
				}
			}
		}
	}
	return all
}

// month matches a year and a month, which are no range.
var month = regexp.MustCompile(`^\d{4}-\d\d$`)

// withEachNumericOption adds each flag that takes a number, with zero, one and a large one.
func (g *Generator) withEachNumericOption(in Input) []Input {
	var all []Input
	for _, option := range g.KnownOptions() {
		if len(option) < 2 || !WordValue(option[1]).IsNumber() || slices.Contains(in.World.Argv, option[0]) {
			continue
		}
		for _, number := range []string{"0", "1", "500"} {
			all = append(all, firstN(in.WithOption([]string{option[0], number}), 2)...)
		}
	}
	return all
}

// withFileAsStdin returns a command with a dash in place of each file, if the code names a dash and its input.
func (g *Generator) withFileAsStdin(in Input) []Input {
	if !slices.Contains(g.Constants().Strings, "-") || !namesStdin.MatchString(g.world.Usage) {
		return nil
	}
	var all []Input
	for i, word := range in.World.Argv {
		if text, isFile := in.World.Files[word]; isFile {
			next := in.withArgumentAt(i, "-")
			next.World.Stdin = []byte(text)
			all = append(all, next)
		}
	}
	return all
}

// withNamesFromFiles returns a command with some words of its files in place of each operand.
func (g *Generator) withNamesFromFiles(in Input) []Input {
	var all []Input
	for i, old := range in.World.Argv {
		if isFlag(old) || in.HasFile(old) || slices.Contains(g.Constants().Strings, old) {
			continue
		}
		var alike, others []string
		for _, word := range wordsOf(in.withArguments(nil)) {
			// A month is the start of a date.
			if start := word[:min(len(word), len(old))]; Pattern(start) == Pattern(old) && !letters.MatchString(old) {
				word = start
			}
			switch {
			case word == old || slices.Contains(alike, word) || slices.Contains(others, word):
			case Pattern(word) == Pattern(old):
				alike = append(alike, word)
			default:
				others = append(others, word)
			}
		}
		for _, word := range firstN(append(alike, others...), maxSweptWords) {
			all = append(all, in.withOperand(i, word))
		}
	}
	return all
}

// withEachField changes each field of one line, and adds twins of the line that differ in that field alone.
func (g *Generator) withEachField(lines []string) [][]string {
	i := g.dataLineOf(lines)
	line := lines[i]
	var all [][]string
	for _, at := range lineField.FindAllStringIndex(line, maxSweptFields) {
		with := func(field string) string { return line[:at[0]] + field + line[at[1]:] }
		inPlace := func(others ...string) []string { return slices.Concat(lines[:i], others, lines[i+1:]) }
		twins, hazards := otherFields(line[at[0]:at[1]])
		all = append(all, inPlace(with(twins[0]), line, with(twins[1])), inPlace(with(twins[1]), with(twins[0])))
		for _, field := range hazards {
			all = append(all, inPlace(with(field)))
		}
	}
	return all
}

// dataLineOf returns the index of one of the lines that have the most fields, other than a header.
func (g *Generator) dataLineOf(lines []string) int {
	var best []int
	most := 0
	for i, line := range lines {
		count := min(len(lineField.FindAllString(line, -1)), maxSweptFields)
		if digits.MatchString(line) {
			count += maxSweptFields
		}
		if count > most {
			most = count
			best = nil
		}
		if count == most {
			best = append(best, i)
		}
	}
	return pick(g.mutator, best)
}

// otherFields returns two values for a field's twins, and some more that are worth a try by themselves.
// The twins are in one order as text, and in the other by value, by length or whatever the case.
func otherFields(field string) (twins [2]string, hazards []string) {
	n, err := strconv.Atoi(field)
	switch {
	case len(field) == len("2024-01-31") && field[4] == '-':
		return [2]string{field[:8] + "28", field[:8] + "01"}, []string{"2024-02-29", "2023-01-31", "2024-12-31"}
	case strings.Contains(field, ":"):
		return [2]string{"23:59", "00:00"}, []string{"12:00", "09:05"}
	case strings.Contains(field, "."):
		return [2]string{"10.05", "9.95"}, []string{"0.00", "0.05", "-0.05", "12.5", "12", "1234.56"}
	case err == nil && field[0] == '0' && len(field) > 1:
		return [2]string{field[:len(field)-2] + "10", field[:len(field)-1] + "9"}, nil
	case err == nil:
		return [2]string{"10", "9"}, []string{"0", "1", "-" + field, "111", "1000", strconv.Itoa(n + 1)}
	}
	capital := strings.ToUpper(field)
	return [2]string{"Z" + field, field + "a"}, []string{capital, strings.ToLower(field), field + " x", ""}
}
