package repository

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"vouch/shell/shadow"
)

// withheldNotice stands in for the content of a withheld file. It is a comment in most formats, since
// switching branches can put it in the shadow.
const withheldNotice = "# The content of this file is withheld, because its name is that of a secret.\n"

// storeNotices stores a notice under the ID of each withheld blob, because git
// refuses to commit or diff with an object missing. It returns the replace refs
// by which git accepts that the notice has another hash.
//
// A blob that is empty, or that the snapshot has as some other file, is no secret
// and is stored as it is. Otherwise `git stash` would turn that file into the notice.
func (b *builder) storeNotices(ctx context.Context, withheld []string, contents map[string]string) ([]ref, error) {
	// The hashes of the contents that are no secret.
	visible := map[string]bool{
		shadow.Hash(nil):                    true,
		shadow.Hash([]byte(withheldNotice)): true,
	}
	for _, file := range b.base {
		visible[file.Hash] = true
	}
	notice, err := b.storeBlob(ctx, withheldNotice)
	if err != nil {
		return nil, err
	}
	noticePath := loosePath(filepath.Join(b.gitDir, "objects"), notice)
	var replacements []ref
	for _, id := range withheld {
		if content, ok := contents[id]; ok && visible[shadow.Hash([]byte(content))] {
			_, err = b.storeBlob(ctx, content)
		} else {
			err = copyFile(noticePath, loosePath(b.copiedObjectsDir(), id))
			replacements = append(replacements, ref{name: "refs/replace/" + id, object: notice})
		}
		if err != nil {
			return nil, err
		}
	}
	return replacements, nil
}

func (b *builder) storeBlob(ctx context.Context, content string) (id string, err error) {
	out, err := b.git.run(ctx, content, "hash-object", "-w", "--stdin")
	return strings.TrimSpace(out), err
}

// readBlobs returns the contents of those blobs that the repository has, by ID.
func (b *builder) readBlobs(ctx context.Context, ids []string) (map[string]string, error) {
	out, err := b.git.run(ctx, joinItems(ids, "\n"), "cat-file", "--batch=%(objectname) %(objectsize)")
	contents := map[string]string{}
	// Each object is a line "ID SIZE", its content and a newline, or else just a line "ID missing".
	for out != "" {
		var header string
		header, out, _ = strings.Cut(out, "\n")
		id, sizeText, _ := strings.Cut(header, " ")
		if sizeText == "missing" {
			continue
		}
		size, err := strconv.Atoi(sizeText)
		if err != nil || size >= len(out) {
			return nil, fmt.Errorf("cannot read the object %q", header)
		}
		contents[id] = out[:size]
		out = out[size+len("\n"):]
	}
	return contents, err
}

// loosePath returns where git keeps an object that is not in a pack.
func loosePath(objects, id string) string {
	return filepath.Join(objects, id[:2], id[2:])
}
