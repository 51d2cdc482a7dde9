package gen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func toolGenerator(seed uint64, source string) *Generator {
	g := New(seed, "", nil, new(Stock))
	g.UseSamples(Samples{Usage: source})
	g.UseCode(source)
	g.AddOption(nil)
	g.AddOption([]string{"--top", "2"})
	return g
}

func TestExamplesAreReadFromComments(t *testing.T) {
	for source, want := range map[string]string{
		"\"\"\"Reads a list:\n\n    a;1\n    b;2\n\nand sums it.\n\"\"\"":   `["a;1\nb;2\n"]`,
		"// Lines:\r\n//\r\n//   K:1,4     (key, hits)\r\n//   end\r\n":     `["K:1,4\nend\n"]`,
		"/**\n * Such as\n *   [main]\n *\n *   x=1\n */":                   `["[main]\n\nx=1\n"]`,
		"# usage:\n#   python tool.py add [--all]\n#   --all  everything\n": `[]`,
		"def f():\n    \"\"\"One.\n\n    Two.\n    \"\"\"":                  `[]`,
	} {
		if got := fmt.Sprintf("%q", blocksIn(source)); got != want {
			t.Errorf("%q: want %s, got %s", source, want, got)
		}
	}
}

func TestFieldsAreNamedByHeadersAndVariables(t *testing.T) {
	const source = "# sku,count\nname, day = line.split(';')\nHEADER = ['id', 'price']\n"
	if got := fmt.Sprint(fieldListsIn(source)); got != "[[sku count] [name day] [id price]]" {
		t.Errorf("got %s", got)
	}
}

func TestConstantsAfterATemplateAreKept(t *testing.T) {
	c := ConstantsIn("f(`${a.split('/')}:`); if (n === 404) g('gone', `b`)")
	if got := fmt.Sprint(c.Numbers, c.Strings); got != "[404] [/ gone b]" {
		t.Errorf("got %s", got)
	}
}

func TestChangedMatchesStillMatch(t *testing.T) {
	g := toolGenerator(1, `re.compile(r"^([A-Z]{2}-\d+);(in|out);(\d{1,3})(?:\.\d\d)?$")`)
	lines := map[string]bool{}
	line := "AB-1;in;20"
	for range 200 {
		line = g.withOtherMatch(line, nil)
		lines[line] = true
		if !g.world.vocabulary.patterns[0].regexp.MatchString(line) {
			t.Fatalf("%q does not match", line)
		}
	}
	if len(lines) < 100 {
		t.Errorf("there are only %d different lines", len(lines))
	}
}

func TestManyRecordsKeepTheHeaderAndTheForm(t *testing.T) {
	in := Program("", "in.csv").WithFile("in.csv", "name,score\nann,10\nbo,7\n")
	longest := 0
	for _, next := range toolGenerator(1, "").WithManyRecords(in) {
		lines := lineFile{"in.csv"}.lines(next)
		longest = max(longest, len(lines))
		isOdd := func(line string) bool { return Pattern(line) != "a,9" }
		if lines[0] != "name,score" || slices.ContainsFunc(lines[1:], isOdd) {
			t.Errorf("got %q", lines)
		}
	}
	if longest <= 16 {
		t.Errorf("the longest has %d lines", longest)
	}
}

func TestAWholeLineIsSteeredToAPrefix(t *testing.T) {
	in := Program("", "a").WithFile("a", "one two\n")
	operands := protocol.Operands{Subject: value.OfString("one two"), Against: texts("## [")}
	hasPrefix := func(next Input) bool { return next.World.Files["a"] == "## [one two\n" }
	if !slices.ContainsFunc(toolGenerator(1, "").SteeredTexts(in, operands), hasPrefix) {
		t.Error("no input has the prefix")
	}
}

func TestCommandsStayWithinWhatAToolMayBeGiven(t *testing.T) {
	t.Parallel()
	const code = "\nre.match(r'(\\w+)=(.*)|(?P<n>\\d{2,})', line.split(','))  # \"KEY,{n}\" '../x' \"/etc\" \"\\t\""
	rapid.Check(t, func(t *rapid.T) {
		g := toolGenerator(rapid.Uint64().Draw(t, "seed"), valuetest.AnyText.Draw(t, "source")+code)
		text := strings.ToValidUTF8(valuetest.AnyText.Draw(t, "text"), "")
		first := Program("a 1\n", "add", "k", "in.txt").WithFile("in.txt", text).WithFile("d/e.json", `{"a": [1]}`)
		in := first
		for range 20 {
			in, _ = g.Command(in, first, Pool{Corpus: []Input{first}})
			for name, content := range in.World.Files {
				if !IsFileName(name) || len(content) > max(MaxFileSize, len(text)) || !utf8.ValidString(content) {
					t.Fatalf("it has the file %q with %q", name, content)
				}
			}
		}
	})
}

func TestJSONIsReadFromComments(t *testing.T) {
	const source = "// It answers {\"a\": {\"b\": 1},\n//   \"c\": [2, ...]}, or {\"broken\": x}.\n# [{\"d\": null}]"
	const want = `["{\"a\": {\"b\": 1},\n  \"c\": [2]}\n" "[{\"d\": null}]\n"]`
	if got := fmt.Sprintf("%q", DocumentsIn(source)); got != want {
		t.Errorf("got %s", got)
	}
}
