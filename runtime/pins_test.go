package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const orderTools = `
tool lookup(id: string, open: bool = true, owner?: string) -> { id: string, open: bool } { readonly }
tool track(id: string) { readonly }
tool cancel(id: string, owner?: string)
tool ask()
`

// shownID says how a tree's schema has the argument id of a tool.
func shownID(t *testing.T, program *runtime.Program, name string) string {
	t.Helper()
	tree, err := program.Tree("t")
	if err != nil {
		t.Fatal(err)
	}
	tool, _ := program.Tool(name)
	view, _ := tree.View(tool, runtime.Schema)
	schema := jsonv.Value(view).Field("inputSchema")
	switch {
	case strings.Contains(string(schema.Field("required")), `"id"`):
		return "required"
	case schema.Field("properties").Field("id") != "":
		return "optional"
	}
	return "hidden"
}

func TestReplaceablePinStaysInSchema(t *testing.T) {
	for _, c := range []struct{ name, tree, want string }{
		{"one look-up", `{ -> lookup { -> cancel(id: out.id) } }`, "hidden"},
		{"a loop beside it", `{ -> lookup { -> cancel(id: out.id); -> goto lookup } }`, "optional"},
		{"a loop further on", `{ -> lookup { -> ask { -> cancel(id: lookup.id); -> goto lookup } } }`, "optional"},
		{"a loop after it", `{ -> lookup { -> cancel(id: out.id) { -> goto lookup } } }`, "hidden"},
		{"a loop after its failure", `{ -> lookup { -> cancel(id: out.id) { on error -> goto lookup } } }`, "optional"},
		{"a retry in else", `{ -> lookup { when out.open -> cancel(id: out.id); else -> goto lookup } }`, "hidden"},
		{"a retry in another case", `{ -> lookup { when out.open -> cancel(id: out.id); when !out.open -> goto lookup } }`, "hidden"},
		{"a look-up with one attempt", `{ -> lookup { limit 1; -> cancel(id: out.id); -> goto lookup } }`, "hidden"},
		{"a standing look-up", `{ always lookup { when out.open -> cancel(id: out.id) }; -> done }`, "optional"},
		{"a standing step of the same name", `{ always lookup; -> lookup { -> cancel(id: out.id) } }`, "optional"},
		{"a standing step of another name", `{ always lookup; -> lookup as first { -> cancel(id: out.id) } }`, "hidden"},
		{"a need", `{ always lookup; -> cancel(id: lookup.id) { needs lookup } }`, "optional"},
		{"a failure", `{ -> lookup { -> done; on error -> cancel(id: args.id) } }`, "optional"},
		{"the last call", `{ -> lookup { -> cancel(id: calls(lookup)[-1].args.id); -> goto lookup } }`, "optional"},
		{"all the calls", `{ -> lookup { -> cancel(id: join(map(calls(lookup), .out.id))); -> goto lookup } }`, "hidden"},
		{"a sub-tree", `{ -> lookup { -> tree sub(id: out.id); -> goto lookup } }`, "optional"},
		{"a parameter", `(me: string) { -> lookup { -> cancel(id: me); -> goto lookup } }`, "hidden"},
		{"a parameter through a sub-tree", `(me: string) { -> lookup { -> tree sub(id: me); -> goto lookup } }`, "hidden"},
	} {
		program := compileProgram(t, orderTools+"tree sub(id: string) { -> cancel(id: id) }\ntree t"+c.tree)
		if got := shownID(t, program, "cancel"); got != c.want {
			t.Errorf("with %s, the argument is %s, want %s", c.name, got, c.want)
		}
	}
	program := compileProgram(t, orderTools+`tree t { -> lookup { -> track(id: out.id); -> goto lookup } }`)
	if got := shownID(t, program, "track"); got != "hidden" {
		t.Errorf("on a readonly tool the argument is %s", got)
	}
}

func refusal(t *testing.T, w *runtime.Walk, name, args string) string {
	t.Helper()
	_, err := w.Call(t.Context(), name, []byte(args))
	wantOutcome(t, err, runtime.Refused, "")
	return err.Error()
}

func wantRefusal(t *testing.T, w *runtime.Walk, name, args string, parts ...string) {
	t.Helper()
	text := refusal(t, w, name, args)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("the refusal lacks %q: %s", part, text)
		}
	}
}

func wantRun(t *testing.T, w *runtime.Walk, name, args, want string) {
	t.Helper()
	if got := mustCall(t, w, name, args).Text; got != want {
		t.Fatalf("%s ran with %s, want %s", name, got, want)
	}
}

