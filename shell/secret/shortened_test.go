package secret

import (
	"fmt"
	"strings"
	"testing"
)

// shorteners return a failure's message as a test runner prints it, given a string and two places in it.
var shorteners = map[string]func(s string, i, j int) string{
	"pytest":         func(s string, i, j int) string { return "E   assert '" + s[:i] + "..." + s[j:] + "' == 'x'" },
	"pytest's local": func(s string, i, j int) string { return "url        = '" + s[:i] + "..." + s[j:] + "'" },
	"pytest's summary": func(s string, i, j int) string {
		return "FAILED a.py::test_a - assert '" + s[:2] + "..." + s[i:j] + "..."
	},
	"unittest": func(s string, i, j int) string { return fmt.Sprintf("'%s[%d chars]%s' != 'x'", s[:i], j-i, s[j:]) },
	"chai":     func(s string, i, _ int) string { return "AssertionError: expected '" + s[:i] + "…' to equal 'x'" },
	"JUnit": func(s string, i, j int) string {
		return "expected:<..." + s[i:j] + "[x]> but was:<..." + s[i:j] + "[" + s[j:] + "]>"
	},
}

func TestNoRunnerShowsALongPieceOfAStudiedValue(t *testing.T) {
	const shownAtMost = 9
	for seed := range 300 {
		g := newGenerator(fmt.Sprint(seed))
		value := g.pick(g.tokens()[1], g.text(alphanumeric, 24), g.text(hexDigits, 32))
		whole := fill(g.pick("postgres://app:§@db/shop", "https://example.com/a?b=c&password=§"), value)
		i := 4 + g.IntN(len(whole)-10)
		j := i + 1 + g.IntN(len(whole)-i-2)
		for runner, shorten := range shorteners {
			m := newMasker()
			m.Study(`URL = "` + whole + `"`)
			message := shorten(whole, i, j)
			masked := m.Mask(message)
			for at := 0; at+shownAtMost < len(value); at++ {
				if strings.Contains(masked, value[at:at+shownAtMost+1]) {
					t.Fatalf("%s shows a piece of %s in %q", runner, value, masked)
				}
			}
			checkRestores(t, m, masked, message, message)
			checkMasks(t, m, masked)
		}
	}
}

func TestOnlyThePiecesOfAValueAreMaskedInAShortenedString(t *testing.T) {
	const token = "gh" + "p_Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4zQw7e"
	for text, pieces := range map[string][]string{
		"assert 'postgres://a...Zq8vLm2X@db/x' == 'sqlite://'":      {"Zq8vLm2X"},
		"assert 'postgres://a...r:hunter2@db/x' == 'sqlite://'":     {"hunter2"},
		"assert 'mysql://u:Zq8v...Lm2X@db/x' in 'a'":                {"Zq8v...Lm2X"},
		"assert 'u:Zq8v...ter2@db/x' in 'a'":                        {"Zq8v", "ter2"},
		"assert '" + token[:12] + "..." + token[27:] + "' == 'x'":   {token[:12], token[27:]},
		"E     - " + token[30:] + "y\nE     ?           ^":          {token[30:]},
		"expected:<ghp_[other]> but was:<ghp_[" + token[4:] + "]>":  {"ghp_", token[4:]},
		"AssertionError: expected 'correct-horse-bat…' to be empty": {"correct-horse-bat"},
		"'post[27 chars]battery@db' != 'the horse-b is not secret'": {"battery"},
		"assert 'postgres://s...op_app@db' == 'shop_app'":           nil,
		"hunter2, Zq8vLm2X and " + token[10:] + " are far from it":  nil,
	} {
		m := newMasker()
		m.Study(fill("postgres://a:§@db", "Zq8vLm2X") + fill(" redis://:§@cache ", "hunter2") + token)
		m.Study(fill("postgres://§:§@db", "shop_app") + fill(" postgres://a:§@db", "postgres"))
		m.LearnVariable("PASSWORD", "correct-horse-battery")
		checkMasks(t, m, text, pieces...)
	}
}

func TestCodeAndProseAreNotTakenForShortenedStrings(t *testing.T) {
	for _, text := range []string{
		"func sum(values ...float64)", "append(sha256sum, x509v3[:]...)", "go test ./...", "<Button {...props} />",
		"const all = [...first, ...second]", `print("Loading...")`, "Saving…", "def f(x): ...", "wait...what",
		"git diff main...HEAD", "https://example.com/compare/v1.2.0...v1.3.0", "for i in 1...1000", `key = "sk-..."`,
		"at most [80 or 100 chars]", "E     - expected text", "assert callable(f), ...", Prefix + "... stands for",
	} {
		if IsShortened(text) {
			t.Errorf("%q is taken for a shortened string", text)
		}
	}
}

func TestStudyingLeavesRoomForTheValuesThatAreShown(t *testing.T) {
	g := newGenerator("room")
	m := newMasker()
	var vectors strings.Builder
	for range maxRemembered / entryOverhead {
		vectors.WriteString("API_KEY=" + g.text(alphanumeric, 32) + "\n")
	}
	m.Study(vectors.String())
	value := g.text(alphanumeric, 32)
	m.Mask("API_KEY=" + value)
	checkMasks(t, m, "got "+value, value)
}
