package compiler_test

import (
	"encoding/json"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// A field that a result's type does not declare must not fill a field of the argument that has its name.
func TestPinsKeepOnlyDeclaredFields(t *testing.T) {
	const types = `package p
		type Got { id: int, next?: Got }
		type Put { id: int, admin?: bool, next?: Put }
`
	for _, c := range []struct{ have, want, result, pinned string }{
		{"Got", "Put", `{"id":1,"next":{"id":2,"next":{"id":3,"admin":true}}}`, `{"id":1,"next":{"id":2,"next":{"id":3}}}`},
		{"map[string]Got", "map[string]Put", `{"a":{"id":1,"admin":true}}`, `{"a":{"id":1}}`},
		{"Got | []Got | string", "Put | []Put | string", `[{"id":1,"admin":true}]`, `[{"id":1}]`},
		{"Got", "Put | string", `{"id":1,"admin":true}`, `{"id":1}`},
		{
			`{k: "a"} | {k: "b", admin: bool}`, `{k: "a", admin?: bool} | {k: "b", admin: bool}`,
			`{"k":"a","admin":true}`, `{"k":"a"}`,
		},
		{`{k: "a"} | {k: "b", admin: bool}`, `{k: "a" | "b", admin?: bool}`, `{"k":"b","admin":true}`, `{"k":"b","admin":true}`},
		{"{id: int}", "{id: int} @open", `{"id":1,"more":2}`, `{"id":1,"more":2}`},
		{"{v: json}", "{v: json}", `{"v":{"any":1},"more":2}`, `{"v":{"any":1}}`},
	} {
		program, err := compiler.Compile(types + "tool get() -> {v: " + c.have + "}\ntool put(v: " + c.want + ")\n" +
			"tree t { -> get { -> put(v: out.v) } }")
		if err != nil {
			t.Fatal(err)
		}
		walk, err := program.Runtime().Start("t", nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		get, err := walk.Admit(t.Context(), runtime.Request{Name: "get"})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := get.Record(json.RawMessage(`{"v":` + c.result + `}`)); err != nil {
			t.Fatal(err)
		}
		put, err := walk.Admit(t.Context(), runtime.Request{Name: "put"})
		if err != nil {
			t.Fatal(err)
		}
		if got := jsonv.Value(put.Args()).Field("v"); string(got) != c.pinned {
			t.Errorf("%s as %s: got %s, want %s", c.have, c.want, got, c.pinned)
		}
	}
}
