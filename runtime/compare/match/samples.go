package match

// This file compares two sides whose results are random, by many runs of each on one input.
//
// Each run is described by its traits, such as "result[0] is 3", "result has a repeated item" or "the word at
// result.code is also that at call 1". If the sides draw alike, each trait is about as frequent on one as on the other.
// A trait that always holds is thereby compared exactly, and a value that never recurs by its form.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// significant is the number of standard deviations from which two counts differ. By chance, that
	// happens for about one trait in ten thousand million.
	significant = 6.5
	// MinRuns is how many of each side show that a trait holds always on one, and never on the other.
	MinRuns = 24
	// maxLeaves bounds the values of one run that are described, and maxWords the words of one text.
	maxLeaves = 400
	maxWords  = 60
)

// A Tally counts the traits of a side's runs.
type Tally struct {
	runs   int
	traits map[string]int
	// places counts the runs that have a kind of value at some place.
	places map[string]int
}

// TallyOf returns that of some observations of an input.
func TallyOf(in gen.Input, observations []protocol.Observation) Tally {
	t := Tally{runs: len(observations), traits: map[string]int{}, places: map[string]int{}}
	for _, o := range observations {
		d := newDescription()
		d.addObservation(in, o)
		for trait := range d.traits {
			t.traits[trait]++
		}
		for place := range d.places {
			t.places[place]++
		}
	}
	return t
}

// HasFormOf reports whether two sides give their results in one form, so that their traits mean the same.
// It is false if one always has a place that the other never has, as with a pair and a struct.
func (t Tally) HasFormOf(other Tally) bool {
	onlyOneFails := (t.traits[failing] == 0) != (other.traits[failing] == 0)
	return onlyOneFails || !hasOwn(t.places, other.places, t.runs) && !hasOwn(other.places, t.places, other.runs)
}

// AlwaysDiffersFrom reports whether one side has a trait in every run that the other has in none.
func (t Tally) AlwaysDiffersFrom(other Tally) bool {
	return hasOwn(t.traits, other.traits, t.runs) || hasOwn(other.traits, t.traits, other.runs)
}

// hasOwn reports whether something is counted in all of so many runs, and never among others.
func hasOwn(counts, others map[string]int, runs int) bool {
	for key, count := range counts {
		if count == runs && others[key] == 0 {
			return true
		}
	}
	return false
}

// IsSteady reports whether all runs were alike.
func (t Tally) IsSteady() bool {
	return slices.Min(append(slices.Collect(maps.Values(t.traits)), t.runs)) == t.runs
}

// CompareTallies returns the trait in which the sides differ most, if that is beyond chance.
func (m *Matcher) CompareTallies(in gen.Input, original, other Tally) Comparison {
	deviations := func(trait string) float64 {
		ours, theirs := float64(original.traits[trait]), float64(other.traits[trait])
		if ours == theirs {
			return 0
		}
		return math.Abs(ours-theirs) / math.Sqrt((ours+theirs)*(1-(ours+theirs)/float64(original.runs+other.runs)))
	}
	traits := slices.AppendSeq(slices.Collect(maps.Keys(original.traits)), maps.Keys(other.traits))
	// Of those that are as telling, the shortest is the easiest to read.
	trait := slices.MaxFunc(append(traits, failing), func(a, b string) int {
		return cmp.Or(cmp.Compare(deviations(a), deviations(b)), len(b)-len(a), strings.Compare(b, a))
	})
	step := max(0, len(in.Calls)-1)
	if deviations(trait) < significant {
		return Comparison{HasEffects: true, Shown: slices.Repeat([]bool{true}, len(in.Calls))}
	}
	if m.accepted != nil && m.accepted.Covering(ArgsOf(in, step)) >= 0 {
		return Comparison{IsAccepted: true}
	}
	counted := func(t Tally) value.Value { return value.OfField(trait, value.OfInt(int64(t.traits[trait]))) }
	const format = "%s in %d of %d runs of the original, and in %d of the other"
	return Comparison{Difference: &Difference{
		Step:     step,
		Original: counted(original),
		Other:    counted(other),
		Text:     fmt.Sprintf(format, shortened(trait), original.traits[trait], original.runs, other.traits[trait]),
	}}
}

// failing is the trait of a run that ends in an error.
const failing = "it fails"

// A description holds the traits of one run.
type description struct {
	traits, places nameSet
	leaves         int
	// words holds the place at which each long word has first stood.
	words map[string]string
	// groups holds the values at the places that differ only in their indexes.
	groups map[string][]value.Value
}

func newDescription() *description {
	return &description{
		traits: nameSet{},
		places: nameSet{},
		words:  map[string]string{},
		groups: map[string][]value.Value{},
	}
}

func (d *description) add(format string, args ...any) {
	d.traits[fmt.Sprintf(format, args...)] = true
}

