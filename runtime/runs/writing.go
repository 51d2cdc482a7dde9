package runs

// This file brings changes to the user's files, for an apply or an undo. Each
// change is merged onto what the user has now, and goes either to the editor's
// buffer or to the disk.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// An Editor holds some of the user's files as buffers.
type Editor interface {
	// Buffers returns their text by absolute path.
	Buffers() map[string][]byte
	// Edit changes buffers, all or none, and returns once it has seen their new
	// text. The writes' paths are absolute.
	Edit(ctx context.Context, writes []approvals.Write) error
	// Load has files loaded into buffers, and reports whether the editor does
	// that at all. If so, Edit can also create and delete files.
	Load(ctx context.Context, paths []string) bool
	// Save has buffers saved, if the editor does that at all.
	Save(ctx context.Context, paths []string)
}

const projectLockInterval = 10 * time.Millisecond

// lockProject waits until no other apply or undo, in any process, is writing to the project.
func (r *Run) lockProject(ctx context.Context) (io.Closer, error) {
	lock := flock.New(entryFor("writing", r.Project.Root))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	if locked, err := lock.TryLock(); locked || err != nil {
		return lock, err
	}
	r.Progress("waiting for another apply or undo in this project")
	_, err := lock.TryLockContext(ctx, projectLockInterval)
	return lock, err
}

func (r *Run) openProject() (*os.Root, error) {
	root, err := os.OpenRoot(r.Project.Root)
	if errors.Is(err, os.ErrNotExist) {
		return nil, movedError(r.Project.Root)
	}
	return root, err
}

func movedError(root string) error {
	return fmt.Errorf("the project is no longer at %s: move it back, or start a new run where it is now", root)
}

// A writePlan is how some changes would reach the user's files as they are now.
type writePlan struct {
	survey   approvals.Survey
	disk     approvals.Transaction
	buffers  []approvals.Write
	toSave   []string        // buffers that have the result already, while their files do not
	changes  []shadow.Change // all that is written, merged and stored
	stale    bool            // the result is not the snapshot that was checked
	warnings []string
}

func (w writePlan) isEmpty() bool { return len(w.disk.Writes)+len(w.buffers)+len(w.toSave) == 0 }

// A planner works out a writePlan.
type planner struct {
	*Run
	writePlan
	root *os.Root
	open map[string][]byte
	// editorCreates means that new files and deletions may go through the editor, where one undo takes all back.
	editorCreates bool
}

// planWrites merges changes onto the current text of their files, and writes
// nothing. The folders are those that must exist afterwards.
func (r *Run) planWrites(
	ctx context.Context, root *os.Root, changes []shadow.Change, folders []approvals.Folder,
) (writePlan, error) {
	p := planner{Run: r, root: root}
	var err error
	if p.survey, err = approvals.SurveyFolders(root, changes); err != nil {
		return writePlan{}, err
	}
	p.disk.Folders = slices.Concat(folders, p.survey.MovedFolders(changes)) // of two, the first counts
	p.editorCreates = p.load(ctx, changes) && !p.survey.SwapsFileAndFolder && !p.needsUnusualFolder()
	p.open = r.engine.buffers()
	for _, change := range changes {
		if err := p.add(ctx, change); err != nil {
			return writePlan{}, err
		}
	}
	return p.writePlan, nil
}

// load has the editor open the files that are edited, and reports whether it takes a whole proposal.
func (p *planner) load(ctx context.Context, changes []shadow.Change) bool {
	if p.engine.Editor == nil {
		return false
	}
	var paths []string
	for _, c := range changes {
		path := p.Project.Abs(c.Path)
		onDisk, _ := approvals.ReadContent(p.root, c.Path) // add reports what cannot be read
		isEditable := c.New.Mode.IsRegular() && isPlain(onDisk) && isWritable(onDisk)
		if isEditable && utf8.ValidString(path) && !isUnsaved(path) {
			paths = append(paths, path)
		}
	}
	return p.engine.Editor.Load(ctx, paths)
}

