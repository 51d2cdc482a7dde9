package java

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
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

func halfExample(name, argument string, results ...string) lang.Example {
	step := lang.Step{Type: "p.Tools", Name: "half", Arguments: []string{argument}, Results: results}
	step.Parameters = []string{"n"}
	step.ParameterTypes = []string{"long"}
	step.ResultTypes = []string{"long"}
	if results == nil {
		step.Fails = true
		step.ErrorType = "ArithmeticException"
	}
	return lang.Example{Subject: "half", Name: name, Steps: []lang.Step{step}}
}

var halfExamples = []lang.Example{
	halfExample("one", "1L", "2L"),
	halfExample("test_two", "2L", "1L"),
	halfExample("error: zero n", "0L"),
}

func objectExamples() []lang.Example {
	object := []lang.Step{
		{IsConstructor: true, MakesObject: true, Class: "Tools", Type: "p.Tools"},
		{IsMethod: true, Class: "Tools", Name: "add", Arguments: []string{"2L"}, Results: []string{"2L"}},
		{IsField: true, Class: "Tools", Name: "total", Results: []string{"2L"}},
	}
	ofEnum := []lang.Step{{Name: "times", Arguments: []string{"Tools.Turn.LEFT", "2L"}, Results: []string{"-2L"}}}
	return []lang.Example{
		{Subject: "Tools", Name: "sum", IsOfClass: true, Steps: object},
		{Subject: "Tools", Name: "sum", IsOfClass: true, Steps: object},
		{Subject: "Turn", Name: "left", Steps: ofEnum},
	}
}

// releasedTests is a file as the versions of vouch without comments on tests wrote it.
const releasedTests = `package p;

public class ToolsTest {
    public void halfMatchesOriginal() throws Exception { throw new AssertionError(); }

    public void otherMatchesOriginal() throws Exception {}

    public void half_ofTheUser() { throw new AssertionError(); }

    public static void main(String[] args) throws Exception {
        new ToolsTest().halfMatchesOriginal();
        System.out.println("ok halfMatchesOriginal");
    }
}
`

func TestTestsReplaceEarlierOnesOfTheirSubjectAndPass(t *testing.T) {
	t.Parallel()
	project := texts{toolsPlace.File: toolsSource, strings.Replace(toolsPlace.File, ".", "Test.", 1): releasedTests}
	accessor := []lang.Step{
		{IsConstructor: true, MakesObject: true, Type: "p.Tools.Pair", Arguments: []string{"2L"}},
		{IsField: true, Class: "Pair", Name: "left", Results: []string{"2L"}},
	}
	more := append(objectExamples(),
		lang.Example{Subject: "Pair", Name: "two", File: toolsPlace.File, Steps: accessor},
		lang.Example{Name: "quotes", Argv: []string{`"<`}, Stdout: "\"<\n"},
	)
	var file string
	for _, examples := range [][]lang.Example{halfExamples, halfExamples[1:], more} {
		var text string
		file, text = Language.Target.Tests(langtest.Files(project), toolsPlace, "tools.py", examples)
		project[file] = text
	}

	outcome, err := Language.Target.RunTests(t.Context(), langtest.Workspace(t, project), file)
	if err != nil || !outcome.OK() || !strings.Contains(project[file], "half_ofTheUser") {
		t.Fatalf("%v: %s\n%s", err, outcome.Output, project[file])
	}
	expectText(t, fmt.Sprint(outcome.Passed()),
		"[half_errorZeroN half_testTwo left_two otherMatchesOriginal program_quotes times_left tools_sum tools_sum_2]")
}

var mavenPlace = lang.Place{File: "src/main/java/p/Tools.java", Package: "p"}

func TestTestsUseTheModulesJUnitAndSpareTheUsersOwn(t *testing.T) {
	const usual = "src/test/java/p/ToolsTest.java"
	gradle := func(library string) texts { return texts{"build.gradle": "testImplementation '" + library + "'"} }
	for _, row := range []struct {
		project    texts
		file, mark string
	}{
		{texts{pomFile: junitPOM}, usual, "import static org.junit.Assert.assertThrows;\n\nimport org.junit.Test;"},
		{gradle("junit:junit:4.12"), usual, "private static void assertThrows("},
		{gradle("org.junit.jupiter:junit-jupiter"), usual, `arguments("test_two", 2L, 1L));`},
		{gradle("org.junit.jupiter:junit-jupiter-api:5.11.4"), usual, "@Test\n    void half_testTwo()"},
		{texts{pomFile: "<project><!-- no junit --></project>"}, usual, "void main("},
		{texts{pomFile: junitPOM, usual: "class ToolsTest {}"}, "src/test/java/p/ToolsOriginalTest.java", "@Test"},
	} {
		file, text := Language.Target.Tests(langtest.Files(row.project), mavenPlace, "tools.py", halfExamples)
		if file != row.file || !strings.Contains(text, row.mark) {
			t.Errorf("%q gives %s:\n%s", row.project, file, text)
		}
	}
}

func TestSlowTestsPassUnderJUnit5(t *testing.T) {
	t.Parallel()
	project := texts{pomFile: packagePOM("p"), mavenPlace.File: toolsSource}
	examples := slices.Concat(halfExamples, objectExamples())
	file, text := Language.Target.Tests(langtest.Files(project), mavenPlace, "tools.py", examples)
	project[file] = text
	sandboxtest.Run(t, sandboxtest.Dir(t, project), "mvn", "-B", "-q", "test") // fills the repository
	outcome, err := Language.Target.RunTests(t.Context(), langtest.Workspace(t, project), file)
	hasTable := strings.Contains(text, "@MethodSource")
	if err != nil || !outcome.OK() || len(outcome.Passed()) != len(examples) || !hasTable {
		t.Errorf("got %+v, %v of:\n%s", outcome, err, text)
	}
}

func TestExamplesThatCheckNothingGiveNoTests(t *testing.T) {
	examples := []lang.Example{{Subject: "log", Steps: []lang.Step{{Type: "p.Tools", Name: "log"}}}}
	_, text := Language.Target.Tests(langtest.Files(nil), toolsPlace, "tools.py", examples)
	expectText(t, text, "")
}
