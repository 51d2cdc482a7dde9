package approvals

import (
	"context"
	"errors"
	"fmt"

	"vouch/shell/shadow"
)

// A Conflict is a change that cannot be merged onto the user's file.
type Conflict struct {
	Path, Reason string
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
	conflict := func(reason string) (Write, error) { return Write{}, &Conflict{change.Path, reason} }
	switch {
	case current.Equal(old), current.Equal(proposed):
		return w, nil
	case !current.Exists():
		return conflict("it has been deleted since the run began")
	case !old.Exists() && Plain(string(current.Data)) == Plain(string(newData)):
		return Write{change.Path, current, current}, nil
	case !old.Exists():
		return conflict("it has been created since the run began")
	case !proposed.Exists() && Plain(string(current.Data)) == Plain(string(oldData)):
		return w, nil
	case !proposed.Exists(), current.Mode == shadow.Link, proposed.Mode == shadow.Link:
		return conflict("it has changed since the run began")
	}
	if proposed.Mode == old.Mode {
		w.To.Mode = current.Mode
	}
	if w.To.Data, err = Merge(ctx, oldData, current.Data, newData); errors.Is(err, ErrConflict) {
		return conflict(err.Error())
	}
	return w, err
}
