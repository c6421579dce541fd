package embeddings

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/search"
)

const (
	batchSize   = 32
	maxInFlight = 4
	// probe is embedded on every run, to learn whether the cached vectors are from the model that now answers.
	probe = "Search the catalog for a tool."
)

// model is an embedder that checks what it gets, and remembers it.
type model struct {
	job        *Job
	dimensions int
	cache      map[string][]float32 // unit vectors, by text
	changed    bool
}

func openModel(ctx context.Context, job *Job) (*model, error) {
	m := &model{job: job}
	fresh, err := m.call(ctx, []string{probe})
	if err != nil {
		return nil, err
	}
	m.dimensions = len(fresh[0])
	data, err := os.ReadFile(job.CacheFile)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&m.cache) != nil || !alike(m.cache[probe], fresh[0]) {
		m.cache = map[string][]float32{probe: fresh[0]} // a cache that is missing, damaged or stale costs only time
	}
	return m, nil
}

// embed returns a unit vector for each text. What it got before a failure stays in the cache.
func (m *model) embed(ctx context.Context, stage string, texts []string) ([][]float32, error) {
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return m.cache[text] != nil })
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlight)
	var mu sync.Mutex
	done := 0
	for batch := range slices.Chunk(missing, batchSize) {
		group.Go(func() error {
			vectors, err := m.call(groupCtx, batch)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for i, text := range batch {
				m.cache[text] = vectors[i]
			}
			m.changed, done = true, done+len(batch)
			m.job.Progress(stage, done, len(missing))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	vectors := lists.Map(texts, func(text string) []float32 { return m.cache[text] })
	return vectors, nil
}

func (m *model) call(ctx context.Context, texts []string) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	vectors, err := m.job.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("the model gave %d vectors for %d texts", len(vectors), len(texts))
	}
	for i, vector := range vectors {
		if m.dimensions != 0 && len(vector) != m.dimensions {
			return nil, fmt.Errorf("the model gave vectors of %d and of %d dimensions", m.dimensions, len(vector))
		}
		if length := float64(search.Length(vector)); length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
			return nil, fmt.Errorf("the model gave a vector of length %v for %.40q", length, texts[i])
		}
		vectors[i] = unit(slices.Clone(vector))
	}
	return vectors, nil
}

func (m *model) forget(texts []string) {
	for _, text := range texts {
		delete(m.cache, text)
	}
}

func (m *model) saveCache() error {
	if !m.changed || m.job.CacheFile == "" {
		return nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m.cache); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.job.CacheFile), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(m.job.CacheFile, data.Bytes(), 0o600)
}
