package gen

// This file makes UUIDs, paths, URLs, regular expressions, and the other values that are given by their text.
// Each change leaves a value that every language's library takes as it is.

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// textualSamples holds everyday values of each kind, and then those on which libraries part.
var textualSamples = map[value.Kind][]string{
	value.UUID: {
		"123e4567-e89b-42d3-a456-426614174000", "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
		"f47ac10b-58cc-4372-a567-0e02b2c3d479", "00000000-0000-0000-0000-000000000000",
		"018f4c2a-7b3e-7cde-8f01-00000000002a", "ffffffff-ffff-ffff-ffff-ffffffffffff",
		"80000000-0000-4000-8000-000000000001", "7fffffff-ffff-4fff-bfff-fffffffffffe",
	},
	value.Path: {
		"/usr/lib/a.txt", "docs/b.tar.gz", "notes", "/var/log/app/x.LOG", "a/b/c.go",
		"/", ".", "..", "../a", "a/../b", ".profile", "a/.hidden", "a b/é.txt", "/usr/libexec/a",
	},
	value.URL: {
		"https://example.com/a/b?x=1&y=2#top", "http://example.org:8080/", "https://www.example.com/a",
		"https://example.com/search?q=a+b", "http://example.com/a/",
		"https://user@example.org/", "https://example.com/a%20b/%C3%A9?q=%26", "https://example.com/?b=2&a=1&a=3",
		"https://example.com/?a=&b", "https://example.com/a//b", "ftp://example.com/a.txt",
	},
	value.Regex: {`[a-z]+`, `[0-9]+`, `^a`, `o`, `(l+)(o|e)`, `(?i)hello`, `a|b`, `[, ]+`, `x*`, `d$`},
}

