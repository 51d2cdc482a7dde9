package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A rule describes a token that names its kind in its first characters.
type rule struct {
	ID       string
	Keywords []string // the ways in which a token begins, in lower case
	Regex    string   // matches from a keyword on; the first group, if there is one, is the token
	Path     string   // is set if the rule is only for some files
}

// ownRules complement those of gitleaks. They add formats that it lacks, and accept any
// length for the most common ones: providers lengthen their tokens, and output cuts them short.
var ownRules = []rule{
	{ID: awsKeyID, Keywords: []string{"akia", "asia"}, Regex: `A[KS]IA[0-9A-Z]{16}\b`},
	{ID: "github", Keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, Regex: `gh._[[:alnum:]]{20,}`},
	{ID: "github-fine-grained", Keywords: []string{"github_pat_"}, Regex: `github_pat_\w{20,}`},
	{ID: "gitlab", Keywords: []string{"glpat-", "glrt-"}, Regex: `gl[a-z]+-[\w-]{20,}(?:\.\w\w\.\w{9,})?`},
	{ID: "slack", Keywords: []string{"xox", "xapp-"}, Regex: `x(?:ox[a-z]|app)-\d[[:alnum:]-]{16,}`},
	{ID: "stripe", Keywords: []string{"sk_", "rk_", "whsec_"}, Regex: `(?:[sr]k_(?:live|test)|whsec)_[[:alnum:]]{16,}`},
	{ID: "openai-style", Keywords: []string{"sk-"}, Regex: `sk-(?:proj|svcacct|admin|ant|or|lf)-[\w-]{20,}`},
	{ID: "openai-legacy", Keywords: []string{"sk-"}, Regex: `sk-[[:alnum:]]{24,}`},
	{ID: "groq-xai", Keywords: []string{"gsk_", "xai-"}, Regex: `(?:gsk_|xai-)[[:alnum:]]{40,}`},
	{ID: "hugging-face-npm", Keywords: []string{"hf_", "npm_", "r8_"}, Regex: `(?:hf|npm|r8)_[[:alnum:]]{30,}`},
	{ID: "pypi", Keywords: []string{"pypi-"}, Regex: `pypi-Ag[\w-]{30,}`},
	{ID: "google-api", Keywords: []string{"aiza"}, Regex: `AIza[\w-]{30,}`},
	{ID: "google-oauth", Keywords: []string{"gocspx-", "ya29."}, Regex: `(?:GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,}`},
	{ID: "google-refresh", Keywords: []string{"1//0"}, Regex: `1//0[\w-]{40,}`},
	{ID: "sendgrid", Keywords: []string{"sg."}, Regex: `SG\.[\w-]{20,}\.[\w-]{30,}`},
	{ID: "docker-hub", Keywords: []string{"dckr_"}, Regex: `dckr_[po]at_[\w-]{24,}`},
	{ID: "supabase", Keywords: []string{"sbp_", "sb_secret_"}, Regex: `(?:sbp|sb_secret)_[\w-]{30,}`},
	{ID: "tailscale", Keywords: []string{"tskey-"}, Regex: `tskey-[[:alnum:]-]{24,}`},
	{ID: "django", Keywords: []string{"django-insecure-"}, Regex: `django-insecure-[\w!@#$%^&*()=+-]{40,50}`},
	{ID: "signed-jwt", Keywords: []string{"eyj"}, Regex: `eyJ[\w-]{10,}\.eyJ[\w-]{2,}\.[\w-]{16,}`},
	{ID: encodedPEM, Keywords: []string{"ls0tls1crudjti"}, Regex: `LS0tLS1CRUdJTi[[:alnum:]+/]{50,}=*`},
}

// Rules whose matches get a second look.
const (
	awsKeyID   = "aws-key-id"
	encodedPEM = "base64-pem"
)

// unusedRules are the rules of gitleaks that do harm here.
var unusedRules = []string{
	// These match test vectors, base64 data, public values, or more than the secret.
	"generic-api-key", "square-access-token", "facebook-page-access-token", "jwt", "jwt-base64",
	"flutterwave-public-key", "private-key", "curl-auth-header", "curl-auth-user",
}

// isUsable reports whether a rule of gitleaks is for a token that names its kind. About
// half are for any value after a provider's name, which readAssignment covers at less cost.
func isUsable(r rule) bool {
	const gapAfterName = "{0,20})"
	return r.Regex != "" && r.Path == "" && !strings.Contains(r.Regex, gapAfterName) &&
		!slices.Contains(unusedRules, r.ID)
}

// A format is a rule that is ready for use.
type format struct {
	id       string
	imported bool                  // from gitleaks
	pattern  func() *regexp.Regexp // compiles it when it is first needed
}

// A keyword is a way in which the tokens of a format begin.
type keyword struct {
	text   string
	format int // an index in formatIndex.formats
}

// A formatIndex holds the formats, with their keywords by first byte.
type formatIndex struct {
	formats  []format
	keywords [256][]keyword
}

var loadedFormats struct {
	once  sync.Once
	index formatIndex
}

// loadFormats parses the rules, in about a millisecond. Only a text with a word
// that could be a token pays for that, and for the patterns whose keyword it has.
func loadFormats() *formatIndex {
	index := &loadedFormats.index
	loadedFormats.once.Do(func() {
		for _, r := range ownRules {
			index.add(r, false)
		}
		for _, r := range importedRules() {
			index.add(r, true)
		}
	})
	return index
}

func importedRules() []rule {
	var config struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		// The text is compiled in, and a test parses it.
		panic("the rules of gitleaks do not parse: " + err.Error())
	}
	return slices.DeleteFunc(config.Rules, func(r rule) bool { return !isUsable(r) })
}

func (x *formatIndex) add(r rule, imported bool) {
	for _, text := range r.Keywords {
		text = strings.ToLower(text)
		x.keywords[text[0]] = append(x.keywords[text[0]], keyword{text: text, format: len(x.formats)})
	}
	compile := func() *regexp.Regexp { return regexp.MustCompile("^(?:" + r.Regex + ")") }
	x.formats = append(x.formats, format{id: r.ID, imported: imported, pattern: sync.OnceValue(compile)})
}
