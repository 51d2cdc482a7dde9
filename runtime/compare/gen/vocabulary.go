package gen

// This file collects what a source shows of the text that its code reads, and makes words and lines of that.
// Code seldom comes with a sample file. It does have regular expressions, the names of the fields that it splits a
// line into, the templates of what it writes, and comments such as `a line is "DATE,NAME,AMOUNT"`.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

const (
	maxForms      = 60
	maxFormLength = 100
	maxPieces     = 200
)

// A vocabulary is what files and command lines are made of.
type vocabulary struct {
	patterns []*pattern
	// forms holds lines that may have placeholders, as "- {kind}: TEXT" has.
	forms []string
	// pieces holds the short strings of the code, and those that it has been seen to compare its input with.
	pieces []string
	// separators holds the marks at which the code may split a line. It has at least one.
	separators []string
	// optionalFields holds the names of those in JSON that the code can do without.
	optionalFields []string
}

var (
	quotedText = regexp.MustCompile("\"((?:[^\"\\\\\\n]|\\\\.)+)\"|\\B'((?:[^'\\\\\\n]|\\\\.)+)'\\B|`([^`\\n]+)`")
	// prose matches what is more likely a message or a regular expression than a line of data.
	prose = regexp.MustCompile(`[a-z]{2,} [a-z]{2,} [a-z]{2,}|^(?i:usage|cannot|invalid)|` +
		`\\[dws.]|\[\^|-9\]|^--?[a-z]`)
	escapes = strings.NewReplacer(`\t`, "\t", "<TAB>", "\t", "<tab>", "\t", `\n`, "", `\r`, "", `\"`, `"`, `\\`, `\`)
	// hole matches a placeholder in a template or a description.
	hole = regexp.MustCompile(`\$?\{[^{}"]*\}|%[-\d.]*[sdvf]|<[\w -]+>|YYYY-MM(-DD)?|HH:MM(:SS)?|\b[A-Z][A-Z_]*\b`)
)

func newVocabulary(source, code string, constants []string) vocabulary {
	v := vocabulary{optionalFields: optionalFieldsIn(source)}
	for _, text := range constants {
		v.addPiece(text)
	}
	for _, text := range slices.Concat(patternsIn(code, maxTablePatterns), patternPartsIn(code)) {
		if p := parsePattern(text); p != nil {
			v.patterns = append(v.patterns, p)
		}
	}
	for _, mark := range []string{",", ";", "\t", "|", "=", ":", " "} {
		if slices.Contains(constants, mark) || mark == "," && strings.Contains(code, "csv") {
			v.separators = append(v.separators, mark)
		}
	}
	if v.separators == nil {
		v.separators = []string{" ", ","}
	}
	for _, block := range blocksIn(source) {
		for line := range strings.Lines(block) {
			v.addForm(strings.TrimSuffix(line, "\n"))
		}
	}
	for _, found := range quotedText.FindAllStringSubmatch(source, -1) {
		if text := found[1] + found[2] + found[3]; !prose.MatchString(text) && !commandWord.MatchString(text) {
			v.addForm(escapes.Replace(text))
		}
	}
	return v
}

func (v *vocabulary) addForm(form string) {
	isOfUse := 1 < len(form) && len(form) <= maxFormLength && !slices.Contains(v.forms, form)
	if isOfUse && isHarmless(form) && len(v.forms) < maxForms {
		v.forms = append(v.forms, form)
	}
}

func (v *vocabulary) addPiece(text string) {
	isOfUse := text != "" && !isFlag(text) && isHarmless(text)
	if isOfUse && len(v.pieces) < maxPieces && !slices.Contains(v.pieces, text) {
		v.pieces = append(v.pieces, text)
	}
}

// isHarmless reports whether a text can be put into a line. A quote that is not closed only shows how parsers give up.
func isHarmless(text string) bool {
	return !IsExotic(text) && !strings.ContainsAny(text, "\r\n") && strings.Count(text, `"`)%2 == 0
}

// filled returns a form with a value for each placeholder. A word in capitals that the code names is a keyword.
func (g *Generator) filled(form string) string {
	return hole.ReplaceAllStringFunc(form, func(name string) string {
		isKeyword := func(piece string) bool { return slices.Contains(hole.FindAllString(piece, -1), name) }
		switch {
		case constantName.MatchString(name) && slices.ContainsFunc(g.Constants().Strings, isKeyword):
			return name
		case name[0] == '%' && strings.ContainsAny(name, "df"):
			name = "N"
		}
		return g.valueNamed(strings.Trim(name, "${}<>"))
	})
}

var (
	moneyName = regexp.MustCompile(`(?i)price|amount|cost|total|balance|rate|weight|fee`)
	countName = regexp.MustCompile(`(?i)^[nxyij]$|num|count|qty|quantity|size|width|height|length|line|score|point|` +
		`mark|hits|cents|days|hours|minutes|seconds|ms$|bytes|limit|offset|age$|level|stock|units|start|end$|max|min`)
	plainWords = []string{"ann", "bo", "cy", "Ann", "alpha", "beta", "a", "b", "x1", "AB-1", "A1", "two words"}
)

// valueNamed returns an everyday value for a field or a placeholder. Values recur, so that lines have keys in common.
func (g *Generator) valueNamed(name string) string {
	m := g.mutator
	switch samples := Formatted(value.String, strings.ToLower(name)); {
	case timePlaceholder.MatchString(name):
		return timeFields.Replace(name)
	case moneyName.MatchString(name):
		return pick(m, []string{g.decimalWord(), g.decimalWord(), g.numberWord()})
	case strings.EqualFold(name, "year"):
		return pick(m, Formatted(value.Int, name)).String()
	case samples != nil:
		return strings.TrimPrefix(pick(m, samples).Text, "/")
	case countName.MatchString(name), numberPlaceholder.MatchString(name):
		return g.numberWord()
	}
	return pick(m, plainWords[:3])
}

// numberWord returns a whole number. Most are small, or beside one that the code names.
func (g *Generator) numberWord() string {
	const few, some = 4, 13
	m := g.mutator
	n := pick(m, []float64{
		float64(m.IntN(few)), float64(m.IntN(some)), float64(m.IntN(some)), m.logUniform(everydayBits / 2),
		m.logUniform(everydayBits), m.constant() + m.nudge(),
	})
	return strconv.FormatInt(int64(max(0, min(n, hugeWord))), 10)
}

// hugeWord bounds the numbers of numberWord, which the code may count up to.
const hugeWord = 1 << 24

// decimalWord returns a number with two decimal places.
func (g *Generator) decimalWord() string {
	m := g.mutator
	cents := pick(m, []string{"00", "50", "25", "05", "99", strconv.Itoa(10 + m.IntN(90))})
	return g.numberWord() + "." + cents
}

// wordsOf returns those of an input's command line and texts.
func wordsOf(in Input) []string {
	words := slices.DeleteFunc(slices.Clone(in.World.Argv), isFlag)
	for _, t := range lineFilesOf(in) {
		words = append(words, fileWord.FindAllString(t.get(in), maxFileWords)...)
	}
	return words
}

// anyWord returns a word of any kind that the code may take. It is often one that the input has already.
func (g *Generator) anyWord(in Input) string {
	m := g.mutator
	v := g.world.vocabulary
	known := append(wordsOf(in), plainWords[0])
	draws := []func() string{
		func() string { return pick(m, known) },
		func() string { return pick(m, known) },
		func() string { return pick(m, plainWords) },
		g.numberWord,
		g.decimalWord,
		func() string {
			return g.valueNamed(pick(m, []string{"date", "date", "time", "version", "ip", "email"}))
		},
	}
	if v.pieces != nil {
		draws = append(draws, func() string { return pick(m, v.pieces) })
	}
	if v.patterns != nil {
		draws = append(draws, func() string { return g.variedMatch(pick(m, v.patterns).syntax, known) })
	}
	return pick(m, draws)()
}

// anyLine returns a line, without its end, of any kind that the code may read.
func (g *Generator) anyLine(in Input) string {
	m := g.mutator
	v := g.world.vocabulary
	separator := pick(m, v.separators)
	draws := []func() string{
		func() string { return g.anyWord(in) },
		func() string { return g.anyWord(in) + pick(m, []string{separator, " ", ""}) + g.anyWord(in) },
	}
	if v.forms != nil {
		form := func() string { return g.filled(pick(m, v.forms)) }
		draws = append(draws, form, form)
	}
	if v.patterns != nil {
		match := func() string { return g.variedMatch(pick(m, v.patterns).syntax, wordsOf(in)) }
		draws = append(draws, match, match)
	}
	return pick(m, draws)()
}
