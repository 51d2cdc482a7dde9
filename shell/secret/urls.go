package secret

import (
	"encoding/base64"
	"strings"
)

const (
	maxUserInfoLength = 512
	// minURLTokenLength is the length from which a random user name in a URL is taken for a token.
	minURLTokenLength = 20

	oraclePrefix = "jdbc:oracle:"
	// escapedSlashes follow the scheme where PHP and others have written a URL as JSON.
	escapedSlashes = `:\/\/`
)

func isURLByte(c byte) bool {
	return isVisible(c) && !isQuote(c) && c != '\\'
}

// readURL finds the password in scheme://user:password@host.
func (s *scanner) readURL(at int) int {
	start := at + len("://")
	isEscaped := strings.HasPrefix(s.text[at:], escapedSlashes)
	if isEscaped {
		start = at + len(escapedSlashes)
	}
	rest := s.text[start:min(len(s.text), start+maxUserInfoLength)]
	if isEscaped {
		rest = strings.ReplaceAll(rest, `\/`, "//") // This keeps the positions.
	}
	rest, _, _ = strings.Cut(rest, "://")
	rest = rest[:skip(rest, 0, len(rest), isURLByte)]
	userInfo := userInfoOf(rest)
	user, _, hasPassword := strings.Cut(userInfo, ":")
	if len(user) >= minURLTokenLength && all(user, isURLSafe) && looksRandom(user) && !hasPassword {
		s.add(start, start+len(user))
	}
	if hasPassword {
		s.addPassword(start+len(user)+1, start+len(userInfo))
	}
	return start
}

// userInfoOf returns what precedes the host, given a URL without its scheme.
func userInfoOf(rest string) string {
	first := strings.IndexByte(rest, '@')
	if first < 0 || isImageDigest(rest[first+1:]) {
		return ""
	}
	user, password, _ := strings.Cut(rest[:first], ":")
	// People leave slashes and the like unescaped in passwords. But host:8080/@scope has a port and a path.
	if end := strings.IndexAny(password, "/?#,"); end >= 0 {
		port := password[:end]
		isDrive := len(user) == 1 && port == ""
		if isDrive || isPort(port) {
			return ""
		}
	}
	if strings.ContainsAny(user, "/?#[,") && !isTemplate(user) {
		return ""
	}
	// They leave @ unescaped too. The host follows the last one.
	hostEnd := skip(rest, first, len(rest), func(c byte) bool { return !isOneOf(c, "/?,;)>]") })
	return rest[:strings.LastIndexByte(rest[:hostEnd], '@')]
}

// isPort reports whether text is a port number, or stands in for one.
func isPort(text string) bool {
	return text != "" && (all(text, isDigit) || text == "port" || isTemplate(text))
}

// isImageDigest recognises what follows the @ in docker://image:tag@sha256:digest.
func isImageDigest(text string) bool {
	algorithm, _, found := strings.Cut(text, ":")
	return found && inList("sha256 sha384 sha512", algorithm)
}

// repeatsUser reports whether the password in a URL is the name of its user, as it often is in development.
func repeatsUser(text string, password span) bool {
	return strings.HasSuffix(text[:password.start], "//"+password.in(text)+":")
}

// readMySQLDSN finds the password in user:password@tcp(host)/database.
func (s *scanner) readMySQLDSN(at int) int {
	start := skipBack(s.text, at, min(maxUserInfoLength, at-s.resume[contextMySQL]), isURLByte)
	if _, afterScheme, hasScheme := strings.Cut(s.text[start:at], "://"); hasScheme {
		start = at - len(afterScheme)
	}
	if colon := strings.IndexByte(s.text[start:at], ':'); colon >= 0 {
		s.addPassword(start+colon+1, at)
	}
	return at + 1
}

// readOracleDSN finds the password in jdbc:oracle:thin:user/password@host.
func (s *scanner) readOracleDSN(at int) int {
	end := skip(s.text, at, maxUserInfoLength, func(c byte) bool { return isURLByte(c) && c != '@' })
	slash := strings.IndexByte(s.text[at:end], '/')
	if slash >= 0 && byteAt(s.text, end) == '@' {
		s.addPassword(at+slash+1, end)
	}
	return end
}

// readUserFlag finds the password in curl -u user:password.
func (s *scanner) readUserFlag(at int) int {
	start := at + strings.IndexByte(s.text[at:], ' ') + 1
	start = skip(s.text, start, 1, isQuote)
	end := skip(s.text, start, maxUserInfoLength, isURLByte)
	colon := strings.IndexByte(s.text[start:end], ':')
	if colon > 0 && strings.Contains(s.lineBefore(at), "curl ") && !strings.HasPrefix(s.text[start+colon:], "://") {
		s.addPassword(start+colon+1, end)
	}
	return end
}

// lineBefore returns the near part of the line that precedes a position.
func (s *scanner) lineBefore(at int) string {
	const maxLength = 256
	before := s.text[max(0, at-maxLength):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// addPassword records a value that its place shows to be a password, however weak it is.
func (s *scanner) addPassword(start, end int) {
	const minLength = 10
	password := s.text[start:end]
	if isTemplate(password) || inList(passwordWords, strings.ToLower(password)) {
		return
	}
	if isEnvironmentName(password) && labelOf(password) >= labelSecret && !some(password, isDigit) {
		return // It is the name of a variable, such as DB_PASSWORD.
	}
	// A password of plain words is masked here only: elsewhere they are likely to be just words.
	isMixed := some(password, isDigit) || looksRandom(password)
	distinctive := len(password) >= minLength && isMixed && isChosenPassword(password)
	s.spans = append(s.spans, span{start: start, end: end, distinctive: distinctive})
}

// readBearer finds the token in "Bearer TOKEN".
func (s *scanner) readBearer(at int) int {
	const minLength = 16
	start := at + len("bearer ")
	end := skip(s.text, start, maxTokenLength, isTokenByte)
	token := strings.TrimRight(s.text[start:end], ".:")
	if len(token) >= minLength && !looksLikeWords(token) && !isTemplate(token) && !isLocation(token) {
		s.add(start, start+len(token))
	}
	return start
}

// readBasic finds the encoded user and password in "Basic CREDENTIALS".
func (s *scanner) readBasic(at int) int {
	start := at + len("basic ")
	end := skip(s.text, start, maxUserInfoLength, func(c byte) bool { return isBase64(c) || c == '=' })
	decoded, isText := decodeBase64Text(s.text[start:end])
	if isText && strings.Contains(decoded, ":") {
		s.add(start, end)
	}
	return start
}

// decodeBase64Text decodes value if it is printable text in base64.
func decodeBase64Text(value string) (string, bool) {
	const minLength = 8
	if len(value) < minLength {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	text := string(decoded)
	return text, err == nil && all(text, isPrintableASCII)
}

func isPrintableASCII(c byte) bool {
	return (c >= ' ' && c <= '~') || isOneOf(c, "\t\r\n")
}
