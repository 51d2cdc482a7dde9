package secret

import (
	"strings"
	"testing"
)

func TestFilesWithTheNamesOfSecretsAreWithheld(t *testing.T) {
	withheld := `.env .env.local api/prod.env tls/server.KEY .npmrc secret.yaml secrets.prod.yml k8s/db-secret.yaml
		secrets/db_password.txt deploy/Secrets/token kubeconfig kubeconfig-prod.yaml dev.kubeconfig id_rsa id_rsa_work
		keys/id_ed25519-deploy prod.tfvars prod.auto.tfvars.json client_secret_123.json gcp-credentials.json
		.aws/config .ssh/known_hosts password.txt api_key.txt token.txt APIKEY.txt config/db-password.txt
		github_token.txt token_prod.txt .secret_key .token .vault_pass`
	for file := range strings.FieldsSeq(withheld) {
		if !HasSecretName(file, true) {
			t.Errorf("%s is not withheld", file)
		}
	}
}

func TestCodeAboutSecretsIsNotWithheld(t *testing.T) {
	ordinary := `.env.example secrets.py secret.go
		secrets/store.go secrets/README.md secrets/package.json secrets/go.mod
		id_rsa.pub id_rsa_test.go kubeconfig.go secretary.json docs/secrets.md templates/password_reset.txt
		secrets.yaml.sample config.yaml password_reset.txt reset_password.txt emails/password.txt
		passwords.txt common-password.txt tokens.txt docs/topics/token.txt auth.txt first_pass.txt public_key.txt
		token token.go`
	for file := range strings.FieldsSeq(ordinary) {
		if HasSecretName(file, false) {
			t.Errorf("%s is withheld", file)
		}
	}
}

func TestOnlyAPublishedFixtureIsLetThrough(t *testing.T) {
	if HasSecretName("tests/cert.pem", true) || !HasSecretName("tests/cert.pem", false) {
		t.Error("a key among tests must be withheld unless it is published")
	}
}
