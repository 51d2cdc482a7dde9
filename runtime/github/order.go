package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/approvals"
)

// label is the one that hands an issue to vouch, and branchPrefix begins the names of its branches.
const (
	label        = "vouch"
	branchPrefix = "vouch/"
)

// An order is an event that may be meant for vouch. Who sent it has not been checked.
type order struct {
	ID          string // the same however often, and as whatever kind of event, it is delivered
	Repository  repository
	Number      int
	IsPull      bool
	Title, Body string // of the issue, as the sender saw it
	Sender      string
	Verb, Text  string // "approve", "revise", "cancel" or none, and the words after that
	Comment     int64
	Review      int64
}

var (
	command   = regexp.MustCompile(`(?s)^\s*/vouch(?:\s+((?:approve|cancel)\s*$|revise\b)?:?\s*(.*))?$`)
	plainName = regexp.MustCompile(`^\.*[\w-][\w.-]*$`)
)

// orderIn returns the order in an event's payload, or nil if there is none.
func orderIn(kind string, payload []byte) (*order, error) {
	var e struct {
		Action      string
		Repository  *github.Repository
		Sender      *github.User
		Label       *github.Label
		Issue       *github.Issue
		PullRequest *github.PullRequest `json:"pull_request"`
		Comment     *github.PullRequestComment
		Review      *github.PullRequestReview
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(payload), approvals.BOM)), &e); err != nil {
		return nil, fmt.Errorf("the event cannot be read: %w", err)
	}
	pull := e.PullRequest
	o := &order{
		Repository: repositoryOf(e.Repository), Sender: e.Sender.GetLogin(), Number: cmp.Or(e.Issue.GetNumber(), pull.GetNumber()),
		IsPull: pull != nil || e.Issue != nil && e.Issue.IsPullRequest(), Title: e.Issue.GetTitle() + pull.GetTitle(), Body: e.Issue.GetBody() + pull.GetBody(),
	}
	text := approvals.Plain(e.Comment.GetBody() + e.Review.GetBody())
	words := command.FindStringSubmatch(text)
	switch event := kind + " " + e.Action; {
	case e.Sender.GetType() == "Bot" || strings.Contains(text, markPrefix):
		return nil, nil
	case (event == "issues labeled" || event == "pull_request labeled") && e.Label.GetName() == label:
		o.ID = fmt.Sprint("label ", max(e.Issue.GetUpdatedAt().Unix(), pull.GetUpdatedAt().Unix()))
	case event == "issue_comment created" && words != nil:
		o.ID, o.Comment, o.Verb, o.Text = fmt.Sprint("comment ", e.Comment.GetID()), e.Comment.GetID(), strings.TrimSpace(words[1]), strings.TrimSpace(words[2])
	case event != "pull_request_review submitted" && event != "pull_request_review_comment created":
		return nil, nil
	case words != nil || strings.HasPrefix(pull.GetHead().GetRef(), branchPrefix) && !strings.EqualFold(e.Review.GetState(), "approved"):
		o.Review = cmp.Or(e.Review.GetID(), e.Comment.GetPullRequestReviewID())
		o.ID = fmt.Sprint("review ", o.Review)
	default:
		return nil, nil
	}
	// They become the names of folders.
	if !plainName.MatchString(o.Repository.Owner) || !plainName.MatchString(o.Repository.Name) || o.Number <= 0 {
		return nil, fmt.Errorf("the event names no repository, or no issue")
	}
	return o, nil
}
