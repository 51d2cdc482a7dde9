package main

import (
	"os"
	"path/filepath"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func TestPruningKeepsWhatRunsReferTo(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n", "b.txt": "b\n"}, sh("echo A > a.txt"), done, sh("echo B > b.txt"), done, done)
	applied := w.json(3, "run", "change a").ID
	w.json(0, "apply", applied)
	waiting := w.json(3, "run", "change b").ID

	state := filepath.Join(w.State, "vouch")
	orphan := filepath.Join(must(filepath.Glob(filepath.Join(state, "projects/*/objects")))[0], "00", "orphan")
	sandboxtest.Write(t, orphan, "nothing refers to this")
	must(0, os.Remove(filepath.Join(state, "pruned")))
	w.text(0, "run", "change nothing")
	equal(t, sandboxtest.Read(orphan), sandboxtest.Missing)

	w.json(0, "apply", waiting)
	w.json(0, "undo", applied)
	equal(t, []string{w.Read("a.txt"), w.Read("b.txt")}, []string{"a\n", "B\n"})
}
