package runtime

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime/table"
)

// DefaultSearchLimit is the number of matches that a Query with no Limit asks for.
const DefaultSearchLimit = 10

// Query is a search for tools. Tags, Inputs and Filter apply before the cut-off at Limit.
type Query struct {
	Text  string
	Limit int // DefaultSearchLimit if it is zero or less

	Tags   []string        // a tool must have all of these
	Inputs []string        // and, unless this is nil, need no argument but these
	Filter func(Tool) bool // and pass this

	// Boost multiplies a tool's score: 1 leaves it, and 0 drops the tool. It cannot make a tool fit, nor outrank a
	// tool that Text names.
	Boost func(Tool) float64
}

// Match is a tool that fits a query. Scores can be compared only within one search.
type Match struct {
	Tool  Tool
	Score float64
}

// Search returns at most limit tools that fit a request in plain words, best first. It returns none if none fits.
func (p *Program) Search(text string, limit int) []Match {
	return p.AppendSearch(nil, Query{Text: text, Limit: limit})
}

// AppendSearch appends the tools that fit q to matches, best first. It allocates nothing if matches has room.
func (p *Program) AppendSearch(matches []Match, q Query) []Match {
	return p.appendSearch(matches, &q, nil)
}

// An Embedder returns a vector for each text. Package runtime/embed has one for OpenAI-compatible endpoints.
type Embedder func(ctx context.Context, texts []string) ([][]float32, error)

// ErrWordsOnly is in the error of a hybrid search that fell back on words.
var ErrWordsOnly = errors.New("searched by words alone")

// maxEmbeddedQuery is in bytes. It keeps a pasted document within the context of small models.
const maxEmbeddedQuery = 2000

// HybridSearch is AppendSearch that also compares the meaning of the request with that of each tool. The package must
// have been compiled with the file that `dendron embed` writes, and embed must use the same model.
//
// The matches are good even if there is an error: they then come from words alone, and the error says why.
func (p *Program) HybridSearch(ctx context.Context, embed Embedder, q Query) ([]Match, error) {
	vector, err := p.embedQuery(ctx, embed, q.Text)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrWordsOnly, err)
	}
	return p.appendSearch(nil, &q, vector), err
}

// EmbeddingModel returns the name of the model that embedded the tools, or "" if none did.
func (p *Program) EmbeddingModel() string {
	name, _ := p.searchIndex().Model()
	return name
}

func (p *Program) embedQuery(ctx context.Context, embed Embedder, text string) ([]float32, error) {
	model, dimensions := p.searchIndex().Model()
	text = strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), maxEmbeddedQuery)], ""))
	switch {
	case model == "":
		return nil, fmt.Errorf("package %s has no embeddings; run dendron embed, and then go generate", p.Package)
	case embed == nil:
		return nil, errors.New("there is no embedder")
	case text == "":
		return nil, nil
	}
	vectors, err := embed(ctx, []string{text})
	switch {
	case err != nil:
		return nil, err
	case len(vectors) != 1:
		return nil, fmt.Errorf("the embedder gave %d vectors for one text", len(vectors))
	case len(vectors[0]) != dimensions:
		return nil, fmt.Errorf("the embedder gave %d dimensions, but %s gave the tools %d", len(vectors[0]), model, dimensions)
	}
	if length := float64(search.Length(vectors[0])); length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil, fmt.Errorf("the embedder gave a vector of length %v", length)
	}
	return vectors[0], nil
}

func (p *Program) appendSearch(matches []Match, q *Query, vector []float32) []Match {
	inner := search.Query{Text: q.Text, Limit: q.Limit, Vector: vector}
	if q.Limit <= 0 {
		inner.Limit = DefaultSearchLimit
	}
	if q.Filter != nil || len(q.Tags) > 0 || q.Inputs != nil {
		inner.Allow = func(id int32) bool { return q.allows(p.tool(id)) }
	}
	if q.Boost != nil {
		inner.Boost = func(id int32) float64 { return q.Boost(p.tool(id)) }
	}
	p.searchIndex().Search(inner, func(id int32, score float32) {
		matches = append(matches, Match{p.tool(id), float64(score)})
	})
	return matches
}

func (q *Query) allows(tool Tool) bool {
	for _, tag := range q.Tags {
		if !slices.Contains(tool.row().Tags, tag) {
			return false
		}
	}
	return (q.Inputs == nil || tool.runsWith(q.Inputs, nil)) && (q.Filter == nil || q.Filter(tool))
}

func (p *Program) searchIndex() search.Index { return search.Index(p.Sections.Section(table.Search)) }
