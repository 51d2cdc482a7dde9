package secret

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// minValueLength is the length of the shortest value that is masked without context.
	minValueLength = 6
	// minEmbeddedLength is that of the shortest one that is masked inside a longer word.
	minEmbeddedLength = 10

	filterBits  = 22 // the width of a hash
	filterWords = (1 << filterBits) / 64
)

// A valueSet finds any of its values in a text, at a cost that hardly depends on
// their number. The values are in a radix tree. A bitmap of the hashes of their
// first bytes says at which few positions the tree is worth a look.
type valueSet struct {
	filter *[filterWords]uint64 // nil until there is a value
	root   node
}

// A node is a node of a radix tree.
type node struct {
	label    string // the bytes between the parent and this node
	isValue  bool
	initials []byte // the first byte of each child's label
	children []*node
}

// filterIndex hashes the minValueLength bytes that were shifted into window last.
func filterIndex(window uint64) uint64 {
	const multiplier = 0x9e3779b97f4a7c15 // Fibonacci hashing: the top bits of the product are the hash
	lastBytes := window << (64 - 8*minValueLength)
	return (lastBytes * multiplier) >> (64 - filterBits)
}

func (v *valueSet) add(value string) {
	if len(value) < minValueLength {
		return
	}
	if v.filter == nil {
		v.filter = new([filterWords]uint64)
	}
	var window uint64
	for i := range minValueLength {
		window = window<<8 | uint64(value[i])
	}
	index := filterIndex(window)
	v.filter[index/64] |= 1 << (index % 64)
	v.root.insert(strings.Clone(value))
}

func (v *valueSet) has(value string) bool {
	return v.root.longestPrefix(value) == len(value)
}

// appendMatches appends the places of values in text[from:to] to spans.
func (v *valueSet) appendMatches(spans []span, text string, from, to int) []span {
	filter := v.filter
	if filter == nil {
		return spans
	}
	var window uint64
	for i := from; i < to; i++ {
		window = window<<8 | uint64(text[i])
		index := filterIndex(window)
		if filter[index/64]&(1<<(index%64)) == 0 {
			continue
		}
		start := i + 1 - minValueLength
		if start < from {
			continue
		}
		length := v.root.longestPrefix(text[start:to])
		end := start + length
		if length == 0 {
			continue
		}
		if length >= minEmbeddedLength || standsAlone(text, start, end) {
			spans = append(spans, span{start: start, end: end})
			from = end
			i = end - 1
		}
	}
	return spans
}

// standsAlone reports whether text[start:end] is not a part of a longer word.
func standsAlone(text string, start, end int) bool {
	// MySQL's clients take a password with no space after the flag.
	begins := beginsWord(text, start) || strings.HasSuffix(text[:start], "-p")
	return begins && !isAlphanumeric(byteAt(text, end))
}

func (n *node) child(initial byte) *node {
	index := slices.Index(n.initials, initial)
	if index < 0 {
		return nil
	}
	return n.children[index]
}

func (n *node) addChild(child *node) {
	n.initials = append(n.initials, child.label[0])
	n.children = append(n.children, child)
}

func (n *node) insert(value string) {
	for value != "" {
		child := n.child(value[0])
		if child == nil {
			n.addChild(&node{label: value, isValue: true})
			return
		}
		shared := 1
		for shared < min(len(value), len(child.label)) && value[shared] == child.label[shared] {
			shared++
		}
		if shared < len(child.label) {
			// Split the child where the value leaves its label.
			lower := *child
			lower.label = child.label[shared:]
			*child = node{label: child.label[:shared]}
			child.addChild(&lower)
		}
		n = child
		value = value[shared:]
	}
	n.isValue = true
}

// longestPrefix returns the length of the longest value that text begins with, or 0.
func (n *node) longestPrefix(text string) int {
	longest := 0
	for at := 0; at < len(text); {
		n = n.child(text[at])
		if n == nil || !strings.HasPrefix(text[at:], n.label) {
			break
		}
		at += len(n.label)
		if n.isValue {
			longest = at
		}
	}
	return longest
}

// spellings returns a value as it is, and as common JSON and URL encoders write it.
func spellings(value string) []string {
	if all(value, isURLSafe) {
		return []string{value}
	}
	quoted, _ := json.Marshal(value) // A string always encodes.
	escaped := strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`)
	query := url.QueryEscape(value)
	component := strings.ReplaceAll(query, "+", "%20")
	result := []string{
		value,
		escaped,
		string(quoted[1 : len(quoted)-1]),      // Go escapes <, > and &.
		escapeNonASCII(escaped),                // Python's json.dumps
		strings.ReplaceAll(escaped, "/", `\/`), // PHP's json_encode
		query,
		component,
		strings.ReplaceAll(component, "%2F", "/"), // Python's urllib.parse.quote
		unescapeOnly(component, "!'()*"),          // JavaScript's encodeURIComponent
		url.User(value).String(),
	}
	slices.Sort(result)
	return slices.Compact(result)
}

func escapeNonASCII(text string) string {
	var result strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			result.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&result, `\u%04x`, unit)
		}
	}
	return result.String()
}

// unescapeOnly undoes the percent-encoding of these characters.
func unescapeOnly(escaped, characters string) string {
	for character := range strings.SplitSeq(characters, "") {
		escaped = strings.ReplaceAll(escaped, url.QueryEscape(character), character)
	}
	return escaped
}
