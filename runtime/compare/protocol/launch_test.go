package protocol_test

// The real drivers are held to the protocol by langtest.Conformance. These
// drivers are shell scripts that misbehave in ways that a real one should not.

import (
	"errors"
	"os"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang/langtest"
	"vouch/shell/bug"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.WithCache(m))
}

// runScript gives one call to a driver that runs script once it has read the request.
func runScript(t *testing.T, script string) ([]protocol.Observation, error) {
	const start = `echo '{"api": {"callables": [{"role": "function", "name": "f"}]}}' >&4; read -r request <&3; `
	launch := protocol.Launch{Argv: []string{"sh", "-c", start + script}}
	executor, err := protocol.Start(t.Context(), langtest.Workspace(t, nil), launch)
	if err != nil {
		t.Fatal(err)
	}
	defer executor.Close()
	in := protocol.Input{Calls: []protocol.Call{{Callable: executor.API().Callables[0]}}}
	return executor.Run(t.Context(), []protocol.Input{in}, protocol.Options{Timeout: time.Minute})
}

func TestReplyThatBreaksTheProtocolIsOurBug(t *testing.T) {
	for name, reply := range map[string]string{
		"no JSON":                  `oops`,
		"a bug of its own":         `{"bug": "out of order"}`,
		"no outcome":               `{"observation": {}}`,
		"more outcomes than calls": `{"observation": {"outcomes": [{}, {}]}}`,
		"an unknown kind of error": `{"observation": {"outcomes": [{"error": {"kind": "odd"}}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := runScript(t, "echo '"+reply+"' >&4; read -r more <&3"); !errors.As(err, new(*bug.Error)) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOnlyTheStatusTellsACrashFromAnExit(t *testing.T) {
	exited, err := runScript(t, `echo printed; echo 'fatal error: out of memory' >&2; exit 2`)
	if err != nil || exited[0].Fault != nil || !exited[0].Outcomes[0].FailedWith(protocol.Exited) {
		t.Fatalf("got %+v, %v", exited, err)
	}
	if printed := exited[0].Stdout(); printed != "printed\n" {
		t.Errorf("it printed %q", printed)
	}
	crashed, err := runScript(t, `echo 'all is well' >&2; kill -ABRT $$`)
	want := protocol.Fault{Kind: protocol.Crashed, Message: "it crashes: all is well"}
	if err != nil || crashed[0].Fault == nil || *crashed[0].Fault != want {
		t.Errorf("got %+v, %v", crashed[0].Fault, err)
	}
}

func TestDeathInTheMiddleOfAReplyIsACrash(t *testing.T) {
	observations, err := runScript(t, `printf '{"observation": {"outc' >&4; kill -KILL $$`)
	if err != nil || observations[0].Fault == nil || observations[0].Fault.Kind != protocol.Crashed {
		t.Errorf("got %+v, %v", observations, err)
	}
}

func TestProcessThatWeKillHasNoStatus(t *testing.T) {
	observations, err := runScript(t, `yes | tr -d '\n' >&4`)
	if err != nil || observations[0].Fault == nil || observations[0].Status != 0 {
		t.Errorf("got %+v, %v", observations, err)
	}
}
