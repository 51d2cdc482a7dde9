package secret

import (
	"slices"
	"strings"
)

// A label is what the name of a variable or a setting says about its value.
// The order matters: labelSecret and those after it name a secret outright.
type label int

const (
	labelNone       label = iota // DEBUG
	labelPublic                  // DB_HOST, TOKEN_URL, PUBLIC_KEY
	labelHint                    // CACHE_KEY, PASSWORD_ADMIN: the value may be a secret
	labelSecret                  // token, secret: words that parsers and cryptography use too
	labelCredential              // API_KEY, client_secret, access_token
	labelPassword                // DB_PASSWORD
)

// Lists of words in names, separated by spaces.
const (
	// qualifierWords may follow the word that says what a value is, as in API_KEY_PROD.
	qualifierWords = "prod production live staging dev test old new base b value data string str raw plain default v"
	// publicEndings end the name of something that is no secret, whatever precedes them.
	publicEndings = `id ids name names user username login email host hostname server port addr address domain
		region zone bucket url uri endpoint path file dir directory sock version sha hash digest checksum commit ref
		rev revision etag md fingerprint thumbprint cert certificate crt ca authority arn type kind algorithm alg
		method mode provider backend prefix header field length ttl timeout namespace image tag uid uuid guid lineage
		integrity database db schema env environment issuer audience scope charset encoding
		hasher hashers encoder validator validators scheme cipher policy strategy class format expiry`
	// publicWords mark a key or a token as no secret, as in PUBLIC_KEY and nextPageToken.
	publicWords = `public pub publishable csrf xsrf
		page next starting continuation pagination cursor sync resume idempotency creation change update`
	// hashWords mark a password as a hash.
	hashWords = "hash hashed encoded encrypted"

	// credentialKeys are the kinds of key that grant access. Other keys are those of maps and ciphers.
	credentialKeys    = "api access account app auth client license master subscription service admin"
	credentialSecrets = "client app api consumer webhook jwt session cookie auth oauth nextauth signing key"
	credentialTokens  = "access auth api refresh bearer bot session private personal oauth security"
	cipherKeys        = "secret private signing encryption"
)

// labelOf classifies a name, in any style: DB_PASSWORD, dbPassword or spring.datasource.password.
func labelOf(name string) label {
	words := splitWords(name)
	for len(words) > 1 && inList(qualifierWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return labelNone
	}
	if name == "PWD" || name == "OLDPWD" {
		return labelPublic // the working directory
	}
	last := words[len(words)-1]
	if inList(publicEndings, last) && !strings.HasSuffix(strings.Join(words, " "), "secret id") {
		return labelPublic
	}
	previous := ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}

	result := labelOfEnding(previous, last)
	switch {
	case result == labelPassword && inList(hashWords, previous):
		return labelHint
	case (result == labelSecret || result == labelHint) && last != "secret" && isPublicKind(words):
		return labelPublic
	case result == labelSecret && isEnvironmentName(name) && len(words) > 1:
		return labelCredential
	case result == labelNone && slices.ContainsFunc(words, isSecretWord):
		return labelHint
	}
	return result
}

// labelOfEnding classifies a name by its last two words. They may be written as one, as in PGPASSWORD.
func labelOfEnding(previous, last string) label {
	for _, ending := range []string{"password", "passwd", "passphrase", "secret", "token", "key"} {
		head, hasEnding := strings.CutSuffix(last, ending)
		if hasEnding && head != "" {
			previous = head
			last = ending
		}
	}
	switch last {
	case "password", "passwd", "passphrase", "pass", "pwd", "pw", "dbpass", "requirepass", "masterauth":
		return labelPassword
	case "authorization":
		return labelCredential
	case "auth", "credential", "credentials", "sig":
		return labelSecret
	case "secret":
		return credentialIf(inList(credentialSecrets, previous))
	case "token":
		return credentialIf(inList(credentialTokens, previous))
	case "key":
		if inList(credentialKeys, previous) {
			return labelCredential
		}
		if inList(cipherKeys, previous) {
			return labelSecret
		}
		return labelHint
	}
	return labelNone
}

func credentialIf(isCredential bool) label {
	if isCredential {
		return labelCredential
	}
	return labelSecret
}

// isPublicKind reports whether a word near the end of a name marks it as public.
func isPublicKind(words []string) bool {
	const lastWords = 3
	return slices.ContainsFunc(words[max(0, len(words)-lastWords):], func(word string) bool {
		return inList(publicWords, word)
	})
}

func isSecretWord(word string) bool {
	return inList("password passwords passwd secret secrets token tokens keys salt pepper", word)
}

func isEnvironmentName(name string) bool {
	return all(name, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' })
}
