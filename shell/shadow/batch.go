package shadow

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"vouch/shell/bug"
)

const (
	batchSize     = 256    // the most files that one goroutine handles at a go
	progressEvery = 10_000 // how many files are handled between two reports
)

// A fileOperation is what forEachFile is used for. Its value appears in progress reports.
type fileOperation string

const (
	reading fileOperation = "reading" // a folder that has gone, or may not be read, is skipped
	copying fileOperation = "copying" // a folder that is missing is made
)

// A fileHandler handles one file, given its open folder and its path from the root.
type fileHandler func(dir *os.Root, file string) error

// forEachFile calls handle for each of the files, in several goroutines. It opens a folder once for a
// batch of its files, since an os.Root would walk down to each of them again.
func (p *Project) forEachFile(
	ctx context.Context, root *os.Root, files []string, operation fileOperation, handle fileHandler,
) error {
	var handled atomic.Int64
	handleAndReport := func(dir *os.Root, file string) error {
		if err := handle(dir, file); err != nil {
			return err
		}
		if n := handled.Add(1); n%progressEvery == 0 && p.Progress != nil {
			p.Progress(fmt.Sprintf("%s the project: %d of %d files", operation, n, len(files)))
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), maxWorkers))
	for folder, inFolder := range byFolder(files) {
		for batch := range slices.Chunk(inFolder, batchSize) {
			group.Go(bug.Catching(func() error {
				return handleBatch(ctx, root, folder, batch, operation, handleAndReport)
			}))
		}
	}
	return group.Wait()
}

// handleBatch calls handle for files, which are all in one folder.
func handleBatch(
	ctx context.Context, root *os.Root, folder string, files []string, operation fileOperation, handle fileHandler,
) error {
	release := takeCore()
	defer release()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if operation == copying {
		_ = root.MkdirAll(folder, 0o777) // opening it says what is wrong
	}
	dir, err := root.OpenRoot(folder)
	if operation == reading && isGoneOrDenied(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, file := range files {
		if err := handle(dir, file); err != nil {
			return err
		}
	}
	return nil
}

// byFolder groups a snapshot's paths by their folders.
func byFolder(files []string) map[string][]string {
	groups := map[string][]string{}
	for _, file := range files {
		// The paths are clean, so path.Dir would only take longer.
		dir := "."
		if slash := strings.LastIndexByte(file, '/'); slash >= 0 {
			dir = file[:slash]
		}
		groups[dir] = append(groups[dir], file)
	}
	return groups
}
