package protocol

import "testing"

func TestHostPicksTheNameThatIsMeant(t *testing.T) {
	field := func(name string, among ...string) question {
		return question{Kind: "field", Name: name, Owner: "Box", Among: among}
	}
	member := func(enum, name string, among ...string) question {
		return question{Kind: "member", Type: enum, Name: name, Owner: "Color", Among: among}
	}
	for name, c := range map[string]struct {
		question
		want int
	}{
		"a field in another convention":       {field("max_width", "Height", "MaxWidth"), 1},
		"the exact spelling before another":   {field("size", "_size", "size"), 1},
		"no field by a prefix":                {field("width", "BoxWidth"), -1},
		"a member in another convention":      {member("", "dark-red", "BLUE", "DARK_RED"), 1},
		"a member after its own type's name":  {member("", "RED", "ColorBlue", "ColorRed"), 1},
		"a name after the other type's":       {member("Hue", "HueRed", "BLUE", "RED"), 1},
		"a name after this type's":            {member("", "ColorRed", "BLUE", "RED"), 1},
		"a member after a word that all have": {member("", "red", "KindBlue", "KindRed"), 1},
		"no member by its ending alone":       {member("", "red", "DarkRed", "Blue"), -1},
		"no member by part of a word":         {member("", "ed", "Red", "Rose"), -1},
		"no member for the empty name":        {member("", "", "Color", "ColorRed"), -1},
	} {
		if got := c.answer().Index; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