func (d *description) addObservation(in gen.Input, o protocol.Observation) {
	if o.Fault != nil || o.Status != 0 || Failed(o.Outcomes[len(o.Outcomes)-1]) {
		d.traits[failing] = true
	}
	for step, outcome := range o.Outcomes[:min(len(o.Outcomes), len(in.Calls))] {
		place := "the result"
		if len(in.Calls) > 1 {
			place = fmt.Sprint("result ", step+1)
		}
		if Failed(outcome) {
			d.add("%s is an error", place)
		} else if HasValue(outcome) && !outcome.Self && in.Calls[step].Callable.Role != protocol.Constructor {
			d.addValue(place, place, outcome.Value)
		}
		for _, changed := range outcome.Args {
			d.addValue("an argument", "an argument", changed)
		}
	}
	for i, call := range o.Callbacks {
		name := cmp.Or(value.Fold(call.Method()), "the callback")
		d.addValue(fmt.Sprintf("call %d (%s)", i+1, name), "the calls of "+name, value.OfList(call.Args...))
	}
	for i, request := range o.Sent {
		d.addValue(fmt.Sprint("request ", i+1), "the requests", SentValue([]protocol.SentRequest{request}).Items[0])
	}
	for _, effect := range o.Effects {
		place := cmp.Or(effect.Name, "the output")
		if text := strings.TrimRight(string(effect.Data), " \r\n"); text != "" || effect.Name != "" {
			d.addValue(place, place, parseLines(text+"\n").value)
		}
	}
	if o.Signal.Slept > 0 {
		d.addNumber("the time slept", math.Round(o.Signal.Slept))
	}
	for group, values := range d.groups {
		d.addGroup(group, values)
	}
}

// addValue adds the traits of the value at a place, which is in a group of places.
func (d *description) addValue(place, group string, v value.Value) {
	if v.Is(value.Absent) || d.leaves == maxLeaves {
		return
	}
	switch {
	case v.Is(value.Map, value.Object):
		d.addFields(place, group, v)
		return
	case v.Is(value.List, value.Tuple, value.Set):
		d.add("%s has %d items", place, len(v.Items))
		for i, item := range v.Items {
			if v.Is(value.Set) {
				d.addValue(place+"{*}", group+"{*}", item)
			} else {
				d.addValue(fmt.Sprintf("%s[%d]", place, i), group+"[*]", item)
			}
		}
		return
	case v.IsNumber():
		v = value.OfFloat(v.Number())
		d.addNumber(place, v.Float)
		d.addNumber(group, v.Float)
	case v.Is(value.String, value.UUID, value.URL, value.Path):
		v = value.OfString(v.Text)
		d.addText(place, group, v.Text)
	}
	d.leaves++
	d.places[fmt.Sprint(group, v.Kind)] = true
	d.add("%s is %s", place, spelled(v))
	d.groups[group] = append(d.groups[group], v)
}

// spelled leaves out the last digits of a float, in which languages may part.
func spelled(v value.Value) string {
	if v.IsNumber() {
		return strconv.FormatFloat(v.Number(), 'g', 12, 64)
	}
	return v.String()
}

// addFields takes fields in the order of their names, which may be spelled in another way on each side.
func (d *description) addFields(place, group string, v value.Value) {
	fields := map[string]value.Value{}
	for i, key := range v.Keys {
		fields[cmp.Or(value.Fold(key.Text), key.String())] = v.Items[i]
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := fields[name]
		if !field.Is(value.Null) {
			d.addValue(place+"."+name, group+"."+name, field)
		}
		// The lists under several keys may share out one set of items.
		if field.Is(value.List) && !slices.ContainsFunc(field.Items, isComposite) {
			d.groups["all of "+group] = append(d.groups["all of "+group], field.Items...)
		}
	}
}

func isComposite(v value.Value) bool {
	return !v.IsNumber() && !v.Is(value.String)
}

// addNumber says between which steps a number lies, by a coarse and a fine scale.
func (d *description) addNumber(place string, n float64) {
	d.add("%s is about %.1g", place, n)
	d.add("%s is about %.2g", place, n)
	if n != math.Trunc(n) {
		d.add("%s has a fraction", place)
	}
}

var sampleWord = regexp.MustCompile(`[\pL\d]+`)

func (d *description) addText(place, group, text string) {
	d.add("%s has the form %q", place, sampleWord.ReplaceAllString(text, "x"))
	for i, word := range sampleWord.FindAllString(text, maxWords) {
		const minShared = 4 // shorter words recur by chance
		part := fmt.Sprintf("word %d of %s", i+1, place)
		d.add("%s is %q", part, word)
		d.add("%s has %d characters", part, len([]rune(word)))
		d.add("%s begins with %q", part, []rune(word)[0])
		for _, r := range word {
			d.add("word %d of %s has a %q", i+1, group, r)
		}
		if first, isKnown := d.words[word]; isKnown {
			d.add("%s is the same as %s", part, first)
		} else if len(word) >= minShared {
			d.words[word] = part
		}
	}
}

// addGroup says which values a group has in any order, and whether any is there twice.
func (d *description) addGroup(group string, values []value.Value) {
	if len(values) < 2 {
		return
	}
	var texts []string
	for _, v := range values {
		texts = append(texts, spelled(v))
		d.add("%s has %s", group, spelled(v))
	}
	slices.Sort(texts)
	d.add("%s, in any order, is %s", group, strings.Join(texts, ", "))
	if len(slices.Compact(texts)) < len(values) {
		d.add("%s has a value twice", group)
	}
}
