package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestLayout(t *testing.T) {
	large := "import a\n\ndef top():\n    return middle()\n\ndef middle():\n    return LOW" + strings.Repeat(" + 1", 30) + "\n\nLOW = 1" + strings.Repeat(" + 1", 30) + "\n"
	for want, sources := range map[string]map[string]string{
		"a.py, b.py [] [f g]; sub/c.py [a] [h]": {
			"__init__.py": "from .sub.c import h\n", "a.py": "from pkg import b\ndef f(): pass\n", "b.py": "def g():\n    from .a import (  # sub\n f)\n", "sub/c.py": "from .. import a as x\nimport os\ndef h(): pass\n",
		},
		"a.py [] [f]; big.py, part 1 of 3 [a] [LOW]; big.py, part 2 of 3 [big.1] [middle]; big.py, part 3 of 3 [big.2] [top]": {"a.py": "def f(): pass\n", "big.py": large},
		"lib/index.ts [] [g]; a.js [lib_index] [f]": {"a.js": "const { g } = require('./lib');\nfunction f() {}\n", "lib/index.ts": "export const g = () => 1;\n"},
	} {
		var got []string
		for _, p := range newLayout(project{root: "/x/pkg", text: func(file string) string { return sources[file] }}, ".", slices.Sorted(maps.Keys(sources)), 150, true).parts {
			if got = append(got, fmt.Sprint(p.Title, " ", p.Needs, p.names)); !p.isWhole && (!strings.HasPrefix(p.source, "import a\n") || len(p.source) > 200) {
				t.Errorf("%s is:\n%s", p.Title, p.source)
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("\n got %s\nwant %s", strings.Join(got, "; "), want)
		}
	}
}
