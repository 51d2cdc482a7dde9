package value_test

import (
	"testing"

	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func TestExactValuesAreEqualDifferOrAreSkipped(t *testing.T) {
	const equal, differs, skipped = "equal", "differs", "skipped"
	for _, row := range []struct{ name, a, b, want string }{
		{"zeros at the end", `{"$decimal": "0.20"}`, `{"$decimal": "1/5"}`, equal},
		{"a cent in a large amount", `{"$decimal": "25000000000.00"}`, `{"$decimal": "25000000000.01"}`, differs},
		{"a float for a decimal", `{"$decimal": "0.3"}`, `0.30000000000000004`, differs},
		{"a decimal for a float", `0.30000000000000004`, `{"$decimal": "0.3"}`, equal},
		{"a quotient cut off", `{"$decimal": "1/3"}`, `{"$decimal": "0.3333333333333333"}`, skipped},
		{"another offset", `{"$date": "2024-01-01T02:00:00+02:00"}`, `{"$date": "2024-01-01T00:00:00Z"}`, differs},
		{"a time without an offset", `{"$date": "2024-01-01T00:00:00"}`, `{"$date": "2024-01-01T00:00:00Z"}`, equal},
		{"durations", `{"$duration": "90s"}`, `{"$duration": "1m30s"}`, equal},
		{"a duration in some unit", `{"$duration": "90s"}`, `90`, skipped},
		{"a duration in no unit", `{"$duration": "90s"}`, `91`, differs},
		{"a URL as text", `{"$url": "https://a.org/"}`, `"https://a.org/"`, equal},
		{"a map as pairs", `{"a": 1}`, `[{"$type": "Pair", "Key": "a", "Value": 1}]`, equal},
		{"a map as other pairs", `{"a": 1}`, `[["a", 2]]`, differs},
		{"getters", `{"$type": "A", "_n": 1, "n()": 1}`, `{"$type": "A", "_m": 1, "n()": 2}`, differs},
		{"private state alone", `{"$type": "A", "_n": 1}`, `{"$type": "A", "_n": 2}`, skipped},
	} {
		t.Run(row.name, func(t *testing.T) {
			var m value.Matcher
			got := equal
			if !m.Equal(valuetest.Parse(row.a), valuetest.Parse(row.b)) {
				got = differs
			} else if m.Skipped != nil {
				got = skipped
			}
			if got != row.want {
				t.Errorf("want %s, got %s", row.want, got)
			}
		})
	}
}
