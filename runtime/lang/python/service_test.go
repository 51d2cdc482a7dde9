package python

// This file tests services and outgoing HTTP, beyond the rows that every driver passes.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
)

// withFrameworks opens the project in testdata/services.txtar, and installs what it needs from the registry.
func withFrameworks(t *testing.T) *workspace.Workspace {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/services.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := texts{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	w := langtest.Workspace(t, files)
	need := lang.Need{Names: []string{"flask", "fastapi", "uvicorn", "requests", "httpx"}}
	installed, err := w.Install(t.Context(), pip, func(install workspace.Install) (workspace.Command, error) {
		return installCommand(w, need, install)
	})
	if err != nil || !installed.OK() {
		t.Fatal(err, installed.Output)
	}
	return w
}

func startIn(t *testing.T, w *workspace.Workspace, file string, mode lang.Mode) running {
	t.Helper()
	executor, err := driver.Start(t.Context(), w, lang.Side{File: file, Mode: mode, IsMeasured: true, HasMutants: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return running{t: t, Executor: executor}
}

// listen starts a service afresh.
func (r running) listen() protocol.Observation {
	r.t.Helper()
	o := r.run("", langtest.Start())
	if o.Listener == nil {
		r.t.Fatalf("it does not listen: %+v\n%s", o.Fault, o.Load)
	}
	return o
}

func deliver(count int) protocol.Input {
	in := langtest.Request("POST", "/items/7", fmt.Sprintf(`{"count": %d}`, count))
	const end = "\r\n\r\n"
	in.World.Request = bytes.Replace(in.World.Request, []byte(end), []byte("\r\nContent-Type: application/json"+end), 1)
	return in
}

func statusOf(o protocol.Observation) string {
	status, _, _ := strings.Cut(langtest.Response(o), " ")
	return status
}

func TestSlowRealFrameworksAndClients(t *testing.T) {
	w := withFrameworks(t)
	const table = "GET /fail, GET /relay, POST /items/{id}"
	for _, want := range []wantedService{
		{file: "plain_wsgi.py", port: 18080, sent: 1},
		{file: "flask_debug.py", port: 18081, routes: table, sent: 1},
		{file: "flask_factory.py", port: 18080, routes: table, sent: 1},
		{file: "flask_circular.py", port: 18080, routes: table, sent: 1},
		{file: "shop/main.py", port: 18080, routes: table, sent: 2},
		{file: "fastapi_object.py", port: 18080, uses: "env PORT", routes: table, sent: 2},
		{file: "fastapi_string.py", port: 18081, routes: table, sent: 2},
	} {
		t.Run(want.file, func(t *testing.T) { expectService(t, startIn(t, w, want.file, lang.Serve), want) })
	}
	t.Run("clients", func(t *testing.T) { expectClients(t, startIn(t, w, "clients.py", lang.CallFunctions)) })
}

type wantedService struct {
	file   string
	port   int
	uses   string // as it starts
	routes string
	sent   int // the requests that GET /relay sends, with those of its background tasks
}

func expectService(t *testing.T, service running, want wantedService) {
	started := service.listen()
	expectEqual(t, started.Listener.Port, want.port)
	expectEqual(t, usesOf(started), want.uses)
	var routes []string
	for _, route := range started.Listener.Routes {
		routes = append(routes, route.Method+" "+route.Path)
	}
	slices.Sort(routes)
	expectEqual(t, strings.Join(routes, ", "), want.routes)

	first := service.run("", deliver(2))
	expectEqual(t, langtest.Response(first), "200 2")
	expectEqual(t, usesOf(first), "")
	expectEqual(t, strings.Contains(service.taken(first), "stock.py:5 x1"), true)
	expectEqual(t, statusOf(service.run("", deliver(101))), "400")
	failed := service.run("", langtest.Request("GET", "/fail", ""))
	expectEqual(t, statusOf(failed), "500")
	expectEqual(t, usesOf(failed), "")
	expectEqual(t, langtest.Response(service.run("", deliver(3))), "200 5")

	relayed := service.run("", langtest.Request("GET", "/relay", ""))
	expectEqual(t, langtest.Response(relayed), "200 {}")
	expectEqual(t, len(relayed.Sent), want.sent)
	expectEqual(t, usesOf(relayed), "")

	// The second process runs the code that the first has saved.
	service.listen()
	expectEqual(t, service.taken(service.run("", deliver(2))), service.taken(first))
	mutant := slices.IndexFunc(service.API().Sites, func(site protocol.Site) bool {
		return site.File == "stock.py" && strings.Contains(site.Text, "`>` to `>=`")
	})
	mutated := deliver(100)
	mutated.Mutant = &mutant
	expectEqual(t, statusOf(service.run("", mutated)), "400")
	expectEqual(t, langtest.Response(service.run("", deliver(100))), "200 102")
}

func expectClients(t *testing.T, side running) {
	expectEqual(t, fmt.Sprint(side.API().Uses), "[]")
	for _, name := range []string{"by_http_client", "by_requests", "by_urllib3", "by_httpx", "by_async_httpx"} {
		in := side.input(name)
		in.World.Replies = []protocol.Reply{{Status: 404, Body: "é"}}
		o := side.run("", in)
		expectEqual(t, name+": "+result(o)+usesOf(o), name+`: "404 é"`)
		if len(o.Sent) != 1 {
			t.Fatalf("%s has sent %+v", name, o.Sent)
		}
		sent := o.Sent[0]
		expectEqual(t, sent.Method+" "+sent.URL+" "+string(sent.Body), "PUT https://api.test/a%20b?c=1 onetwo")
		in.World.Replies = []protocol.Reply{{}}
		expectEqual(t, name+": "+result(side.run("", in)), name+`: "refused"`)
	}
}

const twoPorts = `
import http.server, os, sys, threading, time
began = time.monotonic()

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/exit":
            sys.exit(4)
        seconds = {"/uptime": time.monotonic() - began}[self.path]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"%d" % seconds)

metrics = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
threading.Thread(target=metrics.serve_forever, daemon=True).start()
http.server.HTTPServer(("", int(os.environ["PORT"])), Handler).serve_forever()
`

func TestServiceOnTwoPortsGoesOnUntilItExits(t *testing.T) {
	t.Parallel()
	service := start(t, lang.Serve, texts{"m.py": twoPorts})
	expectEqual(t, service.listen().Listener.Port, 18080)

	thrown := service.run("", langtest.Request("GET", "/unknown", ""))
	expectEqual(t, string(thrown.Response()), "")
	expectEqual(t, thrown.Fault, nil)

	later := langtest.Request("GET", "/uptime", "")
	later.World.Now = protocol.DefaultNow.UnixMilli() + 90_000
	expectEqual(t, langtest.Response(service.run("", later)), "200 90")

	expectEqual(t, service.run("", langtest.Request("GET", "/exit", "")).Status, 4)
}

func TestServiceThatFailsToStartIsReportedAsAProgram(t *testing.T) {
	t.Parallel()
	service := start(t, lang.Serve, texts{"m.py": "print('starting')\nraise ValueError('no key')\n"})
	o := service.run("", langtest.Start())
	expectEqual(t, result(o), "raised: ValueError: no key")
	expectEqual(t, o.Stdout(), "starting\n")
	expectEqual(t, o.Status, 1)
	expectEqual(t, strings.Contains(o.Load.Log, "no key"), true)
}

func TestRequestWhileLoadingIsRefusedAndReported(t *testing.T) {
	t.Parallel()
	side := start(t, lang.CallFunctions, texts{"m.py": `
import urllib.request
try:
    urllib.request.urlopen("http://upstream.test/a")
except OSError:
    def f(): return 1
`})
	expectEqual(t, fmt.Sprint(side.API().Uses), "[{network upstream.test}]")
}
