package driver

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkInput times the driver's own work for one input, from the request to the write to a pipe.
func BenchmarkInput(b *testing.B) {
	const (
		batchSize = 250
		oneInput  = `{"calls":[{"id":0,"names":["text","n"],"args":[["string","Hello, World of 2024!"],["int","16"]]}]}`
	)
	inputs := strings.Repeat(oneInput+",", batchSize-1) + oneInput
	line := `{"limits":{"steps":1000,"output":1000,"depth":60},"inputs":[` + inputs + "]}\n"
	cut := func(text string, n int) string {
		for site := 0; site < 15; site += 3 {
			If(site, CompareIntegers(site+2, -1, Less, n, len(text)))
		}
		return text[:n]
	}
	callables = []*callable{newCallable(Callable{Func: cut}, &Package{})}
	r := newTestRunner(b)
	for b.Loop() {
		fromHost = bufio.NewReader(strings.NewReader(line))
		if err := r.answerRequest(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchSize), "ns/input")
}

// newTestRunner returns a runner whose messages go down a pipe, and are dropped.
func newTestRunner(b *testing.B) *runner {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	reader, writer, err := os.Pipe()
	check(err)
	b.Cleanup(func() { _ = writer.Close() })
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	messages = writer
	reportsEarly = false
	printed, err := os.Create(filepath.Join(b.TempDir(), "stdout"))
	check(err)
	r, err := newRunner(printed)
	check(err)
	return r
}
