package java

import (
	"path"
	"slices"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

func gradleProbes(tip *workspace.Workspace, unit lang.Unit) (build, test lang.Probe) {
	root := gradleRoot(tip.Files, unit.Dir)
	program := []string{"gradle"}
	needs := "gradle"
	// Without a network, a wrapper can only use a version that it has downloaded before.
	if tip.Has(path.Join(root, "gradle/wrapper/gradle-wrapper.jar")) && tip.Host.Fact(gradleWrappersFact) != "" {
		program = []string{"sh", "./gradlew"}
		needs = "javac"
	}
	options := []string{
		"--offline", "--no-daemon", "--console=plain", "-Dorg.gradle.jvmargs=-Xmx1g",
		"--gradle-user-home", tip.Host.Fact(gradleHomeFact),
	}
	gradle := func(args ...string) workspace.Command {
		return workspace.Command{Dir: root, Argv: slices.Concat(program, options, args)}
	}

	testArgs := []string{"test", "--continue"}
	if root == unit.Dir && !lang.WantsWholeSuite(tip) {
		for _, class := range affectedTests(tip.Files, unit.Files) {
			testArgs = append(testArgs, "--tests", "*"+class)
		}
	}
	build = lang.Probe{
		Name:  record.Build,
		Label: "gradle testClasses",
		Needs: needs,
		Run:   lang.RunCommand(gradle("testClasses")),
	}
	test = lang.Probe{
		Name:  record.Test,
		Label: "gradle test",
		Run:   lang.RunTests(gradle(testArgs...), "**/build/test-results/**/*.xml"),
	}
	return build, test
}

// gradleRoot returns the outermost folder around a module that has Gradle's settings, or else the module's own.
func gradleRoot(files workspace.Files, module string) string {
	root := module
	for root != "." {
		parent, ok := files.Nearest(root, "settings.gradle", "settings.gradle.kts")
		if !ok {
			break
		}
		root = parent
	}
	return root
}
