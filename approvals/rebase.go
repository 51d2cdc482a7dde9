package approvals

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"vouch/shell/shadow"
)

// A Conflict is a change that cannot be merged onto the user's file.
type Conflict struct {
	Path    string
	Reason  string
	Changed bool // the file itself has changed, and is not just blocked by another
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("conflict in %s: %s", c.Path, c.Reason)
}

// Rebase returns the write that makes change on top of current, which is the user's file as it is now,
// or else a *Conflict. If current has the change already, the write changes nothing.
// merge.go describes how contents are merged.
func Rebase(ctx context.Context, store shadow.Store, change shadow.Change, current Content) (Write, error) {
	baseData, proposedData, err := readBothSides(store, change)
	if err != nil {
		return Write{}, err
	}
	base := Content{Data: baseData, Mode: change.Old.Mode}
	proposed := Content{Data: proposedData, Mode: change.New.Mode}
	write := func(to Content) (Write, error) {
		return Write{Path: change.Path, From: current, To: to}, nil
	}
	conflict := func(reason string) (Write, error) {
		return Write{}, &Conflict{Path: change.Path, Reason: reason, Changed: true}
	}
	isCreation := !base.Exists()
	isDeletion := !proposed.Exists()
	involvesLink := base.Mode == shadow.Link || current.Mode == shadow.Link || proposed.Mode == shadow.Link
	switch {
	case current.Equal(base), current.Equal(proposed):
		return write(proposed)
	case !current.Exists():
		return conflict("it has been deleted since the run began")
	case isCreation && isSameText(current, proposed):
		return write(current)
	case isCreation:
		return conflict("it is new in the proposal, and you have a file of that name")
	case isDeletion && isSameText(current, base):
		return write(proposed)
	case isDeletion, involvesLink:
		return conflict("it has changed since the run began")
	}
	merged, err := Merge(ctx, base.Data, current.Data, proposed.Data)
	if errors.Is(err, ErrConflict) {
		return conflict(err.Error())
	}
	if err != nil {
		return Write{}, err
	}
	return write(Content{Data: merged, Mode: mergeModes(base.Mode, current.Mode, proposed.Mode)})
}

// isSameText reports whether two files differ at most in how an editor has saved them.
func isSameText(a, b Content) bool {
	if a.Mode.IsRegular() != b.Mode.IsRegular() {
		return false
	}
	if IsBinary(a.Data) || IsBinary(b.Data) {
		return bytes.Equal(a.Data, b.Data)
	}
	return PlainText(a.Data) == PlainText(b.Data)
}

// mergeModes applies the permission bits that the proposal adds and removes to the current mode.
func mergeModes(base, current, proposed shadow.Mode) shadow.Mode {
	if current == base {
		return proposed
	}
	removed := base.Perm() &^ proposed.Perm()
	added := proposed.Perm() &^ base.Perm()
	perm := (current.Perm() &^ removed) | added

	// Whoever may not read the file is not given the right to execute it.
	const readBits, executeBits = 0o444, 0o111
	executeIfReadable := (perm & readBits) >> 2
	withheld := (added & executeBits) &^ executeIfReadable
	return shadow.ModeOf(perm &^ withheld)
}
