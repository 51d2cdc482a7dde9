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
	// The ids of a run in each state.
	Waiting string
	Applied string
	Undone  string
	Paused  string

	Comments []object // on the GitHub issue
}

// locations are what ties a state folder to one machine: two projects' folders, and the commit of the second.
type locations struct{ project, clone, head string }

var storedLocations = locations{"/example/project", "/example/clone", strings.Repeat("e", 40)}

func (w world) locations(gh *fakeGitHub) locations {
	clone := filepath.Join(filepath.Dir(w.cacheDir()), "github", "o", "r", "7")
	return locations{w.Dir, clone, strings.TrimSpace(gh.git("rev-parse", "main"))}
}

// copyState copies a state folder, and changes nothing but its locations. The
// sessions' variables describe the machine too, and a run can do without them.
func copyState(t *testing.T, from, to string, old, now locations) {
	inTexts := strings.NewReplacer(old.project, now.project, old.clone, now.clone, old.head, now.head)
	// A project's folders are named by the hash of its path.
	key := func(path string) string { return shadow.Hash([]byte(path))[:16] }
	inNames := strings.NewReplacer(key(old.project), key(now.project), key(old.clone), key(now.clone))
	mustSucceed(fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(name, "/sessions/") {
			content := inTexts.Replace(sandboxtest.Read(from, name))
			sandboxtest.Write(t, filepath.Join(to, inNames.Replace(name)), content)
		}
		return err
	}))
}

var releasedProject = files{
	".vouch.toml": passingCheck,
	"waiting.txt": "w\n",
	"applied.txt": "a\n",
	"deleted.txt": "d\n",
	"undone.txt":  "u\n",
	"paused.txt":  "p\n",
}

// writeReleasedState has the released binary leave runs in each state, and keeps its state folder.
func writeReleasedState(t *testing.T) {
	w := newWorld(t, releasedProject,
		sh("echo changed >> waiting.txt"),
		done,
		sh("echo changed >> applied.txt; rm deleted.txt; mkdir new; echo n > new/file.txt"),
		done,
		sh("echo changed >> undone.txt"),
		done,
		sh("echo first >> paused.txt"),
		modeltest.Say("## one: Add b"),
	)
	w.Binary = *releasedBinary
	gh := newFakeGitHub(t, sandboxtest.Dir(t, releasedProject))
	w.useGitHub(gh)
	var kept inventory
	kept.Waiting = w.vouchJSON(wantOK, "run", "leave it waiting").ID
	kept.Applied = w.vouchJSON(wantOK, "run", "apply it", "--apply").ID
	kept.Undone = w.vouchJSON(wantOK, "run", "undo it", "--apply").ID
	w.vouchJSON(wantOK, "undo", kept.Undone)
	w.Configure("limits.steps = 1")
	kept.Paused = w.vouchJSON(wantFailed, "run", "pause it").ID
	w.startWebhookServer().deliver(gh.labelEvent())
	kept.Comments = gh.comments

	into := lsptest.Repo("testdata/released/" + *releaseName)
	copyState(t, w.State+"/vouch", into+"/state", w.locations(gh), storedLocations)
	sandboxtest.Write(t, into+"/inventory.json", string(must(json.MarshalIndent(kept, "", "  ")))+"\n")
}

// openReleased returns a world with a release's state, its project as that left it, and its issue on GitHub.
func openReleased(t *testing.T, release string, steps ...modeltest.Step) (w world, gh *fakeGitHub, kept inventory) {
	w = newWorld(t, releasedProject, steps...)
	gh = newFakeGitHub(t, sandboxtest.Dir(t, releasedProject))
	w.useGitHub(gh)
	w.Write("applied.txt", "a\nchanged\n")
	w.Write("new/file.txt", "n\n")
	mustSucceed(os.Remove(w.Path("deleted.txt")))
	from := lsptest.Repo("testdata/released/" + release)
	mustSucceed(json.Unmarshal([]byte(sandboxtest.Read(from, "inventory.json")), &kept))
	for _, c := range kept.Comments {
		gh.addComment(issueNumber, c["body"].(string))
	}
	copyState(t, from+"/state", w.State+"/vouch", storedLocations, w.locations(gh))
	return w, gh, kept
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
			for id, state := range map[string]string{
				kept.Waiting: "proposed",
				kept.Applied: "applied",
				kept.Undone:  "undone",
				kept.Paused:  "paused",
			} {
				equal(t, w.vouchJSON(wantOK, "show", id).State, state)
				contains(t, w.vouch(wantOK, "log", id), "prompt")
			}
		})
		t.Run(release+"/a waiting proposal is applied and undone", func(t *testing.T) {
			w, _, kept := openReleased(t, release)
			w.chmod("waiting.txt", 0o600)
			equal(t, w.vouchJSON(wantOK, "apply", kept.Waiting).Verdict, "passed")
			equal(t, w.Read("waiting.txt"), "w\nchanged\n")
			equal(t, w.perm("waiting.txt"), "600")
			equal(t, w.vouchJSON(wantOK, "undo", kept.Waiting).State, "undone")
			equal(t, w.Read("waiting.txt"), "w\n")
		})
		t.Run(release+"/an applied run is undone", func(t *testing.T) {
			w, _, kept := openReleased(t, release)
			w.vouchJSON(wantOK, "undo", kept.Applied)
			equal(t, w.tree(), newExtraWorld(t, releasedProject).tree())
		})
		t.Run(release+"/a paused run is resumed", func(t *testing.T) {
			w, _, kept := openReleased(t, release, sh("echo second >> paused.txt"), done)
			equal(t, w.vouchJSON(wantOK, "resume", kept.Paused, "--apply").State, "applied")
			contains(t, w.Model.Requests()[0].Body, "pause it", "echo first")
			equal(t, w.Read("paused.txt"), "p\nfirst\nsecond\n")
		})
		t.Run(release+"/a GitHub thread goes on to its pull request", func(t *testing.T) {
			w, gh, _ := openReleased(t, release, sh("echo b > b"), done, noNotes)
			w.startWebhookServer().deliver(gh.commentEvent("writer", "/vouch approve"))
			equal(t, gh.git("show", "vouch/issue-7:b"), "b\n")
			contains(t, gh.statusComment(), "to #100")
		})
	}
}
