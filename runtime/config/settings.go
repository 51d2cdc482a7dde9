// Package config reads vouch's settings, and knows which source may set what.
//
// There are two files. The user's may set anything. A project's is untrusted, since it comes with the project's code:
// it may change only what the tags of [Settings] allow.
package config

import (
	"regexp"
	"slices"
	"time"
)

// Settings are what the user can set. A field's tags are:
//
//   - toml: its name in the file.
//   - is: its allowed values. That is a range such as "1..20", choices such as "auto|ask", or one of "url", "ports"
//     and "absolute". Without the tag, any value of the field's type is allowed.
//   - project: what a project's file may do with it. That is "lower", "set", "add", or "ask" (add, once the user has
//     trusted the file). Without the tag, only the user's file can set it.
//
// A setting's comment is its documentation: `go test ./runtime/config -update` copies it to docs/settings.md.
type Settings struct {
	Model  Model `toml:"model"`
	Limits struct {
		// Model calls in one turn, before the run pauses.
		Steps int `toml:"steps" is:"1..10000" project:"lower"`
		// Tokens, not counting cached ones, before a run pauses.
		Tokens int `toml:"tokens" is:"1..1000000000" project:"lower"`
		// Time before a run pauses.
		Minutes int `toml:"minutes" is:"1..10080" project:"lower"`
		// Tries at a change that fails its checks, the first included.
		Attempts int `toml:"attempts" is:"1..20" project:"lower"`
		// Tasks of a plan that run at once.
		Tasks int `toml:"tasks" is:"1..64" project:"lower"`
		// How long one of the model's commands may run.
		CommandSeconds int `toml:"command_seconds" is:"1..86400" project:"lower"`
		// How long one check may run.
		CheckSeconds int `toml:"check_seconds" is:"1..86400" project:"lower"`
		// How much one install of dependencies may download.
		InstallMiB int `toml:"install_mib" is:"1..1048576" project:"lower"`
		// Memory for all the processes of one sandbox.
		MemoryMiB int `toml:"memory_mib" is:"256..1048576" project:"lower"`
	} `toml:"limits"`
	Translate Translate `toml:"translate"`
	Approvals struct {
		// Whether commands inside the sandbox ask first. Without a sandbox they always do.
		Commands string `toml:"commands" is:"auto|ask"`
		// Whether a plan waits for your approval.
		Plans string `toml:"plans" is:"ask|auto"`
		// With ask, the first words of commands that need not, such as "go test".
		Allow []string `toml:"allow"`
		// The first words of commands that are never run.
		Deny []string `toml:"deny" project:"add"`
	} `toml:"approvals"`
	Sandbox struct {
		// Names of variables of yours that commands may see.
		Env []string `toml:"env" project:"ask"`
		// Ports on this machine that commands may reach, such as a database's.
		Forward []int `toml:"forward" is:"ports" project:"ask"`
		// More folders that commands may read, such as a toolchain's.
		Read []string `toml:"read" is:"absolute" project:"ask"`
	} `toml:"sandbox"`
	Shadow struct {
		// Patterns for ignored or secret files that snapshots hold anyway.
		Include []string `toml:"include" project:"ask"`
	} `toml:"shadow"`

	Scope struct {
		// Whether checks run the tests that a change can affect, or the whole suite.
		Tests string `toml:"tests" is:"affected|all" project:"set"`
	} `toml:"scope"`
	History struct {
		// How long a run that has ended is kept.
		Days int `toml:"days" is:"1..36500"`
		// The size beyond which the oldest of those go sooner.
		MiB int `toml:"mib" is:"1..1048576"`
	} `toml:"history"`
	// See below.
	Checks []Check `toml:"checks" project:"add"`
	// See below.
	Actions []Action `toml:"actions" project:"add"`
	// See below.
	Starts []Start `toml:"start" project:"add"`
	// See below.
	Servers []Server `toml:"mcp" project:"ask"`

	// Warnings are about settings that were read and not used.
	Warnings []string `toml:"-"`
	// Untrusted lists what the project's file would add if it were trusted, one "key = value" to a line.
	Untrusted string `toml:"-"`
	// UntrustedHash identifies that file, for Trust. It has no meaning if Untrusted is empty.
	UntrustedHash string `toml:"-"`
}

