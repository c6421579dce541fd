package embeddings

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/search"
)

func vec(v []float32) blas32.Vector { return blas32.Vector{N: len(v), Inc: 1, Data: v} }

// unit scales v, in place, to length one.
func unit(v []float32) []float32 {
	if length := search.Length(v); length > 0 {
		blas32.Scal(1/length, vec(v))
	}
	return v
}

// mean divides the sum of vectors by count.
func mean(vectors [][]float32, count int) []float32 {
	sum := make([]float32, len(vectors[0]))
	for _, v := range vectors {
		blas32.Axpy(1/float32(count), vec(v), vec(sum))
	}
	for i, x := range sum {
		sum[i] = float32(math.Round(float64(x)*1e5) / 1e5) // more digits would only lengthen the file
	}
	return sum
}

func difference(a, b []float32) []float32 {
	a = slices.Clone(a)
	blas32.Axpy(-1, vec(b), vec(a))
	return a
}

// centered returns the direction from center to v.
func centered(v, center []float32) []float32 { return unit(difference(v, center)) }

// alike reports whether two vectors differ by no more than two runs of one model do.
func alike(a, b []float32) bool {
	return len(a) == len(b) && blas32.Dot(vec(a), vec(b)) > 0.999*search.Length(a)*search.Length(b)
}

// quantize keeps the direction of v, as int8s.
func quantize(v []float32) []byte {
	largest := max(slices.Max(v), -slices.Min(v), math.SmallestNonzeroFloat32)
	return lists.Map(v, func(x float32) byte { return byte(int8(math.Round(float64(x / largest * math.MaxInt8)))) })
}

func dequantize(packed []byte) []float32 {
	v := lists.Map(packed, func(b byte) float32 { return float32(int8(b)) })
	return unit(v)
}
