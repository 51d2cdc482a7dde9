package gen

// This file steers by the operands of comparisons. If one operand can be found in the input,
// then putting the other in its place is likely to change what the comparison decides.

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	maxSteered = 1500 // inputs from the operands of one
	maxChoices = 300  // of one place
	// maxMatches bounds the places in which one operand is replaced.
	maxMatches = 4
	// minCheckedDigits is how many digits a text must have for its last to be taken for a check digit.
	minCheckedDigits = 8
)

// A steering makes the inputs from the operands of one.
type steering struct {
	base   Input
	places []Place
	knobs  []Knob
	inputs []Input
	done   map[[2]string]bool
}

// Steered returns the inputs that have one operand of a comparison in place of the other.
// It also remembers those values, for later mutations of the same places. ByKey has one of the inputs for each key
// of a table that is new. What is found under that key may be compared in its turn, on the same branches.
func (g *Generator) Steered(base Input, operands []protocol.Operands) (inputs, byKey []Input) {
	s := steering{base: base, places: g.openPlaces(base), knobs: g.Knobs(base), done: map[[2]string]bool{}}
	for _, o := range operands {
		for i, against := range o.Against {
			first := len(s.inputs)
			s.replace(o.Subject, against)
			if len(o.Against) > 1 && first < len(s.inputs) && g.markKey(o.Site, against) {
				byKey = append(byKey, s.inputs[first])
			}
			// The table, or the right operand, may be what comes from the input.
			if i < maxMatches {
				s.replace(against, o.Subject)
			}
		}
		if len(o.Against) == 1 {
			s.insert(o.Subject, o.Against[0])
		}
	}
	return firstN(s.inputs, maxSteered), byKey
}

// markKey reports whether a key of the table at a site is new.
func (g *Generator) markKey(site int, key value.Value) bool {
	const maxKeys = 400
	name := fmt.Sprint(site, " ", key)
	if g.keys[name] || len(g.keys) == maxKeys {
		return false
	}
	g.keys[name] = true
	return true
}

func (s *steering) replace(old, with value.Value) {
	key := [2]string{string(old.Kind) + old.String(), with.String()}
	if s.done[key] || len(s.inputs) >= maxSteered {
		return
	}
	s.done[key] = true
	if old.IsNumber() && with.IsNumber() && with.IsFinite() {
		s.replaceNumber(old.Number(), with.Number(), old.Is(value.Char) || with.Is(value.Char))
	}
	oldText, isText := spelling(old)
	newText, isNewText := spelling(with)
	if isText && isNewText && oldText != newText {
		s.replaceText(oldText, newText)
	}
}

// spelling returns how a value would stand in a string.
func spelling(v value.Value) (string, bool) {
	switch {
	case v.Is(value.Char):
		return string(rune(v.Int.Int64())), true
	case v.IsNumber():
		return v.String(), true
	}
	return v.Text, isString(v)
}

// replaceNumber turns the knobs that are at one number to another, and to just either side of that.
func (s *steering) replaceNumber(old, with float64, isCharacter bool) {
	const smallFraction = 0.01
	matches := 0
	for _, knob := range s.knobs {
		if knob.At != old || knob.Bounds != nil || knob.place.Value.Is(value.Date) || matches == maxMatches {
			continue
		}
		matches++
		step := 1.0
		if !knob.IsWhole {
			step = smallFraction
		}
		if knob.place.Value.IsNumber() {
			knob.place.shape.addChoice(knob.place.number(with))
		} else if knob.isLength && (isCharacter || !knob.place.shape.markLength(with)) {
			continue
		}
		for _, n := range []float64{with, with - step, with + step} {
			s.add(knob.Turn(n), knob.place)
		}
	}
}

