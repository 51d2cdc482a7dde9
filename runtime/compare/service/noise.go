package service

// This file deals with what is new in every run, such as a random identifier. A field is noisy if it differs between
// two runs of the original. Its values are then compared by their form. Each stands from then on for the
// one that the original had in its place, wherever it turns up, so that it is still seen how they are used.

import (
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

// A noiseKey names a field of a route's responses. The path has no indexes.
type noiseKey struct {
	route *route
	path  string
}

// A noise holds some of the original's values of each noisy field. A list in no steady order is there without any.
type noise map[noiseKey][]value.Value

const maxNoiseSamples = 20

// A renamer goes through the responses of one run, beside those of the original's.
type renamer struct {
	noise noise
	// learns says that both are the original's, so that whatever differs is noise.
	learns bool
	// ours holds the original's word for each of this run's, and isTaken those that it holds.
	ours    map[string]string
	isTaken map[string]bool
	numbers map[noiseKey]numbersSeen
}

// numbersSeen are those that a noisy field has had, in the original's run and in this one.
type numbersSeen struct{ ours, theirs map[float64]bool }

func newRenamer(n noise, learns bool) *renamer {
	return &renamer{
		noise:   n,
		learns:  learns,
		ours:    map[string]string{},
		isTaken: map[string]bool{},
		numbers: map[noiseKey]numbersSeen{},
	}
}

var identifier = regexp.MustCompile(`[0-9A-Za-z_-]+`)

func (n *renamer) inText(text string) string {
	if len(n.ours) == 0 {
		return text
	}
	return identifier.ReplaceAllStringFunc(text, func(word string) string {
		if ours, ok := n.ours[word]; ok {
			return ours
		}
		return word
	})
}

// renamed returns a value of this run as it would be in the original's, as far as the two differ in noise.
func (n *renamer) renamed(key noiseKey, ours, theirs value.Value) value.Value {
	switch {
	case theirs.Is(value.Map):
		theirs.Keys = slices.Clone(theirs.Keys)
		theirs.Items = slices.Clone(theirs.Items)
		for i, name := range theirs.Keys {
			theirs.Keys[i] = value.OfString(n.inText(name.Text))
			within := noiseKey{key.route, key.path + "." + name.Text}
			theirs.Items[i] = n.renamed(within, ours.Item(theirs.Keys[i]), theirs.Items[i])
		}
	case theirs.Is(value.List):
		theirs.Items = slices.Clone(n.reordered(key, ours, theirs))
		for i, item := range theirs.Items {
			theirs.Items[i] = n.renamed(noiseKey{key.route, key.path + "[]"}, ours.Item(value.OfInt(int64(i))), item)
		}
	case theirs.Is(value.String) || theirs.IsNumber():
		return n.renamedScalar(key, ours, theirs)
	}
	return theirs
}

// reordered returns the items of a list in the original's order, if that has no steady one.
func (n *renamer) reordered(key noiseKey, ours, theirs value.Value) []value.Value {
	_, isUnordered := n.noise[key]
	if !isUnordered && !n.learns || !ours.Is(value.List) || ours.Len() != theirs.Len() {
		return theirs.Items
	}
	byText := map[string][]value.Value{}
	isInOrder := true
	for i, item := range theirs.Items {
		text := n.inText(item.Sorted().String())
		byText[text] = append(byText[text], item)
		isInOrder = isInOrder && text == ours.Items[i].Sorted().String()
	}
	var items []value.Value
	for _, item := range ours.Items {
		text := item.Sorted().String()
		if isInOrder || len(byText[text]) == 0 {
			return theirs.Items
		}
		items = append(items, byText[text][0])
		byText[text] = byText[text][1:]
	}
	if items != nil && n.learns {
		n.noise[key] = nil
	}
	return items
}

func (n *renamer) renamedScalar(key noiseKey, ours, theirs value.Value) value.Value {
	given := theirs
	if theirs.Is(value.String) {
		theirs.Text = n.inText(theirs.Text)
	}
	isLike := ours.Kind == theirs.Kind || ours.IsNumber() && theirs.IsNumber()
	if !isLike || ours.Text == theirs.Text && ours.Number() == theirs.Number() {
		return theirs
	}
	if isSameTime(ours.Text, theirs.Text) {
		return ours
	}
	if n.learns && len(n.noise[key]) < maxNoiseSamples {
		n.noise[key] = append(n.noise[key], ours, given)
	}
	samples := n.noise[key]
	if samples == nil {
		return theirs
	}
	_, isTime := ours.Time()
	switch {
	case isTime && gen.Pattern(ours.Text) == gen.Pattern(theirs.Text):
		return ours
	case ours.IsNumber() && (n.learns || isOfSize(theirs, append(samples, ours)) && !n.isStuck(key, ours, theirs)):
		return ours
	case isTime || ours.IsNumber():
		return theirs
	}
	n.pair(identifier.FindAllString(ours.Text, -1), identifier.FindAllString(given.Text, -1), samples)
	return value.OfString(n.inText(given.Text))
}

// isSameTime reports whether two texts in RFC 3339 have the same
// instant and offset. Libraries part on how many zeros they write.
func isSameTime(a, b string) bool {
	x, errX := time.Parse(time.RFC3339, a)
	y, errY := time.Parse(time.RFC3339, b)
	return errX == nil && errY == nil && x.Format(time.RFC3339Nano) == y.Format(time.RFC3339Nano)
}

// isOfSize reports whether a number has the sign of one of some others, and about as many digits.
func isOfSize(n value.Value, draws []value.Value) bool {
	const digitsOfSlack = 3 // one random number in a thousand is that much shorter than most
	digits := func(v value.Value) float64 { return math.Log10(1 + math.Abs(v.Number())) }
	return slices.ContainsFunc(draws, func(draw value.Value) bool {
		isSameSign := (draw.Number() < 0) == (n.Number() < 0)
		return isSameSign && digits(n) > digits(draw)-digitsOfSlack-1 && digits(n) < digits(draw)+1
	})
}

// isStuck reports whether this run has had one number in a field all along, where the original's has had many.
func (n *renamer) isStuck(key noiseKey, ours, theirs value.Value) bool {
	const many = 12
	seen := n.numbers[key]
	if seen.ours == nil {
		seen = numbersSeen{map[float64]bool{}, map[float64]bool{}}
		n.numbers[key] = seen
	}
	seen.ours[ours.Number()] = true
	seen.theirs[theirs.Number()] = true
	return len(seen.theirs) == 1 && len(seen.ours) >= many
}

// pair lets each new word of this run stand for the original's in its place, if it has the same form.
func (n *renamer) pair(ours, theirs []string, samples []value.Value) {
	for i := 0; i < len(ours) && len(ours) == len(theirs); i++ {
		_, isKnown := n.ours[theirs[i]]
		if ours[i] == theirs[i] || isKnown || n.isTaken[ours[i]] {
			continue
		}
		var draws []string
		for _, sample := range samples {
			if words := identifier.FindAllString(sample.Text, -1); len(words) == len(ours) {
				draws = append(draws, words[i])
			}
		}
		if n.learns || isDrawOf(theirs[i], append(draws, ours[i])) {
			n.ours[theirs[i]] = ours[i]
			n.isTaken[ours[i]] = true
		}
	}
}

// forms are those that a word keeps if all the original's have them, and there are enough to tell.
var forms = []*regexp.Regexp{
	regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`),
	regexp.MustCompile(`(^|[_-])[0-9a-f]+$`),
	regexp.MustCompile(`(^|[_-])[0-9A-F]+$`),
	regexp.MustCompile(`(^|[_-])[0-9]+$`),
}

// isDrawOf reports whether a word could have come about as some random ones did: it has any
// length, prefix and kind of characters that they all have. One that they all are is not random.
func isDrawOf(word string, draws []string) bool {
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(draws, func(draw string) bool { return !test(draw) })
	}
	first := draws[0]
	prefix := first[:strings.IndexAny(first, "_-")+1]
	const enough = 16 // characters
	isLost := func(form *regexp.Regexp) bool {
		return len(first)*(len(draws)-1) >= enough && all(form.MatchString) && !form.MatchString(word)
	}
	hasLength := func(text string) bool { return len(text) == len(first) }
	hasPrefix := func(text string) bool { return strings.HasPrefix(text, prefix) }
	isConstant := all(func(draw string) bool { return draw == first })
	keepsLength := hasLength(word) || !all(hasLength)
	keepsPrefix := hasPrefix(word) || !all(hasPrefix)
	return !isConstant && keepsLength && keepsPrefix && !slices.ContainsFunc(forms, isLost)
}

// renamedResponse returns a response of this run as it would be in the original's.
func (n *renamer) renamedResponse(r *route, ours, theirs response, headers []string) response {
	if ours.status != theirs.status {
		return theirs
	}
	theirs.body = n.renamed(noiseKey{r, "$"}, ours.body, theirs.body)
	theirs.header = maps.Clone(theirs.header)
	for _, name := range headers {
		if text := theirs.header.Get(name); text != "" {
			renamed := n.renamed(noiseKey{r, name}, value.OfString(ours.header.Get(name)), value.OfString(text))
			theirs.header[name] = append([]string{renamed.Text}, theirs.header[name][1:]...)
		}
	}
	theirs.sent = n.renamed(noiseKey{r, "what it sends"}, ours.sent, theirs.sent)
	return theirs
}

// learnNoise runs the original again up to a step of a run, and notes the fields that differ.
func (s *searcher) learnNoise(ctx context.Context, r *run, last int) error {
	const lookAhead = 100 // for more samples
	again, err := s.replayOriginal(ctx, &run{env: r.env, steps: firstN(r.steps, last+lookAhead)})
	n := newRenamer(s.noise, true)
	for i, res := range again {
		if i >= len(r.original) || res.status != r.original[i].status {
			break // what follows may differ for that reason
		}
		n.renamedResponse(r.steps[i].route, r.original[i], res, s.headersOf(r.original[i], res))
	}
	return err
}

// noiseNote lists the noisy fields.
func (s *searcher) noiseNote() string {
	const maxShown = 6
	var fields []string
	for key, samples := range s.noise {
		text := key.path + " of " + key.route.String()
		if samples == nil {
			text = "the order of " + text
		}
		fields = append(fields, text)
	}
	if fields == nil {
		return ""
	}
	slices.Sort(fields)
	return "these differ between runs of the original, and are compared by their form and use: " +
		strings.Join(firstN(fields, maxShown), ", ")
}
