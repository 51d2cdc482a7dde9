package instrument

// This file visits expressions, and plants the probes that stand for operators.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"runtime"
	"strings"

	"vouch/runtime/compare/protocol"
)

// maxMutatedElements bounds the literals that get mutants. A larger one is a table, and would slow the build.
const maxMutatedElements = 64

// expressions visits expressions that are evaluated together, such as those of one statement.
func (r *rewriter) expressions(at place, all ...ast.Expr) {
	at = r.evaluating(at, all...)
	for _, e := range all {
		r.expression(e, at)
	}
}

// expression visits a value. It does nothing for nil or a type.
func (r *rewriter) expression(e ast.Expr, at place) {
	if r.isPermission(e) {
		at = at.muted()
	}
	if r.isConstant(e) {
		r.mutateConstant(e, at)
		return
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		r.function(e, e.Body, at)
	case *ast.BinaryExpr:
		r.binary(e, at)
	case *ast.CallExpr:
		r.call(e, at)
	case *ast.CompositeLit:
		r.compositeLiteral(e, at)
	case *ast.IndexExpr:
		r.index(e, at)
	case *ast.SliceExpr:
		r.expression(e.X, at)
		r.expression(e.Low, at)
		r.expression(e.High, at)
		r.expression(e.Max, at.muted())
	case *ast.ParenExpr:
		r.expression(e.X, at)
	case *ast.SelectorExpr:
		r.expression(e.X, at)
	case *ast.StarExpr:
		r.expression(e.X, at)
	case *ast.TypeAssertExpr:
		r.expression(e.X, at)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			r.noteChange(e.X)
		}
		r.expression(e.X, at)
	}
}

func (r *rewriter) compositeLiteral(e *ast.CompositeLit, at place) {
	if len(e.Elts) > maxMutatedElements || isError(r.typeOf(e)) {
		at = at.muted()
	}
	for _, element := range e.Elts {
		if pair, hasKey := element.(*ast.KeyValueExpr); hasKey {
			element = pair.Value // a key may be a field, or have to be constant
		}
		r.expression(element, at)
	}
}

func (r *rewriter) binary(e *ast.BinaryExpr, at place) {
	_, isComparison := relations[e.Op]
	switch {
	case isLogical(e) && isPlainBool(r.typeOf(e)):
		r.logic(e, at)
	case isLogical(e):
		r.expressions(at, e.X)
		r.expressions(at, e.Y)
	case !r.canWrap(e, at):
		r.operands(e, at)
	case isComparison:
		r.comparison(e, at)
	case e.Op == token.SHL:
		r.shift(e, at)
	default:
		r.arithmetic(e, at)
	}
}

func (r *rewriter) operands(e *ast.BinaryExpr, at place) {
	r.expression(e.X, at)
	r.expression(e.Y, at)
}

// replaceOperator makes the operands of e the last arguments of a call of the driver.
func (r *rewriter) replaceOperator(e *ast.BinaryExpr, at place, callStart string) {
	around := r.open(e)
	r.replace(e.OpPos, len(e.Op.String()), ",")
	r.operands(e, at)
	r.wrap(around, e, "%s", callStart)
}

// An operator says what the driver calls one, and what its mutant makes of it.
type operator struct {
	name    string
	mutated token.Token
}

var relations = map[token.Token]operator{
	token.LSS: {"Less", token.LEQ},
	token.LEQ: {"LessOrEqual", token.LSS},
	token.GTR: {"Greater", token.GEQ},
	token.GEQ: {"GreaterOrEqual", token.GTR},
	token.EQL: {"Equal", token.NEQ},
	token.NEQ: {"NotEqual", token.EQL},
}

var comparers = map[class]string{
	integerClass: "CompareIntegers",
	floatClass:   "CompareFloats",
	stringClass:  "CompareStrings",
}

func (r *rewriter) comparison(e *ast.BinaryExpr, at place) {
	if !isPlainBool(r.typeOf(e)) {
		r.operands(e, at)
		return
	}
	relation := relations[e.Op]
	isEquality := e.Op == token.EQL || e.Op == token.NEQ
	mutant := noMutant
	operand, isScalar := r.scalarOf(e.X)
	isScalar = isScalar && types.Identical(r.typeOf(e.X), r.typeOf(e.Y))
	if isEquality || isScalar && !at.ignoresTies {
		mutant = r.addMutant(e.OpPos, at, change(e.Op, relation.mutated))
	}
	if isScalar {
		site := r.addSite(protocol.Comparison, e.OpPos, at)
		probe := comparers[operand.class] + "[" + operand.name + "]"
		at.isMuted = at.isMuted || at.ignoresTies && !isEquality // a constant plus one may also just move a tie
		r.replaceOperator(e, at, fmt.Sprintf("%s(%d, %d, %s.%s, ", probe, site, mutant, driver, relation.name))
		return
	}
	around := r.open(e)
	r.operands(e, at)
	if mutant != noMutant {
		r.wrap(around, e, "Negate(%d, ", mutant)
	}
}

var arithmeticOperators = map[class]map[token.Token]operator{
	integerClass: {
		token.ADD: {"Add", token.SUB},
		token.SUB: {"Subtract", token.ADD},
		token.MUL: {"Multiply", token.QUO},
		token.QUO: {"Divide", token.MUL},
		token.REM: {"Remainder", token.MUL},
	},
	floatClass: {
		token.ADD: {"AddFloats", token.SUB},
		token.SUB: {"SubtractFloats", token.ADD},
		token.MUL: {"MultiplyFloats", token.QUO},
		token.QUO: {"Divide", token.MUL},
	},
}

