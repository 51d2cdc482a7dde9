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
	lines := f.branchesByLine()
	isUnreached := f.unreachedLines(lines)
	source := record.Source{Path: f.path, Hash: f.hash, Unreached: slices.Sorted(maps.Keys(isUnreached))}
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		switch b := lines[line]; {
		case isUnreached[line]:
		case b.share.Missing() > 0:
			partial := record.PartialLine{Line: line, Branches: b.share, IsErrorPath: !b.missesCounted}
			source.Partial = append(source.Partial, partial)
		default:
			source.Reached = append(source.Reached, line)
		}
	}
	for _, m := range survivors {
		if m.File == f.path {
			source.Survivors = append(source.Survivors, record.Survivor{Line: m.Line, Text: m.Text})
		}
	}
	return source
}

// unreachedLines returns those with a site inside a branch that no input took, and those of functions never called.
func (f *listedFile) unreachedLines(lines map[int]lineBranches) map[int]bool {
	isUnreached := map[int]bool{}
	for line, mayHaveRun := range f.mayHaveRun {
		// The sites of a function that is never called may share their line with code that has run.
		if !mayHaveRun && !lines[line].isReached() && !lines[line].hasEntry {
			isUnreached[line] = true
		}
	}
	for line, b := range lines {
		if !b.hasEntry || b.isReached() {
			continue
		}
		for _, inner := range f.uncalledFrom(line, lines) {
			isUnreached[inner] = true
		}
	}
	return isUnreached
}

// uncalledFrom returns the lines that hold nothing but a function whose entry, on some line, no input took.
func (f *listedFile) uncalledFrom(entry int, lines map[int]lineBranches) []int {
	body := f.indentedFrom(entry)
	isDeclared := slices.ContainsFunc(f.blocks, func(b region) bool { return b.First == entry })
	if !isDeclared {
		// It may be a value in an expression that has run. What is indented is then its body only after a brace.
		if !strings.HasSuffix(strings.TrimSpace(f.codeIn(f.span(entry, entry))), "{") {
			return nil
		}
		body.First++
		body.Last--
	}
	var uncalled []int
	for line := body.First; line <= body.Last; line++ {
		if lines[line].isReached() {
			return nil
		}
		uncalled = append(uncalled, line)
	}
	return uncalled
}
