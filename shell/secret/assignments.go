package secret

import "strings"

const (
	maxNameLength = 64
	// maxLinkLength bounds what may stand between a name and its value.
	maxLinkLength = 64

	minPasswordLength   = 10
	minCredentialLength = 16

	// linkWords may stand between a name and its value: types, the prefixes of string
	// literals, and the schemes of an Authorization header.
	linkWords = "str string const static byte b r u value default from bearer token apikey bot"
	// dsnWords are the other keys of a connection string.
	dsnWords = "host= server= source= dbname= database= user= id= uid= dsn= driver= ://"
)

// A link is what stands between a name and its value, such as `": "` or ` = `.
type link struct {
	end   int  // where the value begins
	quote byte // the quote that opens the value, or 0
}

// readAssignment finds a literal that is given to a name such as API_KEY, in code or in any format of settings.
func (s *scanner) readAssignment(at int) int {
	text := s.text
	name := span{
		start: skipBack(text, at, maxNameLength, isURLSafe),
		end:   skip(text, at, maxNameLength, isURLSafe),
	}
	link, isLinked := findLink(text, name)
	if !isLinked {
		return name.end
	}
	if link.end == name.end+1 && text[name.end] == '=' && s.readDSNPassword(name) {
		return name.end
	}
	end, isWhole := findValueEnd(text, link)
	value := text[link.end:end]
	if link.quote == 0 {
		value = strings.TrimRight(value, ".")
	}
	if isWhole && len(value) >= minPasswordLength && isSecretLiteral(name.in(text), value, link.quote != 0) {
		s.add(link.end, link.end+len(value))
	}
	if len(value) > maxNameLength && link.quote == 0 || len(value) > maxUserInfoLength {
		// Reading a long value again for each keyword in it would take quadratic time.
		return end
	}
	return name.end
}

// findLink reads from the end of a name to the start of its value.
func findLink(text string, name span) (result link, found bool) {
	at := name.end
	isQuotedName := isQuote(byteAt(text, name.start-1))
	if isQuotedName {
		at = skip(text, skip(text, at, 1, func(c byte) bool { return c == '\\' }), 1, isQuote)
	}
	// A flag, a Dockerfile's ENV and C's #define have only a space after the name.
	hasOperator := false
	spaceSuffices := text[name.start] == '-' || strings.Contains(name.in(text), "_")
	hasWrapped := false
	for limit := min(len(text), at+maxLinkLength); at < limit; at++ {
		c := text[at]
		switch {
		case isQuote(c):
			start := skip(text, at, len(`"""`), func(next byte) bool { return next == c })
			if hasPrefixFold(text[start:], "token ") {
				start += len("token ")
			}
			return link{end: start, quote: c}, hasOperator || spaceSuffices && at > name.end
		case c == '=' || c == ':' || c == '(' || c == '>' || c == ',' && isQuotedName:
			hasOperator = true
		case c == '\n' && !hasWrapped:
			hasWrapped = true
		case isBlank(c) || isOneOf(c, "\r\\[]&"):
		default:
			wordEnd := skip(text, at, maxNameLength, isLetter)
			word := text[at:wordEnd]
			isLinkWord := len(word) <= len("default") && isOneOf(byteAt(text, wordEnd), " =:(;\"'") &&
				inList(linkWords, strings.ToLower(word))
			if !isLinkWord {
				isLinked := hasOperator || spaceSuffices && at > name.end
				return link{end: at}, isLinked && !hasWrapped && isOneOf(text[at-1], " \t=:>")
			}
			// In Kubernetes, the line after "name: API_KEY" is "value: ...".
			hasWrapped = hasWrapped && word != "value"
			at = wordEnd - 1
		}
	}
	return link{}, false
}

// findValueEnd returns the end of the value after a link, and whether it is a whole literal with no spaces.
func findValueEnd(text string, l link) (end int, isWhole bool) {
	if l.quote != 0 {
		end = skip(text, l.end, maxTokenLength, func(c byte) bool { return isVisible(c) && c != l.quote && c != '\\' })
		// In JSON that is itself in a string, the closing quote is escaped.
		return end, byteAt(text, end) == l.quote || byteAt(text, end) == '\\' && byteAt(text, end+1) == l.quote
	}
	end = skip(text, l.end, maxTokenLength, func(c byte) bool { return isURLByte(c) && !isOneOf(c, "&;,<>()[]{}") })
	return end, !isOneOf(byteAt(text, end), "([{")
}

// isSecretLiteral reports whether a value in ordinary text is a secret, given its name.
func isSecretLiteral(name, value string, isQuoted bool) bool {
	if looksLikeWords(value) || strings.Contains(name, Prefix) {
		return false
	}
	label := labelOf(name)
	if label < labelSecret || label != labelPassword && len(value) < minCredentialLength {
		return false
	}
	// Test vectors of cryptography are in hex, under names such as secret and privateKey.
	if label == labelSecret && isHexadecimal(value) {
		return false
	}
	if !looksRandom(value) || isTemplate(value) || isLocation(value) || isPasswordHash(value) {
		return false
	}
	// Without quotes, it could be an expression.
	return isQuoted || some(value, isDigit) || len(value) >= 2*minCredentialLength && !strings.Contains(value, ".")
}

// readDSNPassword finds the value after password= in a connection string or a URL's query.
// It reports whether the name stands in one.
func (s *scanner) readDSNPassword(name span) bool {
	text := s.text
	if len(name.in(text)) > len("password") || !inList(passwordWords, strings.ToLower(name.in(text))) {
		return false
	}
	start := name.end + 1
	separator := byteAt(text, name.start-1)
	// A comma makes it a keyword argument: connect(host=host, password=password).
	if !isOneOf(separator, "?&; ") || byteAt(text, name.start-2) == ',' {
		return false
	}
	if separator != '?' && !hasDSNWord(s.lineBefore(name.start)) {
		return false
	}
	terminators := "&#)<>"
	if separator == ';' || separator == ' ' {
		terminators = ";"
	}
	isPasswordByte := func(c byte) bool { return isURLByte(c) && !isOneOf(c, terminators) }
	if separator == ' ' && byteAt(text, start) == '\'' {
		start++
	}
	s.addPassword(start, skip(text, start, maxUserInfoLength, isPasswordByte))
	return true
}

func hasDSNWord(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.SplitSeq(dsnWords, " ") {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
