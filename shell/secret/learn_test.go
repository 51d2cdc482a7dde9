package secret

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
)

// A withheldFile has § in its content where the secret goes.
type withheldFile struct{ name, content string }

func TestAValueInAWithheldFileIsMaskedEverywhere(t *testing.T) {
	const password = learnedPassword
	const kubernetes = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"
	files := []withheldFile{
		{".env", "DB_PASSWORD=§"},
		{".env", "\ufeffexport DB_PASSWORD=\"§\" # the real one\r\nDEBUG=true\r\n"},
		{".env", "A=\nDB_PASS='§'\n"},
		{".env", "PGPASSWORD=§ # the real one\n"},
		{".env", "# Keys start with -----BEGIN and so on\nDB_PASSWORD=§\n"},
		{".env", "A=1\n# OLD_API_KEY=§\n"},
		{".env", "DATABASE_URL=postgres://app:" + "§@db/shop\n"},
		{".env", `CONFIG={"password": "§"}`},
		{".env", "\xff\xfe" + strings.Join(strings.Split("TOKEN="+password, ""), "\x00") + "\x00"},
		{".my.cnf", "[client]\nuser = app\npassword = § ; the real one\n"},
		{"secrets.properties", "spring.datasource.password=§\n"},
		{"secrets.conf", "port 6379\nrequirepass §\n"},
		{"secrets.yaml", "db:\n  password: §\n"},
		{"secrets.yaml", "db: {user: app, password: §}\n"},
		{"secrets.yaml", "password: |\n  §\nport: 1\n"},
		{"secrets.yaml", "tokens:\n  - §\n"},
		{"secrets.yaml", "env:\n- name: DB_PASSWORD\n  value: \"§\"\n"},
		{"secret.yaml", kubernetes + "stringData:\n  anything: §\n"},
		{"secret.yaml", kubernetes + "data:\n  anything: " + encode(password+"\n") + "\n"},
		{"secret.yaml", kubernetes + "data:\n  .dockerconfigjson: " + encode(`{"auth":"`+encode("a:"+password)+`"}`)},
		{"secret.yaml", "data:\n  anything: " + encode(password) + "\n"},
		{"secret.yaml", "kind: 'Secret'\ndata:\n  anything: " + encode(password) + "\n"},
		{"kubeconfig", "users:\n- name: admin\n  user:\n    token: §\n"},
		{"credentials.json", `{"db":{"clientSecret":"§","port":5432}}`},
		{"credentials.json", "{\n  // not valid JSON\n  \"password\": \"§\",\n}"},
		{"a.tfstate", `{"outputs": {"db_password": {"value": "§"}}}`},
		{"secrets.toml", "[db]\nauth = { user = \"app\", password = '§' }\n"},
		{"secrets.toml", "api_keys = [\n  \"§\",\n]\n"},
		{"prod.tfvars", "region = \"us-east-1\"\ndb_password = \"§\"\n"},
		{".npmrc", "//registry.example.com/:_authToken=§\n"},
		{".npmrc", "_auth=" + encode("ada:"+password)},
		{".netrc", "machine example.com login ada password §"},
		{".netrc", "machine example.com\n\tpassword \"§\"\n"},
		{".pgpass", "# comment\ndb:5432:*:app:§\r\n"},
		{".git-credentials", "https://ada:" + "§@example.com\n"},
		{"secrets/db_password.txt", "§\n"},
		{"secrets/stripe", "§"},
		{"secrets/db.txt", "§\n"},
		{"token.txt", "§\n"},
	}
	for _, file := range files {
		t.Run(file.name, func(t *testing.T) {
			t.Log(file.content)
			m := newMasker()
			m.Learn(file.name, []byte(fill(file.content, password)))
			checkMasks(t, m, "login as app failed with "+password+".", password)
		})
	}
}

func TestPasswordsOfManyShapesAreLearned(t *testing.T) {
	g := newGenerator("shapes")
	for _, password := range []string{
		"hunter2", "correct-horse-battery-staple", "correct horse battery", "supersecretpassword", "Summer2024!",
		"p=ss#w0rd", "pässwörd-ñ", "/" + g.text(base64Digits, 39), g.text(hexDigits, 32),
		g.text(base64Digits, 22) + "==", "123e4567-e89b-12d3-a456-426614174000",
	} {
		for _, file := range []withheldFile{{".env", "A=1\nDB_PASSWORD=§\n"}, {"secrets/db_password.txt", "§\n"}} {
			m := newMasker()
			m.Learn(file.name, []byte(fill(file.content, password)))
			checkMasks(t, m, "got '"+password+"'", password)
		}
	}
}

func TestARandomValueIsLearnedUnderAnyName(t *testing.T) {
	value := newGenerator("random").text(alphanumeric, 24)
	for name, content := range map[string]string{
		".env":                  "MAILER=§",
		"hook.env":              "HOOK_URL=https://chat.example.com/hooks/§",
		"encoded.env":           "MAILER=" + encode(value),
		"secrets/orders_db.txt": "§\n",
		"secret.yaml":           "kind: Secret\ndata:\n  db: " + encode(value),
	} {
		m := newMasker()
		m.Learn(name, []byte(fill(content, value)))
		checkMasks(t, m, "x"+value+"x", value)
	}
}

