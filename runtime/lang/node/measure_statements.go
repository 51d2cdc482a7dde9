package node

// This file prints statements, with a branch for each way that they can go.

import (
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"

	"vouch/runtime/compare/protocol"
)

// hit returns the statement that counts an entry or a branch.
func hit(site int) string {
	if site == noSite {
		return ""
	}
	return probe("hit", site) + ";"
}

// directives prints the strings, such as "use strict", that begin a body, and returns the rest of it.
func (r *rewriter) directives(list []ast.Statement) (string, []ast.Statement) {
	var code strings.Builder
	for ; len(list) > 0; list = list[1:] {
		s, ok := list[0].(*ast.ExpressionStatement)
		if !ok {
			break
		}
		text, ok := s.Expression.(*ast.StringLiteral)
		if !ok {
			break
		}
		code.WriteString(r.verbatim(text.Literal) + ";")
	}
	return code.String(), list
}

// verbatim prints text of the source, which may span lines.
func (r *rewriter) verbatim(text string) string {
	r.line += strings.Count(text, "\n")
	return text
}

// statements prints a list. A statement may change the parent of those that follow it.
func (r *rewriter) statements(list []ast.Statement) string {
	defer r.restore(r.scope)
	var code strings.Builder
	for _, s := range list {
		code.WriteString(r.statement(s))
	}
	return code.String()
}

func (r *rewriter) block(list ...ast.Statement) string {
	return "{" + r.statements(list) + "}"
}

// guarded prints a body that runs when a branch has been taken.
func (r *rewriter) guarded(branch int, body ast.Statement) string {
	defer r.restore(r.scope)
	r.enter(branch)
	return r.block(body)
}

// enter makes a branch the parent of what is printed next.
func (r *rewriter) enter(branch int) {
	r.parent = branch
	if branch != noSite && r.sites[branch].IsErrorPath {
		r.isQuiet = true
	}
}

// counted prints statements as a branch of their own.
func (r *rewriter) counted(node ast.Node, isErrorPath bool, list ...ast.Statement) string {
	defer r.restore(r.scope)
	branch := r.addSite(protocol.Branch, node)
	if branch != noSite {
		r.sites[branch].IsErrorPath = isErrorPath
	}
	r.enter(branch)
	return hit(branch) + r.statements(list)
}

// lineBreaks returns what takes the output to the line of a node.
func (r *rewriter) lineBreaks(node ast.Node) string {
	line, _ := r.position(node)
	return r.verbatim(strings.Repeat("\n", max(0, line-r.line)))
}

func (r *rewriter) statement(s ast.Statement) string {
	breaks := r.lineBreaks(s)
	return breaks + r.bareStatement(s)
}

func (r *rewriter) bareStatement(s ast.Statement) string {
	switch s := s.(type) {
	case *ast.BlockStatement:
		return r.block(s.List...)
	case *ast.EmptyStatement, *ast.DebuggerStatement:
		return ";"
	case *ast.ExpressionStatement:
		return r.expressionStatement(s.Expression)
	case *ast.VariableStatement:
		return "var " + r.bindings(s.List) + ";"
	case *ast.LexicalDeclaration:
		return s.Token.String() + " " + r.bindings(s.List) + ";"
	case *ast.FunctionDeclaration:
		return r.function(s.Function, onCall)
	case *ast.ClassDeclaration:
		return r.class(s.Class)
	case *ast.ReturnStatement:
		return r.returnStatement(s.Argument)
	case *ast.ThrowStatement:
		defer r.restore(r.scope)
		r.isQuiet = true
		return "throw " + r.expression(s.Argument) + ";"
	case *ast.BranchStatement:
		if s.Label == nil {
			return s.Token.String() + ";"
		}
		return s.Token.String() + " " + s.Label.Name.String() + ";"
	case *ast.LabelledStatement:
		defer r.restore(r.scope)
		return s.Label.Name.String() + ":" + r.statement(s.Statement)
	case *ast.IfStatement:
		return r.ifStatement(s)
	case *ast.SwitchStatement:
		return r.switchStatement(s)
	case *ast.TryStatement:
		return r.tryStatement(s)
	case *ast.WithStatement:
		return "with(" + r.expression(s.Object) + ")" + r.block(s.Body)
	}
	return r.loop(s)
}

func (r *rewriter) bindings(list []*ast.Binding) string {
	parts := make([]string, len(list))
	for i, binding := range list {
		parts[i] = r.target(binding.Target) + r.initializer(binding.Initializer)
	}
	return strings.Join(parts, ",")
}

func (r *rewriter) initializer(value ast.Expression) string {
	if value == nil {
		return ""
	}
	return "=" + r.expression(value)
}

func (r *rewriter) ifStatement(s *ast.IfStatement) string {
	_, throws := lastStatement(s.Consequent).(*ast.ThrowStatement)
	r.isGuard = throws && s.Alternate == nil
	test := r.condition(s.Test)
	r.isGuard = false
	if test.whenTrue != r.parent && handsOnError(s) {
		r.sites[test.whenTrue].IsErrorPath = true
	}
	if test.whenFalse != r.parent && isUnreachable(s.Alternate) {
		r.sites[test.whenFalse].IsErrorPath = true
	}
	code := "if(" + test.code + ")" + r.guarded(test.whenTrue, s.Consequent)
	if s.Alternate != nil {
		return code + "else" + r.guarded(test.whenFalse, s.Alternate)
	}
	if jumpsAway(s.Consequent) {
		r.parent = test.whenFalse
	}
	return code
}

