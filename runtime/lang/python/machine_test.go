package python

import (
	"fmt"
	"path/filepath"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func TestRegistryIsTheUsersWithoutCredentials(t *testing.T) {
	t.Setenv("PIP_INDEX_URL", "https://me:word@mirror.example/simple")
	expectEqual(t, fmt.Sprint(pipRegistry()), "{https://mirror.example/simple []}")

	t.Setenv("PIP_INDEX_URL", "https://pypi.org/simple/")
	expectEqual(t, fmt.Sprint(pipRegistry()), "{https://pypi.org/simple/ [files.pythonhosted.org:443]}")

	t.Setenv("PIP_INDEX_URL", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("HOME", sandboxtest.Dir(t, texts{".pip/pip.conf": "[global]\nindex-url = https://own.example/\n"}))
	expectEqual(t, pipRegistry().URL, "https://own.example/")
}

func TestVirtualEnvironmentMustLeadToARealPython(t *testing.T) {
	root := sandboxtest.Dir(t, texts{
		"fake/bin/python3":          "",
		"real/bin/python3":          "",
		"real/lib/python3.12/os.py": "",
	})
	found, ok := projectInterpreter([]string{filepath.Join(root, "fake"), filepath.Join(root, "real")})
	if !ok || found.Path != filepath.Join(root, "real/bin/python3") {
		t.Errorf("got %+v", found)
	}
}
