package main

import (
	"bytes"
	"cmp"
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
	"syscall"
	"testing"
	"time"

	"vouch/shell/sandbox/sandboxtest"
)

// A timing is what one session of an agent costs, as its model sees it. Times are in milliseconds.
type timing struct{ start, step, request, memory, own float64 }

func median[T cmp.Ordered](all []T) T {
	return slices.Sorted(slices.Values(all))[len(all)/2]
}

func millisecondsSince(t time.Time) float64 {
	return time.Since(t).Seconds() * 1000
}

// memoryMiB returns a line of a process's status, such as VmHWM.
func memoryMiB(pid int, line string) float64 {
	_, rest, _ := strings.Cut(sandboxtest.Read(fmt.Sprint("/proc/", pid, "/status")), line+":")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}

func descendants(pid int) (all []int) {
	for _, list := range must(filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/children"))) {
		for field := range strings.FieldsSeq(sandboxtest.Read(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				all = append(append(all, child), descendants(child)...)
			}
		}
	}
	return all
}

func diskMiB(dirs ...string) (total float64) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(path); err == nil {
				total += float64(info.Sys().(*syscall.Stat_t).Blocks) / 2048
			}
			return nil
		})
	}
	return total
}

// timeSession has an agent run commands, and then one that proves that they ran. The model thinks for a fixed time, which is not counted.
func timeSession(b *testing.B, agent func(url string) *exec.Cmd, commands []string, think time.Duration) (t timing) {
	commands = append(slices.Clone(commands), "echo ran-$((6*7))")
	var steps []float64
	var last time.Time
	started, n := make(chan *exec.Cmd, 1), -1
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		cmd := <-started
		defer func() { started <- cmd }()
		if !bytes.Contains(body, []byte(`"tools"`)) {
			http.NotFound(w, r)
			return
		}
		if n++; n == 0 {
			t.start, t.request = millisecondsSince(last), float64(len(body))/1000
		} else {
			steps = append(steps, millisecondsSince(last))
		}
		command := ""
		if n < len(commands) {
			command = commands[n]
		} else if t.own = memoryMiB(cmd.Process.Pid, "VmHWM"); !bytes.Contains(body, []byte("ran-42")) {
			b.Errorf("%s did not run its commands: %s", cmd.Path, body[max(0, len(body)-600):])
		} else {
			for _, pid := range append(descendants(cmd.Process.Pid), cmd.Process.Pid) {
				t.memory += memoryMiB(pid, "VmHWM")
			}
		}
		time.Sleep(think)
		last = time.Now()
		answer(w, strings.HasSuffix(r.URL.Path, "responses"), n, command)
	}))
	defer server.Close()
	cmd := agent(server.URL + "/v1")
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr, last = &out, &out, time.Now()
	mustSucceed(cmd.Start())
	started <- cmd
	_ = cmd.Wait()
	if <-started; n != len(commands) {
		b.Fatalf("%s made %d requests:\n%s", cmd.Path, n+1, &out)
	}
	t.step = median(steps)
	return t
}

// answer calls the agent's shell, or says that the work is done.
func answer(w http.ResponseWriter, responses bool, n int, command string) {
	text := func(v any) string { return string(must(json.Marshal(v))) }
	id := fmt.Sprint("call_", n)
	delta, item := object{
		"content": "Done.",
	}, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if command != "" {
		delta = object{
			"tool_calls": []object{
				{
					"index":    0,
					"id":       id,
					"function": object{"name": "shell", "arguments": text(object{"command": command, "wait": 300})},
				},
			},
		}
		item = object{
			"type":      "function_call",
			"call_id":   id,
			"name":      "exec_command",
			"arguments": text(object{"cmd": command}),
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if !responses {
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", text(object{
			"choices": []object{{"delta": delta, "finish_reason": "stop"}},
		}))
		return
	}
	for _, e := range []object{
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e["type"], text(e))
	}
}

// medians returns those of several sessions, after one that is not counted.
func medians(runs int, session func() timing) timing {
	session()
	var columns [5][]float64
	for range runs {
		t := session()
		for i, v := range []float64{t.start, t.step, t.request, t.memory, t.own} {
			columns[i] = append(columns[i], v)
		}
	}
	return timing{median(columns[0]), median(columns[1]), median(columns[2]), median(columns[3]), median(columns[4])}
}

// numberedCommands returns n commands, in each of which # is its number.
func numberedCommands(n int, command string) (all []string) {
	for i := range n {
		all = append(all, strings.ReplaceAll(command, "#", strconv.Itoa(i)))
	}
	return all
}
