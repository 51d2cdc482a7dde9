package value

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Scanner reads literals as Python, JavaScript, Go and Java write them, in
// code or in comments. Its methods report false for anything else.
type Scanner struct {
	Rest  string
	depth int
}

var (
	spacing = regexp.MustCompile(`^(?:\s*\n\s*(?:\.\.\.|//|#|\*)\s)?\s*`) // with what continues a comment or a doctest
	number  = regexp.MustCompile(`^[-+]?(?:0[xXbBoO][\da-fA-F_]+|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[nLlfFdD]?`)
	name    = regexp.MustCompile(`^[A-Za-z_$][\w$.]*`)
	keyword = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=(?:[^=>]|$)`)
	// The type before a Go or Java literal's braces.
	typed = regexp.MustCompile(`^(?:(?:\[[\d.]*\])+(?:interface\{\}|[\w.*\[\]]+)|map\[(?:interface\{\}|\w+)\](?:interface\{\}|[\w.*\[\]]+)|new \w+(?:\[\])+\s*)\{`)
	// Calls that make a collection of their arguments, or that leave their one argument as it is.
	lists   = []string{"Arrays.asList", "List.of"}
	wrapper = regexp.MustCompile(`^(?:new \w+<[\w, ]*>|Optional\.of|list|int64|float64)\(`)
)

// Take skips token, if it comes next.
func (s *Scanner) Take(token string) bool {
	s.Rest = s.Rest[len(spacing.FindString(s.Rest)):]
	rest, ok := strings.CutPrefix(s.Rest, token)
	s.Rest = rest
	return ok
}

func (s *Scanner) match(re *regexp.Regexp) string {
	s.Take("")
	found := re.FindString(s.Rest)
	s.Rest = s.Rest[len(found):]
	return found
}

// Arguments reads the arguments of a call, after its opening bracket.
func (s *Scanner) Arguments() (args []Value, named Value, ok bool) {
	named.Kind = Map
	for !s.Take(")") {
		m := keyword.FindStringSubmatch(s.Rest)
		if m != nil {
			_, s.Rest, _ = strings.Cut(s.Rest, "=")
		}
		v, ok := s.Literal()
		if !ok || !s.Take(",") && !strings.HasPrefix(s.Rest, ")") {
			return nil, named, false
		} else if m != nil {
			named = named.With(OfString(m[1]), v)
		} else {
			args = append(args, v)
		}
	}
	return args, named, true
}

// Literal reads one value.
func (s *Scanner) Literal() (Value, bool) {
	defer func() { s.depth-- }()
	if s.depth++; s.depth > 20 {
		return Value{}, false
	}
	if text := s.match(number); text != "" {
		return parseNumber(text)
	}
	if prefix := s.match(typed); prefix != "" {
		v, ok := s.braces()
		if !strings.HasPrefix(prefix, "map") {
			v = asLists(v)
		}
		return v, ok
	}
	switch {
	case s.Take("["):
		return s.items(List, "]")
	case s.Take("{"):
		return s.braces()
	case s.Take("("):
		start := s.Rest
		v, ok := s.items(Tuple, ")")
		if inner := strings.TrimSuffix(strings.TrimSuffix(start, s.Rest), ")"); ok && len(v.Items) == 1 && !strings.HasSuffix(strings.TrimSpace(inner), ",") {
			return v.Items[0], true
		}
		return v, ok
	case s.match(wrapper) != "":
		if s.Take(")") {
			return OfList(), true
		}
		v, ok := s.Literal()
		return v, ok && s.Take(")")
	}
	word := s.match(name)
	switch {
	case s.Rest != "" && strings.ContainsRune("\"'`", rune(s.Rest[0])) && slices.Contains([]string{"", "b", "r", "u"}, word):
		return s.quoted(word)
	case slices.Contains(lists, word) && s.Take("("):
		return s.items(List, ")")
	case word == "True" || word == "true" || word == "False" || word == "false":
		return OfBool(unicode.ToLower(rune(word[0])) == 't'), true
	}
	return Value{Kind: Null}, word == "None" || word == "null" || word == "nil"
}

// asLists turns the braces in an array literal, which were read as sets, into lists.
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
	if n, ok := new(big.Int).SetString(digits, 10); ok {
		return Value{Kind: Int, Int: n}, true
	} else if n, ok := new(big.Int).SetString(digits, 0); ok {
		return Value{Kind: Int, Int: n}, true
	}
	f, err := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), 64)
	return OfFloat(f), err == nil
}

func (s *Scanner) items(kind Kind, end string) (Value, bool) {
	v := Value{Kind: kind}
	for !s.Take(end) {
		item, ok := s.Literal()
		if !ok || !s.Take(",") && !strings.HasPrefix(s.Rest, end) {
			return v, false
		}
		v.Items = append(v.Items, item)
	}
	return v, true
}

// braces reads a map, or a set if there are no keys.
func (s *Scanner) braces() (Value, bool) {
	v := Value{Kind: Map}
	for !s.Take("}") {
		start := s.Rest
		key, ok := s.Literal()
		if !ok {
			s.Rest = start
			key = OfString(s.match(name))
		}
		if s.Take(":") {
			item, ok := s.Literal()
			if v = v.With(key, item); !ok || v.Kind != Map {
				return v, false
			}
		} else if v.Kind, v.Items = Set, append(v.Items, key); !ok || v.Keys != nil {
			return v, false
		}
		if !s.Take(",") && !strings.HasPrefix(s.Rest, "}") {
			return v, false
		}
	}
	return v, true
}

func (s *Scanner) quoted(prefix string) (Value, bool) {
	quote, rest := s.Rest[0], s.Rest[1:]
	var text []byte
	for rest != "" && rest[0] != quote && (rest[0] != '\n' || quote == '`') {
		if r, _, after, err := strconv.UnquoteChar(rest, '"'); rest[0] == '\\' && prefix != "r" && err == nil {
			if rest = after; prefix == "b" {
				text = append(text, byte(r))
			} else {
				text = append(text, string(r)...)
			}
			continue
		} else if prefix != "r" && strings.HasPrefix(rest, `\'`) {
			rest = rest[1:]
		}
		text, rest = append(text, rest[0]), rest[1:]
	}
	v := OfString(string(text))
	if prefix == "b" {
		v.Kind = Bytes
	}
	s.Rest = strings.TrimPrefix(rest, string(quote))
	return v, rest != "" && rest[0] == quote && (quote != '`' || !strings.Contains(v.Text, "${"))
}
