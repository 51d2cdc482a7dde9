//go:build go1.21

package driver

// This file classifies errors and panics, and gives them the names by which a caller would tell them apart.
// A caller cannot name a sentinel or a type that is not exported, so those do not count.

import (
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// maxWrapped bounds the errors that are looked at in a chain, which could be a cycle.
const maxWrapped = 100

// A sentinel is a package-level variable or constant that holds an error.
type sentinel struct {
	name string
	err  error
	pkg  *Package
	// isVisible says that a caller can test for it.
	isVisible bool
}

// sentinels has the exported ones first, since one error may have several names.
var sentinels []sentinel

func learnSentinels() {
	for _, pkg := range packages {
		// In code that exports no function, the unexported names are the API.
		isShownAnyway := func(c Callable) bool { return c.IsVisible && !isExported(c.Name) }
		showsAll := slices.ContainsFunc(pkg.Callables, isShownAnyway)
		for name, address := range pkg.Variables {
			if v := reflect.ValueOf(address).Elem(); v.Type().Implements(errorType) && !isNil(v) {
				s := sentinel{name: name, err: v.Interface().(error), pkg: pkg, isVisible: showsAll || isExported(name)}
				sentinels = append(sentinels, s)
			}
		}
	}
	slices.SortFunc(sentinels, func(a, b sentinel) int { return strings.Compare(a.name, b.name) })
}

// errorNames returns those of the project's sentinels and error types.
func errorNames() []string {
	var names []string
	for _, s := range sentinels {
		if s.isVisible {
			names = append(names, s.name)
		}
	}
	for _, c := range classes {
		if c.IsVisible && c.kind() != reflect.Interface && c.isError() {
			names = append(names, c.ExportedName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// splitError takes a last result that is an error away from the others. A concrete type's zero value is no error.
func (c *callable) splitError(results []reflect.Value) ([]reflect.Value, error) {
	if !c.returnsError {
		return results, nil
	}
	last := results[len(results)-1]
	results = results[:len(results)-1]
	isEmptyList := (last.Kind() == reflect.Slice || last.Kind() == reflect.Map) && last.Len() == 0
	if last.IsZero() || isEmptyList {
		return results, nil
	}
	return results, last.Interface().(error)
}

func returnedError(err error) *failure {
	return named(&failure{Kind: returned, Message: "error: " + err.Error()}, err)
}

func panicFailure(p any) *failure {
	f := &failure{Kind: panicKind(p), Message: panicMessage(p)}
	if err, isError := p.(error); isError {
		return named(f, err)
	}
	return f
}

// named gives a failure the names of all that an error is or wraps, the outermost first.
func named(f *failure, err error) *failure {
	defer func() { _ = recover() }() // the project's own Is or Unwrap may panic
	chain := []error{err}
	for i := 0; i < len(chain) && i < maxWrapped; i++ {
		for _, name := range namesOf(chain[i]) {
			if f.Type == "" {
				f.Type = name
			} else if name != f.Type && !slices.Contains(f.Also, name) {
				f.Also = append(f.Also, name)
			}
		}
		chain = append(chain, wrappedBy(chain[i])...)
	}
	return f
}

func wrappedBy(err error) []error {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		return joined.Unwrap()
	}
	if inner := errors.Unwrap(err); inner != nil {
		return []error{inner}
	}
	return nil
}

// namesOf returns the sentinels that one link of a chain equals, its type, and the sentinels that it claims to be.
func namesOf(err error) []string {
	v := reflect.ValueOf(err)
	if !v.IsValid() {
		return nil
	}
	var names, claimed []string
	matcher, hasIs := err.(interface{ Is(error) bool })
	isComparable := v.Comparable()
	for _, s := range sentinels {
		if !s.isVisible {
			continue
		}
		if isComparable && v.Equal(reflect.ValueOf(s.err)) {
			names = append(names, s.name)
		} else if hasIs && matcher.Is(s.err) {
			claimed = append(claimed, s.name)
		}
	}
	if c := classOf(v.Type()); c != nil && c.IsVisible {
		names = append(names, c.ExportedName)
	} else if v.Type() == reflect.TypeOf(callbackError{}) {
		names = append(names, "CallbackError")
	}
	return append(names, claimed...)
}

func panicKind(p any) string {
	err, isRuntimeError := p.(runtime.Error)
	switch {
	case !isRuntimeError:
		return raised
	case errors.Is(err, nilPointerError()):
		return nullDereference
	}
	return unexpected
}

// isUseOfClosedChannel reports whether a panic comes from a send or a close. The runtime has no type for those.
func isUseOfClosedChannel(p any) bool {
	err, isRuntimeError := p.(runtime.Error)
	return isRuntimeError && strings.HasSuffix(err.Error(), " closed channel")
}

// nilPointerError returns the runtime's error for the use of a nil pointer. It is not exported, so this provokes it.
var nilPointerError = sync.OnceValue(func() (err error) {
	defer func() { err, _ = recover().(error) }()
	var pointers [1]*error
	return *pointers[0]
})
