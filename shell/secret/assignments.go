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
	if link.quote == 0 && !isVisible(byteAt(text, skipBack(text, name.start, maxNameLength, isTokenByte)-1)) {
		if lineEnd, found := findSettingEnd(text, link.end); found {
			end, isWhole = lineEnd, true
		}
	}
	value := text[link.end:end]
	if link.quote == 0 {
		value = strings.TrimRight(value, ".")
	}
	if isWhole && len(value) >= minPasswordLength && isSecretLiteral(name.in(text), value, link.quote != 0) {
		s.add(link.end, link.end+len(value))
		if len(value) >= minFirstKeyLine && strings.HasPrefix(value, derPrefix) {
			// A key without its header often goes on in further string literals.
			return max(end, s.readKey(link.end))
		}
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
	if isQuote(byteAt(text, name.start-1)) {
		at = skip(text, at, 1, func(c byte) bool { return c == '\\' })
		at = skip(text, at, 1, isQuote)
	}
	from := at
	isWrapped := false
	for limit := min(len(text), at+maxLinkLength); at < limit; at++ {
		c := text[at]
		switch {
		case isQuote(c):
			result = link{end: skip(text, at, len(`"""`), func(next byte) bool { return next == c }), quote: c}
			if hasPrefixFold(text[result.end:], "token ") {
				result.end += len("token ")
			}
			return result, assigns(text, name, text[from:at])
		case c == '\n' && !isWrapped:
			isWrapped = true
		case isBlank(c) || isOneOf(c, "=:(>,\r\\[]&"):
		default:
			word := text[at:skip(text, at, len("default"), isLetter)]
			if !isOneOf(byteAt(text, at+len(word)), " =:(;\"'") || !inList(linkWords, strings.ToLower(word)) {
				// Only a value in quotes can be told from the next statement.
				return link{end: at}, !isWrapped && isOneOf(text[at-1], " \t=:>") && assigns(text, name, text[from:at])
			}
			// In Kubernetes, the line after "name: API_KEY" is "value: ...".
			isWrapped = isWrapped && word != "value"
			at += len(word) - 1
		}
	}
	return link{}, false
}

// assigns reports whether what stands between a name and a value gives the one to the other.
func assigns(text string, name span, between string) bool {
	switch {
	case between == ":" && byteAt(text, name.start-1) == ':':
		return false // These are the parts of a path, as in an ARN.
	case strings.ContainsAny(between, "=:>"):
		return true
	case strings.HasPrefix(between, "("):
		// setPassword("...") and a builder's apiKey("..."), but not newSecretKey("AES").
		for _, start := range []string{"set", "with", "pass", "secret", "token", "api", "access", "auth", "client"} {
			if hasPrefixFold(name.in(text), start) {
				return true
			}
		}
		return false
	case between == "" || strings.Contains(between, ",") && !isQuote(byteAt(text, name.start-1)):
		return false
	}
	// getenv("API_KEY", "..."), a flag and a Dockerfile's ENV have no operator.
	// Their names are not plain words, as they would be in prose.
	return strings.ContainsAny(name.in(text), "_-")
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

// findSettingEnd returns the end of a value that has no quotes but has punctuation, as
// YAML and dotenv allow. It fills the rest of its line, and has signs that code rarely has.
func findSettingEnd(text string, start int) (end int, found bool) {
	end = skip(text, start, 2*maxNameLength, isURLByte)
	value := text[start:end]
	endsLine := isOneOf(byteAt(text, end), "\r\n") && !isOneOf(byteAt(text, end-1), ",;{")
	return end, endsLine && strings.ContainsAny(value, "!@#^") && !strings.HasPrefix(value, "$(")
}

// isSecretLiteral reports whether a value in ordinary text is a secret, given its name.
func isSecretLiteral(name, value string, isQuoted bool) bool {
	isRandom, isComplex := looksRandom(value), meetsPasswordPolicy(value)
	if !isRandom && !isComplex || strings.Contains(name, Prefix) {
		return false
	}
	if !isQuoted && couldBeExpression(value) || isTemplate(value) || isLocation(value) || isPasswordHash(value) {
		return false
	}
	isMarkupOrPattern := strings.ContainsAny(value, ";|<>[") && len(value) < 2*minCredentialLength
	isToken := isRandom && len(value) >= minCredentialLength && !isMarkupOrPattern
	switch labelOf(name) {
	case labelPassword:
		return true
	case labelCredential:
		return isToken
	case labelSecret:
		// Test vectors of cryptography are in hex, under names such as secret and privateKey.
		return isToken && !isHexadecimal(value)
	default:
		return false
	}
}

// couldBeExpression reports whether a random-looking value could still be code, such as cfg.dbPwd.
func couldBeExpression(value string) bool {
	const clearShare = 0.55
	if strings.Contains(value, ".") && len(value) < 2*minCredentialLength && !strings.ContainsAny(value, "!@#~") {
		return true
	}
	return !some(value, isDigit) && unusualShare(value) < clearShare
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
