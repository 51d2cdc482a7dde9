package java

// This is the only file that looks at the machine. Other code learns of it through the facts below.

import (
	"io/fs"
	"os"
	"path/filepath"

	"vouch/runtime/workspace"
)

// The keys of the facts.
const (
	// releaseFact is the text of the JDK's release file, which tells one version from another.
	releaseFact = "java.release"
	// repositoryFact is the path of the user's own Maven repository.
	repositoryFact = "java.mavenRepository"
	// gradleHomeFact is the path of the user's Gradle folder.
	gradleHomeFact = "java.gradleHome"
	// gradleWrappersFact is the path of the versions of Gradle that wrappers have downloaded, if there are any.
	gradleWrappersFact = "java.gradleWrappers"
)

var machine = workspace.Toolchain{
	Programs: []workspace.Program{
		{
			Name:        "javac",
			Package:     "default-jdk-headless",
			Parts:       []string{"bin", "lib", "conf", "release"},
			Executables: "java*",
		},
		{Name: "mvn", Package: "maven", Parts: []string{"bin", "boot", "lib", "conf/logging"}},
		{Name: "gradle", Package: "gradle", Parts: []string{"bin", "lib"}},
		{Name: "google-java-format"},
		{Name: "checkstyle"},
	},
	Environment: environment,
	Packages:    mavenPackages,
}

var mavenPackages = &workspace.PackageManager{
	Name: "maven",
	Env: func(dir string) []string {
		return []string{mavenOptions() + " -Dmaven.repo.local=" + dir}
	},
	Registry: mavenRegistry,
	Tidy:     forgetOrigins,
}

func environment(programs map[string]string) workspace.Environment {
	repository := workspace.InHome(".m2/repository")
	wrappers := workspace.InHome(".gradle/wrapper")
	e := workspace.Environment{
		Env:       []string{mavenOptions()},
		Throwaway: []string{repository, workspace.InHome(".gradle/caches"), wrappers},
		Facts: map[string]string{
			repositoryFact: repository,
			gradleHomeFact: workspace.InHome(".gradle"),
		},
	}
	if workspace.Exists(wrappers) {
		e.Facts[gradleWrappersFact] = wrappers
	}
	if javac := programs["javac"]; javac != "" {
		home := filepath.Join(javac, "../..")
		release, _ := os.ReadFile(filepath.Join(home, "release")) // without it, the JDK is known by its path alone
		e.Env = append(e.Env, "JAVA_HOME="+home)
		e.Facts[releaseFact] = string(release)
	}
	return e
}

// mavenOptions is needed because the JVM takes its home from /etc/passwd, and sizes its heap by the whole machine.
func mavenOptions() string {
	return "MAVEN_OPTS=-Xmx1g -XX:TieredStopAtLevel=1 -Duser.home=" + workspace.InHome("")
}

// mavenRegistry returns the first mirror in the user's settings, or else Maven Central.
func mavenRegistry() workspace.Registry {
	const central = "https://repo.maven.apache.org/maven2"
	settings, _ := os.ReadFile(workspace.InHome(".m2/settings.xml")) // most users have none
	mirror := parseXML(string(settings)).child("mirrors").child("mirror").value("url")
	return workspace.Registry{URL: workspace.RegistryURL(mirror, central)}
}

// forgetOrigins removes Maven's notes of where each artifact came from. Offline,
// it would refuse one from a repository that its settings no longer name.
func forgetOrigins(repository string) {
	_ = filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "_remote.repositories" {
			_ = os.Remove(path) // the build says so if one stays
		}
		return nil
	})
}
