//go:build unix

package hub_test

import (
	"testing"

	"github.com/dendronc/dendron/runtime/hub"
)

func TestNumbersArriveWholeOrAreRefused(t *testing.T) {
	f := start(t, `
		type Node { id?: int, mass?: float, next?: Node }
		tool take(id?: int, mass?: float, either?: int | float, any?: json, node?: Node, masses?: map[string][]float) @open`, hub.Config{})
	const refused = "ERROR INVALID_REQUEST: extra."
	for extra, want := range map[string]string{
		`"id": 9007199254740991`:                     `OK {"id":9007199254740991}`,
		`"id": "9007199254740993"`:                   `OK {"id":9007199254740993}`,
		`"node": {"id": "-9007199254740993"}`:        `OK {"node":{"id":-9007199254740993}}`,
		`"mass": 6.02e23`:                            `OK {"mass":6.02e+23}`,
		`"masses": {"a": [1e30]}`:                    `OK {"masses":{"a":[1e+30]}}`,
		`"node": {"next": {"mass": 1e30}}`:           `OK {"node":{"next":{"mass":1e+30}}}`,
		`"id": 9007199254740993`:                     refused + "id is 2^53 or more",
		`"id": -9007199254740993`:                    refused + "id is",
		`"either": 9007199254740993`:                 refused + "either is",
		`"any": [{"k": 9007199254740993}]`:           refused + "any[0].k is",
		`"node": {"next": {"id": 9007199254740993}}`: refused + "node.next.id is",
		`"undeclared": 9007199254740993`:             refused + "undeclared is",
	} {
		f.expect(f.operator, `{"delegate": {"delegateTo": "take", "task": {"extra": {`+extra+`}}}}`, want)
	}
}

func TestJSONResultsKeepTheirDigits(t *testing.T) {
	f := start(t, `
		agent typed(text: string) -> { ids: []int, mass: float } { command "cat" }
		agent untyped(text: string) { command "cat" }`, hub.Config{Ask: repeatQuestion})
	for _, c := range [][3]string{
		{"typed", `{\"ids\": [7, 9007199254740993], \"mass\": 100000000000000000000}`, `{"ids":[7,"9007199254740993"],"mass":100000000000000000000}`},
		{"untyped", `-9007199254740993`, `{"result":"-9007199254740993"}`},
		{"untyped", `[0.1, 0.10000000000000001, 1e30, 12345678901234567.89, 1e999]`, `{"result":[0.1,0.1,1e+30,"12345678901234567.89","1e999"]}`},
	} {
		f.expect(f.operator, `{"delegate": {"delegateTo": "`+c[0]+`", "task": {"text": "`+c[1]+`", "returnFormat": "JSON"}}}`, "JSON "+c[2])
	}
	f.expect(f.operator, `{"askUser": {"question": "9007199254740993", "responseFormat": "JSON"}}`, `JSON {"result":"9007199254740993"}`)
}
