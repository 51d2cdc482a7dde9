package node

// This file builds a service. Its modules are built as a library's are, so that each keeps its own place and name.
//
// CommonJS cannot await at its top level. If a module does, all are bundled into the body of one async function,
// where they run in turn. The bundler refuses that too, so it is shown a run of operators in place of each await.

import (
	"regexp"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// maskedAwait is as long as await and binds as tightly. Like that, it cannot continue the line before it.
const maskedAwait = "~+~+~"

// forAwait matches the text before the await of a loop, for which no operator can stand in.
var forAwait = regexp.MustCompile(`\bfor\s*$`)

func putService(w *workspace.Workspace, side lang.Side) (builtSide, error) {
	l := buildLibrary(w, lang.Side{File: side.File})
	if built, ok := bundleAwaiting(w, side.File, l.Modules); ok {
		l.Modules = []libraryModule{{File: side.File, Code: built.code, Imports: map[string]string{}}}
		l.scripts = map[string]script{side.File: built}
	}
	path, err := putJSON(w, "library.json", l)
	return builtSide{path: path, roots: l.Roots, scripts: l.scripts}, err
}

// bundleAwaiting returns one script for all of a service's modules, if one of them awaits at its top level.
// If they have another fault it returns false, and the module that has it reports that when it is loaded.
func bundleAwaiting(w *workspace.Workspace, entry string, modules []libraryModule) (script, bool) {
	files := w.Files
	awaits := false
	for _, m := range modules {
		source := files.Text(m.File)
		if masked := maskAwaits(m.File, source); masked != source {
			files = files.With(m.File, masked)
			awaits = true
		}
	}
	if !awaits {
		return script{}, false
	}
	files = files.With(entry, parse(entry, files.Text(entry)).withScope(entry))
	built, err := bundle(files, entry, w.Path(entry))
	if err != nil {
		return script{}, false
	}
	// No line moves, so the source map still holds.
	code := strings.ReplaceAll(built.code, maskedAwait, "await ")
	if strings.HasPrefix(code, "#!") {
		code = "//" + code[len("#!"):]
	}
	built.code = "(async () => {" + code + "\n})();"
	return built, true
}

// maskAwaits returns a source with maskedAwait in place of each await at its top level.
func maskAwaits(file, source string) string {
	if !strings.Contains(source, "await") {
		return source
	}
	options := esbuild.TransformOptions{Loader: loaderOf(file), Format: esbuild.FormatCommonJS}
	result := esbuild.Transform(source, options)
	lines := strings.Split(source, "\n")
	for _, message := range result.Errors {
		if !strings.HasPrefix(message.Text, "Top-level await") || message.Location.Line > len(lines) {
			continue
		}
		line := &lines[message.Location.Line-1]
		before := (*line)[:min(message.Location.Column, len(*line))]
		if after, ok := strings.CutPrefix(*line, before+"await"); ok && !forAwait.MatchString(before) {
			*line = before + maskedAwait + after
		}
	}
	return strings.Join(lines, "\n")
}
