package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

const (
	modelProbeTimeout = 20 * time.Second
	maxFindingLength  = 1000
)

// A finding is one thing that doctor has looked at.
type finding struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Required bool   `json:"required"`
	Text     string `json:"text"` // what was found, or how to fix it
}

// optionalFinding returns a finding whose text is found, or err if that is not nil.
func optionalFinding(name, found string, err error) finding {
	if err != nil {
		return finding{Name: name, Text: err.Error()}
	}
	return finding{Name: name, OK: true, Text: found}
}

// requiredFinding is optionalFinding for something that vouch cannot work without.
func requiredFinding(name, found string, err error) finding {
	f := optionalFinding(name, found, err)
	f.Required = true
	return f
}

func (f finding) label() string {
	switch {
	case f.OK:
		return "ok"
	case f.Required:
		return "BROKEN"
	}
	return "absent"
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what works, and how to fix the rest",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { a.printFindings(diagnose(cmd.Context())) },
	}
}

func (a *app) printFindings(findings []finding) {
	for _, f := range findings {
		if f.Required && !f.OK {
			a.status = statusWrongUse
		}
		if !a.json {
			fmt.Printf("%-7s %-11s %s\n", f.label(), f.Name, record.OneLine(f.Text, maxFindingLength))
		}
	}
	if a.json {
		a.printJSON(map[string]any{"ok": a.status == statusDone, "findings": findings})
	}
}

// diagnose tries each thing that vouch depends on.
func diagnose(ctx context.Context) []finding {
	scope, _ := shadow.Find(shadow.Resolve(".")) // outside a project there are only the user's settings
	settings, err := config.Load(scope.Root)
	fileAndWarnings := append([]string{config.UserFile()}, settings.Warnings...)
	findings := []finding{requiredFinding("settings", strings.Join(fileAndWarnings, "; "), err)}

	err = os.MkdirAll(config.StateDir(), 0o700)
	findings = append(findings, requiredFinding("state", config.StateDir(), err))

	_, err = sandbox.Detect()
	findings = append(findings, requiredFinding("sandbox", "it passed its self-test", err))

	findings = append(findings, diagnoseModel(ctx, settings))

	path, err := workspace.Installed(lang.Toolchains(), "git")
	findings = append(findings, requiredFinding("git", path, err))

	for _, language := range lang.Where((*lang.Language).CanRun) {
		path, err := workspace.Installed(lang.Toolchains(), language.Program)
		findings = append(findings, optionalFinding(language.Title, path, err))
	}
	return findings
}

func diagnoseModel(ctx context.Context, settings config.Settings) finding {
	ctx, cancel := context.WithTimeout(ctx, modelProbeTimeout)
	defer cancel()
	client, err := model.New(ctx, settings)
	if err != nil {
		return requiredFinding("model", "", err)
	}
	err = client.Probe(ctx)
	return requiredFinding("model", client.Endpoint.String(), err)
}
