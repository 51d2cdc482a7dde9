package tools

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vouch/approvals"
)

// spliceKeepsTheRest edits a line in the middle of any bytes.
func spliceKeepsTheRest(t *testing.T, before, after, ending string) {
	before, after = before+"\n\t", ending+after
	for old, lines := range map[string]string{"<old>\n\t<more>": "<new>\n\t<lines>", "  <old>\n  <more>": "  <new>\n  <lines>"} {
		got, err := replace(before+"<old>"+ending+"\t<more>"+after, old, lines)
		if want := before + "<new>" + ending + "\t<lines>" + after; got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestBytesOutsideAnEditNeverChange(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "\xe9", "😀", "\n", "\r\n", "\r", "\t", " ", approvals.BOM, "\f", "\u2028"}), 0, 30)
	for seed := range 300 {
		spliceKeepsTheRest(t, strings.Join(pieces.Example(2*seed), ""), strings.Join(pieces.Example(2*seed+1), ""), []string{"\n", "\r\n"}[seed%2])
	}
}

func FuzzReplace(f *testing.F) {
	f.Add("\uFEFFa\r\n\tb\n", "  b", "c\n")
	f.Fuzz(func(t *testing.T, text, old, new string) {
		_, _ = replace(text, old, new)
		if !strings.Contains(text+old, "<old>") {
			spliceKeepsTheRest(t, text, old, "\r\n")
		}
	})
}
