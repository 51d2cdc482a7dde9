package runs

// This file keeps which parts of a proposal the user has rejected in a review.
//
// They are in a file beside the journal and not in it, because the user can
// review a draft while another process holds the run's lease to check it.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/shadow"
)

// ErrAllRejected is the refusal to apply a proposal of which nothing is left.
var ErrAllRejected = errors.New("every hunk is rejected, so nothing is applied")

// maxRejectedText bounds the bytes of rejected hunks that the model is shown.
const maxRejectedText = 8 << 10

// maxRejectedNames bounds the characters of the list of rejected parts that the user is shown.
const maxRejectedNames = 2000

func rejectionsPath(id string) string { return filepath.Join(Dir(id), "rejected.json") }

// rejectedKeys returns the keys of the parts that the user has rejected, in this proposal or one that it revises.
func rejectedKeys(id string) (keys []string, err error) {
	data, err := os.ReadFile(rejectionsPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &keys)
	}
	if err != nil {
		const format = "cannot read which hunks were rejected (%w): remove %s, and review again"
		return nil, fmt.Errorf(format, err, rejectionsPath(id))
	}
	return keys, nil
}

func forgetRejections(id string) error { return os.RemoveAll(rejectionsPath(id)) }

func partsOf(run record.Run, wanted func(shadow.Change) bool) (all []approvals.Part, err error) {
	store := Project(run.Base.Scope).Store
	for _, c := range run.Proposal.Changes {
		if !wanted(c) {
			continue
		}
		parts, err := approvals.Parts(store, c)
		if err != nil {
			return nil, err
		}
		all = append(all, parts...)
	}
	return all, nil
}

// Decide records that the user accepts or rejects a part of the proposal that they have reviewed.
func Decide(run record.Run, approval string, pick approvals.Pick, accepted bool) error {
	if !isUnderReview(run) || run.Approval.ID != approval {
		return ErrStale
	}
	parts, err := partsOf(run, func(c shadow.Change) bool { return c.Path == pick.Path })
	if err != nil {
		return err
	}
	parts = slices.DeleteFunc(parts, func(p approvals.Part) bool { return pick.Hunk != 0 && p.Hunk != pick.Hunk })
	if len(parts) == 0 {
		return fmt.Errorf("the proposal has no such part of %s", pick.Path)
	}
	lock := flock.New(rejectionsPath(run.ID) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	keys, err := rejectedKeys(run.ID)
	if err != nil {
		return err
	}
	for _, part := range parts {
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == part.Key })
		if !accepted {
			keys = append(keys, part.Key)
		}
	}
	data, _ := json.Marshal(keys) // encoding strings cannot fail
	return shadow.ReplaceFile(rejectionsPath(run.ID), data)
}

func isUnderReview(run record.Run) bool {
	if run.Proposal == nil || run.Approval == nil {
		return false
	}
	return run.State == record.Proposed || run.Drafted
}

// A Choice is the parts of a proposal, by what the user has said to them. It is empty if they have rejected none.
type Choice struct{ Accepted, Rejected []approvals.Part }

// ChoiceOf returns what the user has picked of the proposal that is under review.
func ChoiceOf(run record.Run) (choice Choice, err error) {
	if !isUnderReview(run) {
		return choice, nil
	}
	keys, err := rejectedKeys(run.ID)
	if err != nil || len(keys) == 0 {
		return choice, err
	}
	parts, err := partsOf(run, func(shadow.Change) bool { return true })
	for _, part := range parts {
		if slices.Contains(keys, part.Key) {
			choice.Rejected = append(choice.Rejected, part)
		} else {
			choice.Accepted = append(choice.Accepted, part)
		}
	}
	if choice.Rejected == nil {
		return Choice{}, err
	}
	return choice, err
}

func (c Choice) picks() (picks []approvals.Pick) {
	for _, part := range c.Accepted {
		picks = append(picks, part.Pick)
	}
	return picks
}

// acceptedPicks returns what is to be applied of a proposal, or nil for all of it.
func acceptedPicks(run record.Run) ([]approvals.Pick, error) {
	choice, err := ChoiceOf(run)
	if err == nil && choice.Rejected != nil && choice.Accepted == nil {
		err = ErrAllRejected
	}
	return choice.picks(), err
}

// withoutRejected returns the changes that a revision starts from, and what to tell the model about the rest.
func withoutRejected(run record.Run) (changes []shadow.Change, notice string, err error) {
	choice, err := ChoiceOf(run)
	if err != nil || choice.Rejected == nil {
		return run.Changes, "", err
	}
	changes, err = approvals.Picked(Project(run.Base.Scope).Store, run.Changes, choice.picks())
	var rejected strings.Builder
	for _, part := range choice.Rejected {
		fmt.Fprintf(&rejected, "--- %s\n%s", part.Path, part.Text)
	}
	notice = "\n\nThe user has rejected these parts of your change, and they have been taken out of it. " +
		"Leave them out, unless the message above asks for them.\n\n" +
		record.Fence("diff", shell.Truncate(Masker().Mask(rejected.String()), maxRejectedText))
	return changes, notice, err
}

// describe names the rejected parts as `vouch apply --only` does.
func (c Choice) describe() string {
	var names []string
	for _, part := range c.Rejected {
		if part.Hunk == 0 {
			names = append(names, part.Path)
		} else {
			names = append(names, fmt.Sprintf("%s:%d", part.Path, part.Hunk))
		}
	}
	return record.OneLine(strings.Join(names, ", "), maxRejectedNames)
}
