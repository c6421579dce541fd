// Package tokens counts text as a model's tokenizer does. The vocabulary is compiled in, and loaded on first use.
package tokens

import (
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// Encoding names the vocabulary. It is exact for OpenAI's models, and an estimate for others.
const Encoding = "o200k_base"

// The library's top package would link every other vocabulary too.
var tokenizer = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in text. Text that looks like a special token counts as plain text.
// It is safe for concurrent use.
func Count(text string) int {
	count, err := tokenizer().Count(text)
	if err != nil {
		panic(err) // only for a time-out or strict decoding, and neither is set
	}
	return count
}
