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

const diamond = "# Diamond\n\n## top: Top\n\n## left: Left\nNeeds: top\n\n## right: Right\nNeeds: top\n\n## bottom: Bottom\nNeeds: left, right\n"

var taskAsked = regexp.MustCompile(`Your task:\n\n## (\w+):`)

// planned returns a world whose model writes a plan, and begins each task with the step that work gives. It counts those.
func planned(t *testing.T, project files, plan string, work func(id string, n int) modeltest.Step) (world, func() string) {
	project[".vouch.toml"] = anythingPasses
	w, asked, mu := newWorld(t, project, modeltest.Say(plan)), map[string]int{}, new(sync.Mutex)
	w.Configure("approvals.plans = 'auto'")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if m := taskAsked.FindStringSubmatch(r.Last()); m != nil {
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

func states(r result) (all string) {
	for _, t := range r.Tasks {
		all += fmt.Sprint(t.ID, " ", t.State, "; ")
	}
	return all
}

// together holds the steps of left and right back until both have been asked for.
func together(work func(id string) modeltest.Step) func(string, int) modeltest.Step {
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
	w, asked := planned(t, files{"f": "top\n\n\nleft\n\n\nright\n"}, diamond, together(func(id string) modeltest.Step {
		return sh(map[bool]string{true: "cp f seen", false: "sed -i s/" + id + "/" + strings.ToUpper(id) + "/ f"}[id == "bottom"])
	}))
	r := w.json(0, "run", "--plan", "shout", "--apply")
	equal(t, []any{w.Read("seen"), asked(), r.Usage.Input}, []any{"TOP\n\n\nLEFT\n\n\nRIGHT\n", "map[bottom:1 left:1 right:1 top:1]", 100 * len(w.Model.Requests())})
	equal(t, strings.Count(w.text(0, "list"), "\n"), 2)
	contains(t, w.text(0, "log", r.Tasks[1].Run), "shell sed -i s/left")
	contains(t, w.text(1, "apply", r.Tasks[1].Run), "is a task of run "+r.ID)
}

func TestTaskThatConflictsIsDoneAgain(t *testing.T) {
	w, _ := planned(t, files{"f": ""}, diamond, together(func(id string) modeltest.Step { return sh("echo " + id + " >> f") }))
	contains(t, w.text(0, "run", "--plan", "append", "--apply"), "is done again on the merged work")
	contains(t, "top\nleft\nright\nbottom\n"+"top\nright\nleft\nbottom\n", w.Read("f"))
	equal(t, strings.Count(w.Read("f"), "\n"), 4)
}

func TestKillRepeatsNoFinishedTask(t *testing.T) {
	w, asked := planned(t, files{}, diamond, func(id string, n int) modeltest.Step {
		if id == "bottom" && n == 1 {
			return sh("sleep 300")
		}
		return sh("echo > " + id)
	})
	first, id := w.begin("bottom: shell sleep", "run", "--plan", "touch")
	must(0, first.Process.Kill())
	_ = first.Wait()
	equal(t, states(w.json(0, "show", id)), "top done; left done; right done; bottom pending; ")
	before := len(w.Model.Requests())
	equal(t, w.json(0, "resume", id).Files, []string{"left", "right", "top"})
	equal(t, []any{asked(), len(w.Model.Requests()) - before}, []any{"map[bottom:1 left:1 right:1 top:1]", 2})
}

func TestPauseAndCancelStopEveryTask(t *testing.T) {
	w, _ := planned(t, files{}, diamond, func(id string, _ int) modeltest.Step {
		return sh(map[bool]string{true: "echo > top", false: "sleep 300.77"}[id == "top"])
	})
	first, id := w.begin("left: shell sleep", "run", "--plan", "touch")
	equal(t, w.json(0, "pause", id).State, "paused")
	_ = first.Wait()
	sandboxtest.Gone(t, w.Dir)
	equal(t, w.json(0, "cancel", id).State, "cancelled")
}

func TestFailureStopsOnlyWhatNeedsIt(t *testing.T) {
	w, asked := planned(t, files{}, strings.Replace(diamond, "Left\n", "Left\nCheck: `test -e left`\n", 1), func(id string, n int) modeltest.Step {
		return sh(map[bool]string{true: "echo > wrong", false: "echo > " + id}[id == "left" && n == 1])
	})
	w.Configure("approvals.plans = 'auto'\nlimits.attempts = 1")
	r := w.json(1, "run", "--plan", "touch")
	equal(t, []any{states(r), r.Files}, []any{"top done; left failed; right done; bottom blocked; ", []string{"right", "top"}})
	contains(t, r.Checks[0].Log, "test -e left: fails")
	equal(t, []any{w.json(0, "resume", r.ID).Files, asked()}, []any{[]string{"bottom", "left", "right", "top"}, "map[bottom:1 left:2 right:1 top:1]"})
}

func TestTaskWaitsForAnApprovalWhileOthersGoOn(t *testing.T) {
	w, _ := planned(t, files{}, diamond, func(id string, _ int) modeltest.Step {
		return sh(map[bool]string{true: "cp top left", false: "touch " + id}[id == "left"])
	})
	w.Configure("[approvals]\nplans = 'auto'\ncommands = 'ask'\nallow = ['touch']")
	r := w.json(5, "run", "--plan", "touch")
	equal(t, []any{r.Approval.Subject, states(r)}, []any{"cp top left", "top done; left pending; right done; bottom pending; "})
	equal(t, len(w.json(0, "approve", r.ID).Files), 4)
}

func TestPlanIsMendedRevisedEditedAndApproved(t *testing.T) {
	say := modeltest.Say
	w := newWorld(t, files{".vouch.toml": anythingPasses}, sh("touch early"), say("## a: A\nNeeds: a"), say("Here:\n```markdown\n## a: First\n```\n"), say("## a: Second"),
		sh("echo 'raise KeyError' > main.py"), done, say("- Run main.py.\n"+strings.Repeat("- more\n", 999)), sh("echo 'print(1)' > main.py"), done, done)
	r := w.json(5, "run", "--plan", "build it")
	contains(t, w.told(1), "the tools are read, search")
	contains(t, w.told(2), "line 2: there is a cycle")
	equal(t, sandboxtest.Read(r.Plan), "## a: First\n")
	r = w.json(5, "reply", r.ID, "try again")
	contains(t, w.told(3), "try again")

	sandboxtest.Write(t, r.Plan, "## a: Mine\r\nNeeds: b\r\n")
	contains(t, w.json(5, "approve", r.ID).Approval.Reason, "line 2: a needs b, which is no task")
	e := w.Editor(lsptest.Editors[0])
	plan := w.json(0, "show", r.ID).Plan
	e.Command("vouch.review", map[string]string{"run": r.ID})
	e.Await("the plan", func(s lsptest.Seen) bool { return len(s.Shown) == 1 && s.Shown[0] == plan })
	e.Open(plan)
	e.Type(plan, 1, 0, 8, "Unsaved words.")
	e.Command("vouch.approve", map[string]string{"run": r.ID})
	e.AwaitMessage("passed")
	contains(t, w.told(4), "## a: Mine\nUnsaved words.")
	contains(t, w.told(7), "python3 main.py: crashes", "KeyError")

	w.json(0, "apply", r.ID)
	equal(t, len(w.Read(".vouch/notes.md")) <= 2000, true)
	w.Write(".gitignore", ".vouch/\n")
	w.json(0, "run", "more")
	contains(t, w.told(9), "- Run main.py.")
}

func TestPlanThisAndReject(t *testing.T) {
	w := newWorld(t, files{"a.py": "# vouch: build it\n"}, modeltest.Say(diamond))
	e := w.Editor(lsptest.Editors[3])
	e.Open("a.py")
	e.Pick("Plan this", "a.py", 0)
	e.AwaitMessage("a plan waits")
	plan, text := e.Review("a.py")
	equal(t, []string{text, e.Actions(plan, 0)}, []string{diamond, "Review|Approve|Reject"})
	e.Pick("Reject", plan, 0)
	e.AwaitMessage(string(record.Rejected))
}
