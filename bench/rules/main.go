// Rules times the judgement of a call under ten rules against two policy engines, and measures how rules scale.
package main

import "github.com/dendronc/dendron/bench/internal/measure"

func main() {
	measure.Main(func(r *measure.Report) {
		judgements(r)
		growth(r)
	})
}
