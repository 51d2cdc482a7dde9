package secret

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAStreamReleasesEachFinishedLineAtOnce(t *testing.T) {
	stream := newMasker().NewStream()
	key := wrapLines("", armored(privateKeyWords, newGenerator("release").keyBody()), "\n")
	for _, step := range []struct{ chunk, want string }{
		{"one\ntw", "one\n"},
		{"o", ""},
		{"\n10%\r20", "two\n10%\r"},
		{"%\n", "20%\n"},
		{key, newMasker().Mask(key)},
	} {
		if got := stream.Next(step.chunk); got != step.want {
			t.Errorf("Next(%q) = %q, want %q", step.chunk, got, step.want)
		}
	}
}

func TestAStreamHoldsBackABoundedAmountAndSplitsNoSecret(t *testing.T) {
	g := newGenerator("bounded")
	var endless, data strings.Builder
	for endless.Len() < 8*maxPending {
		endless.WriteString("é€ " + g.pick(g.tokens()...) + " password='" + g.text(alphanumeric, 30) + "' ")
		data.WriteString(g.text(base64Digits, 76) + "\n")
	}
	for _, text := range []string{endless.String(), data.String(), strings.Repeat("€", maxPending)} {
		stream := newMasker().NewStream()
		var got strings.Builder
		for rest := text; rest != ""; {
			length := min(len(rest), g.IntN(9000))
			output := stream.Next(rest[:length])
			if len(stream.pending) > maxPending || !utf8.ValidString(output) {
				t.Fatalf("%d bytes are held back, or a character was split", len(stream.pending))
			}
			got.WriteString(output)
			rest = rest[length:]
		}
		if got.String()+stream.Flush() != newMasker().Mask(text) {
			t.Errorf("the stream differs from Mask on %.40q", text)
		}
	}
}
