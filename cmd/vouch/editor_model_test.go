package main

// This file has the model and the project that the tests of both editors' plugins share.

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
)

// notesProject passes its one check unless a text file says BROKEN.
func notesProject() files {
	project := files{
		".vouch.toml": testCheck("! grep -q BROKEN *.txt && echo ok 1 - anything"),
		"edited.txt":  "before\n",
		"deleted.txt": "doomed\n",
	}
	for _, name := range []string{"notes", "reloaded", "revised", "draft", "asked"} {
		project[name+".txt"] = twoHunkText("1", "2")
	}
	return project
}

// widePlan has a first task, 38 in three layers, and a last.
func widePlan() string {
	plan := "# Wide\n\n## t0: Set up the module\n"
	last := "\n## end: Join the parts\nNeeds:"
	for i := 1; i < 39; i++ {
		plan += fmt.Sprintf("\n## t%d: Port file %[1]d\nNeeds: t%d\n", i, max(0, i-13))
		if i > 25 {
			last += fmt.Sprint(" t", i)
		}
	}
	return plan + last + "\n"
}

const smallPlan = "# Small\n\n## types: Define the types\n\n" +
	"## slow: Write the parser\nNeeds: types\n\n## docs: Document it\nNeeds: types\n"

var (
	spellPattern = regexp.MustCompile(`spell (\w+\.txt)`)
	waitPattern  = regexp.MustCompile(`wait for (left|right|older|newer|dialog|path|crash)\b`)
)

// An editorModel answers by the words of an instruction, so that a story's parts can come in any order.
type editorModel struct {
	gates sync.Map // of chan struct{}, by name
}

func (m *editorModel) gate(name string) chan struct{} {
	gate, _ := m.gates.LoadOrStore(name, make(chan struct{}))
	return gate.(chan struct{})
}

// release lets the model answer "wait for NAME".
func (m *editorModel) release(name string) {
	close(m.gate(name))
}

func (m *editorModel) answer(r modeltest.Request) modeltest.Step {
	asked := r.Last()
	if task := taskPattern.FindStringSubmatch(asked); task != nil {
		return taskStep(task[1])
	}
	if file := spellPattern.FindStringSubmatch(asked); file != nil {
		return sh("sed -i 's/1/one/; s/2/two/' " + file[1])
	}
	if name := waitPattern.FindStringSubmatch(asked); name != nil {
		return modeltest.Step{Text: "Done.", Hold: m.gate(name[1])}
	}
	wrong, right := lsptest.GcdTranslations("go")
	wrong.Hold = m.gate("gcd")
	for _, row := range []struct {
		words string
		step  modeltest.Step
	}{
		{"print and change", sh("echo '<b>printed</b>'; sed -i 's/1/one/; s/2/two/' notes.txt; echo new > new.txt")},
		{"print markup", sh("echo '<b>printed</b>'; echo two > markup.txt")},
		{"add a file too", sh("touch added.txt")},
		{"break the draft", sh("sed -i 's/1/BROKEN/; s/2/two/' draft.txt")},
		{"change three files", oneStep(
			writeStep("edited.txt", "after\n"), writeStep("created.txt", "new\n"), sh("rm deleted.txt"),
		)},
		{"make two files", oneStep(writeStep("first.txt", "first\n"), writeStep("last.txt", "last\n"))},
		{"three tasks", modeltest.Say(smallPlan)},
		{"forty tasks", modeltest.Say(widePlan())},
		{"def twice", modeltest.Fail(400, "twice was received")},
		{"the original gives", right},
		{"def gcd", wrong},
	} {
		if strings.Contains(asked, row.words) {
			return row.step
		}
	}
	return modeltest.Say("<think>Both are spelled.</think>Done. <img src=x> [link](command:workbench.action.quit)")
}

func taskStep(task string) modeltest.Step {
	switch task {
	case "slow", "t17":
		return sh("sleep 300")
	case "t5":
		return modeltest.Fail(400, "no")
	}
	return sh("touch " + task)
}

// requestWith returns the first request whose last message has these words.
func requestWith(t *testing.T, model *modeltest.Server, words string) modeltest.Request {
	t.Helper()
	requests := model.Requests()
	i := slices.IndexFunc(requests, func(r modeltest.Request) bool { return strings.Contains(r.Last(), words) })
	if i < 0 {
		t.Fatalf("the model was never sent %q", words)
	}
	return requests[i]
}

// modelAndKey returns the name of the model that a request was for, and the key that came with it.
func modelAndKey(r modeltest.Request) []string {
	var body struct{ Model string }
	mustSucceed(json.Unmarshal([]byte(r.Body), &body))
	return []string{body.Model, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
}

// checkRejectionWasSent demands that the request for a revision showed the second hunk as rejected, and not the first.
func checkRejectionWasSent(t *testing.T, model *modeltest.Server) {
	t.Helper()
	_, rejected, _ := strings.Cut(requestWith(t, model, "add a file too").Last(), "has rejected these parts")
	contains(t, rejected, "+two")
	notContains(t, rejected, "+one")
}

// checkOnlyTwiceWasSent demands that the translation of a buffer sent none of the project's other code.
func checkOnlyTwiceWasSent(t *testing.T, model *modeltest.Server) {
	t.Helper()
	notContains(t, requestWith(t, model, "def twice").Body, "def gcd")
}
