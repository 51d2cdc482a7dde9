package service

// This file remembers the values that a sequence has met, so that later requests can use them.

import (
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// maxRemembered bounds the values that are kept of one source.
const maxRemembered = 200

// A source is a field of a route's responses, or of the requests that it has accepted.
type source struct {
	route *route
	name  string
}

// A known value has a reference, if it came from a response.
type known struct {
	value, reference value.Value
}

// A memory holds the values of each source, the latest last.
type memory struct {
	sources []source
	values  map[source][]known
	// numbers holds those of the latest responses, and the lengths of their lists.
	numbers []value.Value
	// spent counts the new values that each unique field has had.
	spent map[*field]int
}

// fresh returns a value like v that a unique field is unlikely to have had. It stays close, so as to stay valid.
func (m *memory) fresh(f *field, v value.Value) value.Value {
	return freshened(v, 1+m.spent[f])
}

// spend counts the values of a request's unique fields.
func (m *memory) spend(d draft) {
	if m.spent == nil {
		m.spent = map[*field]int{}
	}
	for _, f := range d.given() {
		if f.isUnique {
			m.spent[f]++
		}
	}
}

func (m *memory) add(from source, k known) {
	if m.values == nil {
		m.values = map[source][]known{}
	}
	all := m.values[from]
	if all == nil {
		m.sources = append(m.sources, from)
	}
	isSame := func(old known) bool { return old.value.Text == k.value.Text && old.value.Number() == k.value.Number() }
	if !slices.ContainsFunc(all, isSame) {
		m.values[from] = append(all[max(0, len(all)-maxRemembered):], k)
	}
}

// note takes the values of the request at some step and those of its response, if it has succeeded.
func (m *memory) note(d draft, step int, res response) {
	const maxNumbers, maxLength = 12, 600
	if !res.isMalformed() {
		m.spend(d)
	}
	if !res.succeeds() {
		return
	}
	isUsable := func(v value.Value) bool {
		return v.Is(value.Int) || v.Is(value.String) && v.Len() > 0 && v.Len() < maxLength
	}
	for _, f := range d.given() {
		v := d.values[f]
		isLiteral := !reference.MatchString(v.Text)
		if d.route.method != "GET" && f.place != inReply && isUsable(v) && isLiteral {
			m.add(source{d.route, f.name}, known{v, v})
		}
	}
	walk(res.body, "", "", func(v value.Value, where, name string) {
		to := referenceTo(step, where)
		canRefer := res.isJSON && reference.FindString(to.Text) == to.Text
		if canRefer && isUsable(v) {
			m.add(source{d.route, name}, known{v, to})
		}
		if v.Is(value.List) {
			m.numbers = append(m.numbers, value.OfInt(int64(v.Len())))
		} else if v.IsNumber() {
			m.numbers = append(m.numbers, v)
		}
	})
	m.numbers = m.numbers[max(0, len(m.numbers)-maxNumbers):]
	for _, where := range []string{ofLocation, ofCookie, ofHeader + "ETag"} {
		if v := res.at(where); isUsable(v) {
			m.add(source{d.route, where}, known{v, referenceTo(step, where)})
		}
	}
}

// latest returns the newest value of a source.
func (m *memory) latest(from source) (known, bool) {
	all := m.values[from]
	if len(all) == 0 {
		return known{}, false
	}
	return all[len(all)-1], true
}

var identifierNames = strings.Fields("id code key slug sku token name " + ofLocation)

// likeliest returns the sources that a field of a route may draw on, the likeliest first.
func (m *memory) likeliest(r *route, f *field) []source {
	score := func(s source) int { return s.likelihood(r, f) }
	sources := slices.DeleteFunc(slices.Clone(m.sources), func(s source) bool { return s.route == r })
	slices.SortStableFunc(sources, func(a, b source) int { return score(b) - score(a) })
	return sources
}

// likelihood scores a source for a field of a route. The higher, the likelier.
func (s source) likelihood(r *route, f *field) int {
	const ofCollection, ofName, ofIdentifier, ofChange = 8, 4, 2, 1
	name := value.Fold(f.name)
	own := value.Fold(s.name)
	score := 0
	if s.isCollectionOf(r, f) {
		score += ofCollection
	}
	isIdentifier := slices.Contains(identifierNames, own)
	switch {
	case own == name, own == "id", !isIdentifier && strings.HasSuffix(own, "id"):
		score += ofName
	case isIdentifier:
		score += ofIdentifier
	}
	if s.route.method != "GET" {
		score += ofChange
	}
	return score
}

// isCollectionOf reports whether a source holds what a field names, as /items does for /items/{id} and for itemId.
func (s source) isCollectionOf(r *route, f *field) bool {
	if f.place == inPath {
		before, _, _ := strings.Cut(r.path, "/{"+f.name+"}")
		// What is made under a parent, as in /items/{id}/notes, may be found without that, as in /notes/{id}.
		made := shapeOf(strings.TrimSuffix(s.route.path, "/"))
		return made == shapeOf(before) || before != "" && s.route.method == "POST" && strings.HasSuffix(made, before)
	}
	lastSegment := s.route.path[strings.LastIndexByte(s.route.path, '/')+1:]
	singular := strings.TrimSuffix(lastSegment, "s")
	return value.Fold(s.name) == "id" && strings.HasPrefix(value.Fold(f.name), value.Fold(singular))
}

// named returns the values that have been met under a name, in any route.
func (m *memory) named(name string) []known {
	var all []known
	for _, s := range m.sources {
		if value.SameName(s.name, name) {
			all = append(all, m.values[s]...)
		}
	}
	return all
}

// withPrefix returns a field's value for something known.
func (f *field) withPrefix(k known) value.Value {
	if f.prefix == "" {
		return k.reference
	}
	return value.OfString(f.prefix + wordOf(k.reference))
}

// freshened returns a value of the same form, which differs for each number.
func freshened(v value.Value, n int) value.Value {
	if v.Is(value.Int) {
		return value.OfInt(v.Int.Int64() + int64(n))
	}
	text := []byte(v.Text)
	end := len(text)
	if at := strings.IndexByte(v.Text, '@'); at > 0 {
		end = at
	}
	for i := end - 1; i >= 0 && n > 0; i-- {
		for _, alphabet := range []string{"0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"} {
			if at := strings.IndexByte(alphabet, text[i]); at >= 0 {
				text[i] = alphabet[(at+n)%len(alphabet)]
				n /= len(alphabet)
				break
			}
		}
	}
	if n > 0 && v.Is(value.String) {
		return value.OfString(string(text[:end]) + strconv.Itoa(n) + string(text[end:]))
	}
	v.Text = string(text)
	return v
}
