package instrument

// This file plants the mutants of values, and decides where a mutant would say nothing of the code.

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// change returns the text of a mutant that puts one thing in place of another.
func change(from, to any) string {
	return fmt.Sprintf("`%v` to `%v`", from, to)
}

// mutateConstant plants the mutant of a whole constant expression, whose parts must stay constant.
func (r *rewriter) mutateConstant(e ast.Expr, at place) {
	if !r.canMutate(at) {
		return
	}
	value := r.info.Types[e].Value
	if isPlainBool(r.typeOf(e)) {
		mutant := r.addMutant(e.Pos(), at, change(value, !constant.BoolVal(value)))
		r.wrap(r.open(e), e, "Negate(%d, ", mutant)
		return
	}
	t, isScalar := r.scalarOf(e)
	_, isLiteral := ast.Unparen(e).(*ast.BasicLit)
	_, isNamed := types.Unalias(r.typeOf(e)).(*types.Named)
	switch {
	case !isScalar || isNamed && !isLiteral: // such as a member of an enum, or a duration
	case t.class == stringClass:
		text := fmt.Sprintf("`%s` gets one more character", value)
		r.wrap(r.open(e), e, "Lengthen[%s](%d, ", t.name, r.addMutant(e.Pos(), at, text))
	case t.class == integerClass || canBeIncremented(value):
		r.wrap(r.open(e), e, "Increment[%s](%d, ", t.name, r.addMutant(e.Pos(), at, incrementText(e, value)))
	}
}

// canBeIncremented reports whether adding one changes a float.
func canBeIncremented(value constant.Value) bool {
	f, _ := constant.Float64Val(value)
	return f+1 != f
}

func incrementText(e ast.Expr, value constant.Value) string {
	next := constant.BinaryOp(value, token.ADD, constant.MakeInt64(1))
	if literal, isLiteral := e.(*ast.BasicLit); isLiteral && literal.Kind == token.CHAR {
		code, _ := constant.Int64Val(constant.ToInt(next))
		return change(literal.Value, strconv.QuoteRune(rune(code)))
	}
	return change(value, next)
}

// mutateResult plants a mutant around a returned value that has none inside it.
func (r *rewriter) mutateResult(around opening, e ast.Expr, at place) {
	if !r.canMutate(at) || !r.canWrap(e, at) || r.isPermission(e) {
		return
	}
	t := r.typeOf(e)
	scalar, isScalar := r.scalarOf(e)
	switch {
	case isPlainBool(t):
		r.wrap(around, e, "Negate(%d, ", r.addMutant(e.Pos(), at, "the result is negated"))
	case scalar.class == stringClass:
		mutant := r.addMutant(e.Pos(), at, "the result gets one more character")
		r.wrap(around, e, "Lengthen[%s](%d, ", scalar.name, mutant)
	case isScalar:
		r.wrap(around, e, "Increment[%s](%d, ", scalar.name, r.addMutant(e.Pos(), at, "the result is one more"))
	case canBeZeroed(t) && !isEmptyLiteral(e) && !r.mayBeUntyped(e):
		r.wrap(around, e, "Zero(%d, ", r.addMutant(e.Pos(), at, "the result is its zero value"))
	}
}

// canBeZeroed reports whether the type of a call of Zero can be inferred from a value of type t.
func canBeZeroed(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Tuple, *types.Signature:
		return false
	}
	return !isError(t)
}

// mayBeUntyped reports whether e may have its type only from its context, as a constant or a shift of one does.
func (r *rewriter) mayBeUntyped(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return true
	case *ast.UnaryExpr:
		return e.Op != token.AND
	}
	return r.isConstant(e) || r.info.Types[e].IsNil()
}

func isEmptyLiteral(e ast.Expr) bool {
	literal, isLiteral := e.(*ast.CompositeLit)
	return isLiteral && len(literal.Elts) == 0
}

// canBeLeftOut reports whether a statement gets the mutant that skips it.
func (r *rewriter) canBeLeftOut(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.IncDecStmt:
		return true
	case *ast.AssignStmt:
		isVariable := func(target ast.Expr) bool { return r.text(target) != "_" }
		return s.Tok != token.DEFINE && slices.ContainsFunc(s.Lhs, isVariable)
	}
	call := callIn(s)
	if call == nil || r.isMessage(call) || r.isFinal(s) || setsPermission(r.calleeOf(call)) {
		return false
	}
	// Locks and cleaning up show only in timing, or in what a comparison does not look at.
	called := r.calleeOf(call)
	return called.pkg != "sync" && called.name != "Close" && !called.is("time", "Sleep") && !isCapacityHint(called)
}

// callIn returns the call that a statement consists of, or nil.
func callIn(s ast.Stmt) *ast.CallExpr {
	statement, isExpression := s.(*ast.ExprStmt)
	if !isExpression {
		return nil
	}
	call, _ := ast.Unparen(statement.X).(*ast.CallExpr)
	return call
}

