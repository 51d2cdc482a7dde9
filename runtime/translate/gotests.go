package translate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
)

// testsGo adds to the file's tests, and never changes one that it did not write.
func testsGo(p project, at place, source string, examples []compare.Example) (file, text string) {
	file = strings.TrimSuffix(at.File, ".go") + "_test.go"
	old, others := p.text(file), ""
	if m := packageClause.FindStringSubmatch(old); m != nil && m[1] != at.Package {
		file = strings.TrimSuffix(at.File, ".go") + "_original_test.go"
		old = p.text(file)
	}
	for _, other := range p.in(path.Dir(file), ".go") {
		if other != file {
			others += p.text(other)
		}
	}
	code := fmt.Sprintf(testsHeading+"\n\npackage %s\n", source, at.Package)
	names, groups := bySubject(examples)
	for _, name := range names {
		var body strings.Builder
		for _, e := range groups[name] {
			if e.Steps == nil {
				fmt.Fprintf(&body, "expectOutput(t, %q, %q%s)\n", e.Stdin, e.Stdout, quotedList(e.Argv, strconv.Quote))
			} else if steps := goSteps(e.Steps); len(e.Steps) > 1 || e.Steps[0].IsMethod {
				fmt.Fprintf(&body, "{\n%s}\n", steps)
			} else {
				body.WriteString(steps)
			}
		}
		if strings.Contains(body.String(), "t.Error") || strings.Contains(body.String(), "expect") {
			code += fmt.Sprintf("\nfunc Test%sMatchesOriginal(t *testing.T) {\n%s}\n", name, &body)
		}
	}
	if !strings.Contains(code, "func Test") {
		return file, ""
	}
	helpers, _ := helperFiles.ReadFile("helpers/go.txt") // it is embedded
	for _, d := range outline.Go(string(helpers)) {
		if strings.Contains(code, d.Name+"(") && !strings.Contains(others, "func "+d.Name+"(") {
			code += "\n" + string(helpers[d.Start:d.End]) + "\n"
		}
	}
	if old != "" {
		code = splice(old, outline.Go(old), code, outline.Go(code), len(old), func(_ string, d outline.Definition) string { return d.Name },
			func(name string) bool { return strings.HasSuffix(name, "MatchesOriginal") })
	}
	return file, mendGoImports(code, declaredGo(p, at), nil)
}

func quotedList(texts []string, quote func(string) string) (list string) {
	for _, text := range texts {
		list += ", " + quote(text)
	}
	return list
}

var (
	goScalar = regexp.MustCompile(`^(-?\d+|true|false|"(?:[^"\\]|\\.)*")$`)
	goFloat  = regexp.MustCompile(`^-?\d[\d.]*(e[-+]\d+)?$`)
)

func goSteps(steps []compare.Step) string {
	var b strings.Builder
	for i, s := range steps {
		call := s.Name + s.TypeArguments + "(" + strings.Join(s.Arguments, ", ") + ")"
		switch {
		case s.IsConstructor && s.Name == s.Class:
			fmt.Fprintf(&b, "x := new(%s%s)\n", s.Class, s.TypeArguments)
			continue
		case s.IsConstructor && !s.Fails && len(steps) > 1:
			fmt.Fprintf(&b, "x%s := %s\n", strings.Repeat(", _", len(s.Results)-1), call)
			continue
		case s.IsField:
			call = "x." + s.Name
		case s.IsMethod && i == 0:
			call = "new(" + s.Class + ")." + call
		case s.IsMethod:
			call = "x." + strings.Replace(call, s.TypeArguments, "", 1)
		}
		b.WriteString(goAssertion(call, s))
	}
	return b.String()
}

func goAssertion(call string, s compare.Step) string {
	if s.Panics {
		return fmt.Sprintf("expectPanic(t, func() { %s })\n", call)
	}
	var names, wrong, shown, wanted []string
	for i, want := range s.Results {
		name := "got"
		if i > 0 {
			name += strconv.Itoa(i + 1)
		}
		switch {
		case want == "error":
			name, wrong, wanted = "err", append(wrong, "err == nil"), append(wanted, "an error")
		case want == "nil error":
			name, wrong = "err", append(wrong, "err != nil")
		// Beside an error or ok=false, the other results mean nothing.
		case s.Fails, s.IsConstructor, want == "self", i < len(s.Results)-1 && s.Results[len(s.Results)-1] == "false":
			name = "_"
		case want == "true" || want == "false":
			wrong = append(wrong, map[string]string{"true": "!"}[want]+name)
		case goScalar.MatchString(want):
			wrong = append(wrong, name+" != "+want)
		case goFloat.MatchString(want):
			wrong = append(wrong, fmt.Sprintf("math.Abs(%s-(%s)) > 1e-9*(1+math.Abs(%[1]s))", name, want))
		case strings.HasSuffix(want, "{}") && (want[0] == '[' || strings.HasPrefix(want, "map[")), strings.HasSuffix(want, "(nil)") && want[0] != '(':
			wrong = append(wrong, "len("+name+") != 0")
		default:
			wrong = append(wrong, fmt.Sprintf("!reflect.DeepEqual(%s, %s)", name, want))
		}
		if names = append(names, name); name != "_" {
			shown = append(shown, name)
		}
		if name != "_" && name != "err" {
			wanted = append(wanted, want)
		}
	}
	if wrong == nil {
		return call + "\n"
	}
	escape := strings.NewReplacer("%", "%%").Replace
	message := escape(call) + " = " + strings.Join(slices.Repeat([]string{"%v"}, len(shown)), ", ") + ", want " + escape(strings.Join(wanted, ", "))
	if wanted == nil {
		message += "no error"
	}
	return fmt.Sprintf("if %s := %s; %s {\nt.Errorf(%s, %s)\n}\n", strings.Join(names, ", "), call, strings.Join(wrong, " || "), goString(message), strings.Join(shown, ", "))
}

func goString(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
