package record

// This file holds the rows of a comparison: one for each public function, class and method.

import (
	"fmt"
	"slices"
	"strings"
)

// The states of a row.
const (
	Agreed      = "agreed"
	Differs     = "differs"
	NotCompared = "not compared"
	NotPorted   = "not ported"
)

const (
	// programRow is the name of a whole program's row.
	programRow = "main"
	// maxSeparateRows is how many rows that are not ported have a line each, with their reasons.
	maxSeparateRows = 3
	namesPerLine    = 8
)

// Rows returns the rows that are in one of these states.
func (r Report) Rows(states ...string) (rows []FunctionResult) {
	for _, row := range r.Functions {
		if slices.Contains(states, row.State) {
			rows = append(rows, row)
		}
	}
	return rows
}

// OtherRequests names the row for the requests that are for none of a service's routes.
const OtherRequests = "other requests"

// MayNeedAdapter reports whether a function has not agreed, which may be because the two APIs differ in shape.
func (r Report) MayNeedAdapter() bool {
	return slices.ContainsFunc(r.Functions, func(row FunctionResult) bool {
		isRoute := strings.Contains(row.Name, " /") || strings.HasPrefix(row.Name, "/") || row.Name == OtherRequests
		return row.State != Agreed && row.Name != programRow && !isRoute
	})
}

// rowsText returns the rows for a reader. A single one would only repeat the summary.
func (r Report) rowsText() string {
	if len(r.Functions) <= 1 && !r.hasRowWithReason() {
		return ""
	}
	var b strings.Builder
	namesFiles := r.hasRowsOfSeveralFiles()
	writeLine := func(state, file, text string) {
		if namesFiles {
			text = file + ": " + text
		}
		fmt.Fprintf(&b, "    %-12s %s\n", state, OneLine(text, maxFunctionLength))
	}
	sharesLines := len(r.Rows(NotPorted)) > maxSeparateRows
	var files []string
	notPorted := map[string][]string{}
	for _, row := range r.Functions {
		if row.State != NotPorted || !sharesLines {
			writeLine(row.State, row.File, row.Name+": "+row.Text)
			continue
		}
		if notPorted[row.File] == nil {
			files = append(files, row.File)
		}
		notPorted[row.File] = append(notPorted[row.File], row.Name)
	}
	for _, file := range files {
		for names := range slices.Chunk(notPorted[file], namesPerLine) {
			writeLine(NotPorted, file, strings.Join(names, ", "))
		}
	}
	return b.String()
}

func (r Report) hasRowsOfSeveralFiles() bool {
	return slices.ContainsFunc(r.Functions, func(row FunctionResult) bool { return row.File != r.Functions[0].File })
}

// hasRowWithReason reports whether only a row says why its function is not compared.
func (r Report) hasRowWithReason() bool {
	return slices.ContainsFunc(r.Rows(NotCompared, NotPorted), func(row FunctionResult) bool {
		return !slices.ContainsFunc(r.Checks, func(c Check) bool { return strings.Contains(c.Summary, row.Text) })
	})
}
