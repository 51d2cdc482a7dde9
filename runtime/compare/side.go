package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/check"
	"vouch/runtime/compare/value"
	"vouch/shell"
	"vouch/shell/bug"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A Side is one of the two files, in a snapshot of its project.
type Side struct {
	Runner   *check.Runner
	Snapshot shadow.Snapshot
	File     string
}

// A side is a Side that is being run.
type side struct {
	*check.Site
	file     string
	language *check.Language
	source   string
	keys     map[string]string // how it spells what may be the fields of its arguments, by their folded names
	program  bool              // it is run as one, and not called
	measured bool              // it is the original, whose lines and steps are counted
	mounts   []sandbox.Mount   // beyond the site's

	// What building it gives.
	argv     []string
	resident bool // its driver serves many inputs, where a program otherwise takes a process for each
	api      api

	driver  *driver
	lives   int
	reached map[int]bool
	counted int             // of C or C++: how many of its counters were not zero
	beyond  map[string]bool // whether each line that is known in another file has been
}

// A brokenError is a side that does not build or load.
type brokenError struct{ log string }

func (e *brokenError) Error() string { return e.log }

func broken(r shell.Result, err error) error {
	if err == nil && !r.OK() {
		return &brokenError{strings.TrimSpace(r.Output + "\n" + r.Killed)}
	}
	return err
}

var builders = map[*check.Language]func(*side, context.Context) error{
	check.Python: (*side).buildPython, check.JavaScript: (*side).buildNode, check.TypeScript: (*side).buildNode,
	check.Go: (*side).buildGo, check.Java: (*side).buildJava, check.C: (*side).buildC, check.CPP: (*side).buildC,
}

var keyName = regexp.MustCompile(`["'](\w+)["']|\.(\w+)|\b([a-z]\w*)`)

// keysIn prefers what is quoted or follows a dot to a bare name, such as JavaScript takes an object apart by.
func keysIn(code string) map[string]string {
	keys := map[string]string{}
	for _, m := range keyName.FindAllStringSubmatch(code, -1) {
		if name := m[1] + m[2] + m[3]; keys[value.Fold(name)] == "" || m[3] == "" && name[0] >= 'a' {
			keys[value.Fold(name)] = name
		}
	}
	return keys
}

// start builds the side and learns its api.
func (s *side) start(ctx context.Context) error {
	s.reached, s.beyond, s.resident = map[int]bool{}, map[string]bool{}, !s.program
	s.keys = keysIn(codeOf(s.source))
	if err := builders[s.language](s, ctx); err != nil || !s.resident {
		return err
	}
	return s.spawn(ctx, nil)
}

// mode returns the words that tell a driver what to do.
func (s *side) mode() (mode, measure string) {
	return map[bool]string{true: "program", false: "functions"}[s.program], map[bool]string{true: "measure", false: "plain"}[s.measured]
}

// hide keeps the side from running a language's interpreter or compiler. A
// translation that hands its work to the original's language is none.
func (s *side) hide(language *check.Language) {
	pattern := map[string]string{"python3": "python*", "node": "node*", "javac": "java*", "go": "go", "gcc": "*cc*", "g++": "*g++*"}[language.Program]
	for _, dir := range []string{filepath.Dir(shadow.Resolve(s.Program(language.Program))), "/usr/local/bin", "/usr/bin"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are well formed
		for _, path := range paths {
			if m := (sandbox.Mount{Path: shadow.Resolve(path), Access: sandbox.Hidden}); !slices.Contains(s.mounts, m) && s.sees(m.Path) {
				s.mounts = append(s.mounts, m)
			}
		}
	}
}

func (s *side) sees(path string) bool {
	return strings.HasPrefix(path, "/usr/") || slices.ContainsFunc(s.Spec(check.Running).Mounts, func(m sandbox.Mount) bool { return strings.HasPrefix(path, m.Path+"/") })
}

