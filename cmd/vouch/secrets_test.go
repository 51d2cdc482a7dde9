package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

// The values are put together here, so that no scanner takes this file for a leak.
var (
	cloudKey    = "AKIA" + "Q7XW3ZRT5LNB2JVD"
	urlPassword = "kq83" + "Lw0zP1xv"
	envPassword = "hunter2" + "-prod-91"
	privateKey  = string(pem.EncodeToMemory(&pem.Block{
		Type:  "PRIVATE KEY",
		Bytes: must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte("a seed of just thirty-two bytes!")))),
	}))
	keyBody = strings.Split(privateKey, "\n")[1]

	settingsWithSecrets = "KEY = '" + cloudKey + "'\n" +
		"URL = 'postgres://app:" + urlPassword + "@db/app'\n" +
		"OTHER = ['" + envPassword + "']\n" +
		"PEM = '''" + privateKey + "'''\n" +
		"DEBUG = True\n"
	secretsProject = files{
		".vouch.toml":      "",
		"settings.py":      settingsWithSecrets,
		"deploy/prod/.env": "DB_PASSWORD=" + envPassword + "\n",
	}

	placeholderPattern = regexp.MustCompile(`VOUCH_SECRET_[0-9a-f]+`)
)

// expectNoSecrets demands that none is in a request, in the runs' folders, or in texts.
func (w world) expectNoSecrets(texts ...string) {
	w.t.Helper()
	for _, request := range w.Model.Requests() {
		texts = append(texts, request.Body)
	}
	for _, value := range []string{cloudKey, urlPassword, envPassword, keyBody} {
		if found := sandboxtest.Grep(filepath.Join(w.State, "vouch", "runs"), value); found != nil {
			w.t.Errorf("%s is in %v", value, found)
		}
		for _, text := range texts {
			if strings.Contains(text, value) {
				w.t.Errorf("%s is in: %.3000s", value, text)
			}
		}
	}
}

func TestFilesWithTheNamesOfSecretsAreWithheld(t *testing.T) {
	project := files{"secrets/store.go": "package secrets // visible\n"}
	for _, name := range []string{
		"secret.yaml",
		"secrets/db_password.txt",
		"kubeconfig",
		"id_rsa_work",
		"prod.tfvars.json",
	} {
		project[name] = "not for the model\n"
	}
	w := newWorld(t, project, sh("grep -r . ."), done)
	w.vouchJSON(wantOK, "run", "look around")
	equal(t, w.lastMessage(1), "./secrets/store.go:package secrets // visible\n[exit status 0]")
}

func TestSecretsInOrdinaryFilesAreMaskedInRequestsJournalsAndLogs(t *testing.T) {
	w := newWorld(t, secretsProject,
		modeltest.Use("read", "path", "settings.py", "start", 5, "end", 5),
		modeltest.Use("search", "pattern", "."),
		sh("cat settings.py; grep -n . settings.py; tail -n 4 settings.py; "+
			"head -c 12 settings.py; sleep 0.05; tail -c +13 settings.py"),
		sh("sed -i s/True/False/ settings.py"),
		done,
	)
	id := w.vouchJSON(wantUnverified, "run", "look at it", "--file", "settings.py").ID
	contains(t, w.lastMessage(0), "postgres://app:VOUCH_SECRET_", "stands for a secret")
	inPrompt := placeholderPattern.FindAllString(w.lastMessage(0), -1)
	inSearch := placeholderPattern.FindAllString(w.lastMessage(2), -1)
	equal(t, inSearch, inPrompt)
	var log any
	w.Editor(lsptest.VSCode).Call("vouch/log", object{"run": id}, &log)
	w.expectNoSecrets(w.vouch(wantOK, "log", id), w.vouch(wantOK, "log", id, "--json"), string(must(json.Marshal(log))))
}

func TestSecretsInAFailingTestsOutputAreMasked(t *testing.T) {
	check := testCheck("test -e bad || { echo ok 1 - t; exit; }; cat settings.py; echo not ok 1 - t; exit 1")
	w := newWorld(t, secretsProject, sh("touch bad"), done, done, done)
	w.Write(".vouch.toml", check)
	out := w.vouch(wantFailed, "run", "break it")
	contains(t, w.lastMessage(2), "KEY = 'VOUCH_SECRET_")
	w.expectNoSecrets(out)
}

func TestAVariableThatCommandsMaySeeIsMaskedAndCannotBeWrittenToAFile(t *testing.T) {
	w := newWorld(t, files{"a.txt": ""}, sh("true"), sh("printenv DB_PASSWORD"))
	w.Configure("sandbox.env = ['DB_PASSWORD']")
	w.Env = append(w.Env, "DB_PASSWORD="+envPassword)
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if strings.HasPrefix(r.Last(), "Error: ") {
			return done
		}
		return writeStep("a.txt", placeholderPattern.FindString(r.Last()))
	})
	equal(t, w.vouchJSON(wantOK, "run", "print it").State, "answered")
	contains(t, w.lastMessage(3), "is in none of the project's files")
	w.expectNoSecrets()
}

