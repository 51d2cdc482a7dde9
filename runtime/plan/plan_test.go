package plan

import (
	"slices"
	"strings"
	"testing"
)

// decoratedPlan has what models and editors add: a byte order mark, CRLF, emphasis, bullets and a fenced block.
var decoratedPlan = strings.Join([]string{
	"\uFEFF# Title",
	"",
	"**Entry:** `./run -x`",
	"",
	"## a: First",
	"Needs: none",
	"- Check: `make a`, which builds it",
	"```",
	"## c: quoted",
	"```",
	"## `b`: Second",
	"Needs: `a`",
	"Check: look at it",
	"",
}, "\r\n")

func TestParseReadsFieldsThroughMarkdownDecoration(t *testing.T) {
	plan, err := Parse(decoratedPlan)
	if err != nil || len(plan.Tasks) != 2 {
		t.Fatalf("got %+v, %v; want two tasks", plan, err)
	}
	if plan.Entry != "./run -x" {
		t.Errorf("the entry is %q", plan.Entry)
	}
	if first := plan.Tasks[0]; first.Check != "make a" {
		t.Errorf("the first task is %+v", first)
	}
	second := plan.Tasks[1]
	if second.Title != "Second" || !slices.Equal(second.Needs, []string{"a"}) || second.Check != "" {
		t.Errorf("the second task is %+v", second)
	}
}

func TestParseExplainsWhyAPlanCannotBeUsed(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"no task", "just words", "line 1: there is no task"},
		{"repeated id", "## a: A\n\n## a: B", "line 3: the id a is taken, by line 1"},
		{"unknown dependency", "## a: A\nNeeds: z", "line 2: a needs z, which is no task"},
		{"task that needs itself", "## a: A\nNeeds: a", "line 2: there is a cycle"},
		{
			"cycle of three",
			"## z: Z\n## a: A\nNeeds: z, c\n## b: B\nNeeds: a\n## c: C\nNeeds: b",
			"line 3: there is a cycle, through a, b, c",
		},
		{"id of two words", "## a: A\n## two words: B", "line 2: a task's heading"},
		{"too long", strings.Repeat("x", maxPlanKiB<<10+1), "at most 512 KiB"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if _, err := Parse(test.text); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

// FuzzParse checks that every task of a plan that is accepted can be done.
func FuzzParse(f *testing.F) {
	f.Add(decoratedPlan)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := Parse(text)
		if err != nil {
			return
		}
		done := doableTasks(plan)
		for _, task := range plan.Tasks {
			if !done[task.ID] {
				t.Fatalf("%s can never be done", task.ID)
			}
		}
	})
}

// doableTasks finds the tasks whose needs can all be met, without relying on Groups.
func doableTasks(plan Plan) map[string]bool {
	done := map[string]bool{}
	isMissing := func(id string) bool { return !done[id] }
	for range plan.Tasks { // each pass finishes at least one more task, if any can be
		for _, task := range plan.Tasks {
			done[task.ID] = !slices.ContainsFunc(task.Needs, isMissing)
		}
	}
	return done
}
