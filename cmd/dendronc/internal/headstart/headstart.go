// Package headstart prepares the process for a short run that mostly allocates. It is imported for that effect alone.
//
// Go initialises packages in the order of their paths, as far as their imports allow. So this one, which imports little,
// comes before the JSON Schema library, and its work is done on another core while that compiles its meta-schemas.
package headstart

import (
	"runtime"
	"runtime/debug"

	"github.com/dendronc/dendron/grammar"
)

// headroom is never touched, so it takes no real memory, but the garbage collector counts it. That spares the many early
// collections of a heap that mostly grows. A higher GOGC would too, but would multiply a large program's peak.
var headroom []byte //nolint:unused // only the garbage collector reads it

const headroomSize = 64 << 20

func init() {
	percent := debug.SetGCPercent(-1) // or each large block would start a collection
	headroom = make([]byte, headroomSize)
	advised := adviseHugePages(2 * headroomSize)
	debug.SetGCPercent(percent)
	if advised {
		runtime.GC() // frees the block, which the heap then grows into
	}
	go grammar.Parse(&grammar.Source{Text: "package p"}) // builds the parser
}
