package approvals

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sourcegraph/go-diff/diff"

	"vouch/shell/shadow"
)

// Diff returns the changes as a patch. `git apply` takes it, unless it has binary or UTF-16 files.
func Diff(store shadow.Store, changes []shadow.Change) (string, error) {
	var files []*diff.FileDiff
	for _, c := range changes {
		file, err := fileDiff(store, c)
		if err != nil {
			return "", err
		}
		files = append(files, file)
	}
	patch, err := diff.PrintMultiFileDiff(files)
	return string(patch), err
}

// fileDiff returns the part of a patch that makes one change.
func fileDiff(store shadow.Store, c shadow.Change) (*diff.FileDiff, error) {
	texts, err := textsOf(store, c)
	if err != nil {
		return nil, err
	}
	file := &diff.FileDiff{
		OrigName: quoteName("a/" + c.Path),
		NewName:  quoteName("b/" + c.Path),
	}
	file.Extended = append([]string{"diff --git " + file.OrigName + " " + file.NewName}, modeLines(c)...)
	switch {
	case !c.Old.Exists():
		file.OrigName = "/dev/null"
	case !c.New.Exists():
		file.NewName = "/dev/null"
	}
	if texts.isBinary {
		file.Extended = append(file.Extended, "Binary files "+file.OrigName+" and "+file.NewName+" differ")
		return file, nil
	}
	file.Hunks, err = texts.hunks()
	return file, err
}

// modeLines returns git's header lines for a change that creates or deletes a file, or changes its mode.
func modeLines(c shadow.Change) []string {
	switch {
	case !c.Old.Exists():
		return []string{"new file mode " + string(shownMode(c.New.Mode))}
	case !c.New.Exists():
		return []string{"deleted file mode " + string(shownMode(c.Old.Mode))}
	case c.Old.Mode != c.New.Mode:
		return []string{"old mode " + string(c.Old.Mode), "new mode " + string(c.New.Mode)}
	}
	return nil
}

// shownMode returns git's mode for a file with the permissions that the umask gives, and any other in full.
func shownMode(mode shadow.Mode) shadow.Mode {
	newExecutableMode := shadow.ModeOf(shadow.NewFolderPerm())
	if mode == shadow.NewFileMode() || mode == newExecutableMode {
		return mode.Git()
	}
	return mode
}

// quoteName quotes a name as git does, so that one with a newline in it cannot pass for more of the patch.
func quoteName(name string) string {
	var b strings.Builder
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + rest[:size])
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	if b.String() == name {
		return name
	}
	return `"` + b.String() + `"`
}

// changeTexts are the two sides of a change, in the form in which their lines are compared.
type changeTexts struct {
	old      string
	proposed string
	isBinary bool     // the change cannot be shown as lines
	encoding Encoding // turns such a text back into a file's content
}

// textsOf returns the two sides of a change. It decodes only UTF-16: the other encodings end their lines
// with the same bytes as UTF-8, and a patch needs their bytes as they are.
func textsOf(store shadow.Store, c shadow.Change) (changeTexts, error) {
	old, proposed, err := readBothSides(store, c)
	if err != nil {
		return changeTexts{}, err
	}
	texts := changeTexts{
		old:      string(old),
		proposed: string(proposed),
		isBinary: IsBinary(old) || IsBinary(proposed),
		encoding: UTF8,
	}
	oldEncoding := EncodingOf(old)
	newEncoding := EncodingOf(proposed)
	hasUTF16 := oldEncoding.isUTF16() || newEncoding.isUTF16()
	if texts.isBinary || !hasUTF16 {
		return texts, nil
	}
	if oldEncoding != newEncoding && len(old) > 0 && len(proposed) > 0 {
		texts.isBinary = true // a diff of the decoded texts would hide that every byte changes
		return texts, nil
	}
	texts.old = Decode(old)
	texts.proposed = Decode(proposed)
	texts.encoding = newEncoding
	return texts, nil
}

// readBothSides returns a file's content before and after a change. It is nil where there is no file.
func readBothSides(store shadow.Store, c shadow.Change) (old, proposed []byte, err error) {
	old, err = store.Read(c.Old)
	if err != nil {
		return nil, nil, err
	}
	proposed, err = store.Read(c.New)
	return old, proposed, err
}

// hunks returns the hunks of a unified diff of the two texts. A binary change has none.
func (t changeTexts) hunks() ([]*diff.Hunk, error) {
	if t.isBinary {
		return nil, nil
	}
	unified, err := udiff.ToUnifiedDiff("", "", t.old, Edits(t.old, t.proposed), udiff.DefaultContextLines)
	if err != nil {
		return nil, err
	}
	var hunks []*diff.Hunk
	var linesAdded int32 // by the hunks so far, net
	for _, h := range unified.Hunks {
		hunk := &diff.Hunk{
			OrigStartLine: int32(h.FromLine),
			NewStartLine:  int32(h.FromLine) + linesAdded,
		}
		var body bytes.Buffer
		for _, line := range h.Lines {
			switch line.Kind {
			case udiff.Equal:
				body.WriteByte(' ')
				hunk.OrigLines++
				hunk.NewLines++
			case udiff.Delete:
				body.WriteByte('-')
				hunk.OrigLines++
			case udiff.Insert:
				body.WriteByte('+')
				hunk.NewLines++
			}
			body.WriteString(line.Content)
			if !strings.HasSuffix(line.Content, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
		hunk.Body = body.Bytes()
		// An empty range is numbered by the line before it.
		if hunk.OrigLines == 0 {
			hunk.OrigStartLine--
		}
		if hunk.NewLines == 0 {
			hunk.NewStartLine--
		}
		linesAdded += hunk.NewLines - hunk.OrigLines
		hunks = append(hunks, hunk)
	}
	return hunks, nil
}
