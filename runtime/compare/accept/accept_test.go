package accept

import (
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/value"
)

// argsOf reads arguments from a JSON object.
func argsOf(t *testing.T, text string) Args {
	t.Helper()
	object, err := value.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	args := Args{}
	for i, key := range object.Keys {
		args[key.Text] = object.Items[i]
	}
	return args
}

func TestConditions(t *testing.T) {
	args := argsOf(t, `{"n": -3, "x": 0.1, "big": 9007199254740993, "text": "né", "type": "a", "on": true,
		"none": null, "xs": [1, ["é"]], "user": {"first_name": "Al"}}`)
	args["wait"] = value.OfDuration(90e9)
	for when, want := range map[string]bool{
		`n < 0 && abs(n) == 3 && -n >= 3.0`:              true,
		`x == 0.1 && x > -0.1`:                           true,
		`big == 9007199254740992`:                        false,
		`len(text) == 2 && text[1] == 'é'`:               true,
		`type == "a" && text(n) == "-3"`:                 true,
		`on && none == nil && n != nil`:                  true,
		`!ascii(xs) && ascii(user)`:                      true,
		`contains(xs, 1) && contains(text, "n")`:         true,
		`user.firstName == user["first_name"]`:           true,
		"matches(text, `^n\\pL$`)":                       true,
		`wait > "1m" && wait < "2m"`:                     true,
		`on || missing`:                                  true,
		`!(missing == 1)`:                                false,
		`!(xs[2] == 1)`:                                  false,
		`!(text < 1)`:                                    false,
		`n`:                                              false,
		`contains(user, "first_name") && xs[1][0] != ""`: true,
	} {
		d := Difference{Function: "f", When: when, Why: "because"}
		if err := d.Validate(); err != nil {
			t.Error(err)
		}
		if got := d.Matches("f", args); got != want {
			t.Errorf("%s is %v", when, got)
		}
	}
}

func TestEntriesCoverTheirFunctionsAndFields(t *testing.T) {
	list := List{
		{Function: "Cart", Field: "id"},
		{Function: "Cart.add", When: "n < 0 || len(type.name) > n"},
		{Function: Program},
	}
	negative := argsOf(t, `{"n": -1}`)
	for function, want := range map[string]int{"Cart.add": 1, "Cart.addAll": -1, "Cart": -1, "": 2} {
		if got := list.Covering(function, negative); got != want {
			t.Errorf("%q is covered by %d", function, got)
		}
	}
	if !slices.Equal(list.Fields("Cart.total", nil), []string{"id"}) || list.Fields("Carton", nil) != nil {
		t.Error("a class's entry is for its methods only")
	}
	if names := list[1].Names(); !slices.Equal(names, []string{"n", "type"}) {
		t.Errorf("the names are %q", names)
	}
}

func TestMistakesInTheFileAreExplained(t *testing.T) {
	const entry = "[[difference]]\nfunction = 'f'\nwhy = 'w'\n"
	for text, want := range map[string]string{
		entry + "wen = 'n'":                   `entry 1, for f: unknown key "wen"`,
		entry + "[[difference]]\nwhy = 'w'":   "entry 2: it names no function",
		"[[difference]]\nfunction = 'f'":      "no reason",
		"[difference]\nfunction = 'f'":        "[[difference]]",
		entry + "when = 3":                    "when must be a string",
		entry + "when = 'n <'":                "`n <` is not valid",
		entry + "when = 'n + 1 > 2'":          "n + 1 is not supported",
		entry + "when = 'exit(1)'":            "no function exit",
		entry + "when = 'len()'":              "write len(x)",
		entry + `when = 'matches(s, "(")'`:    "missing closing )",
		entry + "when = 'matches(s, source)'": "write matches",
		entry + "when =":                      "differences.toml:4:",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAppendKeepsWhatIsThere(t *testing.T) {
	added := List{
		{Function: "f", Field: "id", When: `s == "\n"`, Why: "it's \"so\"\nin Go"},
		{Function: "g", Why: "é"},
	}
	for _, before := range []string{"", "# mine", byteOrderMark + "# mine\r\n"} {
		text := Append(Append(before, added[0]), added[1])
		list, err := Parse(text)
		if err != nil || !slices.Equal(list, added) || !strings.HasPrefix(text, before) {
			t.Errorf("%q gives %v, %v", text, list, err)
		}
		if strings.Contains(before, "\r") && strings.Count(text, "\r") != strings.Count(text, "\n") {
			t.Errorf("mixed line endings in %q", text)
		}
	}
}

func TestSuggestionsAreNarrow(t *testing.T) {
	for want, differs := range map[string]func(n int, s string) bool{
		`n < 0`:                    func(n int, _ string) bool { return n < 0 },
		`n == 0`:                   func(n int, _ string) bool { return n == 0 },
		`n >= 17`:                  func(n int, _ string) bool { return n > 16 },
		`s == ""`:                  func(_ int, s string) bool { return s == "" },
		`!ascii(s)`:                func(_ int, s string) bool { return s == "é" || s == "añb" },
		`contains(s, ",")`:         func(_ int, s string) bool { return strings.Contains(s, ",") },
		`s == "" && n < 0`:         func(n int, s string) bool { return n < 0 && s == "" },
		`n == -28 && s == "plain"`: func(n int, s string) bool { return n%7 == 0 && s == "plain" },
	} {
		var differing, agreeing []Args
		for n := -30; n <= 30; n++ {
			for _, s := range []string{"", "plain", "é", "añb", "a,b", ",", "b"} {
				args := Args{"n": value.OfInt(int64(n)), "s": value.OfString(s)}
				if differs(n, s) {
					differing = append(differing, args)
				} else {
					agreeing = append(agreeing, args)
				}
			}
		}
		if got := Suggest(differing[0], differing, agreeing); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALoneWitnessIsAcceptedExactly(t *testing.T) {
	const common = `"m": {"a": "\u0000"}, "on": false, "type": null, "x": -1e300, "none": []`
	witness := argsOf(t, `{"xs": [1, "a"], `+common+`}`)
	other := argsOf(t, `{"xs": [1, "b"], `+common+`}`)
	d := Difference{Function: "f", When: Suggest(witness, []Args{witness}, []Args{other})}
	if !d.Matches("f", witness) || d.Matches("f", other) {
		t.Errorf("the condition is %s", d.When)
	}
}
