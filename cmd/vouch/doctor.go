package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"vouch/runtime/check"
	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A finding is one thing that doctor has looked at.
type finding struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Required bool   `json:"required"`
	Text     string `json:"text"` // what was found, or the mend
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{Use: "doctor", Short: "Say what works, and how to mend the rest", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		findings := examine(cmd.Context())
		for _, f := range findings {
			mark := "ok"
			if !f.OK && f.Required {
				mark, a.status = "BROKEN", statusWrongUse
			} else if !f.OK {
				mark = "absent"
			}
			if !a.json {
				fmt.Printf("%-7s %-11s %s\n", mark, f.Name, record.Line(f.Text, 1000))
			}
		}
		if a.json {
			a.printJSON(map[string]any{"ok": a.status == statusDone, "findings": findings})
		}
		return nil
	}}
}

func examine(ctx context.Context) (all []finding) {
	add := func(name string, required bool, text string, err error) {
		if err != nil {
			text = err.Error()
		}
		all = append(all, finding{name, err == nil, required, text})
	}
	scope, _ := shadow.Find(shadow.Resolve(".")) // outside a project there are only the user's settings
	settings, err := config.Load(scope.Root)
	add("settings", true, strings.Join(append([]string{config.UserFile()}, settings.Warnings...), "; "), err)
	add("state", true, config.StateDir(), os.MkdirAll(config.StateDir(), 0o700))
	_, err = sandbox.Detect()
	add("sandbox", true, "it passed its self-test", err)

	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	client, err := model.New(ctx, settings)
	if err == nil {
		err = client.Probe(ctx)
	}
	add("model", true, client.Endpoint.String(), err)

	path, err := check.Installed("git")
	add("git", true, path, err)
	for _, language := range check.Languages {
		path, err := check.Installed(language.Program)
		add(language.Title, false, path, err)
	}
	return all
}
