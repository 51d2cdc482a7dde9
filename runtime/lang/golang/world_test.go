package golang

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

func TestUsesOfTheWorldAreReported(t *testing.T) {
	t.Parallel()
	s := startSide(t, "world", lang.Side{File: "ways.go", IsMeasured: true, HasMutants: true})
	equal(t, fmt.Sprint(s.executor.API().Uses), "[]")
	for _, row := range []struct {
		function, ending, uses string
		slept                  float64
	}{
		{"Values", "2024", "[{env A} {env B} {clock }]", 0},
		{"Generated", `""`, "[{env GENERATED}]", 0},
		{"Change", "true", "[{env C}]", 0},
		{"Change", "true", "[{env C}]", 0}, // the change is undone
		{"Files", "null", "[{read a} {read b*} {write none/c}]", 0},
		{"Innocent", "true", "[]", 0},
		{"Timers", "null", "[]", 3_661_000},
		{"Deadline", `"2 context deadline exceeded"`, "[]", 9_000_000},
		{"Timeout", "true", "[]", 0},
		{"Background", "null", "[]", 3_600_000},
		{"Quit", "exited exit with status 1", "[{env D}]", 1000},
		{"RealClient", "null", "[{database github.com/redis/go-redis/v9}]", 0},
		{"FakeClient", "null", "[]", 0},
		{"UnknownClient", "null", "[{listen }]", 0},
		{"ClonedClient", "null", "[{listen } {network 127.0.0.1}]", 0},
		{"ForeignClient", "null", "[{network }]", 0},
		{"Transports", "6", "[]", 0},
		{"Expired", "true", "[]", 3_600_000},
		{"KnownClient", "null", "[{database github.com/redis/go-redis/v9}]", 0},
	} {
		o := s.observe(s.input(row.function, `[]`), protocol.NoDetail)
		got := fmt.Sprintln(row.function, ending(o), o.Signal.Uses, o.Signal.Slept)
		equal(t, got, fmt.Sprintln(row.function, row.ending, row.uses, row.slept))
	}
	expectEmbeddedMethodsInStub(s)
	expectNoMutantsInPermissions(s)
}

func expectEmbeddedMethodsInStub(s testSide) {
	lookup := s.named("Lookup")[0]
	var methods []string
	stub := value.Value{Kind: value.Object}
	for _, field := range lookup.Params[0].Type.Fields {
		methods = append(methods, field.Name)
		callback := value.OfCallback(-1, value.OfInt(7))
		callback.Text = field.Name
		stub = stub.WithField(strings.ToLower(field.Name), callback)
	}
	equal(s, strings.Join(methods, " "), "Within Find Close")
	in := protocol.Input{Calls: []protocol.Call{{Callable: lookup, Args: []value.Value{stub}}}}
	o := s.observe(in, protocol.NoDetail)
	equal(s, fmt.Sprintf("%s after %d calls", ending(o), len(o.Callbacks)), "7 after 2 calls")
}

func expectNoMutantsInPermissions(s testSide) {
	s.withMutant(protocol.Input{}, "`0` to `1`") // so the build has not fallen back to fewer probes
	for _, site := range s.executor.API().Sites {
		if site.Text == fmt.Sprintf("`%d` to `%d`", 0o644, 0o645) {
			s.Errorf("line %d has the mutant %s", site.Line, site.Text)
		}
	}
}
