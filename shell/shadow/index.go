package shadow

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// MaxFileSize is the size of the largest file that a snapshot holds.
const MaxFileSize = 64 << 20

// racy is the coarsest timestamp of a file system. A file that was stamped
// within that time of being read can change again with the same stamp.
const racy = 2 * time.Second

// An index remembers the hashes of a directory's files, so that a scan reads
// only those that have changed.
type index map[string]indexEntry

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
	return stamp{info.Size(), info.ModTime().UnixNano(), stat.Ctim.Nano(), stat.Ino}
}

// loadIndex returns an empty index if there is none to be read: it is a cache.
func loadIndex(path string) index {
	x := index{}
	if data, err := os.ReadFile(path); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&x) != nil {
		return index{}
	}
	return x
}

func (x index) save(path string) error {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(x); err != nil {
		return err
	}
	return ReplaceFile(path, b.Bytes())
}

// file returns the File at path, with its content in the store.
func (x index) file(root *os.Root, path string, info fs.FileInfo, store Store) (File, error) {
	now := stampOf(info)
	if known, ok := x[path]; ok && known.Stamp == now {
		return known.File, nil
	}
	settled := time.Since(time.Unix(0, now.Changed)) > racy
	content, mode, err := ReadFile(root, path)
	if err != nil {
		return File{}, err
	}
	hash, err := store.Put(content)
	if err == nil && settled {
		x[path] = indexEntry{now, File{hash, mode}}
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
	if info.Mode()&0o100 != 0 {
		return content.Bytes(), Executable, err
	}
	return content.Bytes(), Regular, err
}

func links(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }
