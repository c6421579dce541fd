// Command search compares Dendron's tool search with its peers, for ranking and for speed.
//
//	go run ./search [-only ranking|speed]
//
// The first run downloads a model and embeds every text; bench/.cache keeps the vectors, and the rankings of the peers.
package main

import (
	"flag"
	"fmt"

	"github.com/dendronc/dendron/bench/internal/measure"
)

func main() {
	only := flag.String("only", "", "run one `part`: ranking or speed")
	flag.Parse()
	measure.Main(func(r *measure.Report) {
		if *only != "" && *only != "ranking" && *only != "speed" {
			measure.Check(fmt.Errorf("there is no part %q", *only))
		}
		corpus, ok := r.Corpus("tool search", "search")
		if !ok {
			return
		}
		server := startModel()
		defer server.stop()
		sets := loadSets(corpus, server)
		if *only != "speed" {
			compareRanking(r, sets, server)
			compareExamples(r, sets[0], corpus)
		}
		if *only != "ranking" {
			compareSpeed(r, sets[len(sets)-1])
		}
	})
}
