package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// fill puts a value in place of each § in a text.
func fill(text, value string) string {
	return strings.ReplaceAll(text, "§", value)
}

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	places := []string{
		"§", `x = "§"`, "use § now", "+§\r\n", `"failed:\n§\n"`, "\x1b[31m§\x1b[0m", "a%3D§&b=1", "<v>§</v>", "[§,§]",
		"${NAME:-§}", "It was §.",
	}
	for _, token := range newGenerator("tokens").tokens() {
		if strings.HasPrefix(token, "https://") {
			checkMasks(t, newMasker(), `post("`+token+`")`, strings.TrimPrefix(token, "https://"))
			continue
		}
		for _, place := range places {
			checkMasks(t, newMasker(), fill(place, token), token)
		}
	}
}

func TestMadeUpTokensOfAKnownFormatAreMasked(t *testing.T) {
	for _, token := range []string{
		"AK" + "IAIOSFODNN7EXAMPLE", "gh" + "p_" + strings.Repeat("a", 36), "gh" + "p_" + lowerCase + digits,
		"sk" + "_test_" + strings.Repeat("a1", 12),
	} {
		checkMasks(t, newMasker(), "found "+token, token)
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	const minRules = 100
	index := loadFormats()
	if len(index.formats) < minRules {
		t.Errorf("only %d rules are in use: has the layout of gitleaks' rules changed?", len(index.formats))
	}
	for _, format := range index.formats {
		if format.pattern().MatchString("") {
			t.Errorf("%s matches an empty text", format.id)
		}
	}
}

func TestAnAWSSecretIsMaskedBesideItsNameOrItsID(t *testing.T) {
	g := newGenerator("aws")
	id := g.tokens()[0]
	secret := "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"
	for _, place := range []string{
		"aws_secret_access_key = §", "AWS_SECRET_ACCESS_KEY=§\n", `{"SecretAccessKey": "§"}`, "secret_key: §",
		"aws configure set aws_secret_access_key §", "AWS_SECRET = '§'",
	} {
		checkMasks(t, newMasker(), fill(place, secret), secret)
	}
	checkMasks(t, newMasker(), "deploy,"+id+","+secret, id, secret)
	checkMasks(t, newMasker(), `Credentials("`+id+"\",\n    \""+secret+`")`, id, secret)
}

func TestRandomLiteralsAreMaskedUnderTheNamesOfSecrets(t *testing.T) {
	g := newGenerator("literals")
	places := []string{
		"SECRET_KEY = '§'", "SECRET_KEY = (\n    \"§\"\n)", `const apiKey = "§";`, `password := "§"`, "  password: §\n",
		`{\"client_secret\":\"§\"}`, `const API_TOKEN: &str = "§";`, `os.getenv("SECRET_KEY", "§")`,
		`config["JWT_SECRET"] = b"§"`, `'password' => '§',`, `setPassword("§")`, "<password>§</password>",
		`<property name="password" value="§"/>`, "- name: DB_PASSWORD\n  value: §\n", "export TWILIO_AUTH_TOKEN=§",
		"spring.datasource.password=§", "tool --api-key § -v", "X-Api-Key: §\r\n", "Authorization: Bearer §",
		"Authorization: token §", `{"Authorization": "Token §"}`, "https://example.com/a?access_token=§&b=1",
		"AccountName=a;AccountKey=§;EndpointSuffix=core.windows.net", "https://§@github.com/a/b.git",
		`api_key: str = "§"`, "//registry.example.com/:_authToken=§",
	}
	for _, place := range places {
		value := g.text(alphanumeric, 32)
		checkMasks(t, newMasker(), fill(place, value), value)
	}
	for place, value := range map[string]string{
		"SECRET_KEY = '§'":             g.text(lowerCase+digits+"!@#$%^&*(-_=+)", 50),
		`SECRET_KEY = "§"`:             "django-" + "insecure-" + g.text(lowerCase+digits+"!@#$%^&*(-_=+)", 50),
		"app.config['SECRET_KEY']='§'": g.text(hexDigits, 64),
		"api_key: §":                   g.text(hexDigits, 32),
		"DB_PASSWORD = '§'":            "Tr0ub4" + "dor&3x",
		"DB_PASSWORD = \"§\"":          "SuperSecret" + "123!",
		"  SECRET_KEY: §\n":            g.text(lowerCase+digits, 20) + "(&#)" + g.text(lowerCase+digits, 26),
		"AccountKey=§;":                g.text(base64Digits, 86) + "==",
		"/blob?sv=2022&sig=§":          g.text(alphanumeric, 40) + "%2Bab%3D",
		"Authorization: Basic §":       encode("ada:lovelace"),
	} {
		checkMasks(t, newMasker(), fill(place, value), value)
	}
}

func TestOnlyThePasswordOfAURLOrDSNIsMasked(t *testing.T) {
	places := []string{
		"postgres://app:§@db.example.com:5432/shop", `"redis://:§@cache/0"`, "mongodb+srv://a:§@h1,h2/x?y=a@b",
		"amqp://ada@example.com:§@[::1]/", "https://${USER}:§@host", `sql.Open("mysql", "app:§@tcp(db:3306)/shop")`,
		"jdbc:mysql://db/shop?user=app&password=§&ssl=true", "Server=db;User Id=app;Password=§;Encrypt=true",
		"host=db user=app password=§ sslmode=off", "jdbc:oracle:thin:app/§@db:1521/x", "curl -u ada:§ https://host",
		"a=ftp://h/,b=ftp://u:§@h/", `{"url":"postgres:\/\/a:§@db\/x"}`,
	}
	for _, place := range places {
		for _, password := range []string{"hunter2", "s3cr%40t-Value", "x9!k_2$Q"} {
			checkMasks(t, newMasker(), fill(place, password), password)
		}
	}
	for _, password := range []string{"p@ss:w0rd", "ab/cd+ef==", "we#ird?1"} {
		checkMasks(t, newMasker(), fill("postgres://app:§@db/shop", password), password)
	}
}

func TestTemplatesInURLsAreNotMasked(t *testing.T) {
	templates := `${PASSWORD} {password} {} {{.Password}} %s %(password)s <password> [password] $DB_PASS $1 #{pw}
		password PASS **** xxxxx YOUR_PASSWORD DB_PASSWORD %PASSWORD% $(PASSWORD) ${env:A/B}`
	for template := range strings.FieldsSeq(templates) {
		checkMasks(t, newMasker(), fill("postgres://app:§@db/shop", template))
		checkMasks(t, newMasker(), fill("host=db password=§ user=app", template))
	}
}

func TestOrdinaryCodeIsNotMasked(t *testing.T) {
	g := newGenerator("ordinary")
	digest := g.text(hexDigits, 64)
	data := g.text(base64Digits, 86) + "=="
	for _, text := range []string{
		"commit " + digest[:40], `id = "123e4567-e89b-12d3-a456-426614174000"`,
		"golang.org/x/oauth2 v0.35.0 h1:" + data[:43] + "=", `"js-tokens": {"integrity": "sha512-` + data + `"}`,
		`url("data:image/png;base64,` + g.text(base64Digits, 1<<16) + `")`,
		`{key: "` + digest + `", secret: "` + digest + `", privateKey: "` + digest + `"}`,
		`publicKey = "` + data + `"`, `nextPageToken: "` + data + `"`, "ssh-ed25519 AAAA" + data + " ada@host",
		wrapLines("", armored("CERTIFICATE", g.keyBody()), "\n"),
		wrapLines("", armored("PUBLIC KEY", g.keyBody()), "\n"),
		"client-certificate-data: " + encode(wrapLines("", armored("CERTIFICATE", g.keyBody()), "\n")),
		`password = "$2b$12$` + g.text(alphanumeric, 53) + `"`, `password = "pbkdf2_sha256$1000$salt$` + data + `"`,
		`if strings.HasPrefix(text, "-----BEGIN ` + privateKeyWords + "-----\") {\n\treturn parsePlainKey(text)\n}",
		`newSecretKey("PBKDF2WithHmacSHA256")`, `matches("password", "` + digest[:32] + `")`,
		`encodedPassword = "` + digest + `"`, `password: "{SSHA}` + data[:32] + `"`, `token: "[a-zA-Z0-9_]{2,8}|x"`,
		`"NextToken": "` + data + `"`, "arn:aws:secretsmanager:us-west-2:123456789012:secret:" + data[:20],
		"password = request.form.get('password')", "token = base64.b64decode(x509v3)", `password: "correct"`,
		"connect(host=host, password=password1)", `API_KEY = "your-api-key-goes-here"`,
		"gh" + "p_" + strings.Repeat("x", 36),
		`TOKEN_URL = "https://example.com/oauth2/v4/token"`, `secretName: "tls-cert-2024"`, "Bearer authentication",
		"http://localhost:3000/@vite/client", "http://[::1]:80/a@b", "git@github.com:a/b.git", "ssh://git@host:22/a",
		"https://example.com:8080?mail=a@b.c", "docker run -u 1000:1000 image", "task-queue-worker-pool-size-limit-2",
		"docker://alpine:3.19@sha256:" + digest, `"http:\/\/localhost:3000\/@vite\/client"`,
		"if pem.startswith('-----BEGIN " + privateKeyWords + "-----'):\n  return parsePKCS8PrivateKeyV2(pem)\n" +
			"  someVeryLongIdentifierNameThatIsOrdinary1\nelif pem.endswith('-----END " + privateKeyWords + "-----'):",
		"s.marshalBase64EncodedData1", "hf_hub_download_with_retries_2", encodeURL(`{"alg":"none"}`) + "." +
			encodeURL(`{"sub":"1234567890"}`) + ".",
	} {
		checkMasks(t, newMasker(), text)
	}
}

func TestAPrivateKeyIsMaskedLineByLineInAnyForm(t *testing.T) {
	g := newGenerator("keys")
	forms := []struct{ prefix, suffix string }{
		{"", "\n"},
		{"", "\r\n"},
		{"    ", "\n"},
		{"+", "\n"}, // a diff
		{"-", "\n"},
		{"# ", "\n"},
		{"    12\t", "\n"}, // cat -n
		{"src/main/resources/config/signing.yaml:12:  ", "\n"}, // grep
		{"/tmp/x8Zq3kLw0Rt5Vb7N/key-12-", "\n"},
		{"\t\"", "\\n\" +\n"}, // string literals
		{`text.append("`, "\\n\");\n"},
		{"b'", "',\n"},
		{"", `\n`}, // all on one line
		{"", `\r\n`},
		{"", `\\n`},
		{"", " "},
	}
	for _, label := range []string{"", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "} {
		for _, form := range forms {
			body := g.keyBody()
			key := armored(label+privateKeyWords, body)
			whole := wrapLines(form.prefix, key, form.suffix)
			withoutHeader := wrapLines(form.prefix, key[1:], form.suffix)
			cutShort := wrapLines(form.prefix, key[:4], form.suffix) + "FAILED\nKeyError\n"
			checkMasks(t, newMasker(), whole, body...)
			checkMasks(t, newMasker(), withoutHeader, body...)
			checkMasks(t, newMasker(), cutShort, body[:3]...)
		}
	}
}

func TestOtherKindsOfPrivateKeyAreMasked(t *testing.T) {
	g := newGenerator("other keys")
	body := g.keyBody()
	public := g.keyBody()
	fields := []string{"Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC," + g.text(digits+"ABCDEF", 32), ""}
	encrypted := armored("RSA "+privateKeyWords, slices.Concat(fields, body))
	checkMasks(t, newMasker(), wrapLines("", encrypted, "\n"), body...)

	words := []string{"ThisLineOfTheKeyReadsLikeWords"}
	checkMasks(t, newMasker(), wrapLines("  ", armored(privateKeyWords, words), "\n"), words...)

	pgp := armored("PGP "+privateKeyWords+" BLOCK", slices.Concat([]string{"Version: 1", ""}, body, []string{"=x7Qz"}))
	checkMasks(t, newMasker(), wrapLines("", pgp, "\n"), append(body, "x7Qz")...)

	putty := slices.Concat([]string{"Public-Lines: 6"}, public, []string{"Private-" + "Lines: 6"}, body,
		[]string{"Private-MAC: " + g.text(hexDigits, 40)})
	checkMasks(t, newMasker(), wrapLines("", putty, "\r\n"), body...)

	certificate := armored("CERTIFICATE", public)
	bundle := slices.Concat(certificate, armored(privateKeyWords, body), certificate)
	checkMasks(t, newMasker(), wrapLines("", bundle, "\n"), body...)

	bare := slices.Concat([]string{"MIIE" + body[0][4:]}, body[1:])
	checkMasks(t, newMasker(), "RSA_PRIVATE_KEY = "+wrapLines(`"`, bare, "\" +\n"), bare...)

	encoded := encode(wrapLines("", armored(privateKeyWords, body), "\n"))
	checkMasks(t, newMasker(), "tls.data: "+encoded, encoded)
}

func TestSecretsInUTF16AreMaskedAndGetTheirUsualPlaceholders(t *testing.T) {
	g := newGenerator("wide")
	key := wrapLines("", armored(privateKeyWords, g.keyBody()), "\n")
	text := "$t = '" + g.tokens()[1] + "'\n" + key + learnedPassword
	bytes := strings.Join(strings.Split(text, ""), nul)
	for _, wide := range []string{bytes + nul, nul + bytes} {
		m := newLearnedMasker()
		stream := newLearnedMasker().NewStream()
		var streamed strings.Builder
		for line := range strings.Lines(wide) {
			streamed.WriteString(stream.Next(line))
		}
		for _, masked := range []string{m.Mask(wide), streamed.String() + stream.Flush()} {
			if withoutNULs(masked) != m.Mask(text) {
				t.Errorf("got %q, want %q with NULs", masked, m.Mask(text))
			}
		}
		checkInvariants(t, wide)
	}
}

func TestOnlyAStrongValueIsMaskedLaterWithoutItsContext(t *testing.T) {
	g := newGenerator("context")
	m := newMasker()
	secret, body := g.text(base64Digits, 40), g.keyBody()
	m.Mask("aws_secret_access_key=" + secret + "\n" + wrapLines("", armored(privateKeyWords, body), "\n"))
	m.Mask(fill("postgres://postgres:§@db", "postgres") + fill(" mysql://app:§@db", "hunter2-prod"))
	checkMasks(t, m, "postgres got "+secret+", hunter2-prod and "+body[2], secret, "hunter2-prod", body[2])
}

func TestAPlaceholderDependsOnTheValueAndTheKeyAlone(t *testing.T) {
	tokens := newGenerator("placeholder").tokens()
	placeholder := newMasker().Mask(tokens[1])
	form := regexp.MustCompile("^" + Prefix + "[0-9a-f]{12}$")
	if !form.MatchString(placeholder) || !HasPlaceholder("a"+placeholder+"b") {
		t.Errorf("%q has not the form of a placeholder", placeholder)
	}
	if newMasker().Mask(tokens[1]) != placeholder {
		t.Error("another Masker with the same key gives another placeholder")
	}
	if NewMasker([]byte("other")).Mask(tokens[1]) == placeholder || newMasker().Mask(tokens[2]) == placeholder {
		t.Error("another key or value gives the same placeholder")
	}
}

func TestAMaskerIsSafeForConcurrentUse(t *testing.T) {
	m := newMasker()
	var group sync.WaitGroup
	for i, token := range newGenerator("concurrent").tokens() {
		group.Go(func() {
			password := fmt.Sprintf("hunter-%d-prod", i)
			m.LearnVariable("DB_PASSWORD", password)
			text := token + " " + password
			masked := m.Mask(text)
			restored, err := m.Restore(masked, sources(text))
			if strings.Count(masked, Prefix) != 2 || restored != text {
				t.Errorf("%q was masked as %q and restored as %q, %v", text, masked, restored, err)
			}
		})
	}
	group.Wait()
}