// spec returns the sandbox that the side's code runs in.
func (s *side) spec() sandbox.Spec {
	spec := s.Spec(check.Running)
	spec.ReadOnly = true
	// Overlays are slow to mount, and nothing here has a cache to write.
	for i, m := range spec.Mounts {
		if m.Access == sandbox.Throwaway {
			spec.Mounts[i].Access = sandbox.ReadOnly
		}
	}
	spec.Mounts = append(spec.Mounts, s.mounts...)
	return spec
}

// startTimeout bounds loading a side.
const startTimeout = 60 * time.Second

// spawn starts a driver, or the program itself on one input.
func (s *side) spawn(ctx context.Context, in input) (err error) {
	spec := s.spec()
	// A result that depends on the order of a set then differs from one life to the next.
	spec.Env = append(spec.Env, "TZ=UTC", "PYTHONHASHSEED="+strconv.Itoa(s.lives))
	argv, stdin := slices.Clone(s.argv), ""
	if in != nil {
		stdin = in[0].args[0].Text
		for _, arg := range in[0].args[1].Items {
			argv = append(argv, arg.Text)
		}
	}
	if s.driver, err = startDriver(ctx, s.Backend, spec, argv, stdin); err != nil || in != nil {
		return err
	}
	var first message
	err = s.driver.await(nil, startTimeout, func(m message) bool {
		first = m
		s.note(m)
		return m.API != nil || m.Fault != ""
	})
	if first.API == nil {
		defer s.stop()
		if errors.As(err, new(*bug.Error)) {
			return cmp.Or(context.Cause(ctx), err)
		}
		return cmp.Or[error](context.Cause(ctx), &brokenError{cmp.Or(first.Fault, s.driver.lastWords(), fmt.Sprint(err))})
	}
	return nil
}

// note takes what a message says about the side as a whole, and returns how many of its lines are new.
func (s *side) note(m message) (fresh int) {
	if m.API != nil && s.api.Callables == nil {
		s.api.Callables = slices.DeleteFunc(m.API.Callables, func(c *callable) bool { return c == nil })
		for i, c := range s.api.Callables {
			c.ID = i
		}
		if m.API.Lines != nil {
			s.api.Lines = m.API.Lines
		}
		s.api.Blocks = append(s.api.Blocks, m.API.Blocks...)
	}
	for _, line := range m.Lines {
		if !s.reached[line] {
			s.reached[line] = true
			fresh++
		}
	}
	for _, line := range m.Entered {
		if _, known := s.beyond[line]; !known {
			s.beyond[line] = false
		}
	}
	for _, line := range m.Beyond {
		if !s.beyond[line] {
			s.beyond[line] = true
			fresh++
		}
	}
	return fresh
}

func (s *side) stop() {
	if s.driver != nil {
		s.driver.stop()
		s.driver = nil
	}
}

// refresh makes the next input the first of a new process.
func (s *side) refresh() {
	s.stop()
	s.lives++
}

// codeBeyond returns the lines of other files that calls have come near.
func (s *side) codeBeyond() string {
	var code strings.Builder
	files := map[string][]string{}
	for _, place := range sortedKeys(s.beyond) {
		file, n := splitPlace(place)
		if files[file] == nil {
			files[file] = strings.Split(codeOf(s.Text(file)), "\n")
		}
		// With the line above, which may be its case.
		if 1 < n && n <= len(files[file]) {
			code.WriteString(strings.Join(files[file][n-2:n], "\n") + "\n")
		}
	}
	return code.String()
}

// lineOf returns the line where one of names is defined, or 0.
func (s *side) lineOf(names ...string) int {
	for _, name := range names {
		blocks := slices.DeleteFunc(slices.Clone(s.api.Blocks), func(b block) bool { return b.Name != name })
		if len(blocks) > 0 {
			return slices.MinFunc(blocks, func(a, b block) int { return a.Start - b.Start }).Start
		}
	}
	return 0
}
