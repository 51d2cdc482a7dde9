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
	Stamp    stamp // the zero stamp if the folder could change without a new one
	Withheld []string
	Folders  []string
	HasRules bool
}

// listings remembers the listings of a project's folders. It is a cache.
type listings struct {
	file    string
	stored  storedListings
	current map[string]listing
	changed bool
}

type storedListings struct {
	Program  stamp // another version of vouch may withhold other names
	ByFolder map[string]listing
}

func loadListings(file string) *listings {
	l := &listings{file: file, current: map[string]listing{}}
	var program stamp
	if self, err := os.Executable(); err == nil {
		if info, err := os.Stat(self); err == nil {
			program = stampOf(info)
		}
	}
	data, _ := os.ReadFile(file) // without it every folder is read
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&l.stored)
	if err != nil || l.stored.Program != program || program == (stamp{}) {
		l.stored = storedListings{Program: program}
	}
	return l
}

func (l *listings) save() {
	if !l.changed {
		return
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(storedListings{l.stored.Program, l.current}) == nil {
		_ = ReplaceFile(l.file, data.Bytes()) // without it the next run reads every folder
	}
}

// of returns the listing of a folder. One that cannot be read is empty: vouch cannot send what is in it either.
func (l *listings) of(scope Scope, dir string) listing {
	info, err := os.Stat(scope.Abs(dir))
	if err != nil {
		return listing{}
	}
	found, isKnown := l.stored.ByFolder[dir]
	if !isKnown || found.Stamp != stampOf(info) {
		seen := settledStamp(info)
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
		// Telling an untracked file among tests from a fixture would take git. Masking a fixture's values costs nothing.
		case secret.HasSecretName(path.Join(dir, name), false):
			found.Withheld = append(found.Withheld, name)
		}
	}
	return found
}
