package backend

import (
	"context"
	"errors"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// failure is a back end's error with its secrets masked. It does not wrap the original, which may hold one.
type failure struct {
	text    string
	wrapped []error
}

func (f *failure) Error() string { return f.text }

func (f *failure) Unwrap() []error { return f.wrapped }

// Masked returns an error that holds no secret, or nil for nil. It keeps only whether the outcome is unknown, the
// context's error, and a server's own refusal.
func Masked(ctx context.Context, err error, secrets setting.Secrets) error {
	if err == nil {
		return nil
	}
	f := &failure{text: secrets.Hide(err.Error())}
	if errors.Is(err, runtime.ErrUnknownOutcome) {
		f.wrapped = append(f.wrapped, runtime.ErrUnknownOutcome)
	}
	if ctx.Err() != nil {
		f.wrapped = append(f.wrapped, ctx.Err())
	}
	if refusal, ok := errors.AsType[*relay.Refusal](err); ok {
		// The data may have a URL for the user to open, so only credentials are masked there.
		data, _ := jsonv.Parse([]byte(secrets.HideCredentials(string(refusal.Data)))) // what is not JSON is left out
		f.wrapped = append(f.wrapped, &relay.Refusal{Code: refusal.Code, Message: secrets.Hide(refusal.Message), Data: data})
	}
	return f
}
