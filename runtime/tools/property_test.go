package tools

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vouch/approvals"
)

// spliceKeepsTheRest edits a line in the middle of any bytes.
func spliceKeepsTheRest(t *testing.T, before, after, ending string) {
	before += "\n\t"
	after = ending + after
	edits := map[string]string{"<old>\n\t<more>": "<new>\n\t<lines>", "  <old>\n  <more>": "  <new>\n  <lines>"}
	for old, lines := range edits {
		got, err := replace(before+"<old>"+ending+"\t<more>"+after, old, lines)
		if want := before + "<new>" + ending + "\t<lines>" + after; got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestBytesOutsideAnEditNeverChange(t *testing.T) {
	awkward := []string{"a", "\xe9", "😀", "\n", "\r\n", "\r", "\t", " ", approvals.BOM, "\f", "\u2028"}
	pieces := rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 30)
	endings := []string{"\n", "\r\n"}
	for seed := range 300 {
		before := strings.Join(pieces.Example(2*seed), "")
		after := strings.Join(pieces.Example(2*seed+1), "")
		spliceKeepsTheRest(t, before, after, endings[seed%2])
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
