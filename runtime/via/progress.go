package via

import (
	"context"

	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// Progress is a server's report on a running call: Done of Total, which is 0 if it is not known, and a Message.
type Progress = backend.Progress

type progressKey struct{}

// WithProgress returns a context whose calls ask their server for progress. Report gets a call's reports in order,
// before the call returns; if it falls far behind, some are dropped.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func progressOf(ctx context.Context, secrets backend.Secrets) func(Progress) {
	report, _ := ctx.Value(progressKey{}).(func(Progress))
	if report == nil {
		return nil
	}
	return func(p Progress) {
		p.Message = secrets.HideCredentials(p.Message)
		report(p)
	}
}
