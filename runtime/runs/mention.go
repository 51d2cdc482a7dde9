package runs

// This file handles the files that the user names as @path in an instruction or a reply.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"vouch/shell/shadow"
)

const maxMentions = 8

var mention = regexp.MustCompile(`(?:^|[\s(])@([\pL\pN_./+-]*[\pL\pN_])`)

// Mentions returns the files of the project that text names as @path. Each is
// relative to the project, or else to the folder of the file that the run is about.
func (r *Run) Mentions(text string) (files []string) {
	for _, m := range mention.FindAllStringSubmatch(text, maxMentions) {
		candidates := []string{r.Project.Abs(m[1]), filepath.Join(filepath.Dir(r.Request.Path), m[1])}
		if filepath.IsAbs(m[1]) {
			candidates = []string{m[1]}
		}
		for _, candidate := range candidates {
			path := shadow.Resolve(candidate)
			file, inside := r.Project.Rel(path)
			if inside && r.isFile(path) {
				files = append(files, file)
				break
			}
		}
	}
	return files
}

// isFile reports whether the user has a file at path, if only as a buffer.
func (r *Run) isFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return r.engine.buffers()[path] != nil
	}
	return !info.IsDir()
}

// warnOfMentions tells the user of each file that they have just named and that the model cannot see.
func (r *Run) warnOfMentions(ctx context.Context) {
	if len(r.typed) == 0 {
		return
	}
	for _, file := range r.Mentions(r.typed[0]) {
		if !r.Base[file].Exists() {
			r.Warn(fmt.Sprintf("@%s is not sent to the model: %s", file, r.Project.WhyLeftOut(ctx, file)))
		}
	}
}
