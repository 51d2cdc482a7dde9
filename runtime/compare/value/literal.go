package value

// This file reads literals out of source code, comments and documents, where examples of calls are found.
// Such text may be in any language or none, so one lenient grammar takes the common spellings of them all.

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Scanner reads literals as Python, JavaScript, Go and Java write them. Its methods report false for anything else.
type Scanner struct {
	// Rest is the text that has not been read.
	Rest  string
	depth int
}

const maxLiteralDepth = 20

// Parts of the patterns below.
const (
	prefixedDigits = `0[xXbBoO][\da-fA-F_]+`
	decimalDigits  = `(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	goType         = `(?:interface\{\}|[\w.*\[\]]+)`
)

var (
	// spacing takes in the mark that continues a comment or a doctest on the next line.
	spacing    = regexp.MustCompile(`^(?:\s*\n\s*(?:\.\.\.|//|#|\*)\s)?\s*`)
	number     = regexp.MustCompile(`^[-+]?(?:` + prefixedDigits + `|` + decimalDigits + `)[nLlfFdD]?`)
	identifier = regexp.MustCompile(`^[A-Za-z_$][\w$.]*`)
	keyword    = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=(?:[^=>]|$)`)

	// These match the type before a literal's braces, and the opening brace.
	arrayType = regexp.MustCompile(`^(?:(?:\[[\d.]*\])+` + goType + `|new \w+(?:\[\])+\s*)\{`)
	mapType   = regexp.MustCompile(`^map\[(?:interface\{\}|\w+)\]` + goType + `\{`)

	// conversion matches the start of a call that leaves its one argument as it is, or with none makes an empty list.
	conversion = regexp.MustCompile(`^(?:new \w+<[\w, ]*>|Optional\.of|list|int64|float64)\(`)
	// listMakers are the functions that make a list of their arguments.
	listMakers = []string{"Arrays.asList", "List.of"}
)

// The prefixes that a string may have.
const (
	bytesPrefix = "b"
	rawPrefix   = "r"
)

var stringPrefixes = []string{"", bytesPrefix, rawPrefix, "u"}

func (s *Scanner) skipSpace() {
	s.Rest = s.Rest[len(spacing.FindString(s.Rest)):]
}

// Take skips token, if it comes next.
func (s *Scanner) Take(token string) bool {
	s.skipSpace()
	rest, ok := strings.CutPrefix(s.Rest, token)
	s.Rest = rest
	return ok
}

// takeMatch skips a match of re, if one comes next, and returns it.
func (s *Scanner) takeMatch(re *regexp.Regexp) string {
	s.skipSpace()
	found := re.FindString(s.Rest)
	s.Rest = s.Rest[len(found):]
	return found
}

// takeSeparator skips the comma after an item. It returns false unless there is one, or the closing bracket is next.
func (s *Scanner) takeSeparator(closing string) bool {
	return s.Take(",") || strings.HasPrefix(s.Rest, closing)
}

// Arguments reads the arguments of a call, after its opening bracket.
func (s *Scanner) Arguments() (positional []Value, named Value, ok bool) {
	named.Kind = Map
	for !s.Take(")") {
		name := keyword.FindStringSubmatch(s.Rest)
		if name != nil {
			_, s.Rest, _ = strings.Cut(s.Rest, "=")
		}
		v, ok := s.Literal()
		switch {
		case !ok || !s.takeSeparator(")"):
			return nil, named, false
		case name != nil:
			named = named.WithField(name[1], v)
		default:
			positional = append(positional, v)
		}
	}
	return positional, named, true
}

// Literal reads one value.
func (s *Scanner) Literal() (Value, bool) {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxLiteralDepth {
		return Value{}, false
	}
	if text := s.takeMatch(number); text != "" {
		return parseNumber(text)
	}
	switch {
	case s.takeMatch(arrayType) != "":
		v, ok := s.braces()
		return asLists(v), ok
	case s.takeMatch(mapType) != "", s.Take("{"):
		return s.braces()
	case s.Take("["):
		return s.items(List, "]")
	case s.Take("("):
		return s.parentheses()
	case s.takeMatch(conversion) != "":
		if s.Take(")") {
			return OfList(), true
		}
		v, ok := s.Literal()
		return v, ok && s.Take(")")
	}
	return s.afterWord(s.takeMatch(identifier))
}

// afterWord reads the rest of a literal that begins with a word, which may be empty.
func (s *Scanner) afterWord(word string) (Value, bool) {
	isAtQuote := s.Rest != "" && strings.ContainsRune("\"'`", rune(s.Rest[0]))
	switch {
	case isAtQuote && slices.Contains(stringPrefixes, word):
		return s.quoted(word)
	case slices.Contains(listMakers, word) && s.Take("("):
		return s.items(List, ")")
	}
	switch word {
	case "True", "true":
		return OfBool(true), true
	case "False", "false":
		return OfBool(false), true
	case "None", "null", "nil":
		return Value{Kind: Null}, true
	}
	return Value{}, false
}

// asLists turns the braces in an array literal, which were read as sets or empty maps, into lists.
func asLists(v Value) Value {
	if v.Is(Set) || v.Is(Map) && v.Len() == 0 {
		v.Kind = List
		for i, item := range v.Items {
			v.Items[i] = asLists(item)
		}
	}
	return v
}

func parseNumber(text string) (Value, bool) {
	digits := strings.TrimRight(text, "nLl")
	// Decimal comes first, so that a leading zero does not mean octal. Base 0 allows prefixes and underscores.
	for _, base := range []int{10, 0} {
		if n, ok := new(big.Int).SetString(digits, base); ok {
			return Value{Kind: Int, Int: n}, true
		}
	}
	f, err := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), 64)
	return OfFloat(f), err == nil
}

// items reads a sequence after its opening bracket.
func (s *Scanner) items(kind Kind, closing string) (Value, bool) {
	v := Value{Kind: kind}
	for !s.Take(closing) {
		item, ok := s.Literal()
		if !ok || !s.takeSeparator(closing) {
			return Value{}, false
		}
		v.Items = append(v.Items, item)
	}
	return v, true
}

// parentheses reads a tuple, or a single value if no comma follows it.
func (s *Scanner) parentheses() (Value, bool) {
	start := s.Rest
	v, ok := s.items(Tuple, ")")
	if !ok || len(v.Items) != 1 {
		return v, ok
	}
	inner := start[:len(start)-len(s.Rest)-len(")")]
	if strings.HasSuffix(strings.TrimSpace(inner), ",") {
		return v, true
	}
	return v.Items[0], true
}

// braces reads a map, or a set if there are no keys.
func (s *Scanner) braces() (Value, bool) {
	v := Value{Kind: Map}
	for !s.Take("}") {
		if !s.entry(&v) || !s.takeSeparator("}") {
			return Value{}, false
		}
	}
	return v, true
}

// entry adds a key and its item to a map, or a member to a set. A key may be a bare name.
func (s *Scanner) entry(v *Value) bool {
	start := s.Rest
	first, isLiteral := s.Literal()
	if !isLiteral {
		s.Rest = start
		first = OfString(s.takeMatch(identifier))
	}
	if !s.Take(":") {
		v.Kind = Set
		v.Items = append(v.Items, first)
		return isLiteral && v.Keys == nil
	}
	item, ok := s.Literal()
	*v = v.With(first, item)
	return ok && v.Kind == Map
}

// quoted reads a string, from its opening quote. Only a backquoted one may span lines, and it may not be a template.
func (s *Scanner) quoted(prefix string) (Value, bool) {
	quote := s.Rest[:1]
	isBackquoted := quote == "`"
	s.Rest = s.Rest[1:]
	var text []byte
	for s.Rest != "" && s.Rest[:1] != quote && (s.Rest[0] != '\n' || isBackquoted) {
		text = s.appendCharacter(text, prefix)
	}
	v := OfString(string(text))
	if prefix == bytesPrefix {
		v.Kind = Bytes
	}
	rest, isClosed := strings.CutPrefix(s.Rest, quote)
	s.Rest = rest
	isTemplate := isBackquoted && strings.Contains(v.Text, "${")
	return v, isClosed && !isTemplate
}

// appendCharacter moves one byte, or what one escape stands for, from the scanner to text.
func (s *Scanner) appendCharacter(text []byte, prefix string) []byte {
	if s.Rest[0] == '\\' && prefix != rawPrefix {
		r, _, rest, err := strconv.UnquoteChar(s.Rest, '"')
		switch {
		case err == nil && prefix == bytesPrefix:
			s.Rest = rest
			return append(text, byte(r))
		case err == nil:
			s.Rest = rest
			return append(text, string(r)...)
		case strings.HasPrefix(s.Rest, `\'`):
			s.Rest = s.Rest[1:]
		}
	}
	text = append(text, s.Rest[0])
	s.Rest = s.Rest[1:]
	return text
}
