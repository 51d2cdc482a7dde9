package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// TestFile runs the tests in one file of Go or Java that is new, so that any failure counts.
func (r *Runner) TestFile(ctx context.Context, snapshot shadow.Snapshot, file string) (record.Check, error) {
	site, err := r.Open(ctx, snapshot)
	if err != nil {
		return record.Check{}, err
	}
	defer site.Release()
	p := probe{name: record.Test, label: path.Base(file)}
	var o outcome
	switch u, _ := unitOf(snapshot, file); {
	case LanguageOf(file) == Go:
		packages := []string{"."}
		if u.dir == "" {
			packages, _, _ = site.goPackages(ctx, "", []string{file}) // outside a module nothing is run for it
		}
		// What a run of tests compiles is thrown away, and this may be the first that needs package testing.
		if _, err := site.Run(ctx, Building, path.Dir(file), slices.Concat(goBuildTests, packages)...); err != nil {
			return record.Check{}, err
		}
		o, err = site.goTest(ctx, path.Dir(file), append([]string{"-run=MatchesOriginal$"}, packages...))
	case strings.Contains(site.Text(file), "void main("):
		o, err = site.javaMain(ctx, file)
	default:
		probes := toolchains[u.toolchain].probes(site, u.dir, []string{file})
		o, err = probes[len(probes)-1].run(ctx, site)
	}
	o.scope = ""
	return p.judgeTests(o, outcome{}), err
}

// javaMain runs a class of tests that needs no framework, and prints "ok NAME" for each that passes.
func (s *Site) javaMain(ctx context.Context, file string) (outcome, error) {
	root, classes := s.JavaRoot(file), path.Join(s.Scratch, "classes")
	libraries, err := s.JavaClassPath(ctx, strings.Replace(strings.Replace(file, "src/test/", "src/main/", 1), "Test.java", ".java", 1))
	if err != nil {
		return outcome{}, err
	}
	classPath := strings.Join(append(libraries, classes), ":")
	result, err := s.Run(ctx, Running, ".", append(javac(classes, root+":"+strings.Replace(root, "src/test/", "src/main/", 1)), "-cp", classPath, "./"+file)...)
	if err == nil && result.OK() {
		main := strings.TrimPrefix(JavaPackage(s.Text(file))+"."+s.moduleName(file), ".")
		result, err = s.Run(ctx, Running, ".", append(append([]string{"java"}, JVMFlags...), "-Dfile.encoding=UTF-8", "-cp", classPath, main)...)
	}
	o := outcome{Result: result, tests: map[string]test{}}
	for line := range strings.Lines(result.Output) {
		if _, name, ok := strings.Cut(line, "ok "); ok && strings.HasSuffix(name, "MatchesOriginal\n") {
			o.tests[name] = test{passed: true}
		}
	}
	return o, err
}
