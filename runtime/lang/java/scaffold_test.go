package java

import (
	"fmt"
	"testing"

	"vouch/runtime/lang/langtest"
)

const gson = "com.google.code.gson:gson:2.11.0\n"

var gsonEntry = fmt.Sprintf(dependencyXML, "com.google.code.gson", "gson", "2.11.0")

func TestLibraryIsAddedToThePOMAndNothingElseChanges(t *testing.T) {
	const other = "<dependencies><dependency><artifactId>gson-extras</artifactId></dependency>\n"
	for _, row := range []struct{ name, before, removed, added, after string }{
		{
			name: "to the project's own list",
			before: "<?xml version='1.0' encoding='ISO-8859-1'?>\n<project  a='&oslash;é'><!-- </dependencies> -->\n" +
				"<dependencyManagement><dependencies></dependencies></dependencyManagement>\n" + other,
			added: gsonEntry,
			after: "\t</dependencies>\n<build>" + other + "</dependencies></build></project>\n",
		},
		{
			name:   "to a new list",
			before: "<project><name><![CDATA[</dependencies>]]></name>\n",
			added:  "  <dependencies>\n" + gsonEntry + "  </dependencies>\n",
			after:  "</project><!-- </project> -->",
		},
		{
			name:    "to an empty list",
			before:  "<project>\n  ",
			removed: "<dependencies />",
			added:   "<dependencies>\n" + gsonEntry + "  </dependencies>",
			after:   "\n</project>",
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			files := langtest.Files(texts{pomFile: row.before + row.removed + row.after})
			expectText(t, scaffold(files, "src/A.java", gson)[pomFile], row.before+row.added+row.after)
		})
	}
}

func TestBuildFileIsLeftAlone(t *testing.T) {
	for name, project := range map[string]texts{
		"if it has the library":    {pomFile: "<project><dependencies>" + gsonEntry + "</dependencies></project>"},
		"if a script mentions it":  {"build.gradle": "implementation libs.gson"},
		"if it is not well formed": {pomFile: "<project><dependencies></project>"},
	} {
		if written := scaffold(langtest.Files(project), "A.java", gson); written != nil {
			t.Errorf("%s: got %q", name, written)
		}
	}
}

func TestLibraryIsAddedToAGradleScript(t *testing.T) {
	written := scaffold(langtest.Files(texts{"build.gradle.kts": "plugins { java }\n"}), "A.java", gson)
	expectText(t, written["build.gradle.kts"],
		"plugins { java }\n\ndependencies {\n    implementation(\"com.google.code.gson:gson:2.11.0\")\n}\n")
}

func TestLooseFileGetsAPOMOnlyForALibrary(t *testing.T) {
	if written := scaffold(langtest.Files(nil), "x/A.java", "none are needed"); written != nil {
		t.Errorf("got %q", written)
	}
	project := parsePOM(scaffold(langtest.Files(nil), "x/A.java", gson)["x/pom.xml"])
	expectText(t, fmt.Sprint(project.artifact().name, project.dependencies()), "a[{com.google.code.gson gson 2.11.0}]")
}
