package java

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

const worldFixtures = "testdata/world.txtar"

// spellUses returns uses as a sorted text, such as "env:A read:b".
func spellUses(uses []protocol.Use) string {
	var words []string
	for _, use := range uses {
		words = append(words, string(use.Kind)+":"+use.Name)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestDriverSeesTheOtherWaysToUseTheWorld(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "Ways.java", IsMeasured: true, HasMutants: true}
	ways := startSide(t, readFixtures(t, worldFixtures), side)
	observe := func(name string, args ...value.Value) protocol.Observation {
		in := ways.input(name, args...)
		in.World.Env = map[string]string{"B": "b"}
		in.World.Files = map[string]string{"a": "1", "b": "2", "binary": "\xff", "folder/": ""}
		return ways.run(quickly, in)[0]
	}

	if got := spellUses(ways.API().Uses); got != "env:APP_PORT" {
		t.Errorf("an initializer that fails has used %q", got)
	}

	for _, row := range []struct{ function, uses, result string }{
		{"variables", "env:A env:B env:C", `"ab0"`},
		{"allVariables", "env:", "false"},
		{"sleeps", "clock:", "2032"},
		{"streams", "read:a read:b read:h write:c write:d write:e write:f write:g write:h", ""},
		{"references", "read:a read:b read:c write:b write:c write:d", ""},
		{"command", "process:true", ""},
		{"database", "database:java.sql", "0"},
		{"harmless", "", ""},
	} {
		o := observe(row.function)
		outcome := o.Outcomes[0]
		hasResult := row.result == "" || outcome.Value.String() == row.result
		if got := spellUses(o.Signal.Uses); got != row.uses || !hasResult || outcome.Error != nil {
			t.Errorf("%s has used %q, and gave %v and %+v", row.function, got, outcome.Value, outcome.Error)
		}
	}

	times := observe("clocks").Outcomes[0].Value
	if len(times.Items) != 1 || times.Items[0].String() != value.OfInt(protocol.DefaultNow.UnixMilli()).String() {
		t.Errorf("the clocks show %v", times)
	}

	if uses := observe("manyFiles").Signal.Uses; len(uses) > 32 || !protocol.HasUse(uses, protocol.WritesFile) {
		t.Errorf("a write after many reads gave %v", uses)
	}

	for _, function := range []string{"read", "lines"} {
		for _, name := range []string{"missing", "folder", "binary"} {
			if outcome := observe(function, value.OfString(name)).Outcomes[0]; !outcome.FailedWith(protocol.Refused) {
				t.Errorf("%s(%q) gave %+v", function, name, outcome.Error)
			}
		}
	}
}

func TestHostAnswersEveryHTTPClient(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "Clients.java", IsMeasured: true, HasMutants: true}
	clients := startSide(t, readFixtures(t, worldFixtures), side)
	replies := map[string]protocol.Reply{
		"200 fine": {Status: 200, Body: "fine"},
		"404 gone": {Status: 404, Body: "gone"},
		"refused":  {},
	}
	for _, function := range []string{"async", "foreign", "connection"} {
		for _, url := range []string{"http://api.test/a?b=1", "https://api.test/a"} {
			for want, reply := range replies {
				in := clients.input(function, value.OfString(url+"#part"))
				in.World.Replies = []protocol.Reply{reply}
				o := clients.run(quickly, in)[0]
				if outcome := o.Outcomes[0]; outcome.Value.Text != want || o.Signal.Uses != nil || len(o.Sent) != 1 {
					t.Fatalf("%s gave %+v and %+v, and sent %v", function, outcome, o.Signal.Uses, o.Sent)
				}
				sent := o.Sent[0]
				got := fmt.Sprint(sent.Method, " ", sent.URL, " ", sent.Headers["X-Tag"], " ", string(sent.Body))
				expectText(t, got, "POST "+url+" [a b] sent")
			}
		}
	}
}
