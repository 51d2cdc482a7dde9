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

func TestColumnsCountUTF16UnitsAndAreClamped(t *testing.T) {
	const text = "s := \"😀\"; x\r\nnext"
	for name, c := range map[string]struct {
		position protocol.Position
		wantRest string
	}{
		"after a surrogate pair":   {protocol.Position{Character: 11}, "x\r\nnext"},
		"inside a surrogate pair":  {protocol.Position{Character: 7}, "😀\"; x\r\nnext"},
		"past the end of the line": {protocol.Position{Character: 999}, "\r\nnext"},
		"after CRLF":               {protocol.Position{Line: 1, Character: 2}, "xt"},
		"past the last line":       {protocol.Position{Line: 9}, ""},
	} {
		if got := text[offsetOf(text, c.position):]; got != c.wantRest {
			t.Errorf("%s: %v is before %q, want %q", name, c.position, got, c.wantRest)
		}
	}
}

// texts generates texts with characters of each width and each kind of line ending.
var texts = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"a", "é", "😀", "\n", "\n", "\r\n", "b\rc"})
	return strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "pieces"), "")
})

func TestTextEditsTurnOneTextIntoTheOther(t *testing.T) {
	for seed := range 500 {
		text := texts.Example(2 * seed)
		want := texts.Example(2*seed + 1)
		for _, e := range slices.Backward(textEdits(text, want)) {
			text = text[:offsetOf(text, e.Range.Start)] + e.NewText + text[offsetOf(text, e.Range.End):]
		}
		if text != want {
			t.Fatalf("seed %d: got %q, want %q", seed, text, want)
		}
	}
}

// A cursorStop is a place where an editor's cursor can be.
type cursorStop struct {
	offset   int // in UTF-16 units
	position protocol.Position
}

// cursorStops returns them all, in order. There is none inside CRLF or inside a surrogate pair.
func cursorStops(units []uint16) []cursorStop {
	stops := []cursorStop{{}}
	var at protocol.Position
	for i, unit := range units {
		startsCRLF := unit == '\r' && i+1 < len(units) && units[i+1] == '\n'
		startsSurrogatePair := 0xd800 <= unit && unit <= 0xdbff
		endsLine := unit == '\n' || (unit == '\r' && !startsCRLF)
		if endsLine {
			at = protocol.Position{Line: at.Line + 1}
		} else {
			at.Character++
		}
		if !startsCRLF && !startsSurrogatePair {
			stops = append(stops, cursorStop{i + 1, at})
		}
	}
	return stops
}

// The editor's text is UTF-16, and it makes each change by offsets of its own.
func TestDidChangeKeepsTheDocumentEqualToTheEditorsText(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		text := texts.Example(seed)
		d := &document{uri: "u", path: "/none", text: text, changed: make(chan struct{})}
		s := &server{documents: map[string]*document{d.path: d}}

		units := utf16.Encode([]rune(text))
		var changes []any
		for step := range 10 {
			stops := cursorStops(units)
			i := random.IntN(len(stops))
			j := random.IntN(len(stops))
			start, end := stops[min(i, j)], stops[max(i, j)]
			typed := texts.Example(1000 + 10*seed + step)
			units = slices.Replace(units, start.offset, end.offset, utf16.Encode([]rune(typed))...)
			replaced := protocol.Range{Start: start.position, End: end.position}
			changes = append(changes, map[string]any{"range": replaced, "text": typed})
		}

		params, _ := json.Marshal(map[string]any{"textDocument": identifier{URI: "u"}, "contentChanges": changes})
		if _, err := notification((*server).didChange)(s, params); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if want := string(utf16.Decode(units)); d.text != want {
			t.Fatalf("seed %d: got %q, want %q", seed, d.text, want)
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
