package compare

// This file reads the world of a case: its variables, its files, its replies and its time.

import (
	"fmt"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

// parseWorld returns an input that has nothing but the world of a case.
func parseWorld(v value.Value) (gen.Input, error) {
	var in gen.Input
	var err error
	if in.World.Env, err = parseVariables(v.Field("env")); err != nil {
		return in, err
	}
	files := v.Field("files")
	for i, key := range files.Keys {
		switch {
		case !gen.IsFileName(key.Text):
			return in, fmt.Errorf(`%s in "files" is no path within a folder, such as "data/in.csv"`, key)
		case !files.Items[i].Is(value.String, value.Bytes):
			return in, fmt.Errorf(`the file %s must be a string, or {"$bytes": HEX}`, key)
		}
		if in = in.WithFile(key.Text, files.Items[i].Text); len(in.World.Files) != i+1 {
			return in, fmt.Errorf(`%s in "files" collides with another of its names`, key)
		}
	}
	if in.World.Replies, err = gen.ParseReplies(v.Field("replies")); err != nil {
		return in, err
	}
	in.World.Now, err = gen.ParseNow(v.Field("now"))
	return in, err
}

func parseVariables(env value.Value) (map[string]string, error) {
	if env.Len() <= 0 {
		return nil, nil
	}
	variables := map[string]string{}
	for i, key := range env.Keys {
		switch text := env.Items[i]; {
		case !gen.MaySet(key.Text):
			return nil, fmt.Errorf(`%s in "env" is no name of a variable that a case can set`, key)
		case !text.Is(value.String) || strings.Contains(text.Text, "\x00"):
			return nil, fmt.Errorf("the variable %s must be a string", key)
		default:
			variables[key.Text] = text.Text
		}
	}
	return variables, nil
}
