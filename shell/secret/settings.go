package secret

// Withheld files come in a dozen formats, often with no extension to tell which, and
// a syntax error must not hide their values. So all but JSON are read by one lenient
// parser that knows only what they share: a name, a separator and a value on a line.

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A setting is a named value in a withheld file.
type setting struct {
	name  string
	value string
	// presumed says that the value stands where secrets are kept, whatever its name.
	presumed bool
}

// decodeText returns the text of a file in UTF-8 or UTF-16, and nothing for a binary file.
func decodeText(content []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		order = binary.BigEndian
	case bytes.IndexByte(content, 0) >= 0:
		return ""
	default:
		return strings.TrimPrefix(string(content), "\ufeff")
	}
	var units []uint16
	for i := 2; i+1 < len(content); i += 2 {
		units = append(units, order.Uint16(content[i:]))
	}
	return string(utf16.Decode(units))
}

// parseSettings returns the values in a file. Where its syntax is ambiguous, it returns each reading.
func parseSettings(file, text string) []setting {
	text = strings.TrimSpace(text)
	switch {
	case strings.HasSuffix(file, "netrc"):
		return parseNetrc(text)
	case strings.Contains(file, "pgpass"):
		return parsePgpass(text)
	case isOneOf(byteAt(text, 0), "{["):
		var document any
		if err := json.Unmarshal([]byte(text), &document); err == nil {
			return appendJSON(nil, setting{}, document)
		}
	}
	stem := strings.TrimSuffix(file, ".txt")
	if inList("db database", stem) {
		stem = "" // A variable of that name holds the database's name, but a withheld file holds its password.
	}
	parser := lineParser{parent: stem, isKubernetes: isKubernetesSecret(file, text)}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		parser.parseLine(strings.TrimSpace(line))
	}
	if isOneValue(file, text) {
		return append(parser.settings, setting{name: stem, value: text, presumed: true})
	}
	return parser.settings
}

// isOneValue reports whether a file is just one value, which may hold any character.
func isOneValue(file, text string) bool {
	if strings.ContainsAny(text, "\r\n") || strings.HasPrefix(text, "# ") || strings.Contains(text, armorDashes) {
		return false
	}
	name, value, isPair := cutPair(text)
	if !isPair || strings.Trim(value, "=") == "" {
		return true
	}
	isPlainFile := inList(".txt .key", path.Ext(file)) || path.Ext(file) == ""
	isSetting := labelOf(name) != labelNone || (len(name) > 2 && isEnvironmentName(name))
	return isPlainFile && !isSetting && all(text, isVisible)
}

func parseNetrc(text string) []setting {
	var settings []setting
	for {
		var keyword, value string
		keyword, text = cutField(text)
		if keyword == "" {
			return settings
		}
		if keyword == "password" {
			value, text = cutField(text)
			settings = append(settings, setting{name: keyword, value: unescape(value)})
		}
	}
}

// cutField returns the first field of text, which may be in quotes, and what follows it.
func cutField(text string) (field, rest string) {
	text = text[skip(text, 0, len(text), func(c byte) bool { return !isVisible(c) }):]
	if strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, `""`) {
		return cutQuoted(text)
	}
	end := skip(text, 0, len(text), isVisible)
	return text[:end], text[end:]
}

func parsePgpass(text string) []setting {
	const fieldCount = 5 // host:port:database:user:password
	var settings []setting
	for line := range strings.Lines(text) {
		fields := strings.SplitN(line, ":", fieldCount)
		if len(fields) == fieldCount {
			password := fields[fieldCount-1]
			plain := strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(password)
			settings = append(settings, setting{name: "password", value: password})
			settings = append(settings, setting{name: "password", value: plain})
		}
	}
	return settings
}

// appendJSON appends the strings in a JSON value, given the setting that holds it.
func appendJSON(settings []setting, holder setting, value any) []setting {
	switch value := value.(type) {
	case string:
		holder.value = value
		return append(settings, holder)
	case []any:
		for _, element := range value {
			settings = appendJSON(settings, holder, element)
		}
	case map[string]any:
		for name, member := range value {
			isSecretData := value["kind"] == "Secret" && isKubernetesData(name)
			inner := setting{name: name, presumed: holder.presumed || isSecretData}
			if name == "value" {
				// Terraform writes {"password": {"value": ...}}, and others {"name": "password", "value": ...}.
				inner.name = holder.name
				if sibling, isNamed := value["name"].(string); isNamed {
					inner.name = sibling
				}
			}
			settings = appendJSON(settings, inner, member)
		}
	}
	return settings
}

// isKubernetesSecret reports whether a file holds a Secret, or is YAML with no kind, as a patch for one is.
func isKubernetesSecret(file, text string) bool {
	hasKind := false
	for line := range strings.Lines(text) {
		name, value, _ := cutPair(strings.TrimLeft(line, " -"))
		if name == "kind" && strings.HasPrefix(strings.TrimLeft(value, `"'`), "Secret") {
			return true
		}
		hasKind = hasKind || name == "kind"
	}
	return !hasKind && inList(".yaml .yml", path.Ext(file))
}

