package lsp

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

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

// The editor's text is UTF-16, and it makes each change by offsets of its own.
func TestChangesGiveTheEditorsText(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for seed := range 200 {
		random, text := rand.New(rand.NewPCG(uint64(seed), 0)), texts.Example(seed)
		d := &document{uri: "u", path: "/none", text: text, changed: make(chan struct{})}
		s, units := &server{documents: map[string]*document{d.path: d}}, utf16.Encode([]rune(text))
		var changes []any
		for step := range 10 {
			offsets, places, at := []int{0}, []protocol.Position{{}}, protocol.Position{}
			for i, u := range units {
				isCRLF := u == '\r' && i+1 < len(units) && units[i+1] == '\n'
				if at.Character++; u == '\n' || u == '\r' && !isCRLF {
					at = protocol.Position{Line: at.Line + 1}
				}
				if !isCRLF && (u < 0xd800 || u > 0xdbff) {
					offsets, places = append(offsets, i+1), append(places, at)
				}
			}
			i, j, typed := random.IntN(len(places)), random.IntN(len(places)), texts.Example(1000+10*seed+step)
			i, j = min(i, j), max(i, j)
			units = slices.Replace(units, offsets[i], offsets[j], utf16.Encode([]rune(typed))...)
			changes = append(changes, map[string]any{"range": protocol.Range{Start: places[i], End: places[j]}, "text": typed})
		}
		data, _ := json.Marshal(map[string]any{"textDocument": identifier{URI: "u"}, "contentChanges": changes})
		if _, err := notification((*server).didChange)(s, data); err != nil || d.text != string(utf16.Decode(units)) {
			t.Fatalf("seed %d: got %q, %v; want %q", seed, d.text, err, string(utf16.Decode(units)))
		}
		d.close()
	}
}

func FuzzPositions(f *testing.F) {
	f.Add("a\r\n😀b\rc", uint32(1), uint32(1))
	f.Fuzz(func(t *testing.T, text string, line, column uint32) {
		at := offsetOf(text, protocol.Position{Line: line, Character: column})
		if back := offsetOf(text, advance(protocol.Position{}, text[:at])); back != at {
			t.Fatalf("offset %d comes back as %d", at, back)
		}
	})
}
