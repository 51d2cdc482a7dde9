// Package secret keeps credentials out of what leaves vouch. It withholds whole
// files by their names, and masks values in any other text by their content.
//
// [HasSecretName] (names.go) says which files are withheld. A [Masker] (mask.go) replaces values with
// placeholders such as VOUCH_SECRET_0123456789ab, and finds the values in three ways:
//
//   - by their form or context, such as a GitHub token or the password in a URL (detect.go)
//   - because it has met them before, in a withheld file (learn.go) or in earlier text (known.go)
//   - as pieces of such values, in strings that a test runner has shortened (shortened.go)
//
// [Masker.Restore] puts the values back in what the model writes, and a [Stream] masks output as it comes.
package secret

import (
	"path"
	"slices"
	"strings"
)

var (
	// secretNames are patterns for files that hold credentials wherever they are.
	secretNames = []string{
		".env*", "*.env", ".dev.vars",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.pkcs12", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.ppk",
		".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials",
		".dockercfg", ".s3cfg", ".boto", ".vault-token", ".vault_pass*", ".secret", ".secrets", "*.secret", "*.ovpn",
		"credentials", "service-account*.json", "kubeconfig", "*.kubeconfig",
		"*.tfstate", "*.tfstate.backup", "*.tfvars", "*.tfvars.json",
	}
	exampleNames = []string{"*.example", "*.sample", "*.template", "*.dist", "example.*", "sample.*"}

	// sshKeyPrefixes begin the names that people give to SSH keys, such as id_rsa_work.
	sshKeyPrefixes = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	// sshKeyExtensions are those of a private key and its backups. A public key ends in .pub.
	sshKeyExtensions = []string{"", ".bak", ".old", ".txt"}

	// secretWords mark a data file when its name begins or ends with one, as in db-secret.yaml.
	secretWords    = []string{"secret", "secrets", "credentials", "kubeconfig"}
	dataExtensions = []string{".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".txt"}

	// valueWords end a word in the name of a file that holds one bare value, such as api_key.txt.
	valueWords = []string{"password", "passwd", "passphrase", "token", "key"}
	// textWords, in the name or as a folder, show that such a file is a template, a manual or a list of words.
	textWords = []string{
		"reset", "forgot", "forgotten", "lost", "change", "changed", "set", "new", "update", "confirm", "verify",
		"invalid", "expired", "common", "weak", "bad", "top", "list", "wordlist", "wordlists",
		"template", "templates", "views", "mail", "email", "emails", "doc", "docs", "help", "locale", "locales",
	}

	// toolFolders are where tools keep credentials. Everything in them is withheld.
	toolFolders = []string{".ssh", ".aws", ".azure", ".gnupg", ".kube", ".secrets"}
	// sharedFolder is a name for both a folder of credentials and a package of code.
	// Only data files in it are withheld, and not those that describe a package.
	sharedFolder  = "secrets"
	manifestNames = []string{
		"package.json", "package-lock.json", "tsconfig*.json", "pyproject.toml", "setup.cfg", "requirements*.txt",
		"cargo.toml", "cmakelists.txt", "makefile", "dockerfile", "build", "license", "readme*",
	}

	codeExtensions = []string{".go", ".py", ".js", ".ts", ".tsx", ".java", ".c", ".h", ".cpp", ".rs", ".md"}

	fixtureFolders = []string{"testdata", "test", "tests", "fixtures", "__fixtures__", "__tests__"}
)

// HasSecretName reports whether a file is withheld for its name. The path is
// slash-separated, and relative to the project or to a mounted folder.
//
// A published file is one that its authors have shared, such as one that git
// tracks. Among tests, such a file is a fixture and no secret.
func HasSecretName(file string, published bool) bool {
	folder, name := path.Split(strings.ToLower(file))
	switch {
	case published && isUnder(folder, fixtureFolders...):
		return false
	case isUnder(folder, toolFolders...):
		return true
	case slices.Contains(codeExtensions, path.Ext(name)) && !strings.HasPrefix(name, ".env"):
		return false // most files are these, and need no more time
	case matchesAny(exampleNames, name):
		return false
	case isUnder(folder, sharedFolder) && isData(name) && !matchesAny(manifestNames, name):
		return true
	}
	return matchesAny(secretNames, name) || isSSHKey(name) || hasSecretWord(name) || isValueFile(folder, name)
}

func isUnder(folder string, names ...string) bool {
	for part := range strings.SplitSeq(folder, "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

// matchesAny is path.Match for patterns with at most one star. It runs for every
// file of a project, where path.Match would take most of the time.
func matchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		prefix, suffix, hasStar := strings.Cut(pattern, "*")
		if !hasStar && name == pattern {
			return true
		}
		if hasStar && strings.HasPrefix(name, prefix) && strings.HasSuffix(name[len(prefix):], suffix) {
			return true
		}
	}
	return false
}

func isData(name string) bool {
	extension := path.Ext(name)
	return extension == "" || slices.Contains(dataExtensions, extension)
}

func isSSHKey(name string) bool {
	for _, prefix := range sshKeyPrefixes {
		if strings.HasPrefix(name, prefix) {
			return slices.Contains(sshKeyExtensions, path.Ext(name))
		}
	}
	return false
}

// hasSecretWord reports whether a data file's name begins or ends with one of secretWords.
func hasSecretWord(name string) bool {
	extension := path.Ext(name)
	if !slices.Contains(dataExtensions, extension) {
		return false
	}
	stem := strings.TrimSuffix(name, extension)
	words := strings.FieldsFunc(stem, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	if len(words) == 0 {
		return false
	}
	// Google names a downloaded OAuth client client_secret_ID.json.
	return slices.Contains(secretWords, words[0]) ||
		slices.Contains(secretWords, words[len(words)-1]) ||
		strings.HasPrefix(stem, "client_secret")
}

// isValueFile reports whether a text file or a hidden one is named as a variable that holds a secret would be.
func isValueFile(folder, name string) bool {
	stem, isText := strings.CutSuffix(name, ".txt")
	isHidden := path.Ext(name) == name
	if !isText && !isHidden {
		return false
	}
	if labelOf(stem) < labelSecret || isUnder(folder, textWords...) {
		return false
	}
	namesValue := false
	for _, word := range splitWords(stem) {
		if slices.Contains(textWords, word) {
			return false
		}
		endsWord := func(ending string) bool { return strings.HasSuffix(word, ending) }
		namesValue = namesValue || slices.ContainsFunc(valueWords, endsWord)
	}
	return namesValue
}
