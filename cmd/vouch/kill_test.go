package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

const (
	// killMarker is on the command line of a background process that must not survive a kill.
	killMarker = "299.4711"
	// killFileCount is the number of files, f0, f1 and so on, that each round rewrites.
	killFileCount = 40
)

// contentAfterRound returns what each of those files holds once a round has been applied.
func contentAfterRound(round int) string {
	return strings.Repeat(fmt.Sprintln(round), 5000)
}

// rewriteForRound answers the instruction "round N" with a command that writes contentAfterRound(N) to every file.
func rewriteForRound(r modeltest.Request) modeltest.Step {
	if strings.Contains(r.Last(), "[exit status 0]") {
		return done
	}
	_, rest, _ := strings.Cut(r.Messages[1].Content, "round ")
	round := strings.Fields(rest)[0]
	return sh("setsid sleep " + killMarker + " & for f in f*; do yes " + round + " | head -5000 > $f; done")
}

// A killer runs commands, and kills each at a random moment within the time that it takes when left alone.
type killer struct {
	world
	random     *rand.Rand
	durations  map[string]time.Duration // by subcommand
	kills      int
	statesLeft map[record.State]int // how many kills left the run in each state
}

// runAndKill runs vouch, checks what it leaves behind, and returns the round's run, which is zero if none was stored.
func (k *killer) runAndKill(round int, subcommand, argument string) result {
	cmd := k.Command(subcommand, argument)
	began := time.Now()
	mustSucceed(cmd.Start())
	if duration := k.durations[subcommand]; duration > 0 {
		moment := time.Duration(k.random.Int64N(int64(duration)))
		timer := time.AfterFunc(moment, func() { _ = cmd.Process.Kill() })
		defer timer.Stop()
	}
	_ = cmd.Wait()
	wasKilled := !cmd.ProcessState.Exited()
	if !wasKilled {
		k.durations[subcommand] = time.Since(began)
	}

	sandboxtest.AwaitExit(k.t, killMarker)
	sandboxtest.AwaitExit(k.t, k.Dir)
	k.expectWholeFiles(round, subcommand)
	var latest result
	if runs := k.listRuns(); len(runs) == round {
		latest = runs[0]
	}
	if wasKilled {
		k.kills++
		k.statesLeft[latest.State]++
	}
	return latest
}

// expectWholeFiles demands that each file is as it was before the round or, after an apply, wholly new.
func (k *killer) expectWholeFiles(round int, subcommand string) {
	for i := range killFileCount {
		text := k.Read(fmt.Sprint("f", i))
		isOld := text == contentAfterRound(round-1)
		isApplied := subcommand == "apply" && text == contentAfterRound(round)
		if !isOld && !isApplied {
			k.t.Fatalf("round %d: %s left f%d with %d bytes", round, subcommand, i, len(text))
		}
	}
}

// expectRoundApplied demands that the project has only its own files, each with the round's content.
func (k *killer) expectRoundApplied(round int, project files) {
	for _, entry := range must(os.ReadDir(k.Dir)) {
		name := entry.Name()
		if _, isKnown := project[name]; !isKnown {
			k.t.Fatalf("round %d: %s is a stray", round, name)
		}
		if name != ".vouch.toml" && k.Read(name) != contentAfterRound(round) {
			k.t.Fatalf("round %d: %s is wrong", round, name)
		}
	}
}

// Half of the kills fall in a run and half in an apply. After each, the work is finished without a kill.
func TestSlowNoWorkIsLostToKillsAt200Moments(t *testing.T) {
	project := files{".vouch.toml": passingCheck}
	for i := range killFileCount {
		project[fmt.Sprint("f", i)] = contentAfterRound(0)
	}
	w := newWorld(t, project)
	w.Model.Otherwise(rewriteForRound)
	k := &killer{
		world:      w,
		random:     rand.New(rand.NewPCG(1, 2)),
		durations:  map[string]time.Duration{},
		statesLeft: map[record.State]int{},
	}

	for round := 1; k.kills < 200; round++ {
		task := fmt.Sprint("round ", round)
		r := k.runAndKill(round, "run", task)
		if r.ID == "" {
			r = w.vouchJSON(wantOK, "run", task)
		} else if r.State != record.Proposed {
			r = w.vouchJSON(wantOK, "resume", r.ID)
		}
		if k.runAndKill(round, "apply", r.ID).State != record.Applied {
			w.vouchJSON(wantOK, "apply", r.ID)
		}
		k.expectRoundApplied(round, project)
	}
	t.Log("the kills left runs in these states: ", k.statesLeft)
	if k.statesLeft[record.Interrupted] == 0 || k.statesLeft[record.Applying] == 0 {
		t.Error("the kills missed a state")
	}
}
