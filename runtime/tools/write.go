package tools

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"

	"vouch/approvals"
	"vouch/runtime/turn"
	"vouch/shell/shadow"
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
	if err := refuseElision(approvals.Decode(old), args.Content); err != nil {
		return "", err
	}
	text, err := s.Unmask(args.Content, file)
	if err != nil {
		return "", turn.Mistakef("%v", err)
	}
	content, err := approvals.Rewrite(old, text)
	if err != nil {
		return "", turn.Mistakef("%v", err)
	}
	return "Wrote " + file + ".", s.save(ctx, file, content)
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
	old, err := s.load(file)
	if err != nil {
		return "", err
	}
	if err := refuseElision(args.Old, args.New); err != nil {
		return "", err
	}
	text, err := s.replaceMasked(file, approvals.Decode(old), args)
	if err != nil {
		return "", err
	}
	content, err := approvals.EncodingOf(old).Encode(text)
	if err != nil {
		return "", turn.Mistakef("%v", err)
	}
	return "Edited " + file + ".", s.save(ctx, file, content)
}

// replaceMasked makes an edit in the text as the model has seen it, and then puts the secrets back.
func (s *Set) replaceMasked(file, text string, args editArgs) (string, error) {
	masked := s.Mask(text)
	edited, err := replace(masked, args.Old, args.New)
	// The model knows the real text of a value that it has written itself.
	if err != nil && masked != text && strings.Contains(text, args.Old) {
		edited, err = replace(text, args.Old, args.New)
	}
	if err != nil {
		return "", err
	}
	if edited, err = s.Unmask(edited, file); err != nil {
		return "", turn.Mistakef("%v", err)
	}
	return edited, nil
}

func (s *Set) save(ctx context.Context, file string, content []byte) error {
	err := s.Workspace.Changes().Write(ctx, file, content)
	if refusal, ok := errors.AsType[*shadow.Refusal](err); ok {
		if s.Refused != nil {
			s.Refused(refusal.Omission)
		}
		return turn.Mistakef("%v", refusal)
	}
	switch {
	case err == nil:
		return nil
	// The model can do nothing about a full disk, so that ends the run, which can be resumed.
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%s was not changed, because there is no room to write it: %w", file, err)
	}
	return turn.Mistakef("cannot write %s: %v", file, shadow.Cause(err))
}

// elision matches a comment that stands in for code.
var elision = regexp.MustCompile(`(?im)^\s*(//|#|/\*|<!--|--)[\s.…(\[]*(the )?(` +
	// "rest of the file unchanged"
	`(rest|remainder) of\b.*\b(unchanged|same|omitted|code|file|here|before)|` +
	// "... existing code ..."
	`(existing|remaining|previous|other|original) (code|functions|methods|lines|content|implementation)\b` +
	`[\s.…)\]]*(\*/|-->)?$|` +
	// "other methods remain the same"
	`.*\b(code|functions|methods|lines|else) (\w+ )?(unchanged|the same|omitted)).*`)

// refuseElision refuses text that drops lines of old and says in a comment that they are still there.
func refuseElision(old, text string) error {
	const harmlessLoss = 3 // lines
	if strings.Count(old, "\n")-strings.Count(text, "\n") <= harmlessLoss {
		return nil
	}
	for _, comment := range elision.FindAllString(text, -1) {
		comment = strings.TrimSpace(comment)
		if !strings.Contains(old, comment) {
			return turn.Mistakef("refused: %q stands in for code, which would be lost. "+
				"Give the text in full, or use edit on the lines that change", comment)
		}
	}
	return nil
}
