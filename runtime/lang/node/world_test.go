package node

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// describeWorld returns what an input has used, how long it has slept, and the files that it has left.
func describeWorld(o protocol.Observation) string {
	var parts []string
	for _, use := range o.Signal.Uses {
		parts = append(parts, strings.TrimSpace(string(use.Kind)+" "+use.Name))
	}
	if o.Signal.Slept > 0 {
		parts = append(parts, fmt.Sprint("slept ", o.Signal.Slept))
	}
	for _, effect := range o.Effects {
		if effect.Kind == protocol.File {
			parts = append(parts, effect.Name+"="+string(effect.Data))
		}
	}
	return strings.Join(parts, ", ")
}

func TestWorldAndStubsInTheirOtherForms(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "world"), lang.Side{File: "ways.js", IsMeasured: true})
	if uses := executor.API().Uses; uses != nil {
		t.Errorf("loading has used %v", uses)
	}
	for _, row := range []struct{ function, result, world string }{
		{"innocent", `1`, ``},
		{"allVariables", `true`, `env`},
		{"setVariable", `false`, `env LEFT`},
		{"setVariable", `false`, `env LEFT`},
		{"promisified", `"abc"`, `read in.txt`},
		{"streamed", `null`, `read in.txt, write out.txt, out.txt=abc`},
		{"opened", `null`, `read in.txt, write in.txt`},
		{"writesLater", `null`, `write out.txt, out.txt=late`},
		{"missing", `refused: Error: ENOENT: no such file or directory, open 'none.txt'`, `read none.txt`},
		{"notText", `refused: TypeError: The encoded data was not valid for encoding utf-8`, ``},
		{"shell", `"hi\n"`, `process echo`},
		{"lookUp", `"127.0.0.1"`, `network 127.0.0.1`},
		{"datagram", `null`, `listen, network`},
		{"request", `200`, `listen`},
		{"query", `[true, {"n": 1}]`, `database better-sqlite3`},
		{"dates", `[true, true, {"$date": "2024-03-14T15:09:26.535Z"}, "2024"]`, `clock`},
		{"raced", `"work"`, ``},
		{"ticks", `[3, [3, 500000000]]`, `clock, slept 3500`},
		{"aborted", `"AbortError"`, `slept 50`},
		{"endless", `budget: it takes too long`, `slept 100000`},
	} {
		in := callOf(t, executor, row.function, `[]`)
		in.World.Files = files{"in.txt": "abc"}
		o := observe(t, executor, in, "")
		expect(t, row.function+": "+summary(o)+"; "+describeWorld(o), row.function+": "+row.result+"; "+row.world)
	}

	users := value.Value{Kind: value.Object}.WithField("find_user", value.OfCallback(-1, value.OfString("Ada")))
	for _, row := range []struct{ function, want string }{
		{"undeclared", `["Ada", {"$opaque": "Object"}]`},
		{"lacks", `mismatch: the stub has no method remove`},
		{"promised", `"Ada!"`},
	} {
		in := callOf(t, executor, row.function, `[]`)
		in.Calls[0].Args = []value.Value{users}
		expect(t, summary(observe(t, executor, in, "")), row.want)
	}
}
