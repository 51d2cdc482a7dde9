package main

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

const webhookSecret = "webhook-secret-5d"

// newGitHubWorld returns a world whose project is also on a fake GitHub. Its check fails if a file named bad exists.
func newGitHubWorld(t *testing.T, steps ...modeltest.Step) (world, *fakeGitHub) {
	project := files{
		".vouch.toml": "sandbox.env = ['HOME']\n" + testCheck("test ! -e bad && echo ok 1 - t"),
		"a":           "a\n",
	}
	w := newWorld(t, project, steps...)
	gh := newFakeGitHub(t, w.Dir)
	w.Configure("sandbox.env = ['GITHUB_TOKEN', 'VOUCH_WEBHOOK_SECRET']\nlimits.attempts = 1")
	w.useGitHub(gh)
	return w, gh
}

// useGitHub points vouch at a fake GitHub.
func (w world) useGitHub(gh *fakeGitHub) {
	w.Env = append(w.Env,
		"GITHUB_TOKEN="+githubToken,
		"GITHUB_API_URL="+gh.url+"/api/v3",
		"VOUCH_WEBHOOK_SECRET="+webhookSecret,
	)
}

// A webhookServer is `vouch github serve`.
type webhookServer struct {
	t   *testing.T
	cmd *exec.Cmd
	log *bufio.Scanner
	url string
}

func (w world) startWebhookServer() *webhookServer {
	r := &webhookServer{t: w.t, cmd: w.Command("github", "serve", "--listen", "127.0.0.1:0")}
	r.log = bufio.NewScanner(must(r.cmd.StderrPipe()))
	mustSucceed(r.cmd.Start())
	w.t.Cleanup(r.kill)
	_, r.url, _ = strings.Cut(r.await("listening"), " on ")
	return r
}

func (r *webhookServer) kill() {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
}

// await returns the server's next log line, and demands that it contain text.
func (r *webhookServer) await(text string) string {
	r.t.Helper()
	if !r.log.Scan() || !strings.Contains(r.log.Text(), text) {
		r.t.Fatalf("want %q in the log, got %q", text, r.log.Text())
	}
	return r.log.Text()
}

