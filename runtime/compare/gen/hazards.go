package gen

// This file is the one list of values on which languages and their libraries are known to part.
// Each can be met in ordinary use. They are put inside inputs that are otherwise valid, at any depth.

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

// hazardPieces go into a string.
var hazardPieces = []string{
	// Lengths in bytes, UTF-16 units and characters differ, and \w and isalpha may stop at ASCII.
	"é", "É", "日本", "я", "😀", "e\u0301",
	// Their case changes their length, or depends on their neighbours or on the locale.
	"ß", "İ", "I", "i", "ΟΣ", "ﬁ",
	// What counts as a space, and as the end of a line.
	" ", "  ", "\t", "\n", "\r\n", "\r", "\u00a0", "\u3000",
	// UTF-16 sorts this after an emoji, and code points before.
	"Ａ",
	// They mean something in a replacement, a pattern, a format, a URL, HTML, JSON or CSV.
	"$1", "$&", "$", `\`, ".", "*", "+", "?", "|", "(", ")", "[", "^", "%", "%s", "%20", "{", "}", "{0}",
	"'", `"`, "<", ">", "&", "~", "!", "/", "#", "=", ":", "@", ",", ";", "_", "-", "0",
}

// hazardOrder holds endings that sort differently by code point, by UTF-16 unit, by case and by locale.
var hazardOrder = []string{"a", "B", "z", "é", "_", " ", "Ａ", "😀"}

// hazardTexts stand in for a whole string.
var hazardTexts = []string{
	"", " ", "a", "A", "0", "-1", "+5", "007", "010", "1.5", "1.0", ".5", "5.", "1e3", "0x1F", "1,000", "12abc", " 12 ",
	"3000000000", "true", "True", "TRUE", "null", "O'Brien", "mcDonald-smith", "élan vital", "ÉLAN", "Straße", "日本語",
	"😀", "a b", "a,b,,", ",a", "a\nb\n", "item10", "item9", "Zebra", "apple",
	"..", "../a", "a/", "a.tar.gz", ".profile",
}

// Sizes come in rising order, so that the first one that is too slow rules out the rest.
var hazardInts = append([]float64{
	0, 1, -1, 2, -2, -3, -7, 10, -10, -15, 59, 60, -61, 99, 100, 127, 128, -129, 255, 256, 999, 1000, -1000, 1001,
	1023, 1024, 1900, 2000, 2024, 2100, 3600, -3601, 32768, 65535, 65536, 86400, -86401, 999_999, 1_000_000,
	1<<24 + 1, 100_000_000, 1_500_000_000, 1<<31 - 1, 1 << 31, -1 << 31, 1 << 32, 5_000_000_000,
}, hazardInstants()...)

// hazardInstants returns Unix times early on the hazardDays, when clocks change: in seconds, then in milliseconds.
func hazardInstants() []float64 {
	var seconds, milliseconds []float64
	for _, day := range hazardDays {
		t, _ := time.Parse(time.DateOnly, day) // they are all valid
		seconds = append(seconds, float64(t.Unix()), float64(t.Add(5*time.Hour).Unix()))
		milliseconds = append(milliseconds, float64(t.UnixMilli()))
	}
	return append(seconds, milliseconds...)
}

// nonFinite floats are given only to code that tests for them.
var nonFinite = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}

var hazardFloats = []float64{
	// Ties, exact in binary and only in decimal.
	0.5, -0.5, 1.5, 2.5, -1.5, -2.5, 0.25, 0.125, 0.375, -0.125, 0.15, 1.005, 2.675, 0.045, 10.075,
	// They round to a negative zero, or up to one more digit; or their sums and products are inexact.
	0, -0.001, -0.04, -0.4, 9.995, 999.95, 999.999, 0.1, 0.07, 0.29, 1.1, 4.35, 19.99, 1.0 / 3,
	// Printing switches to an exponent, and 32 bits lose digits.
	1, -1, 100, 0.0005, 0.00001, 1e-7, 1234.5, 1234567.891, 1e7, 16777217, 1e12,
}

var hazardDays = []string{
	// Leap days and the ends of months.
	"2024-02-29", "2023-02-28", "2100-02-28", "2024-01-31", "2023-08-31", "2024-12-31",
	// The week belongs to another year; a Saturday and a Sunday.
	"2024-12-30", "2021-01-03", "2024-06-01", "2024-06-02",
	// Summer time begins and ends, in Europe and in North America.
	"2024-03-31", "2024-10-27", "2024-03-10", "2024-11-03", "2024-03-30", "2024-03-09",
	// Before 1970 and after 2038.
	"1969-12-31", "2038-01-20",
}

