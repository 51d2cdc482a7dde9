package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// instrument returns a file's source with calls of the driver: one before each statement
// if the side is measured, and a guard in main if it is a program. Every line keeps its number.
func instrument(file parsedFile, side lang.Side, driverPath string) string {
	insertions := map[int]string{} // by offset
	if main := file.mainFunction(); side.Mode == lang.RunProgram && main != nil && main.Body != nil {
		insertions[file.offset(main.Body.Lbrace)+1] = "defer " + driverPackage + ".GuardMain();"
	}
	if side.IsMeasured {
		for _, pos := range statementStarts(file) {
			insertions[file.offset(pos)] += fmt.Sprintf("%s.Hit(%d);", driverPackage, file.line(pos))
		}
	}
	if len(insertions) > 0 {
		insertions[file.offset(file.Name.End())] = fmt.Sprintf("; import %s %q", driverPackage, driverPath)
	}
	var out strings.Builder
	copied := 0
	for _, offset := range slices.Sorted(maps.Keys(insertions)) {
		out.WriteString(file.source[copied:offset])
		out.WriteString(insertions[offset])
		copied = offset
	}
	return out.String() + file.source[copied:]
}

// statementLines returns the lines that a measured file can report, in order.
func statementLines(file parsedFile) []int {
	var lines []int
	for _, pos := range statementStarts(file) {
		lines = append(lines, file.line(pos))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// statementStarts returns where each statement begins that another can be put before.
func statementStarts(file parsedFile) []token.Pos {
	var starts []token.Pos
	for node := range ast.Preorder(file.File) {
		for _, statement := range statementsOf(node) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause:
			default:
				starts = append(starts, statement.Pos())
			}
		}
	}
	return starts
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}
