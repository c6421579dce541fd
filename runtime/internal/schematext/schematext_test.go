package schematext_test

import (
	"testing"

	"github.com/dendronc/dendron/runtime/internal/schematext"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestASchemaThatFitsIsWhole(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object","properties":{"a b":{"const":1},"c":true},"required":["c","d"]}`:          `{"a b"?: 1, c: any, ...} (required: ["d"])`,
		`{"type":["array","null"],"items":{"$ref":"#/$defs/N"},"$defs":{"N":{"type":"integer"}}}`:   "Array<N>|null\n  type N = integer",
		`{"type":"object","additionalProperties":{"anyOf":[{"type":"string"},{"enum":[1,null]}]}}`:  `{[key: string]: string|1|null}`,
		`{"type":"array","items":false,"prefixItems":[{}],"description":"ends */ here\nand there"}`: `Array<any> (items: false, prefixItems: [{}]) /* ends * / here and there */`,
	} {
		if got, err := schematext.Fit(jsonv.Value(schema), "", len(want)); got != (schematext.Part{Text: want}) {
			t.Errorf("%s gives %s, %v", schema, got, err)
		}
	}
}
