package shadow

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"sync"
)

// An index remembers the hashes of a directory's files, as git's does, so that a capture or a scan reads
// only those whose stamps have changed.
type index struct {
	mu      sync.Mutex
	entries map[string]indexEntry // by path
	changed bool                  // since it was loaded
}

type indexEntry struct {
	Stamp stamp
	File  File
}

// The index file is a sequence of entries. Each is a header of five little-endian 64-bit numbers, at
// these offsets, and then the path, the hash in hex and the mode.
const (
	sizeOffset       = 0
	modifiedOffset   = 8
	changedOffset    = 16
	inodeOffset      = 24
	pathLengthOffset = 32
	entryHeaderSize  = 40

	hashLength = 64
	modeLength = len(Regular)

	// These only size allocations.
	shortEntrySize = 128
	longEntrySize  = 160
)

// loadIndex reads an index file. As that is only a cache, a missing or truncated one is not an error.
func loadIndex(path string) *index {
	data, _ := os.ReadFile(path)
	x := &index{entries: make(map[string]indexEntry, len(data)/shortEntrySize)}
	text := string(data) // the entries' strings all share this one allocation
	for start := 0; start+entryHeaderSize <= len(data); {
		header := data[start:]
		pathStart := start + entryHeaderSize
		hashStart := pathStart + int(readInt64(header, pathLengthOffset))
		modeStart := hashStart + hashLength
		end := modeStart + modeLength
		if hashStart < pathStart || end > len(data) {
			break
		}
		x.entries[text[pathStart:hashStart]] = indexEntry{
			Stamp: stamp{
				Size:     readInt64(header, sizeOffset),
				Modified: readInt64(header, modifiedOffset),
				Changed:  readInt64(header, changedOffset),
				Inode:    uint64(readInt64(header, inodeOffset)),
			},
			File: File{Hash: text[hashStart:modeStart], Mode: Mode(text[modeStart:end])},
		}
		start = end
	}
	return x
}

func readInt64(data []byte, offset int) int64 {
	return int64(binary.LittleEndian.Uint64(data[offset:]))
}

// save writes the index file, if the index has changed.
func (x *index) save(path string) error {
	if !x.changed {
		return nil
	}
	data := make([]byte, 0, longEntrySize*len(x.entries))
	for file, entry := range x.entries {
		data = binary.LittleEndian.AppendUint64(data, uint64(entry.Stamp.Size))
		data = binary.LittleEndian.AppendUint64(data, uint64(entry.Stamp.Modified))
		data = binary.LittleEndian.AppendUint64(data, uint64(entry.Stamp.Changed))
		data = binary.LittleEndian.AppendUint64(data, entry.Stamp.Inode)
		data = binary.LittleEndian.AppendUint64(data, uint64(len(file)))
		data = append(data, file...)
		data = append(data, entry.File.Hash...)
		data = append(data, entry.File.Mode...)
	}
	return ReplaceFile(path, data)
}

// lookup returns the File at path, if the index has it and info shows that it has not changed.
func (x *index) lookup(path string, info fs.FileInfo) (File, bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	entry, ok := x.entries[path]
	isCurrent := ok && entry.Stamp == stampOf(info) && entry.File.Mode == ModeOf(info.Mode())
	return entry.File, isCurrent
}

func (x *index) add(path string, entry indexEntry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.entries[path] = entry
	x.changed = true
}

// prune forgets the files that are not in a snapshot, if the index has grown larger than that.
func (x *index) prune(snapshot Snapshot) {
	if len(x.entries) > len(snapshot) {
		maps.DeleteFunc(x.entries, func(path string, _ indexEntry) bool { return !snapshot[path].Exists() })
		x.changed = true
	}
}

// lookupOrStore returns the File at path. If the index does not have it, it reads the file, which is
// name in dir, and puts its content in the store.
func (x *index) lookupOrStore(dir *os.Root, name, path string, info fs.FileInfo, store Store) (File, error) {
	if f, ok := x.lookup(path, info); ok {
		return f, nil
	}
	fileStamp := stampOf(info)
	isReliable := fileStamp.isReliable() // asked before reading, so that a write during the read shows later
	content, mode, err := ReadFile(dir, name)
	if err != nil {
		return File{}, err
	}
	hash, err := store.Put(content)
	f := File{Hash: hash, Mode: mode}
	if err == nil && isReliable {
		x.add(path, indexEntry{Stamp: fileStamp, File: f})
	}
	return f, err
}
