package gen

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A textShape is the part of a shape that is about strings.
type textShape struct {
	runes    map[rune]bool
	patterns map[string]bool // as Pattern spells them

	// Whether some string had each of these.
	hasLeadingMark, hasTrailingMark, hasStraySpace bool

	cachedAlphabet []rune // set once all samples are in
}

// The classes of ASCII characters.
const (
	lowerCase     = "abcdefghijklmnopqrstuvwxyz"
	upperCase     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decimalDigits = "0123456789"
	punctuation   = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// maxMarkLength is the length of the longest constant that counts as punctuation, such as "<=".
const maxMarkLength = 2

var (
	letters = regexp.MustCompile(`\pL+`)
	digits  = regexp.MustCompile(`\d+`)
)

// Pattern returns the form of a text, with "a" for each word and "9" for each number: "v1.20" becomes "a9.9".
func Pattern(text string) string {
	return digits.ReplaceAllString(letters.ReplaceAllString(text, "a"), "9")
}

func ends(text string) (first, last rune) {
	first, _ = utf8.DecodeRuneInString(text)
	last, _ = utf8.DecodeLastRuneInString(text)
	return first, last
}

// isMark reports whether r is ASCII punctuation.
func isMark(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsPunct(r) || unicode.IsSymbol(r))
}

// hasStraySpace reports whether text has space at an end, or two spaces together.
func hasStraySpace(text string) bool {
	return text != strings.TrimSpace(text) || strings.Contains(text, "  ")
}

func (s *textShape) learnText(text string) {
	if text == "" {
		return
	}
	for _, r := range text {
		s.runes[r] = true
	}
	s.patterns[Pattern(text)] = true
	first, last := ends(text)
	s.hasLeadingMark = s.hasLeadingMark || isMark(first)
	s.hasTrailingMark = s.hasTrailingMark || isMark(last)
	s.hasStraySpace = s.hasStraySpace || hasStraySpace(text)
}

func (s *shape) admitsText(text string, c *materials) bool {
	if hasStraySpace(text) && !s.hasStraySpace || s.misplacesSeparator(text) {
		return false
	}
	if form, ok := s.fixedForm(); ok && text != "" && Pattern(text) != form {
		return false
	}
	alphabet := s.alphabet(c)
	return !strings.ContainsFunc(text, func(r rune) bool { return !slices.Contains(alphabet, r) })
}

// misplacesSeparator reports whether text begins or ends with a mark that has only been seen between things.
func (s *textShape) misplacesSeparator(text string) bool {
	isKnownMark := func(r rune) bool { return isMark(r) && s.runes[r] }
	first, last := ends(text)
	return isKnownMark(first) && !s.hasLeadingMark || isKnownMark(last) && !s.hasTrailingMark
}

// fixedForm returns the Pattern of all samples, if they are dates, versions, fractions or the like.
// A single sample as short as "a9" is too little to tell.
func (s *shape) fixedForm() (string, bool) {
	if len(s.patterns) != 1 {
		return "", false
	}
	form := sortedKeys(s.patterns)[0]
	return form, strings.Contains(form, "9") && (s.lengths > 1 || len(form) > 2)
}

// alphabet returns the runes of near strings: those seen, those that the code
// names, and the whole of a class such as the digits if enough of it was seen.
func (s *textShape) alphabet(c *materials) []rune {
	if s.cachedAlphabet != nil {
		return s.cachedAlphabet
	}
	all := maps.Clone(s.runes)
	for _, class := range []string{lowerCase, upperCase, decimalDigits} {
		if s.spansClass(class) {
			for _, r := range class {
				all[r] = true
			}
		}
	}
	for _, constant := range c.Strings {
		for _, r := range constant {
			if s.takesFromConstant(constant, r) {
				all[r] = true
			}
		}
	}
	s.cachedAlphabet = sortedKeys(all)
	return s.cachedAlphabet
}

// spansClass reports whether the samples show enough of a class of characters for all of it to be near.
func (s *textShape) spansClass(class string) bool {
	const binaryDigits, hexLetters = 2, 6
	seen := 0
	for _, r := range class {
		if s.runes[r] {
			seen++
		}
	}
	if class == decimalDigits {
		return seen > binaryDigits
	}
	mayBeHexadecimal := s.runes['1'] && seen <= hexLetters
	isAmongManyOthers := seen > 0 && len(s.runes)-seen > hexLetters
	return seen > binaryDigits && !mayBeHexadecimal || isAmongManyOthers
}

// takesFromConstant reports whether a rune of one of the code's strings joins the alphabet. Punctuation
// does, and so does a letter by itself unless the samples use no more than two characters.
func (s *textShape) takesFromConstant(constant string, r rune) bool {
	if unicode.IsLetter(r) {
		return len(constant) == 1 && len(s.runes) > 2
	}
	return len(constant) <= maxMarkLength && !unicode.IsSpace(r) && !unicode.IsDigit(r)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
