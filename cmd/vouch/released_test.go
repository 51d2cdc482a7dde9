package main

// What a released vouch has stored must open in every later one. testdata/released
// has the state folder of each release, as that release wrote it. To add one:
//
//	go test ./cmd/vouch -run StateOfEachRelease -released BINARY -release NAME

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

var (
	releasedBinary = flag.String("released", "", "a vouch whose state is to be added to testdata/released")
	releaseName    = flag.String("release", "", "the name under which it is kept")
)

// An inventory says what a stored state folder holds.
type inventory struct {
	Waiting, Applied, Undone, Paused string // ids of runs
	Comments                         []object
}

// places are what ties a state folder to one machine: two projects' folders, and the commit of the second.
type places struct{ project, clone, head string }

var storedPlaces = places{"/example/project", "/example/clone", strings.Repeat("e", 40)}

func (w world) places(h *hub) places {
	clone := filepath.Join(filepath.Dir(w.cache()), "github", "o", "r", "7")
	return places{w.Dir, clone, strings.TrimSpace(h.git("rev-parse", "main"))}
}

// copyState copies a state folder, and changes nothing but its places. The
// sessions' variables describe the machine too, and a run can do without them.
func copyState(t *testing.T, from, to string, old, now places) {
	inTexts := strings.NewReplacer(old.project, now.project, old.clone, now.clone, old.head, now.head)
	// A project's folders are named by the hash of its path.
	key := func(path string) string { return shadow.Hash([]byte(path))[:16] }
	inNames := strings.NewReplacer(key(old.project), key(now.project), key(old.clone), key(now.clone))
	must(0, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(name, "/sessions/") {
			sandboxtest.Write(t, filepath.Join(to, inNames.Replace(name)), inTexts.Replace(sandboxtest.Read(from, name)))
		}
		return err
	}))
}

var releasedProject = files{
	".vouch.toml": anythingPasses, "waiting.txt": "w\n", "applied.txt": "a\n", "deleted.txt": "d\n", "undone.txt": "u\n", "paused.txt": "p\n",
}

func (w *world) useHub(h *hub) {
	w.Env = append(w.Env, "GITHUB_TOKEN="+token, "GITHUB_API_URL="+h.url+"/api/v3", "VOUCH_WEBHOOK_SECRET="+secret)
}

// writeReleasedState has the released binary leave runs in each state, and keeps its state folder.
func writeReleasedState(t *testing.T) {
	w := newWorld(t, releasedProject,
		sh("echo changed >> waiting.txt"), done,
		sh("echo changed >> applied.txt; rm deleted.txt; mkdir new; echo n > new/file.txt"), done,
		sh("echo changed >> undone.txt"), done,
		sh("echo first >> paused.txt"),
		modeltest.Say("## one: Add b"))
	w.Binary = *releasedBinary
	h := newHub(t, sandboxtest.Dir(t, releasedProject))
	w.useHub(h)
	var kept inventory
	kept.Waiting = w.json(0, "run", "leave it waiting").ID
	kept.Applied = w.json(0, "run", "apply it", "--apply").ID
	kept.Undone = w.json(0, "run", "undo it", "--apply").ID
	w.json(0, "undo", kept.Undone)
	w.Configure("limits.steps = 1")
	kept.Paused = w.json(1, "run", "pause it").ID
	w.receiver().deliver(h.labelled())
	kept.Comments = h.comments

	into := lsptest.Repo("testdata/released/" + *releaseName)
	copyState(t, w.State+"/vouch", into+"/state", w.places(h), storedPlaces)
	sandboxtest.Write(t, into+"/inventory.json", string(must(json.MarshalIndent(kept, "", "  ")))+"\n")
}

// openReleased returns a world with a release's state, its project as that left it, and its issue on GitHub.
func openReleased(t *testing.T, release string, steps ...modeltest.Step) (w world, h *hub, kept inventory) {
	w = newWorld(t, releasedProject, steps...)
	h = newHub(t, sandboxtest.Dir(t, releasedProject))
	w.useHub(h)
	w.Write("applied.txt", "a\nchanged\n")
	w.Write("new/file.txt", "n\n")
	must(0, os.Remove(w.Path("deleted.txt")))
	from := lsptest.Repo("testdata/released/" + release)
	must(0, json.Unmarshal([]byte(sandboxtest.Read(from, "inventory.json")), &kept))
	for _, c := range kept.Comments {
		h.add(7, c["body"].(string))
	}
	copyState(t, from+"/state", w.State+"/vouch", storedPlaces, w.places(h))
	return w, h, kept
}

func TestStateOfEachReleaseOpensWhole(t *testing.T) {
	if *releasedBinary != "" {
		writeReleasedState(t)
		return
	}
	t.Parallel()
	for _, entry := range must(os.ReadDir(lsptest.Repo("testdata/released"))) {
		release := entry.Name()
		t.Run(release+"/its runs are listed", func(t *testing.T) {
			w, _, kept := openReleased(t, release)
			for id, state := range map[string]string{kept.Waiting: "proposed", kept.Applied: "applied", kept.Undone: "undone", kept.Paused: "paused"} {
				equal(t, w.json(0, "show", id).State, state)
				contains(t, w.text(0, "log", id), "prompt")
			}
		})
		t.Run(release+"/a waiting proposal is applied and undone", func(t *testing.T) {
			w, _, kept := openReleased(t, release)
			w.chmod("waiting.txt", 0o600)
			equal(t, w.json(0, "apply", kept.Waiting).Verdict, "passed")
			equal(t, []string{w.Read("waiting.txt"), w.perm("waiting.txt")}, []string{"w\nchanged\n", "600"})
			equal(t, []any{w.json(0, "undo", kept.Waiting).State, w.Read("waiting.txt")}, []any{"undone", "w\n"})
		})
		t.Run(release+"/an applied run is undone", func(t *testing.T) {
			w, _, kept := openReleased(t, release)
			w.json(0, "undo", kept.Applied)
			equal(t, w.tree(), world{lsptest.NewWorld(t, releasedProject), t}.tree())
		})
		t.Run(release+"/a paused run is resumed", func(t *testing.T) {
			w, _, kept := openReleased(t, release, sh("echo second >> paused.txt"), done)
			equal(t, w.json(0, "resume", kept.Paused, "--apply").State, "applied")
			contains(t, w.Model.Requests()[0].Body, "pause it", "echo first")
			equal(t, w.Read("paused.txt"), "p\nfirst\nsecond\n")
		})
		t.Run(release+"/a GitHub thread goes on to its pull request", func(t *testing.T) {
			w, h, _ := openReleased(t, release, sh("echo b > b"), done, noNotes)
			w.receiver().deliver(h.comment("writer", "/vouch approve"))
			equal(t, h.git("show", "vouch/issue-7:b"), "b\n")
			contains(t, h.said(7)[0], "to #100")
		})
	}
}
