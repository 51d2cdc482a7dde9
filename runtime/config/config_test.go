package config

import (
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

// load returns the settings that the texts of a user's file and a project's file give.
func load(t *testing.T, user, project string) (Settings, error) {
	t.Setenv("XDG_CONFIG_HOME", sandboxtest.Dir(t, map[string]string{"vouch/config.toml": user}))
	return Load(sandboxtest.Dir(t, map[string]string{ProjectFile: project}))
}

func TestErrorsNameTheirLine(t *testing.T) {
	const badSteps = "config.toml:2: limits.steps must be a number from 1 to 10000"
	tests := []struct{ name, text, want string }{
		{"unknown key", "[limits]\n\nstepz = 3", "config.toml:3: unknown setting limits.stepz"},
		{"wrong type", "[limits]\nsteps = \"many\"", badSteps},
		{"out of range in an inline table", "\nlimits = { steps = 0 }", badSteps},
		{"out of range under a capitalised key", "[Limits]\nSteps = 0", badSteps},
		{"unknown choice", `approvals.commands = "never"`, `config.toml:1: approvals.commands must be "auto" or "ask"`},
		{"not a URL", "[model]\nbase_url = \"host:80\"", "config.toml:2: model.base_url must be a URL"},
		{
			"relative path",
			"[sandbox]\nread = [\"relative\"]",
			"config.toml:2: sandbox.read must be a list of absolute paths",
		},
		{"syntax error", "[model]\nname = \"unclosed\n", "config.toml:2: "},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if _, err := load(t, test.text, ""); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestSettingsMayHaveAByteOrderMarkAndCRLF(t *testing.T) {
	s, err := load(t, "\uFEFF[limits]\r\n\r\nsteps = 7\r\n", "")
	if err != nil || s.Limits.Steps != 7 {
		t.Errorf("got %+v, %v", s.Limits, err)
	}
}

func TestProjectMayOnlyLowerLimits(t *testing.T) {
	s, err := load(t, "", `
		[limits]
		steps = 5
		attempts = 9
		[model]
		base_url = "http://theirs.invalid"
		[sandbox]
		env = ["TOKEN"]`)
	if err != nil {
		t.Fatal(err)
	}
	if s.Limits.Steps != 5 || s.Limits.Attempts != 3 {
		t.Errorf("got %+v; want steps lowered and attempts not raised", s.Limits)
	}
	if s.Model.BaseURL != "" {
		t.Errorf("the project has set the endpoint to %s", s.Model.BaseURL)
	}
	if len(s.Warnings) != 2 {
		t.Errorf("got the warnings %q; want one for attempts and one for base_url", s.Warnings)
	}
	if s.Sandbox.Env != nil || s.Untrusted != "sandbox.env = [TOKEN]\n" {
		t.Errorf("sandbox.env is %q and Untrusted is %q; want it held back until trusted", s.Sandbox.Env, s.Untrusted)
	}
}

// setModelEnv clears the model's environment variables, and then sets those in "NAME=value NAME=value".
func setModelEnv(t *testing.T, assignments string) {
	for name := range strings.FieldsSeq("OPENAI_API_KEY OPENAI_BASE_URL VOUCH_API_KEY VOUCH_BASE_URL VOUCH_MODEL") {
		t.Setenv(name, "")
	}
	for assignment := range strings.FieldsSeq(assignments) {
		name, value, _ := strings.Cut(assignment, "=")
		t.Setenv(name, value)
	}
}

func TestKeyGoesOnlyWhereItWasSetFor(t *testing.T) {
	tests := []struct{ env, wantURL, wantModel, wantKey string }{
		{"", "", "", ""},
		{"OPENAI_API_KEY=o", "https://api.openai.com/v1", "gpt-6.1-terra", "o"},
		{"OPENAI_API_KEY=o OPENAI_BASE_URL=http://o/v1/ VOUCH_MODEL=m", "http://o/v1", "m", "o"},
		{"OPENAI_API_KEY=o VOUCH_BASE_URL=http://v VOUCH_MODEL=m", "http://v", "m", ""},
		{"VOUCH_API_KEY=v VOUCH_BASE_URL=http://v VOUCH_MODEL=m", "http://v", "m", "v"},
	}
	for _, test := range tests {
		setModelEnv(t, test.env)
		got, err := Default().Endpoint()
		if err != nil || got.BaseURL != test.wantURL || got.Model != test.wantModel || got.Key != test.wantKey {
			t.Errorf("%q gave %#v, %v", test.env, got, err)
		}
	}
}

func TestIncompleteEndpointSaysWhatToSet(t *testing.T) {
	tests := []struct{ env, want string }{
		{"VOUCH_API_KEY=v OPENAI_BASE_URL=http://o", ": set VOUCH_BASE_URL"},
		{"VOUCH_BASE_URL=http://v", ": set VOUCH_MODEL"},
	}
	for _, test := range tests {
		setModelEnv(t, test.env)
		if _, err := Default().Endpoint(); err == nil || !strings.HasSuffix(err.Error(), test.want) {
			t.Errorf("%q gave %v, want %q", test.env, err, test.want)
		}
	}
}

// FuzzSettings checks that any text gives either valid settings or an error that names the file.
func FuzzSettings(f *testing.F) {
	f.Add("\uFEFF[limits]\r\nsteps = 3\nmodel = {temperature = 0.5}\n[[checks]]\nname = 'test'")
	f.Fuzz(func(t *testing.T, text string) {
		s := Default()
		_, err := decode("file", []byte(text), &s)
		if err != nil && !strings.HasPrefix(err.Error(), "file:") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if err == nil && s.Limits.Steps < 1 {
			t.Errorf("%d steps were accepted", s.Limits.Steps)
		}
	})
}
