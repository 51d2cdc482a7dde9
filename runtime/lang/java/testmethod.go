package java

// This file writes the methods of a class of tests: tables for plain functions where JUnit has them, and otherwise
// one small test for each case. Their names begin with that of their subject and an underscore.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// tolerance is how far a floating-point result may be from the recorded one.
const tolerance = "1e-9"

// maxRowLength is the length of a table's row beyond which each of its values gets a line.
const maxRowLength = 105

// maxStatementLength is what fits in 120 columns in a method.
const maxStatementLength = 112

// A testWriter writes the tests of one file.
type testWriter struct {
	framework
	at      lang.Place
	comment string
	// taken holds the names of the class's members.
	taken map[string]bool
}

// visibility returns the modifier of a class or a method of tests. Only JUnit 5 finds those that are not public.
func (f framework) visibility() string {
	if f.annotations == junit5.annotations {
		return ""
	}
	return "public "
}

// member returns the text of a test, under the comment that marks it as vouch's.
func (w testWriter) member(annotations []string, head string, body []string) string {
	return strings.Join(indented(slices.Concat([]string{w.comment}, annotations, braced(head+" {", body))), "\n")
}

// testsOf returns the members that test one subject.
func (w testWriter) testsOf(subject string, examples []lang.Example) []string {
	var members []string
	kinds, groups := lang.GroupExamples(withoutNeedlessCopies(examples), w.tableOf)
	for _, kind := range kinds {
		if kind != "" && len(groups[kind]) > 1 {
			members = append(members, w.table(subject, groups[kind])...)
			continue
		}
		for _, e := range groups[kind] {
			members = append(members, w.test(subject, e))
		}
	}
	return members
}

// test returns the method for one example.
func (w testWriter) test(subject string, e lang.Example) string {
	name := subject + "_" + caseIdentifier(e.Name)
	var annotations []string
	if w.isJUnit() {
		annotations = []string{"@Test"}
	}
	head := w.visibility() + "void " + lang.Unique(name, "_", w.taken) + "() throws Exception"
	return w.member(annotations, head, w.statementsOf(e))
}

var caseWord = regexp.MustCompile(`\d+(\.\d+)+|[A-Za-z0-9]+`)

// caseIdentifier returns the name of a case in camel case. The parts of a number such as 1.20 stay apart.
func caseIdentifier(name string) string {
	var identifier strings.Builder
	for _, word := range caseWord.FindAllString(name, -1) {
		identifier.WriteString(strings.ToUpper(word[:1]) + strings.ReplaceAll(word[1:], ".", "_"))
	}
	return cmp.Or(value.LowerFirst(identifier.String()), "case")
}

// tableOf returns what the examples of one table have in common, or "" for an example that fits in none.
func (w testWriter) tableOf(e lang.Example) string {
	if !w.hasTables || len(e.Steps) != 1 {
		return ""
	}
	s := e.Steps[0]
	if !s.HasTypes() || s.HasChanges() || s.IsField || s.Receiver != "" || len(s.Arguments) != len(s.Parameters) {
		return ""
	}
	switch {
	case slices.ContainsFunc(slices.Concat(s.Arguments, s.Results), needsSetup):
		return ""
	case s.Fails:
		return s.Signature() + " throws"
	case len(s.Results) == 1:
		return s.Signature()
	}
	return ""
}

var usualInterface = regexp.MustCompile(`^(List|Set|Map|Optional)<`)

// table returns a parameterized test, and the method of the same name that gives its rows.
func (w testWriter) table(subject string, examples []lang.Example) []string {
	first := examples[0].Steps[0]
	taken := map[string]bool{"want": true}
	var variables, parameters []string
	for i, name := range first.Parameters {
		variables = append(variables, newVariable(name, taken))
		parameters = append(parameters, first.ParameterTypes[i]+" "+variables[i])
	}
	first.Arguments = variables
	call := expression(first, "", w.at.Package)
	name := subject + "_throws"
	wantType := "Class<? extends Throwable>"
	check := "assertThrows(want, () -> " + call + ");"
	if !first.Fails {
		name = subject + "_returns"
		wantType = first.ResultTypes[0]
		// The literal of a collection equals the result, but need not be of its class.
		if strings.Contains(wantType, "<") && !usualInterface.MatchString(wantType) {
			wantType = "Object"
		}
		check = comparison("want", wantType, call)
		if slices.ContainsFunc(examples, isComparedByFields) {
			check = "assertEquals(fieldsOf(want), fieldsOf(" + call + "));"
		}
	}
	name = lang.Unique(name, "", w.taken)
	// A parameter keeps its name, and the name of the case gives way.
	label := "name"
	if taken[label] {
		label = "description"
	}
	label = "String " + newVariable(label, taken)
	parameters = slices.Concat([]string{label}, parameters, []string{wantType + " want"})
	head := "void " + name + "(" + strings.Join(parameters, ", ") + ")"
	if !first.Fails {
		head += " throws Exception"
	}
	test := w.member([]string{`@ParameterizedTest(name = "{0}")`, "@MethodSource"}, head, []string{check})
	// The rows need no comment, since they have the name of their test.
	rows := braced("static Stream<Arguments> "+name+"() throws Exception {", rowsOf(examples))
	return []string{test, strings.Join(indented(rows), "\n")}
}

