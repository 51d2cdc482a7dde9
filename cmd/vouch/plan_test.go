package main

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// diamondPlan has two independent tasks, left and right, between a first and a last.
const diamondPlan = `# Diamond

## top: Top

## left: Left
Needs: top

## right: Right
Needs: top

## bottom: Bottom
Needs: left, right
`

// taskPattern finds the id of the task that a prompt asks for.
var taskPattern = regexp.MustCompile(`Your task:\n\n## (\w+):`)

// A taskScript returns the model's first step in an attempt at a task. Attempts count from 1.
type taskScript func(id string, attempt int) modeltest.Step

// newPlanWorld returns a world whose model writes a plan and follows a script for its tasks,
// and a function that describes how often each task has been attempted.
func newPlanWorld(t *testing.T, project files, plan string, script taskScript) (world, func() string) {
	project[".vouch.toml"] = passingCheck
	w := newWorld(t, project, modeltest.Say(plan))
	w.Configure("approvals.plans = 'auto'")

	var mu sync.Mutex
	attempts := map[string]int{}
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if match := taskPattern.FindStringSubmatch(r.Last()); match != nil {
			id := match[1]
			mu.Lock()
			defer mu.Unlock()
			attempts[id]++
			return script(id, attempts[id])
		}
		if strings.HasPrefix(r.Last(), "Old notes") {
			return noNotes
		}
		return done
	})
	return w, func() string {
		mu.Lock()
		defer mu.Unlock()
		return fmt.Sprint(attempts)
	}
}

// taskStates describes a plan's tasks, as "top done; left pending; ".
func taskStates(r result) string {
	description := ""
	for _, task := range r.Tasks {
		description += fmt.Sprint(task.ID, " ", task.State, "; ")
	}
	return description
}

// holdBranchesTogether holds the first steps of left and right back until both have been asked for.
func holdBranchesTogether(stepFor func(id string) modeltest.Step) taskScript {
	bothArrived := make(chan struct{})
	arrived := 0
	return func(id string, attempt int) modeltest.Step {
		step := stepFor(id)
		isBranch := id == "left" || id == "right"
		if isBranch && attempt == 1 {
			step.Hold = bothArrived
			arrived++
			if arrived == 2 {
				close(bothArrived)
			}
		}
		return step
	}
}

func TestIndependentTasksRunTogetherAndTheirChangesToOneFileMerge(t *testing.T) {
	capitalizeOwnLine := holdBranchesTogether(func(id string) modeltest.Step {
		if id == "bottom" {
			return sh("cp f seen")
		}
		return sh("sed -i s/" + id + "/" + strings.ToUpper(id) + "/ f")
	})
	w, attempts := newPlanWorld(t, files{"f": "top\n\n\nleft\n\n\nright\n"}, diamondPlan, capitalizeOwnLine)
	r := w.vouchJSON(wantOK, "run", "--plan", "shout", "--apply")
	equal(t, w.Read("seen"), "TOP\n\n\nLEFT\n\n\nRIGHT\n")
	equal(t, attempts(), "map[bottom:1 left:1 right:1 top:1]")
	equal(t, r.Usage.Input, 100*len(w.Model.Requests()))
	equal(t, strings.Count(w.vouch(wantOK, "list"), "\n"), 2)
	contains(t, w.vouch(wantOK, "log", r.Tasks[1].Run), "shell sed -i s/left")
	contains(t, w.vouch(wantFailed, "apply", r.Tasks[1].Run), "is a task of run "+r.ID)
}

func TestTaskThatConflictsIsDoneAgain(t *testing.T) {
	appendOwnName := holdBranchesTogether(func(id string) modeltest.Step { return sh("echo " + id + " >> f") })
	w, _ := newPlanWorld(t, files{"f": ""}, diamondPlan, appendOwnName)
	contains(t, w.vouch(wantOK, "run", "--plan", "append", "--apply"), "is done again on the merged work")
	// Either branch may finish first.
	if got := w.Read("f"); got != "top\nleft\nright\nbottom\n" && got != "top\nright\nleft\nbottom\n" {
		t.Errorf("the tasks wrote %q", got)
	}
}

func TestKillRepeatsNoFinishedTask(t *testing.T) {
	w, attempts := newPlanWorld(t, files{}, diamondPlan, func(id string, attempt int) modeltest.Step {
		if id == "bottom" && attempt == 1 {
			return sh("sleep 300")
		}
		return sh("echo > " + id)
	})
	first, id := w.startUntil("bottom: shell sleep", "run", "--plan", "touch")
	mustSucceed(first.Process.Kill())
	_ = first.Wait()
	equal(t, taskStates(w.vouchJSON(wantOK, "show", id)), "top done; left done; right done; bottom pending; ")
	before := len(w.Model.Requests())
	equal(t, w.vouchJSON(wantOK, "resume", id).Files, []string{"left", "right", "top"})
	equal(t, attempts(), "map[bottom:1 left:1 right:1 top:1]")
	equal(t, len(w.Model.Requests())-before, 2)
}

