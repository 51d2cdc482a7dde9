package workspace

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A PackageManager installs the packages that a project lacks, into a folder of vouch's own for that project.
type PackageManager struct {
	Name string // such as "pip"
	// Env returns the variables that make commands use the packages in dir.
	Env func(dir string) []string
	// FilledByBuilds lets a command whose Use is Building add to the folder.
	FilledByBuilds bool
	// Registry returns where the user's own tool gets packages. It reads their settings, and never the project's.
	Registry func() Registry
	// Tidy, if set, is given the folder after each install.
	Tidy func(dir string)
}

// A Registry is where packages come from.
type Registry struct {
	URL  string
	Also []string // other places that it sends clients to, as host:port
}

// RegistryURL returns the address that the user has configured without its credentials, or else the public one.
func RegistryURL(configured, public string) string {
	u, err := url.Parse(configured)
	if err != nil || !strings.HasPrefix(u.Scheme, "http") {
		return public
	}
	u.User = nil
	return u.String()
}

// UserSetting returns the value on a line "KEY = VALUE" in the first of files to have one, where key is a pattern.
// It is for a Toolchain's functions.
func UserSetting(key string, files ...string) string {
	line := regexp.MustCompile(`(?m)^\s*` + key + `\s*[=:]\s*(\S+)`)
	for _, file := range files {
		text, _ := os.ReadFile(file) // few of them exist
		if m := line.FindSubmatch(text); m != nil {
			return string(m[1])
		}
	}
	return ""
}

// places returns what the proxy may reach, as host:port.
func (r Registry) places() []string {
	u, _ := url.Parse(r.URL) // RegistryURL has parsed it
	port := u.Port()
	if port == "" && u.Scheme == "https" {
		port = "443"
	} else if port == "" {
		port = "80"
	}
	return append([]string{net.JoinHostPort(u.Hostname(), port)}, r.Also...)
}

// installLife is how long installed packages are used, before they must be asked for again.
const installLife = 30 * 24 * time.Hour

// PackageFolder returns the path at which commands see what a package manager has installed.
func (h *Host) PackageFolder(manager *PackageManager) string {
	return filepath.Join(h.Project.Cache, "installed", manager.Name)
}

// hasInstalled reports whether that folder is in use. An expired one is not, and the next install empties it.
func (h *Host) hasInstalled(manager *PackageManager) bool {
	info, err := os.Stat(h.PackageFolder(manager) + ".done")
	return err == nil && time.Since(info.ModTime()) < installLife
}

func (h *Host) addInstalled(spec *sandbox.Spec, manager *PackageManager, use Use) {
	if manager == nil || !h.hasInstalled(manager) {
		return
	}
	mount := sandbox.Mount{Path: h.PackageFolder(manager), Access: sandbox.Throwaway}
	if manager.FilledByBuilds && use == Building {
		mount.Access = sandbox.Writable
	}
	spec.Mounts = append(spec.Mounts, mount)
	spec.Env = append(spec.Env, manager.Env(mount.Path)...)
}

// An Install is what a package manager's command has to be told.
type Install struct {
	Dir      string // to install into
	Registry string // its URL
	// ProxyPort is the local port of the proxy, which the usual variables name too. It is 0 without a sandbox.
	ProxyPort int
}

// An InstallResult is how an install ended.
type InstallResult struct {
	shell.Result
	IsTooLarge bool     // it was cut off at the limit on what may be fetched
	Refused    []string // the places other than the registry that it tried to reach
}

// Install runs a package manager's command behind a proxy that reaches its registry
// and nothing else. It is the one time that a sandbox has any network.
func (w *Workspace) Install(
	ctx context.Context, manager *PackageManager, command func(Install) (Command, error),
) (InstallResult, error) {
	dir := w.Host.PackageFolder(manager)
	lock, err := w.Host.lockPackageFolder(ctx, manager)
	if err != nil {
		return InstallResult{}, err
	}
	defer lock.Close()

	registry := manager.Registry()
	limit := int64(w.Host.Settings.Limits.InstallMiB) << 20
	proxy, err := sandbox.NewProxy(registry.places(), limit, http.ProxyFromEnvironment)
	if err != nil {
		return InstallResult{}, err
	}
	defer proxy.Close()

	install := Install{Dir: dir, Registry: registry.URL}
	if w.Host.Backend.Confines() {
		install.ProxyPort = proxy.Port
	}
	c, err := command(install)
	if err != nil {
		return InstallResult{}, err
	}
	result, err := w.runIn(ctx, w.behindProxy(withWritable(w.spec(c), dir), proxy), c)
	if manager.Tidy != nil {
		manager.Tidy(dir)
	}
	if err == nil && result.OK() {
		err = os.WriteFile(dir+".done", nil, 0o600)
	}
	return InstallResult{Result: result, IsTooLarge: proxy.Exhausted(), Refused: proxy.Refused()}, err
}

// lockPackageFolder waits for other installs into the folder, and empties it if it has expired.
func (h *Host) lockPackageFolder(ctx context.Context, manager *PackageManager) (*flock.Flock, error) {
	const retry = 100 * time.Millisecond
	dir := h.PackageFolder(manager)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, retry); err != nil {
		return nil, err
	}
	if h.hasInstalled(manager) {
		return lock, nil
	}
	if err := errors.Join(shadow.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// certificateVariables tell tools whom to trust.
var certificateVariables = []string{
	"SSL_CERT_FILE", "SSL_CERT_DIR", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
}

// behindProxy returns spec with the proxy as its only port, and with the user's certificates.
func (w *Workspace) behindProxy(spec sandbox.Spec, proxy *sandbox.Proxy) sandbox.Spec {
	for _, variable := range shell.UserVariables(certificateVariables) {
		_, path, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(path, "/etc/ssl/certs") && !isSystem(path) {
			spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: path})
		}
		spec.Env = append(spec.Env, variable)
	}
	spec.Forwards = []*sandbox.PortForward{proxy.PortForward}
	if w.Host.Backend.Confines() {
		spec.Env = append(spec.Env, proxy.Env()...)
	}
	return spec
}
