package java

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
)

const junitPOM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>t</groupId><artifactId>t</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
</project>
`

func runProbe(t *testing.T, w *workspace.Workspace, probe lang.Probe) lang.Outcome {
	outcome, err := probe.Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestBuildFileChoosesTheProbes(t *testing.T) {
	w := langtest.Workspace(t, texts{"m/pom.xml": "", "g/build.gradle.kts": ""})
	for dir, want := range (texts{
		"":  "javac; javac -Xlint; java tests; ",
		"m": "mvn test-compile; mvn test; ",
		"g": "gradle testClasses; gradle test; ",
	}) {
		labels := ""
		for _, probe := range probes(w, lang.Unit{Dir: dir, Files: []string{dir + "/A.kt"}}) {
			labels += probe.Label + "; "
		}
		expectText(t, labels, want)
	}
}

func TestJavacBuildsDependantsAndGivesAdvice(t *testing.T) {
	t.Parallel()
	w := langtest.Workspace(t, texts{
		"src/p/A.java": "package p;\nclass A {}\n",
		"src/p/B.java": "package p;\nclass B { int b = A.one(); }\n",
		"src/p/C.java": "package p;\nclass C { java.util.List raw; }\n",
	})
	build := runProbe(t, w, probes(w, lang.Unit{Files: []string{"src/p/A.java"}})[0])
	if build.OK() || !strings.Contains(build.Output, "cannot find symbol") {
		t.Errorf("the build gave: %s", build.Output)
	}
	lint := runProbe(t, w, probes(w, lang.Unit{Files: []string{"src/p/C.java"}})[1])
	if !lint.OK() || !strings.Contains(lint.Output, "found raw type") {
		t.Errorf("the lint gave: %s", lint.Output)
	}
}

func TestModuleIsBuiltFromTheTopOfItsProject(t *testing.T) {
	files := langtest.Files(texts{
		"pom.xml":             "<project><!-- <module>a</module> --></project>",
		"a/pom.xml":           "<project><modules><module>b</module></modules></project>",
		"a/b/pom.xml":         "<project/>",
		"g/settings.gradle":   "",
		"g/h/i/build.gradle":  "",
		"single/build.gradle": "",
	})
	expectText(t, mavenRoot(files, "a/b"), "a")
	expectText(t, gradleRoot(files, "g/h/i"), "g")
	expectText(t, gradleRoot(files, "single"), "single")
}

func TestSlowMavenRunsAffectedTestsAndNamesItsLibraries(t *testing.T) {
	const source = "src/main/java/A.java"
	project := texts{
		pomFile: junitPOM,
		source:  "import org.junit.Assert;\nclass A { static int one() { return 1; } }\n",
		"src/test/java/ATest.java": "public class ATest {\n" +
			"  @org.junit.Test public void one() { org.junit.Assert.assertEquals(1, A.one()); }\n}\n",
		"src/test/java/OtherTest.java": "public class OtherTest { @org.junit.Test public void other() {} }\n",
	}
	sandboxtest.Run(t, sandboxtest.Dir(t, project), "mvn", "-B", "-q", "test") // fills the repository
	w := langtest.Workspace(t, project)
	_, test := mavenProbes(w, lang.Unit{Dir: ".", Files: []string{source}})
	outcome := runProbe(t, w, test)
	expectText(t, fmt.Sprint(outcome.Passed(), outcome.Scope), "[ATest.one]"+lang.DependantsScope("1 file"))

	jars, err := libraryJars(t.Context(), w, source)
	if err != nil || len(jars) == 0 || !strings.HasSuffix(jars[0], "junit-4.13.2.jar") {
		t.Errorf("got %q, %v", jars, err)
	}
}

func moduleWith(name, dependencyName string) string {
	pom := "<project><modelVersion>4.0.0</modelVersion><groupId>test.acme</groupId>" +
		"<artifactId>" + name + "</artifactId><version>1</version></project>"
	if dependencyName == "" {
		return pom
	}
	return parsePOM(pom).withDependencies([]artifact{{group: "${project.groupId}", name: dependencyName, version: "1"}})
}

func TestSlowOwnMavenModulesAreNotOffered(t *testing.T) {
	w := langtest.Workspace(t, texts{
		"api/pom.xml":    moduleWith("api", "common"),
		"common/pom.xml": moduleWith("common", ""),
	})
	need, err := missing(t.Context(), w, "api/pom.xml")
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, fmt.Sprint(need.Names, need.Own), "[] [{test.acme:common common/pom.xml}]")
}

func TestInstallSettingsNameTheProxyAndTheRegistry(t *testing.T) {
	install := workspace.Install{Registry: "https://mirror.example/m2?a&b", ProxyPort: 3128}
	settings := parseXML(string(installSettings(install, "/home/a b/.m2/repository")))
	expectText(t, settings.child("mirrors").child("mirror").value("url"), install.Registry)
	expectText(t, settings.child("proxies").child("proxy").value("port"), "3128")
	expectText(t, settings.descendants("repository")[0].value("url"), "file:///home/a%20b/.m2/repository")
}
