package match

// This file compares what the sides have left in an input's folder. JSON and CSV are compared by value.

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A leftFile is what has become of one path on one side.
type leftFile struct {
	text              string
	mode              fs.FileMode
	exists, isChanged bool
}

func leftBy(o protocol.Observation, name string, before map[string]string) leftFile {
	for _, effect := range o.Effects {
		if effect.Name == name {
			return leftFile{string(effect.Data), effect.Mode, effect.Kind == protocol.File, true}
		}
	}
	text, exists := before[name]
	return leftFile{text: text, exists: exists}
}

// changedPaths returns those that an observation's side has made, changed or removed.
func changedPaths(o protocol.Observation) []string {
	var names []string
	for _, effect := range o.Effects {
		if effect.Kind == protocol.File || effect.Kind == protocol.Removed {
			names = append(names, effect.Name)
		}
	}
	return names
}

// compareFiles returns how the sides have left a folder that began with some files, or nil if that is the same.
func compareFiles(before map[string]string, original, other protocol.Observation) *Difference {
	hasFailed := slices.ContainsFunc(original.Outcomes, Failed)
	var minor *Difference
	for _, name := range slices.Concat(changedPaths(original), changedPaths(other)) {
		ours := leftBy(original, name, before)
		theirs := leftBy(other, name, before)
		// How much is written on the way to an error depends on buffers. What must not happen is a loss.
		if hasFailed && (ours.isChanged || !ours.exists) {
			continue
		}
		d := compareFile(name, ours, theirs)
		if d != nil && !d.IsMinor {
			return d
		}
		minor = cmp.Or(minor, d)
	}
	return minor
}

func compareFile(name string, ours, theirs leftFile) *Difference {
	const forOthers, executable = 0o077, 0o111
	var d *Difference
	switch {
	case !ours.exists && !theirs.exists:
	case ours.exists != theirs.exists || ours.mode.Type() != theirs.mode.Type():
		d = newDifference(0, describeFile(name, ours), describeFile(name, theirs))
		d.IsMinor = strings.HasSuffix(name, "/")
	case ours.text != theirs.text:
		d = compareContents(name, ours.text, theirs.text)
	}
	isLessPrivate := ours.isChanged && ours.mode&forOthers == 0 && (theirs.mode&forOthers != 0 || !theirs.isChanged)
	if d == nil && ours.exists && (isLessPrivate || ours.mode&executable != theirs.mode&executable) {
		d = newDifference(0, describeMode(name, ours), describeMode(name, theirs))
		d.IsMinor = true
	}
	return d
}

func describeFile(name string, f leftFile) behaviour {
	text := protocol.TextOrBytes(f.text)
	switch {
	case !f.exists:
		return behaviour{fileValue(name, value.Value{Kind: value.Null}), "leaves no " + showName(name)}
	case strings.HasSuffix(name, "/"):
		return behaviour{fileValue(name, text), "leaves the empty folder " + showName(name)}
	case f.mode.Type() == fs.ModeSymlink:
		return behaviour{fileValue(name, text), "leaves " + showName(name) + " as a link to " + Show(text)}
	}
	return behaviour{fileValue(name, text), "leaves " + showName(name) + " as " + Show(text)}
}

func describeMode(name string, f leftFile) behaviour {
	if !f.isChanged {
		return behaviour{fileValue(name, value.Value{Kind: value.Null}), "leaves its permissions alone"}
	}
	mode := fmt.Sprintf("%#o", f.mode.Perm())
	return behaviour{fileValue(name, value.OfString(mode)), "gives " + showName(name) + " the permissions " + mode}
}

func showName(name string) string {
	return Show(value.OfString(name))
}

func fileValue(name string, content value.Value) value.Value {
	return value.OfField("files", value.OfField(name, content))
}

