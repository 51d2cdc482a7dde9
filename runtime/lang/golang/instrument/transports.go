package instrument

// This file finds where the code comes by an HTTP transport, so that the driver can have the host answer its requests:
//
//	client := &http.Client{Transport: &http.Transport{}}
//	client := &http.Client{Transport: w.Intercept(&http.Transport{})}

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const (
	transportType = "net/http.Transport"
	intercept     = world + ".Intercept("
)

func (r *rewriter) watchTransports() {
	// A call around one of these would make it at once.
	postponed := map[*ast.CallExpr]bool{}
	for node := range ast.Preorder(r.tree) {
		switch node := node.(type) {
		case *ast.DeferStmt:
			postponed[node.Call] = true
		case *ast.GoStmt:
			postponed[node.Call] = true
		case *ast.CallExpr:
			// This covers new, Clone, and the constructors of dependencies.
			if !postponed[node] && r.isTransportPointer(node) {
				r.enclose(node, intercept)
			}
		case *ast.UnaryExpr:
			if node.Op == token.AND && r.isTransport(node.X) {
				r.enclose(node, intercept)
			}
		case *ast.SelectorExpr:
			// The method takes the address of a variable by itself.
			if node.Sel.Name == "RoundTrip" && r.isTransport(node.X) {
				r.enclose(node.X, intercept+"&")
			}
		}
	}
}

func (r *rewriter) isTransport(e ast.Expr) bool {
	return types.Unalias(r.typeOf(e)).String() == transportType
}

func (r *rewriter) isTransportPointer(e ast.Expr) bool {
	pointer, isPointer := types.Unalias(r.typeOf(e)).(*types.Pointer)
	return isPointer && types.Unalias(pointer.Elem()).String() == transportType
}

// importsHTTP reports whether the file can send a request through the default transport, which takes no probe.
func (r *rewriter) importsHTTP() bool {
	isHTTP := func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"net/http"` }
	return slices.ContainsFunc(r.tree.Imports, isHTTP)
}
