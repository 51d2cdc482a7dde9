package protocol

// This file gives an input a folder of its own, and finds out what the code has done there.

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

// The folders in the scratch folder that the code under test may write.
const (
	inputFolder     = "folder"
	temporaryFolder = "temporary"
)

// FolderName stands in all that a side reports for the path of the input's folder, which differs between the sides.
const FolderName = "/work"

// maxFiles bounds the files that an input may leave in its folder. MaxOutput bounds their bytes.
const maxFiles = 1000

// layOut fills the folder for an input, and makes it the home folder too.
func (e *processExecutor) layOut(in *plan) error {
	files := maps.Clone(in.World.Files)
	// What the side reads from its project while it loads has to be there.
	for _, use := range e.api.Uses {
		if _, isGiven := files[use.Name]; use.Kind == ReadsFile && !isGiven && e.workspace.Has(use.Name) {
			files[use.Name] = e.workspace.Text(use.Name)
		}
	}
	env := map[string]string{"HOME": e.workspace.Scratch(inputFolder)}
	maps.Copy(env, in.World.Env)
	in.World.Env = env
	in.World.Files = files
	return e.workspace.PutFolder(inputFolder, files)
}

// addChanges adds to an observation what has become of the files that its input began with.
func (e *processExecutor) addChanges(o *Observation, before map[string]string) {
	after, ok := e.workspace.GetFolder(inputFolder, maxFiles, MaxOutput)
	if !ok {
		e.Close() // it may have removed the folder that it runs in
		*o = Observation{Signal: o.Signal, Fault: &Fault{Kind: Flooded, Message: errFilled.Error()}}
		return
	}
	for i, effect := range o.Effects {
		o.Effects[i].Data = e.withFolderName(effect.Data)
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		file := after[name]
		if old, existed := before[name]; !existed || old != string(file.Content) || file.Mode != workspace.UsualMode {
			data := e.withFolderName(file.Content)
			o.Effects = append(o.Effects, Effect{Kind: File, Name: name, Mode: file.Mode, Data: data})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		isWithin := func(other string) bool { return strings.HasSuffix(name, "/") && strings.HasPrefix(other, name) }
		if _, exists := after[name]; !exists && !slices.ContainsFunc(slices.Collect(maps.Keys(after)), isWithin) {
			o.Effects = append(o.Effects, Effect{Kind: Removed, Name: name})
		}
	}
}

func (e *processExecutor) withFolderName(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte(e.workspace.Scratch(inputFolder)), []byte(FolderName))
}

// ownUses gives the files among uses their usual names. It drops temporary files
// and devices, and the project's own data, which the code finds beside its source.
func (e *processExecutor) ownUses(uses []Use) []Use {
	var own []Use
	for _, use := range uses {
		isOwn := true
		if use.IsOfFile() {
			use.Name, isOwn = e.usualPath(use)
		}
		if isOwn && !slices.Contains(own, use) {
			own = append(own, use)
		}
	}
	return own
}

func (e *processExecutor) usualPath(use Use) (string, bool) {
	name := path.Clean(use.Name)
	if !path.IsAbs(name) {
		return name, true
	}
	if within, ok := workspace.Within(FolderName, name); ok && e.isInFolder {
		return within, true
	}
	if within, ok := workspace.Within(e.workspace.Path("."), name); ok {
		_, err := e.workspace.Stat(within)
		isData := use.Kind == ReadsFile && err == nil
		if e.isInFolder {
			return "$PROJECT/" + within, !isData
		}
		return within, !isData
	}
	_, isScratch := workspace.Within(e.workspace.Scratch("."), name)
	return name, !isScratch && !strings.HasPrefix(name, "/dev/")
}

// IsInFolder reports whether a use is of a file within the folder that the code runs in.
func (u Use) IsInFolder() bool {
	isOutside := path.IsAbs(u.Name) || strings.HasPrefix(u.Name+"/", "../") || strings.HasPrefix(u.Name, "$PROJECT/")
	return u.IsOfFile() && !isOutside
}

// IsInHome reports whether a use seems to be of a hidden file in the home folder, which an input's folder stands for.
func (u Use) IsInHome() bool {
	return u.IsOfFile() && path.IsAbs(u.Name) && strings.Contains(u.Name, "/.")
}
