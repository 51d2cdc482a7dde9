package main

import (
	"net/http"
	"strings"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
)

// files maps slash-separated paths to contents.
type files = map[string]string

// An object is a JSON object.
type object = map[string]any

// testCheck returns a project's settings whose one check runs a command, which may print TAP.
func testCheck(command string) string {
	return "[[checks]]\nname = 'test'\ncommand = '" + command + "'\n"
}

// passingCheck is a project's settings with one quick test that always passes.
var passingCheck = testCheck("echo ok 1 - anything")

var gcdProject = files{"gcd.py": lsptest.Example("gcd/gcd.py")}

// translateGcdToGo are the arguments that translate gcdProject.
var translateGcdToGo = []string{"translate", "gcd.py", "--to", "go"}

const goMod = "module m\n\ngo 1.22\n"

// twoHunkText returns a text whose first and last lines are far enough apart to change in two hunks.
func twoHunkText(first, last string) string {
	return first + "\n" + strings.Repeat("-\n", 9) + last + "\n"
}

var (
	// done ends the model's turn.
	done = modeltest.Say("Done.")
	// noNotes answers the request for notes that follows a plan's tasks.
	noNotes = modeltest.Say("NONE")
)

// sh returns a step that runs a shell command.
func sh(command string) modeltest.Step {
	return modeltest.Use("shell", "command", command)
}

// writeStep returns a step that writes a file.
func writeStep(path, content string) modeltest.Step {
	return modeltest.Use("write", "path", path, "content", content)
}

// editStep returns a step that replaces some text in a file.
func editStep(path, old, replacement string) modeltest.Step {
	return modeltest.Use("edit", "path", path, "old", old, "new", replacement)
}

// oneStep returns one step with the tool calls of several.
func oneStep(steps ...modeltest.Step) modeltest.Step {
	var all modeltest.Step
	for _, step := range steps {
		all.Calls = append(all.Calls, step.Calls...)
	}
	return all
}

// heldUntilReleased returns a step that the model holds back until release is called.
func heldUntilReleased(step modeltest.Step) (held modeltest.Step, release func()) {
	released := make(chan struct{})
	step.Hold = released
	return step, func() { close(released) }
}

// heldForever returns a step that the model holds back until its caller gives up.
func heldForever(step modeltest.Step) modeltest.Step {
	held, _ := heldUntilReleased(step)
	return held
}

// answerAfter returns a step that runs action before it answers.
func answerAfter(action func(), step modeltest.Step) modeltest.Step {
	return modeltest.Step{Serve: func(w http.ResponseWriter, _ *http.Request) {
		action()
		step.Stream(w, 100)
	}}
}
