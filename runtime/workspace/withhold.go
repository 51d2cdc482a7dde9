package workspace

// Dependency folders and the folders of sandbox.read are mounted from the host,
// so leaving secrets out of the snapshot does not cover them. They are searched
// once for each Host, and what is withheld in them is hidden in every sandbox.

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"vouch/shell/sandbox"
	"vouch/shell/secret"
	"vouch/shell/shadow"
)

// maxHidden bounds the mounts that hide files. The time that bubblewrap takes
// grows with their square, to a second at this number, and it refuses three thousand.
const maxHidden = 1000

// hiddenMounts returns the mounts that hide the secrets in mounted folders.
func (h *Host) hiddenMounts() []sandbox.Mount {
	h.hideOnce.Do(func() {
		if !h.Backend.Confines() {
			return
		}
		var roots []string
		for _, dir := range h.Settings.Sandbox.Read {
			roots = append(roots, filepath.Clean(dir))
		}
		for _, dir := range h.Dependencies {
			roots = append(roots, h.Project.Abs(dir))
		}
		var hidden []string
		for _, root := range roots {
			if root == h.Project.Root {
				continue // it is never mounted
			}
			search := secretSearch{host: h, root: root, records: installRecords{}}
			found, _ := search.folder(".")
			hidden = append(hidden, found...)
		}
		for _, file := range withoutCrowds(outermost(hidden)) {
			h.hidden = append(h.hidden, sandbox.Mount{Path: file, Access: sandbox.Hidden})
		}
	})
	return h.hidden
}

// A secretSearch finds what to hide in one mounted folder.
type secretSearch struct {
	host    *Host
	root    string
	records installRecords
}

// folder returns the absolute paths to hide in a folder, given relative to the
// root, and whether that is everything in it.
func (s secretSearch) folder(dir string) (hidden []string, isAll bool) {
	// What we cannot list, such as a file that sandbox.read names, has nothing to hide.
	entries, _ := os.ReadDir(filepath.Join(s.root, dir))
	isAll = len(entries) > 0
	for _, entry := range entries {
		found, isWhole := s.entry(path.Join(dir, entry.Name()), entry)
		hidden = append(hidden, found...)
		isAll = isAll && isWhole
	}
	return hidden, isAll
}

// entry is folder for one of a folder's entries.
func (s secretSearch) entry(file string, entry fs.DirEntry) (hidden []string, isAll bool) {
	if entry.IsDir() {
		abs := filepath.Join(s.root, file)
		if entry.Name() == ".git" || abs == s.host.Project.Root {
			return nil, false // the shadow covers the project
		}
		hidden, isAll = s.folder(file)
		if isAll && len(hidden) > 1 {
			hidden = []string{abs}
		}
		return hidden, isAll
	}
	if !s.isWithheld(file) {
		return nil, false
	}
	if entry.Type().IsRegular() {
		return []string{filepath.Join(s.root, file)}, true
	}
	// A mount cannot cover a link, only what it leads to. Outside the folder, that is usually not mounted.
	target, isInside := shadow.Scope{Root: shadow.Resolve(s.root)}.Rel(shadow.Resolve(filepath.Join(s.root, file)))
	if abs := filepath.Join(s.root, target); isInside && isRegularFile(abs) && !s.host.letsIn(abs) {
		return []string{abs}, false
	}
	return nil, false
}

// isWithheld reports whether a file, given relative to the root, is kept from commands.
func (s secretSearch) isWithheld(file string) bool {
	if !secret.HasSecretName(file, false) {
		return false
	}
	abs := filepath.Join(s.root, file)
	if s.host.letsIn(abs) || isPublicPEM(abs) {
		return false
	}
	if pkg, inPackage := installedPackageOf(abs); inPackage {
		return s.isWithheldInPackage(abs, pkg)
	}
	return true
}

// isWithheldInPackage is narrower than the rule for a project. A package's files
// are public, and libraries load many with names such as secret.json or ca.key.
func (s secretSearch) isWithheldInPackage(abs string, pkg packageFile) bool {
	switch {
	case !secret.HasSecretName(pkg.file, true) || slices.Contains(codeExtensions, path.Ext(pkg.file)):
		return false
	case isToolSetting(pkg.file):
		return true // even if it was published, that was a mistake, and nothing loads it
	}
	switch s.records.originOf(pkg) {
	case installedByPip:
		return false
	case addedLater:
		return true
	}
	return holdsPrivateKey(abs)
}

// codeExtensions are those of modules, which may have a name such as .environment.js.
var codeExtensions = []string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".map", ".py", ".pyi", ".pyc"}

// isToolSetting reports whether a file with the name of a secret is like .npmrc, prod.env or .aws/config.
func isToolSetting(file string) bool {
	isDotFile := strings.HasPrefix(path.Base(file), ".")
	isSecretForItsFolder := !secret.HasSecretName(path.Base(file), true)
	return isDotFile || path.Ext(file) == ".env" || isSecretForItsFolder && strings.Contains("/"+file, "/.")
}

// letsIn reports whether the user has asked for commands to see this very file.
func (h *Host) letsIn(abs string) bool {
	if slices.ContainsFunc(h.Settings.Sandbox.Read, func(named string) bool { return filepath.Clean(named) == abs }) {
		return true
	}
	file, inProject := h.Project.Rel(abs)
	return inProject && slices.ContainsFunc(h.Settings.Shadow.Include, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Clean(pattern), file) ||
			doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
	})
}

// isPublicPEM reports whether a file holds only certificates and public keys, as certifi's cacert.pem does.
func isPublicPEM(file string) bool {
	if extension := strings.ToLower(path.Ext(file)); extension != ".pem" && extension != ".key" {
		return false
	}
	content := readSmallFile(file)
	return bytes.Contains(content, []byte("-----BEGIN ")) && !bytes.Contains(content, []byte(privateKeyMark))
}

// privateKeyMark is in the header of every kind of private key in PEM, also inside a JSON string.
const privateKeyMark = "PRIVATE KEY"

func holdsPrivateKey(file string) bool {
	return bytes.Contains(readSmallFile(file), []byte(privateKeyMark))
}

// readSmallFile returns nil for a file that is huge, special or unreadable.
func readSmallFile(file string) []byte {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > shadow.MaxFileSize {
		return nil
	}
	content, _ := os.ReadFile(file)
	return content
}

func isRegularFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// outermost returns paths in order, without repeats and without those inside another.
func outermost(paths []string) []string {
	set := map[string]bool{}
	for _, file := range paths {
		set[file] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(file string) bool {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if set[dir] {
				return true
			}
		}
		return false
	})
}

// withoutCrowds keeps paths within maxHidden, by hiding as a whole the folders that have most of them.
func withoutCrowds(paths []string) []string {
	for len(paths) > maxHidden {
		paths = outermost(append(paths, mostCrowded(paths)))
	}
	return paths
}

// mostCrowded returns the folder with the most entries that are, or hold, one of paths.
func mostCrowded(paths []string) string {
	seen, counts := map[string]bool{}, map[string]int{}
	for _, file := range paths {
		for ; filepath.Dir(file) != "/" && !seen[file]; file = filepath.Dir(file) {
			seen[file] = true
			counts[filepath.Dir(file)]++
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}