func (r *rewriter) switchStatement(s *ast.SwitchStatement) string {
	var code strings.Builder
	code.WriteString("switch(" + r.discriminant(s) + "){")
	for _, clause := range s.Body {
		if clause.Test == nil {
			code.WriteString("default:")
		} else {
			code.WriteString("case " + r.expression(clause.Test) + ":")
		}
		isErrorPath := len(clause.Consequent) == 1 && isUnreachable(clause.Consequent[0])
		code.WriteString(r.counted(clause, isErrorPath, clause.Consequent...))
	}
	return code.String() + "}"
}

func (r *rewriter) tryStatement(s *ast.TryStatement) string {
	code := "try" + r.block(s.Body.List...)
	if handler := s.Catch; handler != nil {
		code += "catch"
		if handler.Parameter != nil {
			code += "(" + r.target(handler.Parameter) + ")"
		}
		// Past the limit of steps, counting the handler throws again. So the code cannot catch that for good.
		_, rethrows := lastStatement(handler.Body).(*ast.ThrowStatement)
		code += "{" + r.counted(handler, rethrows, handler.Body.List...) + "}"
	}
	if s.Finally != nil {
		code += "finally{" + probe("enterFinally") + ";" + r.block(s.Finally.List...) + "}"
	}
	return code
}

// loop prints a loop, each turn of which takes a branch: that of its condition, or else one in its body.
func (r *rewriter) loop(s ast.Statement) string {
	switch s := s.(type) {
	case *ast.WhileStatement:
		test := r.condition(s.Test)
		return "while(" + test.code + ")" + r.loopBody(test, s.Body)
	case *ast.DoWhileStatement:
		body := r.countedBody(s.Body)
		return "do" + body + "while(" + r.condition(s.Test).code + ");"
	case *ast.ForStatement:
		return r.forStatement(s)
	case *ast.ForInStatement:
		return "for(" + r.loopVariable(s.Into) + " in " + r.expression(s.Source) + ")" + r.countedBody(s.Body)
	case *ast.ForOfStatement:
		keyword := "for("
		if s.Await {
			keyword = "for await("
		}
		return keyword + r.loopVariable(s.Into) + " of " + r.expression(s.Source) + ")" + r.countedBody(s.Body)
	}
	return r.unknown()
}

func (r *rewriter) countedBody(body ast.Statement) string {
	return "{" + r.counted(body, false, body) + "}"
}

func (r *rewriter) loopBody(test condition, body ast.Statement) string {
	if test.whenTrue == r.parent {
		return r.countedBody(body)
	}
	return r.guarded(test.whenTrue, body)
}

func (r *rewriter) forStatement(s *ast.ForStatement) string {
	var start, update string
	switch initializer := s.Initializer.(type) {
	case *ast.ForLoopInitializerExpression:
		start = r.expression(initializer.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		start = "var " + r.bindings(initializer.List)
	case *ast.ForLoopInitializerLexicalDecl:
		start = initializer.LexicalDeclaration.Token.String() + " " + r.bindings(initializer.LexicalDeclaration.List)
	}
	test := r.unbranched("")
	if s.Test != nil {
		test = r.condition(s.Test)
	}
	if s.Update != nil {
		update = r.under(test.whenTrue, s.Update)
	}
	return fmt.Sprintf("for(%s;%s;%s)%s", start, test.code, update, r.loopBody(test, s.Body))
}

func (r *rewriter) loopVariable(into ast.ForInto) string {
	switch into := into.(type) {
	case *ast.ForIntoVar:
		return "var " + r.bindings([]*ast.Binding{into.Binding})
	case *ast.ForIntoExpression:
		return r.target(into.Expression)
	case *ast.ForDeclaration:
		if into.IsConst {
			return "const " + r.target(into.Target)
		}
		return "let " + r.target(into.Target)
	}
	return r.unknown()
}

// lastStatement returns the last statement in a block, or any other statement itself.
func lastStatement(s ast.Statement) ast.Statement {
	if block, ok := s.(*ast.BlockStatement); ok && len(block.List) > 0 {
		return lastStatement(block.List[len(block.List)-1])
	}
	return s
}

// jumpsAway reports whether control never passes from a statement to the next.
func jumpsAway(s ast.Statement) bool {
	switch lastStatement(s).(type) {
	case *ast.ReturnStatement, *ast.ThrowStatement, *ast.BranchStatement:
		return true
	}
	return false
}

// handsOnError reports whether a statement is like `if (err) throw err`, or guards what cannot be reached.
func handsOnError(s *ast.IfStatement) bool {
	name := nameOf(s.Test)
	return (name == "err" || name == "error") && jumpsAway(s.Consequent) || isUnreachable(s.Consequent)
}

// isUnreachable reports whether a statement ends by throwing an error that says it cannot be reached.
func isUnreachable(s ast.Statement) bool {
	throw, ok := lastStatement(s).(*ast.ThrowStatement)
	if !ok {
		return false
	}
	made, ok := throw.Argument.(*ast.NewExpression)
	if !ok || len(made.ArgumentList) == 0 {
		return false
	}
	message, ok := made.ArgumentList[0].(*ast.StringLiteral)
	return ok && strings.Contains(strings.ToLower(message.Literal), "unreachable")
}
