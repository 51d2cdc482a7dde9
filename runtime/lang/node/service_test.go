package node

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
)

// startService returns an executor for a file with mutants, and the observation of its start.
func startService(t *testing.T, w *workspace.Workspace, file string) (protocol.Executor, protocol.Observation) {
	t.Helper()
	executor, err := start(t.Context(), w, lang.Side{File: file, Mode: lang.Serve, IsMeasured: true, HasMutants: true})
	check(t, err)
	t.Cleanup(executor.Close)
	return executor, observe(t, executor, langtest.Start(), "")
}

func get(path string) protocol.Input {
	return langtest.Request("GET", path, "")
}

func postJSON(path, body string) protocol.Input {
	in := langtest.Request("POST", path, body)
	firstLine, rest, _ := strings.Cut(string(in.World.Request), "\r\n")
	in.World.Request = []byte(firstLine + "\r\nContent-Type: application/json\r\n" + rest)
	return in
}

func describeSent(o protocol.Observation) string {
	var parts []string
	for _, sent := range o.Sent {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", sent.Method, sent.URL, sent.Body)))
	}
	return strings.Join(parts, ", ")
}

// hasBranchIn reports whether an input has run measured code in a file.
func hasBranchIn(executor protocol.Executor, o protocol.Observation, file string) bool {
	for pair := range slices.Chunk(o.Signal.Branches, 2) {
		if executor.API().Sites[pair[0]].File == file {
			return true
		}
	}
	return false
}

func TestRequestsInTheirOtherForms(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "services"), lang.Side{File: "plain/client.js", IsMeasured: true})
	expect(t, fmt.Sprint(executor.API().Uses), "[{network early.test}]")
	for _, row := range []struct{ function, result, sent string }{
		{"whileLoading", `"ECONNREFUSED"`, ``},
		{"streamed", `["application/json", "{}"]`, `PUT http://api.test:81/a?b one two`},
		{"unawaited", `null`, `DELETE http://api.test/a`},
		{"aborted", `"AbortError"`, ``},
		{"inline", `"text"`, ``},
	} {
		o := observe(t, executor, callOf(t, executor, row.function, `[]`), "")
		expect(t, summary(o)+"; "+describeSent(o)+describeWorld(o), row.result+"; "+row.sent)
	}
}

func TestServiceOutlivesAwkwardHandlers(t *testing.T) {
	t.Parallel()
	executor, _ := startService(t, langtest.Workspace(t, readArchive(t, "services")), "plain/ways.js")
	later := get("/uptime")
	later.World.Now = protocol.DefaultNow.Add(time.Minute).UnixMilli()
	for _, row := range []struct {
		in              protocol.Input
		response, world string
	}{
		{get("/log"), "200 logged", ""},
		{get("/log"), "200 logged", ""},
		{get("/nap"), "200 awake", ""},
		{get("/uptime"), "200 1000", "clock"},
		{later, "200 61000", "clock"},
		{get("/later"), "200 soon", "write out.txt"},
		{get("/written"), "200 late", "read out.txt"},
		{get("/stop"), "200 stopped", ""},
	} {
		o := observe(t, executor, row.in, "")
		expect(t, langtest.Response(o)+"; "+describeWorld(o), row.response+"; "+row.world)
	}
	expect(t, string(observe(t, executor, get("/nap"), "").Response()), "")

	observe(t, executor, langtest.Start(), "")
	if o := observe(t, executor, get("/drop"), ""); o.Fault != nil || len(o.Response()) > 0 {
		t.Errorf("a dropped connection gave %+v", o)
	}
	if o := observe(t, executor, get("/throw"), ""); o.Status != 1 || o.Outcomes[0].Error == nil {
		t.Errorf("an uncaught error gave %+v", o)
	}
}

func TestApplicationThatDoesNotListenIsServed(t *testing.T) {
	t.Parallel()
	w := langtest.Workspace(t, readArchive(t, "services"))
	for _, row := range []struct{ file, measured string }{
		{"plain/awaiting.mjs", "plain/greeting.mjs"},
		{"plain/handler.js", "plain/handler.js"},
	} {
		executor, _ := startService(t, w, row.file)
		o := observe(t, executor, get("/a"), "")
		expect(t, langtest.Response(o), "200 hello /a")
		if !hasBranchIn(executor, o, row.measured) {
			t.Errorf("%s is not measured", row.measured)
		}
		executor.Close()
	}
	_, broken := startService(t, w, "plain/broken.js")
	if broken.Listener != nil || !strings.Contains(broken.Load.Log, "no-such-package") {
		t.Errorf("a service that does not load gave %+v", broken)
	}
}

func TestSlowExpressServices(t *testing.T) {
	for _, express := range []string{"express@4", "express@5"} {
		w := langtest.Workspace(t, readArchive(t, "services"))
		result, err := w.Install(t.Context(), npm, func(install workspace.Install) (workspace.Command, error) {
			return installCommand(w, lang.Need{Names: []string{express, "axios@1"}}, install)
		})
		if err != nil || !result.OK() {
			t.Fatalf("cannot install %s: %v\n%s", express, err, result.Output)
		}
		for _, file := range []string{"main.js", "app.js", "module.mjs", "factory.ts"} {
			t.Run(express+" "+file, func(t *testing.T) { checkShop(t, w, "shop/"+file) })
		}
	}
}

func checkShop(t *testing.T, w *workspace.Workspace, file string) {
	executor, started := startService(t, w, file)
	if started.Listener == nil {
		t.Fatalf("it does not listen: %+v", started)
	}
	expect(t, fmt.Sprint(*started.Listener), "{18080 [{POST /api/{tenant}/items} {GET /api/{tenant}/items/{id}} "+
		"{DELETE /api/{tenant}/items/{id}} {GET /admin/health} {GET /admin/ready} {GET /throw} {POST /relay}]}")
	expect(t, strings.TrimPrefix(describeWorld(started), "env PORT"), "")

	add := postJSON("/api/a/items", `{"count":9}`)
	added := observe(t, executor, add, "")
	expect(t, langtest.Response(added)+describeWorld(added), "201 1")
	if !hasBranchIn(executor, added, "shop/items.js") {
		t.Errorf("the router is not measured: %+v", added.Signal)
	}
	mutant := slices.IndexFunc(executor.API().Sites, func(s protocol.Site) bool {
		return strings.Contains(s.Text, "`>` to `>=`")
	})
	add.Mutant = &mutant
	expect(t, langtest.Response(observe(t, executor, add, "")), "422 Unprocessable Entity")
	expect(t, langtest.Response(observe(t, executor, get("/throw"), ""))[:3], "500")
	expect(t, langtest.Response(observe(t, executor, get("/api/a/items/0"), "")), `200 {"count":9}`)

	for reply, want := range map[protocol.Reply]string{
		{Status: 200, Body: "[7]"}: "200 [7]",
		{Status: 503}:              "502 ERR_BAD_RESPONSE",
		{}:                         "502 ECONNREFUSED",
	} {
		relay := postJSON("/relay", `{"n":1}`)
		relay.World.Replies = []protocol.Reply{reply}
		o := observe(t, executor, relay, "")
		expect(t, langtest.Response(o)+describeWorld(o), want)
		expect(t, describeSent(o), `POST https://upstream.test/a?b=c+d {"n":1}`)
	}
}
