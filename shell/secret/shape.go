package secret

// This file judges a value by its characters alone.
//
// Entropy cannot tell a short random string from an identifier, since in both few
// characters repeat. What differs is which characters are neighbours: in names and
// prose, a letter is nearly always followed by one of a few letters of the same case.

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// commonSuccessors lists, for each letter from a to z, the letters that often follow
// it. Together they make up 97% of the pairs in the words of code and its manuals.
var commonSuccessors = [26]string{
	"bcdfgiklmnprstuvy",     // a
	"aceilorsu",             // b
	"acehiklorstuy",         // c
	"abdeilorsuy",           // d
	"abcdefgilmnopqrstvwxy", // e
	"aefilortuy",            // f
	"aeghilnorsu",           // g
	"aeiort",                // h
	"abcdefglmnoprstvxz",    // i
	"aeos",                  // j
	"aeis",                  // k
	"acdeilopstuvy",         // l
	"abeimopsuy",            // m
	"acdefghiklnostuvy",     // n
	"abcdfgiklmnoprstuvwx",  // o
	"aehiloprstuy",          // p
	"u",                     // q
	"acdefgiklmnoprstuvy",   // r
	"acehiklmopqstuwy",      // s
	"acdehiloprstuy",        // t
	"abcdegilmnprst",        // u
	"aeio",                  // v
	"aehinors",              // w
	"ceipt",                 // x
	"eilmnpst",              // y
	"aei",                   // z
}

// Shares of unusual pairs. Identifiers have about 0.15, and random strings 0.5 to 0.75.
const (
	wordsShare  = 0.3  // below this, a value looks like words
	randomShare = 0.42 // from this on, it looks random
)

// Words, separated by spaces, that stand in for a value in examples and defaults.
const (
	passwordWords = "password pass passwd pwd"
	templateWords = "your here changeme change replace replaceme insert placeholder redacted todo fixme"
	defaultWords  = passwordWords + ` secret token key api access auth my the a app db database dev development test
		testing local default admin root user example sample dummy fake demo not set none no postgres mysql redis jwt`
)

// algorithmWords make up the names of hashes and ciphers, without their digits.
const algorithmWords = `sha md pbkdf argon id i d bcrypt scrypt blake b hmac with aes gcm cbc ctr chacha poly
	rsa oaep pss pkcs ecdsa ed hs rs es`

// longSuffixes are the endings of host names and file names that have more than three letters.
const longSuffixes = "local localhost internal cloud test example json yaml toml p12"

// unusualShare returns the share of neighbouring characters that are unusual in words.
func unusualShare(value string) float64 {
	var pairs, unusual int
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		if isSeparator(a) || isSeparator(b) {
			continue
		}
		pairs++
		if isUnusualPair(a, b) {
			unusual++
		}
	}
	return float64(unusual) / float64(max(pairs, 1))
}

func isSeparator(c byte) bool {
	return c == '_' || c == '-' || c == '.' || c == '/' || c == ':' || c == ' '
}

func isUnusualPair(a, b byte) bool {
	switch {
	case isLower(a) && isUpper(b):
		return true
	case isLetter(a) && isLetter(b):
		return !isOneOf(toLower(b), commonSuccessors[toLower(a)-'a'])
	case isDigit(a) && isDigit(b), a >= utf8.RuneSelf && b >= utf8.RuneSelf:
		return false
	}
	return true
}

// isPatterned reports whether value mostly repeats or counts, like aaaa or abcd1234.
func isPatterned(value string) bool {
	steps := 0
	for i := 1; i < len(value); i++ {
		if value[i] == value[i-1] || value[i] == value[i-1]+1 {
			steps++
		}
	}
	return 2*steps > len(value)
}

// looksRandom reports whether value looks like the output of a generator.
func looksRandom(value string) bool {
	if isPatterned(value) {
		return false
	}
	return isHexadecimal(value) || unusualShare(value) >= randomShare
}

