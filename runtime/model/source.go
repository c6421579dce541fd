package model

import (
	"context"
	"fmt"
	"strings"
)

// Source opens the models whose names begin with its prefix and a slash. Each provider's package has a function
// Source that returns one, and a program passes the ones it wants: nothing registers itself.
type Source struct {
	Prefix string // such as "anthropic"
	// Open is given the rest of the name. It is called for every run, so it is cheap and sends nothing.
	Open func(ctx context.Context, name string) (Model, error)
}

// Open returns the model for a name such as "anthropic/claude-sonnet-5-5".
func Open(ctx context.Context, name string, sources ...Source) (Model, error) {
	prefix, rest, _ := strings.Cut(name, "/")
	if prefix == "" || rest == "" {
		return nil, fmt.Errorf("the model name %q is not of the form provider/model, as in \"anthropic/claude-sonnet-5-5\"", name)
	}
	known := make([]string, len(sources))
	for i, source := range sources {
		if source.Prefix == prefix {
			return source.Open(ctx, rest)
		}
		known[i] = source.Prefix
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("nothing can open the model %q: this program was given no provider", name)
	}
	return nil, fmt.Errorf("nothing can open the model %q: this program's providers are %s", name, strings.Join(known, ", "))
}