// needsUnusualFolder reports whether a folder must be made with permissions that an editor would not give it.
func (p *planner) needsUnusualFolder() bool {
	for _, f := range p.disk.Folders {
		if f.Perm != shadow.NewFolderPerm() && !exists(p.Project.Abs(f.Path)) {
			return true
		}
	}
	return false
}

// isPlain reports whether every editor saves c as it is. They differ on line
// endings that are not LF, and on a last line without one.
func isPlain(c approvals.Content) bool {
	return c.IsUTF8() &&
		bytes.HasSuffix(c.Data, []byte("\n")) &&
		!bytes.Contains(c.Data, []byte("\r")) &&
		!bytes.HasPrefix(c.Data, []byte(approvals.BOM))
}

func isWritable(c approvals.Content) bool { return c.Mode.Perm()&0o200 != 0 }

// A place is one of the user's files, on the disk and in the editor.
type place struct {
	file      string // relative to the project
	path      string // absolute
	onDisk    approvals.Content
	isUnsaved bool // in any editor
	isOpen    bool // in ours
	inBuffer  bool // the change is made in the buffer, and not on the disk
	current   approvals.Content
}

func (p *planner) placeOf(change shadow.Change) (place, error) {
	at := place{file: change.Path, path: p.Project.Abs(change.Path)}
	var err error
	if at.onDisk, err = approvals.ReadContent(p.root, at.file); err != nil {
		return at, fmt.Errorf("cannot read %s: %w", at.file, shadow.Cause(err))
	}
	text, isOpen := p.open[at.path]
	at.isOpen = isOpen
	at.isUnsaved = isUnsaved(at.path)
	at.current = at.onDisk
	switch {
	case !isOpen:
	case !at.onDisk.Exists() && len(text) == 0:
		at.inBuffer = true
	// A saved buffer stands for its file only if saving it again would keep the file's encoding and mode.
	case at.isUnsaved, at.onDisk.IsUTF8() && isWritable(at.onDisk) && change.New.Mode.IsRegular():
		at.inBuffer = true
		at.current = approvals.Content{Data: text, Mode: cmp.Or(at.onDisk.Mode, shadow.NewFileMode())}
	}
	return at, nil
}

// add merges one change onto the current text of its file, and plans the write.
func (p *planner) add(ctx context.Context, change shadow.Change) error {
	at, err := p.placeOf(change)
	if err != nil {
		return err
	}
	w, err := approvals.Rebase(ctx, p.Project.Store, change, at.current)
	if err != nil {
		return err
	}
	if !at.isUnsaved && at.inBuffer && !fitsBuffer(at, w.To) {
		at.inBuffer = false
		if w, err = approvals.Rebase(ctx, p.Project.Store, change, at.onDisk); err != nil {
			return err
		}
	}
	written, err := w.Stored(p.Project.Store)
	if err != nil {
		return err
	}
	p.changes = append(p.changes, written)
	p.stale = p.stale || !p.sameText(written.New, change.New)
	if w.To.Equal(w.From) {
		// An apply or an undo that was killed may have left its folder behind.
		if !w.To.Exists() {
			p.disk.Deleted = append(p.disk.Deleted, at.file)
		}
		p.noteUnchanged(ctx, at, change)
		return nil
	}
	return p.route(at, w)
}

// fitsBuffer reports whether putting content in a file's buffer, and saving that, gives the content.
func fitsBuffer(at place, content approvals.Content) bool {
	return content.IsUTF8() && (at.onDisk.Exists() || content.Mode == shadow.NewFileMode())
}

