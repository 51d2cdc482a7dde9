package golang

// This file writes a table-driven test, from examples that each make one call of the same function.

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
)

// maxRowLength is the length of a row from which on each of its fields gets a line.
const maxRowLength = 100

// splitRows returns the examples that go in a table, and the rest.
func splitRows(examples []lang.Example) (rows, rest []lang.Example) {
	for _, e := range examples {
		if isRow(e) && (rows == nil || e.Steps[0].Signature() == rows[0].Steps[0].Signature()) {
			rows = append(rows, e)
		} else {
			rest = append(rest, e)
		}
	}
	if !slices.ContainsFunc(rows, lang.Example.Asserts) {
		return nil, examples
	}
	return rows, rest
}

func isRow(e lang.Example) bool {
	s := e.Steps[0]
	// A table has no column for a panic, for a constructor's nil, or for a method's receiver.
	hasOtherEnding := s.Fails && !slices.Contains(s.Results, someError) || s.IsMethod && s.ReturnsObject
	isPlainCall := !s.IsField && s.Receiver == "" && !isCompositeLiteral(s)
	return len(e.Steps) == 1 && isPlainCall && !hasOtherEnding && s.HasTypes()
}

// A column is a field of a table's rows.
type column struct {
	name, typ string
	// cells has the value for each row, or "" where that is left out.
	cells []string
}

// A table is the rows of a test, and the statements that check one of them, which is called tt.
type table struct {
	steps   []lang.Step
	columns []column
	taken   set
	// arguments are those of the call, variables what it is assigned to, and checks what follows it.
	arguments, variables, checks []string
}

func newTable(rows []lang.Example) *table {
	t := &table{taken: set{}}
	for _, e := range rows {
		t.steps = append(t.steps, e.Steps[0])
	}
	// A parameter keeps its name, and the name of the case gives way.
	label := "name"
	if slices.Contains(t.steps[0].Parameters, label) {
		label = "desc"
	}
	t.columns = []column{{name: lang.Unique(label, "", t.taken), typ: "string"}}
	for _, e := range rows {
		t.columns[0].cells = append(t.columns[0].cells, quote(e.Name))
	}
	t.addArguments()
	t.addResults()
	t.addChanges()
	return t
}

// add appends a column, and returns the expression for a row's value.
func (t *table) add(name, typ string, cell func(lang.Step) string) string {
	c := column{name: lang.Unique(name, "", t.taken), typ: typ}
	for _, s := range t.steps {
		c.cells = append(c.cells, withoutConversion(cell(s), typ))
	}
	t.columns = append(t.columns, c)
	return "tt." + c.name
}

// withoutConversion returns a literal as it is written where its type is declared.
func withoutConversion(literal, typ string) string {
	for _, prefix := range []string{typ + "(", "(" + typ + ")(", "interface{}("} {
		inner, ok := strings.CutPrefix(strings.TrimSuffix(literal, ")"), prefix)
		if ok && (typ != "[]byte" || inner == "nil") {
			return inner
		}
	}
	return literal
}

func (t *table) addArguments() {
	for i, typ := range t.steps[0].ParameterTypes {
		name := t.steps[0].Parameters[i]
		if !token.IsIdentifier(name) || name == "_" {
			name = "arg"
		}
		item, isVariadic := strings.CutPrefix(typ, "...")
		switch {
		case typ == "context.Context":
			t.arguments = append(t.arguments, "context.Background()")
		case isVariadic:
			items := func(s lang.Step) string {
				if len(s.Arguments) == i {
					return ""
				}
				return "[]" + item + "{" + commaList(s.Arguments[i:]) + "}"
			}
			t.arguments = append(t.arguments, t.add(name, "[]"+item, items)+"...")
		default:
			t.arguments = append(t.arguments, t.add(name, typ, func(s lang.Step) string { return s.Arguments[i] }))
		}
	}
}

