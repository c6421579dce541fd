package main

import (
	"testing"

	"github.com/dendronc/dendron/bench/rules/shop"
)

// These are for profiles. The figures that count come from running the area.

func BenchmarkJudge(b *testing.B) {
	call := judging(withOrdersRead(newWalk(shop.Program)), allowed)
	for b.Loop() {
		call()
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, source := range map[string]string{"tools": fewRules(4000), "rules": manyRules(1000)} {
		w := afterAllReads(source)
		for task, run := range map[string]func(){"compile": compiling(source), "offered": offering(w), "refusal": refusing(w)} {
			b.Run(name+"/"+task, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
