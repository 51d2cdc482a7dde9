package compare

import (
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/accept"
	"vouch/runtime/config"
	"vouch/runtime/record"
)

func TestSlowEffects(t *testing.T) {
	runTable(t, "effects")
}

func TestSlowServices(t *testing.T) {
	runTable(t, "services")
}

// withBug returns the files of a table, with one text replaced in one of them.
func withBug(table, file, right, wrong string) files {
	_, all := readTable(table)
	all[file] = strings.Replace(all[file], right, wrong, 1)
	return all
}

func TestSlowServiceWitnessIsReplayedAndAccepted(t *testing.T) {
	t.Parallel()
	all := withBug("services", "lockers/main.go", "delete(lockers, l.Key)", "")
	r := newRequest(t, all, "lockers.js", "lockers/main.go")
	found := expect(t, r, record.Failed, "differs")
	if len(found.Witnesses) == 0 || len(found.Witnesses[0].Commands) != 3 {
		t.Fatalf("want a request that rents, one that deletes and one that looks, got %+v", found.Witnesses)
	}

	w := found.Witnesses[0]
	r.Cases = must(ParseCases(string(w.Case)))
	r.Replay = true
	expect(t, r, record.Failed, w.Function+" differs")

	r.Accepted = accept.List{{Function: w.Function, Why: "lockers are kept for a day"}}
	result := must(Compare(t.Context(), r))
	isNote := func(note string) bool { return strings.Contains(note, "lockers are kept for a day") }
	if result.Check.Verdict == record.Failed || !slices.ContainsFunc(result.Notes, isNote) {
		t.Errorf("got %+v", result)
	}

	_, all = readTable("services")
	right := newRequest(t, all, "lockers.js", "lockers")
	right.Cases = r.Cases
	right.Replay = true
	if result := must(Compare(t.Context(), right)); len(result.Witnesses) > 0 || result.Inputs != len(w.Commands) {
		t.Errorf("the right port, given as a folder: %+v", result)
	}
}

func TestSlowServiceIsStartedAsTheSettingsSay(t *testing.T) {
	t.Parallel()
	const listen = `http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), mux)`
	const withFlag = `if len(os.Args) == 3 && os.Getenv("MODE") == "live" { http.ListenAndServe(os.Args[2], mux) }`
	r := newRequest(t, withBug("services", "lockers/main.go", listen, withFlag), "lockers.js", "lockers/main.go")
	expect(t, r, record.Unverified, "give them in a [[start]] table")

	r.Starts = []config.Start{
		{File: "./lockers/main.go", Arguments: []string{"serve", "127.0.0.1:$PORT"}, Env: []string{"MODE=live"}},
	}
	result := expect(t, r, record.Passed, "agreed on")
	var rows []string
	for _, row := range result.Functions {
		rows = append(rows, row.Name)
	}
	slices.Sort(rows)
	want := []string{"DELETE /lockers/{key}", "GET /lockers", "GET /lockers/{key}", "POST /lockers", "other requests"}
	if !slices.Equal(rows, want) {
		t.Errorf("got the rows %q", rows)
	}
}

func TestSlowCaseHasAWorld(t *testing.T) {
	t.Parallel()
	const python = "import os, sys\nif __name__ == '__main__':\n" +
		"    open(sys.argv[2], 'w').write(open(sys.argv[1]).read().upper() + os.environ.get('END', ''))\n"
	const garbage = "package main\nimport \"os\"\nfunc main() { os.WriteFile(os.Args[2], []byte(\"x\"), 0o666) }\n"
	for _, row := range []struct {
		name, line string
		verdict    record.Verdict
		text       string
	}{
		{"a project's file", `{"argv": ["in.txt", "out.txt"]}`, record.Failed, `the original has "HELLO\n"`},
		{
			"files and variables", `{"argv": ["a", "b"], "files": {"a": "x"}, "env": {"END": "!"}, "want": "?"}`,
			record.Failed, `with env {"END": "!"}, files {"a": "x"}, where line 1`,
		},
		{"a file outside the folder", `{"argv": ["in.txt", "/tmp/out.txt"]}`, record.Unverified, "writes outside"},
	} {
		t.Run(row.name, func(t *testing.T) {
			all := files{"up.py": python, "up.go": garbage, "in.txt": "hello\n", "cases.jsonl": row.line}
			r := newRequest(t, all, "up.py", "up.go")
			r.Replay = true
			expect(t, r, row.verdict, row.text)
		})
	}
}

func TestBadWorldInACaseIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		`{"function": "f", "files": {"../a": ""}}`:                                 "no path within a folder",
		`{"function": "f", "env": {"PATH": "/"}}`:                                  "no name of a variable",
		`{"function": "f", "now": "yesterday"}`:                                    `"now" must be a time`,
		`{"function": "f", "replies": [{"status": 7}]}`:                            `"replies" is a list`,
		`{"requests": []}`:                                                         "is empty",
		`{"requests": [{"method": "GET", "path": "/a b"}]}`:                        "percent-encoded",
		`{"requests": [{"method": "GET", "path": "/{{0.id}}"}]}`:                   "does not come before it",
		`{"requests": [{"method": "GET", "path": "/", "headers": {"A": "b\nc"}}]}`: "printable ASCII",
		`{"requests": [{"method": "GET", "path": "/"}], "want": 1}`:                `only "env"`,
	} {
		if _, err := ParseCases(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", line, want, err)
		}
	}
}
