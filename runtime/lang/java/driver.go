package java

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// quickSteps is how many branches a generated input may take.
const quickSteps = 500_000

// The files that building the driver leaves in its folder.
const (
	driverJar = "driver.jar"
	// compilerArchive holds the compiler's classes, ready to map. It halves the time that a side's build takes.
	compilerArchive = "build.jsa"
	// driverArchive does the same for the driver's classes, and for those of the platform that most sides use.
	driverArchive = "driver.jsa"
)

// withTemporaryFolder starts the JVM $0 with TMPDIR as its folder for temporary files. A JVM
// ignores that variable, and takes no notice of a property that is set after it has started.
const withTemporaryFolder = `exec "$0" "-Djava.io.tmpdir=$TMPDIR" "$@"`

var crashLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`.*OutOfMemoryError.*`)
})

func startDriver(ctx context.Context, w *workspace.Workspace, side lang.Side) (protocol.Executor, error) {
	driverDir, err := buildDriver(ctx, w)
	if err != nil {
		return nil, err
	}
	if side.Mode == lang.Serve {
		return startService(ctx, w, side, driverDir)
	}
	libraries, err := libraryJars(ctx, w, side.File)
	if err != nil {
		return nil, err
	}
	built, err := buildSide(ctx, w, side, driverDir, libraries)
	if err != nil {
		return nil, err
	}
	argv := append(driverJVM(sideFlags(side, built)...),
		"-XX:SharedArchiveFile="+path.Join(driverDir, driverArchive),
		"-Djdk.net.hosts.file=/dev/null", // or comparing or hashing a URL looks up its host
		"-cp", path.Join(driverDir, driverJar), "vouchdriver.Driver",
		side.Mode.String(), classPath([]string{w.Scratch(classesFolder)}, libraries), w.Scratch(classListFile),
	)
	return protocol.Start(ctx, w, protocol.Launch{
		Argv:       append([]string{"sh", "-c", withTemporaryFolder}, argv...),
		Without:    side.Without,
		Sites:      built.Sites,
		QuickSteps: quickSteps,
		CrashLine:  crashLine(),
	})
}

// sideFlags returns the flags of any JVM that runs a side's code.
func sideFlags(side lang.Side, built buildReport) []string {
	return []string{
		"-XX:-DontCompileHugeMethods", // probes can take a method past the size at which it is only interpreted
		fmt.Sprint("-Dvouch.isMeasured=", side.IsMeasured),
		fmt.Sprint("-Dvouch.sites=", len(built.Sites)),
		fmt.Sprint("-Dvouch.readWrappers=", !built.HasOwnCollections),
	}
}

func classPath(entries ...[]string) string {
	return strings.Join(slices.Concat(entries...), ":")
}

// driverJVM returns the command that runs one of the driver's classes.
func driverJVM(args ...string) []string {
	argv := []string{
		"java",
		"-XX:-OmitStackTraceInFastThrow",   // or a frequent exception loses the trace that tells who threw it
		"-XX:+IgnoreUnrecognizedVMOptions", // a JDK before 13 cannot make the archive
		"-Xlog:disable",
		"-Xss64m",
		"-Dfile.encoding=UTF-8",
	}
	return slices.Concat(argv, jvmFlags, args)
}

// buildScript compiles the driver in the folder $0. Joining strings inline spares each process the time that the
// JVM takes to set up its usual way of doing that. The arguments are the command of a JVM, with which the script
// builds and calls Sample.java, to archive the classes that each step loads. Those steps may fail.
const buildScript = `cd "$0" && javac -XDstringConcat=inline -d classes *.java &&
mkdir -p classes/META-INF/services &&
echo vouchdriver.UrlHandlers >classes/META-INF/services/java.net.spi.URLStreamHandlerProvider &&
jar cf ` + driverJar + ` -C classes . || exit
"$@" -XX:ArchiveClassesAtExit=` + compilerArchive + ` vouchdriver.Build mutate functions Sample.java -- \
	-parameters -proc:none -encoding UTF-8 -d /tmp/sample -sourcepath /tmp/sample -cp ` + driverJar + ` >/dev/null
echo '` + sampleRequest + `' >/tmp/request
echo '{"classes": [{"name": "Sample", "file": "Sample.java", "isOffered": true}]}' >/tmp/classes
VOUCH_STDIN=/tmp/stdin VOUCH_STDOUT=/tmp/stdout "$@" -XX:ArchiveClassesAtExit=` + driverArchive + ` \
	-Dvouch.sites=1000 vouchdriver.Driver functions /tmp/sample /tmp/classes 3</tmp/request 4>/dev/null
true`

