// Package config reads vouch's settings, and knows which source may set what.
package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"
)

// Settings are what the user can set. A field's tags are its name, its
// documentation and its allowed values. One tagged project:"lower" may be
// lowered by a project's file; project:"set" may be set, and project:"add" added to.
// One tagged project:"ask" may be added to once the user has trusted the file.
type Settings struct {
	Model  Model `toml:"model"`
	Limits struct {
		Steps          int `toml:"steps" is:"1..10000" project:"lower" doc:"Model calls in one turn, before the run pauses."`
		Tokens         int `toml:"tokens" is:"1..1000000000" project:"lower" doc:"Tokens, not counting cached ones, before a run pauses."`
		Minutes        int `toml:"minutes" is:"1..10080" project:"lower" doc:"Time before a run pauses."`
		Attempts       int `toml:"attempts" is:"1..20" project:"lower" doc:"Tries at a change that fails its checks, the first included."`
		Tasks          int `toml:"tasks" is:"1..64" project:"lower" doc:"Tasks of a plan that run at once."`
		CommandSeconds int `toml:"command_seconds" is:"1..86400" project:"lower" doc:"How long one of the model's commands may run."`
		CheckSeconds   int `toml:"check_seconds" is:"1..86400" project:"lower" doc:"How long one check may run."`
		InstallMiB     int `toml:"install_mib" is:"1..1048576" project:"lower" doc:"How much one install of dependencies may download."`
		MemoryMiB      int `toml:"memory_mib" is:"256..1048576" project:"lower" doc:"Memory for all the processes of one sandbox."`
	} `toml:"limits"`
	Translate struct {
		SourceLint bool `toml:"source_lint" project:"set" doc:"Check the source before translating it."`
		TargetLint bool `toml:"target_lint" project:"set" doc:"Lint the translation."`
		Fix        bool `toml:"fix" project:"lower" doc:"Have the model repair a translation that fails, and offer a fix for a broken source."`
		Execute    bool `toml:"execute" project:"lower" doc:"Build and run both sides. Without it the verdict is unverified."`
	} `toml:"translate"`
	Approvals struct {
		Commands string   `toml:"commands" is:"auto|ask" doc:"Whether commands inside the sandbox ask first. Without a sandbox they always do."`
		Plans    string   `toml:"plans" is:"ask|auto" doc:"Whether a plan waits for your approval."`
		Allow    []string `toml:"allow" doc:"With ask, the first words of commands that need not, such as \"go test\"."`
		Deny     []string `toml:"deny" project:"add" doc:"The first words of commands that are never run."`
	} `toml:"approvals"`
	Sandbox struct {
		Env     []string `toml:"env" project:"ask" doc:"Names of variables of yours that commands may see."`
		Forward []int    `toml:"forward" is:"ports" project:"ask" doc:"Ports on this machine that commands may reach, such as a database's."`
		Read    []string `toml:"read" is:"absolute" project:"ask" doc:"More folders that commands may read, such as a toolchain's."`
	} `toml:"sandbox"`
	Shadow struct {
		Include []string `toml:"include" project:"ask" doc:"Patterns for ignored or secret files that snapshots hold anyway."`
	} `toml:"shadow"`

	Scope struct {
		Tests string `toml:"tests" is:"affected|all" project:"set" doc:"Whether checks run the tests that a change can affect, or the whole suite."`
	} `toml:"scope"`
	History struct {
		Days int `toml:"days" is:"1..36500" doc:"How long a run that has ended is kept."`
		MiB  int `toml:"mib" is:"1..1048576" doc:"The size beyond which the oldest of those go sooner."`
	} `toml:"history"`
	Checks  []Check  `toml:"checks" project:"add" doc:"See below."`
	Actions []Action `toml:"actions" project:"add" doc:"See below."`
	Servers []Server `toml:"mcp" project:"ask" doc:"See below."`

	// Warnings are about settings that were read and not used.
	Warnings []string `toml:"-"`
	// Untrusted spells out what the project's file would add if it were trusted, and Hash names that file.
	Untrusted string `toml:"-"`
	Hash      string `toml:"-"`
}

// Model says which model to use, and how.
type Model struct {
	BaseURL     string   `toml:"base_url" is:"url" doc:"An OpenAI-compatible endpoint. VOUCH_BASE_URL overrides it."`
	Name        string   `toml:"name" doc:"The model to use there. VOUCH_MODEL overrides it."`
	KeyCommand  []string `toml:"key_command" doc:"A command that prints the key for base_url, used when VOUCH_API_KEY is not set."`
	API         string   `toml:"api" is:"auto|chat|responses" doc:"Which API to call. Auto is responses for OpenAI and Azure OpenAI, and chat elsewhere."`
	Tools       string   `toml:"tools" is:"auto|native|text" doc:"How the model calls tools. Auto turns to text if the server refuses tools."`
	Window      int      `toml:"window" is:"1000..100000000" doc:"The tokens that the model can take. Older steps are compacted to fit."`
	Temperature *float64 `toml:"temperature" is:"0..2" doc:"Sent only if set."`
	MaxTokens   int      `toml:"max_tokens" is:"0..1000000" doc:"The longest reply; 0 leaves it to the provider."`
	PriceInput  float64  `toml:"price_input" is:"0..100000" doc:"The price of a million input tokens, for showing a run's cost."`
	PriceCached float64  `toml:"price_cached" is:"0..100000" doc:"The same for cached input, if it is less."`
	PriceOutput float64  `toml:"price_output" is:"0..100000" doc:"The same for output."`
}

