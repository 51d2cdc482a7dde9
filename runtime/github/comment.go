package github

// This file posts vouch's comments, each exactly once.
//
// A comment has a key within its thread, and posting under the same key again edits it. It ends with a random marker
// that readers do not see. The marker is saved before the comment is posted, so if vouch is killed before it has saved
// the comment's id, it can find the comment again and does not post a second one.

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/google/go-github/v93/github"

	"vouch/shell/shadow"
)

// markerPrefix begins the marker at the end of each of our comments.
const markerPrefix = "<!-- vouch "

// statusKey is the key of the one comment in a thread that says how the work stands.
const statusKey = "status"

// A comment is what is saved about one of our comments.
type comment struct {
	Marker string `json:"Mark"`
	ID     int64  // 0 until it is known to have been posted
	Hash   string // of its text as last posted
}

func (t *thread) postStatus(ctx context.Context, text string) error {
	return t.post(ctx, statusKey, text)
}

// post creates or edits the comment with a key, so that it says text.
func (t *thread) post(ctx context.Context, key, text string) error {
	c, isNew, err := t.reserveComment(key)
	if err != nil {
		return err
	}
	body := text + "\n\n" + c.Marker
	if commentHash(body) == c.Hash {
		return nil
	}
	if c.ID == 0 && !isNew {
		c.ID, err = t.findComment(ctx, c.Marker)
		if err != nil {
			return err
		}
	}
	c.ID, err = t.editOrCreateComment(ctx, c.ID, body)
	if err != nil {
		return err
	}
	c.Hash = commentHash(body)
	return t.update(func() { t.Comments[key] = &c })
}

// reserveComment returns a copy of what is saved about a comment. If that is new, it first saves a marker for it.
func (t *thread) reserveComment(key string) (c comment, isNew bool, err error) {
	err = t.update(func() {
		isNew = t.Comments[key] == nil
		if isNew {
			t.Comments[key] = &comment{Marker: markerPrefix + rand.Text() + " -->"}
		}
		c = *t.Comments[key]
	})
	return c, isNew, err
}

// findComment returns the id of the first comment on GitHub that has a marker, or 0.
func (t *thread) findComment(ctx context.Context, marker string) (int64, error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: pageSize}}
	for posted, err := range t.manager.api.Issues.ListCommentsIter(ctx, t.repo.Owner, t.repo.Name, t.number, options) {
		if err != nil {
			return 0, err
		}
		if strings.Contains(posted.GetBody(), marker) {
			return posted.GetID(), nil
		}
	}
	return 0, nil
}

// editOrCreateComment edits the comment with an id, or creates one if id is 0 or the comment has been deleted. It
// returns the id of the comment that now has body.
func (t *thread) editOrCreateComment(ctx context.Context, id int64, body string) (int64, error) {
	issues := t.manager.api.Issues
	request := github.IssueCommentRequest{Body: body}
	if id != 0 {
		_, _, err := issues.UpdateComment(ctx, t.repo.Owner, t.repo.Name, id, request)
		if !isNotFound(err) {
			return id, err
		}
	}
	created, _, err := issues.CreateComment(ctx, t.repo.Owner, t.repo.Name, t.number, request)
	return created.GetID(), err
}

// isAsPosted reports whether a comment is still on GitHub, with the text that vouch gave it.
func (t *thread) isAsPosted(ctx context.Context, c *comment) (bool, error) {
	current, _, err := t.manager.api.Issues.GetComment(ctx, t.repo.Owner, t.repo.Name, c.ID)
	if isNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return commentHash(current.GetBody()) == c.Hash, nil
}

// commentHash ignores line endings and surrounding space, which GitHub may change.
func commentHash(body string) string {
	return shadow.Hash([]byte(strings.TrimSpace(strings.ReplaceAll(body, "\r", ""))))
}
