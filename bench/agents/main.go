// Command agents measures what a conversation costs in tokens, and what a step of the loop costs in time.
package main

import (
	"context"

	"github.com/dendronc/dendron/bench/internal/measure"
)

var ctx = context.Background()

func main() {
	measure.Main(func(r *measure.Report) {
		conversationCost(r)
		loopOverhead(r)
	})
}
