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
	Path, Reason string
	Changed      bool // the file itself has changed, and is not just blocked by another
}

func (c *Conflict) Error() string { return fmt.Sprintf("conflict in %s: %s", c.Path, c.Reason) }

// Rebase returns the write that makes change on top of current. If current has
// the change already, the write changes nothing.
func Rebase(ctx context.Context, store shadow.Store, change shadow.Change, current Content) (Write, error) {
	oldData, newData, err := contents(store, change)
	if err != nil {
		return Write{}, err
	}
	old, proposed := Content{oldData, change.Old.Mode}, Content{newData, change.New.Mode}
	w := Write{change.Path, current, proposed}
	conflict := func(reason string) (Write, error) { return Write{}, &Conflict{change.Path, reason, true} }
	switch {
	case current.Equal(old), current.Equal(proposed):
		return w, nil
	case !current.Exists():
		return conflict("it has been deleted since the run began")
	case !old.Exists() && isSameText(current, proposed):
		return Write{change.Path, current, current}, nil
	case !old.Exists():
		return conflict("it is new in the proposal, and you have a file of that name")
	case !proposed.Exists() && isSameText(current, old):
		return w, nil
	case !proposed.Exists(), current.Mode == shadow.Link, old.Mode == shadow.Link, proposed.Mode == shadow.Link:
		return conflict("it has changed since the run began")
	}
	w.To.Mode = mergeModes(old.Mode, current.Mode, proposed.Mode)
	w.To.Data, err = Merge(ctx, oldData, current.Data, newData)
	if errors.Is(err, ErrConflict) {
		return conflict(err.Error())
	}
	return w, err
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

// mergeModes makes the proposal's change of permissions on the current ones.
func mergeModes(base, current, proposed shadow.Mode) shadow.Mode {
	if current == base {
		return proposed
	}
	removed := base.Perm() &^ proposed.Perm()
	added := proposed.Perm() &^ base.Perm()
	perm := current.Perm()&^removed | added
	// Whoever may not read the file is not given the right to run it.
	mayRun := (perm & 0o444) >> 2
	return shadow.ModeOf(perm &^ (added & 0o111 &^ mayRun))
}
