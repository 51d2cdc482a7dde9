package shadow

import (
	"bytes"
	"encoding/gob"
	"os"
	"path"

	"vouch/shell/secret"
)

// A listing is what the search for withheld files needs to know of one folder.
type listing struct {
	Stamp    stamp    // the zero stamp if the folder's was not reliable
	Withheld []string // the files that have the names of secrets
	Folders  []string
	HasRules bool // it has a .gitignore
}

// A listingCache remembers the listings of a project's folders from one run to the next.
type listingCache struct {
	file    string
	stored  storedListings     // as loaded from file
	current map[string]listing // those that this search has asked for, which are the ones to save
	changed bool
}

// storedListings is the content of the cache's file, in gob.
type storedListings struct {
	Program  stamp // another version of vouch may withhold other names
	ByFolder map[string]listing
}

// executableStamp returns the stamp of this program's file, or the zero stamp.
func executableStamp() stamp {
	self, err := os.Executable()
	if err != nil {
		return stamp{}
	}
	info, err := os.Stat(self)
	if err != nil {
		return stamp{}
	}
	return stampOf(info)
}

// loadListings returns the cache in file, or an empty one unless this very program has written it.
func loadListings(file string) *listingCache {
	l := &listingCache{file: file, current: map[string]listing{}}
	program := executableStamp()
	data, _ := os.ReadFile(file) // without it every folder is read
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&l.stored)
	if err != nil || l.stored.Program != program || program == (stamp{}) {
		l.stored = storedListings{Program: program}
	}
	return l
}

func (l *listingCache) save() {
	if !l.changed {
		return
	}
	var data bytes.Buffer
	stored := storedListings{Program: l.stored.Program, ByFolder: l.current}
	if err := gob.NewEncoder(&data).Encode(stored); err == nil {
		_ = ReplaceFile(l.file, data.Bytes()) // without it the next run reads every folder
	}
}

// get returns the listing of a folder. One that cannot be read is empty: vouch cannot send what is in it either.
func (l *listingCache) get(scope Scope, dir string) listing {
	info, err := os.Stat(scope.Abs(dir))
	if err != nil {
		return listing{}
	}
	found, isKnown := l.stored.ByFolder[dir]
	if !isKnown || found.Stamp != stampOf(info) {
		seen := reliableStamp(info) // before reading, so that a change during the read shows later
		found = readListing(scope, dir)
		found.Stamp = seen
		l.changed = true
	}
	l.current[dir] = found
	return found
}

func readListing(scope Scope, dir string) (found listing) {
	// A folder that is opened through a Root would stat every entry.
	folder, err := os.Open(scope.Abs(dir))
	if err != nil {
		return found
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(-1)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir():
			found.Folders = append(found.Folders, name)
		case name == ".gitignore":
			found.HasRules = true
		// Every file counts as untracked here. Telling a tracked test fixture from a real secret would
		// take git, and masking a fixture's values does no harm.
		case secret.HasSecretName(path.Join(dir, name), false):
			found.Withheld = append(found.Withheld, name)
		}
	}
	return found
}
