package secret

import "strings"

const (
	maxNameLength = 64
	// maxConnectorLength bounds what may stand between a name and its value.
	maxConnectorLength = 64

	minPasswordLength   = 10
	minCredentialLength = 16

	// connectorWords may stand between a name and its value: types, the prefixes of string
	// literals, and the schemes of an Authorization header.
	connectorWords = "str string const static byte b r u value default from bearer token apikey bot"
	// dsnWords are the other keys of a connection string.
	dsnWords = "host= server= source= dbname= database= user= id= uid= dsn= driver= ://"
)

// A connector is what stands between a name and its value, such as `": "` or ` = `.
type connector struct {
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
	conn, found := findConnector(text, name)
	if !found {
		return name.end
	}
	isBareEquals := conn.end == name.end+1 && text[name.end] == '='
	if isBareEquals && s.readDSNPassword(name) {
		return name.end
	}
	isQuoted := conn.quote != 0
	start := conn.end
	end, isWhole := findValueEnd(text, conn)
	if !isQuoted && followsSpace(text, name) {
		if lineEnd, found := findSettingEnd(text, start); found {
			end = lineEnd
			isWhole = true
		}
	}
	value := text[start:end]
	if !isQuoted {
		value = strings.TrimRight(value, ".") // It may end a sentence.
	}
	if isWhole && len(value) >= minPasswordLength && isSecretLiteral(name.in(text), value, isQuoted) {
		s.add(start, start+len(value))
		if len(value) >= minFirstKeyLine && strings.HasPrefix(value, derPrefix) {
			// A key without its header often goes on in further string literals.
			return max(end, s.readKey(start))
		}
	}
	isLong := len(value) > maxUserInfoLength || (!isQuoted && len(value) > maxNameLength)
	if isLong {
		// Reading a long value again for each keyword in it would take quadratic time.
		return end
	}
	return name.end
}

// followsSpace reports whether a name, with any prefix such as "spring.datasource.", begins a line or follows a space.
func followsSpace(text string, name span) bool {
	start := skipBack(text, name.start, maxNameLength, isTokenByte)
	return !isVisible(byteAt(text, start-1))
}

// findConnector reads from the end of a name to the start of its value. It reports false if the name is given none.
func findConnector(text string, name span) (connector, bool) {
	from := name.end
	if isQuote(byteAt(text, name.start-1)) {
		// Skip the name's closing quote, which may be escaped.
		from = skip(text, from, 1, func(c byte) bool { return c == '\\' })
		from = skip(text, from, 1, isQuote)
	}
	isOnNextLine := false
	limit := min(len(text), from+maxConnectorLength)
	for at := from; at < limit; at++ {
		c := text[at]
		switch {
		case isQuote(c):
			return connector{end: quotedValueStart(text, at), quote: c}, assigns(text, name, text[from:at])
		case c == '\n' && !isOnNextLine:
			isOnNextLine = true
			continue
		case isBlank(c) || isOneOf(c, "=:(>,\r\\[]&"):
			continue
		}
		word, isConnectorWord := connectorWordAt(text, at)
		if !isConnectorWord {
			// The value begins here. On the next line, only one in quotes could be told from a new statement.
			isValue := !isOnNextLine && isOneOf(text[at-1], " \t=:>") && assigns(text, name, text[from:at])
			return connector{end: at}, isValue
		}
		if word == "value" {
			isOnNextLine = false // In Kubernetes, the line after "name: API_KEY" is "value: ...".
		}
		at += len(word) - 1
	}
	return connector{}, false
}

// quotedValueStart returns where a value begins, given its opening quote. It skips up to three quotes,
// and the scheme in an Authorization header such as "token VALUE".
func quotedValueStart(text string, quote int) int {
	start := skip(text, quote, len(`"""`), func(c byte) bool { return c == text[quote] })
	if hasPrefixFold(text[start:], "token ") {
		start += len("token ")
	}
	return start
}

// connectorWordAt returns the word at a position, and whether it is one of connectorWords.
func connectorWordAt(text string, at int) (string, bool) {
	const longestWord = len("default")
	end := skip(text, at, longestWord, isLetter)
	word := text[at:end]
	return word, isOneOf(byteAt(text, end), " =:(;\"'") && inList(connectorWords, strings.ToLower(word))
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
	case between == "":
		return false
	case strings.Contains(between, ",") && !isQuote(byteAt(text, name.start-1)):
		return false // The name is a variable, and the value is just the next argument.
	}
	// getenv("API_KEY", "..."), a flag and a Dockerfile's ENV have no operator.
	// Their names are not plain words, as they would be in prose.
	return strings.ContainsAny(name.in(text), "_-")
}

// findValueEnd returns the end of the value after a connector, and whether it is a whole literal with no spaces.
func findValueEnd(text string, conn connector) (end int, isWhole bool) {
	if conn.quote == 0 {
		isValueByte := func(c byte) bool { return isURLByte(c) && !isOneOf(c, "&;,<>()[]{}") }
		end = skip(text, conn.end, maxTokenLength, isValueByte)
		return end, !isOneOf(byteAt(text, end), "([{") // Otherwise it is a call or an index.
	}
	isValueByte := func(c byte) bool { return isVisible(c) && c != conn.quote && c != '\\' }
	end = skip(text, conn.end, maxTokenLength, isValueByte)
	closing := end
	if byteAt(text, end) == '\\' {
		closing++ // In JSON that is itself in a string, the closing quote is escaped.
	}
	return end, byteAt(text, closing) == conn.quote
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
	isRandom := looksRandom(value)
	switch {
	case !isRandom && !meetsPasswordPolicy(value):
		return false
	case strings.Contains(name, Prefix):
		return false // The keyword is the "SECRET" of a placeholder.
	case !isQuoted && couldBeExpression(value):
		return false
	case isTemplate(value), isLocation(value), isPasswordHash(value):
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
