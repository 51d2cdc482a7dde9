package compare

import (
	"maps"
	"path"
	"slices"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/shell/shadow"
)

// An Adapter is a file in the other side's language that offers parts of the original's API on top of
// the other's. It is put beside the other's files. The zero Adapter is none.
type Adapter struct {
	// Name is the file's as the user knows it.
	Name   string
	Source string
}

// withAdapter returns the request with its adapter among the other side's files, and the original's out of its reach.
func (r Request) withAdapter() (Request, error) {
	if r.Adapter.Source == "" {
		return r, nil
	}
	language := r.Other.language()
	if !language.IsKin(lang.Of(r.Adapter.Name)) {
		return r, config.Setupf("the adapter %s must be in the language of %s", r.Adapter.Name, r.Other.File)
	}
	source := approvals.Plain(r.Adapter.Source)
	r.adapterFile = r.placeOfAdapter(source)

	snapshot := maps.Clone(r.Other.Snapshot)
	for _, original := range r.Original.modules() {
		maps.DeleteFunc(snapshot, func(file string, f shadow.File) bool {
			return f.Hash == r.Original.Snapshot[original].Hash && !slices.Contains(r.Other.modules(), file)
		})
	}
	var err error
	r.Other.Snapshot, err = r.Other.Host.Project.Store.Write(snapshot, r.adapterFile, []byte(source))
	if !slices.Contains(r.Other.modules(), r.adapterFile) {
		r.Other.more = append(slices.Clip(r.Other.more), r.adapterFile)
	}
	return r, err
}

// placeOfAdapter returns a name beside the other's file, or in its top folder, that only the adapter itself may have.
func (r Request) placeOfAdapter(source string) string {
	dir := path.Dir(r.Other.File)
	for _, file := range r.Other.modules() {
		if path.Dir(file) == r.Other.folder {
			dir = r.Other.folder
		}
	}
	files := r.Other.files()
	if own := path.Join(dir, path.Base(r.Adapter.Name)); approvals.Plain(files.Text(own)) == source {
		return own
	}
	stem := "vouch_adapter"
	// Where every function is in a class, a file has the name of its class.
	for _, d := range slices.Backward(r.Other.language().Outline(r.Adapter.Name, source).Definitions) {
		if d.Kind == lang.Namespace && !files.Has(path.Join(dir, d.Name+path.Ext(r.Adapter.Name))) {
			stem = d.Name
		}
	}
	return path.Join(dir, stem+path.Ext(r.Adapter.Name))
}
