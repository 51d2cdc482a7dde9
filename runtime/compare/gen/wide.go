package gen

// This file makes wide inputs: known ones after a few changes that nothing holds to the form of the seeds.
// Each change is at one place, of any depth, so the rest of the input stays valid.

import (
	"math"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// changeCounts holds how many places of one input are changed, each as often as it is to be drawn.
var changeCounts = []int{0, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4}

// Wide returns a mutation of one of bases, of which the earlier are likelier. It may be an input that is known.
func (g *Generator) Wide(pool Pool, bases []Input) Input {
	m := g.mutator
	base := bases[min(m.IntN(len(bases)), m.IntN(len(bases)))]
	in := base
	changes := pick(m, changeCounts)
	switch {
	case in.IsProgram() && !g.UsesWorld():
		return m.nearProgram(in, g.counts).InWorldOf(base)
	case in.IsProgram():
		in = g.withOtherInput(in)
	case len(in.Calls) > 1 && m.chance(chanceRepeatCalls):
		in = m.withRepeatedCalls(in)
		changes--
	case g.domains.IsClass() && m.chance(chanceNewSequence):
		in = g.nearSequence(in)
		changes--
	case g.domains.IsClass():
	case changes == 0 || m.chance(chanceShapedChange):
		in = g.reshaped(in, pool)
	}
	in = g.withChain(in).InWorldOf(base)
	for g.UsesWorld() && m.chance(chanceOtherWorld) {
		in = g.withOtherWorld(in, pool)
		changes--
	}
	if m.chance(chanceTwins) {
		in = g.withTwins(in)
		changes--
	}
	if g.hasTimesOrDecimals && m.chance(chanceRelatedValues) {
		in = pick(m, []func(Input) Input{g.withRespelledCopy, g.withRelatedTimes})(in)
		changes--
	}
	if m.chance(chanceAllChoices) {
		in = g.withOtherChoices(in)
	}
	for ; changes > 0; changes-- {
		in = g.changed(in)
	}
	return in
}

// withRepeatedCalls makes a few calls of a sequence many times over, or adds as many at its end.
// Some states take a long history to reach.
func (m *mutator) withRepeatedCalls(in Input) Input {
	const maxStretch, maxCalls = 3, 300
	from := 1 + m.IntN(len(in.Calls)-1)
	stretch := firstN(in.Calls[from:], pick(m, []int{1, 1 + m.IntN(maxStretch)}))
	times := min(max(1, int(m.length(value.Value{}))), max(0, maxCalls-len(in.Calls))/len(stretch))
	at := pick(m, []int{from, len(in.Calls)})
	return Sequence(slices.Insert(slices.Clone(in.Calls), at, slices.Repeat(stretch, times)...)...)
}

// reshaped changes an argument of a function in the way of its samples, or takes it from another input.
func (g *Generator) reshaped(in Input, pool Pool) Input {
	m := g.mutator
	c := in.Calls[0]
	if len(c.Args) == 0 {
		return in
	}
	if m.chance(chanceCrossOver) {
		i := m.IntN(len(c.Args))
		return in.WithArg(0, i, pick(m, pool.Corpus).Calls[0].Args[i])
	}
	c.Args = slices.Clone(c.Args)
	g.domains.Of(c.Callable).mutateArgument(m, c.Args)
	return Sequence(c)
}

// withOtherChoices changes several places at once, since a cell of a table needs both its row and its column.
func (g *Generator) withOtherChoices(in Input) Input {
	m := g.mutator
	for _, p := range g.places(in) {
		if !p.isClosed() && len(p.shape.choices) > 0 && in.at(p).Kind == p.Value.Kind && m.chance(chanceChoice) {
			in = in.With(p, pick(m, p.shape.choices))
		}
	}
	return in
}

// smallNumbers lie around the places where text and numbers sort differently.
var smallNumbers = []float64{0, 1, 2, 9, 10, 11, 100}

// withTwins gives two places of one kind values that differ in one spot. That is where an ordering is decided.
func (g *Generator) withTwins(in Input) Input {
	m := g.mutator
	places := slices.DeleteFunc(g.openPlaces(in), func(p Place) bool { return len(p.Value.Items) > 0 })
	if len(places) == 0 {
		return in
	}
	p := pick(m, places)
	q := pick(m, slices.DeleteFunc(places, func(q Place) bool { return q.Value.Kind != p.Value.Kind }))
	first := p.Value
	second := m.wide(p, first)
	switch spans := digits.FindAllStringIndex(first.Text, -1); {
	case !isString(first):
	case spans != nil && m.chance(chanceTwinNumerals):
		at := pick(m, spans)
		first = value.OfString(withNumeral(p.Value.Text, at, pick(m, smallNumbers)))
		second = value.OfString(withNumeral(p.Value.Text, at, pick(m, smallNumbers)))
	case m.chance(chanceTwinEndings):
		first = value.OfString(p.Value.Text + pick(m, hazardOrder))
		second = value.OfString(p.Value.Text + pick(m, hazardOrder))
	}
	in = in.With(p, first)
	if in.at(q).Kind != q.Value.Kind {
		return in // the first change has merged it with another
	}
	return in.With(q, second)
}

// changed returns an input with another value in one place.
func (g *Generator) changed(in Input) Input {
	m := g.mutator
	places := g.places(in)
	if len(places) == 0 {
		return in
	}
	p := m.choosePlace(in, places)
	v := m.wide(p, pick(m, places).Value)
	if m.chance(chanceAllCopies) && p.isRepeated(places) {
		return in.withAll(places, p, v)
	}
	in = in.With(p, v)
	if m.chance(chanceKeepRelations) && p.part == nil {
		c := in.Calls[p.step]
		g.domains.Of(c.Callable).relations.restore(c.Args, p.arg)
	}
	return in
}

// choosePlace draws an argument as often as another, however many places it has, and the world as often as all.
func (m *mutator) choosePlace(in Input, places []Place) Place {
	if first := slices.IndexFunc(places, func(p Place) bool { return p.part != nil }); first >= 0 {
		if first == 0 || m.chance(chanceWorldPlace) {
			return pick(m, places[first:])
		}
		places = places[:first]
	}
	p := pick(m, places)
	if arg := m.IntN(len(in.Calls[p.step].Args)); arg != p.arg && m.chance(chanceEvenArguments) {
		if i := slices.IndexFunc(places, func(q Place) bool { return q.step == p.step && q.arg == arg }); i >= 0 {
			return places[i]
		}
	}
	return p
}

// wide returns another value for a place. The peer is a value from elsewhere in the input.
func (m *mutator) wide(p Place, peer value.Value) value.Value {
	v := p.Value
	switch {
	case p.isClosed():
		return m.mutate(v, p.shape)
	case len(p.shape.choices) > 0 && m.chance(chanceKnownChoice):
		return pick(m, p.shape.choices)
	case v.Is(value.Bool):
		return value.OfBool(!v.IsTrue())
	case m.chance(chanceShapedValue):
		return m.mutate(v, p.shape)
	case v.IsNumber():
		return p.number(m.wideNumber(v.Number(), p.takesFractions(), peer))
	case isString(v):
		return value.OfString(m.wideText(p, peer))
	case v.Is(value.Date) && peer.Is(value.Date) && m.chance(chanceLikePeer):
		t, _ := m.date(peer).Time()
		return dateLike(v, t)
	case v.IsTextual():
		return m.textual(v, peer)
	case v.Is(value.List) && v.Len() > 0 && p.isResizable() && m.chance(chanceTwinItem):
		return m.withTwin(v, p.shape)
	case p.isResizable() && m.chance(chanceResizeValue):
		return m.withLength(p, m.length(peer))
	}
	if hazards := hazardsFor(p); hazards != nil && m.chance(chanceHazard) {
		return pick(m, hazards)
	}
	return m.mutate(v, p.shape)
}

// logUniform returns a whole number below a power of two, each number of bits being as likely as another.
func (m *mutator) logUniform(bits float64) float64 {
	return math.Floor(math.Exp2(m.Float64() * bits))
}

// constant returns one of the numbers that the code names, or else a small one.
func (m *mutator) constant() float64 {
	const small = 10
	if len(m.materials.Numbers) == 0 {
		return float64(m.IntN(small))
	}
	return pick(m, m.materials.Numbers).Number()
}

func (m *mutator) nudge() float64 {
	return pick(m, []float64{0, 0, -1, 1})
}

// The sizes of numbers, in bits: everyday ones, and those up to byte counts and timestamps.
const (
	everydayBits = 17
	largeBits    = 44
)

// wideNumber returns a number in place of n.
func (m *mutator) wideNumber(n float64, takesFractions bool, peer value.Value) float64 {
	if takesFractions && m.chance(chanceFractionalNumber) {
		return m.fraction(n)
	}
	draws := [...]func() float64{
		func() float64 { return pick(m, hazardInts) },
		func() float64 { return m.logUniform(everydayBits) },
		func() float64 { return m.logUniform(everydayBits) },
		func() float64 { return m.logUniform(largeBits) },
		func() float64 { return pick(m, hazardInts) + m.nudge()*m.logUniform(everydayBits) },
		func() float64 { return pick(m, []float64{-n, -m.logUniform(everydayBits)}) },
		func() float64 { return n + m.nudge()*m.logUniform(6) },
		func() float64 { return n * pick(m, []float64{2, 0.5, 10, 0.1, 1000, 2 * m.Float64()}) },
		func() float64 { return m.constant() + m.nudge() },
		func() float64 { return m.constant()*pick(m, []float64{m.constant(), m.logUniform(6), 0.5}) + m.nudge() },
		m.tie,
		m.tie,
		func() float64 { return max(peer.Number(), float64(peer.Len())) + m.nudge() },
	}
	return math.Round(pick(m, draws[:])())
}

// tie returns a number of either sign that lies halfway between two multiples of one that the code names.
func (m *mutator) tie() float64 {
	const multiples = 4
	return (float64(m.IntN(2*multiples)-multiples) + 0.5) * m.constant()
}

// fraction returns a number with few decimal places, as people write them. Many are ties for some rounding.
func (m *mutator) fraction(n float64) float64 {
	const scale = 1e6
	unit := pick(m, []float64{0.5, 0.125, 0.1, 0.05, 0.01, 0.01, 0.005, 0.001})
	x := pick(m, []float64{
		m.logUniform(everydayBits) * unit,
		m.logUniform(everydayBits) * unit,
		-m.logUniform(everydayBits) * unit,
		n + m.nudge()*unit,
		m.constant() + m.nudge()*unit,
		math.Floor(n) + pick(m, hazardFloats),
	})
	return pick(m, []float64{math.Round(x*scale) / scale, math.Round(x*scale) / scale, pick(m, hazardFloats)})
}

// length returns a length for a text or a collection. Most are short, since long inputs are slow.
func (m *mutator) length(peer value.Value) float64 {
	const usualBits, mostUsual = 6, 300
	n := pick(m, []float64{
		m.constant(), m.constant(), peer.Number(), m.logUniform(usualBits), m.logUniform(usualBits), 0,
	})
	if math.Abs(n) > mostUsual {
		return m.logUniform(usualBits)
	}
	return n + m.nudge()
}

// withTwin adds to a list a near copy of one of its items. Ties decide whether a sort is stable, and which one wins.
func (m *mutator) withTwin(v value.Value, s *shape) value.Value {
	i := m.IntN(v.Len())
	item := Place{Value: v.Items[i], shape: s.of(v, i)}
	twin := item.Value
	if places := appendPlaces(nil, item); len(places) > 0 {
		p := pick(m, places)
		twin = replaced(twin, p.path, m.wide(p, p.Value))
	}
	return m.insert(v, s, twin)
}

// piece returns something to put into a string.
func (m *mutator) piece(s *shape) string {
	switch {
	case len(s.pieces) > 0 && m.chance(chanceKnownPiece):
		return pick(m, s.pieces)
	case len(m.materials.Strings) > 0 && m.chance(chanceConstantPiece):
		return pick(m, m.materials.Strings)
	case len(m.materials.Matches) > 0 && m.chance(chanceMatchPiece):
		return pick(m, m.materials.Matches)
	}
	return pick(m, []string{pick(m, hazardPieces), pick(m, hazardPieces), string(rune(' ' + m.IntN('~'-' '+1)))})
}

// wideText returns a string in place of the one at p.
func (m *mutator) wideText(p Place, peer value.Value) string {
	text := p.Value.Text
	if peer.IsTextual() && m.chance(chanceLikePeer) {
		return m.withWord(text, m.partOf(plainName, peer))
	}
	if isString(peer) && peer.Text != text && m.chance(chanceLikePeer) {
		return m.likePeer(text, peer.Text, p.shape)
	}
	if spans := digits.FindAllStringIndex(text, -1); spans != nil && m.chance(chanceWideNumeral) {
		return m.wideNumeral(text, pick(m, spans), peer)
	}
	runes := []rune(text)
	at := pick(m, []int{0, len(runes), m.IntN(len(runes) + 1), m.IntN(len(runes) + 1)})
	end := at + m.IntN(len(runes)-at+1)
	piece := m.piece(p.shape)
	draws := [...]func() string{
		func() string { return splice(runes, at, at, piece) },
		func() string { return splice(runes, at, at, piece) },
		func() string { return splice(runes, at, at, piece+m.piece(p.shape)) },
		func() string { return splice(runes, at, at+len([]rune(piece)), piece) },
		func() string { return splice(runes, at, end, piece) },
		func() string {
			return splice(runes, at, end, piece+string(runes[at:end])+closingBrackets.Replace(piece))
		},
		func() string { return splice(runes, end, end, string(runes[at:end])) },
		func() string { return text + piece + pick(m, []string{text, m.fresh(p.shape).Text, peer.Text}) },
		func() string { return m.withWord(text, pick(m, []string{piece, pick(m, hazardTexts)})) },
		func() string { return pick(m, []string{piece, pick(m, hazardTexts), m.recased(text)}) },
		func() string { return m.withLength(p, m.length(peer)).Text },
	}
	return pick(m, draws[:])()
}

var closingBrackets = strings.NewReplacer("(", ")", "[", "]", "{", "}", "<", ">")

// likePeer returns a string that is related to another of the input: equal, nearly so, a part of it, or around it.
func (m *mutator) likePeer(text, peer string, s *shape) string {
	runes := []rune(peer)
	cut := m.IntN(len(runes) + 1)
	draws := [...]func() string{
		func() string { return peer },
		func() string { return m.recased(peer) },
		func() string { return pick(m, []string{string(runes[:cut]), string(runes[cut:])}) },
		func() string { return pick(m, []string{peer + text, text + peer, peer + m.piece(s) + text}) },
		func() string { return splice(runes, cut, cut+m.IntN(2), m.piece(s)) },
		func() string { return m.withWord(text, peer) },
		func() string { return m.word(peer, text) },
		func() string { return m.word(peer, text) },
	}
	return pick(m, draws[:])()
}

func (m *mutator) recased(text string) string {
	runes := []rune(text)
	first := strings.ToUpper(string(firstN(runes, 1)))
	return pick(m, []string{strings.ToUpper(text), strings.ToLower(text), splice(runes, 0, 1, first)})
}

// withWord puts a word in place of one of a text's runs of letters.
func (m *mutator) withWord(text, word string) string {
	spans := letters.FindAllStringIndex(text, -1)
	if spans == nil {
		return text + word
	}
	at := pick(m, spans)
	return text[:at[0]] + word + text[at[1]:]
}

// wideNumeral changes the number in a span of a text, or the date or time that it belongs to.
func (m *mutator) wideNumeral(text string, at []int, peer value.Value) string {
	if forms := withHazardForms(text); forms != nil && m.chance(chanceHazard) {
		return pick(m, forms)
	}
	before, number, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	i := m.IntN(len(number))
	digit := string(decimalDigits[m.IntN(len(decimalDigits))])
	draws := [...]func() string{
		func() string { return withNumeral(text, at, m.wideNumber(1, false, peer)) },
		func() string { return withNumeral(text, at, m.wideNumber(1, false, peer)) },
		func() string { return before + m.numeral(number) + after },
		func() string { return before + number[:i] + digit + number[i+1:] + after },
		func() string { return before + number[:i] + digit + number[i:] + after },
		func() string { return before + pick(m, []string{"0", "-", "+"}) + number + after },
		func() string { return before + value.OfFloat(m.fraction(1)).String() + after },
	}
	return pick(m, draws[:])()
}
