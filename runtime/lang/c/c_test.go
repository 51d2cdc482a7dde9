package c

import (
	"os"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	lang.Register(C, CPP)
	os.Exit(sandboxtest.WithCache(m))
}

const echo = `#include <stdio.h>
int main(int argc, char **argv) {
  for (int c; (c = getchar()) != EOF;)
    putchar(c);
  for (int i = 1; i < argc; i++)
    puts(argv[i]);
  return argc - 1;
}
`

func TestDriverConforms(t *testing.T) {
	for _, language := range []*lang.Language{C, CPP} {
		t.Run(language.Name, func(t *testing.T) {
			extension := language.Extensions[0]
			fixture := langtest.Fixture{Program: "a" + extension, Broken: "b" + extension, Lacking: "c" + extension}
			fixture.Files = map[string]string{
				fixture.Program: echo,
				fixture.Broken:  "int main( {\n",
				fixture.Lacking: "#include <nowhere.h>\nint main() {}\n",
			}
			langtest.Conformance(t, language, fixture)
		})
	}
}

func TestCommentsAndStringsAreNotTakenForCode(t *testing.T) {
	const source = "#include \"own.h\"\n/* scanf\n argv */\nchar *s = \"/* \\0 cin\"; // gets\nchar q = '\"';\n"
	outline := C.Outline("a.c", source)
	if outline.ReadsInput() || !slices.Equal(outline.Imports, []string{"own.h"}) {
		t.Errorf("got %+v", outline)
	}
	if want := "#include \"own.h\"\n\n\nchar *s = \"/* \\0 cin\"; \nchar q = '\"';\n"; outline.Code != want {
		t.Errorf("got the code %q", outline.Code)
	}
	if outline := C.Outline("a.c", echo); !outline.ReadsStdin || !outline.ReadsArguments {
		t.Errorf("got %+v", outline)
	}
}

func FuzzCodeKeepsItsLines(f *testing.F) {
	f.Add(echo)
	f.Add("\uFEFF/* open\n'\"\xff")
	f.Fuzz(func(t *testing.T, source string) {
		if code := C.Outline("a.c", source).Code; strings.Count(code, "\n") != strings.Count(source, "\n") {
			t.Errorf("got %q", code)
		}
	})
}
