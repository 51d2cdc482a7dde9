package instrument

// This file visits functions and statements, and plants entries and branches.

import (
	"go/ast"
	"go/token"
	"slices"

	"vouch/runtime/compare/protocol"
)

func (r *rewriter) declarations() {
	for _, decl := range r.tree.Decls {
		fn, isFunction := decl.(*ast.FuncDecl)
		switch {
		case !isFunction || fn.Recv == nil && fn.Name.Name == "init" && !r.options.MeasuresInit:
			r.laterFunctions(decl)
		case fn.Body != nil:
			isMethod := fn.Recv != nil
			r.function(fn, fn.Body, place{
				isMuted:     isMethod && fn.Name.Name == "Error",
				ignoresTies: isMethod && fn.Name.Name == "Less",
			})
		}
	}
}

// laterFunctions visits the function literals in code that runs while the side loads, which an input may call.
func (r *rewriter) laterFunctions(code ast.Node) {
	calledAtOnce := map[ast.Expr]bool{}
	ast.Inspect(code, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			calledAtOnce[ast.Unparen(node.Fun)] = true
		case *ast.FuncLit:
			if !calledAtOnce[node] {
				r.function(node, node.Body, place{})
				return false
			}
		}
		return true
	})
}

func (r *rewriter) function(fn ast.Node, body *ast.BlockStmt, at place) {
	entry := r.addSite(protocol.Entry, fn.Pos(), at)
	r.insert(body.Lbrace+1, "%s.Hit(%d);", driver, entry)
	r.block(body.List, at.under(entry))
}

// branch plants a branch for the statements that follow the brace or colon at a position, and visits them.
func (r *rewriter) branch(opener token.Pos, body []ast.Stmt, at place) {
	if r.isUnreachable(body) {
		at = at.onErrorPath()
	}
	site := r.addSite(protocol.Branch, opener, at)
	r.insert(opener+1, "%s.Hit(%d);", driver, site)
	r.block(body, at.under(site))
}

func (at place) onErrorPath() place {
	at.isErrorPath = true
	return at.muted()
}

func (r *rewriter) block(statements []ast.Stmt, start place) {
	at := start
	for _, s := range statements {
		for {
			labeled, isLabeled := s.(*ast.LabeledStmt)
			if !isLabeled {
				break
			}
			s = labeled.Stmt
			at = start // a goto may skip the branches above
		}
		at.parent = r.statement(s, at)
	}
}

// statement visits a statement of a block, and returns the parent of those that follow it.
func (r *rewriter) statement(s ast.Stmt, at place) int {
	switch s := s.(type) {
	case *ast.IfStmt:
		return r.ifStatement(s, at)
	case *ast.BlockStmt:
		r.block(s.List, at)
	case *ast.ForStmt:
		r.forStatement(s, at)
	case *ast.RangeStmt:
		if s.Value != nil || !isArray(r.typeOf(s.X)) { // else it is not evaluated, unless it holds a call
			r.expressions(at, s.X)
		}
		r.branch(s.Body.Lbrace, s.Body.List, at)
	case *ast.SwitchStmt:
		r.switchStatement(s, at)
	case *ast.TypeSwitchStmt:
		r.simpleStatement(s.Init, at)
		r.simpleStatement(s.Assign, at)
		r.clauses(s.Body, at)
	case *ast.SelectStmt:
		r.clauses(s.Body, at)
	case *ast.BranchStmt:
		if s.Tok == token.GOTO { // which can make a loop without a branch
			r.insert(s.Pos(), "%s.Step();", driver)
		}
	case *ast.ReturnStmt:
		r.returnStatement(s, at)
	case *ast.DeclStmt:
		r.declaration(s.Decl.(*ast.GenDecl), at)
	case *ast.GoStmt:
		r.expressions(at, s.Call)
	case *ast.DeferStmt:
		r.expressions(at, s.Call)
	default:
		r.omissibleStatement(s, at)
	}
	return at.parent
}

func (r *rewriter) declaration(decl *ast.GenDecl, at place) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		r.expressions(at, spec.(*ast.ValueSpec).Values...)
	}
}

// omissibleStatement visits a simple statement that stands in a block, where an "if" can be put around it.
func (r *rewriter) omissibleStatement(s ast.Stmt, at place) {
	if r.isFatalLog(s) {
		r.insert(s.Pos(), "%s.Flush();", driver)
	}
	if !r.canMutate(at) || !r.canBeLeftOut(s) {
		r.simpleStatement(s, at)
		return
	}
	r.insert(s.Pos(), "if %s.Keeps(%d) {", driver, r.addMutant(s.Pos(), at, "the statement is left out"))
	r.simpleStatement(s, at)
	r.insert(s.End(), "}")
}

// simpleStatement visits a statement that may stand in the header of another. It may be nil.
func (r *rewriter) simpleStatement(s ast.Stmt, at place) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		r.expressions(at, s.X)
	case *ast.SendStmt:
		r.expressions(at, s.Chan, s.Value)
	case *ast.IncDecStmt:
		r.incrementStatement(s, at)
	case *ast.AssignStmt:
		r.assignment(s, at)
	}
}

