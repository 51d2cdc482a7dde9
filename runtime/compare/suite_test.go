package compare

// This file measures the tests that are made for a port. They are written out, built as a program with
// the port's mutants in it, and run once with each mutant that the comparison has caught.

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/record"
)

// minKilledPercent is how many of the mutants that a comparison catches the tests must catch too.
const minKilledPercent = 90

// A shippedSuite is the tests for one port, with the comparison that they come from.
type shippedSuite struct {
	Result
	project    files
	file, text string
	caught     checklist
}

func shipSuite(t testing.TB, original, port string, earlier ...record.Witness) shippedSuite {
	_, project := readTable("suites")
	r := newRequest(t, project, original, port)
	r.WithExamples = true
	r.Cases = Earlier(earlier)
	all := tally{evidence: newEvidence()}
	c := &comparison{Request: r, mode: lang.CallFunctions}
	if broken, err := c.run(t.Context(), &all); broken != nil || err != nil {
		t.Fatal(broken, err)
	}
	s := shippedSuite{Result: all.result(), project: project, caught: all.evidence.mutants}
	at := lang.Place{File: port, Package: strings.Trim(path.Dir(port), ".")}
	s.file, s.text = lang.Of(port).Target.Tests(langtest.Files(project), at, original, s.Examples)
	if s.text == "" {
		t.Fatalf("there are no tests after %+v", s.Result)
	}
	return s
}

var goTestName = regexp.MustCompile(`(?m)^func (Test\w+)`)

// asProgram returns the project with a program that runs the tests, and that program's file.
func (s shippedSuite) asProgram() (files, string) {
	project := maps.Clone(s.project)
	if path.Ext(s.file) != ".go" {
		project[s.file] = s.text // without JUnit, it has a main method
		return project, s.file
	}
	dir := path.Dir(s.file)
	project[dir+"/cases.go"] = s.text
	list := ""
	for _, m := range goTestName.FindAllStringSubmatch(s.text, -1) {
		list += fmt.Sprintf("{Name: %q, F: port.%[1]s},", m[1])
	}
	project["run/main.go"] = fmt.Sprintf(`package main
import (port "ports/%s"; "testing")
func main() { testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{%s}, nil, nil) }
`, dir, list)
	return project, "run/main.go"
}

// killed returns on how many of the caught mutants the tests fail.
func (s shippedSuite) killed(t testing.TB) record.Share {
	project, main := s.asProgram()
	side := lang.Side{File: main, Mode: lang.RunProgram, IsMeasured: true, HasMutants: true}
	program, err := lang.Of(main).Driver.Start(t.Context(), langtest.Workspace(t, project), side)
	if err != nil {
		t.Fatalf("%v\n%s", err, s.text)
	}
	defer program.Close()
	passes := func(mutant *int) bool {
		options := protocol.Options{Budget: protocol.Unlimited, Timeout: 5 * time.Second}
		o := must(program.Run(t.Context(), []protocol.Input{{Mutant: mutant}}, options))[0]
		return o.Fault == nil && o.Status == 0 && o.Outcomes[0].Error == nil
	}
	if !passes(nil) {
		t.Fatalf("the tests fail on the port itself:\n%s", s.text)
	}
	keys := keysOf(program.API().Sites)
	var killed record.Share
	for key, isCaught := range s.caught {
		if !isCaught {
			continue
		}
		id := slices.Index(keys, key)
		isKilled := id >= 0 && !passes(&id)
		if !isKilled {
			t.Logf("%s:%d: %s survives", key.File, key.Line, key.Text)
		}
		killed.Add(isKilled)
	}
	return killed
}

func expectCases(t *testing.T, s shippedSuite, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.text, text) {
			t.Errorf("want %s in:\n%s", text, s.text)
		}
	}
}

func TestSlowShippedTestsKillTheMutantsAndKeepKnownCases(t *testing.T) {
	t.Parallel()
	witness := record.Witness{Case: []byte(`{"function": "discount", "args": [777, 43]}`)}
	s := shipSuite(t, "billing.py", "billing/billing.go", witness)
	expectCases(t, s,
		`{name: "regression: cents 777, quantity 43", cents: 777, quantity: 43, want: 38}`,
		`{name: "test_german_vat", cents: 1000, country: "DE", want: 190}`,
		`country: "XX", wantErr: true, wantIs: ErrUnknownCountry}`,
		"wantPrices",
	)
	if killed := s.killed(t); killed.IsEmpty() || killed.IsBelow(minKilledPercent) || killed != s.CaughtByExamples {
		t.Errorf("the tests kill %v, and the replays said %v", killed, s.CaughtByExamples)
	}
}

func TestSlowShippedTestsShowAJavaObjectByItsGetters(t *testing.T) {
	t.Parallel()
	s := shipSuite(t, "version.py", "Version.java")
	expectCases(t, s, `Version got = version.bump("minor");`, "got.text());", "(NumberFormatException.class, ")
	if killed := s.killed(t); killed.IsEmpty() || killed.IsBelow(minKilledPercent) {
		t.Errorf("the tests kill %v", killed)
	}
}

// BenchmarkShippedTests reports how many of the mutants that a comparison catches the tests made from it kill.
func BenchmarkShippedTests(b *testing.B) {
	for _, original := range []string{"billing.py", "version.py", "cache.py", "header.js"} {
		stem := lang.BaseStem(original)
		for _, port := range []string{stem + "/" + stem + ".go", lang.Camel(stem) + ".java"} {
			b.Run(path.Base(port), func(b *testing.B) {
				s := shipSuite(b, original, port)
				killed := s.killed(b)
				b.ReportMetric(float64(len(s.Examples)), "cases")
				b.ReportMetric(float64(killed[0]), "killed")
				b.ReportMetric(float64(s.CaughtByExamples[0]), "replayed")
				b.ReportMetric(float64(killed[1]), "caught")
			})
		}
	}
}
