package secret

// This file finds tokens of well-known formats, such as ghp_... for GitHub (rules.go). Running hundreds of
// patterns over all text would be slow, so it narrows the search twice: to the words that have a long run
// of characters that does not look like an identifier, and within those to the places where a format's
// keyword stands. Only there is that format's pattern tried.

import (
	"encoding/base64"
	"strings"
)

const (
	// minTokenRun is the number of letters, digits, dashes and underscores that every token has in a row.
	minTokenRun = 16
	// maxTokenLength is the most that is read of one token.
	maxTokenLength = 16 << 10

	awsSecretLength = 40
	// maxAWSSecretDistance is how far after a key's ID its secret is looked for.
	maxAWSSecretDistance = 160
)

func isTokenByte(c byte) bool {
	return isURLSafe(c) || c == '.' || c == '/' || c == '+' || c == '=' || c == ':' || c == '~'
}

// readTokens finds the tokens of well-known formats.
func (s *scanner) readTokens() {
	text := s.text
	// Most words are short, so a look at the last byte of a possible run skips most of the text.
	for from := 0; from+minTokenRun <= len(text); {
		start := skipBack(text, from+minTokenRun, minTokenRun, isURLSafe)
		if start > from {
			from = start
			continue
		}
		from = skip(text, from+minTokenRun, len(text), isURLSafe)
		run := text[start:from]
		if some(run, isDigit) || !some(run, isLower) || !looksLikeWords(run) {
			from = skip(text, from, len(text), isTokenByte)
			s.readWord(skipBack(text, start, start, isTokenByte), from)
		}
	}
}

// readWord tries the formats whose keywords stand in text[start:end].
func (s *scanner) readWord(start, end int) {
	index := loadFormats()
	// A format that fails is not tried again in the same run, which it may have read to its end.
	retry := map[int]int{} // for each format, the position from which it may be tried again
	for at := start; at+minTokenRun <= end; at++ {
		if !beginsWord(s.text, at) {
			continue
		}
		// Several formats may fit, and the longest match must win.
		tokenEnd := at
		for _, keyword := range index.keywords[toLower(s.text[at])] {
			if !hasPrefixFold(s.text[at:end], keyword.text) || at < retry[keyword.format] {
				continue
			}
			matchEnd := s.readToken(&index.formats[keyword.format], at, end)
			if matchEnd == at {
				retry[keyword.format] = skip(s.text, at, end-at, isURLSafe)
			}
			tokenEnd = max(tokenEnd, matchEnd)
		}
		at = tokenEnd
	}
}

// readToken records a token of the given format at start, and returns its end. It returns start if there is none.
func (s *scanner) readToken(f *format, start, wordEnd int) int {
	candidate := s.text[start:min(len(s.text), start+maxTokenLength)]
	if f.imported {
		// These patterns expect a quote, a space or the end of the text after a token.
		candidate = strings.TrimRight(candidate[:min(len(candidate), wordEnd-start)], ".:")
	}
	match := f.pattern().FindStringSubmatchIndex(candidate)
	if match == nil {
		return start
	}
	length := match[1]
	if len(match) > 2 && match[2] == 0 { // The first group is the token, without what must follow it.
		length = match[3]
	}
	token := candidate[:length]
	if length < minTokenRun || isTemplate(token) || (f.imported && isIdentifier(token)) {
		return start
	}
	end := start + length
	switch f.id {
	case encodedPEM:
		if !isEncodedPrivateKey(token) {
			return start
		}
	case awsKeyID:
		s.readAWSSecret(end)
	}
	s.spans = append(s.spans, span{start: start, end: end, distinctive: true})
	return end
}

// isIdentifier recognises code that happens to fit a format with a short keyword, such as s.someLongMethodName.
func isIdentifier(token string) bool {
	return looksLikeWords(token) && !isHexadecimal(token[len(token)-minTokenRun:])
}

// isEncodedPrivateKey tells a key from a certificate, when the whole PEM file is in base64.
func isEncodedPrivateKey(token string) bool {
	const headerLength = 56
	header, err := base64.StdEncoding.DecodeString(token[:headerLength])
	return err == nil && strings.Contains(string(header), privateKeyWords)
}

// readAWSSecret finds the secret that follows a key's ID on its line or the next,
// as it does in a constructor's arguments and in the CSV file that AWS hands out.
func (s *scanner) readAWSSecret(from int) {
	limit := min(len(s.text), from+maxAWSSecretDistance)
	lines := 0
	for at := from; at < limit && lines <= 1; at++ {
		end := skip(s.text, at, maxAWSSecretDistance, isBase64)
		value := s.text[at:end]
		if len(value) == awsSecretLength && looksRandom(value) && !isHexadecimal(value) {
			s.add(at, end)
			return
		}
		if byteAt(s.text, end) == '\n' {
			lines++
		}
		at = end
	}
}
