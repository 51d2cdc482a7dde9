package secret

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	// minPresumedLength applies to a value that is only likely to be a secret. It excludes utf8mb4 and sha256.
	minPresumedLength = 8
	// maxNesting bounds how often a value is decoded and read as a file of its own.
	maxNesting = 3
)

// Learn reads a withheld file, and masks its secret-looking values from now on, wherever
// they stand. A value looks secret by its shape or by its name. Ordinary words, numbers,
// hosts, paths and URLs never do, since they would be masked throughout the code.
func (m *Masker) Learn(name string, content []byte) {
	var l learner
	l.readFile(path.Base(name), decodeText(content))
	m.addKnown(l.values)
}

// LearnVariable is Learn for one variable of the environment.
func (m *Masker) LearnVariable(name, value string) {
	var l learner
	l.readSetting(setting{name: name, value: value})
	m.addKnown(l.values)
}

func (m *Masker) addKnown(values []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range values {
		if HasPlaceholder(value) {
			continue
		}
		m.pieces.add(value)
		for _, spelling := range spellings(value) {
			m.known.add(spelling)
		}
	}
}

// A learner collects secret values. None of them holds a line ending.
type learner struct {
	values  []string
	nesting int
}

// readFile takes the secret values of a file, or of a value that is a document of its own.
func (l *learner) readFile(name, text string) {
	l.readDetected(text)
	public := map[string]bool{}
	for _, s := range parseSettings(name, text) {
		l.readSetting(s)
		if labelOf(s.name) == labelPublic && !looksRandom(s.value) {
			public[s.value] = true
		}
	}
	// In development, the password is often the name of the user, of the database and of the project.
	if l.nesting == 0 {
		l.values = slices.DeleteFunc(l.values, func(value string) bool { return public[value] })
	}
}

// readDetected takes the values that Mask would find in text, and reports whether there are any.
func (l *learner) readDetected(text string) bool {
	spans := detect(text)
	for _, s := range spans {
		value := s.in(text)
		if repeatsUser(text, s) {
			continue
		}
		if s.distinctive || (isChosenPassword(value) && len(value) >= minPresumedLength) {
			l.values = append(l.values, value)
		}
		// A password in a URL is percent-encoded, and a program prints it decoded.
		decoded, err := url.PathUnescape(value)
		if err == nil && decoded != value && all(decoded, isVisible) && isChosenPassword(decoded) {
			l.values = append(l.values, decoded)
		}
	}
	return len(spans) > 0
}

// readSetting takes a setting's value, or the parts of it, that look secret.
func (l *learner) readSetting(s setting) {
	value := strings.TrimSpace(s.value)
	if len(value) < minValueLength {
		return
	}
	if isDocument(value) {
		l.readNested(s.name, value)
		return
	}
	hasDetected := l.readDetected(value)
	if strings.Contains(value, "://") {
		l.readURLParts(value)
		return
	}
	if hasDetected && strings.ContainsAny(value, " ;") {
		return // It is a connection string or a header, and only a part of it is secret.
	}

	decoded, isEncoded := decodeBase64Text(value)
	label := labelOf(s.name)
	// A name such as orders_db may say what a secret is for, and not what it is.
	isGenerated := !isEncoded && len(value) >= minDistinctiveLength && looksRandom(value)
	nameSaysLittle := label == labelNone || (label == labelPublic && isGenerated)
	if s.presumed && nameSaysLittle {
		label = labelHint
	}
	if isEncoded && (label != labelPublic || s.presumed) {
		count := len(l.values)
		l.readEncoded(s, decoded)
		if len(l.values) > count {
			l.values = append(l.values, value) // It encodes a secret, so it is one too.
			return
		}
	}
	isCertificate := isEncoded && strings.HasPrefix(decoded, armorDashes)
	if !isCertificate && isSecretValue(label, value) {
		l.values = append(l.values, value)
	}
}

// isDocument reports whether a value has several lines, or is JSON or PEM.
func isDocument(value string) bool {
	return strings.ContainsAny(value, "\r\n") || strings.HasPrefix(value, `{"`) || strings.Contains(value, armorDashes)
}

// readNested reads a value that is a file of its own, such as a key or a JSON document.
func (l *learner) readNested(name, text string) {
	if l.nesting < maxNesting {
		l.nesting++
		l.readFile(name, text)
		l.nesting--
	}
}

// readEncoded reads what was in base64, as the values of a Kubernetes Secret are.
func (l *learner) readEncoded(s setting, decoded string) {
	s.value = decoded
	// Docker and npm keep user:password under the name auth.
	if _, password, found := strings.Cut(decoded, ":"); found && strings.HasSuffix(s.name, "auth") {
		s.value = password
	}
	l.readSetting(s)
}

// readURLParts takes the random parts of a URL, such as the last part of a webhook's path.
func (l *learner) readURLParts(address string) {
	_, rest, _ := strings.Cut(address, "://")
	_, afterHost, _ := strings.Cut(rest, "/")
	for part := range strings.FieldsFuncSeq(afterHost, func(r rune) bool { return strings.ContainsRune("/?&=#", r) }) {
		if len(part) >= minURLTokenLength && all(part, isURLSafe) && looksRandom(part) && !isHexadecimal(part) {
			l.values = append(l.values, part)
		}
	}
}

// isSecretValue reports whether a value in a withheld file is to be masked everywhere.
func isSecretValue(label label, value string) bool {
	if label == labelPublic || !isChosenPassword(value) {
		return false
	}
	if label >= labelSecret {
		return true
	}
	if !all(value, isVisible) || len(value) < minPresumedLength || isTimestamp(value) || isAlgorithm(value) {
		return false
	}
	isRandom := len(value) >= minCredentialLength && looksRandom(value)
	if label == labelHint {
		isMixed := some(value, isLetter) && some(value, isDigit)
		return isRandom || isMixed
	}
	// With no help from its name, a value must not be a list, a pattern or a UUID.
	isUUID := isHexadecimal(value) && strings.Contains(value, "-")
	return isRandom && !isUUID && !strings.ContainsAny(value, `,;:\[]{}|`)
}
