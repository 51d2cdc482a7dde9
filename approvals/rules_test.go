package approvals

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func TestS3EveryPartMustBeAllowed(t *testing.T) {
	rules := []string{"ls", "go test"}
	for _, script := range []string{"ls -l", "ls | ls 2>&1", "'ls' \"$HOME\"", "go test ./... >/dev/null", "bash -c 'ls; ls'", "ls $(ls)"} {
		if !allows(rules, script) {
			t.Errorf("%q asks", script)
		}
	}
	for _, script := range []string{
		"ls && touch m", "ls $(touch m)", "ls `touch m`", "ls\ntouch m", "ls <(touch m)", "ls > m", "ls >&m", "PATH=. ls", "ls() { touch m; }; ls", "$X", "go build", "lsof",
		"./ls", "sh -c 'ls; touch m'", "ls '", "ls <<E\n$(touch m)\nE", "ls ${x:=1}",
	} {
		if allows(rules, script) {
			t.Errorf("%q does not ask", script)
		}
	}
}

// A plan's tasks ask the gate together. The race detector judges this test too.
func TestRulesAreReadByManyAtOnce(t *testing.T) {
	var tasks sync.WaitGroup
	for range 4 {
		tasks.Go(func() {
			if rule := denies([]string{"rm"}, "'rm' x"); rule != "rm" {
				t.Errorf("denied by %q", rule)
			}
		})
	}
	tasks.Wait()
}

func FuzzRules(f *testing.F) {
	f.Add("ls $(sh -c 'eval \"ls\"') | ls")
	f.Fuzz(func(t *testing.T, script string) {
		// Whatever follows, the first command is not allowed.
		if allows([]string{"ls"}, "touch m\n"+script) || denies([]string{"touch"}, "touch m\n"+script) == "" {
			t.Fatal("it got through")
		}
	})
}

// The merge must also hold where the user's text is a buffer, without the file's byte order mark and line endings.
func TestMergeAgreesWithGit(t *testing.T) {
	random, conflicts := rand.New(rand.NewPCG(1, 1)), 0
	edited := func(lines []string) string {
		lines = slices.Clone(lines)
		for range random.IntN(3) {
			at := random.IntN(len(lines))
			lines = slices.Replace(lines, at, at+random.IntN(2), []string{"x\n", "y\n"}[:random.IntN(3)]...)
		}
		return strings.Join(lines, "")
	}
	saved := func(text string) []byte { return []byte(BOM + strings.ReplaceAll(text, "\n", "\r\n")) }
	const rounds = 100
	for round := range rounds {
		var lines []string
		for range 12 {
			lines = append(lines, strconv.Itoa(random.IntN(8))+"\n")
		}
		base, current, proposed := strings.Join(lines, ""), edited(lines), edited(lines)
		git := exec.Command("git", "merge-file", "-p", "c", "b", "p")
		git.Dir = sandboxtest.Dir(t, map[string]string{"c": current, "b": base, "p": proposed})
		want, conflict := git.Output()
		if conflict != nil {
			conflicts++
		}
		for _, pair := range [][2][]byte{{[]byte(base), []byte(proposed)}, {saved(base), saved(proposed)}} {
			got, err := Merge(t.Context(), pair[0], []byte(current), pair[1])
			if errors.Is(err, ErrConflict) != (conflict != nil) || conflict == nil && string(got) != string(want) {
				t.Fatalf("round %d: got %q, %v; git gives %q, %v", round, got, err, want, conflict)
			}
		}
	}
	if conflicts == 0 || conflicts == rounds {
		t.Errorf("%d conflicts: one outcome is not tested", conflicts)
	}
}
