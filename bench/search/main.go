// Command search compares Dendron's tool search with its peers, for ranking and for speed.
//
//	go run ./search [-only ranking|speed|sweep]
//
// The sweep runs only on request. The first run downloads a model and embeds every text; bench/.cache keeps the
// vectors, and the rankings of the peers.
package main

import (
	"flag"

	"github.com/dendronc/dendron/bench/internal/measure"
)

func main() {
	only := flag.String("only", "", "run one `part`: ranking, speed or sweep")
	flag.Parse()
	measure.Main(func(r *measure.Report) {
		corpus, ok := r.Corpus("tool search", "search")
		if !ok {
			return
		}
		server := startModel()
		defer server.stop()
		sets := loadSets(corpus, server)
		if *only == "" || *only == "ranking" {
			compareRanking(r, sets, server)
			compareExamples(r, sets[0], corpus)
		}
		if *only == "" || *only == "speed" {
			compareSpeed(r, sets[len(sets)-1])
		}
		if *only == "sweep" {
			sweep(r, sets, server)
		}
	})
}
