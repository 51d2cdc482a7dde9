package node

// This file builds the modules of a side whose functions are called. Each becomes a CommonJS module of its own,
// so that all share one module graph, and one that does not load spoils no other.

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// A library is what the driver needs to load a side's modules. driver/modules.ts reads it.
type library struct {
	// Roots are the files that the driver loads, and Offered those whose exports are public.
	Roots   []string `json:"roots"`
	Offered []string `json:"offered"`
	// Files are those whose functions are listed, if they get loaded.
	Files []string `json:"files"`
	// IsPackage says that only what is exported can be public, even of a file that exports nothing.
	IsPackage bool            `json:"isPackage"`
	Modules   []libraryModule `json:"modules"`

	scripts map[string]script
}

// A libraryModule is a root, or a file that those import, if only for its types.
type libraryModule struct {
	File string `json:"file"`
	Code string `json:"code"`
	// DefaultName is that of a default export that has none of its own.
	DefaultName string `json:"defaultName"`
	// Imports holds the file for each specifier that names one of the modules.
	Imports map[string]string `json:"imports"`
}

func buildLibrary(w *workspace.Workspace, side lang.Side) library {
	l := library{Files: side.Files(), IsPackage: side.Folder != "", scripts: map[string]script{}}
	l.Roots = l.Files
	l.Offered = l.Files
	if l.IsPackage {
		l.Offered = publicModules(side)
		if entries := entryPoints(w.Files, side); len(entries) > 0 {
			// Other modules may be programs or plugins, which would change what the package does.
			l.Roots = entries
			l.Offered = entries
		}
	}
	for queue := slices.Clone(l.Roots); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if _, isBuilt := l.scripts[file]; isBuilt {
			continue
		}
		m := parse(file, w.Text(file))
		imports := map[string]string{}
		for _, use := range m.imports() {
			if target, ok := resolveModule(w.Files, file, use.specifier); ok {
				imports[use.specifier] = target
				queue = append(queue, target)
			}
		}
		l.scripts[file] = m.compile(file, w.Path(file))
		l.Modules = append(l.Modules, libraryModule{
			File:        file,
			Code:        l.scripts[file].code,
			DefaultName: defaultName(w.Files, file),
			Imports:     imports,
		})
	}
	return l
}

// resolveModule returns the source file or the file of declarations that a relative import names.
func resolveModule(files workspace.Files, importer, specifier string) (string, bool) {
	target, ok := resolve(files, importer, specifier)
	if !ok {
		target, ok = resolve(files, importer, strings.TrimSuffix(specifier, ".js")+".d.ts")
	}
	return target, ok && slices.Contains(toolchain.Extensions, path.Ext(target))
}

// redeclaration matches a constant by which an ES module makes up for a name that CommonJS has. There that name is
// a parameter, which only var can declare again.
var redeclaration = regexp.MustCompile(`(?m)^const (__dirname|__filename)\b`)

// compile returns a file as a CommonJS module with the driver's ending, which runs as if it were at an absolute
// path. If the file has a fault, the module throws that.
func (m *module) compile(file, runsAt string) script {
	if strings.HasSuffix(file, ".d.ts") {
		return script{}
	}
	code := m.withScope(file)
	if !m.hasTypes && !m.hasModuleSyntax() {
		return script{code: code}
	}
	// An ending such as .mjs would have a default import stand for all the exports of a compiled module.
	name := strings.TrimSuffix(file, path.Ext(file))
	result := esbuild.Transform(code, esbuild.TransformOptions{
		Sourcefile:     name,
		Loader:         loaderOf(file),
		Platform:       esbuild.PlatformNode,
		Format:         esbuild.FormatCommonJS,
		Target:         esbuild.ES2022,
		TreeShaking:    esbuild.TreeShakingFalse,
		Supported:      map[string]bool{"dynamic-import": false},
		Sourcemap:      esbuild.SourceMapExternal,
		SourcesContent: esbuild.SourcesContentExclude,
		Define:         importMeta(runsAt),
	})
	if len(result.Errors) > 0 {
		log := strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), "")
		return script{code: "throw new SyntaxError(" + quote(strings.ReplaceAll(log, name+":", file+":")) + ");"}
	}
	code = redeclaration.ReplaceAllString(string(result.Code), "var   $1")
	return script{code: code, sourceMap: string(result.Map), isOneFile: true}
}

// quote returns a text as a JavaScript literal.
func quote(text string) string {
	literal, _ := json.Marshal(text) // any string can be written
	return string(literal)
}
