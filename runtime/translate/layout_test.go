package translate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
)

func TestEachPartOfAPackageHasItsPlace(t *testing.T) {
	const (
		function = "def f(): pass\n"
		tool     = "import sys\nfrom .core import f\ndef main(): print(f(sys.argv))\n"
		guard    = "if __name__ == '__main__':\n    main()\n"
	)
	cycle := files{
		"errors.py":       "class Bad(Exception): pass\n",
		"api.py":          "from .net.http import get\n" + function,
		"net/__init__.py": "",
		"net/http.py":     "from ..errors import Bad\ndef get(): pass\n",
	}
	for _, c := range []struct {
		name, to string
		sources  files
		declared map[string]string
		want     string
	}{
		{
			name: "a subpackage stays one, and a private or a plain folder does not",
			to:   "go",
			sources: files{
				"core.py":           function,
				"net/__init__.py":   function,
				"net/http.py":       "def get(): pass\n",
				"_impl/__init__.py": "",
				"_impl/fast.py":     "def fast(): pass\n",
				"plain/slow.py":     "def slow(): pass\n",
			},
			want: "core.go impl_fast.go net/http.go net/net.go plain_slow.go",
		},
		{name: "Go does not allow a cycle", to: "go", sources: cycle, want: "api.go errors.go net_http.go; joined net"},
		{name: "Java does", to: "java", sources: cycle, want: "Api.java Errors.java net/Http.java"},
		{
			name:    "the folders above all the modules are no subpackages",
			to:      "go",
			sources: files{"src/kit/__init__.py": "", "src/kit/core.py": function},
			want:    "core.go",
		},
		{
			name:     "a launcher takes the module that reads the arguments, and the manifest's name",
			to:       "go",
			sources:  files{"core.py": function, "cli.py": tool, "__main__.py": "from .cli import main\nmain()\n"},
			declared: map[string]string{"cli.py": "kit-tool"},
			want:     "cmd/kit-tool/main.go core.go",
		},
		{
			name:    "a command in Java",
			to:      "java",
			sources: files{"core.py": function, "cli.py": tool + guard},
			want:    "Core.java KitCommand.java",
		},
		{
			name:    "a library that can be run is no command",
			to:      "go",
			sources: files{"core.py": function, "wrap.py": tool + guard},
			want:    "core.go wrap.go",
		},
		{
			name:    "nor is a module that the package imports",
			to:      "go",
			sources: files{"core.py": function, "cli.py": tool + guard, "__init__.py": "from .cli import main\n"},
			want:    "cli.go core.go",
		},
		{
			name:    "a service is a command",
			to:      "go",
			sources: files{"core.py": function, "app.py": "from flask import Flask\napp = Flask(__name__)\n"},
			want:    "cmd/kit/main.go core.go",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := &packageLayout{target: lang.Named(c.to).Target, declared: c.declared}
			l.Package = l.target.NewPackage(&workspace.Host{}, langtest.Files(nil), "out", lang.Naming{Name: "kit"})
			l.arrange(divide(c.sources), nil, maxPart)
			var places []string
			for _, own := range l.parts {
				places = append(places, strings.TrimPrefix(own.place.File, l.Sources+"/"))
			}
			slices.Sort(places)
			got := strings.Join(places, " ")
			if len(l.joined) > 0 {
				got += "; joined " + strings.Join(l.joined, " ")
			}
			equal(t, got, c.want)
		})
	}
}

func TestManifestsNameCommands(t *testing.T) {
	for manifest, text := range (files{
		"pyproject.toml": "[project.scripts]\nkit-tool = 'kit.cli:main'\n",
		"setup.cfg":      "[options.entry_points]\nconsole_scripts =\n    kit-tool = kit.cli:main\n",
		"setup.py":       "setup(entry_points={'console_scripts': ['gone=kit.gone:main', 'kit-tool=kit.cli:main']})",
	}) {
		found := lang.Named("python").Commands(langtest.Files(files{manifest: text, "src/kit/cli.py": ""}), ".")
		equal(t, fmt.Sprint(found), "map[src/kit/cli.py:kit-tool]")
	}
	for _, text := range []string{`{"name": "@a/kit", "bin": "./bin/a.js"}`, `{"bin": {"kit": "bin/a.js"}}`} {
		found := lang.Named("javascript").Commands(langtest.Files(files{"package.json": text, "bin/a.js": ""}), ".")
		equal(t, found["bin/a.js"], "kit")
	}
}
