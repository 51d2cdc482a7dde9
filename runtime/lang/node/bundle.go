package node

// This file makes one CommonJS module, without types, of a file and the project's files that it imports.
// The bundler runs in vouch's own process, so it is given files from a snapshot and never looks at the disk.

import (
	"path"
	"slices"
	"strconv"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/workspace"
	"vouch/shell/bug"
)

// namespace is the bundler's name for the snapshot. It puts that before each path that it reports.
const namespace = "snapshot"

// A script is code that Node can run as it is.
type script struct {
	code string
	// sourceMap leads from the code to the files that it was made of. It is empty if the code is a file's own.
	sourceMap string
	// isOneFile says that the code is made of one file, whatever the source map calls that.
	isOneFile bool
}

// bundle returns the script for a file, which runs as if it were at an absolute path.
// If the code has a fault, the error is a [*protocol.LoadError].
func bundle(files workspace.Files, file, runsAt string) (script, error) {
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints:    []string{"entry"},
		Outfile:        "/code.js",
		AbsWorkingDir:  "/",
		Bundle:         true,
		Plugins:        []esbuild.Plugin{snapshotPlugin(files, file)},
		Platform:       esbuild.PlatformNode,
		Format:         esbuild.FormatCommonJS,
		Target:         esbuild.ES2022,
		TreeShaking:    esbuild.TreeShakingFalse,
		TsconfigRaw:    "{}",
		Sourcemap:      esbuild.SourceMapExternal,
		SourcesContent: esbuild.SourcesContentExclude,
		Define:         importMeta(runsAt),
	})
	if len(result.Errors) > 0 {
		return script{}, bundleError(result.Errors)
	}
	var bundled script
	for _, output := range result.OutputFiles {
		if path.Ext(output.Path) == ".map" {
			bundled.sourceMap = strings.ReplaceAll(string(output.Contents), `"`+namespace+":", `"`)
		} else {
			bundled.code = string(output.Contents)
		}
	}
	return bundled, nil
}

// importMeta returns the literals that stand for the properties of import.meta in a module at an absolute path.
func importMeta(runsAt string) map[string]string {
	return map[string]string{
		"import.meta.url":      strconv.Quote("file://" + runsAt),
		"import.meta.filename": strconv.Quote(runsAt),
		"import.meta.dirname":  strconv.Quote(path.Dir(runsAt)),
	}
}

func bundleError(messages []esbuild.Message) error {
	for _, message := range messages {
		if caught, ok := message.Detail.(*bug.Error); ok {
			return caught
		}
	}
	log := strings.Join(esbuild.FormatMessages(messages, esbuild.FormatMessagesOptions{}), "")
	return &protocol.LoadError{Cause: protocol.BrokenSource, Log: strings.ReplaceAll(log, namespace+":", "")}
}

// snapshotPlugin gives the bundler the files that entry imports by relative paths. It leaves the rest to Node.
func snapshotPlugin(files workspace.Files, entry string) esbuild.Plugin {
	onResolve := func(args esbuild.OnResolveArgs) esbuild.OnResolveResult {
		if args.Kind == esbuild.ResolveEntryPoint {
			return esbuild.OnResolveResult{Path: entry, Namespace: namespace}
		}
		if target, ok := resolve(files, args.Importer, args.Path); ok {
			return esbuild.OnResolveResult{Path: target, Namespace: namespace}
		}
		return esbuild.OnResolveResult{Path: args.Path, External: true}
	}
	onLoad := func(args esbuild.OnLoadArgs) esbuild.OnLoadResult {
		// With a map of its own, a file would have the bundler read that from the disk.
		text := strings.ReplaceAll(files.Text(args.Path), " sourceMappingURL=", " sourceMapping_URL=")
		return esbuild.OnLoadResult{Contents: &text, Loader: loaderOf(args.Path)}
	}
	return esbuild.Plugin{Name: namespace, Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, guarded(onResolve))
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: namespace}, guarded(onLoad))
	}}
}

func loaderOf(file string) esbuild.Loader {
	switch extension := path.Ext(file); {
	case extension == ".json":
		return esbuild.LoaderJSON
	case extension == ".tsx":
		return esbuild.LoaderTSX
	case slices.Contains(typeScriptExtensions, extension):
		return esbuild.LoaderTS
	}
	return esbuild.LoaderJSX
}

// guarded wraps a callback that the bundler runs in goroutines of its own. The bundler
// would report a panic in it as an error in the file, or not recover it at all.
func guarded[Args, Result any](callback func(Args) Result) func(Args) (Result, error) {
	return func(args Args) (Result, error) {
		var result Result
		err := bug.Catch(func() error {
			result = callback(args)
			return nil
		})
		return result, err
	}
}
