package check_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func TestPinsAloneAreCheckedAsWithEmptyArguments(t *testing.T) {
	types := []*table.Type{&table.IntType, &table.StringType, &table.BoolType, {Kind: table.Int, Limits: &table.Limits{Max: "5"}}}
	values := []jsonv.Value{"7", "7", `"a\n"`, "true", "-1", "1.0", "null", "", "99999999999999999999"}
	r := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		params, pins := &table.Type{Kind: table.Record}, []jsonv.Member{}
		for _, name := range []string{"a", "b", `"c"`}[:1+r.IntN(3)] {
			params.Fields = append(params.Fields, table.Field{Name: name, Type: types[r.IntN(len(types))], Optional: r.IntN(2) == 0})
			if r.IntN(4) > 0 {
				pins = append([]jsonv.Member{{Key: name, Value: values[r.IntN(len(values))]}}, pins...)
			}
		}
		got, gotErr := check.Args(params, nil, pins)
		want, wantErr := check.Args(params, []byte("{}"), pins)
		if got != want || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
			t.Fatalf("%v: got %s, %v; want %s, %v", pins, got, gotErr, want, wantErr)
		}
	}
}