// fusesFloats says that the compiler may compute x*y + z with one rounding, which a probe on either would prevent.
const fusesFloats = runtime.GOARCH != "amd64"

// arithmeticProbe returns the beginning of the call that stands for an operator, or "" if it needs none.
// The value gives the type of the result.
func (r *rewriter) arithmeticProbe(op token.Token, pos token.Pos, value ast.Expr, at place) string {
	result, _ := r.scalarOf(value)
	probe, isKnown := arithmeticOperators[result.class][op]
	canOverflow := result.class == integerClass && op != token.QUO && op != token.REM
	mayBeFused := fusesFloats && result.class == floatClass && op != token.QUO
	if !isKnown || mayBeFused || !canOverflow && !r.canMutate(at) {
		return ""
	}
	return fmt.Sprintf("%s[%s](%d, ", probe.name, result.name, r.addMutant(pos, at, change(op, probe.mutated)))
}

func (r *rewriter) arithmetic(e *ast.BinaryExpr, at place) {
	if probe := r.arithmeticProbe(e.Op, e.OpPos, e, at); probe != "" {
		r.replaceOperator(e, at, probe)
	} else {
		r.operands(e, at)
	}
}

func (r *rewriter) shift(e *ast.BinaryExpr, at place) {
	if probe := r.shiftProbe(e, e.Y); probe != "" {
		r.replaceOperator(e, at, probe)
	} else {
		r.operands(e, at)
	}
}

// shiftProbe is arithmeticProbe for <<.
func (r *rewriter) shiftProbe(value, count ast.Expr) string {
	result, _ := r.scalarOf(value)
	countType, _ := r.scalarOf(count)
	if r.isConstant(count) && countType.class == otherClass {
		countType, _ = r.scalarType(types.Typ[types.Uint], count.Pos())
	}
	if result.class != integerClass || countType.class != integerClass {
		return ""
	}
	return fmt.Sprintf("ShiftLeft[%s, %s](", result.name, countType.name)
}

var assignedOperators = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.ADD,
	token.SUB_ASSIGN: token.SUB,
	token.MUL_ASSIGN: token.MUL,
	token.QUO_ASSIGN: token.QUO,
	token.REM_ASSIGN: token.REM,
}

// compoundAssignment turns x += y into x = Add(x, y). The target has been visited.
func (r *rewriter) compoundAssignment(s *ast.AssignStmt, at place) {
	target, value := s.Lhs[0], s.Rhs[0]
	probe := ""
	switch {
	case !r.canRepeat(target):
	case s.Tok == token.SHL_ASSIGN:
		probe = r.shiftProbe(target, value)
	default:
		probe = r.arithmeticProbe(assignedOperators[s.Tok], s.TokPos, target, at)
	}
	r.expression(value, at)
	if probe != "" {
		r.replace(s.TokPos, len(s.Tok.String()), "= %s.%s%s,", driver, probe, r.text(target))
		r.insert(s.End(), ")")
	}
}

// incrementStatement turns x++ into x = Add(x, 1). Its one mutant is that it is left out.
func (r *rewriter) incrementStatement(s *ast.IncDecStmt, at place) {
	r.target(s.X, r.evaluating(at, s.X))
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	if !r.canRepeat(s.X) {
		return
	}
	if probe := r.arithmeticProbe(op, s.TokPos, s.X, at.muted()); probe != "" {
		r.replace(s.TokPos, len(s.Tok.String()), " = %s.%s%s, 1)", driver, probe, r.text(s.X))
	}
}

// index visits an element of anything. A lookup in a map is a comparison of the key with the map's.
func (r *rewriter) index(e *ast.IndexExpr, at place) {
	r.expression(e.X, at)
	around := r.open(e.Index)
	r.expression(e.Index, at)
	table, isMap := r.typeOf(e.X).Underlying().(*types.Map)
	if !isMap || !r.canRepeat(e.X) || !r.canWrap(e, at) || r.lastEffect(e.Index).IsValid() && !r.isStable(e.X) {
		return
	}
	if key, isScalar := r.scalarType(table.Key(), e.Pos()); isScalar {
		r.wrap(around, e.Index, "Key[%s](%d, %s, ", key.name, r.addSite(protocol.Comparison, e.Lbrack, at), r.text(e.X))
	}
}

var switchProbes = map[class]string{
	integerClass: "SwitchOnInteger",
	stringClass:  "SwitchOnString",
}

// maxCases bounds the cases that the tag of a switch is compared with.
const maxCases = 128

// switchTag visits the tag of a switch, which is a comparison with the cases that are constant.
func (r *rewriter) switchTag(s *ast.SwitchStmt, at place) {
	around := r.open(s.Tag)
	r.expressions(at, s.Tag)
	tag, _ := r.scalarOf(s.Tag)
	if switchProbes[tag.class] == "" || r.isConstant(s.Tag) {
		return
	}
	var cases []string
	for _, clause := range s.Body.List {
		for _, value := range clause.(*ast.CaseClause).List {
			if r.isConstant(value) && len(cases) < maxCases && types.Identical(r.typeOf(value), r.typeOf(s.Tag)) {
				cases = append(cases, r.info.Types[value].Value.ExactString())
			}
		}
	}
	if len(cases) > 0 {
		r.insert(s.Tag.End(), ", %s", strings.Join(cases, ", "))
		site := r.addSite(protocol.Comparison, s.Tag.Pos(), at)
		r.wrap(around, s.Tag, "%s[%s](%d, ", switchProbes[tag.class], tag.name, site)
	}
}
