// Package awkward declares the names that generated code would otherwise take.
package awkward

type (
	context  struct{}
	program  struct{}
	sections struct{}
	runtime  struct{}
	table    struct{}
	jsonv    struct{}
)

func callSend()   {}
func asHandlers() {}

var _ = []any{context{}, program{}, sections{}, runtime{}, table{}, jsonv{}, callSend, asHandlers}