func (t *table) addResults() {
	first := t.steps[0]
	var checks []string
	for i, result := range first.Results {
		if result == someError || result == nilError {
			t.variables = append(t.variables, "err")
			continue
		}
		cell := func(s lang.Step) string {
			if !isChecked(s, i) {
				return ""
			}
			return s.Results[i]
		}
		if !slices.ContainsFunc(t.steps, func(s lang.Step) bool { return cell(s) != "" }) {
			t.variables = append(t.variables, "_")
			continue
		}
		got := resultVariable(first, i)
		want := t.add(wantName(got), first.ResultTypes[i], cell)
		t.variables = append(t.variables, got)
		checks = append(checks, t.check(got, want, got == "ok"))
	}
	if slices.Contains(t.variables, "err") {
		t.addErrors(checks != nil)
	}
	// The other results mean something only if ok is true.
	if i := slices.Index(t.variables, "ok"); i >= 0 && len(checks) > 1 && i == len(t.variables)-1 {
		last := len(checks) - 1
		checks = slices.Concat(checks[last:], []string{"if !ok {\nreturn\n}"}, checks[:last])
	}
	t.checks = append(t.checks, checks...)
}

func wantName(variable string) string {
	if variable == "ok" {
		return "wantOK"
	}
	return "want" + strings.TrimPrefix(variable, "got")
}

// check returns the statement that compares a variable with the latest column.
func (t *table) check(got, want string, isFatal bool) string {
	c := t.columns[len(t.columns)-1]
	verb := "%v"
	isWrong := deeplyDiffers(got, want, c.cells...)
	isCollection := strings.HasPrefix(c.typ, "[]") || strings.HasPrefix(c.typ, "map[")
	isEmpty := func(cell string) bool { return cell == "nil" || isEmptyCollection(cell) }
	switch {
	case c.typ == "string":
		verb = "%q"
		isWrong = got + " != " + want
	case c.typ == "float64":
		isWrong = fmt.Sprintf("math.Abs(%s-%s) > 1e-9*(1+math.Abs(%[2]s))", got, want)
	case isPlainType(c.typ) || c.typ == "uuid.UUID":
		isWrong = got + " != " + want
	case c.typ == decimalType && slices.ContainsFunc(c.cells, loneDecimal.MatchString):
		isWrong = "!" + got + ".Equal(" + want + ")"
	case isCollection && slices.ContainsFunc(c.cells, isEmpty):
		isWrong = fmt.Sprintf("len(%s)+len(%s) > 0 && %s", got, want, isWrong)
	case !isCollection:
		verb = "%+v"
	}
	what := t.steps[0].Name + "()"
	if got != "got" {
		what += " " + strings.TrimPrefix(got, "tt.")
	}
	report := "Errorf"
	if isFatal {
		report = "Fatalf"
	}
	return fmt.Sprintf("if %s {\nt.%s(\"%s = %s, want %[4]s\", %s, %s)\n}", isWrong, report, what, verb, got, want)
}

func isPlainType(typ string) bool {
	integer := strings.TrimRight(typ, "0123456789")
	return typ == "bool" || typ == "time.Duration" || integer == "int" || integer == "uint"
}

