package approvals

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sourcegraph/go-diff/diff"

	"vouch/shell/shadow"
)

// Diff returns the changes as a patch that `git apply` takes.
func Diff(store shadow.Store, changes []shadow.Change) (string, error) {
	var files []*diff.FileDiff
	for _, c := range changes {
		old, proposed, err := contents(store, c)
		if err != nil {
			return "", err
		}
		file := header(c)
		if IsBinary(old) || IsBinary(proposed) {
			file.Extended = append(file.Extended, "Binary files "+file.OrigName+" and "+file.NewName+" differ")
		} else if file.Hunks, err = hunks(string(old), string(proposed)); err != nil {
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
		file.OrigName, file.Extended = "/dev/null", append(file.Extended, "new file mode "+string(c.New.Mode))
	case !c.New.Exists():
		file.NewName, file.Extended = "/dev/null", append(file.Extended, "deleted file mode "+string(c.Old.Mode))
	case c.Old.Mode != c.New.Mode:
		file.Extended = append(file.Extended, "old mode "+string(c.Old.Mode), "new mode "+string(c.New.Mode))
	}
	return file
}

// quoteName keeps a name with a newline in it from passing for more of the patch.
func quoteName(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

func hunks(old, proposed string) ([]*diff.Hunk, error) {
	unified, err := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, proposed), udiff.DefaultContextLines)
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

// An Edit replaces the bytes from Start to End, which are whole lines.
type Edit = udiff.Edit

// Edits returns the least edits, in order, that turn one text into another.
func Edits(from, to string) []Edit { return udiff.Lines(from, to) }

// Shown is a change as a side-by-side view has it.
type Shown struct {
	Old, New string
	Note     string   // what the texts do not show
	Hunks    [][2]int // the first and last line of New that each one changes, from 1
}

// Show returns a change's texts, and its hunks as Diff numbers them.
func Show(store shadow.Store, c shadow.Change) (s Shown, err error) {
	old, proposed, err := contents(store, c)
	if s.Note = strings.Join(header(c).Extended[1:], ", "); IsBinary(old) || IsBinary(proposed) {
		s.Note = strings.TrimSpace("binary " + s.Note)
		return s, err
	} else if err != nil {
		return s, err
	}
	s.Old, s.New, s.Note = Plain(string(old)), Plain(string(proposed)), strings.TrimSuffix(s.Note, " mode "+string(shadow.Regular))
	if s.Old == s.New && s.Note == "" {
		s.Note = "line endings only"
	}
	all, err := hunks(string(old), string(proposed))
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
