package gen

// This file makes durations, dates, UUIDs, paths, URLs and regular expressions.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

// textualSamples holds everyday values of each kind, and then those on which libraries part.
var textualSamples = map[value.Kind][]string{
	value.UUID: {
		"123e4567-e89b-42d3-a456-426614174000", "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
		"f47ac10b-58cc-4372-a567-0e02b2c3d479", "00000000-0000-0000-0000-000000000000",
		"018f4c2a-7b3e-7cde-8f01-00000000002a", "ffffffff-ffff-ffff-ffff-ffffffffffff",
		"80000000-0000-4000-8000-000000000001", "7fffffff-ffff-4fff-bfff-fffffffffffe",
	},
	value.Path: {
		"/usr/lib/a.txt", "docs/b.tar.gz", "notes", "/var/log/app/x.LOG", "a/b/c.go",
		"/", ".", "..", "../a", "a/../b", ".profile", "a/.hidden", "a b/é.txt", "/usr/libexec/a",
	},
	value.URL: {
		"https://example.com/a/b?x=1&y=2#top", "http://example.org:8080/", "https://www.example.com/a",
		"https://example.com/search?q=a+b", "http://example.com/a/",
		"https://user@example.org/", "https://example.com/a%20b/%C3%A9?q=%26", "https://example.com/?b=2&a=1&a=3",
		"https://example.com/?a=&b", "https://example.com/a//b", "ftp://example.com/a.txt",
	},
	value.Regex: {`[a-z]+`, `[0-9]+`, `^a`, `o`, `(l+)(o|e)`, `(?i)hello`, `a|b`, `[, ]+`, `x*`, `d$`},
}

var plainWord = regexp.MustCompile(`\b[a-z]+\b`)

// textual changes a digit of a UUID, or a word of a path or of what follows a URL's scheme. The value stays valid.
func (m *mutator) textual(v value.Value) value.Value {
	const hexDigits, schemeLength = "0123456789abcdef", len("https://")
	spans := plainWord.FindAllStringIndex(v.Text, -1)
	switch {
	case v.Is(value.UUID) && v.Text != "":
		if i := m.IntN(len(v.Text)); v.Text[i] != '-' {
			v.Text = v.Text[:i] + string(hexDigits[m.IntN(len(hexDigits))]) + v.Text[i+1:]
		}
	case v.Is(value.Regex), spans == nil, m.chance(chanceOtherObject):
		v.Text = pick(m, textualSamples[v.Kind])
	default:
		word := plainWord.FindString(m.piece(newShape()))
		if at := pick(m, spans); word != "" && (v.Is(value.Path) || at[0] >= schemeLength) {
			v.Text = v.Text[:at[0]] + word + v.Text[at[1]:]
		}
	}
	return v
}

var hazardSeconds = []float64{
	0, 0.001, 0.5, 0.999, 1.5, 59, 59.999, 60, 61, 3599, 3600, 86_399, 86_400, 90_000, 604_800, 34_560_000,
	-0.5, -1, -90, -90_000,
}

// seconds returns a Duration of whole milliseconds, which every language can hold.
func seconds(n float64) value.Value {
	const limit = 1e9
	if math.IsNaN(n) {
		n = 0
	}
	return value.OfDuration(time.Duration(max(-limit, min(n, limit)) * float64(time.Second)).Round(time.Millisecond))
}

// duration moves a Duration by a unit, or sets it to a number of units that the code may name.
func (m *mutator) duration(v value.Value) value.Value {
	const usualBits = 10
	unit := pick(m, []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour, 24 * time.Hour}).Seconds()
	return seconds(pick(m, []float64{
		v.Number()/float64(time.Second) + m.nudge()*unit,
		m.constant()*unit + m.nudge(),
		m.logUniform(usualBits) * unit,
	}))
}

const localTimeLayout = "2006-01-02T15:04:05"

// The Names of the types of dates. One without a name holds a time with its offset.
const (
	// DayType holds no time.
	DayType = "day"
	// AnyTimeType holds a time with or without an offset.
	AnyTimeType = "any"
	localType   = "local"
)

// ordinaryOffsets holds what ends the everyday times of each type.
var ordinaryOffsets = map[string][]string{
	"":            {"Z", "Z", "Z", "+02:00", "-05:00"},
	AnyTimeType:   {"", "", "", "Z", "-05:00"},
	value.Instant: {"Z"},
	localType:     {""},
}

// ordinaryDates returns days, local times or instants, as the type holds.
func ordinaryDates(t value.Type) []value.Value {
	days := []string{"2024-03-15", "2023-12-31", "2024-02-29", "2021-01-04", "2000-06-01"}
	times := []string{"T09:30:00", "T23:59:59", "T00:00:00", "T17:05:30", "T12:00:00"}
	if offsets := ordinaryOffsets[t.Name]; offsets != nil {
		for i := range days {
			days[i] += times[i] + offsets[i%len(offsets)]
		}
	}
	return each(ofKind(value.Date), days...)
}

var offsetAtEnd = regexp.MustCompile(`T.*(Z|[-+]\d\d:\d\d)$`)

// withHazardOffsets returns the time in a place with several other offsets, if its samples have any but UTC's.
func withHazardOffsets(p Place) []string {
	hasOffset := func(v value.Value) bool { return offsetAtEnd.MatchString(v.Text) && !strings.HasSuffix(v.Text, "Z") }
	t, isValid := p.Value.Time()
	if !isValid || !slices.ContainsFunc(p.shape.samples, hasOffset) {
		return nil
	}
	var all []string
	for _, offset := range []string{"Z", "+05:30", "-08:00", "+14:00", "-03:30"} {
		all = append(all, t.Format(localTimeLayout)+offset)
	}
	return all
}

// namedTexts holds the values that are tried for each type that is given by its text.
var namedTexts = map[string][]string{
	value.ZoneText:     hazardZones,
	value.ClockText:    timesOfDay(),
	value.OffsetText:   {"+02:00", "Z", "-05:00", "+05:30", "-03:30", "+14:00"},
	value.MonthText:    {"2024-03", "2023-12", "2024-02", "2023-02", "2021-01", "1900-02", "2000-02", "2024-04"},
	value.CurrencyText: {"USD", "EUR", "JPY", "GBP", "KWD", "CHF"},
	value.LocaleText:   {"en-US", "de-DE", "fr-FR", "tr-TR", "ja-JP"},
	value.CharsetText:  {"UTF-8", "ISO-8859-1", "US-ASCII", "UTF-16BE"},
}

func timesOfDay() []string {
	const hours, stride = 24, 7
	var all []string
	for _, rest := range []string{"00:00", "30:00", "59:59", "00:01", "15:00"} {
		// Neighbours in the list are far apart on the clock, since typical calls take only the first few.
		for i := range hours {
			all = append(all, fmt.Sprintf("%02d:%s", i*stride%hours, rest))
		}
	}
	return all
}