// Model says which model to use, and how.
type Model struct {
	// An OpenAI-compatible endpoint. VOUCH_BASE_URL overrides it.
	BaseURL string `toml:"base_url" is:"url"`
	// The model to use there. VOUCH_MODEL overrides it.
	Name string `toml:"name"`
	// A command that prints the key for base_url, used when VOUCH_API_KEY is not set.
	KeyCommand []string `toml:"key_command"`
	// Which API to call. Auto is responses for OpenAI and Azure OpenAI, and chat elsewhere.
	API string `toml:"api" is:"auto|chat|responses"`
	// How the model calls tools. Auto turns to text if the server refuses tools.
	Tools string `toml:"tools" is:"auto|native|text"`
	// The tokens that the model can take. Older steps are compacted to fit.
	Window int `toml:"window" is:"1000..100000000"`
	// Without it, a local Ollama is sent 0.2, and any other endpoint none.
	Temperature *float64 `toml:"temperature" is:"0..2"`
	// The longest reply; 0 leaves it to the provider.
	MaxTokens int `toml:"max_tokens" is:"0..1000000"`
	// The price of a million input tokens, for showing a run's cost.
	PriceInput float64 `toml:"price_input" is:"0..100000"`
	// The same for cached input, if it is less.
	PriceCached float64 `toml:"price_cached" is:"0..100000"`
	// The same for output.
	PriceOutput float64 `toml:"price_output" is:"0..100000"`
}

// A Check is a command that takes the place of those that vouch would detect.
type Check struct {
	Name    string   `toml:"name"`
	Command string   `toml:"command"`
	Paths   []string `toml:"paths"`
	Report  string   `toml:"report"`
}

func (c Check) problem() string {
	if c.Command == "" || !slices.Contains([]string{"build", "lint", "test"}, c.Name) {
		return `needs a command, and a name that is "build", "lint" or "test"`
	}
	return ""
}

// An Action is a prompt of the user's own, which is offered as a code action.
type Action struct {
	Title  string `toml:"title"`
	Prompt string `toml:"prompt"`
}

func (a Action) problem() string {
	if a.Title == "" || a.Prompt == "" {
		return "needs a title and a prompt"
	}
	return ""
}

// A Start says what a service that is compared is started with. $PORT stands for its port.
type Start struct {
	File      string   `toml:"file"`
	Arguments []string `toml:"arguments"`
	Env       []string `toml:"env"`
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func (s Start) problem() string {
	if s.File == "" || slices.ContainsFunc(s.Env, func(text string) bool { return !assignment.MatchString(text) }) {
		return `needs a file, and each of its env must be "NAME=VALUE"`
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

func (s Server) problem() string {
	hasCommand := len(s.Command) > 0
	hasURL := isURL(s.URL)
	if s.Name == "" || hasCommand == hasURL {
		return "needs a name, and either a command or a url"
	}
	return ""
}

// Default returns the settings of a user who has set nothing.
func Default() Settings {
	var s Settings

	s.Model.API = "auto"
	s.Model.Tools = "auto"
	s.Model.Window = 128_000

	s.Limits.Steps = 50
	s.Limits.Tokens = 2_000_000
	s.Limits.Minutes = 60
	s.Limits.Attempts = 3
	s.Limits.Tasks = 3
	s.Limits.CommandSeconds = 600
	s.Limits.CheckSeconds = 600
	s.Limits.InstallMiB = 500
	s.Limits.MemoryMiB = 4096

	s.Translate.SourceLint = true
	s.Translate.TargetLint = true
	s.Translate.Fix = true
	s.Translate.Execute = true

	s.Approvals.Commands = "auto"
	s.Approvals.Plans = "ask"

	s.Scope.Tests = "affected"

	s.History.Days = 30
	s.History.MiB = 2048

	return s
}

// Translate holds the settings of translations.
type Translate struct {
	// Check the source before translating it.
	SourceLint bool `toml:"source_lint" project:"set"`
	// Lint the translation.
	TargetLint bool `toml:"target_lint" project:"set"`
	// Have the model repair a translation that fails, and offer a fix for a broken source.
	Fix bool `toml:"fix" project:"lower"`
	// Build and run both sides. Without it the verdict is unverified.
	Execute bool `toml:"execute" project:"lower"`
	// The path of a new Go module. Without it, that is `example/` and the original's name.
	GoModule string `toml:"go_module" is:"module" project:"set"`
	// The package of new Java code, such as `com.acme.billing`. Without it, that is the original's name.
	JavaPackage string `toml:"java_package" is:"package" project:"set"`
	// Libraries that the model is to prefer, each with any words on its use.
	Libraries []string `toml:"libraries" project:"set"`
	// Files, folders and patterns of a package that are not translated, relative to the project.
	LeaveOut []string `toml:"leave_out" project:"set"`
}

// Seconds returns a setting as a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }
