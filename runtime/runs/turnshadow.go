package runs

// This file manages the shadow that the model's tools work in during one turn.
//
// The slow work is done in the background while the model thinks: the shadow is set up during the first model call,
// and a checkpoint is saved after each tool call that can change files. The next tool call waits for that work.
// If the shadow is damaged from outside, as by emptying vouch's cache, it is rebuilt from the last checkpoint.

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A turnShadow is the shadow that a turn works in, with its tools and its checkpoints.
type turnShadow struct {
	*Run
	stage   string
	began   time.Time
	set     tools.Set
	changed atomic.Bool     // a checkpoint has had changes since the turn last asked
	streams []*outputStream // one for each session

	// The fields below may be used only after background.Wait, or by the background work itself.
	background sync.WaitGroup
	workspace  *workspace.Workspace
	saved      shadow.Snapshot   // the last checkpoint
	omitted    []shadow.Omission // what that leaves out
	saveFailed bool              // the shadow may hold more than the last checkpoint
	callLost   bool              // the save failed because of damage, so the last call's effects are gone
	err        error             // why the shadow cannot be used
}

// setUp opens a shadow of the base with changes made, and journals that as the first checkpoint.
func (s *turnShadow) setUp(ctx context.Context, changes []shadow.Change) error {
	if err := s.CompleteBase(ctx); err != nil {
		return err
	}
	s.saved = s.Base.With(changes...)
	s.set.Gate = s.Gate()
	s.set.Mask = s.Mask
	s.set.Unmask = func(text, file string) (string, error) { return s.unmask(text, file, s.workspace.Changes().Last()) }
	s.set.Refused = func(o shadow.Omission) {
		// If the journal cannot be written, the call's result reports it.
		_ = s.emit(record.Event{Kind: record.LeftOut, Omitted: []shadow.Omission{o}})
	}
	if err := s.open(ctx); err != nil {
		return err
	}
	return s.emit(record.Event{Kind: record.Checkpoint, Stage: s.stage, Changes: changes, Whole: true})
}

// open gives the tools a shadow of the last checkpoint.
func (s *turnShadow) open(ctx context.Context) (err error) {
	if s.workspace, err = s.host.Open(ctx, s.saved); err != nil {
		return err
	}
	s.set.Workspace = s.workspace
	// The first scan would otherwise have to ask git for its rules, while the model's next call waits.
	s.host.Project.ReadExcludes(ctx)
	var sessions *workspace.Sessions
	s.set.NewSession = func(name string) *shell.Session {
		if sessions == nil {
			var err error
			if sessions, err = s.workspace.Sessions(ctx, sessionsDir(s.ID), s.Base); err != nil {
				s.Warn(err.Error()) // commands still run, without git
			}
			s.set.GitPrelude = sessions.GitPrelude
		}
		session := sessions.New(name)
		stream := s.newOutputStream()
		s.streams = append(s.streams, stream)
		session.Stream = stream.write
		return session
	}
	return nil
}

func sessionsDir(id string) string { return filepath.Join(Dir(id), "sessions") }

func (s *turnShadow) close() {
	s.set.Reset()
	if s.workspace != nil {
		s.workspace.Release()
		s.workspace = nil
	}
}

// isDamaged reports whether the shadow has lost files that no command of the model's has removed.
func (s *turnShadow) isDamaged() bool {
	if s.callLost || !s.workspace.Changes().IsIntact() {
		return true
	}
	// After a failed save, or while a command runs, a missing file may be the model's own doing.
	return !s.saveFailed && !s.set.IsRunning() && s.workspace.Changes().HasLostFiles()
}

// rebuild replaces a damaged shadow by a new one of the last checkpoint.
func (s *turnShadow) rebuild(ctx context.Context) error {
	s.Warn("files of the run's copy were removed from vouch's cache: it is laid out again from the last checkpoint")
	s.close()
	s.omitted = nil // so that no later scan withdraws them: the run has lost them for good
	s.saveFailed = false
	s.callLost = false
	return s.open(ctx)
}

// save writes a checkpoint of what has changed since the last.
func (s *turnShadow) save(ctx context.Context) error {
	now := s.workspace.Changes().Last()
	if s.set.HasSessions() {
		var err error
		now, err = s.scan(ctx)
		s.saveFailed = err != nil
		s.callLost = errors.Is(err, shadow.ErrDamaged)
		if err != nil {
			return err
		}
	}
	changes := s.saved.Diff(now)
	if err := s.emit(record.Event{Kind: record.Checkpoint, Stage: s.stage, Changes: changes}); err != nil {
		s.saveFailed = true
		return err
	}
	s.saved = now
	if changes != nil {
		s.changed.Store(true)
	}
	return nil
}

