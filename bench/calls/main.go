// Calls measures one gated call, and the time from a program's start to its first answer.
package main

import "github.com/dendronc/dendron/bench/internal/measure"

func main() {
	measure.Main(func(r *measure.Report) {
		gatedCalls(r)
		firstAnswer(r)
	})
}
