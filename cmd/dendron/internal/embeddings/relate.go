package embeddings

import (
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/search"
)

// maxToolsAtOnce bounds the memory for cosines at a few megabytes.
const maxToolsAtOnce = 128

// neighbor is a tool, seen from a word, or a word, seen from a tool.
type neighbor struct {
	id       int32
	nearness float32
}

// insertNearest keeps list in order, nearest first, and no longer than limit.
func insertNearest(list []neighbor, n neighbor, limit int) []neighbor {
	at := len(list)
	for at > 0 && list[at-1].nearness < n.nearness {
		at--
	}
	if at >= limit {
		return list
	}
	return slices.Insert(list[:min(len(list), limit-1)], at, n)
}

// relate fills in each tool's related words, from a vector for each word of the vocabulary.
func relate(ctx context.Context, v *index.Vectors, vocab *vocabulary, vectors [][]float32, progress func(string, int, int)) error {
	words, general := make([]string, len(vocab.terms)), vocab.generalTerms
	wordMatrix := matrix(len(words), len(v.Center), func(term int) []float32 {
		forms := lists.Map(vocab.terms[term], func(word int) []float32 { return centered(vectors[word], v.Center) })
		words[term] = vocab.words[vocab.terms[term][0]]
		return unit(mean(forms, 1))
	})
	nearest := make([][]neighbor, len(words))
	cosines := make([]float32, maxToolsAtOnce*len(words))
	for start := 0; start < len(v.Tools); start += maxToolsAtOnce {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Vectors are read as the file has them, so that a run that reuses them agrees with one that does not.
		tools := v.Tools[start:min(start+maxToolsAtOnce, len(v.Tools))]
		toolMatrix := matrix(len(tools), len(v.Center), func(i int) []float32 { return centered(dequantize(tools[i].Vector), v.Theme) })
		blas32.Gemm(blas.NoTrans, blas.Trans, 1, toolMatrix, wordMatrix, 0,
			blas32.General{Rows: len(tools), Cols: len(words), Stride: len(words), Data: cosines})
		for i := range tools {
			row := cosines[i*len(words):][:len(words)]
			perTenth := 10 * float32(math.Sqrt(float64(general))) / search.Length(row[:general])
			for word, cosine := range row {
				if nearness := cosine * perTenth; nearness >= float32(index.MinNearness) {
					nearest[word] = insertNearest(nearest[word], neighbor{int32(start + i), nearness}, index.MaxRelated)
				}
			}
		}
		progress("relating words to tools", start+len(tools), len(v.Tools))
	}

	byTool := make([][]neighbor, len(v.Tools))
	for word, tools := range nearest {
		for _, tool := range tools {
			byTool[tool.id] = append(byTool[tool.id], neighbor{int32(word), min(tool.nearness, 999)})
		}
	}
	for i, related := range byTool {
		slices.SortStableFunc(related, func(a, b neighbor) int { return int(b.nearness) - int(a.nearness) })
		var text []byte
		for _, word := range related {
			text = strconv.AppendInt(append(text, " "+words[word.id]+":"...), int64(word.nearness), 10)
		}
		v.Tools[i].Related = string(text[min(len(text), 1):])
	}
	return nil
}

func matrix(rows, columns int, row func(int) []float32) blas32.General {
	data := make([]float32, 0, rows*columns)
	for i := range rows {
		data = append(data, row(i)...)
	}
	return blas32.General{Rows: rows, Cols: columns, Stride: columns, Data: data}
}
