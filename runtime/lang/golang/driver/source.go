//go:build go1.21

package driver

// This file spells the arguments and results of a call as Go source, for a request that asks for that.

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

// home is the package whose tests the literals are for.
var home *Package

// A source is what a test can say of a call, besides its literals. See the protocol's type of that name.
type source struct {
	ParameterTypes []string `json:"parameterTypes,omitempty"`
	ResultTypes    []string `json:"resultTypes,omitempty"`
	Receiver       string   `json:"receiver,omitempty"`
	Changed        []string `json:"changed,omitempty"`
	Sentinel       string   `json:"sentinel,omitempty"`
	ErrorType      string   `json:"errorType,omitempty"`
}

// describe returns what is known of the call before it is made.
func (c *invocation) describe() *source {
	home = c.callable.pkg
	s := &source{}
	if c.receiver != nil && c.receiver.origin != nil && c.receiver.origin.pkg == home {
		s.Receiver = c.receiver.source
	}
	for i, t := range c.callable.params {
		if c.callable.isVariadic && i == len(c.callable.params)-1 {
			s.ParameterTypes = append(s.ParameterTypes, "..."+typeName(t.Elem()))
		} else {
			s.ParameterTypes = append(s.ParameterTypes, typeName(t))
		}
	}
	for _, t := range c.callable.results {
		s.ResultTypes = append(s.ResultTypes, typeName(t))
	}
	return s
}

// noteChanges spells the arguments that the call has changed, where a test can hold them in variables.
func (c *invocation) noteChanges(args []reflect.Value) {
	if c.outcome.Args == nil || c.callable.isVariadic || c.callable.isLiteral {
		return
	}
	for i, arg := range args {
		text := ""
		if c.outcome.Args[i].kind() != "absent" {
			text = literal(arg, standalone, 0)
		}
		if strings.Contains(text, unwritable) {
			text = ""
		}
		c.outcome.Source.Changed = append(c.outcome.Source.Changed, text)
	}
}

// noteError names the package's own sentinel that an error matches, or else its own type that the error has.
func (c *invocation) noteError(err error) {
	defer func() { _ = recover() }() // the project's own Is or Unwrap may panic
	for _, s := range sentinels {
		if s.pkg == home && errors.Is(err, s.err) {
			c.outcome.Source.Sentinel = s.name
			return
		}
	}
	for i := 0; err != nil && i < maxWrapped; i++ {
		if t := reflect.TypeOf(err); indirect(t).PkgPath() == home.Path && typeName(t) != unwritable {
			c.outcome.Source.ErrorType = typeName(t)
			return
		}
		err = errors.Unwrap(err)
	}
}

// argumentLiterals returns expressions for the arguments of the call.
func (c *invocation) argumentLiterals(args []reflect.Value) []string {
	if c.callable.isLiteral {
		return nil // see noteResultLiterals
	}
	var literals []string
	if !c.canBeSpelled() {
		literals = append(literals, unwritable)
	}
	if c.receiver != nil {
		c.receiver.source = unwritable // the call may change it
	}
	for i, arg := range args {
		if c.callable.isVariadic && i == len(args)-1 {
			literals = append(literals, c.itemLiterals(c.argument(i), arg)...)
		} else {
			literals = append(literals, c.argumentLiteral(c.argument(i), arg))
		}
	}
	return literals
}

// canBeSpelled reports whether a test can make the call. It needs a receiver that is declared to have the member.
func (c *invocation) canBeSpelled() bool {
	switch {
	case c.callable.role == setterRole:
		return false
	case c.receiver == nil || c.callable.isStateless() && c.call.Receiver == nil:
		return true
	case c.receiver.origin == nil:
		return !hasStarter(c.callable.receiver)
	}
	declared := c.receiver.origin.results[0]
	isAtHand := indirect(declared) == indirect(c.callable.receiver)
	return c.call.Receiver != nil && isAtHand
}

func (c *invocation) argumentLiteral(w wire, v reflect.Value) string {
	switch {
	case w.kind() == "result" && c.scope.object(w.index()).origin.pkg != home:
		return literal(v, assigned, 0) // the call that has made it is spelled for its own package
	case w.kind() == "result":
		return c.scope.object(w.index()).takeSource(v.Type())
	case !holdsResult(w):
		return literal(v, assigned, 0)
	case v.Kind() == reflect.Slice:
		return typeName(v.Type()) + "{" + strings.Join(c.itemLiterals(w, v), ", ") + "}"
	}
	return unwritable
}

