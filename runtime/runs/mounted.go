package runs

import (
	"path"
	"slices"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// followWritesToMounts names what commands have written to dependency folders, where
// it vanishes with their sandbox. If one of the deleted files was moved there, it
// is put back.
func (s *turnShadow) followWritesToMounts(changes []shadow.Change) error {
	var writes []shadow.MountedWrite
	for _, root := range s.set.Roots() {
		writes = append(writes, s.Project.MountedWrites(root, s.host.Dependencies, s.began)...)
	}
	var omitted []shadow.Omission
	for _, w := range writes {
		omitted = append(omitted, shadow.Omission{Path: w.Path, Reason: shadow.InMount})
	}
	for _, c := range changes {
		isMoved := slices.ContainsFunc(writes, func(w shadow.MountedWrite) bool {
			return w.Hash == c.Old.Hash || path.Base(w.Path) == path.Base(c.Path)
		})
		if c.New.Exists() || !isMoved {
			continue
		}
		if err := s.workspace.Changes().Restore(c.Path, c.Old); err != nil {
			return err
		}
		omitted = append(omitted, shadow.Omission{Path: c.Path, Reason: shadow.NotDeleted})
	}
	if omitted == nil {
		return nil
	}
	return s.emit(record.Event{Kind: record.LeftOut, Omitted: omitted})
}
