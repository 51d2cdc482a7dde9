package node

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

// detailOf returns what describeCallable leaves out.
func detailOf(c *protocol.Callable) string {
	var notes []string
	if c.Makes != "" && c.Role != protocol.Constructor {
		notes = append(notes, "makes "+c.Makes)
	}
	for _, p := range c.Params {
		t := p.Type.NonNull()
		if t.Sealed {
			notes = append(notes, p.Name+" is a sealed "+t.Name)
		}
		if t.Returns != nil {
			notes = append(notes, p.Name+" returns "+describeType(*t.Returns))
		}
		if t.CanFail {
			notes = append(notes, p.Name+" can fail")
		}
		if t.Name == "reader" {
			notes = append(notes, p.Name+" is read")
		}
		if p.DefaultsIfZero {
			notes = append(notes, p.Name+" defaults if zero")
		}
	}
	return strings.Join(append([]string{""}, notes...), "; ")
}

func describeAPI(api *protocol.API) string {
	var text strings.Builder
	for _, c := range api.Callables {
		text.WriteString(describeCallable(c) + detailOf(c) + "\n")
	}
	if len(api.Errors) > 0 {
		fmt.Fprintln(&text, "errors", api.Errors)
	}
	for _, unloaded := range api.Unloaded {
		fmt.Fprintln(&text, "unloaded", unloaded.File)
	}
	return text.String()
}

// packageIn returns the side for all the modules in a folder.
func packageIn(project files, folder string) lang.Side {
	modules := slices.DeleteFunc(slices.Sorted(maps.Keys(project)), func(file string) bool {
		return !strings.HasPrefix(file, folder+"/") || lang.Of(file) == nil
	})
	return lang.Side{File: modules[0], More: modules[1:], Folder: folder}
}

func TestAPIHasClassesCallbacksAndDefaults(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "objects")
	for name, side := range map[string]lang.Side{
		"usage.js":   {File: "usage.js"},
		"classes.ts": {File: "classes.ts"},
		"shapes.ts":  {File: "shapes.ts"},
		"shop":       packageIn(project, "shop"),
		"loose":      packageIn(project, "loose"),
	} {
		expect(t, describeAPI(startSide(t, project, side).API()), project[name+".api"])
	}
}

func TestEntryPointsFollowTheManifest(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ manifest, modules, want string }{
		{`{}`, "a.js index.js", "index.js"},
		{`{}`, "a.js b.js", ""},
		{`{"main": "./a"}`, "a.js index.js", "a.js"},
		{`{"main": "lib"}`, "lib/index.js", "lib/index.js"},
		{`{"main": "dist/cjs/a.js"}`, "dist/cjs/a.js src/a.ts", "src/a.ts"},
		{`{"main": "gone.js"}`, "src/index.ts", "src/index.ts"},
		{`{"exports": {"types": "./a.d.ts", "import": "./b.mjs"}}`, "a.js b.mjs", "b.mjs"},
		{`{"exports": {".": "./a.js", "./b": {"require": "./b.js"}}}`, "a.js b.js c.js", "a.js b.js"},
		{`{"exports": {"./*": "./dist/*.js"}}`, "src/_a.ts src/b.ts src/c.ts", "src/b.ts src/c.ts"},
		{`{"exports": {".": "./esm/a.js", "./old": "./cjs/a.js"}}`, "cjs/a.js esm/a.js", "esm/a.js"},
	} {
		project := files{"p/" + manifestName: row.manifest}
		for module := range strings.FieldsSeq(row.modules) {
			project["p/"+module] = ""
		}
		entries := entryPoints(langtest.Files(project), packageIn(project, "p"))
		expect(t, strings.ReplaceAll(strings.Join(entries, " "), "p/", ""), row.want)
	}
}

