package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A pipe that closes with nothing in it is what bwrap sees if we are killed before the reaper knows of it.
func TestBubblewrapStartsNothingUnlessItIsReleased(t *testing.T) {
	backend, err := Detect()
	b, isBubblewrap := backend.(*bubblewrap)
	if !isBubblewrap || !b.hasDisableUserns {
		t.Fatalf("want bubblewrap 0.8 or later, got %+v and %v", backend, err)
	}
	spec := Spec{Project: t.TempDir(), Shadow: t.TempDir()}
	args, err := b.args(spec, Command{Argv: []string{"true"}})
	if err != nil {
		t.Fatal(err)
	}
	empty, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer empty.Close()
	cmd := exec.CommandContext(t.Context(), b.path, args...)
	cmd.ExtraFiles = []*os.File{empty, empty}
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), heldArgument) {
		t.Errorf("got %v and %q", err, output)
	}
}
