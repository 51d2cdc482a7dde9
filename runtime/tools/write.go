package tools

import (
	"context"
	"errors"
	"os"
	"path"
	"regexp"
	"strings"
	"syscall"

	"vouch/approvals"
	"vouch/runtime/turn"
)

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (s *Set) write(ctx context.Context, args writeArgs) (string, error) {
	file, err := s.resolve(args.Path)
	if err != nil {
		return "", err
	}
	old, _ := s.load(file) // there need not be one
	if err := refuseElision(old, args.Content); err != nil {
		return "", err
	}
	return "Wrote " + file + ".", s.save(ctx, file, approvals.Conform(args.Content, old))
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"text that occurs exactly once"`
	New  string `json:"new"`
}

func (s *Set) edit(ctx context.Context, args editArgs) (string, error) {
	file, err := s.resolve(args.Path)
	if err != nil {
		return "", err
	}
	text, err := s.load(file)
	if err != nil {
		return "", err
	}
	if err := refuseElision(args.Old, args.New); err != nil {
		return "", err
	}
	if text, err = replace(text, args.Old, args.New); err != nil {
		return "", err
	}
	return "Edited " + file + ".", s.save(ctx, file, text)
}

func (s *Set) save(ctx context.Context, file, text string) error {
	if err := s.Shadow.Admits(ctx, file); err != nil {
		return turn.Mistakef("%v", err)
	}
	err := s.Shadow.Root.MkdirAll(path.Dir(file), 0o755)
	if err == nil {
		// A command may have left a pipe there, which must not block us.
		var f *os.File
		if f, err = s.Shadow.Root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o644); err == nil {
			_, err = f.WriteString(text)
			if err = errors.Join(err, f.Close()); err == nil && s.sessions == nil && s.Saved != nil {
				s.Saved(file, text)
			}
			return err
		}
	}
	return turn.Mistakef("cannot write %s: %v", file, errors.Unwrap(err))
}

// elision is a comment that stands in for code.
var elision = regexp.MustCompile(`(?im)^\s*(//|#|/\*|<!--|--)[\s.…(\[]*(the )?((rest|remainder) of\b.*\b(unchanged|same|omitted|code|file|here|before)|` +
	`(existing|remaining|previous|other|original) (code|functions|methods|lines|content|implementation)\b[\s.…)\]]*(\*/|-->)?$|` +
	`.*\b(code|functions|methods|lines|else) (\w+ )?(unchanged|the same|omitted)).*`)

// refuseElision refuses text that drops lines of old and says in a comment that they are still there.
func refuseElision(old, text string) error {
	if strings.Count(text, "\n")+3 >= strings.Count(old, "\n") {
		return nil
	}
	for _, comment := range elision.FindAllString(text, -1) {
		if comment = strings.TrimSpace(comment); !strings.Contains(old, comment) {
			return turn.Mistakef("refused: %q stands in for code, which would be lost. Give the text in full, or use edit on the lines that change", comment)
		}
	}
	return nil
}