// compareContents says in which field, row or line two texts part. It returns nil if they have the same value.
func compareContents(name, ours, theirs string) *Difference {
	a, b := parseContents(name, ours, theirs)
	where, x, y := FirstDifference(a.value, b.value, nil)
	if where == nil {
		return nil
	}
	describe := func(text string, part value.Value) behaviour {
		return behaviour{fileValue(name, protocol.TextOrBytes(text)), DescribePart(part)}
	}
	d := newDifference(0, describe(ours, x), describe(theirs, y))
	d.Text = "in " + showName(name) + ", at " + a.describe(where) + ", " + d.Text
	return d
}

// contents are those of a file, with a way to say where in them a path of keys and indexes leads.
type contents struct {
	value    value.Value
	describe func(where []value.Value) string
}

// parseContents reads two texts in the first format that suits both.
func parseContents(name, ours, theirs string) (a, b contents) {
	for _, parse := range []func(name, text string) (contents, bool){parseJSON, parseJSONLines, parseCSV} {
		a, isOurs := parse(name, ours)
		b, isTheirs := parse(name, theirs)
		if isOurs && isTheirs {
			return a, b
		}
	}
	return parseLines(ours), parseLines(theirs)
}

func parseJSON(_, text string) (contents, bool) {
	if !json.Valid([]byte(text)) {
		return contents{}, false
	}
	v, err := value.Parse([]byte(text))
	return contents{v, DescribePath}, err == nil && v.Is(value.Map, value.List)
}

func parseJSONLines(name, text string) (contents, bool) {
	documents := value.OfList()
	for line := range strings.Lines(text) {
		document, ok := parseJSON(name, line)
		if !ok {
			return contents{}, false
		}
		documents.Items = append(documents.Items, document.value)
	}
	describe := func(where []value.Value) string { return describeLine(where) + ", " + DescribePath(where[1:]) }
	return contents{documents, describe}, strings.HasSuffix(text, "\n")
}

func parseCSV(name, text string) (contents, bool) {
	if !strings.EqualFold(path.Ext(name), ".csv") || !strings.HasSuffix(text, "\n") {
		return contents{}, false
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	rows := value.OfList()
	for _, record := range records {
		row := value.OfList()
		for _, field := range record {
			row.Items = append(row.Items, protocol.TextOrBytes(field))
		}
		rows.Items = append(rows.Items, row)
	}
	describe := func(where []value.Value) string {
		row := int(where[0].Number())
		if len(where) == 1 {
			return fmt.Sprint("row ", row+1)
		}
		if column := int(where[1].Number()); row > 0 && column < len(records[0]) {
			return fmt.Sprintf("row %d, column %s", row+1, showName(records[0][column]))
		}
		return fmt.Sprintf("row %d, column %d", row+1, int(where[1].Number())+1)
	}
	// The reader passes over blank lines, which other readers do not.
	hasBlankLine := strings.Contains("\n"+strings.ReplaceAll(text, "\r", ""), "\n\n")
	return contents{rows, describe}, err == nil && !hasBlankLine
}

func parseLines(text string) contents {
	lines := value.OfList()
	for line := range strings.Lines(text) {
		lines.Items = append(lines.Items, protocol.TextOrBytes(line))
	}
	return contents{lines, describeLine}
}

func describeLine(where []value.Value) string {
	return fmt.Sprint("line ", int(where[0].Number())+1)
}

// compareSleep returns how the sides differ in the time that they have slept, or nil. A side
// that has not slept may have waited in a way that its driver does not see.
func compareSleep(original, other protocol.Signal) *Difference {
	const tolerance = 0.01 // and a millisecond, for sides that round each wait
	if max(original.Slept-other.Slept, other.Slept-original.Slept) <= 1+tolerance*original.Slept {
		return nil
	}
	describe := func(milliseconds float64) behaviour {
		slept := value.OfField("slept", value.OfFloat(milliseconds))
		return behaviour{slept, fmt.Sprintf("sleeps for %g ms", milliseconds)}
	}
	d := newDifference(0, describe(original.Slept), describe(other.Slept))
	d.IsMinor = original.Slept == 0 || other.Slept == 0
	return d
}
