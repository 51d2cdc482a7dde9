package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"vouch/runtime/config"
	"vouch/shell/shadow"
)

// threadFormat is the version of a thread's file.
const threadFormat = 1

// A threadState is all that is saved about one issue or pull request. Its JSON is a stored format.
type threadState struct {
	Format int
	Branch string // where the work is pushed
	Base   string // the branch that Branch is to be merged into
	Title  string
	Head   string // the commit that the run began from
	Run    string // the id of the latest run
	// Outcome is the final status of the run, once its work has been pushed or cannot be.
	Outcome string
	// Asked is the question that waits for an answer, if any.
	Asked question
	// Granted has the keys of the approved questions that were the thread's own, and not the run's.
	Granted []string
	// IssuesFiled counts the follow-up issues of the run that have been filed or declined.
	IssuesFiled int `json:"Filed"`
	// Handled has the ids of the triggers that have been acted on.
	Handled []string `json:"Taken"`
	// Comments are those that vouch has posted, by key.
	Comments map[string]*comment
}

// A question is a request for approval that has been posted as a comment.
type question struct {
	Key      string // of its comment
	Approval string // the id of the run's approval, or "" for a question of the thread's own, such as whether to push
}

// A thread is an issue or pull request while one of its triggers is being handled.
type thread struct {
	// mu guards changes to threadState, because the status comment is updated by a goroutine of its own.
	mu sync.Mutex
	threadState

	manager *Manager
	repo    repository
	number  int
	clone   clone
}

// threadFile returns the path of a thread's saved state.
func threadFile(repo repository, number int) string {
	return filepath.Join(config.StateDir(), "github", repo.Owner, repo.Name, strconv.Itoa(number)+".json")
}

// readThreadState reads a thread's file. If there is none, it returns the state of a new thread.
func readThreadState(path string) (threadState, error) {
	state := threadState{Format: threadFormat, Comments: map[string]*comment{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	if err != nil {
		return state, err
	}
	err = json.Unmarshal(data, &state)
	// This comes before the error, since a newer format may not decode.
	if state.Format > threadFormat {
		return state, fmt.Errorf("%s was written by a newer vouch: upgrade to open it", path)
	}
	return state, err
}

func (s *threadState) isHandled(trig *trigger) bool {
	return slices.Contains(s.Handled, trig.ID)
}

// addHandled notes that a trigger must not be acted on again. A nil trigger is ignored.
func (s *threadState) addHandled(trig *trigger) {
	if trig != nil && !s.isHandled(trig) {
		s.Handled = append(s.Handled, trig.ID)
	}
}

func (s *threadState) isGranted(key string) bool {
	return slices.Contains(s.Granted, key)
}

func (t *thread) file() string {
	return threadFile(t.repo, t.number)
}

// update calls change with the lock held, and saves the state.
func (t *thread) update(change func()) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	data, err := json.Marshal(t.threadState)
	if err != nil {
		return err
	}
	return shadow.ReplaceFile(t.file(), data)
}

// save saves the state as it is.
func (t *thread) save() error {
	return t.update(func() {})
}

// markHandled saves that a trigger must not be acted on again.
func (t *thread) markHandled(trig *trigger) error {
	return t.update(func() { t.addHandled(trig) })
}

// runID returns the id of the thread's run. Unlike the field, it may be read from any goroutine.
func (t *thread) runID() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Run
}
