// Package embed gets embeddings from OpenAI, or from any server with the same API, such as Ollama or vLLM.
// With them, the search for tools goes by meaning as well as by words.
package embed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
)

const (
	// maxBatch is what the strictest of the usual servers, Text Embeddings Inference, takes by default.
	maxBatch = 32

	// attemptTimeout is the default limit on one attempt at a request. A search would rather go on with words than hang.
	attemptTimeout = 10 * time.Second
)

// OpenAI returns an Embedder that calls a model. The SDK reads OPENAI_BASE_URL and OPENAI_API_KEY; options such as
// option.WithBaseURL override them.
func OpenAI(model string, options ...option.RequestOption) runtime.Embedder {
	service := openai.NewEmbeddingService(
		slices.Concat(openai.DefaultClientOptions(), []option.RequestOption{option.WithRequestTimeout(attemptTimeout)}, options)...)
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		vectors := make([][]float32, 0, len(texts))
		for batch := range slices.Chunk(texts, maxBatch) {
			reply, err := service.New(ctx, openai.EmbeddingNewParams{
				Model: model,
				Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: batch},
			})
			if err == nil {
				vectors, err = appendInOrder(vectors, reply, len(batch))
			}
			if refusal, ok := errors.AsType[*openai.Error](err); ok && refusal.Message != "" { // its own text has only the status
				err = fmt.Errorf("%w: %.300q", err, refusal.Message)
			}
			if err != nil {
				return nil, fmt.Errorf("embedding with %s: %w", model, err)
			}
		}
		return vectors, nil
	}
}

func appendInOrder(vectors [][]float32, reply *openai.CreateEmbeddingResponse, want int) ([][]float32, error) {
	if reply == nil || len(reply.Data) != want {
		return nil, fmt.Errorf("the reply does not have one vector for each of %d texts", want)
	}
	// Some servers leave the index out, or at zero, and then their order holds.
	slices.SortStableFunc(reply.Data, func(a, b openai.Embedding) int { return int(a.Index - b.Index) })
	for _, data := range reply.Data {
		vector := lists.Map(data.Embedding, func(x float64) float32 { return float32(x) })
		vectors = append(vectors, vector)
	}
	return vectors, nil
}
