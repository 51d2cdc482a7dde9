package java

// This file has what a service needs beyond a program: the files that its framework finds by
// itself, the libraries that it only needs at run time, and a JVM that starts quickly many times.

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// serviceFolder, in the scratch folder, has a service's jar and its archive of classes.
const serviceFolder = "service"

var serviceFlags = []string{
	// A framework would otherwise stop for several collections while it starts.
	"-Xms256m", "-XX:MetaspaceSize=128m",
	// HttpServer writes the headers and the body apart, so the second would wait for an acknowledgement.
	"-Dsun.net.httpserver.nodelay=true",
	// Spring's tools for developers would run the main method again, in another thread and class loader.
	"-Dspring.devtools.restart.enabled=false",
}

func startService(
	ctx context.Context, w *workspace.Workspace, side lang.Side, driverDir string,
) (protocol.Executor, error) {
	libraries, err := serviceJars(ctx, w, side.File)
	if err != nil {
		return nil, err
	}
	root := sourceRoot(w.Files, side.File)
	if libraries != nil {
		side.More = slices.Concat(side.More, scannedSources(w.Files, root, side.Files()))
	}
	if err := w.PutFolder(classesFolder, resources(w, root)); err != nil {
		return nil, err
	}
	built, err := buildSide(ctx, w, side, driverDir, libraries)
	if err != nil {
		return nil, err
	}
	jar, err := packService(ctx, w)
	if err != nil {
		return nil, err
	}
	classes := classPath([]string{path.Join(driverDir, driverJar), jar}, libraries)
	argv := append(driverJVM(slices.Concat(sideFlags(side, built), serviceFlags)...),
		"-Djdk.net.hosts.file="+w.Scratch(path.Join(serviceFolder, "hosts")),
		"-cp", classes, "vouchdriver.Driver", side.Mode.String(), classes, w.Scratch(classListFile),
	)
	executor, err := protocol.Start(ctx, w, protocol.Launch{
		Argv:      append([]string{"sh", "-c", withClassArchive, w.Scratch(serviceFolder)}, argv...),
		Without:   side.Without,
		Serves:    true,
		Sites:     built.Sites,
		CrashLine: crashLine(),
	})
	if err != nil {
		return nil, err
	}
	return &archivingExecutor{Executor: executor, workspace: w, classPath: classes}, nil
}

// packService makes the serviceFolder, and returns the path of the jar. A JVM archives no classes from a folder.
func packService(ctx context.Context, w *workspace.Workspace) (string, error) {
	// A server may be told to listen on localhost. No other name is looked up.
	if err := w.PutFolder(serviceFolder, map[string]string{"hosts": "127.0.0.1 localhost\n"}); err != nil {
		return "", err
	}
	jar := w.Scratch(path.Join(serviceFolder, "service.jar"))
	argv := []string{"jar", "cf0M", jar, "-C", w.Scratch(classesFolder), "."}
	result, err := w.Run(ctx, workspace.Command{Argv: argv, ReadOnly: true})
	if err == nil && !result.OK() {
		return "", protocol.BuildError(result, protocol.UnknownCause)
	}
	return jar, err
}

// moduleOf returns the folder of the module whose main sources are in root, if they are laid out as Maven has it.
func moduleOf(root string) (string, bool) {
	module, ok := strings.CutSuffix("./"+root, "/"+mainSources)
	return path.Clean(module), ok
}

// scannedSources returns a module's other main sources. Nothing need name a class that component scanning finds.
func scannedSources(files workspace.Files, root string, known []string) []string {
	if _, ok := moduleOf(root); !ok {
		return nil
	}
	return files.Where(func(file string) bool {
		isClass := path.Ext(file) == extension && !strings.HasSuffix(file, "-info"+extension)
		return isClass && strings.HasPrefix(file, root+"/") && !slices.Contains(known, file)
	})
}

// resources returns the contents of a module's main resources, by their names on the class path.
func resources(w *workspace.Workspace, root string) map[string]string {
	module, ok := moduleOf(root)
	if !ok {
		return nil
	}
	prefix := path.Join(module, "src/main/resources") + "/"
	contents := map[string]string{}
	for _, file := range w.Paths() {
		name, isResource := strings.CutPrefix(file, prefix)
		if !isResource {
			continue
		}
		contents[name] = w.Text(file)
		// If Maven has been asked for the libraries, it has made a copy with the likes of @project.version@ filled in.
		if filtered, err := w.ReadFile(path.Join(module, "target/classes", name)); err == nil {
			contents[name] = string(filtered)
		}
	}
	return contents
}

// serviceJars returns the libraries that a file in a Maven project is compiled and run with.
func serviceJars(ctx context.Context, w *workspace.Workspace, file string) ([]string, error) {
	dir, ok := w.Nearest(file, pomFile)
	if !ok || readPOM(w.Files, dir).allDependencies() == nil {
		return nil, nil
	}
	// Of the class paths that the compiler's plugin logs, only that of the tests has the scope runtime.
	log, _, err := w.Output(ctx, offlineMaven(dir, append([]string{"--debug", "test-compile"}, resolveOnly...)...))
	return runtimeJarsInLog(log), err
}

// testDependency matches the name and the version of a dependency with the scope test, in the tree that Maven logs.
var testDependency = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\S+ +[\w.-]+:([\w.-]+):[\w.:-]+:([\w.-]+):test\b`)
})

// runtimeJarsInLog returns the jars on all class paths in Maven's debug log, other than those for tests alone.
func runtimeJarsInLog(log string) []string {
	jars := jarsInLog(log, "classpathElements", "compilePath", "testPath")
	for _, match := range testDependency().FindAllStringSubmatch(log, -1) {
		folder := "/" + match[1] + "/" + match[2]
		jars = slices.DeleteFunc(jars, func(jar string) bool { return strings.HasSuffix(path.Dir(jar), folder) })
	}
	return jars
}