// scan reads what commands have done to the shadow, and journals what it has to leave out.
func (s *turnShadow) scan(ctx context.Context) (shadow.Snapshot, error) {
	now, omitted, err := s.workspace.Changes().Scan(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(omitted, s.omitted) {
		if err := s.emit(record.Event{Kind: record.LeftOut, Omitted: omitted, Withdrawn: s.omitted}); err != nil {
			return nil, err
		}
		s.omitted = omitted
	}
	changes := s.saved.Diff(now)
	if shadow.Deletes(changes) {
		if err := s.followWritesToMounts(changes); err != nil {
			return nil, err
		}
	}
	if s.set.IsRunning() {
		return s.workspace.Changes().Last(), nil
	}
	// A command may have written the placeholder of a secret. The checks report one that stands for nothing.
	for _, c := range changes {
		if content, _ := s.unmasked(c, s.saved); content != nil {
			if err := s.workspace.Changes().Write(ctx, c.Path, content); err != nil {
				return nil, err
			}
		}
	}
	return s.workspace.Changes().Last(), nil
}

// finish ends the turn's commands, and returns the changes that the turn has made.
func (s *turnShadow) finish(ctx context.Context) ([]shadow.Change, error) {
	s.background.Wait()
	if s.err != nil {
		return nil, s.err
	}
	// Without commands, nothing can have happened since the last checkpoint.
	mayHaveChanged := s.set.HasSessions() || s.saveFailed
	var err error
	if mayHaveChanged && !s.isDamaged() {
		err = s.followWritesToMounts(nil)
		s.set.Close()
		err = cmp.Or(err, s.save(ctx))
	}
	if s.callLost {
		lost := shadow.Omission{Path: "what the last command changed", Reason: shadow.Lost}
		err = s.emit(record.Event{Kind: record.LeftOut, Omitted: []shadow.Omission{lost}})
	}
	if err != nil {
		return nil, err
	}
	return s.Base.Diff(s.saved), nil
}

// A checkpointedTool waits until the shadow is ready, and has it saved after each call that can change it.
type checkpointedTool struct {
	turn.Tool
	shadow *turnShadow
}

// A toolCall is a call whose arguments have been checked, and that is ready to run.
type toolCall = func(context.Context) (string, error)

// Prepare implements turn.Tool.
func (t checkpointedTool) Prepare(call record.Call) (toolCall, error) {
	t.shadow.background.Wait()
	if t.shadow.err != nil {
		return nil, t.shadow.err
	}
	run, err := t.Tool.Prepare(call)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (string, error) { return t.shadow.runCall(ctx, call, run) }, nil
}

const lostCallMessage = "your copy of the project was damaged from outside. " +
	"It is back as it was after your last saved call, and your shells have been started anew. " +
	"Look whether your last change is there, and repeat this call"

// runCall runs a call in an intact shadow. If damage has cost the effects of a call, the model is told.
func (s *turnShadow) runCall(ctx context.Context, call record.Call, run toolCall) (string, error) {
	if s.callLost {
		return "", s.rebuildAndReport(ctx)
	}
	if s.isDamaged() {
		if err := s.rebuild(ctx); err != nil {
			return "", err
		}
	}
	result, err := run(ctx)
	for _, stream := range s.streams {
		stream.flush()
	}
	if !s.workspace.Changes().IsIntact() && ctx.Err() == nil {
		return "", s.rebuildAndReport(ctx)
	}
	if !tools.IsReadOnly(call) {
		s.saveInBackground(context.WithoutCancel(ctx))
	}
	return result, err
}

// rebuildAndReport rebuilds the shadow, and returns the error that tells the model of its lost call.
func (s *turnShadow) rebuildAndReport(ctx context.Context) error {
	if err := s.rebuild(ctx); err != nil {
		return err
	}
	return turn.Mistakef(lostCallMessage)
}

// saveInBackground saves the effects of a call while the model thinks.
func (s *turnShadow) saveInBackground(ctx context.Context) {
	// What the commands have removed is best noted at once. For a large project the model does not wait for that.
	mustSettle := s.set.HasSessions() && !s.set.IsRunning()
	if mustSettle && !s.workspace.Changes().IsLarge() {
		s.workspace.Changes().RecordDeletions()
		mustSettle = false
	}
	s.background.Go(func() {
		err := bug.Catch(func() error {
			if mustSettle {
				s.workspace.Changes().RecordDeletions()
			}
			return s.save(ctx)
		})
		// A command that is still running can make a scan fail. Only the last scan, in finish, has to succeed.
		if _, isBug := errors.AsType[*bug.Error](err); isBug {
			s.err = err
		}
	})
}
