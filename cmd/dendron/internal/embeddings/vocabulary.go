package embeddings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tiktoken "github.com/pkoukk/tiktoken-go-loader"

	"github.com/dendronc/dendron/internal/compiler/index"
)

// GeneralWords returns about 30,000 common English words: the whole words among the tokens of two vocabularies that
// OpenAI publishes with tiktoken under the MIT license. The first has many words from code, the second only prose.
func GeneralWords() ([]string, error) {
	var words []string
	for _, name := range []string{"cl100k_base.tiktoken", "r50k_base.tiktoken"} {
		ranks, err := tiktoken.NewOfflineLoader().LoadTiktokenBpe(name)
		if err != nil {
			return nil, err
		}
		for _, token := range slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) }) {
			word, startsWord := strings.CutPrefix(strings.ToLower(token), " ")
			if startsWord && len(word) >= 3 && word[1:] == token[2:] && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
				words = append(words, word)
			}
		}
	}
	return words, nil
}

// vocabulary is the words to embed, grouped into terms. The general ones come first.
type vocabulary struct {
	words        []string
	terms        [][]int // the places in words of each term's forms, commonest first
	generalWords int
	generalTerms int
}

func newVocabulary(general, others []string) *vocabulary {
	v, termOf, seen := &vocabulary{}, map[string]int{}, map[string]bool{}
	add := func(list []string) {
		stems := index.Terms(list)
		for _, word := range list {
			term, known := termOf[stems[word]]
			if stems[word] == "" || seen[word] || known && term < v.generalTerms || strings.ContainsRune(word, ':') {
				continue
			}
			if !known {
				term = len(v.terms)
				termOf[stems[word]] = term
				v.terms = append(v.terms, nil)
			}
			v.terms[term] = append(v.terms[term], len(v.words))
			v.words = append(v.words, word)
			seen[word] = true
		}
	}
	add(general)
	v.generalWords, v.generalTerms = len(v.words), len(v.terms)
	add(others)
	return v
}
