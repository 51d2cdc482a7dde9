package value

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzValues(f *testing.F) {
	for _, text := range []string{`{"a": (1, -2.5e3), 'b': [None, b"\x00"]}`, `{1, 2}`, `{"$float": "NaN"}`, `["list", ["int", "1"]]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = json.Unmarshal([]byte(text), new(Value))
		_, _, _ = (&Scanner{Rest: text}).Arguments()
		literal, isLiteral := (&Scanner{Rest: text}).Literal()
		parsed, err := Parse([]byte(text))
		for v, ok := range map[*Value]bool{&literal: isLiteral, &parsed: err == nil} {
			if !ok || !utf8.ValidString(text) { // JSON spells a replaced byte in two ways
				continue
			}
			// A witness's case must give the same input again.
			if again, err := Parse(v.JSON()); err != nil || string(again.JSON()) != string(v.JSON()) {
				t.Fatalf("%s comes back as %s, %v", v.JSON(), again.JSON(), err)
			}
		}
	})
}
