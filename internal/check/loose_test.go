package check_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/table"
)

func TestLooseKeepsWhatFits(t *testing.T) {
	program, err := compiler.Compile(`package p
type Cat { kind: "cat", lives: int @max(9) }
type Dog { kind: "dog", name: string }
type Node { id: int, next?: Node }
tool t() -> { id: int, note?: string, size: int = 1, tags?: []string @max_len(1), by?: map[string]int, pet?: Cat | Dog | null, node?: Node }`)
	if err != nil {
		t.Fatal(err)
	}
	for reply, want := range map[string]string{
		`{"id": 1.0, "note": null, "more": 1}`:                `{"id":1,"more":1,"size":1}`,
		`{"id": null, "note": null, "size": 2}`:               `{"id":?,"size":2}`,
		`{"data": {"id": 1}}`:                                 `{"data":?,"id":?,"size":1}`,
		`{"id": 9007199254740993, "tags": ["a", 2]}`:          `{"id":9007199254740993,"tags":["a",?],"size":1}`,
		`{"id": 1, "tags": ["a", "b"]}`:                       `{"id":1,"tags":["a","b"],"size":1}`,
		`{"id": 1, "by": {"a\"": "x", "b": 2}, "tags": {}}`:   `{"id":1,"by":{"a\"":?,"b":2},"tags":?,"size":1}`,
		`{"id": 1, "pet": {"kind": "cat", "lives": 10}}`:      `{"id":1,"pet":{"kind":"cat","lives":?},"size":1}`,
		`{"id": 1, "pet": {"kind": "eel", "lives": 1}}`:       `{"id":1,"pet":?,"size":1}`,
		`{"id": 1, "node": {"id": 2, "next": {"id": false}}}`: `{"id":1,"node":{"id":2,"next":{"id":?}},"size":1}`,
		`{"id": 1, "id": 2}`:                                  `?`,
		`[]`:                                                  `?`,
		`<html>`:                                              `?`,
	} {
		got := check.Loose(program.Tables.Tools[0].Result, []byte(reply))
		if short := strings.ReplaceAll(string(got), string(table.Stray), "?"); short != want {
			t.Errorf("%s gives %s, want %s", reply, short, want)
		}
		if again := check.Loose(program.Tables.Tools[0].Result, []byte(got)); again != got {
			t.Errorf("%s changes to %s when it is read again", got, again)
		}
	}
}
