package secret

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

// Prefix begins every placeholder. Twelve lower-case hex digits follow it.
const Prefix = "VOUCH_SECRET_"

const (
	placeholderDigits = 12
	placeholderLength = len(Prefix) + placeholderDigits

	// maxRemembered bounds the bytes that a Masker keeps of the values that it
	// meets in text. Beyond it, new values are masked only where they are detected.
	maxRemembered = 16 << 20
	// maxStudied is the bound for Study. It leaves half of the room for the values that Mask meets.
	maxStudied = maxRemembered / 2
	// entryOverhead is roughly what a value costs to keep, apart from its text.
	entryOverhead = 256

	// maxRounds bounds how often Mask looks at its own result again.
	maxRounds = 4
)

// A Masker replaces secret values in text with placeholders, and puts them back.
// It is safe for concurrent use.
type Masker struct {
	key []byte

	mu         sync.RWMutex
	known      valueSet          // values that are masked wherever they stand
	pieces     pieceSet          // values whose parts are masked in a shortened string
	issued     map[string]string // the value of each placeholder that was handed out
	remembered int               // bytes counted against maxRemembered
}

// NewMasker returns a Masker whose placeholders are derived from key. The key
// must stay private: with it, a guess of a value can be tested against its placeholder.
func NewMasker(key []byte) *Masker {
	return &Masker{
		key:    slices.Clone(key),
		issued: map[string]string{},
		pieces: pieceSet{values: map[string]bool{}},
	}
}

// A span is the place of a secret value in a text. It never holds a line ending.
type span struct {
	start int
	end   int
	// distinctive says that the value is a secret without its context too.
	distinctive bool
}

func (s span) in(text string) string {
	return text[s.start:s.end]
}

// Mask returns text with a placeholder in place of each secret value. Lines and
// line endings stay as they are, and so do placeholders that text already holds.
func (m *Masker) Mask(text string) string {
	// A placeholder differs in length from its value, so it can bring another value
	// within reach of its context. Looking again keeps Mask idempotent.
	for range maxRounds {
		spans := m.find(text)
		if len(spans) == 0 {
			break
		}
		text = replaceSpans(text, spans, m.issue)
	}
	return text
}

// Study notes the secrets in an ordinary file, as Mask would, so that they are recognised in other text.
func (m *Masker) Study(text string) {
	for _, s := range detect(text) {
		m.remember(text, s, maxStudied)
	}
}

// find returns the secret values in text, in order and without overlaps.
func (m *Masker) find(text string) []span {
	spans := m.findInUTF8(text)
	if looksLikeUTF16(text) {
		inUTF16 := spansWithNULs(m.findInUTF8(withoutNULs(text)), text)
		spans = mergeSpans(append(spans, inUTF16...))
	}
	return spans
}

// findInUTF8 is find for text in UTF-8.
func (m *Masker) findInUTF8(text string) []span {
	if len(text) < minValueLength {
		return nil
	}
	placeholders := findPlaceholders(text)
	spans := slices.DeleteFunc(detect(text), func(s span) bool { return overlapsAny(placeholders, s) })
	for _, s := range spans {
		m.remember(text, s, maxRemembered)
	}
	spans = append(spans, m.findPieces(text, placeholders)...)

	m.mu.RLock()
	defer m.mu.RUnlock()
	// Known values are looked for between the placeholders.
	from := 0
	for _, placeholder := range placeholders {
		spans = m.known.appendMatches(spans, text, from, placeholder.start)
		from = placeholder.end
	}
	return mergeSpans(m.known.appendMatches(spans, text, from, len(text)))
}

// remember keeps a detected value, unless more than limit bytes are kept already. From now on a
// distinctive one is masked without its context, and a weaker one where its context was cut away.
func (m *Masker) remember(text string, s span, limit int) {
	value := s.in(text)
	if len(value) > maxTokenLength || HasPlaceholder(value) {
		return
	}
	if !s.distinctive && (!isChosenPassword(value) || repeatsUser(text, s)) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.remembered > limit {
		return
	}
	if !m.pieces.values[value] {
		m.pieces.add(value)
		m.remembered += len(value) + entryOverhead
	}
	if !s.distinctive || m.known.has(value) {
		return
	}
	for _, spelling := range spellings(value) {
		m.known.add(spelling)
		m.remembered += len(spelling) + entryOverhead
	}
}

// issue returns the placeholder of a value, and notes the value for Restore.
func (m *Masker) issue(value string) string {
	value = withoutNULs(value)
	placeholder := m.placeholder(value)
	m.mu.Lock()
	defer m.mu.Unlock()
	_, isNoted := m.issued[placeholder]
	if !isNoted && len(value) <= maxTokenLength && m.remembered <= maxRemembered {
		// Without a copy, the value would keep the whole text in memory.
		m.issued[placeholder] = strings.Clone(value)
		m.remembered += len(value) + entryOverhead
	}
	return placeholder
}

// placeholder returns Prefix and the start of the value's HMAC.
func (m *Masker) placeholder(value string) string {
	mac := hmac.New(sha256.New, m.key)
	mac.Write([]byte(withoutNULs(value)))
	return Prefix + hex.EncodeToString(mac.Sum(nil)[:placeholderDigits/2])
}

// HasPlaceholder reports whether text holds a placeholder, or what may be a mistyped one.
func HasPlaceholder(text string) bool {
	return indexPrefix(text, 0) < len(text)
}

// indexPrefix returns where Prefix next stands, in any case, or the length of text.
func indexPrefix(text string, from int) int {
	prefix := strings.ToLower(Prefix)
	for ; from < len(text); from++ {
		if toLower(text[from]) == prefix[0] && hasPrefixFold(text[from:], prefix) {
			break
		}
	}
	return from
}

// indexPlaceholder returns where the next well-formed placeholder begins, or -1.
func indexPlaceholder(text string, from int) int {
	for {
		offset := strings.Index(text[from:], Prefix)
		if offset < 0 {
			return -1
		}
		start := from + offset
		from = start + len(Prefix)
		if skip(text, from, placeholderDigits, isLowerHex) == start+placeholderLength {
			return start
		}
	}
}

// findPlaceholders returns the places of the well-formed placeholders in text, in order.
func findPlaceholders(text string) []span {
	var spans []span
	for at := indexPlaceholder(text, 0); at >= 0; at = indexPlaceholder(text, at+placeholderLength) {
		spans = append(spans, span{start: at, end: at + placeholderLength})
	}
	return spans
}

// overlapsAny reports whether s overlaps one of the sorted spans.
func overlapsAny(sorted []span, s span) bool {
	// The only one that can is the first that ends after s begins.
	next, _ := slices.BinarySearchFunc(sorted, s.start+1, func(other span, at int) int {
		return cmp.Compare(other.end, at)
	})
	return next < len(sorted) && sorted[next].start < s.end
}

// mergeSpans sorts spans, and joins those that overlap.
func mergeSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		last := len(merged) - 1
		if last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// replaceSpans replaces the text of each of the sorted spans, from first to last.
func replaceSpans(text string, spans []span, replace func(string) string) string {
	if len(spans) == 0 {
		return text
	}
	var result strings.Builder
	result.Grow(len(text))
	from := 0
	for _, s := range spans {
		result.WriteString(text[from:s.start])
		result.WriteString(replace(s.in(text)))
		from = s.end
	}
	result.WriteString(text[from:])
	return result.String()
}