// looksLikeWords reports whether value could be an identifier, a path or a number.
func looksLikeWords(value string) bool {
	return unusualShare(value) < wordsShare && !isPatterned(value) && !isHexadecimal(value)
}

// isHexadecimal reports whether value has the form of a digest or a UUID.
func isHexadecimal(value string) bool {
	const minDigits = 16
	value = strings.TrimPrefix(value, "0x")
	return len(value) >= minDigits && some(value, isLetter) && some(value, isDigit) &&
		all(value, func(c byte) bool { return isHex(c) || c == '-' || c == ':' })
}

// isTemplate reports whether value marks the place of a secret instead of being one,
// such as ${PASSWORD}, {password}, %s, <password>, **** or your-key-here.
func isTemplate(value string) bool {
	if value == "" || strings.Contains(value, "${") || strings.Contains(value, "{{") {
		return true
	}
	return isBracketed(value) || isFormatVerb(value) || isVariable(value) || isBlankedOut(value) ||
		hasTemplateWord(value)
}

// isBracketed recognises {name}, #{name}, <name>, $(NAME), %NAME% and their like.
func isBracketed(value string) bool {
	value = strings.TrimLeft(value, "$#")
	for _, pair := range []string{"{}", "<>", "[]", "()", "%%", "@@", "__"} {
		if byteAt(value, 0) == pair[0] && value[len(value)-1] == pair[1] {
			// A generated password may begin and end like that by chance.
			return len(value) < minCredentialLength || !some(value, isDigit) || !looksRandom(value)
		}
	}
	return false
}

// isFormatVerb recognises %s, %1$s and %(name)s.
func isFormatVerb(value string) bool {
	const maxLength = len("%1$s")
	if value[0] != '%' || !isOneOf(value[len(value)-1], "svq") {
		return false
	}
	return len(value) <= maxLength || value[1] == '(' || value[1] == '['
}

// isVariable recognises $NAME.
func isVariable(value string) bool {
	name, hasDollar := strings.CutPrefix(value, "$")
	return hasDollar && all(name, isURLSafe) && unusualShare(name) < randomShare
}

// isBlankedOut recognises xxxx and ****, with or without a prefix that was left visible.
func isBlankedOut(value string) bool {
	if strings.Trim(value, "xX*.#…•") == "" {
		return true
	}
	for _, blank := range []string{"xxxxxx", "XXXXXX", "****", "..."} {
		if strings.HasSuffix(value, blank) {
			return true
		}
	}
	return false
}

// hasTemplateWord recognises words without digits, such as your-key-here or changeme.
func hasTemplateWord(value string) bool {
	if unusualShare(value) >= wordsShare {
		return false
	}
	for _, word := range splitWords(value) {
		if inList(templateWords, word) {
			return !some(value, isDigit)
		}
	}
	return false
}

// isPasswordHash recognises $2b$12$..., Django's pbkdf2_sha256$1000$... and LDAP's {SSHA}....
func isPasswordHash(value string) bool {
	const (
		minFields       = 3
		minDigestLength = 22
	)
	if value[0] == '{' {
		return true
	}
	fields := strings.Split(value, "$")
	isEncoded := all(value, func(c byte) bool { return isBase64(c) || isOneOf(c, "$._=,-") })
	return isEncoded && len(fields) >= minFields && len(fields[len(fields)-1]) >= minDigestLength
}

// isLocation reports whether value is a URL, a path, or the address of a host or a person.
func isLocation(value string) bool {
	isURI := strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "urn:")
	return isURI || isPath(value) || isAddress(value)
}

func isLocationByte(c byte) bool {
	return isURLSafe(c) || isOneOf(c, "./:~@, ")
}

