package github

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/approvals"
)

const (
	label         = "vouch"  // the label that hands an issue to vouch
	branchPrefix  = "vouch/" // begins the names of vouch's branches
	commandPrefix = "/vouch" // begins a comment that is meant for vouch
)

// The words that may follow commandPrefix.
const (
	verbApprove = "approve"
	verbRevise  = "revise"
	verbCancel  = "cancel"
)

// A trigger is an event that asks vouch for something. Whether its sender may ask has not been checked.
//
// Its JSON is a stored format: a server keeps triggers in its inbox until they have been handled.
type trigger struct {
	ID         string // the same however often, and as whatever kind of event, it is delivered
	Repository repository
	Number     int // of the issue or pull request
	IsPull     bool
	Title      string // of the issue, as the sender saw it
	Body       string // likewise
	Sender     string
	Verb       string // one of the verbs, or ""
	Text       string // the sender's words after the verb
	CommentID  int64  `json:"Comment"` // set if it is a comment
	ReviewID   int64  `json:"Review"`  // set if it is a review
}

// An eventPayload has the fields that vouch reads, from all the kinds of event that it handles.
type eventPayload struct {
	Action      string
	Repository  *github.Repository
	Sender      *github.User
	Label       *github.Label
	Issue       *github.Issue
	PullRequest *github.PullRequest        `json:"pull_request"`
	Comment     *github.PullRequestComment // also holds a comment on an issue, which has a subset of its fields
	Review      *github.PullRequestReview
}

var (
	// commandPattern matches a command. Its groups are the verb and the text. "approve" and "cancel" are verbs only if
	// nothing follows them, so that "/vouch cancel the timer" is an instruction.
	commandPattern = regexp.MustCompile(`(?s)^\s*/vouch(?:\s+((?:approve|cancel)\s*$|revise\b)?:?\s*(.*))?$`)
	// safeName matches a name that can be one element of a path: it has no separator, and is not only dots.
	safeName = regexp.MustCompile(`^\.*[\w-][\w.-]*$`)
)

// parseTrigger returns the trigger in an event, or nil if the event is not meant for vouch.
func parseTrigger(kind string, payload []byte) (*trigger, error) {
	var event eventPayload
	if err := json.Unmarshal(bytes.TrimPrefix(payload, []byte(approvals.BOM)), &event); err != nil {
		return nil, fmt.Errorf("the event cannot be read: %w", err)
	}
	// An event has either an issue or a pull request, and the getters of the other return zero values.
	issue, pull := event.Issue, event.PullRequest
	trig := &trigger{
		Repository: repositoryOf(event.Repository),
		Number:     cmp.Or(issue.GetNumber(), pull.GetNumber()),
		IsPull:     pull != nil || (issue != nil && issue.IsPullRequest()),
		Title:      issue.GetTitle() + pull.GetTitle(),
		Body:       issue.GetBody() + pull.GetBody(),
		Sender:     event.Sender.GetLogin(),
	}
	if !trig.readRequest(kind, event) {
		return nil, nil
	}
	// These become the names of folders and files.
	if !safeName.MatchString(trig.Repository.Owner) || !safeName.MatchString(trig.Repository.Name) || trig.Number <= 0 {
		return nil, errors.New("the event names no repository, or no issue")
	}
	return trig, nil
}

// readRequest fills in the trigger's ID and what it asks for. It reports whether the event asks for anything.
func (trig *trigger) readRequest(kind string, event eventPayload) bool {
	text := approvals.Plain(event.Comment.GetBody() + event.Review.GetBody())
	isOurComment := strings.Contains(text, markerPrefix)
	if isOurComment || event.Sender.GetType() == "Bot" {
		return false
	}
	command := commandPattern.FindStringSubmatch(text)

	switch kind + " " + event.Action {
	case "issues labeled", "pull_request labeled":
		// Adding a label has no id of its own, so its time stands in for one.
		labeledAt := max(event.Issue.GetUpdatedAt().Unix(), event.PullRequest.GetUpdatedAt().Unix())
		trig.ID = fmt.Sprint("label ", labeledAt)
		return event.Label.GetName() == label

	case "issue_comment created":
		if command == nil {
			return false
		}
		trig.CommentID = event.Comment.GetID()
		trig.ID = fmt.Sprint("comment ", trig.CommentID)
		trig.Verb = strings.TrimSpace(command[1])
		trig.Text = strings.TrimSpace(command[2])
		return true

	case "pull_request_review submitted", "pull_request_review_comment created":
		// A review and each of its comments are separate events. They share an ID, so the review is handled once.
		trig.ReviewID = cmp.Or(event.Review.GetID(), event.Comment.GetPullRequestReviewID())
		trig.ID = fmt.Sprint("review ", trig.ReviewID)
		// On a branch of vouch's own, a review needs no command.
		isOurBranch := strings.HasPrefix(event.PullRequest.GetHead().GetRef(), branchPrefix)
		isApproval := strings.EqualFold(event.Review.GetState(), "approved")
		return command != nil || (isOurBranch && !isApproval)
	}
	return false
}
