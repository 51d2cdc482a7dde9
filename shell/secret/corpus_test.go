package secret

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCorpus masks every text file under the folder in VOUCH_SECRET_CORPUS, each
// with a new Masker. With -v it lists what was masked, for a person to judge:
//
//	VOUCH_SECRET_CORPUS=$(go env GOROOT)/src go test ./shell/secret -run NONE -bench Corpus -v
func BenchmarkCorpus(b *testing.B) {
	root := os.Getenv("VOUCH_SECRET_CORPUS")
	if root == "" {
		b.Skip("VOUCH_SECRET_CORPUS names no folder")
	}
	names, texts := readTextFiles(b, root)
	var size, hits, filesWithHits, filesWithMarks int
	for i, text := range texts {
		spans := NewMasker(nil).find(text)
		size += len(text)
		hits += len(spans)
		filesWithHits += min(1, len(spans))
		if IsShortened(text) {
			filesWithMarks++
		}
		if testing.Verbose() {
			printHits(names[i], text, spans)
		}
	}

	b.SetBytes(int64(size))
	for b.Loop() {
		for _, text := range texts {
			NewMasker(nil).Mask(text)
		}
	}
	b.ReportMetric(float64(len(texts)), "files")
	b.ReportMetric(float64(size)/1e6, "MB")
	b.ReportMetric(float64(hits), "hits")
	b.ReportMetric(float64(filesWithHits), "files-with-hits")
	b.ReportMetric(float64(filesWithMarks), "files-with-marks")
}

func readTextFiles(b *testing.B, root string) (names, texts []string) {
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		content, err := os.ReadFile(name)
		if err == nil && bytes.IndexByte(content, 0) < 0 {
			names = append(names, strings.TrimPrefix(name, root))
			texts = append(texts, string(content))
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return names, texts
}

func printHits(name, text string, spans []span) {
	const contextLength = 40
	for _, s := range spans {
		line := 1 + strings.Count(text[:s.start], "\n")
		before := text[max(0, s.start-contextLength):s.start]
		fmt.Printf("%s:%d\t%q\t%.80q\n", name, line, before, s.in(text))
	}
}
