package approvals

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"vouch/shell/shadow"
)

// A Folder is a folder's path and permissions. Snapshots hold only files, so an
// apply records the folders that it finds, for an undo to bring back.
type Folder struct {
	Path string      `json:"path"`
	Perm fs.FileMode `json:"perm"`
}

// MarshalJSON keeps a path that is not UTF-8.
func (f Folder) MarshalJSON() ([]byte, error) {
	type plain Folder
	f.Path = shadow.EncodeName(f.Path)
	return json.Marshal(plain(f))
}

// UnmarshalJSON reverses MarshalJSON.
func (f *Folder) UnmarshalJSON(data []byte) error {
	type plain Folder
	err := json.Unmarshal(data, (*plain)(f))
	f.Path = shadow.DecodeName(f.Path)
	return err
}

// A Survey describes the folders around the files that some changes touch.
type Survey struct {
	// Folders are those that the changes may remove, or put files in, the outermost first.
	Folders []Folder
	// SwapsFileAndFolder means that a file takes the place of a folder, or a folder that of a file.
	SwapsFileAndFolder bool
}

// A surveyor collects a Survey.
type surveyor struct {
	root     *os.Root
	deleted  map[string]bool // the files that the changes delete
	folders  map[string]fs.FileMode
	reshapes bool
}

// SurveyFolders surveys the paths of changes. It returns a *Conflict if something that
// they do not delete stands where they need a file or a folder.
func SurveyFolders(root *os.Root, changes []shadow.Change) (Survey, error) {
	s := surveyor{root: root, deleted: map[string]bool{}, folders: map[string]fs.FileMode{}}
	for _, c := range changes {
		s.deleted[c.Path] = !c.New.Exists()
	}
	for _, c := range changes {
		if err := s.surveyPath(c); err != nil {
			return Survey{}, err
		}
	}
	return Survey{Folders: sortedFolders(s.folders), SwapsFileAndFolder: s.reshapes}, nil
}

func sortedFolders(perms map[string]fs.FileMode) (folders []Folder) {
	for _, dir := range slices.Sorted(maps.Keys(perms)) {
		folders = append(folders, Folder{dir, perms[dir]})
	}
	return folders
}

// surveyPath follows the path of a change from the root, as far as it exists.
func (s *surveyor) surveyPath(c shadow.Change) error {
	for _, name := range append(foldersOf(c.Path), c.Path) {
		info, err := s.root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case name == c.Path && info.IsDir() && c.New.Exists():
			s.reshapes = true // a file replaces a folder
			return s.surveyReplacedFolder(name, info, c.Path)
		case name == c.Path:
			return nil
		case info.IsDir():
			s.folders[name] = permOf(info)
		// In the remaining cases, a file or a link stands where the path needs a folder.
		case !c.New.Exists():
			return nil // a deletion needs no folder
		case s.deleted[name]:
			s.reshapes = true // a folder replaces a file
			return nil
		default:
			return &Conflict{Path: c.Path, Reason: name + " is not a folder"}
		}
	}
	return nil
}

// surveyReplacedFolder records a folder that file will replace, and the folders in it. It returns a
// *Conflict if they hold a file that is not deleted.
func (s *surveyor) surveyReplacedFolder(dir string, info fs.FileInfo, file string) error {
	s.folders[dir] = permOf(info)
	entries, err := shadow.ReadDir(s.root, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !entry.IsDir() {
			if !s.deleted[name] {
				reason := fmt.Sprintf("it is a folder, and %s is in it: move that away first", name)
				return &Conflict{Path: file, Reason: reason}
			}
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err := s.surveyReplacedFolder(name, info, file); err != nil {
			return err
		}
	}
	return nil
}

func permOf(info fs.FileInfo) fs.FileMode {
	return info.Mode() & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
}

// isPrivate reports whether perm gives other users less access than a new folder would.
func isPrivate(perm fs.FileMode) bool {
	const groupAndOthers = 0o077
	withheld := shadow.NewFolderPerm() &^ perm
	return withheld&groupAndOthers != 0
}

// MovedFolders returns the new folders that files are moved to from a private one, with the old folder's
// permissions, so that moving a folder does not open it to other users.
func (s Survey) MovedFolders(changes []shadow.Change) []Folder {
	existing := map[string]fs.FileMode{}
	for _, f := range s.Folders {
		existing[f.Path] = f.Perm
	}
	moved := map[string]fs.FileMode{}
	for to, from := range shadow.Moves(changes) {
		// Go up both paths together, for as long as the new one's folders do not exist.
		for {
			to = path.Dir(to)
			from = path.Dir(from)
			_, exists := existing[to]
			if exists || to == "." || from == "." {
				break
			}
			perm, known := existing[from]
			staysInside := strings.HasPrefix(to, from+"/")
			if known && isPrivate(perm) && !staysInside {
				moved[to] = perm | 0o700 // we must be able to put the files in it
			}
		}
	}
	return sortedFolders(moved)
}