func isPath(value string) bool {
	for _, root := range []string{"./", "../", "~/", "/Users/"} {
		if strings.HasPrefix(value, root) {
			return true
		}
	}
	const maxFolderLength = 16
	folderEnd := skip(value, 1, maxFolderLength, isLower)
	isAbsolute := value[0] == '/' && folderEnd > len("/ab") && byteAt(value, folderEnd) == '/'
	isOnDrive := isLetter(value[0]) && strings.HasPrefix(value[1:], `:\`)
	if isAbsolute || isOnDrive {
		return true
	}
	// Base64 has slashes too.
	hasFolders := value[0] == '/' || (strings.Contains(value, "/") && !some(value, isUpper))
	return hasFolders && all(value, isLocationByte) && unusualShare(value) < randomShare
}

// isAddress recognises host:port, and names with a domain or a file's extension.
func isAddress(value string) bool {
	if !all(value, isLocationByte) {
		return false
	}
	host, port, _ := strings.Cut(value, ":")
	if port != "" && all(port, isDigit) {
		return true
	}
	dot := strings.LastIndexByte(host, '.')
	ending := host[dot+1:]
	isShort := (len(ending) == 2 || len(ending) == 3) && all(ending, isLower)
	return dot > 0 && (isShort || inList(longSuffixes, ending))
}

// isTimestamp recognises a date with a time, such as 2015-01-09T00:51:51Z.
func isTimestamp(value string) bool {
	date, clock, _ := strings.Cut(value, "T")
	_, err := time.Parse("20060102", strings.ReplaceAll(date, "-", ""))
	return err == nil && strings.Trim(clock, "0123456789:.+-Z") == ""
}

// isAlgorithm recognises names such as pbkdf2_sha256 and aes-256-gcm.
func isAlgorithm(value string) bool {
	words := splitWords(value)
	isOther := func(word string) bool { return !inList(algorithmWords, word) }
	return len(words) > 0 && !isHexadecimal(value) && !slices.ContainsFunc(words, isOther)
}

// meetsPasswordPolicy reports whether value has each class of character that sites demand.
func meetsPasswordPolicy(value string) bool {
	hasSymbol := strings.ContainsAny(value, "!@#$%^&*?")
	return hasSymbol && some(value, isLower) && some(value, isUpper) && some(value, isDigit)
}

// isChosenPassword reports whether a value that is known to be a password is unusual
// enough to be masked wherever it stands. Words, numbers and locations are not.
func isChosenPassword(value string) bool {
	const (
		minNumberLength = 12
		minWordLength   = 15
		minPhraseLength = 8
	)
	if len(value) < minValueLength || isTemplate(value) || isLocation(value) {
		return false
	}
	isNumeric := all(value, func(c byte) bool { return isDigit(c) || isSeparator(c) })
	if isNumeric {
		return len(value) >= minNumberLength && all(value, isDigit) && !isPatterned(value)
	}
	isOnlyWords := all(value, func(c byte) bool { return isLetter(c) || isSeparator(c) })
	if !isOnlyWords {
		return !isNumberedName(value)
	}
	words := splitWords(value)
	hasOwnWord := slices.ContainsFunc(words, func(word string) bool { return !inList(defaultWords, word) })
	if !hasOwnWord {
		return false
	}
	isPhrase := len(words) > 1 || unusualShare(value) >= randomShare
	if isPhrase {
		return len(value) >= minPhraseLength
	}
	return len(value) >= minWordLength
}

// isNumberedName recognises the names of regions and machines, such as us-east-1.
func isNumberedName(value string) bool {
	const maxDigits = 2
	start := skipBack(value, len(value), maxDigits, isDigit)
	return byteAt(value, start-1) == '-' && all(value[:start], func(c byte) bool { return isLower(c) || c == '-' })
}

// splitWords splits an identifier in any style into lower-case words, without its digits.
func splitWords(name string) []string {
	var words []string
	for start := 0; start < len(name); {
		capitals := skip(name, start, len(name), isUpper)
		end := skip(name, capitals, len(name), isLower)
		if capitals-start > 1 && end > capitals {
			end = capitals - 1 // The last capital of APIKey begins the next word.
		}
		if end > start {
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = max(end, start+1)
	}
	return words
}
