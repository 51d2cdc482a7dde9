package main

import (
	"context"
	"strings"
	"testing"

	"vouch/runtime/actions"
	"vouch/runtime/runs"
	"vouch/shell/sandbox/sandboxtest"
)

func TestAnActionAddedToTheTableIsInTheHelpAndRuns(t *testing.T) {
	for _, variable := range []string{"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	greeted := ""
	table := append(actions.Builtin(), actions.Action{
		Name:   "greet",
		ByFlag: true,
		Recipe: runs.Recipe{Make: func(_ context.Context, run *runs.Run) (runs.Draft, error) {
			greeted = run.Request.Text
			return runs.Draft{}, nil
		}},
	})
	if usage := newApp(table).runCommand().Flag("action").Usage; !strings.Contains(usage, "greet") {
		t.Errorf("the help for --action is %q", usage)
	}
	args := []string{"run", "--action", "greet", "--file", sandboxtest.Dir(t, nil), "Ada"}
	if status := newApp(table).execute(t.Context(), args); status != statusDone || greeted != "Ada" {
		t.Errorf("the exit status is %d, and the recipe got %q", status, greeted)
	}
}
