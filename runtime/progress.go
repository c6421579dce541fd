package runtime

import "context"

// Progress is how far a running call has come.
type Progress struct {
	Done    float64 // grows with each report
	Total   float64 // zero if unknown
	Message string
}

type progressKey struct{}

// WithProgress returns a context in which calls report their progress to report.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ProgressOf returns the function to which a handler reports its progress, or nil if nobody listens.
func ProgressOf(ctx context.Context) func(Progress) {
	report, _ := ctx.Value(progressKey{}).(func(Progress))
	return report
}
