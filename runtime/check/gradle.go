package check

import (
	"path"
	"slices"

	"vouch/runtime/record"
)

// topOf returns the outermost folder at or above dir that holds one of names.
func topOf(s *Site, dir string, names ...string) string {
	for dir != "." {
		parent, ok := Nearest(s.Snapshot, dir, names...)
		if !ok {
			break
		}
		dir = parent
	}
	return dir
}

func gradleProbes(tip *Site, module string, files []string) []probe {
	dir := topOf(tip, module, "settings.gradle", "settings.gradle.kts")
	gradle, needs := []string{"gradle"}, "gradle"
	if tip.Snapshot[path.Join(dir, "gradle/wrapper/gradle-wrapper.jar")].Exists() && exists(inHome(".gradle/wrapper")) {
		gradle, needs = []string{"sh", "./gradlew"}, "javac"
	}
	gradle = append(gradle, "--offline", "--no-daemon", "--console=plain", "-Dorg.gradle.jvmargs=-Xmx1g", "--gradle-user-home", inHome(".gradle"))
	test := []string{"test", "--continue"}
	if classes := tip.javaTests(files); classes != nil && dir == module && !tip.wholeSuite() {
		for _, class := range classes {
			test = append(test, "--tests", "*"+class)
		}
	}
	return []probe{
		{name: record.Build, label: "gradle testClasses", needs: needs, run: command(Running, dir, append(slices.Clone(gradle), "testClasses")...)},
		{name: record.Test, label: "gradle test", run: counted(dir, "**/build/test-results/**/*.xml", slices.Concat(gradle, test)...)},
	}
}
