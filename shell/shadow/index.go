package shadow

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"sync"
	"syscall"
	"time"
)

// MaxFileSize is the size of the largest file that a snapshot holds.
const MaxFileSize = 64 << 20

// An index remembers the hashes of a directory's files, so that a scan reads
// only those that have changed.
type index struct {
	mu      sync.Mutex
	entries map[string]indexEntry
	changed bool
}

type indexEntry struct {
	Stamp stamp
	File  File
}

type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(stat), stat.Ino}
}

// isSettled reports whether a change from now on would give another stamp. The
// coarsest clock of a file system has steps of two seconds; one that shows fractions has far finer ones.
func (s stamp) isSettled() bool {
	age := time.Since(time.Unix(0, s.Changed))
	return age > 2*time.Second || s.Changed%1e9 != 0 && age > 30*time.Millisecond
}

// loadIndex returns an empty index if there is none to be read: it is a cache.
// An entry is a stamp, the length of a path, and then that, a hash and a mode.
func loadIndex(path string) *index {
	data, _ := os.ReadFile(path)
	x, text := &index{entries: make(map[string]indexEntry, len(data)/128)}, string(data)
	for at := 0; at+entryHead <= len(data); {
		n := func(i int) int64 { return int64(binary.LittleEndian.Uint64(data[at+8*i:])) }
		name, end := at+entryHead, at+entryHead+int(n(4))
		if end < name || end+entryTail > len(data) {
			break
		}
		x.entries[text[name:end]] = indexEntry{stamp{n(0), n(1), n(2), uint64(n(3))}, File{text[end : end+64], Mode(text[end+64 : end+entryTail])}}
		at = end + entryTail
	}
	return x
}

const entryHead, entryTail = 5 * 8, 64 + len(Regular)

func (x *index) save(path string) error {
	if !x.changed {
		return nil
	}
	data := make([]byte, 0, 160*len(x.entries))
	for name, e := range x.entries {
		for _, n := range []int64{e.Stamp.Size, e.Stamp.Modified, e.Stamp.Changed, int64(e.Stamp.Inode), int64(len(name))} {
			data = binary.LittleEndian.AppendUint64(data, uint64(n))
		}
		data = append(append(append(data, name...), e.File.Hash...), e.File.Mode...)
	}
	return ReplaceFile(path, data)
}

func (x *index) known(path string, info fs.FileInfo) (File, bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	e, ok := x.entries[path]
	return e.File, ok && e.Stamp == stampOf(info) && e.File.Mode == ModeOf(info.Mode())
}

func (x *index) note(path string, e indexEntry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.entries[path], x.changed = e, true
}

// keep forgets the files that are not among these.
func (x *index) keep(files Snapshot) {
	if len(x.entries) > len(files) {
		maps.DeleteFunc(x.entries, func(path string, _ indexEntry) bool { return !files[path].Exists() })
		x.changed = true
	}
}

// file returns the File at path, which is name in dir, with its content in the store.
func (x *index) file(dir *os.Root, name, path string, info fs.FileInfo, store Store) (File, error) {
	if f, ok := x.known(path, info); ok {
		return f, nil
	}
	settled := stampOf(info).isSettled()
	content, mode, err := ReadFile(dir, name)
	if err != nil {
		return File{}, err
	}
	hash, err := store.Put(content)
	if err == nil && settled {
		x.note(path, indexEntry{stampOf(info), File{hash, mode}})
	}
	return File{hash, mode}, err
}

// ReadFile reads a file, or the target of a link, from a tree that is not
// trusted: it neither blocks on a pipe nor reads past MaxFileSize.
func ReadFile(root *os.Root, path string) ([]byte, Mode, error) {
	if target, err := root.Readlink(path); err == nil {
		return []byte(target), Link, nil
	}
	f, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, "", err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxFileSize:
		return nil, "", fmt.Errorf("%s is larger than %d MiB", path, MaxFileSize>>20)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(f, MaxFileSize))
	return content.Bytes(), ModeOf(info.Mode()), err
}

// Links returns how many names a file has.
func Links(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }
