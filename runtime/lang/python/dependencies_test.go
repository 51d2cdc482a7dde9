package python

import (
	"maps"
	"strings"
	"testing"

	"vouch/runtime/lang/langtest"
)

// missingFrom returns what would be offered for api/m.py, and then "NAME in PATH" for each name of the project's own.
func missingFrom(t *testing.T, project texts) string {
	t.Helper()
	need, err := dependencies.Missing(t.Context(), langtest.Workspace(t, project), "api/m.py")
	if err != nil {
		t.Fatal(err)
	}
	found := need.Names
	for _, own := range need.Own {
		found = append(found, own.Name+" in "+own.Path)
	}
	return strings.Join(found, "; ")
}

func with(project, more texts) texts {
	all := maps.Clone(project)
	maps.Copy(all, more)
	return all
}

func TestMissingFollowsOwnImportsAndSkipsOptionalOnes(t *testing.T) {
	expectEqual(t, missingFrom(t, texts{
		"api/__init__.py": "",
		"api/m.py":        "import os, acme_a.sub\nfrom . import n\ntry: import acme_b\nexcept ImportError: pass\n",
		"api/n.py":        "import acme_a, api.m\ndef f():\n    from acme_c import d\n",
	}), "acme_a; acme_c")
}

func TestOwnNamesAreNotOffered(t *testing.T) {
	const own = "acme_x in "
	const offered = "acme-x>=2"
	declared := texts{"api/requirements.txt": "other\nacme-x >= 2  # pinned\n"}
	namesake := texts{"tests/acme_x.py": ""}
	for _, c := range []struct {
		name    string
		project texts
		want    string
	}{
		{"nowhere", nil, "acme_x"},
		{"package", with(declared, texts{"b/acme_x/__init__.py": ""}), own + "b/acme_x"},
		{"namespace package", texts{"b/acme_x/sub/m.py": ""}, own + "b/acme_x"},
		{"library module", with(declared, texts{"libs/acme_x.py": ""}), own + "libs/acme_x.py"},
		{"any module", texts{"tools/acme_x.py": ""}, own + "tools/acme_x.py"},
		{
			"pyproject.toml",
			with(declared, texts{"b/pyproject.toml": "[project]\nname = \"Acme.X\" # ours\n"}),
			own + "b/pyproject.toml",
		},
		{"setup.cfg", texts{"b/setup.cfg": "[metadata]\nname = acme-x\n"}, own + "b/setup.cfg"},
		{"setup.py", texts{"b/setup.py": "setup(\n    name='acme-x',\n)\n"}, own + "b/setup.py"},
		{"another's name", texts{"b/pyproject.toml": "[[tool.uv.index]]\nname = 'acme-x'\n"}, "acme_x"},
		{
			"only mentioned",
			with(namesake, texts{"pyproject.toml": "[tool.isort]\nknown_first_party = ['acme_x']\n"}),
			own + "tests/acme_x.py",
		},
		{"declared, and a test's stub", with(declared, texts{"tests/acme_x/__init__.py": ""}), offered},
		{"declared, and a script", with(declared, texts{"scripts/acme_x.py": ""}), offered},
		{
			"declared, and a subpackage",
			with(declared, texts{"app/__init__.py": "", "app/lib/acme_x/__init__.py": ""}),
			offered,
		},
		{
			"declared in pyproject.toml",
			with(namesake, texts{
				"pyproject.toml": "[project]\ndependencies = [\n  'b[c]',\n  \"acme-x[y]>=2; os_name\",\n]\n",
			}),
			offered,
		},
		{
			"declared for poetry",
			with(namesake, texts{"pyproject.toml": "[tool.poetry.dependencies]\nacme-x = '^2'\n"}),
			"acme-x",
		},
		{
			"declared in setup.cfg",
			with(namesake, texts{"setup.cfg": "[options]\ninstall_requires =\n  b==1\n  acme-x>=2\n"}),
			offered,
		},
		{
			"declared in setup.py",
			with(namesake, texts{"setup.py": "setup(install_requires=['b[c]', 'acme-x>=2'])"}),
			offered,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			expectEqual(t, missingFrom(t, with(texts{"api/m.py": "import acme_x\n"}, c.project)), c.want)
		})
	}
}

func TestModuleThatTheSnapshotLacksIsStillOwn(t *testing.T) {
	host, snapshot := langtest.Project(t, texts{"m.py": "", "gen/acme_x.py": ""})
	delete(snapshot, "gen/acme_x.py")
	origins := originsOf(host.Files(snapshot), "acme_x", "acme_x", "m.py")
	if len(origins) != 1 || origins[0].Path != "gen/acme_x.py" || !origins[0].IsWeak {
		t.Errorf("got %+v", origins)
	}
}

func TestWrapperIsNotTheModuleThatItImports(t *testing.T) {
	files := langtest.Files(texts{"utils/yaml.py": "import yaml\n"})
	expectEqual(t, len(originsOf(files, "yaml", "PyYAML", "utils/yaml.py")), 0)
}
