// Package embedtest is a small embedding model for tests, which knows a few groups of related words.
package embedtest

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"strings"
	"unicode"
)

// Dimensions is the length of a vector.
const Dimensions = 64

func topic(word string) string {
	switch word {
	case "parcel", "shipment", "courier", "paquete":
		return "shipment"
	case "reimburse", "refund", "money":
		return "refund"
	}
	return word
}

// Embed adds up a random vector for each word of a text. Related words share theirs.
func Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = make([]float32, Dimensions)
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			hash := fnv.New64a()
			hash.Write([]byte(topic(word)))
			random := rand.New(rand.NewPCG(hash.Sum64(), 0))
			for d := range vectors[i] {
				vectors[i][d] += float32(random.IntN(3) - 1)
			}
		}
	}
	return vectors, nil
}

// Handle serves Embed in the form of OpenAI's API, for the model "toy". It answers in reverse order, as it may.
func Handle(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []string
	}
	w.Header().Set("Content-Type", "application/json")
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Model != "toy" || !strings.HasSuffix(r.URL.Path, "/embeddings") {
		w.WriteHeader(http.StatusNotFound)
		_, _ = w.Write([]byte(`{"error": {"message": "no such model"}}`))
		return
	}
	vectors, _ := Embed(r.Context(), request.Input)
	data := make([]map[string]any, len(vectors))
	for i, vector := range vectors {
		data[len(data)-1-i] = map[string]any{"index": i, "embedding": vector}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}
