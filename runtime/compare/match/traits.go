package match

// This file describes one run of a side by its traits, for a [Tally].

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
	// maxLeaves bounds the values of one run that are described, and maxWords the words of one text.
	maxLeaves = 400
	maxWords  = 60
	// minDrawnKey is the length from which a key may be random. Shorter ones recur.
	minDrawnKey = 4
)

const (
	// failing is the trait of a run that ends in an error, and crashing that of one whose error is an accident.
	failing  = "it fails"
	crashing = "it crashes"
	// hasKey is in the traits that spell a key exactly.
	hasKey = " has the key "
)

// A description holds the traits of one run.
type description struct {
	traits, places        nameSet
	leaves                int
	hasObjects, isPartial bool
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
	// A library that refuses a value does what the other side may do with an error of its own.
	isCrash := func(outcome protocol.Outcome) bool {
		return outcome.FailedWith(protocol.Unexpected, protocol.NullDereference)
	}
	if o.Fault != nil || slices.ContainsFunc(o.Outcomes, isCrash) {
		d.traits[crashing] = true
	} else if in.IsProgram() && !Failed(o.Outcomes[0]) {
		d.add("the status is %d", o.Status)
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
	d.addCallbacks(o.Callbacks)
	for i, request := range o.Sent {
		d.addValue(fmt.Sprint("request ", i+1), "the requests", SentValue([]protocol.SentRequest{request}).Items[0])
	}
	for _, effect := range o.Effects {
		d.addEffect(effect)
	}
	if o.Signal.Slept > 0 {
		d.addNumber("the time slept", math.Round(o.Signal.Slept))
	}
	for group, values := range d.groups {
		d.addGroup(group, values)
	}
}

// addEffect reads a file or an output as it is read where one run is compared.
func (d *description) addEffect(effect protocol.Effect) {
	text := string(effect.Data)
	if effect.Name != "" {
		file, _ := parseContents(effect.Name, text, text)
		d.addValue(effect.Name, effect.Name, file.value)
		if mayBeDrawn(effect.Name) {
			d.addValue("the name of a file", "the name of a file", value.OfString(effect.Name))
			d.addValue("a file", "a file", file.value)
		}
		return
	}
	text = lineEnd.ReplaceAllString(strings.TrimRight(text, " \t\r\n"), "\n")
	if text != "" {
		d.addValue("the output", "the output", parseLines(text).value)
	}
}

// mayBeDrawn reports whether the name of a file, or a key, may be random. Under that
// name its value has no trait that recurs, so it is also described under none.
func mayBeDrawn(name string) bool {
	const minLetters = 16 // of one without a digit, which is otherwise the name of a field
	isLong := func(word string) bool { return len(word) >= minLetters }
	return strings.ContainsAny(name, "0123456789") || slices.ContainsFunc(sampleWord.FindAllString(name, -1), isLong)
}

// lineEnd matches the end of a line, with the space before it that is not compared.
var lineEnd = regexp.MustCompile(`[ \t\r]*\n`)

// addCallbacks holds the calls that are made for their effect to their order, and takes the others in any.
func (d *description) addCallbacks(calls []protocol.CallbackCall) {
	count := 0
	for _, call := range calls {
		name := cmp.Or(value.Fold(call.Method()), "the callback")
		args := value.OfList(call.Args...)
		if isForEffect(call) {
			count++
			d.addValue(fmt.Sprintf("call %d (%s)", count, name), "the calls of "+name, args)
		} else {
			d.add("%s is asked for %s", name, args.Map(numberAsFloat))
		}
	}
}

func numberAsFloat(v value.Value) value.Value {
	if v.IsNumber() {
		return value.OfFloat(v.Number())
	}
	return v
}

// addValue adds the traits of the value at a place, which is in a group of places.
func (d *description) addValue(place, group string, v value.Value) {
	d.isPartial = d.isPartial || d.leaves == maxLeaves
	if v.Is(value.Absent) || d.isPartial {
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

// numberedField matches the name of a field, such as line1.
var numberedField = regexp.MustCompile(`^[A-Za-z_]{3,}\d{0,3}$`)

// addFields takes fields in the order of their names, which may be spelled in another way on each side.
func (d *description) addFields(place, group string, v value.Value) {
	fields := map[string]value.Value{}
	d.hasObjects = d.hasObjects || v.Is(value.Object)
	for i, key := range v.Keys {
		name := cmp.Or(value.Fold(key.Text), key.String())
		isAlike := func(other value.Value) bool { return other.Text != key.Text && value.Fold(other.Text) == name }
		if slices.ContainsFunc(v.Keys, isAlike) {
			name = key.String()
		}
		fields[name] = v.Items[i]
		if !v.Items[i].Is(value.Null) {
			d.traits[place+hasKey+key.String()] = true
		}
		isDrawn := len(key.Text) >= minDrawnKey && mayBeDrawn(key.Text) && !numberedField.MatchString(key.Text)
		if isDrawn && !v.Items[i].Is(value.Null) {
			d.addValue(place+".*", group+".*", v.Items[i])
		}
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
	words := sampleWord.FindAllString(text, maxWords)
	d.isPartial = d.isPartial || len(words) == maxWords
	for i, word := range words {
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