// addErrors checks the error: by errors.Is where it is a sentinel, and by errors.As where all have one type.
func (t *table) addErrors(hasMoreChecks bool) {
	fatal := func(condition, wanted string, values ...string) {
		const format = "if %s {\nt.Fatalf(\"%s() error = %%v, want %s\", %s)\n}"
		shown := commaList(append([]string{"err"}, values...))
		t.checks = append(t.checks, fmt.Sprintf(format, condition, t.steps[0].Name, wanted, shown))
	}
	failing := slices.DeleteFunc(slices.Clone(t.steps), func(s lang.Step) bool { return !s.Fails })
	sentinel := func(s lang.Step) string { return s.Sentinel }
	hasSentinel := func(s lang.Step) bool { return s.Sentinel != "" }
	// A nil pointer to an error type is no nil error to errors.Is.
	isInterface := slices.Contains(t.steps[0].ResultTypes, "error")
	switch {
	case len(failing) == 0:
		fatal("err != nil", "none")
		return
	case isInterface && !slices.ContainsFunc(failing, func(s lang.Step) bool { return !hasSentinel(s) }):
		want := t.add("wantErr", "error", sentinel)
		fatal("!errors.Is(err, "+want+")", "%v", want)
	default:
		want := t.add("wantErr", "bool", func(s lang.Step) string {
			if !s.Fails {
				return ""
			}
			return "true"
		})
		fatal("(err != nil) != "+want, "an error: %t", want)
		if slices.ContainsFunc(failing, hasSentinel) {
			want = t.add("wantIs", "error", sentinel)
			fatal(want+" != nil && !errors.Is(err, "+want+")", "%v", want)
		}
		typ := failing[0].ErrorType
		if typ != "" && !slices.ContainsFunc(failing, func(s lang.Step) bool { return s.ErrorType != typ }) {
			fatal("err != nil && !errors.As(err, new("+typ+"))", "a "+typ)
		}
	}
	if hasMoreChecks || slices.ContainsFunc(t.steps, lang.Step.HasChanges) {
		t.checks = append(t.checks, "if err != nil {\nreturn\n}")
	}
}

// addChanges checks each argument that some row's call changes.
func (t *table) addChanges() {
	for i, argument := range t.arguments {
		isChanged := func(s lang.Step) bool { return i < len(s.Changed) && s.Changed[i] != "" }
		if !slices.ContainsFunc(t.steps, isChanged) {
			continue
		}
		after := func(s lang.Step) string {
			switch {
			case s.Fails:
				return ""
			case isChanged(s):
				return s.Changed[i]
			}
			return s.Arguments[i]
		}
		name := "want" + lang.Camel(strings.TrimPrefix(argument, "tt."))
		t.checks = append(t.checks, t.check(argument, t.add(name, t.steps[0].ParameterTypes[i], after), false))
	}
}

// String returns the statements of the test.
func (t *table) String() string {
	s := t.steps[0]
	s.Arguments = t.arguments
	call := callOf(s, "")
	if slices.ContainsFunc(t.variables, func(v string) bool { return v != "_" }) {
		call = commaList(t.variables) + " := " + call
	}
	return tableText(t.columns, append([]string{call}, t.checks...))
}

// tableText returns rows, and the loop that runs statements on each.
func tableText(columns []column, statements []string) string {
	var out strings.Builder
	out.WriteString("tests := []struct {\n")
	for _, c := range columns {
		out.WriteString(c.name + " " + c.typ + "\n")
	}
	out.WriteString("}{\n")
	for row := range columns[0].cells {
		var fields []string
		for _, c := range columns {
			if c.cells[row] != "" {
				fields = append(fields, c.name+": "+c.cells[row])
			}
		}
		if line := commaList(fields); len(line) < maxRowLength {
			out.WriteString("{" + line + "},\n")
		} else {
			out.WriteString("{\n" + strings.Join(fields, ",\n") + ",\n},\n")
		}
	}
	fmt.Fprintf(&out, "}\nfor _, tt := range tests {\nt.Run(tt.%s, func(t *testing.T) {\n%s\n})\n}\n",
		columns[0].name, strings.Join(statements, "\n"))
	return out.String()
}

// programTable returns the statements that run a program on each example.
func programTable(examples []lang.Example) string {
	name := column{name: "name", typ: "string"}
	args := column{name: "args", typ: "[]string"}
	stdin := column{name: "stdin", typ: "string"}
	want := column{name: "want", typ: "string"}
	for _, e := range examples {
		list := ""
		if len(e.Argv) > 0 {
			list = "[]string{" + strings.TrimPrefix(lang.MoreArguments(e.Argv, strconv.Quote), ", ") + "}"
		}
		name.cells = append(name.cells, quote(e.Name))
		args.cells = append(args.cells, list)
		stdin.cells = append(stdin.cells, strconv.Quote(e.Stdin))
		want.cells = append(want.cells, strconv.Quote(e.Stdout))
	}
	return tableText([]column{name, args, stdin, want}, []string{"expectOutput(t, tt.stdin, tt.want, tt.args...)"})
}
