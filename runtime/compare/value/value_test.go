package value_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func TestEqualGoesByValueAndNotByType(t *testing.T) {
	for _, row := range []struct {
		name, a, b string
		want       bool
	}{
		{"a tuple is a list", `{"$tuple": [1, 2]}`, `[1, 2]`, true},
		{"a list has an order", `[1, 2]`, `[2, 1]`, false},
		{"a set has none", `{"$set": [1, 2]}`, `[2, 1]`, true},
		{"a set is a map to true", `{"$set": ["a"]}`, `{"a": true}`, true},
		{"large integers are exact", `9007199254740993`, `9007199254740992`, false},
		{"floats agree to nine digits", `0.30000000000000004`, `0.3`, true},
		{"floats differ in the eighth", `0.30000001`, `0.3`, false},
		{"a whole float is an integer", `2.0`, `2`, true},
		{"NaN is itself", `{"$float": "NaN"}`, `{"$float": "NaN"}`, true},
		{"bytes are a list of small integers", `{"$bytes": "6869"}`, `[104, 105]`, true},
		{"a date is its instant", `{"$date": "2024-02-29"}`, `"2024-02-29T01:00:00+01:00"`, true},
		{"a member may have its type's prefix", `{"$enum": "Color.RED"}`, `{"$enum": "Color.ColorRed"}`, true},
		{"a member is its name", `{"$enum": "Color.DARK_RED"}`, `"darkRed"`, true},
		{"the keys of maps are exact", `{"max_n": 1}`, `{"maxN": 1}`, false},
		{"the fields of records are not", `{"max_n": 1}`, `{"$type": "T", "MaxN": 1}`, true},
		{"a private field is left out", `{"$type": "T", "n": 1, "_m": 2}`, `{"$type": "T", "N": 1, "M": 3}`, true},
		{"a missing key is an unset field", `{"n": 1}`, `{"$type": "T", "N": 1, "M": 0}`, true},
		{"a missing key is no set field", `{"n": 1}`, `{"$type": "T", "N": 1, "M": 2}`, false},
		{"null is not empty", `null`, `[]`, false},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := value.Equal(valuetest.Parse(row.a), valuetest.Parse(row.b)); got != row.want {
				t.Errorf("%s against %s gave %v", row.a, row.b, got)
			}
		})
	}
}

func TestMatcherNamesAFieldThatItSkips(t *testing.T) {
	original := valuetest.Parse(`{"$type": "T", "n": 1, "size": 2}`)
	other := valuetest.Parse(`{"$type": "T", "N": 1, "Count": 3}`)
	var m value.Matcher
	if !m.Equal(original, other) || len(m.Skipped) != 1 || !strings.HasPrefix(m.Skipped[0], "the field size") {
		t.Errorf("it skipped %q", m.Skipped)
	}
	renaming := value.Matcher{Fields: map[string]string{"size": "count"}}
	if renaming.Equal(original, other) {
		t.Error("the renamed field was not compared")
	}
}

func TestScannerReadsTheLiteralsOfSeveralLanguages(t *testing.T) {
	for source, want := range map[string]string{
		`(1, -2.5e3, None)`:           `{"$tuple": [1, -2500.0, null]}`,
		`(1)`:                         `1`,
		`(1,)`:                        `{"$tuple": [1]}`,
		`{'a': {1, 2}, b: True}`:      `{"a": {"$set": [1, 2]}, "b": true}`,
		`[][]int{{1}, {}}`:            `[[1], []]`,
		`map[string]int{}`:            `{}`,
		`Arrays.asList(0x10, 1_000L)`: `[16, 1000]`,
		`b"\x00"`:                     `{"$bytes": "00"}`,
		`r'\d'`:                       `"\\d"`,
		`'it\'s\u00a0'`:               `"it's\u00a0"`,
		"[1,\n ... 2]":                `[1, 2]`,
	} {
		scanner := value.Scanner{Rest: source}
		if v, ok := scanner.Literal(); !ok || string(v.JSON()) != want {
			t.Errorf("%s gave %s, %v", source, v.JSON(), ok)
		}
	}
	for _, source := range []string{`x`, `[1`, `"a`, "`${a}`", `{1, 2: 3}`} {
		scanner := value.Scanner{Rest: source}
		if v, ok := scanner.Literal(); ok {
			t.Errorf("%s gave %s", source, v)
		}
	}
}

func TestScannerGivesWellFormedValuesOrRefuses(t *testing.T) {
	t.Parallel()
	tokens := rapid.SliceOfN(rapid.SampledFrom([]string{
		"{", "}", "[", "]", "(", ")", ",", ":", "1", "'a'", "a", "a=", "None", "[]int{", "map[string]int{", "list(",
		`b"\xff"`, "{}", "{1}", "{a: 1}",
	}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := strings.Join(tokens.Draw(t, "tokens"), "")
			if v, ok := (&value.Scanner{Rest: text}).Literal(); ok {
				valuetest.CheckCodecs(t, v)
			}
			if args, named, ok := (&value.Scanner{Rest: text + ")"}).Arguments(); ok {
				valuetest.CheckCodecs(t, value.OfList(append(args, named)...))
			}
		}
	})
}

// Any kind on the wire, and any tag in a case, is put around contents that may not suit it.
func TestDecodersGiveWellFormedValuesOrRefuse(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		kind := valuetest.DrawKind(t)
		array := []any{kind, "61"}
		for range valuetest.DrawCount(t, 3) {
			array = append(array, valuetest.DrawValue(t, 1))
		}
		wire, err := json.Marshal(array)
		if err != nil {
			t.Fatal(err)
		}
		var received value.Value
		if json.Unmarshal(wire, &received) == nil && received.Contains(valuetest.IsMalformed) {
			t.Fatalf("malformed: %#v", received)
		}
		for _, tag := range []string{string(kind), "type"} {
			if v, err := value.Parse(fmt.Appendf(nil, `{"$%s": %s}`, tag, valuetest.DrawValue(t, 2))); err == nil {
				valuetest.CheckCodecs(t, v)
			}
		}
	})
}

func FuzzValues(f *testing.F) {
	f.Add(`{"a": (1, -2.5e3), 'b': [None, b"\x00"]}`)
	f.Add(`{1, 2}`)
	f.Add(`{"$float": "NaN"}`)
	f.Add(`["list", ["int", "1"]]`)
	f.Fuzz(func(t *testing.T, text string) {
		_ = json.Unmarshal([]byte(text), new(value.Value))
		_, _, _ = (&value.Scanner{Rest: text}).Arguments()
		var values []value.Value
		if v, ok := (&value.Scanner{Rest: text}).Literal(); ok {
			values = append(values, v)
		}
		if v, err := value.Parse([]byte(text)); err == nil {
			values = append(values, v)
		}
		if !utf8.ValidString(text) {
			return // JSON spells a replaced byte in two ways
		}
		// A witness's case must give the same input again.
		for _, v := range values {
			if again, err := value.Parse(v.JSON()); err != nil || !slices.Equal(again.JSON(), v.JSON()) {
				t.Fatalf("%s comes back as %s, %v", v.JSON(), again.JSON(), err)
			}
		}
	})
}