func TestOrdinaryValuesAreNeverLearned(t *testing.T) {
	ordinary := `localhost production postgres true 5432 123456 us-east-1 changeme change-me password secret dev-secret
		your_api_key_here db.example.com db:5432 10.0.0.12 /run/secrets/db ./certs/tls.key certs/server.pem C:\keys\a
		https://example.com/v1/token ada@example.com ${OTHER} <token> development
		/home/josé/c++ /var/folders/zz/zyxvpxvq6csfxvn0q7k/T/`
	for value := range strings.FieldsSeq(ordinary) {
		m := newMasker()
		m.Learn(".env", []byte(fill("NAME=§\nDB_PASSWORD=§\nSECRET_KEY='§'\n", value)))
		m.Learn("secret.yaml", []byte(fill("kind: Secret\ndata:\n  a: §\n  password: "+encode(value), value)))
		m.Learn("secrets/db_password.txt", []byte(value))
		m.LearnVariable("API_KEY", value)
		checkMasks(t, m, "use "+value+" here")
	}
}

func TestTheRestOfAWithheldFileIsNotLearned(t *testing.T) {
	g := newGenerator("rest")
	certificate := wrapLines("", armored("CERTIFICATE", g.keyBody()), "\n")
	for name, content := range map[string]string{
		".env": "# password: ask the admin\nTOKEN_ALGORITHM=HS256\nPASSWORD_HASHER=argon2\nCACHE_KEY=user_sessions\n" +
			"GIT_SHA=" + g.text(hexDigits, 40) + "\nTENANT=123e4567-e89b-12d3-a456-426614174000\nMODEL=gpt-4o-mini\n" +
			"DB_USER=app_user1\nMAX_TOKENS=100000\nSETTINGS=config.settings.production\nTZ=America/New_York\n",
		"secret.yaml":         "kind: Secret\nmetadata:\n  name: shop-db-v2\nstringData:\n  charset: utf8mb4\n",
		"kubeconfig":          "clusters:\n- cluster:\n    certificate-authority-data: " + encode(certificate) + "\n",
		"db.env":              "POSTGRES_DB=hello_shop\nPOSTGRES_PASSWORD=hello_shop\n",
		"url.env":             fill("DATABASE_URL=postgres://§:§@db", "hello_shop"),
		"hash.env":            "PASSWORD_HASHER=pbkdf2_sha256\nSECRET_BOX=aes-256-gcm\nPASSWORD_POLICY=nist800-63b\n",
		"credentials":         `{"token_expiry": "2015-01-09T00:51:51Z", "token_issued": "20150109T005151Z"}`,
		"user-secret.yaml":    "kind: Secret\ndata:\n  username: " + encode("shop_admin_user1"),
		"ca.pem":              certificate,
		"secrets/db_user.txt": "shop_user1\n",
		".npmrc":              "save-exact=true",
		".ssh/known_hosts":    "example.com ssh-ed25519 " + g.text(base64Digits, 68) + "\n",
	} {
		m := newMasker()
		m.Learn(name, []byte(content))
		checkMasks(t, m, strings.ReplaceAll(content, "://", " "))
	}
}

func TestTheLinesOfAWithheldKeyAreMaskedOnTheirOwn(t *testing.T) {
	body := newGenerator("withheld key").keyBody()
	key := wrapLines("", armored(privateKeyWords, body), "\n")
	account, _ := json.Marshal(map[string]string{"private_key": key})
	for name, content := range map[string]string{
		"tls.key":              key,
		"service-account.json": string(account),
		".env":                 `KEY="` + key + `"`,
		"kubeconfig":           "user:\n  client-key-data: " + encode(key),
	} {
		m := newMasker()
		m.Learn(name, []byte(content))
		checkMasks(t, m, body[1]+"\n"+body[2], body[1], body[2])
		checkMasks(t, m, armored(privateKeyWords, nil)[0])
	}
}

func TestALearnedValueIsMaskedWhenEscaped(t *testing.T) {
	const password = `k9"é\ <&>/!z`
	m := newMasker()
	m.LearnVariable("DB_PASSWORD", password)
	for _, spelling := range []string{
		password, `k9\"é\\ <&>/!z`, `k9\"\u00e9\\ <&>/!z`, `k9\"é\\ \u003c\u0026\u003e/!z`, `k9\"é\\ <&>\/!z`,
		url.QueryEscape(password), "k9%22%C3%A9%5C%20%3C%26%3E%2F!z", "k9%22%C3%A9%5C%20%3C%26%3E/%21z",
	} {
		checkMasks(t, m, "("+spelling+")", spelling)
	}
}

func TestTheLongestLearnedValueWinsAndAShortOneMustStandAlone(t *testing.T) {
	m := newMasker()
	for _, password := range []string{"hunter2-prod", "hunter2", "hunter2-stage"} {
		m.LearnVariable("PASSWORD", password)
	}
	checkMasks(t, m, "hunter2-prod hunter2-stage hunter2-dev -phunter2", "hunter2-prod", "hunter2-stage", "hunter2")
	checkMasks(t, m, "hunter23 headhunter2")
}
