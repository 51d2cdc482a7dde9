package repository

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"vouch/shell/secret"
	"vouch/shell/shadow"
)

// cacheDir returns the folder for what the work tree's next run can use again. No sandbox sees it.
func (b *builder) cacheDir() string {
	return filepath.Join(b.project.Cache, "history", shadow.Hash([]byte(b.path)))
}

// cacheKey returns a key for a result that depends on parts. It also depends on
// this program's file, because another version may withhold other names.
func cacheKey(parts ...string) string {
	version := time.Now().String() // matches nothing that is cached
	if program, err := os.Executable(); err == nil {
		if info, err := os.Stat(program); err == nil {
			version = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return shadow.Hash([]byte(version + "\x00" + joinItems(parts, "\x00")))
}

// historyKey returns the cache key of a copy of recent history. It covers all that decides what that holds.
func (b *builder) historyKey() string {
	parts := slices.Concat(b.source.currentCommits(), b.source.shallow)
	for _, r := range b.source.refs {
		parts = append(parts, r.name, r.object)
	}
	for _, e := range b.index {
		parts = append(parts, e.path, e.object)
	}
	var includedSecrets []string
	for file := range b.base {
		if secret.HasSecretName(file, true) {
			includedSecrets = append(includedSecrets, file)
		}
	}
	slices.Sort(includedSecrets)
	return cacheKey(append(parts, includedSecrets...)...)
}

func (b *builder) cachedPackDir() string { return filepath.Join(b.cacheDir(), "pack") }

// cachedHistory puts the cached copy in place, if it has this key. The run gets
// links of its own to the pack, so that it survives the emptying of the cache.
func (b *builder) cachedHistory(key string) (h recentHistory, ok bool) {
	if !loadGob(filepath.Join(b.cacheDir(), "recent"), &h) || h.Key != key {
		return h, false
	}
	for _, name := range h.PackFiles {
		if err := linkFile(filepath.Join(b.cachedPackDir(), name), filepath.Join(b.packDir(), name)); err != nil {
			return h, false
		}
	}
	return h, true
}

// cacheHistory makes h the work tree's one cached copy.
func (b *builder) cacheHistory(h recentHistory) error {
	if err := os.RemoveAll(b.cachedPackDir()); err != nil {
		return err
	}
	for _, name := range h.PackFiles {
		// Another run may be reading, so a file gets its name only when it is whole.
		file := filepath.Join(b.cachedPackDir(), name)
		if err := linkFile(filepath.Join(b.packDir(), name), file+".part"); err != nil {
			return err
		}
		if err := os.Rename(file+".part", file); err != nil {
			return err
		}
	}
	return saveGob(filepath.Join(b.cacheDir(), "recent"), h)
}
