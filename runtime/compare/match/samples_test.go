package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

// A draw returns a random result, as JSON.
type draw func(*rand.Rand) string

func tallyOf(random *rand.Rand, d draw) (gen.Input, Tally) {
	const runs = 600
	in := gen.Sequence(gen.Call{Callable: &protocol.Callable{Role: protocol.Function, HasResult: true}})
	var observations []protocol.Observation
	for range runs {
		observations = append(observations, gives(d(random)))
	}
	return in, TallyOf(in, observations)
}

func listOf(numbers []int) string {
	return strings.ReplaceAll(fmt.Sprint(numbers), " ", ",")
}

func TestRandomResultsAreComparedByTheirTraits(t *testing.T) {
	die := func(r *rand.Rand) string { return fmt.Sprint(1 + r.IntN(6)) }
	code := func(r *rand.Rand) string { return fmt.Sprintf(`"%06d"`, r.IntN(1e6)) }
	sample := func(r *rand.Rand) string { return listOf(r.Perm(40)[:8]) }
	twice := func(r *rand.Rand) string { return fmt.Sprintf(`{"code": %s, "mail_text": %[1]s}`, code(r)) }
	for _, row := range []struct {
		name         string
		right, wrong draw
		want         string
	}{
		{"a range that is one short", die, func(r *rand.Rand) string { return fmt.Sprint(1 + r.IntN(5)) }, "is 6 in"},
		{
			"a code without its zeros", code,
			func(r *rand.Rand) string { return fmt.Sprintf(`"%d"`, r.IntN(1e6)) }, "word 1",
		},
		{
			"a sample with replacement", sample,
			func(r *rand.Rand) string { return listOf(append(r.Perm(40)[:4], r.Perm(40)[:4]...)) }, "a value twice",
		},
		{
			"a code that is drawn again", twice,
			func(r *rand.Rand) string { return fmt.Sprintf(`{"code": %s, "mail_text": %s}`, code(r), code(r)) },
			"the same as",
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			in, original := tallyOf(random, row.right)
			_, same := tallyOf(random, row.right)
			_, wrong := tallyOf(random, row.wrong)
			if d := NewMatcher(nil).CompareTallies(in, original, same).Difference; d != nil {
				t.Errorf("two draws of one side differ: %s", d.Text)
			}
			d := NewMatcher(nil).CompareTallies(in, original, wrong).Difference
			if !original.HasFormOf(wrong) || d == nil || !strings.Contains(d.Text, row.want) {
				t.Errorf("want %q, got %+v", row.want, d)
			}
		})
	}
}

func TestRandomResultsOfAnotherFormAreNotCompared(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	_, pair := tallyOf(random, func(r *rand.Rand) string { return listOf(r.Perm(2)) })
	_, record := tallyOf(random, func(r *rand.Rand) string { return fmt.Sprintf(`{"x": %d, "y": 1}`, r.IntN(2)) })
	if pair.HasFormOf(record) {
		t.Error("a pair has the form of a record")
	}
}

func TestOneCrashAmongRandomResultsIsADifference(t *testing.T) {
	in, original := tallyOf(rand.New(rand.NewPCG(1, 2)), func(*rand.Rand) string { return "1" })
	runs := append(slices.Repeat([]protocol.Observation{gives("1")}, original.runs-1), fails(protocol.Unexpected))
	if d := NewMatcher(nil).CompareTallies(in, original, TallyOf(in, runs)).Difference; d == nil {
		t.Error("the sides agree")
	}
}

func TestRandomFilesAreComparedByValueAndStatusesExactly(t *testing.T) {
	tally := func(text string, status int) Tally {
		o := exits(status, "")
		o.Effects = append(o.Effects, protocol.Effect{Kind: protocol.File, Name: "a.json", Data: []byte(text)})
		return TallyOf(gen.Program(""), slices.Repeat([]protocol.Observation{o}, MinRuns))
	}
	differs := func(other Tally) bool {
		return NewMatcher(nil).CompareTallies(gen.Program(""), tally(`{"a-b": 3}`, 1), other).Difference != nil
	}
	if differs(tally(`{"a-b":3}`, 1)) || !differs(tally(`{"a-b": 3}`, 3)) || !differs(tally(`{"ab": 3}`, 1)) {
		t.Error("only the status and the key should count")
	}
}
