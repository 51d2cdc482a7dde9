package compare

import (
	"path"
	"testing"
	"time"

	"vouch/runtime/record"
)

// BenchmarkInputs reports how many distinct inputs a second two measured sides agree on.
func BenchmarkInputs(b *testing.B) {
	const duration = 5 * time.Second
	_, all := readTable("speed")
	pairs := [][2]string{{"slug.py", "port/slug.go"}, {"slug.py", "Slug.java"}, {"slug.js", "port/slug.go"}}
	for _, sides := range pairs {
		b.Run(sides[0]+"-"+path.Base(sides[1]), func(b *testing.B) {
			r := newRequest(b, all, sides[0], sides[1])
			r.Duration = duration
			result := must(Compare(b.Context(), r))
			if result.Check.Verdict != record.Passed {
				b.Fatalf("got %+v", result)
			}
			b.ReportMetric(float64(result.Inputs)/duration.Seconds(), "inputs/s")
		})
	}
}
