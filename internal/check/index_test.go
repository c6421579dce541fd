package check_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func TestAnIndexChangesNoArgument(t *testing.T) {
	names := []string{"a", "b", "a\n", `a\n`, "é"}
	tool := &table.Tool{Params: &table.Type{Kind: table.Record}}
	for _, name := range names {
		tool.Params.Fields = append(tool.Params.Fields, table.Field{Name: name, Type: &table.JSONType, Optional: true})
	}
	for raw, mayRound := range map[string]bool{
		`{}`: false,
		`{ "a" : "0.12345678901234567890", "\u0062" : {"a": [2]} }`: false,
		`{"a\\n":1,"a\n":"x\"y","é":[0.12345678901234567890]}`:      true,
	} {
		for _, pins := range [][]jsonv.Member{nil, {{Key: "b", Value: `{"a":[2]}`}}} {
			var index table.ArgIndex
			args, _, err := check.IndexedCall(tool, []byte(raw), pins, nil, &index)
			if err != nil || index.Args != args || len(index.Members) != args.Len() || check.MayRound(args, &index) != mayRound {
				t.Fatalf("%s with the pins %v gave %s, %+v, %v", raw, pins, args, index, err)
			}
			for _, args := range []jsonv.Value{args, `{"b":"another"}`} {
				scope := table.Scope{Args: args, Index: &index}
				for _, name := range names {
					if got, want := scope.Arg(name), args.Field(name); got != want {
						t.Errorf("%q of %s is %s, want %s", name, args, got, want)
					}
				}
			}
		}
	}
}
