package record

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestSpanWithoutOthers(t *testing.T) {
	for name, test := range map[string]struct{ others, want []Span }{
		"none":            {nil, []Span{{"a", 3, 9}}},
		"of another file": {[]Span{{"b", 1, 20}}, []Span{{"a", 3, 9}}},
		"all of it":       {[]Span{{"a", 1, 20}}, nil},
		"both ends":       {[]Span{{"a", 9, 12}, {"a", 1, 3}}, []Span{{"a", 4, 8}}},
		"nested":          {[]Span{{"a", 5, 7}, {"a", 6, 6}}, []Span{{"a", 3, 4}, {"a", 8, 9}}},
	} {
		if got := (Span{"a", 3, 9}).Without(test.others); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAListingIsMaskedInACopy(t *testing.T) {
	check := Check{Evidence: &Evidence{Listing: &Listing{
		Other: []Source{{Survivors: []Survivor{{Text: "hunter2"}}}},
		Functions: []ListedFunction{{
			FunctionResult: FunctionResult{Text: "hunter2"},
			Witnesses:      []string{"hunter2"},
			Accepted:       []AcceptedDifference{{Scope: "hunter2", Why: "hunter2"}},
		}},
	}}}
	count := func(c Check, text string) int {
		encoded, err := json.Marshal(c)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(encoded), text)
	}
	masked := check.Masked(strings.NewReplacer("hunter2", "MASKED").Replace)
	if count(masked, "hunter2") != 0 || count(masked, "MASKED") != 5 || count(check, "hunter2") != 5 {
		t.Errorf("masked: %+v\nbefore: %+v", masked.Evidence.Listing, check.Evidence.Listing)
	}
}
