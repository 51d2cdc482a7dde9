package main

// These tests stop a delivery part of the way through, and have the next server take it up.

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"vouch/runtime/model/modeltest"
)

const followUpQuestion = "Approve an issue for each thing that the plan has left out?"

// failDeliveryAtItsComment takes an issue as far as the comment on a pull request that is already open, and has that
// comment fail. It kills the server, which leaves the event in the inbox. The plan has one follow-up issue.
func failDeliveryAtItsComment(t *testing.T) (world, *fakeGitHub) {
	w, gh := newGitHubWorld(t, modeltest.Say("Later: Add c\n\n## one: Add b"), sh("echo b > b"), done, noNotes)
	w.Configure("approvals.plans = 'auto'")
	gh.openPull("vouch/issue-7")
	gh.failPullComments(true)
	r := w.startWebhookServer()
	r.post(gh.labelEvent(), webhookSecret)
	r.await("comments are out of order")
	r.kill()
	gh.failPullComments(false)
	return w, gh
}

// saveThreadOutcome writes an outcome into the saved state, and returns the id of its run.
func (w world) saveThreadOutcome(outcome string) string {
	file := filepath.Join(w.State, "vouch", "github", "o", "r", "7.json")
	var state object
	mustSucceed(json.Unmarshal(must(os.ReadFile(file)), &state))
	state["Outcome"] = outcome
	mustSucceed(os.WriteFile(file, must(json.Marshal(state)), 0o600))
	return state["Run"].(string)
}

func TestAGitHubDeliveryIsFinishedAfterItsCommentFails(t *testing.T) {
	w, gh := failDeliveryAtItsComment(t)
	w.startWebhookServer().await("handled")
	contains(t, gh.lastBotComment(), followUpQuestion, "Add c")
	contains(t, gh.statusComment(), "to #100")
	equal(t, len(gh.botComments(firstPullNumber)), 1)
	equal(t, gh.git("rev-list", "--count", "main..vouch/issue-7"), "1\n")
}

func TestAGitHubDeliveryIsFinishedAfterAKillThatFollowsItsOutcome(t *testing.T) {
	w, gh := failDeliveryAtItsComment(t)
	id := w.saveThreadOutcome("Pushed 1a2b3c to #100.")
	w.startWebhookServer().await("handled")
	contains(t, gh.lastBotComment(), followUpQuestion, "Add c")
	equal(t, w.vouchJSON(wantOK, "show", id).State, "applied")
}

func TestWorkThatCouldNotBePushedToGitHubIsNotMarkedAsDelivered(t *testing.T) {
	w, gh := failDeliveryAtItsComment(t)
	id := w.saveThreadOutcome("The work could not be pushed.")
	w.startWebhookServer().await("handled")
	notContains(t, gh.lastBotComment(), followUpQuestion)
	equal(t, w.vouchJSON(wantOK, "show", id).State, "proposed")
}
