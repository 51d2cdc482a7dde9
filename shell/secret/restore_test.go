package secret

import (
	"errors"
	"strings"
	"testing"
)

func checkRestores(t *testing.T, m *Masker, text, want string, from ...string) {
	t.Helper()
	got, err := m.Restore(text, sources(from...))
	if got != want || err != nil {
		t.Errorf("Restore(%q) = %q, %v; want %q", text, got, err, want)
	}
}

func TestAnEditAroundAPlaceholderKeepsTheValue(t *testing.T) {
	token := newGenerator("edit").tokens()[1]
	edited := fill("a: §\nb: §§_0\n", newMasker().Mask(token))
	// A new Masker stands for a process that resumes the run.
	checkRestores(t, newMasker(), edited, fill("a: §\nb: §§_0\n", token), "nothing", "old = "+token)
}

func TestAValueThatWasMaskedEarlierNeedsNoContextInItsSource(t *testing.T) {
	m := newMasker()
	address := fill("mysql://app:§@db", "tiger")
	checkRestores(t, m, m.Mask(address), address, `PARTS = ["app", "tiger"]`)
}

func TestAValueFromOutsideTheSourcesIsNotRestored(t *testing.T) {
	m := newMasker()
	m.Learn(".env", []byte("DB_PASSWORD="+"hunter2-prod"))
	for _, placeholder := range []string{m.Mask("hunter2-prod"), Prefix + "0123456789ab"} {
		_, err := m.Restore("print('"+placeholder+"')", sources("print('hello')"))
		var unknown *UnknownPlaceholderError
		if !errors.As(err, &unknown) || unknown.Placeholder != placeholder {
			t.Errorf("got %v, want an error that names %s", err, placeholder)
		}
	}
}

func TestAPlaceholderThatStandsInASourceIsLeft(t *testing.T) {
	m := newMasker()
	token := newGenerator("literal").tokens()[1]
	placeholder := m.Mask(token)
	checkRestores(t, m, "x "+placeholder, "x "+placeholder, "see "+placeholder, token)

	both := placeholder + " stands for " + token
	checkRestores(t, m, m.Mask(both), both, both)
	checkRestores(t, m, placeholder, token, both)
}

func TestRestoreReadsNoMoreSourcesThanItNeeds(t *testing.T) {
	m := newMasker()
	token := newGenerator("lazy").tokens()[1]
	for text, want := range map[string]int{"no placeholder": 0, m.Mask(token): 2} {
		read := 0
		_, err := m.Restore(text, func(yield func(string) bool) {
			for _, source := range []string{"first", token, "last"} {
				read++
				if !yield(source) {
					return
				}
			}
		})
		if read != want || err != nil {
			t.Errorf("Restore(%q) read %d sources, %v; want %d", text, read, err, want)
		}
	}
}

func TestAMistypedPlaceholderIsRefusedUnlessASourceHasIt(t *testing.T) {
	m := newMasker()
	token := newGenerator("mistyped").tokens()[1]
	placeholder := m.Mask(token)
	for _, word := range []string{
		placeholder[:placeholderLength-1], placeholder + "0", strings.ToLower(placeholder),
		strings.ToUpper(placeholder), Prefix + "g" + placeholder[len(Prefix)+1:], Prefix + "TOKEN", Prefix,
	} {
		text := "key = '" + word + "'"
		_, err := m.Restore(text, sources(token, "see "+Prefix+"TOKENS"))
		var unknown *UnknownPlaceholderError
		if !HasPlaceholder(text) || !errors.As(err, &unknown) || unknown.Placeholder != word {
			t.Errorf("got %v, want an error that names %s", err, word)
		}
		checkRestores(t, m, text, text, "nothing", `const name = "`+word+`"`)
	}
}

func TestAValueThatADigitFollowsInItsSourceIsRestored(t *testing.T) {
	m := newLearnedMasker()
	source := "key = " + learnedPassword + "0"
	checkRestores(t, m, m.Mask(source)+"\n", source+"\n", source)
}
