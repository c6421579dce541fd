package schematext_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/internal/schematext"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestWrite(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object","properties":{"a b":{"const":1},"c":true},"required":["c","d"]}`:          `{"a b"?: 1, c: any, ...} (required: ["d"])`,
		`{"type":["array","null"],"items":{"$ref":"#/$defs/N"},"$defs":{"N":{"type":"integer"}}}`:   "Array<N>|null\n  type N = integer",
		`{"type":"object","additionalProperties":{"anyOf":[{"type":"string"},{"enum":[1,null]}]}}`:  `{[key: string]: string|1|null}`,
		`{"type":"array","items":false,"prefixItems":[{}],"description":"ends */ here\nand there"}`: `Array<any> (items: false, prefixItems: [{}]) /* ends * / here and there */`,
	} {
		var b strings.Builder
		schematext.Write(&b, jsonv.Value(schema))
		if b.String() != want {
			t.Errorf("%s gives %s", schema, &b)
		}
	}
}