// replaceText changes the strings that hold a text. The code may have trimmed them, or changed their case.
func (s *steering) replaceText(old, with string) {
	matches := 0
	for _, p := range s.places {
		text := p.Value.Text
		if p.Value.Is(value.URL, value.Path) {
			s.replacePart(p, old, with)
		}
		if !isString(p.Value) || matches == maxMatches {
			continue
		}
		if strings.EqualFold(strings.TrimSpace(text), old) {
			matches++
			p.shape.addChoice(value.OfString(with))
			s.add(s.base.With(p, value.OfString(with)), p)
		} else if at := indexFold(text, old); at >= 0 && old != "" {
			matches++
			p.shape.addPiece(with)
			s.add(s.base.With(p, value.OfString(text[:at]+with+text[at+len(old):])), p)
		}
	}
}

// replacePart changes a name or a number within a URL or a path to another.
func (s *steering) replacePart(p Place, old, with string) {
	v := p.Value
	at := indexFold(v.Text, old)
	if at < 0 || !isPart(old) || !isPart(with) || strings.HasPrefix(old, "/") != strings.HasPrefix(with, "/") {
		return
	}
	v.Text = v.Text[:at] + with + v.Text[at+len(old):]
	if u, err := url.Parse(v.Text); v.Is(value.Path) && path.Clean(v.Text) == v.Text || err == nil && isUsualURL(u, v) {
		s.add(s.base.With(p, v), p)
	}
}

// isPart reports whether a text is a name, with any dots and slashes around it.
func isPart(text string) bool {
	name := strings.Trim(text, "./")
	return name != "" && plainName.FindString(name) == name
}

// isUsualURL reports whether v, which was parsed as u, has a host and is spelled as every library would.
func isUsualURL(u *url.URL, v value.Value) bool {
	return v.Is(value.URL) && u.Host != "" && u.String() == v.Text && !strings.Contains(u.Host, "_")
}

// indexFold is strings.Index, and ignores case where that keeps the offsets.
func indexFold(text, part string) int {
	at := strings.Index(text, part)
	if at < 0 && isASCII(text) && isASCII(part) {
		return strings.Index(strings.ToLower(text), strings.ToLower(part))
	}
	return at
}

// insert puts a needle at the start, in the middle and at the end of a text, in which the code may be looking for it.
func (s *steering) insert(haystack, needle value.Value) {
	piece, isText := spelling(needle)
	if !isString(haystack) || !isText {
		return
	}
	runes := []rune(haystack.Text)
	for _, at := range []int{0, len(runes) / 2, len(runes)} {
		s.replace(haystack, value.OfString(splice(runes, at, at, piece)))
	}
	s.replace(haystack, value.OfString(splice(runes, 0, len([]rune(piece)), piece)))
}

// add keeps an input in which a place has changed. If that is a long number in a string,
// it also keeps the input with each other last digit, one of which may be its check digit.
func (s *steering) add(in Input, changed Place) {
	s.inputs = append(s.inputs, in)
	text := in.at(changed).Text
	isWholeString := isString(changed.Value) && changed.part == nil
	if !isWholeString || countDigits(text) < minCheckedDigits || !isDigit(rune(text[len(text)-1])) {
		return
	}
	for _, last := range decimalDigits {
		s.inputs = append(s.inputs, s.base.With(changed, value.OfString(text[:len(text)-1]+string(last))))
	}
}

func isDigit(r rune) bool {
	return '0' <= r && r <= '9'
}

func countDigits(text string) int {
	n := 0
	for _, r := range text {
		if isDigit(r) {
			n++
		}
	}
	return n
}

// markLength reports whether a length is worth steering to. A great one is costly, and so is tried only a few times.
func (s *shape) markLength(n float64) bool {
	const short, maxTimes = 64, 2
	if n <= short {
		return true
	}
	if s.steeredLengths == nil {
		s.steeredLengths = map[float64]int{}
	}
	s.steeredLengths[n]++
	return n <= maxLength && s.steeredLengths[n] <= maxTimes
}

func (s *shape) addChoice(v value.Value) {
	if len(s.choices) < maxChoices && !containsValue(s.choices, v) {
		s.choices = append(s.choices, v)
	}
}

func (s *shape) addPiece(text string) {
	if len(s.pieces) < maxChoices && !slices.Contains(s.pieces, text) {
		s.pieces = append(s.pieces, text)
	}
}
