package translate

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
)

var testMethod = regexp.MustCompile(`void (\w+MatchesOriginal)\(`)

// testsJava writes tests for the project's JUnit, or with a main method where it has none.
func testsJava(p project, at place, source string, examples []compare.Example) (file, text string) {
	class := className(at.File) + "Test"
	file = path.Join(path.Dir(at.File), class+".java")
	annotation := ""
	if module, ok := check.Nearest(p.snapshot, at.File, javaBuildFiles...); ok {
		file = strings.Replace(file, javaSources, "src/test/java", 1)
		for _, name := range javaBuildFiles {
			if build := p.text(path.Join(module, name)); strings.Contains(build, "jupiter") {
				annotation = "    @org.junit.jupiter.api.Test\n"
			} else if strings.Contains(build, "junit") {
				annotation = "    @org.junit.Test\n"
			}
		}
	}
	heading := fmt.Sprintf(testsHeading, source)
	old := p.text(file)
	if old != "" && !strings.Contains(old, "MatchesOriginal") {
		class = className(at.File) + "OriginalTest"
		file = path.Join(path.Dir(file), class+".java")
		old = p.text(file)
	}

	var members []string
	names, groups := bySubject(examples)
	for _, name := range names {
		var body strings.Builder
		for _, e := range groups[name] {
			if e.Steps == nil {
				fmt.Fprintf(&body, "        expect(%s, outputOf(%s.class, %s%s));\n", javaString(e.Stdout), className(at.File), javaString(e.Stdin), quotedList(e.Argv, javaString))
			} else {
				body.WriteString(javaSteps(e.Steps, at.Package))
			}
		}
		if strings.Contains(body.String(), "expect") {
			members = append(members, fmt.Sprintf("%s    public void %sMatchesOriginal() throws Exception {\n%s    }", annotation, strings.ToLower(name[:1])+name[1:], &body))
		}
	}
	if members == nil {
		return file, ""
	}
	if annotation == "" {
		main := "    public static void main(String[] args) throws Exception {\n"
		all := old + strings.Join(members, "")
		for _, m := range testMethod.FindAllStringSubmatch(all, -1) {
			if line := fmt.Sprintf("        new %s().%s();\n        System.out.println(\"ok %[2]s\");\n", class, m[1]); !strings.Contains(main, line) {
				main += line
			}
		}
		members = append(members, main+"    }")
	}
	helpers, _ := helperFiles.ReadFile("helpers/java.txt") // it is embedded
	used := strings.Join(members, "")
	for _, d := range outline.Of(check.Java, string(helpers)) {
		if strings.Contains(used, strings.Replace(d.Name, "Action", "expectThrow", 1)+"(") {
			members = append(members, strings.Trim(string(helpers[d.Start:d.End]), "\n"))
		}
	}
	code := fmt.Sprintf("%s\npublic class %s {\n%s\n}\n", heading, class, strings.Join(members, "\n\n"))
	if old != "" {
		code = mergeJava(old, code, class, func(name string) bool { return name == "main" || strings.HasSuffix(name, "MatchesOriginal") })
	} else if at.Package != "" {
		code = "package " + at.Package + ";\n\n" + code
	}
	return file, addJavaImports(code, nil, declaredJava(p, at))
}

// javaString relies on JSON's escapes being Java's, once those of line ends are not \u.
func javaString(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be
	return strings.TrimSuffix(b.String(), "\n")
}

func javaSteps(steps []compare.Step, pkg string) string {
	var lines []string
	for i, s := range steps {
		class, arguments := strings.TrimPrefix(s.Type, pkg+"."), "("+strings.Join(s.Arguments, ", ")+")"
		call := class + "." + s.Name + arguments
		switch {
		case s.IsConstructor:
			call = "new " + class + s.TypeArguments + arguments
		case s.IsField:
			call = "x." + s.Name
		case s.IsMethod && i == 0:
			call = "new " + class + "()." + s.Name + arguments
		case s.IsMethod:
			call = "x." + s.Name + arguments
		}
		switch {
		case s.Fails:
			lines = append(lines, "expectThrow(() -> "+call+");")
		case s.IsConstructor:
			lines = append(lines, "var x = "+call+";")
		case len(s.Results) == 0:
			lines = append(lines, call+";")
		default:
			lines = append(lines, "expect("+s.Results[0]+", "+call+");")
		}
	}
	if steps[0].IsConstructor && len(lines) > 1 {
		return "        {\n            " + strings.Join(lines, "\n            ") + "\n        }\n"
	} else if steps[0].IsConstructor && !steps[0].Fails {
		return ""
	}
	return "        " + strings.Join(lines, "\n        ") + "\n"
}
