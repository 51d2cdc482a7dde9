package secret

// Everything that looks like a credential is put together at run time, so that
// the repository holds nothing that a secret scanner would report.

import (
	"crypto/sha256"
	"encoding/base64"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	digits       = "0123456789"
	hexDigits    = digits + "abcdef"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	alphanumeric = digits + capitals + lowerCase
	urlSafe      = alphanumeric + "-_"
	base64Digits = alphanumeric + "+/"
)

// A generator makes random values, the same ones for the same seed.
type generator struct{ *rand.Rand }

func newGenerator(seed string) generator {
	return generator{rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))}
}

func (g generator) text(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(text)
}

func (g generator) pick(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

// tokens returns a token of each of the best-known formats.
func (g generator) tokens() []string {
	return []string{
		"AK" + "IA" + g.text(capitals+"234567", 16),
		"gh" + "p_" + g.text(alphanumeric, 36),
		"github" + "_pat_" + g.text(alphanumeric, 22) + "_" + g.text(alphanumeric, 59),
		"gl" + "pat-" + g.text(urlSafe, 20),
		"xo" + "xb-" + g.text(digits, 12) + "-" + g.text(digits, 13) + "-" + g.text(alphanumeric, 24),
		"sk" + "_live_" + g.text(alphanumeric, 24),
		"wh" + "sec_" + g.text(alphanumeric, 32),
		"sk" + "-proj-" + g.text(urlSafe, 156),
		"sk" + "-" + g.text(alphanumeric, 48),
		"sk" + "-ant-api03-" + g.text(urlSafe, 93) + "AA",
		"AI" + "za" + g.text(urlSafe, 35),
		"GOC" + "SPX-" + g.text(urlSafe, 28),
		"np" + "m_" + g.text(alphanumeric, 36),
		"py" + "pi-AgEIcHlwaS5vcmc" + g.text(urlSafe, 150),
		"h" + "f_" + g.text(lowerCase+capitals, 34),
		"S" + "G." + g.text(urlSafe, 22) + "." + g.text(urlSafe, 43),
		"S" + "K" + g.text(hexDigits, 32),
		"do" + "p_v1_" + g.text(hexDigits, 64),
		"sh" + "pat_" + g.text(hexDigits, 32),
		"hv" + "s." + g.text(alphanumeric, 95),
		"lin" + "_api_" + g.text(alphanumeric, 40),
		"https://hooks." + "slack.com/services/T" + g.text(capitals, 9) + "/B" + g.text(capitals, 9) + "/" +
			g.text(alphanumeric, 24),
		encodeURL(`{"alg":"HS256"}`) + "." + encodeURL(`{"sub":"`+g.text(digits, 9)+`"}`) + "." + g.text(urlSafe, 43),
	}
}

// keyBody returns the lines of base64 of a made-up key. The last is short.
func (g generator) keyBody() []string {
	var lines []string
	for range 5 {
		lines = append(lines, g.text(base64Digits, 64))
	}
	return append(lines, g.text(base64Digits, 6)+"==")
}

// armored puts the header and the footer of PEM around a body.
func armored(label string, body []string) []string {
	return slices.Concat([]string{"-----BEGIN " + label + "-----"}, body, []string{"-----END " + label + "-----"})
}

// wrapLines puts each line between a prefix and a suffix.
func wrapLines(prefix string, lines []string, suffix string) string {
	return prefix + strings.Join(lines, suffix+prefix) + suffix
}

func encode(text string) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func encodeURL(text string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(text))
}

func newMasker() *Masker {
	return NewMasker([]byte("a key for tests"))
}

func sources(texts ...string) iter.Seq[string] {
	return slices.Values(texts)
}

// checkMasks checks that m masks the given values in text, and nothing else.
func checkMasks(t *testing.T, m *Masker, text string, values ...string) {
	t.Helper()
	want := text
	for _, value := range values {
		if !strings.Contains(want, value) {
			t.Fatalf("%q is not in %q", value, want)
		}
		want = strings.ReplaceAll(want, value, m.placeholder(value))
	}
	if got := m.Mask(text); got != want {
		t.Errorf("Mask(%q)\n got %q\nwant %q", text, got, want)
	}
}
