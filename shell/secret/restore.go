package secret

import (
	"iter"
	"slices"
	"strings"
)

// An UnknownPlaceholderError reports a placeholder whose value is in none of the sources.
type UnknownPlaceholderError struct {
	Placeholder string
}

func (e *UnknownPlaceholderError) Error() string {
	if !isPlaceholder(e.Placeholder) {
		return e.Placeholder + " looks like a mistyped placeholder of a secret: write it exactly as it was shown"
	}
	return e.Placeholder + " stands for a secret value that is in none of the project's files"
}

// Restore puts the real values in place of the placeholders in text. It takes them
// only from sources, so that a value from a withheld file or from the environment
// cannot be written into the project. The first source that explains a placeholder
// decides, and no more sources are read than are needed.
//
// A placeholder that stands literally in a source is left as it is. One that no
// source explains gives an *UnknownPlaceholderError, and so does any other word that
// begins like a placeholder and that no source has: it would replace a real value.
func (m *Masker) Restore(text string, sources iter.Seq[string]) (string, error) {
	if !HasPlaceholder(text) {
		return text, nil
	}
	spans := findPlaceholders(text)
	mistyped := findLookalikes(text)
	missing := map[string]int{} // how often each unexplained placeholder occurs
	for _, s := range spans {
		missing[s.in(text)]++
	}

	values := map[string][]string{} // a value for each occurrence
	for source := range sources {
		for placeholder, originals := range m.explain(source, missing) {
			values[placeholder] = assign(placeholder, originals, missing[placeholder])
			delete(missing, placeholder)
		}
		if len(mistyped) > 0 {
			// Mask makes such a word itself, where a letter or digit follows a value.
			shown := findLookalikes(source + "\n" + m.Mask(source))
			mistyped = slices.DeleteFunc(mistyped, func(word string) bool { return slices.Contains(shown, word) })
		}
		if len(missing) == 0 && len(mistyped) == 0 {
			break
		}
	}
	if len(mistyped) > 0 {
		return "", &UnknownPlaceholderError{Placeholder: mistyped[0]}
	}
	for _, s := range spans {
		if missing[s.in(text)] > 0 {
			return "", &UnknownPlaceholderError{Placeholder: s.in(text)}
		}
	}

	return replaceSpans(text, spans, func(placeholder string) string {
		value := values[placeholder][0]
		values[placeholder] = values[placeholder][1:]
		return value
	}), nil
}

func isPlaceholder(word string) bool {
	return len(word) == placeholderLength && indexPlaceholder(word, 0) == 0
}

// findLookalikes returns the words that begin with Prefix, in any case, and are not placeholders.
func findLookalikes(text string) []string {
	var words []string
	for start := indexPrefix(text, 0); start < len(text); {
		from := start + len(Prefix)
		next := indexPrefix(text, from)
		word := text[start:skip(text, from, next-from, isAlphanumeric)]
		if !isPlaceholder(word) {
			words = append(words, word)
		}
		start = next
	}
	return words
}

// explain returns, for each wanted placeholder that source accounts for, what stands
// in source at each place where Mask shows that placeholder.
func (m *Masker) explain(source string, wanted map[string]int) map[string][]string {
	originals := map[string][]string{}
	for _, s := range mergeSpans(append(m.find(source), findPlaceholders(source)...)) {
		original := s.in(source)
		placeholder := original
		if !isPlaceholder(original) {
			placeholder = m.placeholder(original)
		}
		if wanted[placeholder] > 0 {
			originals[placeholder] = append(originals[placeholder], original)
		}
	}

	// A value may have been masked for a context that the source does not have.
	m.mu.RLock()
	defer m.mu.RUnlock()
	for placeholder := range wanted {
		value, isIssued := m.issued[placeholder]
		if isIssued && originals[placeholder] == nil && strings.Contains(source, value) {
			originals[placeholder] = []string{value}
		}
	}
	return originals
}

// assign chooses a value for each of count occurrences of a placeholder. There is a
// choice only if a source holds both a value and that value's placeholder. The
// occurrences are then paired in order if their numbers agree. Otherwise all get the
// real value, which must not be lost.
func assign(placeholder string, originals []string, count int) []string {
	if len(originals) == count {
		return originals
	}
	value := placeholder
	for _, original := range originals {
		if original != placeholder {
			value = original
		}
	}
	return slices.Repeat([]string{value}, count)
}