func (r *rewriter) assignment(s *ast.AssignStmt, at place) {
	at = r.evaluating(at, slices.Concat(s.Lhs, s.Rhs)...)
	for _, target := range s.Lhs {
		r.target(target, at)
	}
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		r.compoundAssignment(s, at)
		return
	}
	for _, value := range s.Rhs {
		r.expression(value, at)
	}
}

// target visits what is assigned to. A store in a map is no lookup.
func (r *rewriter) target(e ast.Expr, at place) {
	r.noteChange(e)
	if index, isIndex := ast.Unparen(e).(*ast.IndexExpr); isIndex {
		r.expression(index.X, at)
		r.expression(index.Index, at)
	} else {
		r.expression(e, at)
	}
}

func (r *rewriter) ifStatement(s *ast.IfStmt, at place) int {
	r.simpleStatement(s.Init, at)
	test := at
	test.ignoresTies = at.ignoresTies || r.picksExtreme(s)
	ways := r.condition(s.Cond, test)

	r.guardedBlock(s.Body.List, at, ways.whenTrue, r.handsOnError(s) || r.isUnreachable(s.Body.List))
	afterElse := ways.whenFalse
	switch other := s.Else.(type) {
	case *ast.IfStmt:
		afterElse = r.ifStatement(other, at.under(ways.whenFalse))
	case *ast.BlockStmt:
		r.guardedBlock(other.List, at, ways.whenFalse, r.isUnreachable(other.List))
	}
	if r.endsInJump(s.Body.List) {
		return afterElse
	}
	return at.parent
}

// guardedBlock visits statements that a condition leads to. The guard is at.parent if no one branch does.
func (r *rewriter) guardedBlock(body []ast.Stmt, at place, guard int, isErrorPath bool) {
	if isErrorPath {
		if guard != at.parent {
			r.result.Sites[guard].IsErrorPath = true
		}
		at = at.onErrorPath()
	}
	r.block(body, at.under(guard))
}

func (r *rewriter) forStatement(s *ast.ForStmt, at place) {
	r.simpleStatement(s.Init, at)
	if s.Cond == nil || r.isConstant(s.Cond) {
		r.branch(s.Body.Lbrace, s.Body.List, at)
	} else {
		at.parent = r.condition(s.Cond, at).whenTrue
		if hasConstantOperand(r.info, s.Cond) { // which may decide it before any branch is taken
			r.insert(s.Body.Lbrace+1, "%s.Step();", driver)
		}
		r.block(s.Body.List, at)
	}
	// A counter does not overflow, and any input catches its mutant, at the cost of a whole budget.
	if _, isCounter := s.Post.(*ast.IncDecStmt); !isCounter {
		r.simpleStatement(s.Post, at)
	}
}

func (r *rewriter) switchStatement(s *ast.SwitchStmt, at place) {
	r.simpleStatement(s.Init, at)
	if s.Tag == nil {
		r.conditionalClauses(s.Body, at)
		return
	}
	r.switchTag(s, at)
	for _, clause := range s.Body.List {
		for _, value := range clause.(*ast.CaseClause).List {
			r.expressions(at, value)
		}
	}
	r.clauses(s.Body, at)
}

// clauses plants a branch in each case of a switch or a select.
func (r *rewriter) clauses(body *ast.BlockStmt, at place) {
	for _, clause := range body.List {
		switch clause := clause.(type) {
		case *ast.CaseClause:
			r.branch(clause.Colon, clause.Body, at)
		case *ast.CommClause:
			r.branch(clause.Colon, clause.Body, at)
		}
	}
}

// conditionalClauses visits a switch without a tag, which is a chain of conditions.
func (r *rewriter) conditionalClauses(body *ast.BlockStmt, at place) {
	test := at
	isFallenInto := false
	for _, s := range body.List {
		clause := s.(*ast.CaseClause)
		before := test
		var ways outcomes
		for _, condition := range clause.List {
			ways = r.condition(condition, test)
			test.parent = ways.whenFalse
		}
		if len(clause.List) == 1 && !isFallenInto {
			r.guardedBlock(clause.Body, before, ways.whenTrue, r.isUnreachable(clause.Body))
		} else {
			r.branch(clause.Colon, clause.Body, at)
		}
		last, isJump := lastOf(clause.Body).(*ast.BranchStmt)
		isFallenInto = isJump && last.Tok == token.FALLTHROUGH
	}
}

func (r *rewriter) returnStatement(s *ast.ReturnStmt, at place) {
	if r.returnsNewError(s) {
		at = at.muted()
	}
	at = r.evaluating(at, s.Results...)
	for _, result := range s.Results {
		around := r.open(result)
		before := r.mutants
		r.expression(result, at)
		if r.mutants == before {
			r.mutateResult(around, result, at)
		}
	}
}

// lastOf returns the last of some statements, or nil.
func lastOf(statements []ast.Stmt) ast.Stmt {
	if len(statements) == 0 {
		return nil
	}
	return statements[len(statements)-1]
}
