package python

import (
	"strings"
	"testing"
)

func TestManifestsGiveTheirNamesAndRequirements(t *testing.T) {
	for _, c := range []struct{ name, file, text, want string }{
		{
			"requirements without options and addresses", "requirements.txt",
			"-r base.txt\n# a\nb >= 1, <2 # why\nc[d]==3 \\\n  --hash=x\ne @ https://example.com/e.zip\n",
			": b>=1,<2 c==3",
		},
		{
			"a project's own list comes first", "pyproject.toml",
			"dependency-groups.dev = ['c', {include-group = 'x'}]\n[project]\nname = 'a'\ndependencies = ['b']\n",
			"a: b c b",
		},
		{
			"extras and other tools' lists", "pyproject.toml",
			"[project.optional-dependencies]\nx = ['a']\n[tool.uv]\ndev-dependencies = ['b']\nother = ['c']\n",
			": a b",
		},
		{
			"a string may hold what looks like a table", "pyproject.toml",
			"[project]\nname = 'a'\nreadme.text = '''\n[project]\nname = 'b'\n'''\n",
			"a: ",
		},
		{
			"a broken file counts as far as it goes", "pyproject.toml",
			"[project]\nname = 'a'\nversion = \n",
			"a: ",
		},
		{
			"Poetry's groups without local folders", "pyproject.toml",
			"[tool.poetry]\nname = 'a'\ndependencies = {b = '1', c = {path = '../c'}}\n" +
				"[tool.poetry.group.test.dependencies]\nd = {version = '1', extras = ['path']}\n",
			"a: b d",
		},
		{
			"both of Pipenv's tables", "Pipfile",
			"[[source]]\nname = 'pypi'\n[packages]\na = '*'\nb = {path = '.'}\n[dev-packages]\nc = '*'\n",
			": a c",
		},
		{
			"values that go on over lines", "setup.cfg",
			"[metadata]\nname: a\n[options]\ninstall_requires =\n  b==1\n  # c\n\n  d\nzip_safe = no\n" +
				"[options.extras_require]\nx = e>2\n",
			"a: b==1 d e>2",
		},
		{
			"the call's own name and no comment's", "setup.py",
			"# setup(name='x')\nsetup(ext_modules=[Extension(name='y')], name=u'a',\n" +
				"  install_requires=['b[c]',  # 'd'\n \"e>1\"], tests_require=['f'])\n",
			"a: b e>1 f",
		},
		{"a name that is computed", "setup.py", "setup(name=NAME)\nother(name='a')\n", ": "},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := readManifest(c.file, c.text)
			var requirements []string
			for _, line := range m.requirements {
				if r, ok := parseRequirement(line); ok {
					requirements = append(requirements, r.name+r.versions)
				}
			}
			expectEqual(t, m.name+": "+strings.Join(requirements, " "), c.want)
		})
	}
}
