package java

import (
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

const plainDataSource = `package p;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.*;

public class Tools {
    public static class Attributes {
        public Instant expires;
        public String path = "/";
    }

    public static final class Cookie extends Attributes {
        public UUID id;
        public List<Price> prices;
        private String name;

        public void setName(String name) { this.name = name; }
    }

    public static final class Price {
        public final BigDecimal amount;

        public Price(BigDecimal amount) { this.amount = amount; }
    }

    public static class Ring { public Ring next; }

    public static List<Cookie> listed(Cookie cookie) { return List.of(cookie); }
    public static void clear(Cookie cookie) { cookie.path = null; }
    public static Price doubled(Price price) { return new Price(price.amount.add(price.amount)); }
    public static String keys(Map<String, String> map) { return String.join(",", map.keySet()); }
    public static int drop(Map<String, String> map) { map.remove("a"); return map.size(); }
    public static Ring ring(int unused) { Ring ring = new Ring(); ring.next = ring; return ring; }
}
`

// recordedCall returns the example that the driver gives for a call of a function with one argument.
func recordedCall(t *testing.T, executor protocol.Executor, function, argument string) lang.Example {
	o := callFunction(t, executor, function, argument).Outcomes[0]
	if o.Error != nil {
		t.Fatalf("%s(%s): %+v", function, argument, o.Error)
	}
	step := lang.Step{Type: "p.Tools", Name: function, Arguments: o.Literals, Results: o.Results, Source: *o.Source}
	step.Parameters = []string{"given"}
	return lang.Example{Subject: function, Name: "case", Steps: []lang.Step{step}}
}

func TestPlainDataIsSetUpInStatementsAndComparedByItsFields(t *testing.T) {
	t.Parallel()
	project := texts{toolsPlace.File: plainDataSource}
	executor, err := startDriver(t.Context(), langtest.Workspace(t, project), lang.Side{File: toolsPlace.File})
	if err != nil {
		t.Fatal(err)
	}
	defer executor.Close()
	if recordedCall(t, executor, "ring", `0`).CanBeWritten() {
		t.Error("a cycle has a literal")
	}

	const cookie = `{"name": "a; }} {{", "expires": {"$date": "2000-06-01T12:00:00Z"},
		"id": {"$uuid": "3b1f8b40-222c-4a6e-b77e-779d5a94e21c"}, "prices": [{"amount": {"$decimal": "1.50"}}]}`
	examples := []lang.Example{
		recordedCall(t, executor, "listed", cookie),
		recordedCall(t, executor, "clear", `{"name": "a"}`),
		recordedCall(t, executor, "doubled", `{"amount": 2}`),
		recordedCall(t, executor, "keys", `{"b": "1", "a": null}`),
		recordedCall(t, executor, "keys", `{"a": "1"}`),
		recordedCall(t, executor, "drop", `{"a": "1"}`),
		recordedCall(t, executor, "drop", `{"b": "1"}`),
	}
	file, text := Language.Target.Tests(langtest.Files(project), toolsPlace, "tools.py", examples)
	for _, want := range []string{
		"Tools.Cookie given = new Tools.Cookie();",
		`given.setName("a; }} {{");`,
		`given.id = UUID.fromString(`,
		`cookie.path = "/";`,
		"assertEquals(fieldsOf(want), fieldsOf(given));",
		`given.put("a", null);`,
		`Tools.keys(Map.of("a", "1"))`,
		`Tools.drop(new HashMap<>(Map.of("b", "1")))`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("want %s in:\n%s", want, text)
		}
	}
	project[file] = text
	outcome, err := Language.Target.RunTests(t.Context(), langtest.Workspace(t, project), file)
	if err != nil || !outcome.OK() || len(outcome.Passed()) != len(examples) {
		t.Errorf("%v: %s\n%s", err, outcome.Output, text)
	}
}

func TestRowsOfATableAreReplacedWithTheirTestAndNeedNoComment(t *testing.T) {
	project := texts{"build.gradle": "testImplementation 'org.junit.jupiter:junit-jupiter'"}
	file, first := Language.Target.Tests(langtest.Files(project), mavenPlace, "tools.py", halfExamples)
	project[file] = first
	_, second := Language.Target.Tests(langtest.Files(project), mavenPlace, "tools.py", halfExamples)
	if strings.Count(second, "Recorded from") != 2 || strings.Count(second, "half_returns") != 2 {
		t.Errorf("a second translation gives:\n%s", second)
	}
}
