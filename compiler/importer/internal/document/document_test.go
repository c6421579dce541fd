package document_test

import (
	"testing"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func samples() map[string]jsonv.Value {
	return map[string]jsonv.Value{
		"\uFEFF{ \"z\": 9007199254740993 ,\r\n\"a\": [ 1.10 , true , null, \"\\u00e9\"] }": `{"z":9007199254740993,"a":[1.10,true,null,"é"]}`,
		`{"a":1,"b":2,"a":3}`:                                  `{"a":3,"b":2}`,
		"z: 123456789012345678901234567890\n200: ok":           `{"z":123456789012345678901234567890,"200":"ok"}`,
		"- [NO, on, True, ~, 2024-01-31, '1', 0x1F, .5, .inf]": `[["NO","on",true,null,"2024-01-31","1",31,0.5,".inf"]]`,
		"a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}":                `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`,
	}
}

func TestParseKeepsOrderAndDigits(t *testing.T) {
	for text, want := range samples() {
		if node, err := document.Parse([]byte(text)); err != nil || node.JSON() != want {
			t.Errorf("%q gives %s, %v; want %s", text, node.JSON(), err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range samples() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if node, err := document.Parse(data); err == nil {
			if _, err := jsonv.Parse([]byte(node.JSON())); err != nil {
				t.Errorf("%s: %v", node.JSON(), err)
			}
		}
	})
}
