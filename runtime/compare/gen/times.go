package gen

// This file makes durations and dates.

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/value"
)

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

var hazardOffsets = []string{"Z", "+05:30", "-08:00", "+14:00", "-03:30"}

// takesOffsets reports whether the samples of a place have any offset but UTC's.
func (p Place) takesOffsets() bool {
	hasOffset := func(v value.Value) bool { return offsetAtEnd.MatchString(v.Text) && !strings.HasSuffix(v.Text, "Z") }
	return slices.ContainsFunc(p.shape.samples, hasOffset)
}

// withHazardOffsets returns the time in a place with several other offsets, if it takes those.
func withHazardOffsets(p Place) []string {
	t, isValid := p.Value.Time()
	if !isValid || !p.takesOffsets() {
		return nil
	}
	var all []string
	for _, offset := range hazardOffsets {
		all = append(all, t.Format(localTimeLayout)+offset)
	}
	return all
}

// dateLike returns a time as a Date of the same form as v: a day, a local time, or one with its offset.
func dateLike(v value.Value, t time.Time) value.Value {
	layout := localTimeLayout + ".999"
	switch {
	case len(v.Text) == len(time.DateOnly):
		layout = time.DateOnly
	case offsetAtEnd.MatchString(v.Text):
		layout += "Z07:00"
	}
	return value.Value{Kind: value.Date, Text: t.Format(layout)}
}

// date moves a date by days and a time of day, or by a few of some unit, or sets a part to a number of the code's.
func (m *mutator) date(v value.Value) value.Value {
	const (
		month         = 31
		fourYears     = 1500
		secondsPerDay = 24 * 60 * 60
	)
	t, _ := v.Time()
	if m.chance(chanceSmallShift) {
		return dateLike(v, pick(m, []time.Time{t.Add(m.shift()), m.withPart(t)}))
	}
	days := pick(m, []int{1, -1, m.IntN(2*month) - month, m.IntN(2*fourYears) - fourYears})
	t = t.AddDate(0, 0, days)
	if len(v.Text) > len(time.DateOnly) {
		t = t.Add(time.Duration(m.IntN(secondsPerDay)) * time.Second)
	}
	return dateLike(v, t)
}

// shift returns a few seconds, minutes, hours or days, or as many as the code names, of either sign.
func (m *mutator) shift() time.Duration {
	const maxCount = 1000
	unit := pick(m, []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour})
	count := min(pick(m, []float64{1, float64(m.IntN(13)), m.constant(), m.constant()}), maxCount)
	return time.Duration(pick(m, []float64{count, -count})) * unit
}

// withPart sets the year, the day or the hour to a number near one that the code names. An hour then has just begun.
func (m *mutator) withPart(t time.Time) time.Time {
	const firstYear, lastYear, days, hours = 1600, 2500, 31, 24
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	switch n := int(min(m.constant()+m.nudge(), lastYear+1)); {
	case firstYear <= n && n <= lastYear:
		year = n
	case 1 <= n && n <= days && m.IntN(2) == 0:
		day = n
	default:
		hour = n % hours
		minute = 0
		second = int(m.nudge())
	}
	return time.Date(year, month, day, hour, minute, second, 0, t.Location())
}

// withRelatedTimes sets a date to another of the input, moved by some of the input's durations, or a duration
// to the time between two dates. That is where two spans touch, and where one expires.
func (g *Generator) withRelatedTimes(in Input) Input {
	m := g.mutator
	var dates, durations []Place
	for _, p := range g.openPlaces(in) {
		if p.Value.Is(value.Date) {
			dates = append(dates, p)
		} else if p.Value.Is(value.Duration) && p.Value.Int.IsInt64() {
			durations = append(durations, p)
		}
	}
	if len(dates) < 2 {
		return in
	}
	p := pick(m, dates)
	own, _ := p.Value.Time()
	t, _ := pick(m, dates).Value.Time()
	if len(durations) > 0 && m.chance(chanceTimeBetween) {
		return in.With(pick(m, durations), seconds(own.Sub(t).Abs().Seconds()+m.nudge()))
	}
	sign := pick(m, []time.Duration{1, -1})
	for n := m.IntN(3); n > 0 && len(durations) > 0; n-- {
		t = t.Add(sign * time.Duration(pick(m, durations).Value.Int.Int64()))
	}
	t = t.Add(pick(m, []time.Duration{0, 0, time.Duration(m.nudge()) * time.Second, m.shift()}))
	return in.With(p, dateLike(p.Value, t.In(own.Location())))
}