// noteUnchanged handles a file that has the change already. After the editor's
// own undo that is true of its buffer alone, which then only needs saving.
func (p *planner) noteUnchanged(ctx context.Context, at place, change shadow.Change) {
	if !at.inBuffer || !at.isUnsaved || !at.onDisk.Exists() {
		return
	}
	w, err := approvals.Rebase(ctx, p.Project.Store, change, at.onDisk)
	if err != nil || w.To.Equal(w.From) {
		return
	}
	// A buffer with other unsaved text is the user's to save.
	if approvals.PlainText(w.To.Data) == approvals.PlainText(at.current.Data) {
		p.toSave = append(p.toSave, at.path)
	}
}

// route sends a write to the editor or to the disk.
func (p *planner) route(at place, w approvals.Write) error {
	toEditor := approvals.Write{Path: at.path, From: w.From, To: w.To}
	switch {
	case at.inBuffer && w.To.IsUTF8():
		if !w.From.Exists() || !bytes.Equal(w.From.Data, w.To.Data) {
			p.buffers = append(p.buffers, toEditor)
		}
		if at.onDisk.Exists() && w.To.Mode != at.onDisk.Mode {
			withMode := approvals.Content{Data: at.onDisk.Data, Mode: w.To.Mode}
			p.toDisk(approvals.Write{Path: at.file, From: at.onDisk, To: withMode})
		}
	case at.isUnsaved && at.isOpen:
		return fmt.Errorf("%s has unsaved changes: save or close it, and try again", at.file)
	case at.isUnsaved:
		return fmt.Errorf("%s has unsaved changes in an editor: use \"Vouch: Apply\" there, or save it first", at.file)
	case p.editorCreates && !w.From.Exists() && !at.isOpen && suitsEditor(at, w.To) && isPlain(w.To):
		p.buffers = append(p.buffers, toEditor)
	case p.editorCreates && !w.To.Exists() && suitsEditor(at, w.From):
		p.buffers = append(p.buffers, toEditor)
		p.disk.Deleted = append(p.disk.Deleted, at.file)
	default:
		p.toDisk(w)
	}
	return nil
}

// suitsEditor reports whether an editor can create such a file, or delete it and bring it back.
func suitsEditor(at place, c approvals.Content) bool {
	return c.IsUTF8() && c.Mode == shadow.NewFileMode() && utf8.ValidString(at.path)
}

func (p *planner) toDisk(w approvals.Write) {
	p.disk.Writes = append(p.disk.Writes, w)
	// Writing in place would keep the link, but could be cut short, and would change files that nobody has reviewed.
	info, err := p.root.Lstat(w.Path)
	if err == nil && w.From.Mode.IsRegular() && shadow.HardLinks(info) > 1 {
		const unlinked = " was a hard link, and is no longer: its other names keep the old content"
		p.warnings = append(p.warnings, w.Path+unlinked)
	}
	if !w.To.Exists() && w.From.Mode.IsRegular() && approvals.HasSpecialAccess(p.root, w.Path) {
		const lost = " had an access control list or special bits, which neither a move nor an undo keeps"
		p.warnings = append(p.warnings, w.Path+lost)
	}
}

func (r *Run) sameText(a, b shadow.File) bool {
	if a.Hash == b.Hash {
		return true
	}
	first, _ := r.Project.Store.Read(a) // both have just been read or stored
	second, _ := r.Project.Store.Read(b)
	return approvals.PlainText(first) == approvals.PlainText(second)
}

// commit makes all of a plan's writes or none of it. The caller holds the project's lock.
func (r *Run) commit(ctx context.Context, root *os.Root, w writePlan) error {
	if len(w.buffers) > 0 {
		if err := r.engine.Editor.Edit(ctx, w.buffers); err != nil {
			return err
		}
	}
	if err := w.disk.Commit(root); err != nil {
		var back []approvals.Write
		for _, edit := range w.buffers {
			back = append(back, edit.Reversed())
		}
		if back != nil {
			err = errors.Join(err, r.engine.Editor.Edit(ctx, back))
		}
		return err
	}
	if w.toSave != nil {
		r.engine.Editor.Save(ctx, w.toSave)
	}
	for _, warning := range w.warnings {
		r.Warn(warning)
	}
	return nil
}
