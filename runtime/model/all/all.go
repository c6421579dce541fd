// Package all opens a model of any provider by its name, and so links all three SDKs.
package all

import (
	"context"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/model/gemini"
	"github.com/dendronc/dendron/runtime/model/openai"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

// Sources returns the four providers. Each reads the environment when its first model is opened.
func Sources() []model.Source {
	return []model.Source{anthropic.Source(), gemini.Source(), openai.Source(), openaichat.Source()}
}

// Open returns the model for a name such as "anthropic/claude-sonnet-5-5".
func Open(ctx context.Context, name string) (model.Model, error) {
	return model.Open(ctx, name, Sources()...)
}
