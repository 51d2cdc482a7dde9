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

const diamondPlan = "# Diamond\n\n## top: Top\n\n## left: Left\nNeeds: top\n\n## right: Right\nNeeds: top\n\n## bottom: Bottom\nNeeds: left, right\n"

var taskPattern = regexp.MustCompile(`Your task:\n\n## (\w+):`)

// newPlanWorld returns a world whose model writes a plan, and begins each task with the step that work gives. It counts those.
func newPlanWorld(t *testing.T, project files, plan string, work func(id string, n int) modeltest.Step) (world, func() string) {
	project[".vouch.toml"] = passingCheck
	w, asked, mu := newWorld(t, project, modeltest.Say(plan)), map[string]int{}, new(sync.Mutex)
	w.Configure("approvals.plans = 'auto'")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if m := taskPattern.FindStringSubmatch(r.Last()); m != nil {
			mu.Lock()
			defer mu.Unlock()
			asked[m[1]]++
			return work(m[1], asked[m[1]])
		} else if strings.HasPrefix(r.Last(), "Old notes") {
			return modeltest.Say("NONE")
		}
		return done
	})
	return w, func() string {
		mu.Lock()
		defer mu.Unlock()
		return fmt.Sprint(asked)
	}
}

func taskStates(r result) (all string) {
	for _, t := range r.Tasks {
		all += fmt.Sprint(t.ID, " ", t.State, "; ")
	}
	return all
}

// holdBranchesTogether holds the steps of left and right back until both have been asked for.
func holdBranchesTogether(work func(id string) modeltest.Step) func(string, int) modeltest.Step {
	both, arrived := make(chan struct{}), 0
	return func(id string, n int) modeltest.Step {
		step := work(id)
		if n == 1 && (id == "left" || id == "right") {
			if step.Hold, arrived = both, arrived+1; arrived == 2 {
				close(both)
			}
		}
		return step
	}
}

func TestDiamondRunsItsMiddleAtOnceAndMergesOneFile(t *testing.T) {
	w, asked := newPlanWorld(t, files{
		"f": "top\n\n\nleft\n\n\nright\n",
	}, diamondPlan, holdBranchesTogether(func(id string) modeltest.Step {
		return sh(map[bool]string{
			true:  "cp f seen",
			false: "sed -i s/" + id + "/" + strings.ToUpper(id) + "/ f",
		}[id == "bottom"])
	}))
	r := w.vouchJSON(wantOK, "run", "--plan", "shout", "--apply")
	equal(t, w.Read("seen"), "TOP\n\n\nLEFT\n\n\nRIGHT\n")
	equal(t, asked(), "map[bottom:1 left:1 right:1 top:1]")
	equal(t, r.Usage.Input, 100*len(w.Model.Requests()))
	equal(t, strings.Count(w.vouch(wantOK, "list"), "\n"), 2)
	contains(t, w.vouch(wantOK, "log", r.Tasks[1].Run), "shell sed -i s/left")
	contains(t, w.vouch(wantFailed, "apply", r.Tasks[1].Run), "is a task of run "+r.ID)
}

func TestTaskThatConflictsIsDoneAgain(t *testing.T) {
	w, _ := newPlanWorld(t, files{
		"f": "",
	}, diamondPlan, holdBranchesTogether(func(id string) modeltest.Step { return sh("echo " + id + " >> f") }))
	contains(t, w.vouch(wantOK, "run", "--plan", "append", "--apply"), "is done again on the merged work")
	contains(t, "top\nleft\nright\nbottom\n"+"top\nright\nleft\nbottom\n", w.Read("f"))
	equal(t, strings.Count(w.Read("f"), "\n"), 4)
}

func TestKillRepeatsNoFinishedTask(t *testing.T) {
	w, asked := newPlanWorld(t, files{}, diamondPlan, func(id string, n int) modeltest.Step {
		if id == "bottom" && n == 1 {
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
	equal(t, asked(), "map[bottom:1 left:1 right:1 top:1]")
	equal(t, len(w.Model.Requests())-before, 2)
}

func TestPauseAndCancelStopEveryTask(t *testing.T) {
	w, _ := newPlanWorld(t, files{}, diamondPlan, func(id string, _ int) modeltest.Step {
		return sh(map[bool]string{true: "echo > top", false: "sleep 300.77"}[id == "top"])
	})
	first, id := w.startUntil("left: shell sleep", "run", "--plan", "touch")
	equal(t, w.vouchJSON(wantOK, "pause", id).State, "paused")
	_ = first.Wait()
	sandboxtest.Gone(t, w.Dir)
	equal(t, w.vouchJSON(wantOK, "cancel", id).State, "cancelled")
}

func TestFailureStopsOnlyWhatNeedsIt(t *testing.T) {
	w, asked := newPlanWorld(t, files{}, strings.Replace(diamondPlan, "Left\n", "Left\nCheck: `test -e left`\n", 1), func(id string, n int) modeltest.Step {
		return sh(map[bool]string{true: "echo > wrong", false: "echo > " + id}[id == "left" && n == 1])
	})
	w.Configure("approvals.plans = 'auto'\nlimits.attempts = 1")
	r := w.vouchJSON(wantFailed, "run", "--plan", "touch")
	equal(t, taskStates(r), "top done; left failed; right done; bottom blocked; ")
	equal(t, r.Files, []string{"right", "top"})
	contains(t, r.Checks[0].Log, "test -e left: fails")
	equal(t, w.vouchJSON(wantOK, "resume", r.ID).Files, []string{"bottom", "left", "right", "top"})
	equal(t, asked(), "map[bottom:1 left:2 right:1 top:1]")
}

func TestTaskWaitsForAnApprovalWhileOthersGoOn(t *testing.T) {
	w, _ := newPlanWorld(t, files{}, diamondPlan, func(id string, _ int) modeltest.Step {
		return sh(map[bool]string{true: "cp top left", false: "touch " + id}[id == "left"])
	})
	w.Configure("[approvals]\nplans = 'auto'\ncommands = 'ask'\nallow = ['touch']")
	r := w.vouchJSON(wantWaiting, "run", "--plan", "touch")
	equal(t, r.Approval.Subject, "cp top left")
	equal(t, taskStates(r), "top done; left pending; right done; bottom pending; ")
	equal(t, len(w.vouchJSON(wantOK, "approve", r.ID).Files), 4)
}

func TestPlanIsMendedRevisedEditedAndApproved(t *testing.T) {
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

func TestPlanThisAndReject(t *testing.T) {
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
