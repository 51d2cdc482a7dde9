package compare

// These tests run the tables at the heads of the archives in testdata/compare. Each line is
//
//	NAME | ORIGINAL OTHER [FUNCTION] | VERDICT | text in the report | a bug to plant in OTHER, as OLD => NEW

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/runtime/record"
)

type tableRow struct {
	name            string
	original, other string
	functions       []string
	verdict         record.Verdict
	text            string
	bug             string
}

func parseRow(line string) tableRow {
	const columns = 5
	fields := make([]string, columns)
	copy(fields, strings.SplitN(line, " | ", columns))
	names := strings.Fields(fields[1])
	row := tableRow{
		name:     fields[0],
		original: names[0],
		other:    names[1],
		verdict:  record.Verdict(fields[2]),
		text:     fields[3],
		bug:      fields[4],
	}
	row.functions = append(row.functions, names[2:]...)
	return row
}

func (row tableRow) run(t *testing.T, all files) {
	all = maps.Clone(all)
	if right, wrong, ok := strings.Cut(row.bug, " =>"); ok {
		if !strings.Contains(all[row.other], right) {
			t.Fatalf("%s has no %q", row.other, right)
		}
		all[row.other] = strings.Replace(all[row.other], right, wrong, 1)
	}
	r := newRequest(t, all, row.original, row.other)
	r.Functions = row.functions
	expect(t, r, row.verdict, row.text)
}

func readTable(name string) (rows string, all files) {
	archive := must(txtar.ParseFile(filepath.Join("../../testdata/compare", name+".txtar")))
	all = files{}
	for _, f := range archive.Files {
		all[f.Name] = string(f.Data)
	}
	return string(archive.Comment), all
}

func runTable(t *testing.T, name string) {
	t.Parallel()
	rows, all := readTable(name)
	for line := range strings.SplitSeq(rows, "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		row := parseRow(line)
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			row.run(t, all)
		})
	}
}

func TestSlowValues(t *testing.T) {
	runTable(t, "values")
}

func TestSlowSearch(t *testing.T) {
	runTable(t, "search")
}

func TestSlowExcuses(t *testing.T) {
	runTable(t, "excuses")
}

func TestSlowClasses(t *testing.T) {
	runTable(t, "classes")
}

func TestSlowPrograms(t *testing.T) {
	runTable(t, "programs")
}

func TestSlowPackages(t *testing.T) {
	runTable(t, "packages")
}

func TestSlowUnseeded(t *testing.T) {
	runTable(t, "unseeded")
}

func TestSlowSidesThatMisbehaveOrCannotBeCompared(t *testing.T) {
	runTable(t, "faults")
}
