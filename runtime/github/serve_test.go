package github

import (
	"context"
	"strings"
	"testing"
	"time"
)

func TestRetryWaitsOnlyBetweenTries(t *testing.T) {
	tests := []struct {
		name     string
		failures int
		want     string
	}{
		{"the first try succeeds", 0, "try"},
		{"the second try succeeds", 1, "try 5s try"},
		{"every try fails", maxTriesPerTrigger, "try 5s try 20s try 1m20s try"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var events []string
			tries := 0
			try := func() bool {
				events = append(events, "try")
				tries++
				return tries > test.failures
			}
			wait := func(_ context.Context, delay time.Duration) {
				events = append(events, delay.String())
			}
			retry(t.Context(), try, wait)
			if got := strings.Join(events, " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