// itemLiterals returns expressions for the elements of a slice.
func (c *invocation) itemLiterals(w wire, v reflect.Value) []string {
	if holdsResult(w) && !isSequence(w) {
		return []string{unwritable}
	}
	var literals []string
	items := w.items()
	for i := 0; i < v.Len(); i++ {
		if isSequence(w) {
			literals = append(literals, c.argumentLiteral(items[i], v.Index(i)))
		} else {
			literals = append(literals, literal(v.Index(i), assigned, 0))
		}
	}
	return literals
}

func holdsResult(w wire) bool {
	return w.kind() == "result" || slices.ContainsFunc(w.items(), holdsResult)
}

// takeSource returns the call that has made an object. That stands for it only once, since its user may change it.
func (o *object) takeSource(wanted reflect.Type) string {
	source := o.source
	o.source = unwritable
	if !o.origin.results[0].AssignableTo(wanted) {
		return unwritable
	}
	return source
}

// sourceOfCall returns the call as an expression, if literals have been asked for and it has a single value.
func (c *invocation) sourceOfCall() string {
	switch {
	case c.outcome.Results == nil || len(c.callable.results) != 1 && !c.returnsValueAndError():
		return unwritable
	case c.receiver != nil && !c.canBeChained():
		return unwritable
	case c.callable.isLiteral:
		return literal(c.kept.pointer.Elem(), standalone, 0)
	}
	function := c.callable.Name + c.callable.TypeArguments
	if c.callable.isUnbound {
		function = c.callable.class.Name + c.callable.TypeArguments + "." + c.callable.Name
	}
	if c.receiver != nil {
		function = c.outcome.Source.Receiver + "." + c.callable.Name
	}
	text := function + "(" + strings.Join(c.outcome.Literals, ", ") + ")"
	if c.returnsValueAndError() {
		return "mustMake(" + text + ")" // one of the helpers that come with the tests
	}
	return text
}

// canBeChained reports whether the method can be called right on the call that has made its receiver.
func (c *invocation) canBeChained() bool {
	if c.callable.role != methodRole || !strings.HasSuffix(c.outcome.Source.Receiver, ")") {
		return false
	}
	_, hasMethod := c.receiver.origin.results[0].MethodByName(c.callable.Name)
	return hasMethod
}

func (c *invocation) returnsValueAndError() bool {
	return len(c.callable.results) == 2 && c.callable.results[1] == errorType
}

// noteResultLiterals gives the outcome expressions that have the results' types wherever they stand.
// An error is "error" or "nil error", and the object under test is "self".
// A constructor that is no function gets the whole object as its one argument, or none if that is zero.
func (c *invocation) noteResultLiterals(results []reflect.Value) {
	values, err := c.callable.splitError(results)
	for i, value := range values {
		text := "self"
		if isMade := i == 0 && c.isKept() && !isNoResult(values); !isMade && !c.isReceiver(value) {
			text = resultLiteral(value)
		}
		// A test does not look at a value beside an error, so that needs no literal.
		if err != nil && strings.Contains(text, unwritable) {
			text = "self"
		}
		c.outcome.Results = append(c.outcome.Results, text)
	}
	switch {
	case c.callable.isLiteral && !values[0].IsZero():
		c.outcome.Literals = []string{literal(values[0], standalone, 0)}
	case !c.callable.returnsError:
	case results[len(values)].Kind() != reflect.Pointer && results[len(values)].Kind() != reflect.Interface:
		c.outcome.Results = append(c.outcome.Results, unwritable) // a test compares an error with nil
	case err != nil:
		c.outcome.Results = append(c.outcome.Results, "error")
		c.noteError(err)
	default:
		c.outcome.Results = append(c.outcome.Results, "nil error")
	}
}

// resultLiteral says so if a result is held in an interface, on which a test can use no arithmetic, ! or len.
func resultLiteral(v reflect.Value) string {
	text := literal(v, standalone, 0)
	if v.Kind() != reflect.Interface || v.IsNil() || v.Elem().CanInt() || v.Elem().Kind() == reflect.String {
		return text
	}
	return "interface{}(" + text + ")"
}
