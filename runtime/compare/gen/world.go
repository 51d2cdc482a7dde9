package gen

// This file varies what the code finds around it: variables, files and the time. The search says which of
// those the code has been seen to use. Their values are then places of an input, as its arguments are.

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// maxFolders bounds the sets of files that are kept for other inputs to begin with.
const maxFolders = 60

// surroundings are what a generator knows of the world that its subject uses.
type surroundings struct {
	Samples
	vocabulary vocabulary
	// variables lists those that may be set for a single input.
	variables  []string
	readsClock bool
	// folders holds sets of files on which the code has worked, or that it has left.
	folders []map[string]string
	// replies holds some to the code's HTTP requests, with which it has worked.
	replies []protocol.Reply
	// options holds the flags that a program has taken, each with any value.
	options [][]string
	// edits holds what has become of each kind of change to a tool's inputs.
	edits map[Edit]editRecord
	// shapes holds those of the places in the world, by a key of each.
	shapes map[string]*shape
}

// A worldPart is a value that an input has in its world.
type worldPart struct {
	get func(Input) value.Value
	set func(Input, value.Value) Input
}

// UseSamples gives the generator the project's samples of files and commands.
func (g *Generator) UseSamples(samples Samples) {
	g.world.Samples = samples
}

// UsesWorld reports whether the generator has anything in the world to vary.
func (g *Generator) UsesWorld() bool {
	w := g.world
	return len(w.variables)+len(w.folders)+len(w.options)+len(w.replies) > 0 || w.readsClock
}

// HasWorld reports whether an input has variables, files or a time of its own.
func (in Input) HasWorld() bool {
	return len(in.World.Env)+len(in.World.Files)+len(in.World.Replies) > 0 || in.World.Now != 0
}

// InWorldOf returns the input with the variables, files and time of another.
func (in Input) InWorldOf(other Input) Input {
	in.World.Env = other.World.Env
	in.World.Files = other.World.Files
	in.World.Now = other.World.Now
	in.World.Replies = other.World.Replies
	return in
}

// worldShape returns the shape with a key, which begins with some samples.
func (g *Generator) worldShape(key string, samples func() []value.Value) *shape {
	if g.world.shapes[key] == nil {
		s := newShape()
		for _, v := range samples() {
			s.learn(v, value.Type{}, g.mutator.materials)
		}
		g.world.shapes[key] = s
	}
	return g.world.shapes[key]
}

func worldPlace(in Input, part worldPart, s *shape) Place {
	return Place{Value: part.get(in), step: -1, part: &part, shape: s}
}

// appendWorldPlaces adds the places in an input's variables, time, command line and files.
func (g *Generator) appendWorldPlaces(places []Place, in Input) []Place {
	for _, name := range g.world.variables {
		if _, isSet := in.World.Env[name]; isSet {
			s := g.worldShape("$"+name, func() []value.Value { return texts(g.settingsOf(name)...) })
			places = append(places, worldPlace(in, variablePart(name), s))
		}
	}
	if g.world.readsClock {
		s := g.worldShape("now", func() []value.Value { return ordinaryDates(value.Type{Name: value.Instant}) })
		places = append(places, worldPlace(in, clockPart, s))
	}
	places = g.appendOperandPlaces(places, in)
	places = g.appendReplyPlaces(places, in)
	for _, name := range sortedKeys(in.World.Files) {
		places = g.appendFilePlaces(places, in, name)
	}
	return places
}

// The times that every language's types hold, with room to spare.
var (
	earliestTime = time.Date(1971, time.January, 1, 0, 0, 0, 0, time.UTC)
	latestTime   = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)
)

var clockPart = worldPart{
	get: func(in Input) value.Value { return timeValue(in.World.Time()) },
	set: func(in Input, v value.Value) Input {
		t, _ := v.Time()
		return in.AtTime(t)
	},
}

func timeValue(t time.Time) value.Value {
	return value.Value{Kind: value.Date, Text: t.Format(time.RFC3339Nano)}
}

// AtTime returns the input at another time, or as it is if that is too far from the present.
func (in Input) AtTime(t time.Time) Input {
	if t.After(earliestTime) && t.Before(latestTime) {
		in.World.Now = t.UnixMilli()
	}
	return in
}

// ParseNow reads the "now" of a case, in milliseconds since 1970. It returns 0 if that is Absent.
func ParseNow(v value.Value) (int64, error) {
	t, _ := v.Time()
	now := Input{}.AtTime(t).World.Now
	if now == 0 && !v.Is(value.Absent) {
		return 0, errors.New(`"now" must be a time from 1971 to 2199, such as "2024-03-15T09:30:00Z"`)
	}
	return now, nil
}

// clockKnobs returns a knob that moves the time by days, and one that moves it by seconds.
func clockKnobs(in Input, p Place) []Knob {
	var knobs []Knob
	for _, unit := range []time.Duration{24 * time.Hour, time.Second} {
		turn := func(to float64) Input {
			return in.AtTime(in.World.Time().Add(time.Duration(seconds(to * unit.Seconds()).Int.Int64())))
		}
		knobs = append(knobs, Knob{IsWhole: true, Turn: turn, place: p})
	}
	return knobs
}

