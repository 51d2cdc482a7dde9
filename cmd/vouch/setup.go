package main

import (
	"cmp"
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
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
		Use: "setup " + strings.Join(editors, "|"), Short: "Print an editor's configuration", Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: editors,
		RunE: func(_ *cobra.Command, args []string) error {
			form, _ := setupFiles.ReadFile("setup/" + args[0] + ".txt") // it is embedded
			text := "\n" + record.Fill(string(form), map[string]string{"vouch": quoted(ownCommand())}) + "\n"
			if args[0] == "helix" {
				languages, err := helixTables()
				if err != nil {
					return config.Setupf("Helix must be on PATH, as hx or helix, to say which servers it uses now (%v)", err)
				}
				text += languages
			}
			_, err := os.Stdout.WriteString(text)
			return err
		},
	}
}

// quoted spells strings as JSON does, which TOML, Lua and Lisp all read.
func quoted(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // strings always can be
	return strings.TrimSpace(text.String())
}

// ownCommand returns how an editor can start this program.
func ownCommand() string {
	self, err := os.Executable()
	if _, notOnPath := exec.LookPath("vouch"); notOnPath == nil || err != nil {
		return "vouch"
	}
	return self
}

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

var helixServer = regexp.MustCompile(`(?m)^ +[✓✘] ([^:\s]+):`)

// helixServers returns the servers that Helix uses for a language, and then vouch. A list replaces the one before it.
func helixServers(language string) (servers []string, err error) {
	hx, _ := exec.LookPath("hx")
	health, err := exec.Command(cmp.Or(hx, "helix"), "--health", language).Output()
	listed, _, _ := strings.Cut(shell.Clean(string(health)), "Configured debug adapter")
	for _, m := range helixServer.FindAllStringSubmatch(listed, -1) {
		servers = append(servers, m[1])
	}
	return append(slices.DeleteFunc(servers, func(name string) bool { return name == "vouch" }), "vouch"), err
}
