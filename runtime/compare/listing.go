package compare

// This file shares out each side's code among the rows, for a report. No verdict depends on it.
//
// A row gets, in this order:
//
//  1. the definitions of its callables, or the declaration of its route;
//  2. the helpers and constants in those files that no other row reaches;
//  3. if it is a class or a program, the lines of that class or file which are still nobody's.

import (
	"cmp"
	"maps"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// A rowKey tells the rows of a comparison apart.
type rowKey struct{ file, name string }

// A listing gathers the code of a comparison's rows, in all modes.
type listing struct {
	original, other sideListing
	witnesses       map[rowKey][]string
	accepted        map[rowKey][]record.AcceptedDifference
}

// add takes the subjects of a comparison that has run.
func (l *listing) add(c *comparison, subjects []*subject) {
	if l.witnesses == nil {
		l.original = newSideListing()
		l.other = newSideListing()
		l.witnesses = map[rowKey][]string{}
		l.accepted = map[rowKey][]record.AcceptedDifference{}
	}
	l.original.addFiles(c.original)
	l.other.addFiles(c.other)
	for _, s := range subjects {
		row := rowKey{s.module, s.rowName()}
		l.addCode(c, row, s)
		for _, w := range s.found.Witnesses {
			l.witnesses[row] = append(l.witnesses[row], w.Text)
		}
		for _, d := range c.Accepted {
			accepted := record.AcceptedDifference{Scope: d.Scope(), Why: d.Why}
			if s.isCoveredBy(d) && !slices.Contains(l.accepted[row], accepted) {
				l.accepted[row] = append(l.accepted[row], accepted)
			}
		}
	}
}

func (l *listing) addCode(c *comparison, row rowKey, s *subject) {
	switch {
	case s.IsProgram():
		l.original.addProgram(c.original, row)
		l.other.addProgram(c.other, row)
	case s.isRoute:
		l.original.addRoute(row)
		l.other.addRoute(row)
	case s.Callable != nil:
		l.original.addCallable(c.original, row, s.Callable)
		for _, binding := range s.Bindings[s.Callable] {
			l.other.addCallable(c.other, row, binding.To)
		}
		for _, part := range s.Parts {
			l.original.addCallable(c.original, rowKey{part.File, part.FullName()}, part)
		}
	}
}

// result returns the listing of some rows, or nil if no comparison has run.
func (l *listing) result(rows []record.FunctionResult, survivors []siteKey) *record.Listing {
	if l.witnesses == nil {
		return nil
	}
	result := &record.Listing{Original: l.original.sources(nil), Other: l.other.sources(survivors)}
	original := l.original.spans()
	other := l.other.spans()
	for _, row := range rows {
		key := rowKey{row.File, row.Name}
		result.Functions = append(result.Functions, record.ListedFunction{
			FunctionResult: row,
			Original:       record.JoinSpans(original[key]),
			Other:          record.JoinSpans(other[key]),
			Witnesses:      l.witnesses[key],
			Accepted:       l.accepted[key],
		})
	}
	return result
}

// A sideListing is one side's part of a listing.
type sideListing struct {
	files map[string]*listedFile
	own   map[rowKey][]record.Span
	// fields are shown in their own rows, and stay in their classes too.
	fields map[rowKey][]record.Span
	// wholes are the classes and programs, in the order of their rows.
	wholes []whole
}

// A whole is the span of a class or a program, of which its row gets what no other has.
type whole struct {
	row  rowKey
	span record.Span
}

func newSideListing() sideListing {
	return sideListing{
		files:  map[string]*listedFile{},
		own:    map[rowKey][]record.Span{},
		fields: map[rowKey][]record.Span{},
	}
}

// file returns one of a side's files, and adds it if it is new.
func (l *sideListing) file(side *runningSide, path string) *listedFile {
	if l.files[path] == nil {
		l.files[path] = newListedFile(side, path)
	}
	return l.files[path]
}

// addFiles adds the side's own files and those in which an input has run, with what the inputs did there.
func (l *sideListing) addFiles(side *runningSide) {
	sites := side.API().Sites
	for _, path := range side.from.modules() {
		l.file(side, path)
	}
	for id := range side.Taken {
		l.file(side, sites[id].File)
	}
	for id, key := range keysOf(sites) {
		f := l.files[key.File]
		if f == nil {
			continue
		}
		if key.IsBranch() {
			f.branches.add(key, side.Taken[id])
		}
		// An entry is its own parent, and nothing says whether the code around it has run.
		if key.Kind != protocol.Entry {
			f.mayHaveRun[key.Line] = f.mayHaveRun[key.Line] || side.Taken[sites[id].Parent]
		}
	}
}

func (l *sideListing) addProgram(side *runningSide, row rowKey) {
	l.wholes = append(l.wholes, whole{row, l.file(side, side.from.File).all()})
}

func (l *sideListing) addRoute(row rowKey) {
	for _, f := range l.files {
		l.own[row] = append(l.own[row], f.routeSpans(row.name)...)
	}
}

func (l *sideListing) addCallable(side *runningSide, row rowKey, c *protocol.Callable) {
	f := l.file(side, cmp.Or(c.File, side.from.File))
	own := f.spansOf(c)
	l.own[row] = append(l.own[row], own...)
	for _, class := range f.classSpans(c.Class) {
		if c.Role == protocol.Constructor {
			l.wholes = append(l.wholes, whole{row, class})
		} else if own == nil {
			l.fields[row] = append(l.fields[row], f.firstMention(c.Name, class)...)
		}
	}
}

// spans returns the code of each row.
func (l *sideListing) spans() map[rowKey][]record.Span {
	spans := maps.Clone(l.own)
	taken := slices.Concat(slices.Collect(maps.Values(l.own))...)
	for helper, rows := range l.usersOfHelpers(taken) {
		if len(rows) == 1 {
			spans[rows[0]] = append(spans[rows[0]], helper)
			taken = append(taken, helper)
		}
	}
	// A program's row is the first, and must leave the classes in its file to theirs.
	for _, w := range slices.Backward(l.wholes) {
		spans[w.row] = append(spans[w.row], w.span.Without(taken)...)
		taken = append(taken, w.span)
	}
	for row, field := range l.fields {
		spans[row] = append(spans[row], field...)
	}
	return spans
}

// usersOfHelpers returns the rows that reach each definition which is outside the taken spans.
func (l *sideListing) usersOfHelpers(taken []record.Span) map[record.Span][]rowKey {
	helpers := map[string]map[string][]record.Span{} // by file and name
	for path, f := range l.files {
		helpers[path] = f.helpers(taken)
	}
	users := map[record.Span][]rowKey{}
	words := map[record.Span][]string{}
	for row, own := range l.own {
		for queue := slices.Clone(own); len(queue) > 0; queue = queue[1:] {
			span := queue[0]
			if words[span] == nil {
				words[span] = lang.Words(l.files[span.File].codeIn(span))
			}
			for _, helper := range spansNamed(helpers[span.File], words[span]) {
				// Two users are enough to show that it, and all that it reaches, is shared.
				if len(users[helper]) < 2 && !slices.Contains(users[helper], row) {
					users[helper] = append(users[helper], row)
					queue = append(queue, helper)
				}
			}
		}
	}
	return users
}

func spansNamed(byName map[string][]record.Span, names []string) []record.Span {
	var spans []record.Span
	for _, name := range names {
		spans = append(spans, byName[name]...)
	}
	return spans
}

// sources returns the files in order, each with its own of the survivors.
func (l *sideListing) sources(survivors []siteKey) []record.Source {
	var sources []record.Source
	for _, path := range slices.Sorted(maps.Keys(l.files)) {
		// A site may be in code that a build has generated.
		if f := l.files[path]; f.hash != "" {
			sources = append(sources, f.source(survivors))
		}
	}
	return sources
}
