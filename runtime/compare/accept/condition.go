package accept

// This file turns the text of a condition into a tree of closures. All that is wrong with the text is found then.
// What depends on the input, such as a missing field, makes an expression's value undefined, and with it the whole.

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"vouch/runtime/compare/value"
)

// An expression returns its value on an input, and whether it has one.
type expression func(Args) (value.Value, bool)

type condition struct {
	root  expression
	names []string // of the arguments that it uses
}

func (c *condition) holds(args Args) bool {
	v, ok := c.root(args)
	return ok && v.IsTrue()
}

// conditions maps the texts of entries to their *condition. A search asks about each for every input.
var conditions sync.Map

func cachedCondition(text string) (*condition, error) {
	if known, ok := conditions.Load(text); ok {
		return known.(*condition), nil
	}
	c, err := parseCondition(text)
	if err == nil {
		conditions.Store(text, c)
	}
	return c, err
}

func parseCondition(text string) (*condition, error) {
	tree, err := parser.ParseExpr(escapeKeywords(text))
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, errors.New(list[0].Msg)
	}
	if err != nil {
		return nil, err
	}
	c := &condition{}
	c.root, err = c.compile(tree)
	return c, err
}

// keywordPrefix turns one of Go's keywords into a name, since a parameter may well be called type or default.
const keywordPrefix = "_keyword_"

func escapeKeywords(text string) string {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	var b strings.Builder
	copied := 0
	for position, kind, _ := s.Scan(); kind != token.EOF; position, kind, _ = s.Scan() {
		if kind.IsKeyword() {
			b.WriteString(text[copied:file.Offset(position)] + keywordPrefix)
			copied = file.Offset(position)
		}
	}
	return b.String() + text[copied:]
}

func nameOf(identifier *ast.Ident) string {
	return strings.TrimPrefix(identifier.Name, keywordPrefix)
}

func constant(v value.Value) expression {
	return func(Args) (value.Value, bool) { return v, true }
}

func unsupported(node ast.Expr) error {
	return fmt.Errorf("%s is not supported", strings.ReplaceAll(types.ExprString(node), keywordPrefix, ""))
}

func (c *condition) compile(node ast.Expr) (expression, error) {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return c.compile(node.X)
	case *ast.BasicLit:
		return compileLiteral(node)
	case *ast.Ident:
		return c.compileName(nameOf(node)), nil
	case *ast.SelectorExpr:
		return c.apply(func(v []value.Value) (value.Value, bool) { return field(v[0], nameOf(node.Sel)) }, node.X)
	case *ast.IndexExpr:
		return c.apply(index, node.X, node.Index)
	case *ast.UnaryExpr:
		if operator := unaryOperators[node.Op]; operator != nil {
			return c.apply(operator, node.X)
		}
	case *ast.BinaryExpr:
		return c.compileBinary(node)
	case *ast.CallExpr:
		return c.compileCall(node)
	}
	return nil, unsupported(node)
}

func compileLiteral(node *ast.BasicLit) (expression, error) {
	switch node.Kind {
	case token.STRING, token.CHAR:
		text, err := strconv.Unquote(node.Value)
		return constant(value.OfString(text)), err
	case token.INT:
		if n, ok := new(big.Int).SetString(node.Value, 0); ok {
			return constant(value.Value{Kind: value.Int, Int: n}), nil
		}
	case token.FLOAT:
		if v, ok := value.ParseDecimal(node.Value); ok {
			return constant(v), nil
		}
	}
	return nil, unsupported(node)
}

var constants = map[string]value.Value{
	"nil":   {Kind: value.Null},
	"true":  value.OfBool(true),
	"false": value.OfBool(false),
}

func (c *condition) compileName(name string) expression {
	if v, ok := constants[name]; ok {
		return constant(v)
	}
	if !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
	return func(args Args) (value.Value, bool) {
		v, ok := args[name]
		return v, ok
	}
}

// apply returns the expression that applies an operation to the values of some operands.
func (c *condition) apply(op operation, nodes ...ast.Expr) (expression, error) {
	operands := make([]expression, len(nodes))
	for i, node := range nodes {
		var err error
		if operands[i], err = c.compile(node); err != nil {
			return nil, err
		}
	}
	return func(args Args) (value.Value, bool) {
		values := make([]value.Value, len(operands))
		for i, operand := range operands {
			var ok bool
			if values[i], ok = operand(args); !ok {
				return value.Value{}, false
			}
		}
		return op(values)
	}, nil
}

func (c *condition) compileBinary(node *ast.BinaryExpr) (expression, error) {
	switch node.Op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return c.apply(comparison(node.Op), node.X, node.Y)
	case token.LAND, token.LOR:
		return c.compileLogical(node)
	}
	return nil, unsupported(node)
}

// compileLogical compiles && and ||, which look at their right side only if the left does not decide.
func (c *condition) compileLogical(node *ast.BinaryExpr) (expression, error) {
	left, err := c.compile(node.X)
	if err != nil {
		return nil, err
	}
	right, err := c.compile(node.Y)
	deciding := node.Op == token.LOR
	return func(args Args) (value.Value, bool) {
		v, ok := left(args)
		if ok && v.Is(value.Bool) && v.IsTrue() != deciding {
			v, ok = right(args)
		}
		return v, ok && v.Is(value.Bool)
	}, err
}

func (c *condition) compileCall(node *ast.CallExpr) (expression, error) {
	name := types.ExprString(node.Fun)
	if name == "matches" {
		return c.compileMatches(node)
	}
	f, ok := functions[name]
	if !ok {
		return nil, fmt.Errorf("there is no function %s, only len, abs, contains, matches, ascii and text", name)
	}
	if len(node.Args) != len(f.parameters) {
		return nil, fmt.Errorf("write %s(%s)", name, strings.Join(f.parameters, ", "))
	}
	return c.apply(f.op, node.Args...)
}

func (c *condition) compileMatches(node *ast.CallExpr) (expression, error) {
	wrongUse := errors.New(`write matches(s, "regexp")`)
	if len(node.Args) != 2 {
		return nil, wrongUse
	}
	source, err := strconv.Unquote(types.ExprString(node.Args[1]))
	if err != nil {
		return nil, wrongUse
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	return c.apply(func(v []value.Value) (value.Value, bool) {
		text, ok := asText(v[0])
		return value.OfBool(pattern.MatchString(text)), ok
	}, node.Args[0])
}
