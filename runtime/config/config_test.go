package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func load(t *testing.T, user, project string) (Settings, error) {
	t.Setenv("XDG_CONFIG_HOME", sandboxtest.Dir(t, map[string]string{"vouch/config.toml": user}))
	return Load(sandboxtest.Dir(t, map[string]string{ProjectFile: project}))
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"[limits]\n\nstepz = 3":            "config.toml:3: unknown setting limits.stepz",
		"[limits]\nsteps = \"many\"":       "config.toml:2: limits.steps must be a number from 1 to 10000",
		"\nlimits = { steps = 0 }":         "config.toml:2: limits.steps must be a number from 1 to 10000",
		"[Limits]\nSteps = 0":              "config.toml:2: limits.steps must be a number from 1 to 10000",
		"approvals.commands = \"never\"":   `config.toml:1: approvals.commands must be "auto" or "ask"`,
		"[model]\nbase_url = \"host:80\"":  "config.toml:2: model.base_url must be a URL",
		"[sandbox]\nread = [\"relative\"]": "config.toml:2: sandbox.read must be a list of absolute paths",
		"[model]\nname = \"unclosed\n":     "config.toml:2: ",
	} {
		if _, err := load(t, text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestSettingsAsWindowsSavesThem(t *testing.T) {
	if s, err := load(t, "\uFEFF[limits]\r\n\r\nsteps = 7\r\n", ""); err != nil || s.Limits.Steps != 7 {
		t.Errorf("got %+v, %v", s.Limits, err)
	}
}

func TestProjectMayOnlyLowerLimits(t *testing.T) {
	s, err := load(t, "", "[limits]\nsteps = 5\nattempts = 9\n[model]\nbase_url = \"http://theirs.invalid\"\n[sandbox]\nenv = [\"TOKEN\"]")
	if err != nil || s.Limits.Steps != 5 || s.Limits.Attempts != 3 || s.Model.BaseURL != "" || s.Sandbox.Env != nil || len(s.Warnings) != 2 || s.Untrusted != "sandbox.env = [TOKEN]\n" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestKeyGoesOnlyWhereItWasSetFor(t *testing.T) {
	for env, want := range map[string]string{
		"":                 "||",
		"OPENAI_API_KEY=o": "https://api.openai.com/v1|gpt-6.1-terra|o",
		"OPENAI_API_KEY=o OPENAI_BASE_URL=http://o/v1/ VOUCH_MODEL=m": "http://o/v1|m|o",
		"OPENAI_API_KEY=o VOUCH_BASE_URL=http://v VOUCH_MODEL=m":      "http://v|m|",
		"VOUCH_API_KEY=v VOUCH_BASE_URL=http://v VOUCH_MODEL=m":       "http://v|m|v",
		"VOUCH_API_KEY=v OPENAI_BASE_URL=http://o":                    "set VOUCH_BASE_URL",
		"VOUCH_BASE_URL=http://v":                                     "set VOUCH_MODEL",
	} {
		for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "VOUCH_API_KEY", "VOUCH_BASE_URL", "VOUCH_MODEL"} {
			t.Setenv(name, "")
		}
		for _, pair := range strings.Fields(env) {
			name, value, _ := strings.Cut(pair, "=")
			t.Setenv(name, value)
		}
		e, err := Default().Endpoint()
		got := e.BaseURL + "|" + e.Model + "|" + e.Key
		if err != nil {
			_, got, _ = strings.Cut(err.Error(), ": ")
		}
		if got != want {
			t.Errorf("%s gave %s", env, got)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the table in docs/settings.md")

func TestSettingsPageIsCurrent(t *testing.T) {
	const page, head = "../../docs/settings.md", "| Key | Default | Takes | A project may | Meaning |\n|---|---|---|---|---|\n"
	defaults, table := Default(), ""
	for _, f := range fields(&defaults) {
		value := ""
		if !f.value.IsZero() || f.value.Kind() == reflect.Bool {
			value = fmt.Sprintf("`%#v`", f.value)
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", f.key, value, f.allowed(), f.tag.Get("project"), f.tag.Get("doc"))
	}
	before, rest, _ := strings.Cut(sandboxtest.Read(page), head)
	_, after, _ := strings.Cut("\n"+rest, "\n\n")
	want := before + head + table + "\n" + after
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if sandboxtest.Read(page) != want {
		t.Error("docs/settings.md is out of date: run go test ./runtime/config -update")
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("\uFEFF[limits]\r\nsteps = 3\nmodel = {temperature = 0.5}\n[[checks]]\nname = 'test'")
	f.Fuzz(func(t *testing.T, text string) {
		s := Default()
		if _, err := decode("f", []byte(text), &s); err == nil && s.Limits.Steps < 1 || err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("got %d steps, %v", s.Limits.Steps, err)
		}
	})
}