func TestChangingAMaskedFileKeepsItsRealValues(t *testing.T) {
	t.Parallel()
	// seen returns settings.py as the first prompt has shown it.
	seen := func(r modeltest.Request) string {
		text := r.Messages[1].Content
		return text[strings.Index(text, "KEY = "):strings.Index(text, "DEBUG")]
	}
	for name, change := range map[string]func(shown string) modeltest.Step{
		"an edit around them": func(shown string) modeltest.Step {
			return editStep("settings.py", shown+"DEBUG = True", shown+"DEBUG = False")
		},
		"a rewrite": func(shown string) modeltest.Step {
			return writeStep("settings.py", shown+"DEBUG = False\n")
		},
		"a rewrite by a command": func(shown string) modeltest.Step {
			return sh("cat > settings.py <<'END'\n" + shown + "DEBUG = False\nEND")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, secretsProject, done)
			w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
				if r.Last() == "now change it" {
					return change(seen(r))
				}
				return done
			})
			// The reply is another process, which has never seen the placeholders.
			id := w.vouchJSON(wantOK, "run", "look at it", "--file", "settings.py").ID
			w.vouchJSON(wantUnverified, "reply", id, "now change it")
			w.vouchJSON(wantOK, "apply", id)
			equal(t, w.Read("settings.py"), strings.Replace(settingsWithSecrets, "True", "False", 1))
			w.expectNoSecrets()
		})
	}
}

func TestASecretThatSpreadsOrIsLostIsACaveat(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, want string }{
		"copied to another file": {
			"echo KEY=%s > README.txt",
			"a secret of the project's is written to README.txt",
		},
		"moved to one that is left out": {"echo KEY=%s > .env; sed -i /^KEY/d settings.py", "It leaves out .env"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, secretsProject)
			w.Write(".vouch.toml", passingCheck)
			w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
				if value := placeholderPattern.FindString(r.Last()); value != "" {
					return sh(fmt.Sprintf(c.command, value))
				}
				return done
			})
			contains(t, w.vouch(wantCaveats, "run", "tidy up", "--file", "settings.py", "--apply"),
				c.want,
				"nothing has changed",
			)
		})
	}
}

func TestAPlaceholderThatStandsForNothingFailsTheDraft(t *testing.T) {
	w := newWorld(t, secretsProject, sh("echo \"KEY = 'VOUCH_SECRET_0123456789ab'\" > settings.py"), done, done, done)
	equal(t, w.vouchJSON(wantFailed, "run", "rewrite it", "--apply").State, "proposed")
	contains(t, w.lastMessage(2), "settings.py: VOUCH_SECRET_0123456789ab stands for a secret value that is in none")
}

func TestASecretThatTheUserTypesReachesTheFileAndNotTheModel(t *testing.T) {
	w := newWorld(t, files{"a.txt": ""})
	w.Configure("approvals.commands = 'ask'")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if value := placeholderPattern.FindString(r.Last()); value != "" {
			return sh("echo " + value + " > a.txt")
		}
		return done
	})
	id := w.vouchJSON(wantWaiting, "run", "put "+cloudKey+" in a.txt").ID
	w.vouchJSON(wantUnverified, "approve", id)
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.Read("a.txt"), cloudKey+"\n")
	w.expectNoSecrets(w.vouch(wantOK, "list"))
}

func TestATranslationKeepsTheRealValueOfASecret(t *testing.T) {
	w := newWorld(t, files{
		"dsn.py": "def dsn(name: str) -> str:\n    return 'postgres://app:" + urlPassword + "@db/' + name\n",
	})
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		value := placeholderPattern.FindString(r.Last())
		function := `func Dsn(name string) string { return "postgres://app:` + value + `@db/" + name }`
		return modeltest.Code("go", "package dsn\n\n"+function)
	})
	w.vouchJSON(wantOK, "translate", "dsn.py", "--to", "go", "--apply")
	contains(t, w.Read("dsn.go"), urlPassword)
	w.expectNoSecrets()
}

func TestSecretsAreMaskedOnGitHub(t *testing.T) {
	plan := modeltest.Say("Entry: `cat settings.py; test ! -e bad`\n\n## one: Break it")
	w := newWorld(t, secretsProject, plan, sh("touch bad"), done, noNotes)
	w.Write(".vouch.toml", passingCheck)
	gh := newFakeGitHub(t, w.Dir)
	w.Configure("limits.attempts = 1\napprovals.plans = 'auto'")
	w.useGitHub(gh)
	w.startWebhookServer().deliver(gh.labelEvent())
	contains(t, gh.statusComment(), "failed its checks", "KEY = 'VOUCH_SECRET_")
	w.expectNoSecrets(gh.botComments(issueNumber)...)
}
