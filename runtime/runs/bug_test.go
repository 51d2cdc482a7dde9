package runs

import (
	"context"
	"strings"
	"testing"

	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func useOwnFolders(t *testing.T) {
	for _, variable := range []string{"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
}

func start(t *testing.T, recipe Recipe) (record.Run, error) {
	useOwnFolders(t)
	e := &Engine{Recipes: map[string]Recipe{"test": recipe}}
	return e.Start(t.Context(), record.Request{Action: "test", Path: sandboxtest.Dir(t, nil)})
}

func addFile(ctx context.Context, r *Run) (Draft, error) {
	tip, err := r.WithText(r.Base, "new.txt", "new\n")
	if err != nil {
		return Draft{}, err
	}
	return r.Check(ctx, Draft{Proposal: record.Proposal{Changes: r.Base.Diff(tip)}})
}

func TestABugInACheckCostsTheVerdictAndNotTheDraft(t *testing.T) {
	panics := func(context.Context, *Run, Draft) (Draft, error) { panic("injected") }
	run, err := start(t, Recipe{Make: addFile, Check: panics})
	if err != nil || run.State != record.Proposed || run.Verdict() != record.Unverified {
		t.Fatalf("the run is %s and %s: %v", run.State, run.Verdict(), err)
	}
	if headline := run.Report.Headline(); !strings.Contains(headline, "a bug in vouch at runs/bug_test.go") {
		t.Errorf("the bug is not reported as ours: %s", headline)
	}
}

func TestABugInOneTaskCostsOnlyThatTask(t *testing.T) {
	panics := Recipe{Make: func(context.Context, *Run) (Draft, error) { panic("injected") }}
	succeeds := Recipe{Make: func(context.Context, *Run) (Draft, error) { return Draft{}, nil }}
	var broken, sound record.Run
	run, err := start(t, Recipe{Make: func(ctx context.Context, r *Run) (Draft, error) {
		first, _ := r.NewChild("first", r.Base)
		broken, _ = r.Child(ctx, first, panics)
		second, _ := r.NewChild("second", r.Base)
		sound, _ = r.Child(ctx, second, succeeds)
		return Draft{}, nil
	}})
	if err != nil || run.State != record.Answered || sound.State != record.Answered {
		t.Errorf("the run is %s, and its sound task %s: %v", run.State, sound.State, err)
	}
	if broken.State != record.Errored || !strings.Contains(broken.Text, "a bug in vouch") {
		t.Errorf("the task that met the bug is %s: %s", broken.State, broken.Text)
	}
}
