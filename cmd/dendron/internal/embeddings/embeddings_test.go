package embeddings_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/cmd/dendron/internal/embeddings"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/testkit/embedtest"
	"github.com/dendronc/dendron/runtime"
)

const shop = `package shop
/// Asks the courier.
tool track_shipment()
/// Pays money.
tool refund()
`

// general is some words that the model knows, among made-up ones.
func general() []string {
	words := []string{"parcel", "parcels", "reimburse", "the"}
	for _, a := range "bdfgklmnprtvz" {
		for _, b := range "bdfgklmnprtvz" {
			words = append(words, "q"+string(a)+"o"+string(b))
		}
	}
	return words
}

func compile(t *testing.T, source string, vectors *index.Vectors) *compiler.Program {
	t.Helper()
	files := fstest.MapFS{"shop.dendron": {Data: []byte(source)}}
	if vectors != nil {
		files[index.FileName] = &fstest.MapFile{Data: encode(t, vectors)}
	}
	program, err := compiler.Load(".", compiler.Options{FS: files})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func encode(t *testing.T, vectors *index.Vectors) []byte {
	t.Helper()
	data, err := vectors.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func newJob(t *testing.T, source string) embeddings.Job {
	return embeddings.Job{Tools: compile(t, source, nil).Tools, Model: "toy", Embed: embedtest.Embed, General: general()}
}

func run(t *testing.T, job embeddings.Job, wantEmbedded int) *index.Vectors {
	t.Helper()
	vectors, embedded, err := job.Run(t.Context())
	if err != nil || embedded != wantEmbedded {
		t.Fatalf("embedded %d tools, want %d; error %v", embedded, wantEmbedded, err)
	}
	return vectors
}

func first(matches []runtime.Match) string {
	if len(matches) == 0 {
		return "nothing"
	}
	return matches[0].Tool.Name()
}

func TestBakedWordsNeedNoModel(t *testing.T) {
	job := newJob(t, shop)
	job.Extra = []string{"Paquete"}
	program := compile(t, shop, run(t, job, 2))
	p := program.Runtime()
	for query, want := range map[string]string{
		"where are my parcels?": "track_shipment", "mi paquete": "track_shipment", "reimbursing": "refund", "giraffe": "nothing",
	} {
		if got := first(p.Search(query, 1)); got != want {
			t.Errorf("%q finds %s, want %s", query, got, want)
		}
	}
	if reasons := p.Explain("parcel", p.Search("parcel", 1)[0].Tool); len(reasons) != 1 || reasons[0].Kind != runtime.ReasonRelated {
		t.Errorf("the reasons are %v", reasons)
	}
	learned, err := program.Extend(`extend refund { note "ask first" }`)
	if err != nil || len(program.Warnings) > 0 || first(learned.Runtime().Search("parcel", 1)) != "track_shipment" {
		t.Errorf("learning lost the embeddings: %v, %v", err, program.Warnings)
	}
}

func TestOnlyChangesAreEmbedded(t *testing.T) {
	var texts atomic.Int64
	cache := filepath.Join(t.TempDir(), "cache")
	counted := func(source string, previous *index.Vectors) embeddings.Job {
		job := newJob(t, source)
		job.Previous, job.CacheFile = previous, cache
		job.Embed = func(ctx context.Context, batch []string) ([][]float32, error) {
			texts.Add(int64(len(batch)))
			return embedtest.Embed(ctx, batch)
		}
		texts.Store(0)
		return job
	}
	old := run(t, counted(shop, nil), 2)
	if run(t, counted(shop, old), 0) != old || texts.Load() != 0 {
		t.Errorf("a run with no change sent %d texts", texts.Load())
	}
	edited := strings.Replace(shop, "Pays money.", "Pays the money.", 1)
	stale := compile(t, edited+"tool ship_shipment()", old)
	if text := stale.Warnings.Text(); !strings.Contains(text, "refund has changed") || !strings.Contains(text, "ship_shipment is new") {
		t.Errorf("the warnings are:\n%s", text)
	}
	if got := first(stale.Runtime().Search("ship my shipment", 1)); got != "ship_shipment" {
		t.Errorf("a new tool lost to %s", got)
	}
	next := run(t, counted(edited, old), 1)
	if texts.Load() != 2 || len(compile(t, edited, next).Warnings) > 0 { // the tool, and the check of the model
		t.Errorf("one edit sent %d texts, or left a warning", texts.Load())
	}

	swapped := counted(shop, next)
	swapped.Embed = func(ctx context.Context, batch []string) ([][]float32, error) {
		vectors, err := embedtest.Embed(ctx, batch)
		for _, vector := range vectors {
			slices.Reverse(vector)
		}
		return vectors, err
	}
	if got := first(compile(t, shop, run(t, swapped, 2)).Runtime().Search("parcel", 1)); got != "track_shipment" {
		t.Errorf("with another model behind the name, found %s", got)
	}
}

func TestAFailedRunKeepsItsWork(t *testing.T) {
	job := newJob(t, shop)
	job.CacheFile = filepath.Join(t.TempDir(), "cache")
	job.Embed = func(ctx context.Context, batch []string) ([][]float32, error) {
		if strings.Contains(batch[0], ":") {
			return nil, errors.New("out of credit")
		}
		return embedtest.Embed(ctx, batch)
	}
	if _, _, err := job.Run(t.Context()); err == nil || err.Error() != "out of credit" {
		t.Fatalf("the error is %v", err)
	}
	job.Embed = func(ctx context.Context, batch []string) ([][]float32, error) {
		if slices.Contains(batch, "parcel") {
			t.Error("the words were embedded again")
		}
		return embedtest.Embed(ctx, batch)
	}
	run(t, job, 2)
}

func TestHybridSearch(t *testing.T) {
	p := compile(t, shop, run(t, newJob(t, shop), 2)).Runtime()
	if got := first(p.Search("paquete", 1)); got != "nothing" {
		t.Fatalf("words alone find %s", got)
	}
	for query, want := range map[string]string{"paquete": "track_shipment", "giraffe": "nothing", " ": "nothing"} {
		if matches, err := p.HybridSearch(t.Context(), embedtest.Embed, runtime.Query{Text: query}); err != nil || first(matches) != want {
			t.Errorf("%q finds %v, want %s; error %v", query, matches, want, err)
		}
	}

	reply := func(vectors ...[]float32) runtime.Embedder {
		return func(context.Context, []string) ([][]float32, error) { return vectors, nil }
	}
	for want, embed := range map[string]runtime.Embedder{
		"refused":      func(context.Context, []string) ([][]float32, error) { return nil, errors.New("refused") },
		"no embedder":  nil,
		"0 vectors":    reply(),
		"2 dimensions": reply([]float32{1, 2}),
		"length 0":     reply(make([]float32, embedtest.Dimensions)),
		"length NaN":   reply(slices.Repeat([]float32{float32(math.NaN())}, embedtest.Dimensions)),
	} {
		matches, err := p.HybridSearch(t.Context(), embed, runtime.Query{Text: "refund me"})
		if first(matches) != "refund" || !errors.Is(err, runtime.ErrWordsOnly) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: found %v with the error %v", want, matches, err)
		}
	}
}

// The fixture stands for the files that users have committed. A new version gets a new one beside it.
func TestVersion1StillReads(t *testing.T) {
	program, err := compiler.Load("../../../../internal/compiler/index/testdata/v1", compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := first(program.Runtime().Search("parcel", 1)); got != "track_shipment" || len(program.Warnings) > 0 {
		t.Errorf("found %s, with the warnings %v", got, program.Warnings)
	}
}