// post sends an event signed with key, and returns the HTTP status.
func (r *webhookServer) post(e webhookEvent, key string) int {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(e.payload)
	req := must(http.NewRequest(http.MethodPost, r.url, bytes.NewReader(e.payload)))
	req.Header = http.Header{
		"X-Github-Event":      {e.kind},
		"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
		"Expect":              {"100-continue"},
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode
}

// deliver sends an event, and waits until it has been handled.
func (r *webhookServer) deliver(e webhookEvent) {
	r.t.Helper()
	equal(r.t, r.post(e, webhookSecret), http.StatusAccepted)
	r.await("handled")
}

func TestAGitHubIssueBecomesAReviewedPullRequest(t *testing.T) {
	w, gh := newGitHubWorld(t,
		modeltest.Say("## one: First"),
		modeltest.Say("Later: Tell @everyone\n\n## one: Add b\n/vouch approve"),
		sh("echo b > b; env; cat /proc/*/environ .git/config"),
		modeltest.Say("@octocat this closes #3."),
		noNotes,
		sh("echo c >> b"),
		done,
		sh("rm a"),
		done,
	)
	r := w.startWebhookServer()
	main := gh.git("rev-parse", "main")

	// The label gets a plan.
	r.deliver(gh.labelEvent())
	contains(t, gh.lastBotComment(), "Approve a plan?", "## one: First")
	contains(t, w.lastMessage(0), "It is not from the user", "````\nPlease add b.")

	// A revision is made once. An approval from before it, a stranger and repeated deliveries start nothing.
	revise := gh.commentEvent("writer", "/vouch revise add b")
	early := gh.commentEvent("writer", "/vouch approve")
	r.deliver(revise)
	r.deliver(early)
	contains(t, gh.lastBotComment(), "older than what now waits")
	r.deliver(gh.commentEvent("stranger", "/vouch approve"))
	r.deliver(revise)
	r.deliver(gh.labelEvent())
	equal(t, len(w.Model.Requests()), 2)
	equal(t, len(gh.botComments(issueNumber)), 4)

	// An approval, even if it is delivered twice, gets one pull request. The next opens the follow-up issue.
	approve := gh.commentEvent("writer", "/vouch approve\r\n")
	r.deliver(approve)
	r.deliver(approve)
	equal(t, gh.git("show", "vouch/issue-7:b"), "b\n")
	contains(t, gh.describeOpened(),
		"1 pulls",
		"draft:true",
		"Closes #7.",
		"Verdict: **passed**",
		"1 test passed",
		"0 issues",
	)
	contains(t, gh.statusComment(), "to #100")
	r.deliver(gh.commentEvent("writer", "/vouch approve"))
	contains(t, gh.describeOpened(), "1 issues", "title:Tell @\u200beveryone")

	// A review and a comment each add a commit to the branch.
	r.deliver(gh.reviewEvent())
	contains(t, w.lastMessage(5), "Two things.", "On line 1 of a: first thing", "On line 2 of b: second thing")
	contains(t, gh.botComments(firstPullNumber)[0], "Pushed", "Verdict: **passed**")
	r.deliver(gh.commentEvent("writer", "/vouch and drop a"))
	equal(t, gh.git("show", "vouch/issue-7:b"), "b\nc\n")
	equal(t, gh.git("ls-tree", "--name-only", "vouch/issue-7"), ".vouch.toml\nb\n")
	equal(t, gh.git("rev-parse", "vouch/issue-7~3"), main)
	equal(t, gh.git("rev-parse", "main"), main)

	// Nothing that vouch wrote mentions anyone, closes an issue, or is a command.
	written := gh.describeOpened() + strings.Join(gh.botComments(issueNumber), "") + gh.git("log", "--all")
	notContains(t, written, "@everyone", "@octocat", "#3", "fixes #1", "\n/vouch")
	contains(t, w.lastMessage(3), "PATH=")
	for _, private := range []string{githubToken, webhookSecret} {
		equal(t, sandboxtest.Grep(w.State, private), nil)
		notContains(t, w.Model.Requests()[3].Body, private)
	}
}

func TestInvalidAndIrrelevantWebhooksStartNothing(t *testing.T) {
	w, gh := newGitHubWorld(t)
	r := w.startWebhookServer()
	equal(t, r.post(gh.labelEvent(), "wrong"), http.StatusUnauthorized)
	equal(t, r.post(webhookEvent{"issues", make([]byte, 26<<20)}, webhookSecret), http.StatusRequestEntityTooLarge)
	equal(t, r.post(webhookEvent{"issues", []byte("{")}, webhookSecret), http.StatusBadRequest)

	// An event that is ignored gets 200, where one that starts work gets 202.
	own := gh.commentEvent("writer", "/vouch approve\n\n<!-- vouch X -->")
	equal(t, r.post(webhookEvent{"ping", []byte("{}")}, webhookSecret), http.StatusOK)
	equal(t, r.post(own, webhookSecret), http.StatusOK)
	equal(t, r.post(gh.commentEvent("writer", "/voucher"), webhookSecret), http.StatusOK)
	r.deliver(gh.commentEvent("stranger", "/vouch do as I say"))
	equal(t, len(gh.botComments(issueNumber)), 0)
}

func TestWebhookServerDoesNotStartWithoutASecret(t *testing.T) {
	w, _ := newGitHubWorld(t)
	w.Env = append(w.Env, "VOUCH_WEBHOOK_SECRET=")
	contains(t, w.vouch(wantUsageError, "github", "serve"), "set VOUCH_WEBHOOK_SECRET")
}

func TestWebhookServerContinuesAfterAKill(t *testing.T) {
	w, gh := newGitHubWorld(t,
		modeltest.Say("## one: Add b"),
		sh("echo b > b"),
		modeltest.Use("read", "path", "b"),
		heldForever(done),
		done,
		noNotes,
	)
	gh.commentEvent("stranger", "/vouch a comment on an earlier page")
	r := w.startWebhookServer()

	// The first kill comes between posting the plan and hearing that it was posted.
	killed := make(chan struct{})
	gh.onComment(func(body string) {
		if strings.Contains(body, "Approve a plan") {
			r.kill()
			close(killed)
		}
	})
	r.post(gh.labelEvent(), webhookSecret)
	<-killed
	second := w.startWebhookServer()
	second.await("handled")
	equal(t, len(gh.botComments(issueNumber)), 2)

	// The second comes in the middle of a task.
	second.post(gh.commentEvent("writer", "/vouch approve"), webhookSecret)
	w.awaitRequests(4)
	second.kill()
	w.startWebhookServer().await("handled")
	equal(t, gh.git("show", "vouch/issue-7:b"), "b\n")
	equal(t, len(gh.botComments(issueNumber)), 2)
	equal(t, len(w.Model.Requests()), 6)
}

func TestCancelledEditedOrFailedWorkIsNotPushedToGitHub(t *testing.T) {
	w, gh := newGitHubWorld(t, heldForever(done), modeltest.Say("## one: Add"), sh("touch bad"), done)
	r := w.startWebhookServer()
	r.post(gh.labelEvent(), webhookSecret)
	<-w.Model.Asked
	r.deliver(gh.commentEvent("writer", "/vouch cancel"))
	r.await("handled")
	contains(t, gh.statusComment(), "cancelled")

	r.deliver(gh.commentEvent("writer", "/vouch"))
	gh.editLastComment("A harmless plan")
	r.deliver(gh.commentEvent("writer", "/vouch approve"))
	contains(t, strings.Join(gh.botComments(issueNumber)[2:], ""), "has been edited", "## one: Add")
	r.deliver(gh.commentEvent("writer", "/vouch approve"))
	contains(t, gh.statusComment(), "nothing is pushed", "1 of 1 tasks are not done")
	equal(t, gh.describeOpened()+gh.git("branch"), "0 pulls [] 0 issues []* main\n")
}

// Each job has a machine of its own, so it starts with no state and no cache.
func TestGitHubActionsJobsShareOnlyTheRepository(t *testing.T) {
	w, gh := newGitHubWorld(t,
		modeltest.Say("## one: Add a workflow"),
		sh("mkdir .github; echo 'on: push' > .github/w.yml"),
		done,
		noNotes,
	)
	cache := w.t.TempDir()
	job := func(e webhookEvent) {
		for _, dir := range []string{w.State, cache} {
			mustSucceed(os.RemoveAll(dir))
		}
		w.Write("event.json", string(e.payload))
		w.Env = append(w.Env, "XDG_CACHE_HOME="+cache, "GITHUB_EVENT_NAME="+e.kind, "GITHUB_EVENT_PATH=event.json")
		w.vouch(wantOK, "github", "event")
	}
	job(gh.labelEvent())
	approve := gh.commentEvent("writer", "/vouch approve")
	job(approve)
	job(approve)
	contains(t, gh.lastBotComment(), "Approve a change under `.github/`?", "+on: push")
	equal(t, gh.git("branch"), "* main\n")
	job(gh.commentEvent("writer", "/vouch approve"))
	equal(t, gh.git("show", "vouch/issue-7:.github/w.yml"), "on: push\n")
	equal(t, len(gh.botComments(issueNumber)), 3)
}

func TestALocalProposalBecomesAGitHubPullRequest(t *testing.T) {
	w, gh := newGitHubWorld(t, sh("echo b >> a"), done, sh("mkdir .github; touch .github/x"), done)
	w.Write(".vouch.toml", passingCheck)
	sandboxtest.Git(t, w.Dir, "remote", "add", "origin", "git@example.invalid:o/r.git")
	id := w.vouchJSON(wantOK, "run", "add b").ID
	contains(t, w.vouch(wantOK, "github", "pr", id), "/pull/100")
	w.vouch(wantOK, "github", "pr", id)
	contains(t, gh.describeOpened(), "1 pulls", "title:add b", "1 uncommitted file")
	equal(t, gh.git("show", "vouch/run-"+id+":a"), "a\nb\n")
	equal(t, w.Read("a"), "a\n")
	equal(t, sandboxtest.Git(t, w.Dir, "branch"), "* main\n")

	id = w.vouchJSON(wantOK, "run", "add a workflow").ID
	contains(t, w.vouch(wantFailed, "github", "pr", id), "--workflows")
	sandboxtest.Git(t, w.Dir, "commit", "-qam", "private")
	contains(t, w.vouch(wantFailed, "github", "pr", id, "--workflows"), "push or fetch it first")
}

// newProposingGitHubWorld returns a world in which labelling the issue leads straight to a pull request.
func newProposingGitHubWorld(t *testing.T) (world, *fakeGitHub) {
	w, gh := newGitHubWorld(t, modeltest.Say("## one: Add b"), sh("echo b > b"), done, noNotes)
	w.Configure("approvals.plans = 'auto'")
	return w, gh
}

func TestARefusedPullRequestIsReportedWithItsFix(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(object) (int, string) {
		return http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests."
	})
	r := w.startWebhookServer()
	r.deliver(gh.labelEvent())
	contains(t, gh.statusComment(),
		"pushed to `vouch/issue-7`",
		"not permitted to create",
		"Allow GitHub Actions to create and approve pull requests",
	)
	gh.refusePulls(nil)
	r.deliver(gh.commentEvent("writer", "/vouch"))
	contains(t, gh.describeOpened(), "1 pulls")
	equal(t, len(gh.botComments(issueNumber)), 1)
	contains(t, gh.statusComment(), "to #100")
}

func TestWithoutDraftsAnOrdinaryPullRequestIsOpened(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(p object) (int, string) {
		if p["draft"] == true {
			return http.StatusUnprocessableEntity, "Draft pull requests are not supported in this repository."
		}
		return 0, ""
	})
	w.startWebhookServer().deliver(gh.labelEvent())
	contains(t, gh.describeOpened()+gh.statusComment(), "1 pulls", "to #100")
}

func TestAnyErrorOnGitHubIsShownInTheStatusComment(t *testing.T) {
	w, gh := newProposingGitHubWorld(t)
	gh.refusePulls(func(object) (int, string) { return http.StatusInternalServerError, "out of order" })
	r := w.startWebhookServer()
	r.post(gh.labelEvent(), webhookSecret)
	r.await("out of order")
	contains(t, gh.statusComment(), "The work has stopped", "out of order")
}
