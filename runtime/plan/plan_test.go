package plan

import (
	"fmt"
	"strings"
	"testing"
)

const sample = "\uFEFF# Title\r\n\r\n**Entry:** `./run -x`\r\n\r\n## a: First\r\nNeeds: none\r\n- Check: `make a`, which builds it\r\n```\r\n## c: quoted\r\n```\r\n## `b`: Second\r\nNeeds: `a`\r\nCheck: look at it\r\n"

func TestParse(t *testing.T) {
	p, err := Parse(sample)
	if got := fmt.Sprintf("%s|%s|%s|%v|%s", p.Entry, p.Tasks[0].Check, p.Tasks[1].Title, p.Tasks[1].Needs, p.Tasks[1].Check); err != nil || len(p.Tasks) != 2 || got != "./run -x|make a|Second|[a]|" {
		t.Errorf("got %s, %v", got, err)
	}
	for text, want := range map[string]string{
		"just words": "line 1: there is no task", "## a: A\n\n## a: B": "line 3: the id a is taken, by line 1", "## a: A\nNeeds: z": "line 2: a needs z, which is no task",
		"## a: A\nNeeds: a": "line 2: there is a cycle", "## z: Z\n## a: A\nNeeds: z, c\n## b: B\nNeeds: a\n## c: C\nNeeds: b": "line 3: there is a cycle, through a, b, c",
		"## a: A\n## two words: B": "line 2: a task's heading", strings.Repeat("x", maxText+1): "at most 512 KiB",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v", text, err)
		}
	}
}

// Whatever is accepted can be done to its end.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text)
		done := map[string]bool{}
		for range p.Tasks {
			for _, task := range p.Tasks {
				done[task.ID] = true
				for _, id := range task.Needs {
					done[task.ID] = done[task.ID] && done[id] && id != task.ID
				}
			}
		}
		for _, task := range p.Tasks {
			if err == nil && !done[task.ID] {
				t.Fatalf("%s can never be done", task.ID)
			}
		}
	})
}
