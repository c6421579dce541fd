package search

import (
	"math"

	"github.com/dendronc/dendron/runtime/table"
)

// Model returns the name of the model that embedded the tools and the length of its vectors, or "" and 0.
func (x Index) Model() (name string, dimensions int) {
	all := table.Strings(x)
	return all.At(PartModel), table.Uint32s(all.At(PartCenter)).Len()
}

// addVector compares every tool with the request. It takes and returns the number of touched tools.
//
// Both sides have the model's mean vector taken off, since many models put all texts in a narrow cone, where every
// cosine is high.
func (s *searcher) addVector(count int, vector []float32) int {
	center, scale := table.Uint32s(s.all.At(PartCenter)), 1/Length(vector)
	s.centered = s.centered[:0]
	for i, v := range vector {
		s.centered = append(s.centered, v*scale-math.Float32frombits(uint32(center.At(i))))
	}
	scale = 1 / Length(s.centered)
	vectors := s.list(PartVectors)
	for tool := range vectors.Len() {
		// The test also turns away the NaN that comes of a missing vector or a zero one.
		if gain := cosineWeight * (scale*project(s.centered, vectors.At(tool)) - cosineFloor); gain > 0 {
			count = s.addMeaning(count, int32(tool), gain)
		}
	}
	return count
}

// Length returns the Euclidean length of a vector.
func Length(vector []float32) float32 {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	return float32(math.Sqrt(squares))
}

// project returns the length of vector along a direction given in int8s.
func project(vector []float32, direction string) float32 {
	var dot float32
	var squares int
	for i, v := range vector[:len(direction)] {
		d := int(int8(direction[i]))
		dot += v * float32(d)
		squares += d * d
	}
	return dot / float32(math.Sqrt(float64(squares)))
}

// fillInMeaning estimates the meaning score of a tool that has no vector, being newer than the embeddings, so that it
// loses no rank. The estimate is a least-squares fit of the other candidates' meaning scores to their word scores.
func (s *searcher) fillInMeaning() {
	if s.all.At(PartModel) == "" {
		return
	}
	vectors := s.list(PartVectors)
	var products, squares float32
	for i := range s.candidates {
		if c := &s.candidates[i]; vectors.At(int(c.tool)) != "" {
			products += c.meaning * c.whole
			squares += c.whole * c.whole
		}
	}
	for i := range s.candidates {
		if c := &s.candidates[i]; squares > 0 && c.fits && vectors.At(int(c.tool)) == "" {
			c.meaning = c.whole * products / squares
		}
	}
}
