package approvals

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

// randomlyEdited returns the text of lines after up to two small edits.
func randomlyEdited(random *rand.Rand, lines []string) string {
	lines = slices.Clone(lines)
	for range random.IntN(3) {
		start := random.IntN(len(lines))
		end := start + random.IntN(2)
		inserted := []string{"x\n", "y\n"}[:random.IntN(3)]
		lines = slices.Replace(lines, start, end, inserted...)
	}
	return strings.Join(lines, "")
}

func withBOMAndCRLF(text string) string {
	return BOM + strings.ReplaceAll(text, "\n", "\r\n")
}

func TestMergeAgreesWithGit(t *testing.T) {
	const rounds = 100
	random := rand.New(rand.NewPCG(1, 1))
	conflicts := 0
	for round := range rounds {
		var lines []string
		for range 12 {
			lines = append(lines, strconv.Itoa(random.IntN(8))+"\n")
		}
		base := strings.Join(lines, "")
		current := randomlyEdited(random, lines)
		proposed := randomlyEdited(random, lines)

		git := exec.Command("git", "merge-file", "-p", "c", "b", "p")
		git.Dir = sandboxtest.Dir(t, map[string]string{"c": current, "b": base, "p": proposed})
		want, gitErr := git.Output()
		isConflict := gitErr != nil
		if isConflict {
			conflicts++
		}
		check := func(base, proposed string) {
			got, err := Merge(t.Context(), []byte(base), []byte(current), []byte(proposed))
			if errors.Is(err, ErrConflict) != isConflict || !isConflict && string(got) != string(want) {
				t.Fatalf("round %d: got %q, %v; git gives %q, %v", round, got, err, want, gitErr)
			}
		}
		check(base, proposed)
		// The user's text may be a buffer, which lacks the file's byte order mark and line endings.
		check(withBOMAndCRLF(base), withBOMAndCRLF(proposed))
	}
	if conflicts == 0 || conflicts == rounds {
		t.Errorf("%d conflicts: one outcome is not tested", conflicts)
	}
}
