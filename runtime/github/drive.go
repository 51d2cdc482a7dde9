package github

import (
	"context"
	"errors"
	"sync"
	"time"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// statusInterval is how often the status comment is updated during a run. GitHub limits how fast content is made.
const statusInterval = 20 * time.Second

// An engineCall starts or continues a run, and returns when the run ends or has to wait.
type engineCall func(*runs.Engine) (record.Run, error)

// drive checks out the thread's commit and makes a call of the engine, while the status comment shows the progress.
//
// The trigger, which may be nil, is marked as handled at the run's first event. From then on the run's journal has
// what was asked for, so after a kill the run is resumed and the trigger is not acted on again.
func (t *thread) drive(ctx context.Context, trig *trigger, call engineCall) error {
	if err := t.postStatus(ctx, "Working."); err != nil {
		return err
	}
	if err := t.clone.checkOut(ctx, t.Head); err != nil {
		return err
	}
	var firstEvent sync.Once
	var saveErr error
	observe := func(run record.Run, _ record.Event) {
		firstEvent.Do(func() { saveErr = t.adoptRun(run.ID, trig) })
	}
	stopProgress := t.showProgress(ctx)
	run, err := call(&runs.Engine{Recipes: t.manager.Recipes, Observe: observe})
	stopProgress()
	if run.State == record.Errored {
		err = nil // advance reports it in the status
	}
	return errors.Join(err, saveErr, context.Cause(ctx))
}

// adoptRun saves that a run is now working for the thread, because of trig.
func (t *thread) adoptRun(id string, trig *trigger) error {
	return t.update(func() {
		t.Run = id
		t.Outcome = ""
		t.Asked = question{}
		t.addHandled(trig)
	})
}

// showProgress updates the status comment at intervals. The function that it returns stops that, and waits for any
// update that is under way.
func (t *thread) showProgress(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var updater sync.WaitGroup
	updater.Go(func() {
		ticks := time.Tick(statusInterval)
		for {
			select {
			case <-stopped:
				return
			case <-ticks:
				// Errors are ignored: the next tick, or the end of the run, updates the status again.
				run, _ := runs.Load(t.runID())
				_ = t.postStatus(ctx, progressStatus(run))
			}
		}
	})
	return func() {
		close(stopped)
		updater.Wait()
	}
}
