package runs

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"vouch/runtime/check"
	"vouch/runtime/record"
	"vouch/runtime/tools"
	"vouch/runtime/turn"
	"vouch/shell"
	"vouch/shell/bug"
	"vouch/shell/shadow"
)

// A desk is the shadow that a turn works in. It is laid, and saved after each call, while the model thinks.
type desk struct {
	*Run
	stage   string
	began   time.Time
	set     tools.Set
	changed atomic.Bool
	streams []*outputStream // of its sessions

	busy     sync.WaitGroup // what follows may be used only once this is done
	site     *check.Site
	saved    shadow.Snapshot   // the last checkpoint
	omitted  []shadow.Omission // what that leaves out
	isBehind bool              // the last scan has failed
	isLost   bool              // for damage, which has taken the last call's effects with it
	err      error             // why the desk cannot be used
}

// lay opens a shadow of the base with changes made.
func (d *desk) lay(ctx context.Context, changes []shadow.Change) error {
	if err := d.Complete(ctx); err != nil {
		return err
	}
	d.saved = d.Base.With(changes...)
	d.set.Gate = d.Gate()
	d.set.Mask = d.Mask
	d.set.Unmask = func(text, file string) (string, error) { return d.unmask(text, file, d.site.Last()) }
	d.set.Refused = func(o shadow.Omission) {
		// If the journal cannot be written, the call's result reports it.
		_ = d.emit(record.Event{Kind: record.LeftOut, Omitted: []shadow.Omission{o}})
	}
	if err := d.open(ctx); err != nil {
		return err
	}
	return d.emit(record.Event{Kind: record.Checkpoint, Stage: d.stage, Changes: changes, Whole: true})
}

// open gives the tools a shadow of the last checkpoint.
func (d *desk) open(ctx context.Context) (err error) {
	if d.site, err = d.runner.Open(ctx, d.saved); err != nil {
		return err
	}
	d.set.Shadow = d.site.Shadow
	// The first scan would otherwise have to ask git for its rules, while the model's next call waits.
	d.site.Project.ReadExcludes(ctx)
	var sessions *check.Sessions
	d.set.NewSession = func(name string) *shell.Session {
		if sessions == nil {
			var err error
			if sessions, err = d.site.Sessions(ctx, sessionsDir(d.ID), d.Base); err != nil {
				d.Warn(err.Error()) // commands still run, without git
			}
			d.set.GitPrelude = sessions.GitPrelude
		}
		session := sessions.New(name)
		stream := d.newOutputStream()
		d.streams = append(d.streams, stream)
		session.Stream = stream.write
		return session
	}
	return nil
}

func sessionsDir(id string) string { return filepath.Join(Dir(id), "sessions") }

func (d *desk) close() {
	d.set.Reset()
	if d.site != nil {
		d.site.Release()
		d.site = nil
	}
}

// isDamaged reports whether the shadow has lost files that no command of the model's has removed.
func (d *desk) isDamaged() bool {
	if d.isLost || !d.site.IsIntact() {
		return true
	}
	return !d.isBehind && !d.set.IsRunning() && d.site.HasLostFiles()
}

// repair lays the last checkpoint out again.
func (d *desk) repair(ctx context.Context) error {
	d.Warn("files of the run's copy were removed from vouch's cache: it is laid out again from the last checkpoint")
	d.close()
	d.omitted = nil // they stay named, as the run has lost them
	d.isBehind = false
	d.isLost = false
	return d.open(ctx)
}

// save writes a checkpoint of what has changed since the last.
func (d *desk) save(ctx context.Context) error {
	now := d.site.Last()
	if d.set.HasSessions() {
		var err error
		now, err = d.scan(ctx)
		d.isBehind = err != nil
		d.isLost = errors.Is(err, shadow.ErrDamaged)
		if err != nil {
			return err
		}
	}
	changes := d.saved.Diff(now)
	if err := d.emit(record.Event{Kind: record.Checkpoint, Stage: d.stage, Changes: changes}); err != nil {
		d.isBehind = true
		return err
	}
	d.saved = now
	if changes != nil {
		d.changed.Store(true)
	}
	return nil
}

