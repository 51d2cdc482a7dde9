package main

import (
	"testing"
)

// newImportingWorld returns a world in which the model makes a tested module of services/api import a name.
func newImportingWorld(t *testing.T, name string, more files) world {
	w := newWorld(t, more, writeStep("services/api/m.py", "import "+name+"\n\nN = "+name+".N\n"), done)
	w.Configure("limits.attempts = 1")
	w.Write(".vouch.toml", "")
	w.Write("services/api/pyproject.toml", "[project]\nname = 'api'\n")
	w.Write("services/api/m.py", "N = 1\n")
	w.Write("services/api/test_m.py", "import m\n\n\ndef test_n():\n    assert m.N == 1\n")
	return w
}

func TestProjectsOwnPackageIsNotOfferedFromARegistry(t *testing.T) {
	w := newImportingWorld(t, "common", files{"libs/common/__init__.py": "N = 1\n"})
	r := w.vouchJSON(wantFailed, "run", "share the constant")
	equal(t, r.State, "proposed")
	contains(t, w.vouch(wantOK, "show", r.ID), "common is the project's own, defined by libs/common, but is not on")
}

func TestDeclaredDependencyIsOfferedDespiteAFileOfItsName(t *testing.T) {
	w := newImportingWorld(t, "roman", files{
		"services/api/requirements.txt": "roman>=4\n",
		"tests/roman.py":                "",
		"app/utils/roman.py":            "",
	})
	equal(t, w.vouchJSON(wantWaiting, "run", "use a library").Approval.Subject, "pip: roman>=4")
}

func TestGeneratedPackageThatIsIgnoredIsNotOfferedFromARegistry(t *testing.T) {
	w := newImportingWorld(t, "protos", files{".gitignore": "gen/\n", "gen/protos/__init__.py": "N = 1\n"})
	contains(t, w.vouch(wantFailed, "run", "share the constant"), "protos is the project's own, defined by gen/protos")
}
