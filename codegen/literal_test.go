package codegen

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/table"
)

func TestAFieldAddedToATableIsPrintedOrRefused(t *testing.T) {
	type grown struct {
		Weight float64
		Kinds  []table.Kind
		Lookup map[string]int
	}
	printed := func(row *grown) (string, error) {
		g, out := newGenerator(nil, nil, &folder{}), &source{}
		g.declareTable(out, row, "row")
		return string(out.text), g.err
	}

	text, err := printed(&grown{Weight: 0.5, Kinds: []table.Kind{table.List, 200}})
	if want := "{Weight: 0.5, Kinds: []table.Kind{table.List, 200}}"; err != nil || !strings.Contains(text, want) {
		t.Errorf("got %s and error %v, want %s", text, err, want)
	}
	if _, err := printed(&grown{Lookup: map[string]int{}}); err == nil {
		t.Error("a map, which needs work at start-up, was not refused")
	}
}
