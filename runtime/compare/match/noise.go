package match

// This file deals with identifiers that are new in every run, such as a random UUID. They are found by running a side
// twice. Each of the other side's is then replaced by the original's of the same form, wherever it stands, so that
// the usual comparison still sees where each is used, and all that is around it.

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// maxIdentifiers bounds those that are followed in one observation.
const maxIdentifiers = 200

// A Noise is one identifier as two runs of a side have it.
type Noise struct{ first, second string }

// mapTexts returns an observation with f applied to each text in its results, its effects and its calls of callbacks.
func mapTexts(o protocol.Observation, f func(string) string) protocol.Observation {
	var mapValue func(v value.Value) value.Value
	mapValues := func(values []value.Value) []value.Value {
		values = slices.Clone(values)
		for i, v := range values {
			values[i] = mapValue(v)
		}
		return values
	}
	mapValue = func(v value.Value) value.Value {
		if v.Is(value.String, value.UUID, value.URL, value.Path, value.Object) {
			v.Text = f(v.Text)
		}
		if v.Is(value.Map) {
			v.Keys = mapValues(v.Keys)
		}
		v.Items = mapValues(v.Items)
		return v
	}
	o.Callbacks = slices.Clone(o.Callbacks)
	for i, call := range o.Callbacks {
		o.Callbacks[i].Args = mapValues(call.Args)
	}
	o.Outcomes = slices.Clone(o.Outcomes)
	for i, outcome := range o.Outcomes {
		o.Outcomes[i].Value = mapValue(outcome.Value)
		o.Outcomes[i].Args = mapValues(outcome.Args)
	}
	o.Sent = slices.Clone(o.Sent)
	for i, request := range o.Sent {
		o.Sent[i].URL = f(request.URL)
		o.Sent[i].Headers = map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
			o.Sent[i].Headers[name] = []string{f(strings.Join(request.Headers[name], ", "))}
		}
		o.Sent[i].Body = []byte(f(string(request.Body)))
	}
	o.Effects = slices.Clone(o.Effects)
	for i, effect := range o.Effects {
		o.Effects[i].Name = f(effect.Name)
		o.Effects[i].Data = []byte(f(string(effect.Data)))
	}
	return o
}

// identifiersIn returns the words of an observation that are long enough to be random, each once.
func identifiersIn(o protocol.Observation) []string {
	var all []string
	mapTexts(o, func(text string) string {
		for _, word := range protocol.LongWord.FindAllString(text, maxIdentifiers) {
			if len(all) < maxIdentifiers && !slices.Contains(all, word) {
				all = append(all, word)
			}
		}
		return text
	})
	return all
}

// HasTooManyIdentifiers reports whether an observation has more words that may be random than are followed.
func HasTooManyIdentifiers(o protocol.Observation) bool {
	return len(identifiersIn(o)) == maxIdentifiers
}

// missingFrom returns those of words that others lacks.
func missingFrom(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// HasOwnIdentifier reports whether one observation has a word that may be random, and that another lacks.
func HasOwnIdentifier(a, b protocol.Observation) bool {
	return len(missingFrom(identifiersIn(a), identifiersIn(b))) > 0
}

// SharesIdentifiers reports whether the other side has all the words in which two runs of the original differ.
// That is so once [Renamed] has found a counterpart for each, and any difference that is left is then no chance.
func SharesIdentifiers(original, again, other protocol.Observation) bool {
	drawn := missingFrom(identifiersIn(original), identifiersIn(again))
	return len(missingFrom(drawn, identifiersIn(other))) == 0
}

// NoiseBetween returns the identifiers in which two observations differ, in order.
// It returns nil unless each has a counterpart that looks like another draw of it.
func NoiseBetween(a, b protocol.Observation) []Noise {
	ours := identifiersIn(a)
	theirs := identifiersIn(b)
	left := missingFrom(theirs, ours)
	var all []Noise
	for _, first := range missingFrom(ours, theirs) {
		i := slices.IndexFunc(left, func(second string) bool { return areDraws(first, second) })
		if i < 0 {
			return nil
		}
		all = append(all, Noise{first, left[i]})
		left = slices.Delete(left, i, i+1)
	}
	return all
}

// areDraws reports whether two words are of one length, and differ in more places than two counts would.
func areDraws(a, b string) bool {
	const minDiffering = 4
	differing := 0
	for i := 0; i < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			differing++
		}
	}
	return differing >= minDiffering
}

// forms are those that an identifier keeps if both draws of the original's have them.
var forms = []*regexp.Regexp{
	regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`),
	regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`),
	regexp.MustCompile(`(^|[_-])[0-9a-f]{8,}$`),
	regexp.MustCompile(`(^|[_-])[0-9A-F]{8,}$`),
}

// fits reports whether a word has the form of the identifier: its length, its prefix, and its kind of characters.
func (n Noise) fits(word string) bool {
	prefix := n.first[:strings.IndexAny(n.first, "_-")+1]
	isPrefixFixed := len(prefix) > 1 && strings.HasPrefix(n.second, prefix)
	if len(word) != len(n.first) || isPrefixFixed && !strings.HasPrefix(word, prefix) {
		return false
	}
	isLost := func(form *regexp.Regexp) bool {
		return form.MatchString(n.first) && form.MatchString(n.second) && !form.MatchString(word)
	}
	return !slices.ContainsFunc(forms, isLost)
}

// Renamed returns an observation in which each identifier of theirs has been replaced by the next of ours that it fits.
func Renamed(o protocol.Observation, theirs, ours []Noise) protocol.Observation {
	left := slices.Clone(ours)
	var pairs []string
	for _, n := range theirs {
		if i := slices.IndexFunc(left, func(our Noise) bool { return our.fits(n.first) }); i >= 0 {
			pairs = append(pairs, n.first, left[i].first)
			left = slices.Delete(left, i, i+1)
		}
	}
	if pairs == nil {
		return o
	}
	return mapTexts(o, strings.NewReplacer(pairs...).Replace)
}

// Like returns an observation with the identifiers of an earlier one of the same input, as far as those are noise.
func Like(o, earlier protocol.Observation, noise []Noise) protocol.Observation {
	if noise == nil {
		return o
	}
	var drawn []Noise
	for _, word := range missingFrom(identifiersIn(o), identifiersIn(earlier)) {
		drawn = append(drawn, Noise{first: word})
	}
	return Renamed(o, drawn, noise)
}
