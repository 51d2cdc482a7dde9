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

// progressEvery is how many files are handled between two reports.
const progressEvery = 10_000

// inFolders calls each for files, several at once. It opens a folder once for many of its
// files, since a Root would walk down to each again. With create, it makes the folders.
func (p *Project) inFolders(ctx context.Context, root *os.Root, files []string, create bool, doing string, each func(dir *os.Root, file string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), maxWorkers))
	var done atomic.Int64
	for name, all := range byFolder(files) {
		for some := range slices.Chunk(all, 256) {
			group.Go(bug.Catching(func() error {
				defer takeCore()()
				if ctx.Err() != nil {
					return context.Cause(ctx)
				} else if create {
					_ = root.MkdirAll(name, 0o777) // opening it says what is wrong
				}
				dir, err := root.OpenRoot(name)
				if err != nil {
					if !create && isGone(err) {
						return nil
					}
					return err
				}
				defer dir.Close()
				for _, file := range some {
					if err := each(dir, file); err != nil {
						return err
					} else if n := done.Add(1); n%progressEvery == 0 && p.Progress != nil {
						p.Progress(fmt.Sprintf("%s the project: %d of %d files", doing, n, len(files)))
					}
				}
				return nil
			}))
		}
	}
	return group.Wait()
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