// AtOtherTimes returns base at the ends of days, months and years, and around the dates in it.
// Later inputs have their time varied too.
func (g *Generator) AtOtherTimes(base Input) []Input {
	g.world.readsClock = true
	var all []Input
	for i, day := range hazardDays {
		t, _ := time.Parse(time.DateTime, day+" "+hazardTimes[i%len(hazardTimes)]+":00") // they are all valid
		all = append(all, base.AtTime(t))
	}
	for _, v := range base.Values() {
		if t, isTime := v.Time(); isTime {
			for _, shift := range []time.Duration{0, time.Second, 24 * time.Hour, 24*time.Hour - time.Second} {
				all = append(all, base.AtTime(t.Add(shift)), base.AtTime(t.Add(-shift)))
			}
		}
	}
	return all
}

// Values returns all the values in an input's calls, at any depth, and then its arguments and variables.
func (in Input) Values() []value.Value {
	var all []value.Value
	for _, c := range in.Calls {
		c.Contains(func(v value.Value) bool {
			all = append(all, v)
			return false
		})
	}
	all = append(all, texts(in.World.Argv...)...)
	for _, name := range sortedKeys(in.World.Env) {
		all = append(all, value.OfString(in.World.Env[name]))
	}
	return all
}

// exoticNumeral matches one that only some languages read as a number.
var exoticNumeral = regexp.MustCompile(`^\s*[-+]?(\d+(_\d+)+|0[xXbBoO][\da-fA-F]+)\s*$`)

// IsExotic reports whether a text has a space or a control character other than ASCII's usual four, or is a numeral
// such as 1_000 or 0x1F. Nearly every two languages part on those, and they are not put into the world.
func IsExotic(text string) bool {
	return exoticNumeral.MatchString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return (unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff') && !strings.ContainsRune(" \t\r\n", r)
	})
}

// AddFolder keeps a set of files for other inputs to begin with.
func (g *Generator) AddFolder(files map[string]string) {
	isKnown := func(known map[string]string) bool { return maps.Equal(known, files) }
	if len(files) > 0 && len(g.world.folders) < maxFolders && !slices.ContainsFunc(g.world.folders, isKnown) {
		g.world.folders = append(g.world.folders, files)
	}
}

// withOtherWorld makes one change to what an input's world has. Single values are changed through their places.
func (g *Generator) withOtherWorld(in Input, pool Pool) Input {
	m := g.mutator
	var edits []func() Input
	if names := g.world.variables; names != nil {
		name := pick(m, names)
		edits = append(edits,
			func() Input { return in.withVariable(name, pick(m, g.settingsOf(name))) },
			func() Input { return in.withVariablesOf(pick(m, pool.Corpus)) },
			func() Input { return pick(m, []Input{in, in.withoutVariable(name)}) })
	}
	if g.world.folders != nil {
		edits = append(edits, func() Input { return in.withFiles(pick(m, g.world.folders)) })
	}
	if names := sortedKeys(in.World.Files); names != nil {
		edit := func() Input { return g.withEditedFile(in, pick(m, names)) }
		lines := func() Input { return g.withOtherLines(in, pick(m, pool.Corpus)) }
		edits = append(edits, edit, edit, lines, lines, func() Input { return g.withOtherFiles(in) })
	}
	if g.world.replies != nil {
		edits = append(edits, func() Input { return g.withOtherReplies(in) })
	}
	if g.world.vocabulary.optionalFields != nil && len(in.World.Files)+len(in.World.Replies) > 0 {
		edits = append(edits, func() Input { return g.withoutOptionalField(in) })
	}
	if g.world.options != nil {
		edits = append(edits, func() Input { return g.withOtherOptions(in) })
	}
	if edits == nil {
		return in
	}
	return pick(m, edits)()
}

// simplerWorlds returns the input without each part of its world, and with fewer lines in each file.
func simplerWorlds(in Input) []Input {
	var all []Input
	if in.World.Now != 0 {
		plain := in
		plain.World.Now = 0
		all = append(all, plain)
	}
	for _, name := range sortedKeys(in.World.Env) {
		all = append(all, in.withoutVariable(name))
	}
	for _, name := range sortedKeys(in.World.Files) {
		all = append(all, in.withoutFile(name))
	}
	for _, name := range sortedKeys(in.World.Files) {
		for _, text := range shorterFiles(in.World.Files[name]) {
			all = append(all, in.WithFile(name, text))
		}
	}
	return append(all, fewerReplies(in)...)
}

// Surroundings returns the input's variables, files and time as a case spells them. It lacks those that are not set.
func (in Input) Surroundings() value.Value {
	v := value.Value{Kind: value.Map}
	if len(in.World.Env) > 0 {
		v = v.WithField("env", mapValue(in.World.Env))
	}
	if len(in.World.Files) > 0 {
		v = v.WithField("files", mapValue(in.World.Files))
	}
	if len(in.World.Replies) > 0 {
		v = v.WithField("replies", RepliesValue(in.World.Replies))
	}
	if in.World.Now != 0 {
		v = v.WithField("now", value.OfString(timeValue(in.World.Time()).Text))
	}
	return v
}

func mapValue(texts map[string]string) value.Value {
	v := value.Value{Kind: value.Map}
	for _, name := range sortedKeys(texts) {
		v = v.WithField(name, protocol.TextOrBytes(texts[name]))
	}
	return v
}

// WordValue returns a word of a file or a command line as a number if it is one, and else as a string.
func WordValue(word string) value.Value {
	if n, err := strconv.ParseInt(word, 10, 64); err == nil && strconv.FormatInt(n, 10) == word {
		return value.OfInt(n)
	}
	return value.OfString(word)
}
