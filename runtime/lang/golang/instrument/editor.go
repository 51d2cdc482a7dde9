package instrument

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// An editor collects changes to a text. Insertions at one position keep the order in which they were made.
type editor struct {
	source    string
	positions *token.File
	edits     []edit
}

type edit struct {
	start, end int
	text       string
	// rank orders the insertions at one position, before the order in which they were made does.
	rank int
}

// An opening is an insertion before a node, whose text is decided once the node has been visited.
type opening int

func (e *editor) insert(pos token.Pos, format string, args ...any) {
	e.replace(pos, 0, format, args...)
}

// replace puts a text in place of the bytes at a position.
func (e *editor) replace(pos token.Pos, length int, format string, args ...any) {
	start := e.positions.Offset(pos)
	e.edits = append(e.edits, edit{start: start, end: start + length, text: fmt.Sprintf(format, args...)})
}

// open keeps the place for a call around a node. It must be called before the node is visited.
func (e *editor) open(node ast.Node) opening {
	e.insert(node.Pos(), "")
	return opening(len(e.edits) - 1)
}

// wrap makes a node the last argument of a call of the driver, whose beginning is given by format.
func (e *editor) wrap(o opening, node ast.Node, format string, args ...any) {
	e.edits[o].text = driver + "." + fmt.Sprintf(format, args...) + e.edits[o].text
	e.insert(node.End(), ")")
}

// enclose makes a node the last argument of a call, which lies within all that wrap puts around the node.
func (e *editor) enclose(node ast.Node, callStart string) {
	start := e.positions.Offset(node.Pos())
	end := e.positions.Offset(node.End())
	e.edits = append(e.edits,
		edit{start: start, end: start, text: callStart, rank: 1},
		edit{start: end, end: end, text: ")", rank: -1})
}

func (e *editor) hasEdits() bool {
	return slices.ContainsFunc(e.edits, func(change edit) bool { return change.text != "" })
}

func (e *editor) apply() string {
	slices.SortStableFunc(e.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.rank, b.rank))
	})
	var out strings.Builder
	copied := 0
	for _, change := range e.edits {
		out.WriteString(e.source[copied:change.start])
		out.WriteString(change.text)
		copied = change.end
	}
	out.WriteString(e.source[copied:])
	return out.String()
}

// text returns the plain source of a node.
func (e *editor) text(node ast.Node) string {
	return e.source[e.positions.Offset(node.Pos()):e.positions.Offset(node.End())]
}

// line returns the line of a position, whatever any //line comments say.
func (e *editor) line(pos token.Pos) int {
	return e.positions.PositionFor(pos, false).Line
}
