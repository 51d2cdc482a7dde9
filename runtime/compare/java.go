package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"vouch/runtime/check"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

func (s *side) buildJava(ctx context.Context) error {
	dir, err := s.javaDriver(ctx)
	if err != nil {
		return err
	}
	s.mounts = append(s.mounts, sandbox.Mount{Path: dir})
	jar, classes := filepath.Join(dir, "driver.jar"), path.Join(s.Scratch, "classes")
	libraries, err := s.JavaClassPath(ctx, s.file)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(classes, 0o700); err != nil {
		return err
	}
	mode, measure := s.mode()
	out := shell.Output{Cap: maxOutput}
	// An archive of the compiler's classes halves the time that it takes to start.
	argv := java("-XX:SharedArchiveFile="+filepath.Join(dir, "build.jsa"), "-cp", jar, "vouchdriver.Build", measure, s.file, "-parameters", "-proc:none",
		"-nowarn", "-encoding", "UTF-8", "-d", classes, "-sourcepath", s.JavaRoot(s.file), "-cp", strings.Join(append(libraries, jar), ":"))
	if err := broken(shell.Run(ctx, s.Backend, s.spec(), sandbox.Command{Argv: argv, Stdout: &out}, s.Timeout())); err != nil {
		return err
	}
	var outline struct {
		api
		Classes []string
	}
	if err := json.Unmarshal([]byte(out.String()), &outline); err != nil {
		return fmt.Errorf("the Java driver's outline cannot be read: %w", err)
	}
	s.api, s.resident = outline.api, true
	s.argv = append(java("-Xss64m", "-cp", jar, "vouchdriver.Driver", mode, strings.Join(append([]string{classes}, libraries...), ":")), outline.Classes...)
	return nil
}

func java(args ...string) []string {
	// Without the second flag, a hot exception loses the trace that tells whose it is.
	return slices.Concat([]string{"java", "-XX:-OmitStackTraceInFastThrow", "-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable", "-Dfile.encoding=UTF-8"}, check.JVMFlags, args)
}

// javaDriver returns the folder of the compiled driver, which is made once for each JDK.
func (s *side) javaDriver(ctx context.Context) (string, error) {
	sources := driverFiles("java")
	release, _ := os.ReadFile(filepath.Join(s.Program("javac"), "../../release")) // the path alone will do
	dir := filepath.Join(check.CacheDir(), "java-"+shadow.Hash(fmt.Appendf(release, "%s%s", s.Program("javac"), sources))[:16])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	done := filepath.Join(dir, "done")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	for name, source := range sources {
		if err := os.WriteFile(filepath.Join(dir, name), source, 0o600); err != nil {
			return "", err
		}
	}
	spec := s.Spec(check.Building)
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: dir, Access: sandbox.Writable})
	// The last command only makes the archive, which a JDK before 13 cannot.
	script := `cd "$0" && javac -XDstringConcat=inline -d classes *.java && jar cf driver.jar -C classes . && { "$@" >/dev/null; true; }`
	argv := append([]string{"sh", "-c", script, dir}, java("-XX:ArchiveClassesAtExit=build.jsa", "-cp", filepath.Join(dir, "driver.jar"),
		"vouchdriver.Build", "measure", "Wire.java", "-proc:none", "-d", "/tmp")...)
	if err := broken(shell.Run(ctx, s.Backend, spec, sandbox.Command{Argv: argv}, s.Timeout())); err != nil {
		return "", fmt.Errorf("cannot build the Java driver, which needs JDK 11 or later: %s", err.Error())
	}
	return dir, os.WriteFile(done, nil, 0o600)
}