var hazardTimes = []string{"00:00", "00:30", "01:30", "02:30", "12:00", "12:05", "13:07", "23:59"}

var hazardZones = []string{
	"Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "Europe/London", "UTC",
}

// hazardForms are the forms within a string that are replaced by hazards of the same form.
var hazardForms = []struct {
	pattern *regexp.Regexp
	values  []string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\d`), hazardDays},
	{regexp.MustCompile(`\d\d:\d\d`), hazardTimes},
	{regexp.MustCompile(`^(UTC|(Africa|America|Asia|Australia|Europe|Pacific)/\w+)$`), hazardZones},
}

// maxHazardPlaces bounds the places of one input that get every hazard.
const maxHazardPlaces = 12

// Hazards returns the inputs that have one hazard in one place of base.
// For a program, they push the first and the last word of its input to a limit.
func (g *Generator) Hazards(base Input) []Input {
	if base.IsProgram() {
		return programEdges(base, g.counts)
	}
	var all []Input
	var seen []*shape
	places := g.openPlaces(base)
	for _, p := range places {
		if slices.Contains(seen, p.shape) || len(seen) == maxHazardPlaces {
			continue
		}
		seen = append(seen, p.shape)
		isRepeated := p.isRepeated(places)
		for _, v := range append(hazardsFor(p), spellings(p.Value, p)...) {
			all = append(all, base.With(p, v))
			if isRepeated {
				all = append(all, base.withAll(places, p, v))
			}
		}
		all = append(all, g.withNamedLengths(base, p)...)
		isFloat := p.takesFractions() && !p.Value.Is(value.Decimal)
		for i := 0; i < len(nonFinite) && isFloat && g.mutator.materials.TestsFinite; i++ {
			all = append(all, base.With(p, value.OfFloat(nonFinite[i])))
		}
	}
	return all
}

// withNamedLengths makes a text just longer than each large number in the code. Cutting at one compares nothing.
func (g *Generator) withNamedLengths(base Input, p Place) []Input {
	const shortest, longest, maxLengths = 64, 70_000, 6
	var all []Input
	for _, constant := range g.mutator.materials.Numbers {
		n := int(min(constant.Number(), longest))
		if isString(p.Value) && shortest <= n && n < longest && len(all) < maxLengths {
			all = append(all, base.With(p, resized(p.Value, n+1)))
		}
	}
	return all
}

func hazardsFor(p Place) []value.Value {
	v := p.Value
	switch {
	case p.takesFractions():
		return each(p.number, slices.Concat(hazardFloats, hazardInts)...)
	case v.IsNumber():
		return each(p.number, hazardInts...)
	case isString(v):
		return texts(slices.Concat(withHazardForms(v.Text), withHazardPieces(v.Text), hazardTexts)...)
	case v.Is(value.Date):
		return each(ofKind(value.Date), append(withHazardForms(v.Text), withHazardOffsets(p)...)...)
	case v.Is(value.Duration):
		return each(seconds, hazardSeconds...)
	case v.IsTextual():
		return append(each(ofKind(v.Kind), textualSamples[v.Kind]...), withUpperCase(v)...)
	case v.Is(value.Bytes):
		return each(ofKind(value.Bytes), "", "\x00", "\xff\xfe", v.Text+"\x80", "\x00"+v.Text, "\xfb\xff\xbf")
	case p.isResizable() && v.Len() > 0:
		return []value.Value{v.Without(0, v.Len()), v.Without(1, v.Len()), resized(v, 2*v.Len())}
	}
	return nil
}

func withHazardPieces(text string) []string {
	runes := []rune(text)
	middle := len(runes) / 2
	all := []string{strings.ToUpper(text), strings.ToLower(text)}
	for _, piece := range hazardPieces {
		all = append(all, piece+text, text+piece, splice(runes, middle, middle, piece))
	}
	return all
}

func withHazardForms(text string) []string {
	var all []string
	for _, form := range hazardForms {
		at := form.pattern.FindStringIndex(text)
		for i := 0; at != nil && i < len(form.values); i++ {
			all = append(all, text[:at[0]]+form.values[i]+text[at[1]:])
		}
	}
	return all
}
