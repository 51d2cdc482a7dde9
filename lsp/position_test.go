package lsp

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"
)

func TestB7ColumnsAreUTF16AndClamped(t *testing.T) {
	const text = "s := \"😀\"; x\r\nnext"
	for p, want := range map[protocol.Position]string{
		{Character: 11}: "x\r\nnext", {Character: 999}: "\r\nnext", {Character: 7}: "😀\"; x\r\nnext", {Line: 1, Character: 2}: "xt", {Line: 9}: "",
	} {
		if got := text[offsetOf(text, p):]; got != want {
			t.Errorf("%v is before %q", p, got)
		}
	}
}

var texts = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "😀", "\n", "\n", "\r\n", "b\rc"}), 0, 40).Draw(t, "pieces"), "")
})

func TestEditsLeadToTheText(t *testing.T) {
	for seed := range 500 {
		text, want := texts.Example(2*seed), texts.Example(2*seed+1)
		for _, e := range slices.Backward(textEdits(text, want)) {
			text = text[:offsetOf(text, e.Range.Start)] + e.NewText + text[offsetOf(text, e.Range.End):]
		}
		if text != want {
			t.Fatalf("seed %d: got %q, want %q", seed, text, want)
		}
	}
}
