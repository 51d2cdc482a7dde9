package gen

import (
	"fmt"
	"slices"
	"testing"
)

func TestCommandsAreReadFromLinesOfUsage(t *testing.T) {
	for text, want := range map[string]string{
		`USAGE = "usage: diff --old FILE --new FILE [--out x.csv]"`:     "[[--old old.txt --new new.txt]]",
		"const U = 'usage: t (up|down) N';":                             "[[up 2] [down 2]]",
		"\"\"\"usage: tool add --on YYYY-MM-DD\n       tool list\"\"\"": "[[add --on 2024-03-15] [list]]",
		"$ python tool.py add \"two words\" > out":                      "[[add two words]]",
		"//   tool.py split ROTA 5   print the shares":                  "[[split rota 5]]",
		"    tool = make(x)":                                            "[]",
	} {
		if got := fmt.Sprint(CommandsIn(text, "bin/tool.py")); got != want {
			t.Errorf("%s: want %s, got %s", text, want, got)
		}
	}
}

func TestFilesAreMadeOfTheLinesThatCommentsShow(t *testing.T) {
	for source, want := range map[string]string{
		"# Lines such as `AB-1,4.50`.": "AB-1,4.50\nAC-1,4.50\n",
		`# For example "a;1,2".`:       "a;1,2\nb;1,2\n",
		"# For example: a 2024 beans.": "a 2024 beans\n",
		`// Lines such as "4 x 1450".`: "4 x 1450\n",
		"// Each is DATE<tab>NAME":     "2024-03-15\tname\n",
	} {
		isLike := func(file string) bool { return len(file) >= len(want) && file[:len(want)] == want }
		if got := linesShownIn(source); !slices.ContainsFunc(got, isLike) {
			t.Errorf("%s: got %q", source, got)
		}
	}
}