// withoutFieldsOf returns the value in an expected one, and whether the driver has asked to compare it by its fields.
func withoutFieldsOf(want string) (string, bool) {
	inner, ok := strings.CutPrefix(want, "fieldsOf(")
	if !ok {
		return want, false
	}
	return strings.TrimSuffix(inner, ")"), true
}

func isComparedByFields(e lang.Example) bool {
	_, ok := withoutFieldsOf(e.Steps[0].Results[0])
	return ok
}

// rowsOf returns the statement that gives the rows of a table.
func rowsOf(examples []lang.Example) []string {
	var rows []string
	taken := map[string]bool{}
	for i, e := range examples {
		s := e.Steps[0]
		want := thrownClass(s)
		if !s.Fails {
			want, _ = withoutFieldsOf(s.Results[0])
		}
		end := "),"
		if i == len(examples)-1 {
			end = "));"
		}
		cells := slices.Concat([]string{quote(lang.Unique(e.Name, " #", taken))}, s.Arguments, []string{want})
		if row := "arguments(" + strings.Join(cells, ", ") + end; len(row) <= maxRowLength {
			rows = append(rows, row)
			continue
		}
		for j := range len(cells) - 1 {
			cells[j] += ","
		}
		cells[len(cells)-1] += end
		rows = slices.Concat(rows, []string{"arguments("}, indented(cells))
	}
	return append([]string{"return Stream.of("}, indented(rows)...)
}

var plainName = regexp.MustCompile(`^[a-z]\w*$`)

// newVariable returns a new name, which is the wanted one if that can be.
func newVariable(wanted string, taken map[string]bool) string {
	if !plainName.MatchString(wanted) || isReserved(wanted) {
		wanted = "x"
	}
	return lang.Unique(wanted, "", taken)
}

// declare returns the statement that puts a value in a new variable.
func declare(typ, name, value string) string {
	if typ == "" || strings.Contains(typ, "\x00") {
		typ = "var"
	}
	return typ + " " + name + " = " + value + ";"
}

// statementsOf returns the body of the test of one example.
func (w testWriter) statementsOf(e lang.Example) []string {
	if e.Steps == nil {
		output := fmt.Sprintf("outputOf(%s.class, %s%s)",
			lang.BaseStem(w.at.File), quote(e.Stdin), lang.MoreArguments(e.Argv, quote))
		return []string{"assertEquals(" + quote(e.Stdout) + ", " + output + ");"}
	}
	// A variable would hide a package of its name.
	top, _, _ := strings.Cut(w.at.Package, ".")
	body := testBody{taken: map[string]bool{top: strings.Contains(e.Text(), top+".")}}
	object := ""
	for _, step := range e.Steps {
		step = body.withVariables(step)
		call := expression(step, object, w.at.Package)
		if step.MakesObject {
			object = newVariable(value.LowerFirst(e.Steps[len(e.Steps)-1].Class), body.taken)
			body.add(declare(typeOfObject(step, w.at.Package), object, call))
		} else {
			body.addCall(step, call)
		}
		for i, after := range step.Changed {
			if after != "" {
				body.addAssertion(after, step.ParameterTypes[i], step.Arguments[i])
			}
		}
	}
	return body.lines
}

// withVariables returns a step with a variable for each argument that needs statements, or that it changes.
func (b *testBody) withVariables(step lang.Step) lang.Step {
	step.Receiver = b.setUp(step.Receiver, "")
	step.Arguments = slices.Clone(step.Arguments)
	for i, argument := range step.Arguments {
		name := ""
		if i < len(step.Parameters) {
			name = step.Parameters[i]
		}
		argument = b.setUp(argument, name)
		isChanged := i < len(step.Changed) && step.Changed[i] != ""
		isVariable := b.taken[argument]
		if isChanged && !isVariable {
			variable := newVariable(name, b.taken)
			b.add(declare(step.ParameterTypes[i], variable, argument))
			argument = variable
		}
		step.Arguments[i] = argument
	}
	return step
}

func resultType(step lang.Step) string {
	if len(step.ResultTypes) == 0 {
		return ""
	}
	return step.ResultTypes[0]
}

func typeOfObject(step lang.Step, pkg string) string {
	if step.IsConstructor {
		return strings.TrimPrefix(step.Type, pkg+".") + step.TypeArguments
	}
	return resultType(step)
}