var (
	// plainWord matches what can stand in any part of a path, a URL or a regular expression.
	plainWord = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*`)
	// plainName also allows the marks of a file's or a host's name.
	plainName = regexp.MustCompile(`[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*`)

	hazardSegments = []string{"a b", "é", ".hidden", "..", "a.tar.gz", "A.TXT", "a.", "index.html"}
	hazardHosts    = []string{
		"localhost", "192.168.1.20", "[::1]", "example.com.", "notexample.com", "a.b.example.co.uk",
	}
	hazardPorts = []int{80, 443, 8080, 0, 1, 65535}
	// hazardEscapes go into a URL's path or query.
	hazardEscapes = []string{
		"%20", "+", "%2F", "%2f", "%26", "%3D", "%25", "%C3%A9", "%41", "~", ":", "@", ",", ";", "*",
	}
)

// textual returns a UUID, path, URL or regular expression with one change. The peer is another value of the input.
func (m *mutator) textual(v, peer value.Value) value.Value {
	const hexDigits = "0123456789abcdef"
	switch {
	case v.Text == "", m.chance(chanceOtherText):
		v.Text = pick(m, textualSamples[v.Kind])
	case v.Is(value.UUID):
		if i := m.IntN(len(v.Text)); v.Text[i] != '-' {
			v.Text = v.Text[:i] + string(hexDigits[m.IntN(len(hexDigits))]) + v.Text[i+1:]
		}
	case v.Is(value.Regex):
		v.Text = m.regex(v.Text, peer)
	case v.Is(value.Path):
		v.Text = m.path(v.Text, peer)
	default:
		v.Text = m.url(v.Text, peer)
	}
	return v
}

// partOf returns a match of a pattern in a peer's text or in one of the code's strings, or else a letter.
func (m *mutator) partOf(pattern *regexp.Regexp, peer value.Value) string {
	text := peer.Text
	if words := m.materials.Strings; len(words) > 0 && (text == "" || m.chance(chanceConstantPiece)) {
		text = pick(m, words)
	}
	if parts := pattern.FindAllString(text, -1); parts != nil {
		return pick(m, parts)
	}
	return string(lowerCase[m.IntN(len(lowerCase))])
}

// regex returns one that is likely to match a part of the peer, or one that is built on the old one.
func (m *mutator) regex(old string, peer value.Value) string {
	word := m.partOf(plainWord, peer)
	choices := []string{word, word, "^" + word, word + "$", "(?i)" + word, "(" + word + ")", word + "|" + word + "s"}
	// Flags must come first, and libraries differ in which alternative they take if one can be empty.
	if !strings.ContainsAny(old, "?*") && len(old) < maxConstantLength {
		choices = append(choices, "("+old+")", old+"|"+word)
	}
	return pick(m, choices)
}

// segments adds, drops or changes one of the parts of a path.
func (m *mutator) segments(parts []string, with string) []string {
	i := m.IntN(len(parts) + 1)
	if i == len(parts) {
		return append(parts, with)
	}
	stem := strings.TrimSuffix(parts[i], path.Ext(parts[i]))
	return slices.Replace(parts, i, i+1, pick(m, [][]string{
		nil, {with}, {with, parts[i]}, {parts[i] + with}, {stem + "." + with}, {m.recased(parts[i])},
	})...)
}

// path returns a path without empty parts or dots, which some types remove. It may be near to a peer's.
func (m *mutator) path(old string, peer value.Value) string {
	if peer.Is(value.Path) && m.chance(chanceLikePeer) {
		old = peer.Text
	}
	isDropped := func(part string) bool { return part == "" || part == "." }
	with := pick(m, []string{m.partOf(plainName, peer), m.partOf(plainName, peer), pick(m, hazardSegments)})
	parts := slices.DeleteFunc(m.segments(strings.Split(old, "/"), with), isDropped)
	text := strings.Join(parts, "/")
	if path.IsAbs(old) != m.chance(chanceOtherRoot) {
		return "/" + text
	}
	return cmp.Or(text, ".")
}

// url changes one part of a URL, or of a peer's.
func (m *mutator) url(old string, peer value.Value) string {
	if peer.Is(value.URL) && m.chance(chanceLikePeer) {
		old = peer.Text
	}
	u, err := url.Parse(old)
	if err != nil || u.Host == "" {
		return old
	}
	word := m.partOf(plainWord, peer)
	piece := pick(m, []string{word, word, m.partOf(plainName, peer), word + pick(m, hazardEscapes) + "a"})
	edits := [...]func(){
		func() { u.Scheme = strings.ToLower(pick(m, []string{word, word, "http", "https"})) },
		func() { u.Host = m.host(u, peer) },
		func() { u.Host = m.host(u, peer) },
		func() { u.Host = withoutPort(u) + pick(m, []string{"", m.port(peer), m.port(peer)}) },
		func() { m.changePath(u, piece) },
		func() { m.changePath(u, pick(m, []string{piece, ""})) },
		func() { u.RawQuery = m.query(u.RawQuery, word, piece) },
		func() { u.Fragment = pick(m, []string{"", word}) },
		func() { u.User = pick(m, []*url.Userinfo{nil, url.User(word), url.UserPassword(word, "pw")}) },
	}
	pick(m, edits[:])()
	return u.String()
}

func withoutPort(u *url.URL) string {
	return strings.TrimSuffix(u.Host, ":"+u.Port())
}

func (m *mutator) port(peer value.Value) string {
	const ports = 1 << 16
	n := pick(m, []int{pick(m, hazardPorts), int(m.constant()), int(peer.Number())})
	return ":" + strconv.Itoa(max(0, n%ports))
}

// host returns another host, with the same port.
func (m *mutator) host(u *url.URL, peer value.Value) string {
	old := withoutPort(u)
	word := m.partOf(plainWord, peer)
	choices := []string{pick(m, hazardHosts), word + ".org"}
	if plainWord.MatchString(old) {
		_, parent, _ := strings.Cut(old, ".")
		choices = append(choices, m.recased(old), m.recased(old), word+"."+old, word+old, cmp.Or(parent, old))
	}
	return pick(m, choices) + strings.TrimPrefix(u.Host, old)
}

func (m *mutator) changePath(u *url.URL, with string) {
	parts := m.segments(strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/"), with)
	escaped := strings.Join(append([]string{""}, parts...), "/")
	if plain, err := url.PathUnescape(escaped); err == nil {
		u.Path = plain
		u.RawPath = escaped
	}
}

// query adds, drops or repeats a pair.
func (m *mutator) query(old, key, text string) string {
	pairs := strings.FieldsFunc(old, func(r rune) bool { return r == '&' })
	i := m.IntN(len(pairs) + 1)
	if i < len(pairs) && m.chance(chanceKnownKey) {
		key, _, _ = strings.Cut(pairs[i], "=")
	}
	end := min(len(pairs), i+m.IntN(2))
	with := pick(m, [][]string{nil, {key + "=" + text}, {key + "=" + text}, {key + "="}, {key}})
	return strings.Join(slices.Replace(pairs, i, end, with...), "&")
}

// withUpperCase returns a path or a URL with each of its first words in capitals, other than a scheme.
func withUpperCase(v value.Value) []value.Value {
	const maxWords = 6
	var all []value.Value
	for _, at := range plainWord.FindAllStringIndex(v.Text, maxWords) {
		if v.Is(value.Path) || v.Is(value.URL) && at[0] > 0 {
			changed := v
			changed.Text = v.Text[:at[0]] + strings.ToUpper(v.Text[at[0]:at[1]]) + v.Text[at[1]:]
			all = append(all, changed)
		}
	}
	return all
}

// namedTexts holds the values that are tried for each type that is given by its text.
var namedTexts = map[string][]string{
	value.ZoneText:     hazardZones,
	value.ClockText:    timesOfDay(),
	value.OffsetText:   {"+02:00", "Z", "-05:00", "+05:30", "-03:30", "+14:00"},
	value.MonthText:    {"2024-03", "2023-12", "2024-02", "2023-02", "2021-01", "1900-02", "2000-02", "2024-04"},
	value.CurrencyText: {"USD", "EUR", "JPY", "GBP", "KWD", "CHF"},
	value.LocaleText:   {"en-US", "de-DE", "fr-FR", "tr-TR", "ja-JP"},
	value.CharsetText:  {"UTF-8", "ISO-8859-1", "US-ASCII", "UTF-16BE"},
}

func timesOfDay() []string {
	const hours, stride = 24, 7
	var all []string
	for _, rest := range []string{"00:00", "30:00", "59:59", "00:01", "15:00"} {
		// Neighbours in the list are far apart on the clock, since typical calls take only the first few.
		for i := range hours {
			all = append(all, fmt.Sprintf("%02d:%s", i*stride%hours, rest))
		}
	}
	return all
}
