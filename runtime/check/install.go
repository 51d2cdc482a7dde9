package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// installsLast is how long installed packages are used, before they must be asked for again.
const installsLast = 30 * 24 * time.Hour

// installed returns the folder of what has been installed for the project.
func (r *Runner) installed(kind Ecosystem) string {
	return filepath.Join(r.Project.Cache, "installed", string(kind))
}

// has reports whether that folder is in use. An expired one is not, and the next install empties it.
func (r *Runner) has(kind Ecosystem) bool {
	info, err := os.Stat(r.installed(kind) + ".done")
	return err == nil && time.Since(info.ModTime()) < installsLast
}

// withInstalled shows a sandbox what has been installed.
func (r *Runner) withInstalled(spec sandbox.Spec, use Use) sandbox.Spec {
	for kind, env := range map[Ecosystem][]string{
		Pip:   {"PYTHONPATH=" + r.installed(Pip)},
		NPM:   {"NODE_PATH=" + filepath.Join(r.installed(NPM), "node_modules")},
		Maven: {mavenOptions() + " -Dmaven.repo.local=" + r.installed(Maven)},
		// Go has one module cache. Ours is filled from the user's as it builds.
		GoModules: {"GOMODCACHE=" + r.installed(GoModules), "GOPROXY=" + goCacheProxy(goModCache()), "GOSUMDB=off", "GOFLAGS=-buildvcs=false -modcacherw"},
	} {
		if mount := (sandbox.Mount{Path: r.installed(kind), Access: sandbox.Throwaway}); r.has(kind) {
			if kind == GoModules && use == Building {
				mount.Access = sandbox.Writable
			}
			spec.Mounts, spec.Env = append(spec.Mounts, mount), append(spec.Env, env...)
		}
	}
	return spec
}

func goCacheProxy(cache string) string { return "file://" + filepath.Join(cache, "cache", "download") }

// certificates are the variables by which tools are told whom to trust.
var certificates = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}

// Install fetches what is needed, through a proxy that reaches its registry and
// nothing else. It is the one time that a sandbox has any network.
func (s *Site) Install(ctx context.Context, n Need) (c record.Check, err error) {
	dir := s.installed(n.Ecosystem)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return c, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return c, err
	}
	defer lock.Close()
	if !s.has(n.Ecosystem) {
		if err := errors.Join(shadow.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
			return c, err
		}
	}
	proxy, err := sandbox.NewProxy(registryOf(n.Ecosystem).places(), int64(s.Settings.Limits.InstallMiB)<<20, http.ProxyFromEnvironment)
	if err != nil {
		return c, err
	}
	defer proxy.Close()
	result, err := s.install(ctx, n, proxy)
	c = record.Check{Name: record.Install, Verdict: record.Passed, Summary: "installed " + n.String()}
	switch {
	case err != nil:
		return c, err
	case result.OK():
		return c, os.WriteFile(dir+".done", nil, 0o600)
	case proxy.Exhausted():
		c.Summary = fmt.Sprintf("%s is larger than %d MiB (limits.install_mib)", n, s.Settings.Limits.InstallMiB)
	default:
		own := map[Ecosystem]string{GoModules: "go get", Pip: "pip install", NPM: "npm install", Maven: "mvn test-compile #"}[n.Ecosystem]
		c.Summary = fmt.Sprintf("cannot install %s. If it is private, run `%s %s` yourself, and then try again", n, own, strings.Join(n.Names, " "))
		if refused := proxy.Refused(); refused != nil {
			c.Summary += "; these are not its registry, and were refused: " + some(refused)
		}
	}
	c.Verdict, c.Log = record.Unverified, tellingLines(result.Output)
	return c, nil
}

// install runs the package manager. Without a proxy it has only the caches.
func (s *Site) install(ctx context.Context, n Need, proxy *sandbox.Proxy) (shell.Result, error) {
	dir, from := s.installed(n.Ecosystem), registryOf(n.Ecosystem)
	spec, port := s.Spec(Running), 0
	if n.Ecosystem == GoModules {
		spec = s.Spec(Building)
	}
	if proxy != nil {
		spec.Mounts = append(slices.DeleteFunc(spec.Mounts, func(m sandbox.Mount) bool { return m.Path == dir }), sandbox.Mount{Path: dir, Access: sandbox.Writable})
		for _, variable := range shell.Allowed(certificates) {
			if _, path, _ := strings.Cut(variable, "="); !strings.HasPrefix(path, "/etc/ssl/certs") && !isSystem(path) {
				spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: path})
			}
			spec.Env = append(spec.Env, variable)
		}
		if spec.Doors = []*sandbox.Door{proxy.Door}; s.Backend.Confines() {
			spec.Env, port = append(spec.Env, proxy.Env()...), proxy.Port
		}
	}
	var argv []string
	switch n.Ecosystem {
	case Pip:
		argv = append([]string{"python3", "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-cache-dir", "--index-url", from.url, "--upgrade", "--target", dir}, n.Names...)
	case NPM:
		argv = append([]string{"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--registry", from.url, "--prefix", dir}, n.Names...)
	case GoModules:
		// This adds what go.mod lacks and fetches the rest. `go get` would also upgrade it.
		argv = []string{"go", "list", "-mod=mod", "-deps", "-f", "{{/* nothing */}}", "."}
		spec.Env = append(spec.Env, "GOSUMDB=off", "GOPROXY="+goCacheProxy(goModCache())+","+goCacheProxy(dir))
		if proxy != nil {
			spec.Env = append(spec.Env, "GOMODCACHE="+dir, "GOFLAGS=-buildvcs=false -modcacherw", "GOPROXY="+from.url, "GOSUMDB="+goEnv("GOSUMDB"), "GONOSUMDB="+goEnv("GONOSUMDB"), "GOPRIVATE="+goEnv("GOPRIVATE"))
		}
	case Maven:
		settings, err := s.Put("settings.xml", from.mavenSettings(port))
		if err != nil {
			return shell.Result{}, err
		}
		// Maven fetches each plugin as it gets to it, so it goes all the way, and compiles and runs nothing.
		argv = []string{"mvn", "--batch-mode", "--quiet", "--settings", settings, "-Dmaven.repo.local=" + dir, "test", "-Dmaven.main.skip", "-Dmaven.test.skip"}
		defer forgetOrigins(dir)
	}
	return shell.Run(ctx, s.Backend, spec, sandbox.Command{Argv: argv, Dir: n.Dir}, s.Timeout())
}

// forgetOrigins removes the notes by which Maven, offline, would refuse an artifact from a repository that it no longer knows.
func forgetOrigins(repository string) {
	_ = filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "_remote.repositories" {
			_ = os.Remove(path) // the build says so if one stays
		}
		return nil
	})
}

var telling = regexp.MustCompile(`(?im)^.*(error|err!|fatal|not found|no matching|could not|cannot|forbidden|denied|unrecognized).*$`)

// tellingLines cuts a package manager's output to the few lines that say what went wrong.
func tellingLines(output string) string {
	lines := slices.Compact(telling.FindAllString(output, 5))
	for i, line := range lines {
		lines[i] = record.Line(line, 300)
	}
	if lines == nil {
		return shell.Cap(output, 600)
	}
	return strings.Join(lines, "\n")
}
