package embed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/embed"
)

// This package has no embeddings, so the search falls back on words.
func ExampleOpenAI() {
	ctx, program := context.Background(), support.Program

	embedder := embed.OpenAI(program.EmbeddingModel())
	matches, err := program.HybridSearch(ctx, embedder, runtime.Query{Text: "where is my package?", Limit: 5})
	if err != nil {
		log.Print(err) // the matches are still good, from words alone
	}

	fmt.Println(matches[0].Tool)
	// Output: track_shipment
}
