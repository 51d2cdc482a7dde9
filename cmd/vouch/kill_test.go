package main

import (
	"encoding/json"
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

// Half of the kills fall in a run and half in an apply, spread over the time that each takes when it is left alone.
func TestSlowKilledAt200Moments(t *testing.T) {
	const marker, count = "299.4711", 40
	project := files{".vouch.toml": passingCheck}
	content := func(round int) string { return strings.Repeat(fmt.Sprintln(round), 5000) }
	for i := range count {
		project[fmt.Sprint("f", i)] = content(0)
	}
	w := newWorld(t, project)
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if strings.Contains(r.Last(), "[exit status 0]") {
			return done
		}
		_, round, _ := strings.Cut(r.Messages[1].Content, "round ")
		return sh("setsid sleep " + marker + " & for f in f*; do yes " + strings.Fields(round)[0] + " | head -5000 > $f; done")
	})
	random, left := rand.New(rand.NewPCG(1, 2)), map[record.State]int{}
	spans := map[string]time.Duration{}
	killed := func(round int, args ...string) (latest result) {
		cmd, began := w.Command(args...), time.Now()
		mustSucceed(cmd.Start())
		if span := spans[args[0]]; span > 0 {
			defer time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = cmd.Process.Kill() }).Stop()
		}
		// One that ends first shows how long it takes.
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			spans[args[0]] = time.Since(began)
		}
		sandboxtest.Gone(t, marker)
		sandboxtest.Gone(t, w.Dir)
		for i := range count {
			if text := w.Read(fmt.Sprint("f", i)); text != content(round-1) && (text != content(round) || args[0] == "run") {
				t.Fatalf("round %d: %s left f%d with %d bytes", round, args[0], i, len(text))
			}
		}
		var list struct{ Runs []result }
		if mustSucceed(json.Unmarshal([]byte(w.vouch(wantOK, "list", "--json")), &list)); len(list.Runs) == round {
			latest = list.Runs[0]
		}
		if !cmd.ProcessState.Exited() {
			left[latest.State]++
		}
		return latest
	}
	kills := func() (n int) {
		for _, more := range left {
			n += more
		}
		return n
	}
	for round := 1; kills() < 200; round++ {
		task := fmt.Sprint("round ", round)
		r := killed(round, "run", task)
		if r.ID == "" {
			r = w.vouchJSON(wantOK, "run", task)
		} else if r.State != record.Proposed {
			r = w.vouchJSON(wantOK, "resume", r.ID)
		}
		if killed(round, "apply", r.ID).State != record.Applied {
			w.vouchJSON(wantOK, "apply", r.ID)
		}
		for _, entry := range must(os.ReadDir(w.Dir)) {
			if name := entry.Name(); name != ".vouch.toml" && w.Read(name) != content(round) || project[name] == "" {
				t.Fatalf("round %d: %s is wrong, or a stray", round, name)
			}
		}
	}
	if t.Log("the kills left runs in these states: ", left); left[record.Interrupted] == 0 || left[record.Applying] == 0 {
		t.Error("the kills missed a state")
	}
}
