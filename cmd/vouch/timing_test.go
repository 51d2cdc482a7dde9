package main

// This file measures an agent from the outside, for the benchmarks. It plays the model, asks for
// a list of shell commands one by one, and times the gap between each answer and the next request.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"vouch/shell/sandbox/sandboxtest"
)

// A timing is what one session of an agent costs.
type timing struct {
	start      float64 // milliseconds until the first request
	step       float64 // median milliseconds from an answer to the next request
	request    float64 // kB in the first request
	treeMemory float64 // peak MiB of the agent and its descendants
	ownMemory  float64 // peak MiB of the agent's process alone
}

// An agentCommand returns the command that runs an agent against the model at a URL.
type agentCommand func(url string) *exec.Cmd

// The last command of a session proves, by its output, that commands really ran.
const (
	proofCommand = "echo ran-$((6*7))"
	proofOutput  = "ran-42"
)

// timeSession has an agent run commands. The model thinks for a fixed time before each, which is not counted.
func timeSession(b *testing.B, agent agentCommand, commands []string, think time.Duration) timing {
	model := &timingModel{b: b, commands: append(slices.Clone(commands), proofCommand), think: think}
	server := httptest.NewServer(model)
	defer server.Close()

	cmd := agent(server.URL + "/v1")
	var out bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &out
	model.startAgent(cmd)
	_ = cmd.Wait()

	model.mu.Lock()
	defer model.mu.Unlock()
	if model.requests != len(model.commands)+1 {
		b.Fatalf("%s made %d requests:\n%s", cmd.Path, model.requests, &out)
	}
	model.result.step = median(model.steps)
	return model.result
}

// A timingModel is the model's side of one timed session.
type timingModel struct {
	b        *testing.B
	commands []string
	think    time.Duration

	mu        sync.Mutex
	agent     *exec.Cmd
	requests  int
	idleSince time.Time // the agent's start, and then the model's latest answer
	steps     []float64
	result    timing
}

func (m *timingModel) startAgent(cmd *exec.Cmd) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.agent = cmd
	m.idleSince = time.Now()
	mustSucceed(cmd.Start())
}

func (m *timingModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := must(io.ReadAll(r.Body))
	m.mu.Lock()
	defer m.mu.Unlock()
	if !bytes.Contains(body, []byte(`"tools"`)) {
		http.NotFound(w, r) // not a step, but a request for a list of models or the like
		return
	}
	n := m.requests
	m.requests++
	if n == 0 {
		m.result.start = millisecondsSince(m.idleSince)
		m.result.request = float64(len(body)) / 1000
	} else {
		m.steps = append(m.steps, millisecondsSince(m.idleSince))
	}

	command := ""
	if n < len(m.commands) {
		command = m.commands[n]
	} else {
		m.finish(body)
	}
	time.Sleep(m.think)
	m.idleSince = time.Now()

	w.Header().Set("Content-Type", "text/event-stream")
	callID := fmt.Sprint("call_", n)
	if strings.HasSuffix(r.URL.Path, "responses") {
		answerAsResponses(w, callID, command)
	} else {
		answerAsChat(w, callID, command)
	}
}

// finish checks the last request, and measures memory while the agent still waits for its answer.
func (m *timingModel) finish(body []byte) {
	if !bytes.Contains(body, []byte(proofOutput)) {
		m.b.Errorf("%s did not run its commands: %s", m.agent.Path, body[max(0, len(body)-600):])
	}
	pid := m.agent.Process.Pid
	m.result.ownMemory = memoryMiB(pid, "VmHWM")
	m.result.treeMemory = m.result.ownMemory
	for _, descendant := range descendants(pid) {
		m.result.treeMemory += memoryMiB(descendant, "VmHWM")
	}
}

// answerAsChat calls vouch's shell tool through the Chat Completions API. With no command it ends the turn.
func answerAsChat(w io.Writer, callID, command string) {
	delta := object{"content": "Done."}
	if command != "" {
		function := object{"name": "shell", "arguments": toJSON(object{"command": command, "wait": 300})}
		delta = object{"tool_calls": []object{{"index": 0, "id": callID, "function": function}}}
	}
	chunk := object{"choices": []object{{"delta": delta, "finish_reason": "stop"}}}
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", toJSON(chunk))
}

// answerAsResponses calls Codex's shell tool through the Responses API. With no command it ends the turn.
func answerAsResponses(w io.Writer, callID, command string) {
	item := object{
		"type":    "message",
		"role":    "assistant",
		"content": []object{{"type": "output_text", "text": "Done."}},
	}
	if command != "" {
		item = object{
			"type":      "function_call",
			"call_id":   callID,
			"name":      "exec_command",
			"arguments": toJSON(object{"cmd": command}),
		}
	}
	for _, event := range []object{
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": callID}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], toJSON(event))
	}
}

func toJSON(v any) string {
	return string(must(json.Marshal(v)))
}

// medianTiming returns the medians of five sessions, after one that warms the caches.
func medianTiming(session func() timing) timing {
	session()
	var start, step, request, treeMemory, ownMemory []float64
	for range 5 {
		t := session()
		start = append(start, t.start)
		step = append(step, t.step)
		request = append(request, t.request)
		treeMemory = append(treeMemory, t.treeMemory)
		ownMemory = append(ownMemory, t.ownMemory)
	}
	return timing{median(start), median(step), median(request), median(treeMemory), median(ownMemory)}
}

// numberedCommands returns n copies of a command, in each of which # is its number.
func numberedCommands(n int, command string) []string {
	var commands []string
	for i := range n {
		commands = append(commands, strings.ReplaceAll(command, "#", strconv.Itoa(i)))
	}
	return commands
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[len(sorted)/2]
}

func millisecondsSince(t time.Time) float64 {
	return time.Since(t).Seconds() * 1000
}

// millisecondsOf returns how long f takes.
func millisecondsOf(f func()) float64 {
	began := time.Now()
	f()
	return millisecondsSince(began)
}

// memoryMiB returns a field of a process's status, such as VmHWM.
func memoryMiB(pid int, field string) float64 {
	status := sandboxtest.Read(fmt.Sprint("/proc/", pid, "/status"))
	_, rest, _ := strings.Cut(status, field+":")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}

// descendants returns the ids of all the processes below one.
func descendants(pid int) []int {
	var pids []int
	for _, list := range must(filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/children"))) {
		for field := range strings.FieldsSeq(sandboxtest.Read(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				pids = append(pids, child)
				pids = append(pids, descendants(child)...)
			}
		}
	}
	return pids
}

// diskMiB returns the space that files and folders take up on disk.
func diskMiB(roots ...string) float64 {
	const blocksPerMiB = 2048 // stat counts blocks of 512 bytes
	total := 0.0
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(path); err == nil {
				total += float64(info.Sys().(*syscall.Stat_t).Blocks) / blocksPerMiB
			}
			return nil
		})
	}
	return total
}
