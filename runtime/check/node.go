package check

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"vouch/runtime/record"
)

func nodeProbes(tip *Site, dir string, files []string) (probes []probe) {
	if dir == "" {
		dir = "."
	}
	scripts := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Ext(file) == ".jsx" })
	probes = []probe{{name: record.Build, label: "node --check", needs: "node", run: onFiles(Running, JavaScript, dir, scripts, "sh", "-c", `for f; do node --check "$f" || exit; done`, "sh")}}
	if tsc := tip.tool("tsc", files[0]); tsc != "" && tip.Snapshot[path.Join(dir, "tsconfig.json")].Exists() {
		probes = append(probes, probe{name: record.Build, label: "tsc", run: command(Running, dir, tsc, "--noEmit", "--pretty", "false")})
	}
	for _, language := range []*Language{JavaScript, TypeScript} {
		lints, _ := lintProbes(tip, language, files)
		probes = append(probes, lints...)
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(tip.Text(path.Join(dir, "package.json"))), &manifest) // without one there is no script
	script, argv := manifest.Scripts["test"], []string{"npm", "test", "--"}
	sources := slices.Concat(tip.present(JavaScript, dir, files), tip.present(TypeScript, dir, files))
	switch scoped := len(sources) == len(files) && !tip.wholeSuite() && !strings.ContainsAny(script, "&;|"); {
	case script == "" || strings.Contains(script, "no test specified"):
		tests := tip.present(JavaScript, dir, slices.DeleteFunc(tip.Dependants(files, JavaScript), func(file string) bool { return !IsTest(file) }))
		if argv = append([]string{"node", "--test"}, tests...); tests == nil {
			argv = []string{"true"}
		}
	case scoped && strings.HasPrefix(script, "jest"):
		argv = slices.Concat(argv, []string{"--verbose", "--passWithNoTests", "--findRelatedTests"}, sources)
	case scoped && strings.HasPrefix(script, "vitest"):
		argv = append([]string{"npx", "vitest", "related", "--run", "--reporter=verbose", "--passWithNoTests"}, sources...)
	}
	return append(probes, probe{name: record.Test, label: strings.Join(argv[:min(2, len(argv))], " "), run: counted(dir, "", argv...)})
}