// isMessage reports whether a call panics, makes an error, logs, or prints to standard error.
func (r *rewriter) isMessage(call *ast.CallExpr) bool {
	called := r.calleeOf(call)
	switch {
	case called.is("", "panic", "print", "println"), isLogger(called.pkg), makesError(called):
		return true
	case len(call.Args) > 0 && r.text(call.Args[0]) == "os.Stderr":
		return true
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	return isMethod && r.text(method.X) == "os.Stderr"
}

func makesError(called callee) bool {
	isOfErrors := called.pkg == "errors" || strings.HasSuffix(called.pkg, "/errors")
	return called.name == "Errorf" || isOfErrors && !slices.Contains([]string{"Is", "As", "AsType"}, called.name)
}

var loggers = []string{"log", "log/slog", "go.uber.org/zap", "github.com/sirupsen/logrus", "github.com/rs/zerolog"}

func isLogger(pkg string) bool {
	return slices.Contains(loggers, pkg)
}

func isCapacityHint(called callee) bool {
	return called.name == "Grow" || called.is("bufio", "Buffer", "NewReaderSize", "NewWriterSize")
}

// permissionLiteral matches a number that is spelled as a file's permissions are, such as 0644.
var permissionLiteral = regexp.MustCompile(`^0[oO]?[4-7][0-7][0-7]$`)

// isPermission reports whether e is the mode of a file.
func (r *rewriter) isPermission(e ast.Expr) bool {
	if literal, isLiteral := e.(*ast.BasicLit); isLiteral && permissionLiteral.MatchString(literal.Value) {
		return true
	}
	named, isNamed := types.Unalias(r.typeOf(e)).(*types.Named)
	return isNamed && named.Obj().Name() == "FileMode" && named.Obj().Pkg().Path() == "io/fs"
}

func setsPermission(called callee) bool {
	return called.is("os", "Chmod") || called.is("syscall", "Chmod", "Fchmod", "Umask")
}

// isFatalLog reports whether a statement logs and then ends the process.
func (r *rewriter) isFatalLog(s ast.Stmt) bool {
	call := callIn(s)
	if call == nil {
		return false
	}
	called := r.calleeOf(call)
	return isLogger(called.pkg) && strings.HasPrefix(called.name, "Fatal")
}

// isFinal reports whether a statement panics or ends the process.
func (r *rewriter) isFinal(s ast.Stmt) bool {
	call := callIn(s)
	return call != nil && (r.text(call.Fun) == "panic" || r.calleeOf(call).is("os", "Exit") || r.isFatalLog(s))
}

// endsInJump reports whether the statement after a block cannot be reached from its end.
func (r *rewriter) endsInJump(body []ast.Stmt) bool {
	switch lastOf(body).(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return r.isFinal(lastOf(body))
}

// isUnreachable reports whether a block only panics to say that it is never run.
func (r *rewriter) isUnreachable(body []ast.Stmt) bool {
	return len(body) == 1 && r.isFinal(body[0]) && strings.Contains(strings.ToLower(r.text(body[0])), "unreachable")
}

// lastError returns the last result of a return statement if that is an error other than nil, or else nil.
func (r *rewriter) lastError(s ast.Stmt) ast.Expr {
	statement, isReturn := s.(*ast.ReturnStmt)
	if !isReturn || len(statement.Results) == 0 {
		return nil
	}
	if last := statement.Results[len(statement.Results)-1]; isError(r.typeOf(last)) {
		return ast.Unparen(last)
	}
	return nil
}

// returnsNewError reports whether a statement is sure to return an error, so that its other results do not count.
func (r *rewriter) returnsNewError(s *ast.ReturnStmt) bool {
	switch last := r.lastError(s).(type) {
	case *ast.CallExpr:
		return makesError(r.calleeOf(last)) || len(s.Results) > 1 && r.isZero(s.Results[0])
	case *ast.Ident:
		return isPackageLevel(r.info.Uses[last]) || len(s.Results) > 1 && r.isZero(s.Results[0])
	case *ast.SelectorExpr:
		return isPackageLevel(r.info.Uses[last.Sel])
	case *ast.CompositeLit, *ast.UnaryExpr:
		return true
	}
	return false
}

func (r *rewriter) isZero(e ast.Expr) bool {
	return slices.Contains([]string{"0", `""`, "false", "nil"}, r.text(e)) || isEmptyLiteral(e)
}

// handsOnError reports whether a statement is "if err != nil", with a body that only reports the error.
func (r *rewriter) handsOnError(s *ast.IfStmt) bool {
	test, isBinary := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !isBinary || test.Op != token.NEQ || r.text(test.Y) != "nil" || !isError(r.typeOf(test.X)) {
		return false
	}
	body := s.Body.List
	last := lastOf(body)
	ending, isReturn := last.(*ast.ReturnStmt)
	isBareReturn := isReturn && len(ending.Results) == 0
	if !isBareReturn && r.lastError(last) == nil && !r.isFinal(last) {
		return false
	}
	doesMore := func(s ast.Stmt) bool { return callIn(s) == nil || !r.isMessage(callIn(s)) }
	return !slices.ContainsFunc(body[:len(body)-1], doesMore)
}

// picksExtreme reports whether a statement spells out a minimum, a maximum or an absolute value,
// as "if x > best { best = x }" does.
func (r *rewriter) picksExtreme(s *ast.IfStmt) bool {
	test, isBinary := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !isBinary || len(s.Body.List) != 1 {
		return false
	}
	a, b := r.text(test.X), r.text(test.Y)
	forms := []string{a + " = " + b, b + " = " + a, "return " + a, "return " + b}
	if b == "0" {
		forms = []string{a + " = 0", a + " = -" + a, a + " *= -1", "return -" + a}
	}
	return slices.Contains(forms, r.text(s.Body.List[0]))
}
