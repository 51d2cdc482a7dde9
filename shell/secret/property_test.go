package secret

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const learnedPassword = "hunter2" + "-prod"

func newLearnedMasker() *Masker {
	m := newMasker()
	m.LearnVariable("DB_PASSWORD", learnedPassword)
	return m
}

// fragment returns a secret in its context, or something that is easily taken for one.
func (g generator) fragment() string {
	key := armored(privateKeyWords, g.keyBody())
	key = key[g.IntN(3) : len(key)-g.IntN(3)]
	value := g.text(alphanumeric, 8+g.IntN(40))
	return g.pick(
		g.pick(g.tokens()...),
		fill(g.pick("postgres://app:§@db", "password = '§'", "API_KEY=§", "SECRET_KEY = (\n  '§')", "Bearer §"), value),
		wrapLines(g.pick("", "+", "  ", `"`), key, g.pick("\n", "\r\n", `\n`, "\\n\" +\n")),
		g.pick(learnedPassword, newMasker().placeholder(learnedPassword), Prefix+g.text(hexDigits, 12), Prefix),
		g.pick("token", "://", "é", "\x00\xff", "plain words", value, g.text(base64Digits, 64), g.text(hexDigits, 40)),
	)
}

func (g generator) document(separators ...string) string {
	var text strings.Builder
	for range 1 + g.IntN(10) {
		text.WriteString(g.fragment() + g.pick(separators...))
	}
	return text.String()
}

var withinLines = regexp.MustCompile(`[^\r\n]+`)

// checkInvariants checks what holds for any text.
func checkInvariants(t *testing.T, text string) {
	t.Helper()
	m := newLearnedMasker()
	masked := m.Mask(text)
	if again := m.Mask(masked); again != masked {
		t.Fatalf("Mask is not idempotent on %q:\n%q\n%q", text, masked, again)
	}
	if withinLines.ReplaceAllString(masked, "x") != withinLines.ReplaceAllString(text, "x") {
		t.Fatalf("the lines of %q have changed: %q", text, masked)
	}
	if strings.Contains(masked, " "+learnedPassword) {
		t.Fatalf("a learned value is left in %q", masked)
	}
	restored, err := m.Restore(masked, sources(text))
	if restored != text || err != nil {
		t.Fatalf("%q was masked as %q and restored as %q, %v", text, masked, restored, err)
	}
}

func TestMaskingThenRestoringGivesTheTextBack(t *testing.T) {
	for seed := range 1000 {
		checkInvariants(t, newGenerator(fmt.Sprint(seed)).document("", " ", "\n", "\r\n", "=", ":", `"`, "@", `\`))
	}
}

func TestAStreamMasksAsMaskDoesHoweverItsInputIsCut(t *testing.T) {
	for seed := range 1000 {
		g := newGenerator(fmt.Sprint(seed))
		text := g.document(" ", "\n", "\r\n", "\n\n")
		stream := newLearnedMasker().NewStream()
		maxChunk := 1 << g.IntN(10)
		var got strings.Builder
		for rest := text; rest != ""; {
			length := min(len(rest), 1+g.IntN(maxChunk))
			got.WriteString(stream.Next(rest[:length]))
			rest = rest[length:]
		}
		got.WriteString(stream.Flush())
		if want := newLearnedMasker().Mask(text); got.String() != want {
			t.Fatalf("seed %d: %q\n got %q\nwant %q", seed, text, got.String(), want)
		}
	}
}

func FuzzMask(f *testing.F) {
	g := newGenerator("fuzz")
	for range 40 {
		f.Add(g.fragment() + g.pick("", " ", "\n") + g.fragment())
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, text)

		m := newMasker()
		for _, name := range []string{".env", ".netrc", ".pgpass", "password.txt"} {
			m.Learn(name, []byte(text))
		}
		stream := m.NewStream()
		streamed := stream.Next(text[:len(text)/2]) + stream.Next(text[len(text)/2:]) + stream.Flush()
		for _, masked := range []string{streamed, m.Mask(text)} {
			if strings.Count(masked, "\n") != strings.Count(text, "\n") {
				t.Fatalf("the lines of %q have changed: %q", text, masked)
			}
		}
	})
}
