package gen

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// formats are everyday values that no mutation of ordinary ones would hit on, each with the words that name it.
var formats = []struct {
	names   string
	samples []value.Value
}{
	{"cidr subnet network", texts("192.168.1.0/24", "10.0.0.0/8", "192.168.1.128/25")},
	{"ip ipv4 addr address host", texts("192.168.1.20", "10.0.3.255", "192.168.0.130")},
	{"email mail", texts("ann@example.com", "first.last+tag@mail.example.org")},
	{"url uri href link", texts("https://example.com/a/b?x=1&y=2#top", "http://user@example.org:8080/")},
	{"path filename dir", texts("/usr/lib/a.txt", "src/../docs/./b.tar.gz", "a/b/")},
	{"version semver", texts("1.2.3", "1.10.0", "2.0.0-rc.1")},
	{"timestamp datetime iso", texts(
		"2024-03-15T09:30:00Z", "2023-12-31T23:59:59+02:00",
		"2024-03-15T09:30", "2024-03-15 09:30", "2024-03-15 09:30:00",
	)},
	{"date day", texts("2024-03-15", "2024-02-29", "1999-12-31")},
	{"time clock", texts("09:30", "23:59:59", "12:00")},
	{"zone tz timezone", texts(hazardZones...)},
	{"duration", texts("1h30m", "45s", "PT2H")},
	{"color colour hex", texts("#ff8800", "#0A3", "1f2e3d")},
	{"uuid guid", texts("123e4567-e89b-42d3-a456-426614174000")},
	{"json", texts(`{"a": [1, 2.5], "b": null}`, `[true, "x"]`)},
	{"expr expression formula", texts("1 + 2 * 3", "(4-1)/2", "7-2-1")},
	{"year", each[int64](value.OfInt, 2024, 2023, 2000, 2021)},
	{"low lo lower min minimum", each[int64](value.OfInt, 0, 1, 2)},
	{"high hi upper max maximum", each[int64](value.OfInt, 59, 12, 31)},
}

var nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// Formatted returns the values of the first format of a kind that a name has a word for.
func Formatted(kind value.Kind, name string) []value.Value {
	for _, f := range formats {
		for _, word := range nameWord.FindAllString(name, -1) {
			if f.samples[0].Is(kind) && slices.Contains(strings.Fields(f.names), strings.ToLower(word)) {
				return f.samples
			}
		}
	}
	return nil
}

// FormattedStrings returns samples of everyday formats, such as addresses, dates and versions.
func FormattedStrings() []string {
	var all []string
	for _, f := range formats {
		for _, v := range f.samples {
			if v.Is(value.String) {
				all = append(all, v.Text)
			}
		}
	}
	return all
}