func TestPauseAndCancelStopEveryTask(t *testing.T) {
	w, _ := newPlanWorld(t, files{}, diamondPlan, func(id string, _ int) modeltest.Step {
		if id == "top" {
			return sh("echo > top")
		}
		return sh("sleep 300.77")
	})
	first, id := w.startUntil("left: shell sleep", "run", "--plan", "touch")
	equal(t, w.vouchJSON(wantOK, "pause", id).State, "paused")
	_ = first.Wait()
	sandboxtest.AwaitExit(t, w.Dir)
	equal(t, w.vouchJSON(wantOK, "cancel", id).State, "cancelled")
}

func TestFailureStopsOnlyWhatNeedsIt(t *testing.T) {
	plan := strings.Replace(diamondPlan, "Left\n", "Left\nCheck: `test -e left`\n", 1)
	w, attempts := newPlanWorld(t, files{}, plan, func(id string, attempt int) modeltest.Step {
		if id == "left" && attempt == 1 {
			return sh("echo > wrong")
		}
		return sh("echo > " + id)
	})
	w.Configure("approvals.plans = 'auto'\nlimits.attempts = 1")
	r := w.vouchJSON(wantFailed, "run", "--plan", "touch")
	equal(t, taskStates(r), "top done; left failed; right done; bottom blocked; ")
	equal(t, r.Files, []string{"right", "top"})
	contains(t, r.Checks[0].Log, "test -e left: fails")
	equal(t, w.vouchJSON(wantOK, "resume", r.ID).Files, []string{"bottom", "left", "right", "top"})
	equal(t, attempts(), "map[bottom:1 left:2 right:1 top:1]")
}

func TestTaskWaitsForAnApprovalWhileOthersGoOn(t *testing.T) {
	w, _ := newPlanWorld(t, files{}, diamondPlan, func(id string, _ int) modeltest.Step {
		if id == "left" {
			return sh("cp top left")
		}
		return sh("touch " + id)
	})
	w.Configure("[approvals]\nplans = 'auto'\ncommands = 'ask'\nallow = ['touch']")
	r := w.vouchJSON(wantWaiting, "run", "--plan", "touch")
	equal(t, r.Approval.Subject, "cp top left")
	equal(t, taskStates(r), "top done; left pending; right done; bottom pending; ")
	equal(t, len(w.vouchJSON(wantOK, "approve", r.ID).Files), 4)
}

func TestPlanIsRepairedRevisedEditedAndApproved(t *testing.T) {
	say := modeltest.Say
	w := newWorld(t, files{".vouch.toml": passingCheck},
		sh("touch early"),
		say("## a: A\nNeeds: a"),
		say("Here:\n```markdown\n## a: First\n```\n"),
		say("## a: Second"),
		sh("echo 'raise KeyError' > main.py"),
		done,
		say("- Run main.py.\n"+strings.Repeat("- more\n", 999)),
		sh("echo 'print(1)' > main.py"),
		done,
		done,
	)
	r := w.vouchJSON(wantWaiting, "run", "--plan", "build it")
	contains(t, w.lastMessage(1), "the tools are read, search")
	contains(t, w.lastMessage(2), "line 2: there is a cycle")
	equal(t, sandboxtest.Read(r.Plan), "## a: First\n")
	r = w.vouchJSON(wantWaiting, "reply", r.ID, "try again")
	contains(t, w.lastMessage(3), "try again")

	sandboxtest.Write(t, r.Plan, "## a: Mine\r\nNeeds: b\r\n")
	contains(t, w.vouchJSON(wantWaiting, "approve", r.ID).Approval.Reason, "line 2: a needs b, which is no task")
	e := w.Editor(lsptest.VSCode)
	plan := w.vouchJSON(wantOK, "show", r.ID).Plan
	e.Command("vouch.review", map[string]string{"run": r.ID})
	e.Await("the plan", func(s lsptest.Seen) bool { return len(s.Shown) == 1 && s.Shown[0] == plan })
	e.Open(plan)
	e.Type(plan, 1, 0, 8, "Unsaved words.")
	e.Command("vouch.approve", map[string]string{"run": r.ID})
	e.AwaitMessage("passed")
	contains(t, w.lastMessage(4), "## a: Mine\nUnsaved words.")
	contains(t, w.lastMessage(7), "python3 main.py: crashes", "KeyError")

	w.vouchJSON(wantOK, "apply", r.ID)
	equal(t, len(w.Read(".vouch/notes.md")) <= 2000, true)
	w.Write(".gitignore", ".vouch/\n")
	w.vouchJSON(wantOK, "run", "more")
	contains(t, w.lastMessage(9), "- Run main.py.")
}

func TestAPlanStartedInTheEditorCanBeRejected(t *testing.T) {
	w := newWorld(t, files{"a.py": "# vouch: build it\n"}, modeltest.Say(diamondPlan))
	e := w.Editor(lsptest.Helix)
	e.Open("a.py")
	e.Pick("Plan this", "a.py", 0)
	e.AwaitMessage("a plan waits")
	plan, text := e.Review("a.py")
	equal(t, text, diamondPlan)
	equal(t, e.Actions(plan, 0), "Review|Approve|Reject")
	e.Pick("Reject", plan, 0)
	e.AwaitMessage(string(record.Rejected))
}
