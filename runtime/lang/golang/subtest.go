package golang

// This file writes the subtest for an example that fits in no table, such as a sequence of calls on an object.

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// A script is the statements of one subtest.
type script struct {
	statements []string
	// taken holds the names that a new variable must not hide.
	taken set
	// object is the variable for the object under test, once there is one.
	object string
}

// subtest returns the call of t.Run for an example. Declared holds the package's names.
func subtest(e lang.Example, declared set) string {
	s := script{taken: newSet([]string{"t", "got", "ok", "err", "want"})}
	for _, word := range lang.Words(e.Text()) {
		s.taken[word] = declared[word] || s.taken[word]
	}
	for importPath := range strings.FieldsSeq(standardPackages) {
		s.taken[path.Base(importPath)] = true
	}
	// Nor may it hide a library or a helper that a literal uses.
	for _, library := range literalLibraries {
		if name := path.Base(library); strings.Contains(e.Text(), name+".") {
			s.taken[name] = true
		}
	}
	s.taken.add([]string{"ptr", "bigInt"})
	for _, step := range e.Steps {
		step = s.withVariables(step)
		receiver := s.object
		if step.Receiver != "" {
			receiver = s.variable(value.LowerFirst(step.Class))
			s.statements = append(s.statements, receiver+" := "+step.Receiver)
		}
		switch {
		case step.MakesObject:
			s.addObject(step, receiver, e.Steps[len(e.Steps)-1].Class)
		case isCompositeLiteral(step):
			// A value that is never used shows nothing, and would not compile.
		default:
			s.statements = append(s.statements, assertion(callOf(step, receiver), step))
		}
		s.addChanges(step)
	}
	return fmt.Sprintf("t.Run(%s, func(t *testing.T) {\n%s\n})\n", quote(e.Name), strings.Join(s.statements, "\n"))
}

// variable returns a new name, which is the wanted one if that can be.
func (s *script) variable(wanted string) string {
	if !token.IsIdentifier(wanted) || wanted == "_" || types.Universe.Lookup(wanted) != nil || s.taken[wanted] {
		wanted = "x"
	}
	return lang.Unique(wanted, "", s.taken)
}

// withVariables declares a variable for each argument that a step changes, and returns the step with those.
func (s *script) withVariables(step lang.Step) lang.Step {
	step.Arguments = slices.Clone(step.Arguments)
	for i, after := range step.Changed {
		if after != "" {
			name := s.variable(step.Parameters[i])
			s.statements = append(s.statements, name+" := "+step.Arguments[i])
			step.Arguments[i] = name
		}
	}
	return step
}

func (s *script) addChanges(step lang.Step) {
	const format = "if want := %s; %s {\nt.Errorf(\"%s = %%v, want %%v\", %[3]s, want)\n}"
	for i, after := range step.Changed {
		if after != "" {
			isWrong := deeplyDiffers(step.Arguments[i], "want", after)
			s.statements = append(s.statements, fmt.Sprintf(format, inHeader(after), isWrong, step.Arguments[i]))
		}
	}
}

// addObject adds the step that makes the object under test.
func (s *script) addObject(step lang.Step, receiver, class string) {
	s.object = s.variable(value.LowerFirst(class))
	variables := []string{s.object}
	for _, result := range step.Results[min(1, len(step.Results)):] {
		if result == nilError {
			variables = append(variables, "err")
		} else {
			variables = append(variables, "_")
		}
	}
	s.statements = append(s.statements, commaList(variables)+" := "+callOf(step, receiver))
	if slices.Contains(variables, "err") {
		s.statements = append(s.statements, "if err != nil {\nt.Fatal(err)\n}")
	}
}

// isCompositeLiteral reports whether a step makes a value without a function. Its one argument is then the whole value.
func isCompositeLiteral(s lang.Step) bool {
	return s.IsConstructor && s.Name == s.Class
}

// callOf returns the expression for a step. A method that has no object is called on a new one.
func callOf(s lang.Step, object string) string {
	arguments := "(" + commaList(s.Arguments) + ")"
	if object == "" {
		object = "new(" + s.Class + s.TypeArguments + ")"
	}
	switch {
	case isCompositeLiteral(s) && len(s.Arguments) == 1:
		return s.Arguments[0]
	case isCompositeLiteral(s):
		return object
	case s.IsField:
		return object + "." + s.Name
	case s.IsMethod:
		return object + "." + s.Name + arguments
	case s.Class != "" && !s.IsConstructor: // it is a method that takes its receiver as an argument
		return s.Class + s.TypeArguments + "." + s.Name + arguments
	}
	return s.Name + s.TypeArguments + arguments
}
