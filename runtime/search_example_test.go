package runtime_test

import (
	"fmt"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
)

func ExampleProgram_Search() {
	const request = "where is my pakage?"
	for _, match := range support.Program.Search(request, 3) {
		fmt.Println(match.Tool, support.Program.Explain(request, match.Tool))
	}
	// Output: track_shipment ["pakage" as "package" in examples]
}

func ExampleProgram_AppendSearch() {
	var matches []runtime.Match

	matches = support.Program.AppendSearch(matches[:0], runtime.Query{
		Text:   "order",
		Limit:  1,
		Tags:   []string{"orders"},
		Filter: runtime.Tool.Repeatable,
	})

	fmt.Println(matches[0].Tool)
	// Output: lookup_order
}
