package main

import (
	"cmp"
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell"
)

//go:embed setup
var setupFiles embed.FS

// helixLanguages are those that vouch is attached to. Helix has no way to say "all".
var helixLanguages = strings.Fields("python javascript typescript tsx go java c cpp rust diff markdown")

func setupCommand() *cobra.Command {
	editors := []string{"helix", "emacs", "neovim"}
	return &cobra.Command{
		Use:       "setup " + strings.Join(editors, "|"),
		Short:     "Print an editor's configuration",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: editors,
		RunE:      func(_ *cobra.Command, args []string) error { return printSetup(args[0]) },
	}
}

func printSetup(editor string) error {
	template, _ := setupFiles.ReadFile("setup/" + editor + ".txt") // it is embedded
	text := "\n" + record.Fill(string(template), map[string]string{"vouch": quoted(ownCommand())}) + "\n"
	if editor == "helix" {
		languages, err := helixTables()
		if err != nil {
			return config.Setupf("Helix must be on PATH, as hx or helix, to say which servers it uses now (%v)", err)
		}
		text += languages
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

// quoted encodes strings as JSON does, which TOML, Lua and Lisp all read.
func quoted(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // encoding strings cannot fail
	return strings.TrimSpace(text.String())
}

// ownCommand returns how an editor can start this program: by its name if that is on PATH, or else by its path.
func ownCommand() string {
	if _, err := exec.LookPath("vouch"); err == nil {
		return "vouch"
	}
	self, err := os.Executable()
	if err != nil {
		return "vouch"
	}
	return self
}

// helixTables returns the TOML that attaches vouch to each language.
func helixTables() (text string, err error) {
	for _, language := range helixLanguages {
		servers, err := helixServers(language)
		if err != nil {
			return "", err
		}
		text += "\n[[language]]\nname = " + quoted(language) + "\nlanguage-servers = " + quoted(servers) + "\n"
	}
	return text, nil
}

// helixServer matches a server in the output of `hx --health`.
var helixServer = regexp.MustCompile(`(?m)^ +[✓✘] ([^:\s]+):`)

// helixServers returns the servers that Helix uses for a language, and then vouch.
// They must all be named, because a list in the user's settings replaces Helix's own.
func helixServers(language string) ([]string, error) {
	program, _ := exec.LookPath("hx") // some distributions call it helix
	health, err := exec.Command(cmp.Or(program, "helix"), "--health", language).Output()
	if err != nil {
		return nil, err
	}
	listed, _, _ := strings.Cut(shell.Clean(string(health)), "Configured debug adapter")
	var servers []string
	for _, match := range helixServer.FindAllStringSubmatch(listed, -1) {
		if name := match[1]; name != "vouch" {
			servers = append(servers, name)
		}
	}
	return append(servers, "vouch"), nil
}
