package python

import (
	"os"
	"testing"

	"vouch/runtime/lang"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	lang.Register(Language)
	os.Exit(sandboxtest.WithCache(m))
}

// texts holds the text of a project's files.
type texts = map[string]string

func expectEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %#v\nwant %#v", got, want)
	}
}