// sampleRequest calls Sample.summarize, which is the first of the callables.
const sampleRequest = `{"limits": {"steps": 0, "output": 0, "depth": 9, "operands": 9, "keys": 9}, ` +
	`"detail": "operands", "inputs": [{"calls": [{"id": 0, "args": [["string", "a 1"], ["list", ["int", "1"]]]}]}]}`

// buildDriver returns the folder of the compiled driver, which is made once for each JDK.
func buildDriver(ctx context.Context, w *workspace.Workspace) (string, error) {
	dir, result, err := w.BuildHelper(ctx, workspace.Helper{
		Name:     languageName,
		Compiler: w.Host.Program("javac") + w.Host.Fact(releaseFact),
		Sources:  lang.ReadFiles(embedded, "driver"),
		Build: func(dir string) []string {
			return append([]string{"sh", "-c", buildScript, dir}, driverJVM("-cp", path.Join(dir, driverJar))...)
		},
	})
	if err == nil && !result.OK() {
		log := protocol.BuildError(result, protocol.UnknownCause).Log
		return "", fmt.Errorf("cannot build the Java driver, which needs JDK 11 or later: %s", log)
	}
	return dir, err
}

// classListFile is the name in the scratch folder of a side's classList.
const classListFile = "classes.json"

// A classList tells the driver what has been compiled.
type classList struct {
	IsPackage bool            `json:"isPackage"`
	UsesWorld bool            `json:"usesWorld"`
	Classes   []compiledClass `json:"classes"`
}

// A compiledClass is a top-level class of the project.
type compiledClass struct {
	Name string `json:"name"` // with its package
	File string `json:"file"`
	// IsOffered says that its file is one of the side's, and not only needed by those.
	IsOffered bool `json:"isOffered"`
}

// A buildReport is what the driver's Build class prints.
type buildReport struct {
	Classes []compiledClass `json:"classes"`
	// Sites is empty if the side is not measured, or does not compile with probes in it.
	Sites []protocol.Site `json:"sites"`
	// HasOwnCollections says that the project implements Map or Collection.
	HasOwnCollections bool `json:"hasOwnCollections"`
	// UsesWorld says that the code has probes for the world, so that its classes are initialized while it loads.
	UsesWorld bool `json:"usesWorld"`
	// Cause is set if the file does not compile.
	Cause protocol.LoadCause `json:"cause"`
}

// buildSide compiles a side, and the sources that it needs, into the scratch folder, and writes its classList.
func buildSide(
	ctx context.Context, w *workspace.Workspace, side lang.Side, driverDir string, libraries []string,
) (buildReport, error) {
	jar := path.Join(driverDir, driverJar)
	argv := driverJVM(
		"-XX:SharedArchiveFile="+path.Join(driverDir, compilerArchive), "-cp", jar,
		"vouchdriver.Build", side.MeterWord(), side.Mode.String(),
	)
	argv = append(argv, side.Files()...)
	argv = append(argv, "--",
		"-parameters", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", w.Scratch(classesFolder),
		"-sourcepath", classPath(sourceRoots(w.Files, side.Files())), "-cp", classPath(libraries, []string{jar}),
	)
	report := buildReport{Cause: protocol.UnknownCause}
	printed, result, err := w.Output(ctx, workspace.Command{Argv: argv, ReadOnly: true})
	if err != nil {
		return report, err
	}
	err = json.Unmarshal([]byte(printed), &report)
	if !result.OK() {
		return report, protocol.BuildError(result, report.Cause)
	}
	if err != nil {
		return report, fmt.Errorf("the Java driver's outline cannot be read: %w", err)
	}
	classes := classList{IsPackage: side.Folder != "", UsesWorld: report.UsesWorld, Classes: report.Classes}
	list, _ := json.Marshal(classes) // it is plain data
	_, err = w.Put(classListFile, list)
	return report, err
}

// sourceRoots returns the source root of each file, without repeats.
func sourceRoots(files workspace.Files, sources []string) []string {
	var roots []string
	for _, source := range sources {
		if root := sourceRoot(files, source); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}