// scan reads what commands have done to the shadow, and journals what it has to leave out.
func (d *desk) scan(ctx context.Context) (shadow.Snapshot, error) {
	now, omitted, err := d.site.Scan(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(omitted, d.omitted) {
		if err := d.emit(record.Event{Kind: record.LeftOut, Omitted: omitted, Withdrawn: d.omitted}); err != nil {
			return nil, err
		}
		d.omitted = omitted
	}
	changes := d.saved.Diff(now)
	if shadow.Deletes(changes) {
		if err := d.followWritesToMounts(changes); err != nil {
			return nil, err
		}
	}
	if d.set.IsRunning() {
		return d.site.Last(), nil
	}
	// A command may have written a placeholder. The checks report one that stands for nothing.
	for _, c := range changes {
		if content, _ := d.unmasked(c, d.saved); content != nil {
			if err := d.site.Write(ctx, c.Path, content); err != nil {
				return nil, err
			}
		}
	}
	return d.site.Last(), nil
}

// finish ends the turn's commands, and returns the changes that the turn has made.
func (d *desk) finish(ctx context.Context) ([]shadow.Change, error) {
	d.busy.Wait()
	if d.err != nil {
		return nil, d.err
	}
	// Without commands, nothing can have happened since the last checkpoint.
	var err error
	if (d.set.HasSessions() || d.isBehind) && !d.isDamaged() {
		err = d.followWritesToMounts(nil)
		d.set.Close()
		err = cmp.Or(err, d.save(ctx))
	}
	if d.isLost {
		lost := shadow.Omission{Path: "what the last command changed", Reason: shadow.Lost}
		err = d.emit(record.Event{Kind: record.LeftOut, Omitted: []shadow.Omission{lost}})
	}
	if err != nil {
		return nil, err
	}
	return d.Base.Diff(d.saved), nil
}

// onDesk is a tool that waits for the desk, and has it saved after each call that can change it.
type onDesk struct {
	turn.Tool
	desk *desk
}

const lostCall = "your copy of the project was damaged from outside. It is back as it was after your last saved call, " +
	"and your shells have been started anew. Look whether your last change is there, and repeat this call"

func (t onDesk) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	d := t.desk
	d.busy.Wait()
	if d.err != nil {
		return nil, d.err
	}
	run, err := t.Tool.Prepare(call)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (string, error) {
		if d.isDamaged() {
			isLost := d.isLost
			if err := d.repair(ctx); err != nil {
				return "", err
			}
			if isLost {
				return "", turn.Mistakef(lostCall)
			}
		}
		result, err := run(ctx)
		for _, stream := range d.streams {
			stream.flush()
		}
		if !d.site.IsIntact() && ctx.Err() == nil {
			return "", cmp.Or(d.repair(ctx), turn.Mistakef(lostCall))
		}
		if !tools.OnlyLooks(call) {
			d.saveInBackground(context.WithoutCancel(ctx))
		}
		return result, err
	}, nil
}

// saveInBackground saves the effects of a call while the model thinks.
func (d *desk) saveInBackground(ctx context.Context) {
	// What the commands have removed is best noted at once. For a large project the model does not wait for that.
	mustSettle := d.set.HasSessions() && !d.set.IsRunning()
	if mustSettle && !d.site.IsLarge() {
		d.site.Settle()
		mustSettle = false
	}
	d.busy.Go(func() {
		err := bug.Catch(func() error {
			if mustSettle {
				d.site.Settle()
			}
			return d.save(ctx)
		})
		// A command that is still running can upset a scan. The last one, after it has been stopped, counts.
		if _, isBug := errors.AsType[*bug.Error](err); isBug {
			d.err = err
		}
	})
}
