package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

func TestAPIOfPackages(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/api.txtar")
	if err != nil {
		t.Fatal(err)
	}
	projects := map[string]texts{}
	for _, file := range archive.Files {
		name, path, _ := strings.Cut(file.Name, "/")
		if projects[name] == nil {
			projects[name] = texts{}
		}
		projects[name][path] = string(file.Data)
	}
	for name, project := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := project["want"]
			delete(project, "want")
			files := slices.Sorted(maps.Keys(project))
			side := startSide(t, lang.Side{File: files[0], More: files[1:], Folder: ".", IsMeasured: true}, project)
			if got := describeAPI(side.API()); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestFilesOfferTheirOwnAndListWhatMakesTheirArguments(t *testing.T) {
	t.Parallel()
	side := startSide(t, lang.Side{File: "m.py", More: []string{"adapter.py"}}, texts{
		"m.py":       "from coin import Coin\ndef worth(coin: Coin): ...\n",
		"adapter.py": "import m\ndef value(): ...\n",
		"coin.py":    "class Coin: pass\ndef mint() -> Coin: ...\ndef other(): ...\n",
	})
	expectEqual(t, describeAPI(side.API()), `mint() makes Coin in coin.py
new Coin() in coin.py
value() public in adapter.py
worth(coin: sealed Coin) public in m.py
`)
}

func TestLongChainOfCallsIsFollowedOnlySoFar(t *testing.T) {
	t.Parallel()
	const length = 1000
	var source strings.Builder
	for i := range length {
		fmt.Fprintf(&source, "def f%d(x, **rest): return f%d(x, **rest)\n", i, i+1)
	}
	side := startSide(t, lang.Side{File: "m.py"}, texts{"m.py": source.String()})
	expectEqual(t, len(side.API().Callables), length)
}

// describeAPI spells an API in sorted lines.
func describeAPI(api *protocol.API) string {
	var lines []string
	for _, c := range api.Callables {
		lines = append(lines, describeCallable(c)+"\n")
	}
	for _, name := range api.Errors {
		lines = append(lines, "error "+name+"\n")
	}
	for _, unloaded := range api.Unloaded {
		lines = append(lines, "unloaded "+unloaded.File+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func describeCallable(c *protocol.Callable) string {
	text := c.String()
	params := "(" + describeParams(c.Params) + ")"
	switch c.Role {
	case protocol.Constructor:
		text = "new " + text + params
	case protocol.Field:
		text += " field"
	case protocol.Setter:
		text += " setter" + params
	default:
		text += params
	}
	if c.Makes != "" {
		text += " makes " + c.Makes
	}
	if c.Public {
		text += " public"
	}
	if c.Private {
		text += " private"
	}
	return text + " in " + c.File
}

func describeParams(params []value.Param) string {
	var parts []string
	for _, p := range params {
		text := p.Name
		if p.Optional {
			text += "?"
		}
		if !p.Default.Is(value.Absent) {
			text += "=" + p.Default.String()
		}
		if p.DefaultsIfZero {
			text += " if zero"
		}
		if p.Type.IsKnown() {
			text += ": " + describeType(p.Type)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func describeType(t value.Type) string {
	if t.Sealed {
		return "sealed " + t.Name
	}
	if t.Kind == value.Object {
		return fmt.Sprintf("%s{%s}", t.Name, describeParams(t.Fields))
	}
	text := strings.TrimSpace(string(t.Kind) + " " + t.Name)
	var items []string
	for _, item := range t.Items {
		items = append(items, describeType(item))
	}
	if len(items) > 0 {
		text += "[" + strings.Join(items, ", ") + "]"
	}
	if t.Returns != nil {
		text += " " + describeType(*t.Returns)
	}
	if t.CanFail {
		text += " can fail"
	}
	return text
}