func TestValuesAreConvertedFaithfullyOrNotAtAll(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "objects"), lang.Side{File: "values.ts"})
	decimal := func(text string) value.Value { return value.Value{Kind: value.Decimal, Text: text} }
	point, err := value.Parse([]byte(`{"X": 3, "y": 4}`))
	check(t, err)
	callback := value.OfCallback(0, value.OfString("a"))
	callback.Text = "0"
	for _, row := range []struct {
		function string
		arg      value.Value
		want     string
	}{
		{"kindOf", decimal("0.10"), `"number 0.1"`},
		{"kindOf", decimal("0.12345678901234567890"), `mismatch: a number cannot hold 0.12345678901234567890`},
		{"kindOf", value.OfDuration(1500 * time.Microsecond), `"number 1.5"`},
		{"kindOf", value.Value{Kind: value.Regex, Text: `\Aa`}, `mismatch: \Aa means something else in JavaScript`},
		{"kindOf", value.Value{Kind: value.URL, Text: "a/b"}, `mismatch: a/b is no absolute URL`},
		{"digits", decimal("0.12345678901234567890"), `"0.12345678901234567890"`},
		{"digits", decimal("1/3"), `mismatch: 1/3 is no decimal numeral`},
		{"isDecimal", value.OfInt(2), `true`},
		{"lengthOf", point, `5`},
		{"either", value.OfInt(1), `"number"`},
		{"swallow", callback, `mismatch: a callback must return a number`},
	} {
		in := callOf(t, executor, row.function, `[]`)
		in.Calls[0].Args = []value.Value{row.arg}
		expect(t, summary(observe(t, executor, in, "")), row.want)
	}
	account := observe(t, executor, callOf(t, executor, "open", `[]`), "").Outcomes[0].Value
	expect(t, fmt.Sprint(account.Keys, account.Field("balance").Kind), `["_pin" "owner" "balance"]decimal`)
}

func TestInterfacesTakeObjectsAndCallbacks(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "objects"), lang.Side{File: "shapes.ts"})
	made := func(name string) value.Value {
		return value.Value{Kind: value.Call, Text: fmt.Sprint(callOf(t, executor, name, `[]`).Calls[0].Callable.ID)}
	}
	callback := value.OfCallback(0, value.OfInt(7))
	callback.Text = "0"
	for _, row := range []struct {
		function string
		arg      value.Value
		want     string
	}{
		{"measure", made("Square"), `4`},
		{"measure", made("Dot"), `0`},
		{"measure", callback, `7`},
		{"label", made("Dot"), `mismatch: the object is of another class`},
		{"label", callback, `mismatch: a callback is no Shape`},
		{"ring", callback, `7`},
		{"apply", made("one"), `1`},
		{"apply", made("Dot"), `mismatch: the object is of another class`},
	} {
		in := callOf(t, executor, row.function, `[]`)
		in.Calls[0].Args = []value.Value{row.arg}
		expect(t, summary(observe(t, executor, in, "")), row.want)
	}
}

func TestErrorsAreNamedAsCallersTellThemApart(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "objects"), lang.Side{File: "values.ts"})
	for kind, want := range []string{" []", "RangeError []", "E_LATE [TypeError]", "Overdrawn [BankError]"} {
		e := observe(t, executor, callOf(t, executor, "fail", fmt.Sprintf("[%d]", kind)), "").Outcomes[0].Error
		expect(t, fmt.Sprint(e.Kind, " ", e.Type, " ", e.Also), "raised "+want)
	}
}

func TestFactoryIsTheConstructorOfItsClosures(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "objects"), lang.Side{File: "usage.js", IsMeasured: true})
	in := callOf(t, executor, "makeCounter", `[5]`)
	for _, name := range []string{"inc", "inc", "count", "iterator"} {
		call := callOf(t, executor, name, `[]`).Calls[0]
		call.Receiver = value.OfResult(0)
		in.Calls = append(in.Calls, call)
	}
	outcomes := observe(t, executor, in, "").Outcomes
	expect(t, outcomes[3].Value.String()+" "+outcomes[4].Value.String(), "7 [7]")
}

func TestCallbackThatIsPutOffIsStillSeen(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "objects"), lang.Side{File: "usage.js"})
	in := callOf(t, executor, "later", `[]`)
	in.Calls[0].Args = []value.Value{{Kind: value.Callback, Text: "0"}}
	expect(t, fmt.Sprint(len(observe(t, executor, in, "").Callbacks)), "1")
}

func TestRecordingFollowsObjectsAcrossFiles(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "objects")
	w := langtest.Workspace(t, project)
	command, err := recordCommand(w, []string{"shop/src/cart.ts", "shop/src/money.ts"}, []string{"shop.test.ts"})
	check(t, err)
	result, err := w.Run(t.Context(), command)
	check(t, err)
	var got strings.Builder
	places := map[int64]int{0: 0}
	for line := range strings.Lines(string(w.Get(lang.RecordingFile))) {
		var call protocol.RecordedCall
		check(t, json.Unmarshal([]byte(line), &call))
		for _, id := range []int64{call.Object, call.Result} {
			if _, isKnown := places[id]; !isKnown {
				places[id] = len(places)
			}
		}
		fmt.Fprintf(&got, "%s %s on %d gives %d", call.Module, call.Name, places[call.Object], places[call.Result])
		for _, arg := range call.Positional.Items {
			if arg.Is(value.Result) {
				fmt.Fprintf(&got, " with %d", places[int64(arg.Index())])
			}
		}
		got.WriteString("\n")
	}
	expect(t, got.String()+result.Output, project["shop.recording"])
}
