package java

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

const toolsSource = `package p;

public class Tools {
    record Pair(long left) {}

    enum Turn {
        LEFT;

        long times(long n) { return -n; }
    }

    long total;

    long add(long n) { return total += n; }
    static long half(long n) { return 2 / n; }
    public static void main(String[] args) { System.out.println(args[0]); }
}
`

func halfExample(argument string, results ...string) lang.Example {
	step := lang.Step{Type: "p.Tools", Name: "half", Arguments: []string{argument}, Results: results}
	step.Fails = results == nil
	return lang.Example{Subject: "half", Steps: []lang.Step{step}}
}

func TestTestsAreAddedToEarlierOnesAndPass(t *testing.T) {
	t.Parallel()
	project := texts{toolsPlace.File: toolsSource}
	file, text := Language.Target.Tests(langtest.Files(project), toolsPlace, "tools.py", []lang.Example{
		halfExample("1L", "2L"),
		halfExample("0L"),
	})
	project[file] = text
	object := []lang.Step{
		{IsConstructor: true, Type: "p.Tools"},
		{IsMethod: true, Name: "add", Arguments: []string{"2L"}, Results: []string{"2L"}},
		{IsField: true, Name: "total", Results: []string{"2L"}},
	}
	accessor := []lang.Step{
		{IsConstructor: true, Type: "p.Tools.Pair", Arguments: []string{"2L"}},
		{IsField: true, Class: "Pair", Name: "left", Results: []string{"2L"}},
	}
	ofEnum := []lang.Step{{Name: "times", Arguments: []string{"Tools.Turn.LEFT", "2L"}, Results: []string{"-2L"}}}
	file, text = Language.Target.Tests(langtest.Files(project), toolsPlace, "tools.py", []lang.Example{
		{Subject: "Tools", Steps: object},
		{Subject: "Tools", Steps: object},
		{Subject: "Tools", File: toolsPlace.File, Steps: accessor},
		{Subject: "Tools", Steps: ofEnum},
		{Argv: []string{`"<`}, Stdout: "\"<\n"},
	})
	project[file] = text

	outcome, err := Language.Target.RunTests(t.Context(), langtest.Workspace(t, project), file)
	if err != nil || !outcome.OK() {
		t.Fatalf("%v: %s\n%s", err, outcome.Output, text)
	}
	expectText(t, fmt.Sprint(outcome.Passed()), "[halfMatchesOriginal programMatchesOriginal toolsMatchesOriginal]")
}

func TestTestsUseTheModulesJUnitAndSpareTheUsersOwn(t *testing.T) {
	at := lang.Place{File: "src/main/java/p/Tools.java", Package: "p"}
	const usual = "src/test/java/p/ToolsTest.java"
	for _, row := range []struct {
		project    texts
		file, mark string
	}{
		{texts{pomFile: junitPOM}, usual, junit4},
		{texts{"build.gradle": "testImplementation 'org.junit.jupiter:junit-jupiter'"}, usual, junit5},
		{texts{pomFile: "<project><!-- no junit --></project>"}, usual, "void main("},
		{texts{pomFile: junitPOM, usual: "class ToolsTest {}"}, "src/test/java/p/ToolsOriginalTest.java", junit4},
	} {
		examples := []lang.Example{halfExample("1L", "2L")}
		file, text := Language.Target.Tests(langtest.Files(row.project), at, "tools.py", examples)
		if file != row.file || !strings.Contains(text, row.mark) {
			t.Errorf("%q gives %s:\n%s", row.project, file, text)
		}
	}
}

func TestExamplesThatCheckNothingGiveNoTests(t *testing.T) {
	examples := []lang.Example{{Subject: "log", Steps: []lang.Step{{Type: "p.Tools", Name: "log"}}}}
	_, text := Language.Target.Tests(langtest.Files(nil), toolsPlace, "tools.py", examples)
	expectText(t, text, "")
}
