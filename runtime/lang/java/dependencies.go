package java

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

var dependencies = &lang.Dependencies{
	Manager:        mavenPackages,
	Manifests:      []string{pomFile},
	Lacking:        regexp.MustCompile(`package [\w.]+ does not exist|in offline mode`),
	Missing:        missing,
	InstallCommand: installCommand,
	ManualCommand:  "mvn test-compile #",
	OwnAdvice:      "run `mvn install` on it first",
}

// resolveOnly makes Maven get what each step of a goal needs, and compile and run nothing.
var resolveOnly = []string{"-Dmaven.main.skip", "-Dmaven.test.skip"}

// unresolved matches the coordinates of what Maven, offline, says that it lacks.
var unresolved = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:artifact|Plugin) (([\w.-]+):([\w.-]+):[\w.:-]+)`)
})

// missing returns what Maven lacks to compile a source file, or to test the project of a pom.xml.
func missing(ctx context.Context, w *workspace.Workspace, file string) (lang.Need, error) {
	dir, isInProject := w.Nearest(file, pomFile)
	need := lang.Need{Dir: dir}
	if !isInProject || w.Host.Program("mvn") == "" {
		return need, nil
	}
	goal := "test"
	if path.Ext(file) == extension {
		if !mayImportLibrary(w.Text(file)) {
			return need, nil
		}
		goal = "compile"
	}
	result, err := w.Run(ctx, offlineMaven(dir, append([]string{"--quiet", goal}, resolveOnly...)...))
	if err != nil || result.OK() || !strings.Contains(result.Output, "offline mode") {
		return need, err
	}
	modules := ownModules(w.Files)
	// Maven stops at the first thing that it lacks, so the others are named by the pom.
	if err := addDeclared(ctx, w, modules, &need); err != nil {
		return need, err
	}
	addUnresolved(result.Output, modules, &need)
	if need.Own != nil {
		need.Names = nil // Maven fetches all that a project lacks, and cannot be told to leave one out
	}
	return need, nil
}

// addDeclared adds the dependencies in the pom of need's Dir, other than the project's modules that are installed.
func addDeclared(ctx context.Context, w *workspace.Workspace, modules []ownModule, need *lang.Need) error {
	for _, dependency := range readPOM(w.Files, need.Dir).dependencies() {
		module, isOwn := findModule(modules, dependency)
		if !isOwn {
			version, _, _ := strings.Cut(dependency.version, "$") // only Maven knows a property's value
			need.Names = append(need.Names, strings.TrimSuffix(dependency.id()+":"+version, ":"))
			continue
		}
		installed, err := isInstalled(ctx, w, module.artifact)
		if err != nil {
			return err
		}
		if !installed {
			need.Own = append(need.Own, module.ownName())
		}
	}
	return nil
}

// addUnresolved adds what Maven's log names, unless the pom's dependencies account for that.
func addUnresolved(log string, modules []ownModule, need *lang.Need) {
	match := unresolved().FindStringSubmatch(log)
	if match == nil {
		return
	}
	coordinates := match[1]
	if module, isOwn := findModule(modules, artifact{group: match[2], name: match[3]}); isOwn {
		if !slices.Contains(need.Own, module.ownName()) {
			need.Own = append(need.Own, module.ownName())
		}
	} else if need.Names == nil || strings.Contains(coordinates, "plugin") {
		need.Names = append(need.Names, coordinates)
	}
}

// An ownModule is an artifact that the project builds itself.
type ownModule struct {
	artifact
	file string // its pom.xml
}

func (m ownModule) ownName() lang.OwnName {
	return lang.OwnName{Name: m.id(), Path: m.file}
}

func ownModules(files workspace.Files) []ownModule {
	var modules []ownModule
	for _, file := range files.Named(pomFile) {
		if !lang.IsSample(file) {
			modules = append(modules, ownModule{artifact: parsePOM(files.Text(file)).artifact(), file: file})
		}
	}
	return modules
}

func findModule(modules []ownModule, wanted artifact) (ownModule, bool) {
	for _, module := range modules {
		// A group such as ${project.groupId} is only known to Maven.
		mayShareGroup := module.group == wanted.group || strings.Contains(wanted.group+module.group, "${")
		if module.name == wanted.name && mayShareGroup {
			return module, true
		}
	}
	return ownModule{}, false
}

// isInstalled reports whether the user's own repository has some version of an artifact.
func isInstalled(ctx context.Context, w *workspace.Workspace, a artifact) (bool, error) {
	dir := path.Join(w.Host.Fact(repositoryFact), strings.ReplaceAll(a.group, ".", "/"), a.name)
	list := workspace.Command{Argv: []string{"sh", "-c", `ls "$0"/*/*.pom`, dir}, ReadOnly: true}
	result, err := w.Run(ctx, list)
	return result.OK(), err
}

// installCommand goes all the way to the tests, because Maven fetches each plugin only as it gets to it.
func installCommand(w *workspace.Workspace, need lang.Need, install workspace.Install) (workspace.Command, error) {
	settings, err := w.Put("settings.xml", installSettings(install, w.Host.Fact(repositoryFact)))
	argv := []string{
		"mvn", "--batch-mode", "--quiet", "--settings", settings, "-Dmaven.repo.local=" + install.Dir, "test",
	}
	return workspace.Command{Dir: need.Dir, Argv: append(argv, resolveOnly...)}, err
}

const proxyXML = "<proxy><id>%[1]s</id><protocol>%[1]s</protocol><host>127.0.0.1</host><port>%[2]d</port></proxy>"

// installSettings sends Maven, which reads no proxy variables, through the proxy.
// What the user's own repository has, such as private artifacts, comes from there.
func installSettings(install workspace.Install, ownRepository string) []byte {
	proxies := ""
	if install.ProxyPort > 0 {
		proxies = fmt.Sprintf(proxyXML, "http", install.ProxyPort) + fmt.Sprintf(proxyXML, "https", install.ProxyPort)
	}
	own := url.URL{Scheme: "file", Path: ownRepository}
	fill := strings.NewReplacer(
		"{{proxies}}", proxies,
		"{{registry}}", escapeXML(install.Registry),
		"{{own}}", escapeXML(own.String()),
	)
	return []byte(fill.Replace(template("settings.xml")))
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder cannot fail
	return escaped.String()
}
