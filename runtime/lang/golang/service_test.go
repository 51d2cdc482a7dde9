package golang

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestSlowServicesRunOnRealFrameworks(t *testing.T) {
	project := readArchive(t, "services")
	dir := sandboxtest.Dir(t, project)
	sandboxtest.Run(t, dir, "go", "mod", "tidy") // fills the module cache
	project[manifest] = sandboxtest.Read(dir, manifest)
	project["go.sum"] = sandboxtest.Read(dir, "go.sum")
	startService := func(t *testing.T, file string, isMeasured bool) testSide {
		side := lang.Side{File: file, Mode: lang.Serve, IsMeasured: isMeasured, HasMutants: isMeasured}
		executor, err := start(t.Context(), langtest.Workspace(t, project), side)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(executor.Close)
		return testSide{TB: t, executor: executor}
	}
	t.Run("Gin", func(t *testing.T) {
		checkGinService(startService(t, "gin/main.go", true))
	})
	t.Run("a Server with flags and timeouts", func(t *testing.T) {
		checkPlainService(startService(t, "plain/main.go", true))
	})
	t.Run("a service that is not measured", func(t *testing.T) {
		s := startService(t, "plain/main.go", false)
		s.expectPort(9000)
		s.expectResponse(langtest.Request("POST", "/panic", ""), "405 Method Not Allowed\n")
	})
}

// expectPort starts the service with some arguments, and demands the port on which it is found.
func (s testSide) expectPort(want int, argv ...string) protocol.Observation {
	s.Helper()
	o := s.observe(langtest.Start(argv...), protocol.NoDetail)
	if o.Listener == nil || o.Listener.Port != want {
		s.Fatalf("want the port %d, got %+v and %+v", want, o, o.Fault)
	}
	return o
}

func (s testSide) expectResponse(in protocol.Input, want string) protocol.Observation {
	s.Helper()
	o := s.observe(in, protocol.NoDetail)
	equal(s, langtest.Response(o), want)
	return o
}

func checkGinService(s testSide) {
	equal(s, fmt.Sprint(s.expectPort(18080).Signal.Uses), "[]")
	s.expectResponse(langtest.Request("POST", "/items", `{}`), "400 no name")
	s.expectResponse(langtest.Request("POST", "/items", `{"name": "pen"}`), `201 {"id":1}`)
	s.expectResponse(langtest.Request("GET", "/panic", ""), "500 ")
	show := langtest.Request("GET", "/items/1", "")
	o := s.expectResponse(show, "200 pen")
	equal(s, fmt.Sprint(o.Signal.Uses), "[]")
	var files []string
	for site := range o.Signal.Taken() {
		files = append(files, s.executor.API().Sites[site].File)
	}
	slices.Sort(files)
	equal(s, commaList(slices.Compact(files)), "gin/handlers.go, store/store.go")
	s.expectResponse(s.withMutant(show, "`<` to `<=`"), "404 none")
	s.expectPort(18080)
	s.expectResponse(show, "404 none")
}

func checkPlainService(s testSide) {
	s.expectPort(9000)
	o := s.expectPort(18080, "-metrics", "127.0.0.1:9100", "-addr", ":18080")
	equal(s, fmt.Sprint(o.Signal.Uses), "[]")
	// The driver's clock is far behind the real one, and then far ahead.
	for _, year := range []int{2001, 2101} {
		relay := langtest.Request("GET", "/relay", "")
		relay.World.Now = time.Date(year, time.June, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
		equal(s, fmt.Sprint(s.expectResponse(relay, "200 {}").Signal.Uses), "[]")
	}
	s.expectResponse(langtest.Request("GET", "/deadline", ""), "200 in time")
	o = s.observe(langtest.Request("GET", "/panic", ""), protocol.NoDetail)
	if o.Fault != nil || len(o.Response()) > 0 {
		s.Errorf("want a closed connection, got %q and %v", o.Response(), o.Fault)
	}
	s.expectResponse(langtest.Request("GET", "/log", ""), "200 <nil>")
	o = s.expectResponse(langtest.Request("POST", "/notify", ""), "202 ")
	if len(o.Sent) != 1 || string(o.Sent[0].Body) != "hello" {
		s.Errorf("it has sent %+v", o.Sent)
	}
}
