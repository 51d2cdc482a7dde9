package gen

// This file changes the form of JSON in files and replies: it leaves out fields, and spoils documents.

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// optionalField matches code that asks whether a field is there.
var optionalField = regexp.MustCompile(`\.get\(["'](\w+)["']|["'](\w+)["'] (?:not )?in |` +
	`\.(\w+) *(?:\?\?|\?\.|\|\| *["'\[{\d]|[=!]==? *(?:undefined|null))|\b(\w+)\?:|typeof [\w?.]+\.(\w+)`)

func optionalFieldsIn(code string) []string {
	var names []string
	for _, found := range optionalField.FindAllStringSubmatch(code, -1) {
		names = append(names, strings.Join(found[1:], ""))
	}
	return names
}

// allowAnyLength says that no list here is a pair or a point, unless it holds numbers. Those in JSON seldom are.
func (s *shape) allowAnyLength() {
	if s.item != nil && !slices.Contains(s.item.kinds, value.Float) {
		s.hasAnyLength = true
	}
	for _, inner := range slices.Concat([]*shape{s.item}, slices.Collect(maps.Values(s.fields))) {
		if inner != nil {
			inner.allowAnyLength()
		}
	}
}

// TakeAsDocuments says that the arguments which have been learned are JSON.
func (g *Generator) TakeAsDocuments() {
	for _, d := range g.domains {
		for _, s := range d.shapes {
			s.allowAnyLength()
		}
	}
}

// withoutOptionalField leaves out of a file or a reply one field that the code can do without, if there is one.
func (g *Generator) withoutOptionalField(in Input) Input {
	var all []Input
	for _, p := range g.appendWorldPlaces(nil, in) {
		for i, key := range p.Value.Keys {
			if slices.Contains(g.world.vocabulary.optionalFields, key.Text) {
				all = append(all, in.With(p, p.Value.Without(i, i+1)))
			}
		}
	}
	if all == nil {
		return in
	}
	return pick(g.mutator, all)
}

// WithSpoiledReply returns an input with each of some bodies that are not what its first reply has:
// no JSON, JSON of another kind, and the same without a field or with one of another kind.
func WithSpoiledReply(in Input) []Input {
	const maxBodies = 30
	reply := in.World.Replies[0]
	bodies := []string{"<html>Bad Gateway</html>", "", "null", "[]", "{}"}
	if document, ok := asDocument(reply.Body); ok {
		bodies = append(bodies, each(documentText, spoiled(document)...)...)
	}
	return each(func(body string) Input {
		reply.Body = body
		return in.WithReplies(reply)
	}, firstN(bodies, maxBodies)...)
}

// spoiled returns a value without each of its fields, and with each field or its first item of another kind.
func spoiled(v value.Value) []value.Value {
	var all []value.Value
	for i, item := range v.Items {
		other := value.OfString("x")
		if isString(item) {
			other = value.OfInt(1)
		}
		if v.Is(value.Map) {
			all = append(all, v.Without(i, i+1))
		}
		for _, wrong := range append([]value.Value{other}, spoiled(item)...) {
			all = append(all, v.WithItem(i, wrong))
		}
		if v.Is(value.List) {
			break
		}
	}
	return all
}

// WithMarks returns an input with each of the code's marks, such as a wildcard, in place of each of its strings.
// A service may store a value on one route and compare it on another, where no operand leads back to it.
func (g *Generator) WithMarks(in Input) []Input {
	const maxMarks, maxPlaces = 6, 8
	isNoMark := func(text string) bool { return len(text) > 1 || !isMark(rune(text[0])) }
	marks := slices.DeleteFunc(slices.Clone(g.Constants().Strings), isNoMark)
	places := slices.DeleteFunc(g.openPlaces(in), func(p Place) bool { return !isString(p.Value) })
	var all []Input
	for _, p := range firstN(places, maxPlaces) {
		for _, mark := range firstN(marks, maxMarks) {
			all = append(all, in.With(p, value.OfString(mark)))
		}
	}
	return all
}
