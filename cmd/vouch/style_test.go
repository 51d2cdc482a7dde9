package main

// These tests refuse two ways of packing code that no linter knows.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"
)

// hidesStatement reports whether a node is `if STATEMENT; CONDITION` with a condition that is not about the statement.
func hidesStatement(node ast.Node) bool {
	branch, ok := node.(*ast.IfStmt)
	if !ok || branch.Init == nil {
		return false
	}
	var assigned []ast.Expr
	switch statement := branch.Init.(type) {
	case *ast.AssignStmt:
		assigned = statement.Lhs
	case *ast.IncDecStmt:
		assigned = []ast.Expr{statement.X}
	}
	for part := range ast.Preorder(branch.Cond) {
		used, isExpression := part.(ast.Expr)
		isUsed := func(e ast.Expr) bool { return types.ExprString(e) == types.ExprString(used) }
		if isExpression && slices.ContainsFunc(assigned, isUsed) {
			return false
		}
	}
	return true
}

// isMapAsTernary reports whether a node is a literal of map[bool]T that has entries.
func isMapAsTernary(node ast.Node) bool {
	literal, ok := node.(*ast.CompositeLit)
	if !ok || len(literal.Elts) == 0 {
		return false
	}
	mapType, ok := literal.Type.(*ast.MapType)
	return ok && types.ExprString(mapType.Key) == "bool"
}

func TestCodeIsNotPacked(t *testing.T) {
	for _, f := range sourceFiles() {
		for node := range ast.Preorder(f.syntax) {
			if hidesStatement(node) {
				t.Errorf("%s: the condition is not about the statement before it: give that a line", f.position(node))
			}
			if isMapAsTernary(node) {
				t.Errorf("%s: write an if statement in place of a map from bool", f.position(node))
			}
		}
	}
}

func TestPackedCodeIsRecognised(t *testing.T) {
	for code, want := range map[string]bool{
		`if r.Parent = ""; !isAbs(r.Path) {}`:   true,
		`if run(); done {}`:                     true,
		`if n++; limit > 0 {}`:                  true,
		`_ = map[bool]int{true: 1}[b]`:          true,
		`if err := run(); err != nil {}`:        false,
		`if r.Path = clean(p); r.Path == "" {}`: false,
		`counts := map[bool]int{}`:              false,
	} {
		file := must(parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+code+"}", 0))
		nodes := slices.Collect(ast.Preorder(file))
		got := slices.ContainsFunc(nodes, hidesStatement) || slices.ContainsFunc(nodes, isMapAsTernary)
		if got != want {
			t.Errorf("%s is taken for packed: %v", code, got)
		}
	}
}
