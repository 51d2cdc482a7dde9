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
	return e.Placeholder + " stands for a secret value that is in none of the project's files"
}

// Restore puts the real values in place of the placeholders in text. It takes them
// only from sources, so that a value from a withheld file or from the environment
// cannot be written into the project. The first source that explains a placeholder
// decides, and no more sources are read than are needed.
//
// A placeholder that stands literally in a source is left as it is. One that no
// source explains gives an *UnknownPlaceholderError.
func (m *Masker) Restore(text string, sources iter.Seq[string]) (string, error) {
	spans := findPlaceholders(text)
	if len(spans) == 0 {
		return text, nil
	}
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
		if len(missing) == 0 {
			break
		}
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

// explain returns, for each wanted placeholder that source accounts for, what stands
// in source at each place where Mask shows that placeholder.
func (m *Masker) explain(source string, wanted map[string]int) map[string][]string {
	originals := map[string][]string{}
	for _, s := range mergeSpans(append(m.find(source), findPlaceholders(source)...)) {
		original := s.in(source)
		placeholder := original
		if !HasPlaceholder(original) {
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
