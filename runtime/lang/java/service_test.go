package java

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
)

const serviceFixtures = "testdata/service.txtar"

func startServiceFixture(t *testing.T, file string) protocol.Executor {
	t.Helper()
	side := lang.Side{File: file, Mode: lang.Serve, IsMeasured: true, HasMutants: true}
	executor, err := startDriver(t.Context(), langtest.Workspace(t, readFixtures(t, serviceFixtures)), side)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return executor
}

func listen(t *testing.T, service protocol.Executor) protocol.Observation {
	t.Helper()
	o := runInputs(t, service, langtest.Start())[0]
	if o.Listener == nil {
		t.Fatalf("it does not listen: %+v\n%s%s", o.Fault, o.Stdout(), o.Load)
	}
	return o
}

func expectResponse(t *testing.T, service protocol.Executor, in protocol.Input, want string) protocol.Observation {
	t.Helper()
	o := runInputs(t, service, in)[0]
	if got := langtest.Response(o); !strings.HasPrefix(got, want) {
		t.Errorf("want %q, got %q", want, got)
	}
	return o
}

func TestServiceOutlivesItsHandlersErrorsAndLogs(t *testing.T) {
	t.Parallel()
	adder := startServiceFixture(t, "Adder.java")
	expectText(t, spellUses(listen(t, adder).Signal.Uses), "env:GREETING env:PORT")
	if o := runInputs(t, adder, langtest.Request("POST", "/add", "x"))[0]; o.Fault != nil || len(o.Response()) > 0 {
		t.Errorf("HttpServer hangs up if a handler throws, but got %q and %+v", o.Response(), o.Fault)
	}
	for range 8 {
		expectResponse(t, adder, langtest.Request("GET", "/log", ""), "200 logged")
	}
	o := runInputs(t, adder, langtest.Start("throw"))[0]
	if o.Listener != nil || o.Status != 1 || !o.Outcomes[0].FailedWith(protocol.Raised) {
		t.Errorf("a main method that throws gave %+v", o)
	}
}

func TestServiceMayChooseItsPortAndCloseIt(t *testing.T) {
	t.Parallel()
	bare := startServiceFixture(t, "Bare.java")
	listen(t, bare)
	expectResponse(t, bare, langtest.Request("GET", "/", ""), "200 once")
	if o := runInputs(t, bare, langtest.Request("GET", "/", ""))[0]; o.Fault != nil || len(o.Response()) > 0 {
		t.Errorf("got %q and %+v", o.Response(), o.Fault)
	}
}

func TestSlowSpringBootServiceIsMeasuredInAllItsFiles(t *testing.T) {
	project := filepath.Join(sandboxtest.Dir(t, readFixtures(t, serviceFixtures)), "shop")
	sandboxtest.Run(t, project, "mvn", "-B", "-q", "test-compile") // fills the repository
	shop := startServiceFixture(t, "shop/src/main/java/shop/Application.java")
	sites := shop.API().Sites
	take := func(item string, count int) protocol.Input {
		return langtest.Request("POST", fmt.Sprintf("/take/%s?count=%d", item, count), "")
	}

	// The second process runs with the archive of classes.
	for range 2 {
		expectText(t, spellUses(listen(t, shop).Signal.Uses), "")
		expectResponse(t, shop, take("mug", 2), `200 {"item":"mug","count":3}`)
		expectResponse(t, shop, take("mug", 0), "400")
		expectResponse(t, shop, take("unknown", 1), "500")
		// The resources are filtered, and the class path has the scope runtime but not the scope test.
		expectResponse(t, shop, langtest.Request("GET", "/about", ""), `200 ["shop",true,false]`)

		relayed := expectResponse(t, shop, langtest.Request("GET", "/relay", ""), "200 {}{}{}")
		var bodies []string
		for _, sent := range relayed.Sent {
			bodies = append(bodies, string(sent.Body))
		}
		expectText(t, fmt.Sprint(bodies, relayed.Signal.Uses), "[plain built fluent] []")
	}

	var files []string
	for pair := range slices.Chunk(expectResponse(t, shop, take("mug", 4), "409 too few").Signal.Branches, 2) {
		files = append(files, filepath.Base(sites[pair[0]].File))
	}
	expectText(t, fmt.Sprint(slices.Compact(files)), "[Items.java Stock.java Advice.java]")

	isBoundary := func(site protocol.Site) bool { return strings.Contains(site.Text, "`>` to `>=`") }
	mutant := slices.IndexFunc(sites, isBoundary)
	mutated := take("mug", 3)
	mutated.Mutant = &mutant
	expectResponse(t, shop, mutated, "409")
	expectResponse(t, shop, take("mug", 3), "200")
}
