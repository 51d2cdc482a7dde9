package compare

// This file says line by line what the inputs did in a file. Drivers count branches, and not statements,
// so a line gets a mark only where its sites, or those of its function, leave no doubt.

import (
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// lineBranches sums up the entries and branches on one line.
type lineBranches struct {
	share    record.Share
	hasEntry bool
	// missesCounted says that one which was not taken does more than hand on an error.
	missesCounted bool
}

func (b lineBranches) isReached() bool {
	return b.share[0] > 0
}

func (f *listedFile) branchesByLine() map[int]lineBranches {
	lines := map[int]lineBranches{}
	for key, isTaken := range f.branches {
		b := lines[key.Line]
		b.share.Add(isTaken)
		b.hasEntry = b.hasEntry || key.Kind == protocol.Entry
		b.missesCounted = b.missesCounted || !isTaken && !key.IsErrorPath
		lines[key.Line] = b
	}
	return lines
}

// source returns the file with its marks, and with its own of the survivors.
func (f *listedFile) source(survivors []siteKey) record.Source {
	source := record.Source{Path: f.path, Hash: f.hash}
	lines := f.branchesByLine()
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		switch b := lines[line]; {
		case !b.isReached():
			source.Unreached = append(source.Unreached, f.unreachedFrom(line, lines)...)
		case b.share.Missing() > 0:
			partial := record.PartialLine{Line: line, Branches: b.share, IsErrorPath: !b.missesCounted}
			source.Partial = append(source.Partial, partial)
		default:
			source.Reached = append(source.Reached, line)
		}
	}
	for line, mayHaveRun := range f.mayHaveRun {
		if !mayHaveRun && !lines[line].isReached() {
			source.Unreached = append(source.Unreached, line)
		}
	}
	slices.Sort(source.Unreached)
	source.Unreached = slices.Compact(source.Unreached)
	for _, m := range survivors {
		if m.File == f.path {
			source.Survivors = append(source.Survivors, record.Survivor{Line: m.Line, Text: m.Text})
		}
	}
	return source
}

// unreachedFrom returns a line on which no branch was taken, and the body of any function that it begins.
func (f *listedFile) unreachedFrom(first int, lines map[int]lineBranches) []int {
	if !lines[first].hasEntry || !f.beginsBody(first) {
		return []int{first}
	}
	var unreached []int
	for line, last := first, f.indentedFrom(first).Last; line <= last; line++ {
		if lines[line].isReached() {
			return []int{first}
		}
		unreached = append(unreached, line)
	}
	return unreached
}

// beginsBody reports whether what is indented below a line with an entry is that function's.
// It is not if the function is a short one in an expression.
func (f *listedFile) beginsBody(line int) bool {
	endsInBrace := strings.HasSuffix(strings.TrimSpace(f.codeIn(f.span(line, line))), "{")
	return endsInBrace || slices.ContainsFunc(f.blocks, func(b region) bool { return b.First == line })
}
