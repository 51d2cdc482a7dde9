package shadow

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// MaxFileSize is the size of the largest file that a snapshot holds.
const MaxFileSize = 64 << 20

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

// ReadDir returns the entries of a folder, in no order. Unlike fs.ReadDir, it takes a name that is not UTF-8.
func ReadDir(root *os.Root, dir string) ([]fs.DirEntry, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}

// HardLinks returns how many hard links a file has.
func HardLinks(info fs.FileInfo) int {
	return int(info.Sys().(*syscall.Stat_t).Nlink)
}