// expression returns the call of a step. A method that has no object is called on a new one.
func expression(step lang.Step, object, pkg string) string {
	class := strings.TrimPrefix(step.Type, pkg+".")
	arguments := "(" + strings.Join(step.Arguments, ", ") + ")"
	object = cmp.Or(step.Receiver, object, "new "+class+"()")
	switch {
	case step.IsConstructor:
		return "new " + class + step.TypeArguments + arguments
	case step.IsField:
		return object + "." + step.Name
	case step.IsMethod:
		return object + "." + step.Name + arguments
	case step.Type == "" && len(step.Arguments) > 0:
		// The driver names no class for a method of an enum, which takes the constant first.
		return step.Arguments[0] + "." + step.Name + "(" + strings.Join(step.Arguments[1:], ", ") + ")"
	}
	return class + "." + step.Name + arguments
}

// addCall adds the statements that make a call, and check how it ends.
func (b *testBody) addCall(step lang.Step, call string) {
	switch {
	case step.Fails:
		b.add(statementLines("assertThrows(" + thrownClass(step) + ", () -> " + call + ");")...)
	case step.Views != nil:
		got := newVariable("got", b.taken)
		b.add(declare(resultType(step), got, call))
		for _, view := range step.Views {
			b.addAssertion(view.Value, view.Type, got+"."+view.Member)
		}
	case len(step.Results) > 0:
		b.addAssertion(step.Results[0], resultType(step), call)
	case !step.IsField: // that is no statement
		b.add(call + ";")
	}
}

// addAssertion adds the statements that demand a literal of an expression, whose declared type is given.
func (b *testBody) addAssertion(want, typ, got string) {
	want, isByFields := withoutFieldsOf(want)
	want = b.setUp(want, "want")
	if !isByFields {
		b.add(statementLines(assertion(want, typ, got))...)
		return
	}
	if isVariable := b.taken[got]; !isVariable {
		variable := newVariable("got", b.taken)
		b.add(declare(typ, variable, got))
		got = variable
	}
	b.add(statementLines("assertEquals(fieldsOf(" + want + "), fieldsOf(" + got + "));")...)
}

// statementLines returns the lines of a call. If it is long, each of its arguments gets one.
func statementLines(call string) []string {
	if len(call) <= maxStatementLength {
		return []string{call}
	}
	const parenthesis = 1 // the token after the method's name
	f := parse(call)
	first, limit := f.inside(parenthesis)
	var arguments []string
	for at := first; at < limit; at = f.tokens[at].after {
		// A comma between type arguments is in no brackets, but a line may end there too.
		if f.has(at, ",") {
			arguments = append(arguments, call[f.tokens[first].start:f.tokens[at].end()])
			first = at + 1
		}
	}
	arguments = append(arguments, call[f.tokens[first].start:])
	return append([]string{call[:f.tokens[parenthesis].end()]}, indented(arguments)...)
}

func thrownClass(step lang.Step) string {
	if step.ErrorType == "" {
		return "Exception.class"
	}
	return step.ErrorType + ".class"
}

// boxes gives the class that holds each kind of literal of a primitive type.
var boxes = []struct {
	class   string
	literal *regexp.Regexp
}{
	{"Boolean", regexp.MustCompile(`^(true|false)$`)},
	{"Integer", regexp.MustCompile(`^-?\d+$`)},
	{"Long", regexp.MustCompile(`^-?\d+L$`)},
	{"Float", regexp.MustCompile(`^-?\d[\d.E-]*f$`)},
	{"Double", regexp.MustCompile(`^-?\d[\d.E-]*$`)},
	{"Character", regexp.MustCompile(`^'`)},
	{"Short", regexp.MustCompile(`^\(short\)`)},
	{"Byte", regexp.MustCompile(`^\(byte\)`)},
}

var primitives = []string{"boolean", "int", "long", "float", "double", "char", "short", "byte"}

func isArray(typ string) bool {
	return strings.HasSuffix(typ, "[]")
}

// assertion returns the statement that demands a literal of an expression, whose declared type is given.
func assertion(want, typ, got string) string {
	switch {
	case want == "null":
		return "assertNull(" + got + ");"
	case typ == "boolean" && want == "true":
		return "assertTrue(" + got + ");"
	case typ == "boolean":
		return "assertFalse(" + got + ");"
	}
	// With a primitive and an object, the compiler cannot choose among the overloads of assertEquals.
	for _, box := range boxes {
		if !slices.Contains(primitives, typ) && box.literal.MatchString(want) {
			want = box.class + ".valueOf(" + want + ")"
		}
	}
	return comparison(want, typ, got)
}

// comparison returns the statement that demands that two expressions of a type are equal.
func comparison(want, typ, got string) string {
	method := "assertEquals"
	if isArray(typ) {
		method = "assertArrayEquals"
	}
	switch strings.TrimSuffix(typ, "[]") {
	case "double":
		got += ", " + tolerance
	case "float":
		got += ", " + tolerance + "f"
	}
	return method + "(" + want + ", " + got + ");"
}

// quote returns a string literal. JSON's escapes are Java's too, since it never writes a line end as \u.
func quote(text string) string {
	var literal strings.Builder
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(literal.String(), "\n")
}
