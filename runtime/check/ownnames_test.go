package check

import (
	"strings"
	"testing"
)

// expectMissing demands what would be offered for a file, and then "NAME in PATH" for each name of the project's own.
func expectMissing(t *testing.T, project files, file, want string) {
	t.Helper()
	runner, snapshot, _ := prepare(t, project, nil)
	site, err := runner.Open(t.Context(), snapshot)
	if err != nil {
		t.Fatal(err)
	}
	defer site.Release()
	need, err := site.Missing(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	found := need.Names
	for i, own := range need.Own {
		found = append(found, own.Name+" in "+own.Path)
		summary := need.OwnChecks()[i].Summary
		if !strings.Contains(summary, own.Path+", but is not on the import path") {
			t.Errorf("the user is told: %s", summary)
		}
	}
	if got := strings.Join(found, "; "); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestOwnPythonNamesAreNotOffered(t *testing.T) {
	const own, offered = "acme_x in ", "acme-x>=2"
	declared := files{"api/requirements.txt": "other\nacme-x >= 2  # pinned\n"}
	namesake := files{"tests/acme_x.py": ""}
	for name, c := range map[string]struct {
		project files
		want    string
	}{
		"nowhere":           {nil, "acme_x"},
		"package":           {with(declared, files{"b/acme_x/__init__.py": ""}), own + "b/acme_x"},
		"namespace package": {files{"b/acme_x/sub/m.py": ""}, own + "b/acme_x"},
		"library module":    {with(declared, files{"libs/acme_x.py": ""}), own + "libs/acme_x.py"},
		"any module":        {files{"tools/acme_x.py": ""}, own + "tools/acme_x.py"},
		"pyproject.toml": {
			with(declared, files{"b/pyproject.toml": "[project]\nname = \"Acme.X\" # ours\n"}),
			own + "b/pyproject.toml",
		},
		"setup.cfg":      {files{"b/setup.cfg": "[metadata]\nname = acme-x\n"}, own + "b/setup.cfg"},
		"setup.py":       {files{"b/setup.py": "setup(\n    name='acme-x',\n)\n"}, own + "b/setup.py"},
		"another's name": {files{"b/pyproject.toml": "[[tool.uv.index]]\nname = 'acme-x'\n"}, "acme_x"},
		"only mentioned": {
			with(namesake, files{"pyproject.toml": "[tool.isort]\nknown_first_party = ['acme_x']\n"}),
			own + "tests/acme_x.py",
		},
		"declared, and a test's stub": {with(declared, files{"tests/acme_x/__init__.py": ""}), offered},
		"declared, and a script":      {with(declared, files{"scripts/acme_x.py": ""}), offered},
		"declared, and a subpackage": {
			with(declared, files{"app/__init__.py": "", "app/lib/acme_x/__init__.py": ""}), offered,
		},
		"declared in pyproject.toml": {
			with(namesake, files{
				"pyproject.toml": "[project]\ndependencies = [\n  'b[c]',\n  \"acme-x[y]>=2; os_name\",\n]\n",
			}),
			offered,
		},
		"declared for poetry": {
			with(namesake, files{"pyproject.toml": "[tool.poetry.dependencies]\nacme-x = '^2'\n"}), "acme-x",
		},
		"declared in setup.cfg": {
			with(namesake, files{"setup.cfg": "[options]\ninstall_requires =\n  b==1\n  acme-x>=2\n"}), offered,
		},
		"declared in setup.py": {
			with(namesake, files{"setup.py": "setup(install_requires=['b[c]', 'acme-x>=2'])"}), offered,
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectMissing(t, with(files{"api/m.py": "import acme_x\n"}, c.project), "api/m.py", c.want)
		})
	}
}

func TestOwnNodeNamesAreNotOffered(t *testing.T) {
	source := ""
	for _, name := range []string{"@acme/ui/button", "@app/db", "helpers/x", "linked", "left-pad", "react", "config"} {
		source += "require('" + name + "');\n"
	}
	expectMissing(t, files{
		"api/m.js": source,

		"api/package.json": `{"dependencies": {"@acme/ui": "^1.0.0", "linked": "file:../l", "react": "^18"}}`,

		"package.json":                       `{"devDependencies": {"left-pad": "1.3.0"}}`,
		"ui/package.json":                    `{"name": "@acme/ui"}`,
		"test/fixtures/a/package.json":       `{"name": "left-pad"}`,
		"api/src/helpers/x.ts":               "",
		"api/src/elsewhere/config/index.tsx": "",
		"api/tsconfig.json": `{"compilerOptions": { // aliases
			"baseUrl": "src", "paths": {"@app/*": ["app/*"], "react": ["../types/react"], "*": ["types/*"],}}}`,
	}, "api/m.js", "config; left-pad@1.3.0; react@^18; @acme/ui in ui/package.json; @app/db in api/tsconfig.json; "+
		"helpers in api/tsconfig.json; linked in api/package.json")
}

func TestOwnGoModulesAreNotOffered(t *testing.T) {
	const manifest = "module example.com/acme/api\n\ngo 1.22\n"
	const own = "example.com/acme/common/text in common/go.mod"
	project := files{
		"api/go.mod":          manifest,
		"api/m.go":            "package m\nimport _ \"example.com/acme/common/text\"\nimport _ \"example.com/b\"\n",
		"api/outside/m.go":    "package m\n\nimport _ \"example.com/acme/commons\"\n",
		"common/go.mod":       "module example.com/acme/common\n\ngo 1.22\n",
		"common/text/text.go": "package text\n",
	}
	expectMissing(t, project, "api/m.go", own)
	expectMissing(t, project, "api/outside/m.go", "example.com/acme/commons")
	project["api/go.mod"] += "require example.com/acme/common v1.0.0\n"
	expectMissing(t, project, "api/m.go", own)
}

func TestSlowOwnMavenModulesAreNotOffered(t *testing.T) {
	module := func(artifact, more string) string {
		return "<project><modelVersion>4.0.0</modelVersion><groupId>test.acme</groupId><artifactId>" + artifact +
			"</artifactId><version>1</version>" + more + "</project>"
	}
	const dependency = "<dependencies><dependency><groupId>${project.groupId}</groupId>" +
		"<artifactId>common</artifactId><version>1</version></dependency></dependencies>"
	project := files{"api/pom.xml": module("api", dependency), "common/pom.xml": module("common", "")}
	expectMissing(t, project, "api/pom.xml", "test.acme:common in common/pom.xml")
}
