// Package embeddings computes the file of embeddings that the compiler turns into search tables.
//
// It embeds each tool and each word of a general vocabulary, and notes for every word the tools that are unusually
// near to it. "Unusually" is measured for each tool against all the words, so that the figures mean the same
// whatever the model, and a tool with a vague description is not near to everything.
package embeddings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime"
)

// Job says what to embed, and with which model.
type Job struct {
	Tools    []*ir.Tool
	Previous *index.Vectors // its vectors are kept for the tools that have not changed; may be nil

	Model string
	Embed runtime.Embedder

	General []string // common words, commonest first; GeneralWords is the usual list
	Extra   []string // more single words to relate to the tools

	CacheFile string                              // keeps vectors between runs; "" for none
	Progress  func(stage string, done, total int) // may be nil
}

// Run returns the new contents of the file, and how many tools it had to embed.
// If nothing has changed it returns Previous, and calls no model.
func (job Job) Run(ctx context.Context) (_ *index.Vectors, embedded int, err error) {
	if job.Progress == nil {
		job.Progress = func(string, int, int) {}
	}
	vocab := newVocabulary(job.General, slices.Concat(job.Extra, index.Vocabulary(job.Tools)))
	if vocab.generalWords == 0 {
		return nil, 0, errors.New("the general vocabulary is empty")
	}
	next, texts := job.skeleton(vocab.words)
	if job.isCurrent(next) {
		return job.Previous, 0, nil
	}

	model, err := openModel(ctx, &job)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, model.saveCache()) }()
	wordVectors, err := model.embed(ctx, "embedding words", vocab.words)
	if err != nil {
		return nil, 0, err
	}
	next.Center = mean(wordVectors[:vocab.generalWords], vocab.generalWords)
	job.reuse(next)

	var missing []*index.Embedded
	var missingTexts []string
	for i := range next.Tools {
		if next.Tools[i].Vector == nil {
			missing, missingTexts = append(missing, &next.Tools[i]), append(missingTexts, texts[i])
		}
	}
	toolVectors, err := model.embed(ctx, "embedding tools", missingTexts)
	if err != nil {
		return nil, 0, err
	}
	for i, tool := range missing {
		tool.Vector = quantize(centered(toolVectors[i], next.Center))
	}
	job.findTheme(next)
	if err := relate(ctx, next, vocab, wordVectors, job.Progress); err != nil {
		return nil, 0, fmt.Errorf("relating words: %w", err)
	}
	model.forget(missingTexts) // the file has them now
	return next, len(missing), nil
}

// skeleton returns the file with no vectors yet, and the text of each of its tools. The tools are in the order of
// their names, so that moving one in the source changes nothing.
func (job *Job) skeleton(words []string) (*index.Vectors, []string) {
	tools := slices.SortedFunc(slices.Values(job.Tools), func(a, b *ir.Tool) int { return cmp.Compare(a.Outside, b.Outside) })
	next := &index.Vectors{Header: index.Header{Model: job.Model, Vocabulary: index.Digest(strings.Join(words, " "))}}
	splitter, texts := index.NewSplitter(), make([]string, len(tools))
	for i, tool := range tools {
		texts[i] = index.Text(tool, &splitter)
		next.Tools = append(next.Tools, index.Embedded{Tool: tool.Outside, Digest: index.Digest(texts[i])})
	}
	return next, texts
}

func (job *Job) isCurrent(next *index.Vectors) bool {
	old := job.Previous
	return old != nil && old.Model == next.Model && old.Vocabulary == next.Vocabulary &&
		slices.EqualFunc(old.Tools, next.Tools, func(a, b index.Embedded) bool { return a.Tool == b.Tool && a.Digest == b.Digest })
}

// reuse copies the vectors that still hold. The center tells whether the model behind the name is still the same.
func (job *Job) reuse(next *index.Vectors) {
	old := job.Previous
	if old == nil || old.Model != next.Model || !alike(old.Center, next.Center) {
		return
	}
	next.Center = old.Center
	byDigest := make(map[string][]byte, len(old.Tools))
	for _, tool := range old.Tools {
		byDigest[tool.Digest] = tool.Vector
	}
	for i := range next.Tools {
		next.Tools[i].Vector = byDigest[next.Tools[i].Digest]
	}
}

// findTheme takes the mean of the tools, made smaller where they are too few to have a theme. It keeps the last
// theme while that is close, since a new one changes every line of the file.
func (job *Job) findTheme(next *index.Vectors) {
	const (
		padding  = 32   // as if so many more tools lay at the center
		maxDrift = 0.03 // how far the theme may move before it is replaced
	)
	vectors := lists.Map(next.Tools, func(tool index.Embedded) []float32 { return dequantize(tool.Vector) })
	next.Theme = mean(append(vectors, make([]float32, len(next.Center))), len(vectors)+padding)
	if old := job.Previous; old != nil && slices.Equal(old.Center, next.Center) && len(old.Theme) == len(next.Theme) &&
		search.Length(difference(old.Theme, next.Theme)) < maxDrift {
		next.Theme = old.Theme
	}
}
