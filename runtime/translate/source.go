package translate

import (
	"context"

	"vouch/runtime/runs"
)

func (j *job) checkSource(context.Context, briefing) (notes []string, fix runs.Draft, err error) {
	return nil, fix, nil
}

func (j *job) checkFix(_ context.Context, draft runs.Draft) (runs.Draft, error) { return draft, nil }
