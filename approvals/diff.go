package approvals

import (
	"bytes"
	"cmp"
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
		t, err := textsOf(store, c)
		if err != nil {
			return "", err
		}
		file := header(c)
		if t.isBinary {
			file.Extended = append(file.Extended, "Binary files "+file.OrigName+" and "+file.NewName+" differ")
		} else if file.Hunks, err = t.hunks(); err != nil {
			return "", err
		}
		files = append(files, file)
	}
	patch, err := diff.PrintMultiFileDiff(files)
	return string(patch), err
}

func header(c shadow.Change) *diff.FileDiff {
	a, b := quoteName("a/"+c.Path), quoteName("b/"+c.Path)
	file := &diff.FileDiff{OrigName: a, NewName: b, Extended: []string{"diff --git " + a + " " + b}}
	switch {
	case !c.Old.Exists():
		file.OrigName, file.Extended = "/dev/null", append(file.Extended, "new file mode "+string(shownMode(c.New.Mode)))
	case !c.New.Exists():
		file.NewName, file.Extended = "/dev/null", append(file.Extended, "deleted file mode "+string(shownMode(c.Old.Mode)))
	case c.Old.Mode != c.New.Mode:
		file.Extended = append(file.Extended, "old mode "+string(c.Old.Mode), "new mode "+string(c.New.Mode))
	}
	return file
}

// shownMode returns git's mode for a file that has the usual permissions, and any other in full.
func shownMode(mode shadow.Mode) shadow.Mode {
	if mode == shadow.NewFileMode() || mode == shadow.ModeOf(shadow.NewFolderPerm()) {
		return mode.Git()
	}
	return mode
}

// quoteName spells a name as git does, so that one with a newline in it cannot pass for more of the patch.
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

// texts are the two sides of a change, in the form in which their lines are compared.
type texts struct {
	old, proposed string
	isBinary      bool
	encoding      Encoding // which turns such a text into a file's content again
}

// textsOf decodes only UTF-16. Other encodings have their lines where UTF-8 has, and a patch needs their bytes.
func textsOf(store shadow.Store, c shadow.Change) (texts, error) {
	old, proposed, err := contents(store, c)
	t := texts{string(old), string(proposed), IsBinary(old) || IsBinary(proposed), UTF8}
	from, to := EncodingOf(old), EncodingOf(proposed)
	switch {
	case t.isBinary, !from.isUTF16() && !to.isUTF16():
	case from != to && len(old) > 0 && len(proposed) > 0:
		t.isBinary = true // the same text could hide a change of every byte
	default:
		t.old, t.proposed, t.encoding = Decode(old), Decode(proposed), to
	}
	return t, err
}

func (t texts) hunks() ([]*diff.Hunk, error) {
	if t.isBinary {
		return nil, nil
	}
	old, proposed := t.old, t.proposed
	unified, err := udiff.ToUnifiedDiff("", "", old, Edits(old, proposed), udiff.DefaultContextLines)
	if err != nil {
		return nil, err
	}
	var result []*diff.Hunk
	shift := int32(0)
	for _, h := range unified.Hunks {
		hunk := &diff.Hunk{OrigStartLine: int32(h.FromLine), NewStartLine: int32(h.FromLine) + shift}
		var body bytes.Buffer
		for _, line := range h.Lines {
			body.WriteString(map[udiff.OpKind]string{udiff.Equal: " ", udiff.Delete: "-", udiff.Insert: "+"}[line.Kind] + line.Content)
			if !strings.HasSuffix(line.Content, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
			if line.Kind != udiff.Insert {
				hunk.OrigLines++
			}
			if line.Kind != udiff.Delete {
				hunk.NewLines++
			}
		}
		// An empty range is numbered by the line before it.
		if hunk.OrigLines == 0 {
			hunk.OrigStartLine--
		}
		if hunk.NewLines == 0 {
			hunk.NewStartLine--
		}
		hunk.Body, shift = body.Bytes(), shift+hunk.NewLines-hunk.OrigLines
		result = append(result, hunk)
	}
	return result, nil
}

// Shown is a change as a side-by-side view has it.
type Shown struct {
	Old, New string
	Note     string   // what the texts do not show
	Hunks    [][2]int // the first and last line of New that each one changes, from 1
}

// Show returns a change's texts, and its hunks as Diff numbers them.
func Show(store shadow.Store, c shadow.Change) (s Shown, err error) {
	t, err := textsOf(store, c)
	if err != nil {
		return s, err
	}
	s.Note = strings.Join(header(c).Extended[1:], ", ")
	if t.isBinary {
		s.Note = strings.TrimSpace("binary " + s.Note)
		return s, nil
	}
	s.Old = PlainText([]byte(t.old))
	s.New = PlainText([]byte(t.proposed))
	if !c.Old.Exists() || !c.New.Exists() {
		s.Note = strings.TrimSuffix(s.Note, " mode "+string(shadow.Regular))
	}
	if s.Old == s.New && s.Note == "" {
		s.Note = "line endings or encoding only"
	}
	all, err := t.hunks()
	for _, h := range all {
		line, span := int(h.NewStartLine), [2]int{}
		for text := range bytes.Lines(h.Body) {
			if text[0] == '+' || text[0] == '-' {
				span = [2]int{cmp.Or(span[0], max(line, 1)), max(line, 1)}
			}
			if text[0] == '+' || text[0] == ' ' {
				line++
			}
		}
		s.Hunks = append(s.Hunks, span)
	}
	return s, err
}