func isKubernetesData(name string) bool {
	return name == "data" || name == "stringData"
}

// A lineParser reads dotenv, INI, properties, YAML, TOML and HCL.
type lineParser struct {
	settings     []setting
	isKubernetes bool   // the file holds a Kubernetes Secret
	inData       bool   // the lines are the data of that Secret
	inArmor      bool   // the lines are those of a PEM block, which detect reads
	parent       string // the name for values that have none on their line
}

func (p *lineParser) add(name, value string) {
	p.settings = append(p.settings, setting{name: name, value: value, presumed: p.inData})
}

// parseLine reads one line, without the space around it.
func (p *lineParser) parseLine(line string) {
	begin := strings.LastIndex(line, "--BEGIN ")
	end := strings.LastIndex(line, "--END ")
	if begin >= 0 || end >= 0 {
		p.inArmor = begin > end
		return
	}
	if p.inArmor && all(strings.TrimRight(line, "="), isBase64) {
		return
	}
	// A setting that was commented out may still be valid. Other comments are prose.
	uncommented := strings.TrimLeft(line, "#; \t")
	isComment := uncommented != line
	line = strings.TrimPrefix(strings.TrimPrefix(uncommented, "- "), "export ")

	name, value, isPair := cutPair(line)
	fields := strings.Fields(line)
	isPaddedBase64 := strings.Trim(value, "=") == "" && strings.HasSuffix(line, "==")
	switch {
	case isPair && !isPaddedBase64:
		if !isComment || all(value, isVisible) || isQuote(value[0]) {
			p.parsePair(name, value)
		}
	case isComment, strings.HasPrefix(line, "["):
		// Neither prose nor the header of a section has a value.
	case len(fields) == 2 && labelOf(fields[0]) >= labelSecret:
		p.parseValue(fields[0], fields[1]) // as in redis.conf
	default:
		p.parseValue(p.parent, line)
	}
}

// cutPair splits a line at its first equals sign, or at a colon that ends a name.
func cutPair(line string) (name, value string, found bool) {
	for i := range len(line) {
		endsName := line[i] == ':' && (!isVisible(byteAt(line, i+1)) || isQuote(byteAt(line, i-1)))
		if line[i] == '=' || endsName {
			return strings.Trim(line[:i], " \t\"'{["), strings.TrimSpace(line[i+1:]), true
		}
	}
	return "", "", false
}

// parsePair reads a line of the form name=value or name: value.
func (p *lineParser) parsePair(name, value string) {
	if p.isKubernetes && inList("data stringData metadata kind apiVersion type", name) {
		p.inData = isKubernetesData(name)
	}
	opensBlock := strings.Trim(value, `|>+-[{"'`) == "" || strings.HasPrefix(value, "<<")
	switch {
	case name == "value":
		p.parseValue(p.parent, value)
	case name == "name":
		p.parent = strings.Trim(value, `"'`)
	case opensBlock:
		p.parent = name
	default:
		p.parent = ""
		p.parseValue(name, value)
	}
}

// parseValue reads the rest of a line as the value of name, leaving out a trailing comment.
func (p *lineParser) parseValue(name, value string) {
	if value == "" {
		return
	}
	isCollection := isOneOf(value[0], "{[") && strings.ContainsAny(value, `"' `)
	if isQuote(value[0]) || isCollection {
		p.parseItems(name, value)
		return
	}
	value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t", " "), " #")
	value, _, _ = strings.Cut(value, " ;")
	p.add(name, value)
}

// parseItems reads the rest of a line that has quoted strings, a list or an inline table.
func (p *lineParser) parseItems(name, text string) {
	for {
		text = strings.TrimLeft(text, " \t,;{}[]")
		if text == "" || text[0] == '#' {
			return
		}
		var item string
		if isQuote(text[0]) {
			item, text = cutQuoted(text)
		} else {
			end := skip(text, 1, len(text), func(c byte) bool { return !isOneOf(c, " ,}]=:") })
			item = text[:end]
			text = text[end:]
		}
		text = strings.TrimLeft(text, " \t")
		if isOneOf(byteAt(text, 0), "=:") {
			name = item // It is a key in an inline table.
			text = text[1:]
			continue
		}
		p.add(name, unescape(item))
		// Whether a backslash escapes depends on the format.
		if strings.Contains(item, `\`) && !strings.Contains(item, `\n`) {
			p.add(name, item)
		}
	}
}

// cutQuoted returns what is inside the quotes that text begins with, and what follows them.
func cutQuoted(text string) (inside, rest string) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote == '"':
			i++
		case text[i] == quote && quote == '\'' && i > 1 && byteAt(text, i+1) == quote:
			i++ // YAML doubles a single quote.
		case text[i] == quote:
			return text[1:i], text[i+1:]
		}
	}
	return text[1:], ""
}

// unescape undoes backslash escapes and doubled single quotes. Text with an invalid escape keeps its backslashes.
func unescape(quoted string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(quoted, `\$`, "$") + `"`)
	if err != nil {
		plain = quoted
	}
	return strings.ReplaceAll(plain, "''", "'")
}