// A Check is a command that takes the place of those that vouch would detect.
type Check struct {
	Name    string   `toml:"name"`
	Command string   `toml:"command"`
	Paths   []string `toml:"paths"`
	Report  string   `toml:"report"`
}

func (c Check) fault() string {
	if c.Command == "" || !slices.Contains([]string{"build", "lint", "test"}, c.Name) {
		return `needs a command, and a name that is "build", "lint" or "test"`
	}
	return ""
}

// An Action is one of the user's own.
type Action struct {
	Title  string `toml:"title"`
	Prompt string `toml:"prompt"`
}

func (a Action) fault() string {
	if a.Title == "" || a.Prompt == "" {
		return "needs a title and a prompt"
	}
	return ""
}

// A Server offers more tools through MCP.
type Server struct {
	Name     string   `toml:"name"`
	Command  []string `toml:"command"`
	Env      []string `toml:"env"`
	URL      string   `toml:"url"`
	TokenEnv string   `toml:"token_env"`
	Trusted  bool     `toml:"trusted"`
}

func (s Server) fault() string {
	if s.Name == "" || len(s.Command) > 0 == isURL(s.URL) {
		return "needs a name, and either a command or a url"
	}
	return ""
}

// Default returns the settings of a user who has set nothing.
func Default() (s Settings) {
	s.Limits.Steps, s.Limits.Attempts, s.Limits.Tasks = 50, 3, 3
	s.Limits.CommandSeconds, s.Limits.CheckSeconds, s.Limits.MemoryMiB = 600, 600, 4096
	s.Limits.InstallMiB, s.Limits.Tokens, s.Limits.Minutes = 500, 2_000_000, 60
	s.Model.API, s.Model.Tools, s.Model.Window = "auto", "auto", 128_000
	s.Scope.Tests, s.History.Days, s.History.MiB = "affected", 30, 2048
	s.Approvals.Commands, s.Approvals.Plans = "auto", "ask"
	s.Translate.SourceLint, s.Translate.TargetLint, s.Translate.Fix, s.Translate.Execute = true, true, true, true
	return s
}

// Seconds returns a setting as a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// ProjectFile is the name of a project's settings.
const ProjectFile = ".vouch.toml"

// A SetupError is a fault in how vouch was called or set up. Its text is one
// line, and includes the mend.
type SetupError struct {
	Text    string
	OfModel bool // the mend is to choose a model, its endpoint or its key
}

func (e *SetupError) Error() string { return e.Text }

// Setupf returns a *SetupError.
func Setupf(format string, args ...any) error { return &SetupError{Text: fmt.Sprintf(format, args...)} }

// ModelSetupf returns a *SetupError that is of the model.
func ModelSetupf(format string, args ...any) error {
	return &SetupError{Text: fmt.Sprintf(format, args...), OfModel: true}
}

// Load returns the user's settings, with those of the project at root, if that
// is not empty, as far as a project may change them.
func Load(root string) (Settings, error) {
	s := Default()
	if _, err := read(UserFile(), &s); err != nil || root == "" {
		return s, err
	}
	path := filepath.Join(root, ProjectFile)
	var project Settings
	lines, err := read(path, &project)
	if err != nil {
		return s, err
	}
	theirs := fields(&project)
	for i, ours := range fields(&s) {
		line, isSet := lines[ours.key]
		switch rule := ours.tag.Get("project"); {
		case !isSet:
		case rule == "ask" && !isTrusted(project.Hash):
			s.Untrusted, s.Hash = s.Untrusted+fmt.Sprintf("%s = %+v\n", ours.key, theirs[i].value), project.Hash
		case rule == "add", rule == "ask":
			ours.value.Set(reflect.AppendSlice(ours.value, theirs[i].value))
		case rule == "set", rule == "lower" && (theirs[i].value.IsZero() || ours.value.Equal(theirs[i].value) || ours.value.CanInt() && theirs[i].value.Int() < ours.value.Int()):
			ours.value.Set(theirs[i].value)
		case rule == "lower":
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s is not used: a project can lower a limit, not raise it", path, line, ours.key))
		default:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s is not used: it can be set only in %s", path, line, ours.key, UserFile()))
		}
	}
	return s, nil
}

const maxFileSize = 1 << 20

// read decodes the file at path, if there is one, and returns the line of each key.
func read(path string, into *Settings) (map[string]int, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, Setupf("%s: settings must be a file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, Setupf("%v", err)
	}
	into.Hash = fmt.Sprintf("%x", sha256.Sum256(append([]byte(path+"\x00"), data...)))
	return decode(path, data, into)
}

func trustMark(hash string) string { return filepath.Join(StateDir(), "trusted", hash) }

func isTrusted(hash string) bool {
	_, err := os.Stat(trustMark(hash))
	return err == nil
}

// Trust lets a project's file widen the sandbox, until the file is changed or moved.
func Trust(hash string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(trustMark(hash)), 0o700), os.WriteFile(trustMark(hash), nil, 0o600))
}