func resumed(t *testing.T, w *runtime.Walk) *runtime.Walk {
	t.Helper()
	again, err := w.Program().Resume(save(t, w), echo)
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func TestReplacedPinMustBeNamed(t *testing.T) {
	for _, tree := range []string{
		`-> lookup { -> cancel(id: out.id); -> goto lookup }`,
		`-> lookup { -> tree sub(id: out.id); -> goto lookup }`,
		`-> lookup { -> cancel(id: calls(lookup)[-1].out.id); -> goto lookup }`,
		`always lookup; -> cancel(id: lookup.id) { needs lookup }`,
	} {
		w := startWalk(t, orderTools+"tree sub(id: string) { -> cancel(id: id) }\ntree t { "+tree+" }", echo)
		mustCall(t, w, "lookup", `{"id":"A"}`)
		mustCall(t, w, "lookup", `{"id":"A"}`)
		wantRun(t, resumed(t, w), "cancel", `{}`, `{"id":"A"}`)

		mustCall(t, w, "lookup", `{"id":"B"}`)
		w = resumed(t, w)
		for _, unnamed := range []string{``, `{}`, `{"id":null}`, `"{}"`} {
			wantRefusal(t, w, "cancel", unnamed, "must be given", `"B"`, "first call lookup")
		}
		wantRefusal(t, w, "cancel", `{"id":"A"}`, `pinned to "B"`, "first call lookup")

		mustCall(t, w, "lookup", `{"id":"A"}`)
		wantRefusal(t, w, "cancel", `{}`, "must be given")
		wantRun(t, w, "cancel", `{"id":"A"}`, `{"id":"A"}`)
	}
}

func TestPinThatEachCallUsesNeedsNoName(t *testing.T) {
	w := startWalk(t, orderTools+`tree t { always lookup, cancel(id: lookup.id) { needs lookup }; -> done }`, echo)
	for _, id := range []string{"A", "B"} {
		mustCall(t, w, "lookup", `{"id":"`+id+`"}`)
		wantRun(t, w, "cancel", `{}`, `{"id":"`+id+`"}`)
		w = resumed(t, w)
	}
	mustCall(t, w, "lookup", `{"id":"C"}`)
	mustCall(t, w, "lookup", `{"id":"D"}`)
	wantRun(t, w, "cancel", `{"id":"D"}`, `{"id":"D"}`)
	wantRefusal(t, w, "cancel", `{}`, "must be given") // it may well mean C now
}

func TestReadonlyPinSaysHowToGetAnother(t *testing.T) {
	w := startWalk(t, orderTools+`tree t { -> lookup { -> track(id: out.id); -> goto lookup } }`, echo)
	mustCall(t, w, "lookup", `{"id":"A"}`)
	mustCall(t, w, "lookup", `{"id":"B"}`)
	wantRefusal(t, w, "track", `{"id":"A"}`, `pinned to "B"`, "first call lookup")
	wantRun(t, w, "track", `{}`, `{"id":"B"}`)
}

func TestParameterIsNeverShown(t *testing.T) {
	const tools = orderTools + `
tool short(id: string @max_len(3))
tool count(id: int)
tree sub(id: string) { -> cancel(id: id) }
tree brief(id: string @max_len(3)) { -> cancel(id: id) }
`
	for _, branches := range []string{
		`-> cancel(id: token)`,
		`-> cancel(id: lower(token) + out.id); -> goto lookup`,
		`-> cancel(id: args.owner ?? "")`,
		`-> cancel(id: toJSON(args))`,
		`-> cancel(id: calls(lookup)[-1].args.owner ?? ""); -> goto lookup`,
		`-> cancel(id: toJSON(calls(lookup)))`,
		`-> tree sub(id: token)`,
		`-> tree brief(id: token)`,
		`-> short(id: token)`,
		`-> count(id: int(token))`,
	} {
		program := compileProgram(t, tools+"tree t(token: string) { -> lookup(owner: token) { "+branches+" } }")
		w, err := program.Start("t", map[string]any{"token": "s3cret"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var told []error
		for _, id := range []string{"A", "B"} {
			if pending, err := w.Admit(t.Context(), runtime.Request{Name: "lookup", Args: []byte(`{"id":"` + id + `"}`)}); err == nil {
				_, err = pending.Record(json.RawMessage(`{"id":"` + id + `","open":true}`))
				told = append(told, err)
			}
		}
		for _, call := range []string{`cancel {"id":"guess"}`, `short {}`, `count {}`} {
			name, args, _ := strings.Cut(call, " ")
			_, err := w.Admit(t.Context(), runtime.Request{Name: name, Args: []byte(args)})
			wantOutcome(t, err, runtime.Refused, "")
			told = append(told, err)
		}
		if text := fmt.Sprint(errors.Join(told...)); strings.Contains(text, "s3cret") {
			t.Errorf("with %s, the model is told: %s", branches, text)
		}
	}

	// The model's own argument of a call that also had a parameter is no secret.
	for _, pin := range []string{"args.id", "calls(lookup)[-1].args.id"} {
		program := compileProgram(t, tools+"tree t(token: string) { -> lookup(owner: token) { -> cancel(id: "+pin+") } }")
		w, _ := program.Start("t", map[string]any{"token": "s3cret"}, echo)
		mustCall(t, w, "lookup", `{"id":"A"}`)
		wantRefusal(t, w, "cancel", `{"id":"B"}`, `pinned to "A"`, "no other is allowed")
	}
}
