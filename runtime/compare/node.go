package compare

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"vouch/runtime/check"
	"vouch/shell/bug"
)

var (
	nodeDeclaration = regexp.MustCompile(`(?m)^([ \t]*)(?:export\s+)?(?:default\s+)?(?:async\s+|abstract\s+)?(?:const\s+enum|function\s*\*?|const|let|var|class|enum)\s+([\w$]+)`)
	moduleSyntax    = regexp.MustCompile(`(?m)^\s*(import\s*[\w{*"']|export\s)`)
)

// nodeNames returns the names that may be declared at the top of a file, and its blocks.
func nodeNames(source string) (names []string, blocks []block) {
	code := codeOf(source)
	for _, m := range nodeDeclaration.FindAllStringSubmatchIndex(code, -1) {
		name, line := code[m[4]:m[5]], 1+strings.Count(code[:m[0]], "\n")
		if indented := m[3] > m[2]; name == "extends" || indented && len(blocks) > 0 {
			continue
		} else if len(blocks) > 0 {
			blocks[len(blocks)-1].End = max(line-1, blocks[len(blocks)-1].Start)
		}
		names, blocks = append(names, name), append(blocks, block{name, line, 1 + strings.Count(code, "\n")})
	}
	return names, blocks
}

var constantFunction = regexp.MustCompile(`(?m)^((?:export\s+)?)const(\s+[\w$]+\s*(?::[^=]+)?=\s*(?:async|function|class|[(<]|[\w$]+\s*=>))`)

var constantName = regexp.MustCompile(`\b(?:const\s+enum|const|enum)\s+([\w$]+)`)

// swappable returns the source with its functions as variables, and the names that can be assigned to.
func swappable(source string) (string, []string) {
	source = constantFunction.ReplaceAllString(source, "${1}let  $2")
	names, _ := nodeNames(source)
	fixed := map[string]bool{}
	for _, m := range constantName.FindAllStringSubmatch(source, -1) {
		fixed[m[1]] = true
	}
	return source, slices.DeleteFunc(names, func(name string) bool { return fixed[name] })
}

func (s *side) buildNode(context.Context) error {
	names, blocks := nodeNames(s.source)
	s.api.Blocks = blocks
	code, sourceMap := s.source, ""
	if !s.program {
		var variables []string
		code, variables = swappable(code)
		code += "\n;globalThis.vouchSwap = {"
		for _, name := range variables {
			code += fmt.Sprintf("%s: vouchValue => { %[1]s = vouchValue }, ", name)
		}
		// A script exports nothing, and a module not all.
		code += "}; globalThis.vouchScope = {"
		for _, name := range names {
			code += fmt.Sprintf("%s: typeof %[1]s === 'undefined' ? undefined : %[1]s, ", name)
		}
		code += "};\n"
	}
	var err error
	if s.language == check.TypeScript || moduleSyntax.MatchString(codeOf(s.source)) {
		code, sourceMap, err = bundle(s.Site, s.file, code)
	}
	if err != nil && s.program && s.language == check.JavaScript {
		s.argv = []string{"node", "./" + s.file} // it may await at its top level
		return nil
	}
	codeFile, err1 := s.Put("code.js", []byte(code))
	mapFile, err2 := s.Put("code.map", []byte(sourceMap))
	mode, measure := s.mode()
	s.argv = []string{"node", path.Join(s.Scratch, "driver.js"), mode, s.file, measure, codeFile, mapFile}
	return errors.Join(err, err1, err2, putNodeDriver(s.Site))
}

func putNodeDriver(site *check.Site) error {
	for name, source := range driverFiles("node") {
		result := esbuild.Transform(string(source), esbuild.TransformOptions{Loader: esbuild.LoaderTS, Format: esbuild.FormatCommonJS})
		if _, err := site.Put(strings.TrimSuffix(name, ".ts")+".js", result.Code); err != nil {
			return err
		}
	}
	// A package.json further up could call them modules.
	_, err := site.Put("package.json", []byte("{}"))
	return err
}

// bundle returns a file, whose text is source, and the project's files that it
// imports, as one CommonJS module without types. The bundler runs in our own
// process, so it is given files from the snapshot and never looks at the disk.
func bundle(site *check.Site, file, source string) (code, sourceMap string, err error) {
	const namespace = "snapshot"
	resolve := func(args esbuild.OnResolveArgs) esbuild.OnResolveResult {
		if args.Kind == esbuild.ResolveEntryPoint {
			return esbuild.OnResolveResult{Path: file, Namespace: namespace}
		}
		if target, ok := site.ResolveScript(args.Importer, args.Path); ok {
			return esbuild.OnResolveResult{Path: target, Namespace: namespace}
		}
		return esbuild.OnResolveResult{Path: args.Path, External: true}
	}
	load := func(args esbuild.OnLoadArgs) esbuild.OnLoadResult {
		text, loader := site.Text(args.Path), esbuild.LoaderJSX
		if args.Path == file {
			text = source
		}
		loaders := map[string]esbuild.Loader{".json": esbuild.LoaderJSON, ".tsx": esbuild.LoaderTSX}
		if known, ok := loaders[path.Ext(args.Path)]; ok {
			loader = known
		} else if check.LanguageOf(args.Path) == check.TypeScript {
			loader = esbuild.LoaderTS
		}
		// With a map of its own, a file would have the bundler read that from the disk.
		text = strings.ReplaceAll(text, " sourceMappingURL=", " sourceMapping_URL=")
		return esbuild.OnLoadResult{Contents: &text, Loader: loader}
	}
	files := esbuild.Plugin{Name: namespace, Setup: func(b esbuild.PluginBuild) {
		b.OnResolve(esbuild.OnResolveOptions{Filter: "."}, guarded(resolve))
		b.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: namespace}, guarded(load))
	}}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"entry"}, Outfile: "/code.js", AbsWorkingDir: "/", Bundle: true, Plugins: []esbuild.Plugin{files},
		Platform: esbuild.PlatformNode, Format: esbuild.FormatCommonJS, Target: esbuild.ES2022, TreeShaking: esbuild.TreeShakingFalse, TsconfigRaw: "{}",
		Sourcemap: esbuild.SourceMapExternal, SourcesContent: esbuild.SourcesContentExclude,
		Define: map[string]string{"import.meta.url": fmt.Sprintf("%q", "file://"+site.Path(file))},
	})
	for _, message := range result.Errors {
		if caught, ok := message.Detail.(*bug.Error); ok {
			return "", "", caught
		}
	}
	if len(result.Errors) > 0 {
		log := strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), "")
		return "", "", &brokenError{strings.ReplaceAll(log, namespace+":", "")}
	}
	for _, output := range result.OutputFiles {
		if path.Ext(output.Path) == ".map" {
			sourceMap = strings.ReplaceAll(string(output.Contents), `"`+namespace+":", `"`)
		} else {
			code = string(output.Contents)
		}
	}
	return code, sourceMap, nil
}

// guarded wraps a callback that the bundler runs in goroutines of its own. The bundler
// would report a panic in it as an error in the file, or not recover it at all.
func guarded[Args, Result any](callback func(Args) Result) func(Args) (Result, error) {
	return func(args Args) (result Result, err error) {
		err = bug.Catch(func() error {
			result = callback(args)
			return nil
		})
		return result, err
	}
}
