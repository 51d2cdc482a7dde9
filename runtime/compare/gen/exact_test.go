package gen

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/value"
)

func TestEqualInstantsAndDecimalsAreSpelledInOtherWays(t *testing.T) {
	g, pool := learned(function(param("at", value.Date), param("price", value.Decimal)),
		`{"$date": "2024-03-15T09:30:00+02:00"}, {"$decimal": "0.2"}`)
	expectAmong(t, g.Hazards(pool.Corpus[0]),
		`f({"$date": "2024-03-15T07:30:00Z"}, {"$decimal": "0.2"})`,
		`f({"$date": "2024-03-15T09:30:00+02:00"}, {"$decimal": "0.20"})`)
}

func TestOneSpanIsMadeToEndWhereAnotherBegins(t *testing.T) {
	g, pool := learned(function(param("a", value.Date), param("length", value.Duration), param("b", value.Date)),
		`{"$date": "2024-03-15T09:30:00Z"}, {"$duration": "47m"}, {"$date": "2001-01-01T00:00:00Z"}`)
	expectAmong(t, wideInputs(g, pool),
		`f({"$date": "2024-03-15T09:30:00Z"}, {"$duration": "47m0s"}, {"$date": "2024-03-15T10:17:00Z"})`)
}

func TestURLsPathsAndPatternsVaryInEachPartAndStayValid(t *testing.T) {
	g, pool := learned(function(param("u", value.URL), param("p", value.Path), param("re", value.Regex)),
		`{"$url": "https://example.com/a?x=1"}, {"$path": "docs/a.txt"}, {"$regex": "a+"}`)
	g.UseCode(`port == 8443 and name.endswith(".md")`)
	inputs := wideInputs(g, pool)
	for _, in := range inputs {
		args := in.Last().Args
		if _, err := url.Parse(args[0].Text); err != nil || strings.ContainsAny(args[0].Text, ` "<>\^{|}`) {
			t.Errorf("%s is no URL", args[0])
		}
		if p := args[1].Text; strings.Contains(p, "//") || strings.HasSuffix(p, "/") && p != "/" {
			t.Errorf("%s has an empty part", args[1])
		}
		if _, err := regexp.Compile(args[2].Text); err != nil {
			t.Error(err)
		}
	}
	for name, holds := range map[string]func(u, p, re string) bool{
		"a host in capitals":        func(u, _, _ string) bool { return strings.Contains(u, "EXAMPLE") },
		"a port that the code has":  func(u, _, _ string) bool { return strings.Contains(u, ":8443") },
		"a repeated key":            func(u, _, _ string) bool { return strings.Count(u, "x=") > 1 },
		"an ending that it has":     func(_, p, _ string) bool { return path.Ext(p) == ".md" },
		"a pattern for another one": func(_, _, re string) bool { return strings.Contains(re, "example") },
	} {
		isIt := func(in Input) bool {
			args := in.Last().Args
			return holds(args[0].Text, args[1].Text, args[2].Text)
		}
		if !slices.ContainsFunc(inputs, isIt) {
			t.Errorf("no input has %s", name)
		}
	}
}
