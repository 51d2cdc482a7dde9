package approvals

import (
	"sync"
	"testing"
)

func TestEveryCommandOfAScriptMustBeAllowed(t *testing.T) {
	rules := []string{"ls", "go test"}
	allowed := []string{
		"ls -l",
		"ls | ls 2>&1",
		"ls 2>&-",
		"'ls' \"$HOME\"",
		"go test ./... >/dev/null",
		"bash -c 'ls; ls'",
		"ls $(ls)",
	}
	for _, script := range allowed {
		if !allows(rules, script) {
			t.Errorf("%q asks", script)
		}
	}
	notAllowed := []string{
		"ls && touch m",
		"ls $(touch m)",
		"ls `touch m`",
		"ls\ntouch m",
		"ls <(touch m)",
		"ls > m",
		"ls >&m",
		"ls >&,",
		"ls >&*",
		"bash eval ls", // runs a file named eval
		"PATH=. ls",
		"ls() { touch m; }; ls",
		"$X",
		"go build",
		"lsof",
		"./ls",
		"sh -c 'ls; touch m'",
		"ls '",
		"ls <<E\n$(touch m)\nE",
		"ls ${x:=1}",
	}
	for _, script := range notAllowed {
		if allows(rules, script) {
			t.Errorf("%q does not ask", script)
		}
	}
}

// The tasks of a plan use the gate concurrently. This test is mostly for the race detector.
func TestRulesAreReadByManyAtOnce(t *testing.T) {
	var tasks sync.WaitGroup
	for range 4 {
		tasks.Go(func() {
			if rule := denyingRule([]string{"rm"}, "'rm' x"); rule != "rm" {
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
		script = "touch m\n" + script
		if allows([]string{"ls"}, script) || denyingRule([]string{"touch"}, script) == "" {
			t.Fatal("it got through")
		}
	})
}
