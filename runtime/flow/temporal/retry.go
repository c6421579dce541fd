package temporal

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
)

const (
	maxQueryAttempts = 20
	maxHistoryReads  = 1000 // by one reader, who may follow a long run
	maxRetryPause    = 500 * time.Millisecond
)

// retry reads from Temporal again while the read fails in a way that passes. The SDK retries less, and for less long.
func retry(ctx context.Context, maxAttempts int, passes func(error) bool, read func() error) error {
	for attempt := 1; ; attempt++ {
		err := read()
		if err == nil || !passes(err) || attempt == maxAttempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(rand.N(maxRetryPause)):
		}
	}
}

// isBusy reports whether the server or the workflow had no time for a query.
func isBusy(err error) bool {
	return errors.As(err, new(*serviceerror.ResourceExhausted)) || errors.As(err, new(*serviceerror.Unavailable)) ||
		errors.As(err, new(*serviceerror.WorkflowNotReady)) || errors.As(err, new(*serviceerror.DeadlineExceeded)) ||
		errors.Is(err, context.DeadlineExceeded)
}

// lostItsPlace reports whether the server no longer takes a reader's place in a history, as happens with a busy
// workflow. Clients get no type of error for that.
func lostItsPlace(err error) bool {
	return strings.Contains(err.Error(), "branch token")
}
