package golang

// This file writes the tests of a service. They are outside its package, and reach it only over HTTP.

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// serviceHelpers is the Go code that plays a scenario.
//
//go:embed templates/service.txt
var serviceHelpers string

// serviceTests returns a file with a test for each route. It returns no text if the user has taken that file over.
func serviceTests(files workspace.Files, at lang.Place, original string, examples []lang.Example) (file, text string) {
	file = strings.TrimSuffix(at.File, extension) + "_http" + testSuffix
	if old := files.Text(file); old != "" && len(recordedTests(old)) != strings.Count(old, "\nfunc Test") {
		return file, ""
	}
	var out strings.Builder
	out.WriteString("package main_test\n")
	routes, groups := lang.GroupExamples(examples, func(e lang.Example) string { return e.Subject })
	taken := set{}
	for _, route := range routes {
		name := lang.Unique("Test"+lang.Camel(strings.ToLower(route)), "", taken)
		fmt.Fprintf(&out, "\n// %s\nfunc %s(t *testing.T) {\nplay(t, []scenario{\n", lang.Recorded(original), name)
		names := set{}
		for _, e := range groups[route] {
			fmt.Fprintf(&out, "{%s, []exchange{\n", quote(lang.Unique(e.Name, " #", names)))
			for _, exchange := range e.Scenario.Exchanges {
				out.WriteString(exchangeLiteral(exchange) + ",\n")
			}
			out.WriteString("}},\n")
		}
		out.WriteString("})\n}\n")
	}
	variables := strings.TrimPrefix(lang.MoreArguments(examples[0].Scenario.Env, strconv.Quote), ", ")
	out.WriteString("\n// environment is what the service is started with.\n")
	fmt.Fprintf(&out, "var environment = []string{%s}\n\n", variables)
	return file, fixImports(out.String()+serviceHelpers, nil, nil)
}

func exchangeLiteral(e lang.Exchange) string {
	request := []string{"method: " + strconv.Quote(e.Method), "path: " + strconv.Quote(e.Path)}
	if len(e.Headers) > 0 {
		request = append(request, "headers: "+headersLiteral(e.Headers))
	}
	if e.Body != "" {
		request = append(request, "body: "+quote(e.Body))
	}
	response := []string{"status: " + strconv.Itoa(e.Status)}
	if len(e.WantHeaders) > 0 {
		response = append(response, "wantHeaders: "+headersLiteral(e.WantHeaders))
	}
	if e.Want != "" {
		response = append(response, "want: "+quote(e.Want))
	}
	if line := commaList(slices.Concat(request, response)); len(line) < maxRowLength {
		return "{" + line + "}"
	}
	return "{\n" + commaList(request) + ",\n" + strings.Join(response, ",\n") + ",\n}"
}

func headersLiteral(headers map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		pairs = append(pairs, strconv.Quote(name)+": "+quote(headers[name]))
	}
	return "map[string]string{" + commaList(pairs) + "}"
}
