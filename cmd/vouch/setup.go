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
	"text/template"

	"github.com/spf13/cobra"

	"vouch/runtime/config"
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
			functions := template.FuncMap{"servers": helixServers, "quote": func(v any) (string, error) {
				text, err := json.Marshal(v)
				return string(text), err
			}}
			t := template.Must(template.New(args[0]+".txt").Funcs(functions).ParseFS(setupFiles, "setup/"+args[0]+".txt"))
			var out strings.Builder
			if err := t.Execute(&out, map[string]any{"Vouch": ownCommand(), "Languages": helixLanguages}); err != nil {
				return config.Setupf("Helix must be on PATH, as hx or helix, to say which servers it uses now (%v)", err)
			}
			_, err := os.Stdout.WriteString(out.String())
			return err
		},
	}
}

// ownCommand returns how an editor can start this program.
func ownCommand() string {
	self, err := os.Executable()
	if _, notOnPath := exec.LookPath("vouch"); notOnPath == nil || err != nil {
		return "vouch"
	}
	return self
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
