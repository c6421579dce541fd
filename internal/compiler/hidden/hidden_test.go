package hidden_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
)

// The mistakes that can be shown in one file are in compiler/testdata/errors/hidden.dendron.

const shop = `package shop
type Order { id: string, card: string, parts?: []Order }
tool get_order() -> Order { readonly }
tool charge(id: string, card: string)
`

const hideCard = "rule get_order { hide out.card }\n"

func compile(t *testing.T, source string) *compiler.Program {
	t.Helper()
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// results is a back end that gives each tool's result as JSON, and the arguments of any other.
type results map[string]string

func (r results) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if result, ok := r[tool.Name()]; ok {
		return json.RawMessage(result), nil
	}
	return string(args), nil
}

var orders = results{"get_order": `{"id":"A","card":"4242"}`}

func start(t *testing.T, source, tree string, runner runtime.Runner) *runtime.Walk {
	t.Helper()
	w, err := compile(t, source).Runtime().Start(tree, nil, nil, runtime.WithRunner(runner))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func wantAnswer(t *testing.T, w *runtime.Walk, tool, args, want string) error {
	t.Helper()
	result, err := w.Call(t.Context(), tool, []byte(args))
	if got, _, _ := strings.Cut(runtime.Reply{Result: result, Err: err}.Text(), "\nYou may call"); got != want {
		t.Errorf("%s(%s) gave\n%s\nwant\n%s", tool, args, got, want)
	}
	return err
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), code) {
		t.Errorf("got %v, want %s", err, code)
	}
}

func TestAnImportedRuleHidesInTheImporter(t *testing.T) {
	_, err := compiler.Load("desk", load.InMemory(map[string]string{
		"shop/shop.dendron": shop + hideCard,
		"desk/desk.dendron": `package desk
			import "../shop"
			tree desk { -> shop.get_order { -> shop.charge { system "{{ out.card }}"; -> done } } }`,
	}))
	wantCode(t, err, "D1108")
}

func TestALearnedBranchCannotPrintAHiddenField(t *testing.T) {
	program := compile(t, shop+hideCard+"tool note()\ntree desk { -> get_order { -> done } }")
	const learned = `package shop
		extend tree desk at get_order { -> note { system "{{ out.%s }}"; -> done } }`
	if _, err := program.Extend(fmt.Sprintf(learned, "id")); err != nil {
		t.Error(err)
	}
	_, err := program.Extend(fmt.Sprintf(learned, "card"))
	wantCode(t, err, "D1108")
}

func TestALoopThatWrapsAValueEnds(t *testing.T) {
	_, err := compiler.Compile(shop + hideCard + `tool wrap(value: json)
		tree desk {
			-> get_order {
				-> wrap(value: {a: calls(wrap), b: calls(wrap), c: out}) { system "{{ calls(wrap) }}"; -> goto wrap; -> done }
			}
		}`)
	wantCode(t, err, "D1108")
}

func TestOutputSchemasLeaveHiddenFieldsOut(t *testing.T) {
	const trees = `
		tree open { -> get_order { -> done } }
		tree inner { -> get_order { -> done }; rule get_order { hide out.card } }
		tree outer { -> tree inner }
		tree walked { -> get_order { -> done } }
		agent helper() { model "openai/gpt-5"; use walked }
		tree around { -> helper { -> done }; rule get_order { hide out.card } }`
	for source, hiding := range map[string]map[string]bool{
		shop + trees:                   {"": false, "open": false, "inner": true, "outer": true, "walked": true},
		shop + trees + "\n" + hideCard: {"": true, "open": true},
	} {
		program := compile(t, source).Runtime()
		for tree, hides := range hiding {
			definitions, err := program.TreeDefinitions(tree, runtime.MCP)
			if err != nil {
				t.Fatal(err)
			}
			var tool struct {
				OutputSchema struct {
					Properties map[string]any
					Required   []string
					Defs       map[string]struct{ Required []string } `json:"$defs"`
				}
			}
			if err := json.Unmarshal([]byte(definitions[0]), &tool); err != nil {
				t.Fatal(err)
			}
			schema := tool.OutputSchema
			if _, has := schema.Properties["card"]; has == hides || len(schema.Required) != len(schema.Properties)-1 {
				t.Errorf("tree %q: hidden is %v, but the schema is %s", tree, hides, definitions[0])
			}
			if parts := fmt.Sprint(schema.Defs); hides && parts != "map[Order:{[id card]}]" {
				t.Errorf("tree %q: only the outermost card is hidden, but the parts are %s", tree, parts)
			}
		}
	}
}

func TestAHiddenPinReachesOnlyItsTool(t *testing.T) {
	w := start(t, shop+hideCard+`tree desk {
		always get_order { -> charge(id: out.id, card: out.card) { require duration(args.card + args.id) > duration("0s"); -> done } }
		-> done
	}`, "desk", results{"get_order": `{"id":"s","card":"4242"}`})
	_ = wantAnswer(t, w, "get_order", "{}", `{"id":"s"}`)
	_, right := w.Call(t.Context(), "charge", []byte(`{"card":"4242"}`))
	_, wrong := w.Call(t.Context(), "charge", []byte(`{"card":"1111"}`))
	if right == nil || wrong == nil || right.Error() != strings.ReplaceAll(wrong.Error(), "1111", "4242") {
		t.Errorf("a right guess gives %v, and a wrong one %v", right, wrong)
	}
	_ = wantAnswer(t, w, "charge", "{}", `{"id":"s","card":"4242"}`)
}

func TestOnlyGoCodeLearnsWhyAnExpressionFailed(t *testing.T) {
	w := start(t, shop+hideCard+`tree desk { -> get_order { -> charge { require duration(get_order.card) > duration("0s"); -> done } } }`, "desk", orders)
	_ = wantAnswer(t, w, "get_order", "{}", `{"id":"A"}`)
	err := wantAnswer(t, w, "charge", `{"id":"A","card":""}`, "charge was refused: the expression `duration(get_order.card) > duration(\"0s\")` failed")
	if cause := errors.Unwrap(errors.Unwrap(err)); cause == nil || !strings.Contains(cause.Error(), "4242") {
		t.Errorf("the cause is %v", cause)
	}
}

func TestEachResultIsScreenedByItsOwnShape(t *testing.T) {
	const source = shop + `
		tool by_id() -> map[string]Order
		tool loose() -> map[string]json
		tool renamed() -> { card: string @name("id"), other: string @name("card") }
		rule get_order | by_id | loose | renamed { hide out.card }`
	w := start(t, source, "", results{
		"get_order": `{"id":"a card","card":"1"}`, "by_id": `{"A":{"id":"A","card":"2"}}`,
		"loose": `{"id":"A","card":"3","inner":{"card":"4"}}`, "renamed": `{"id":"5","card":"shown"}`,
	})
	for tool, want := range map[string]string{
		"get_order": `{"id":"a card"}`, "by_id": `{"A":{"id":"A"}}`, "loose": `{"id":"A","inner":{}}`, "renamed": `{"card":"shown"}`,
	} {
		_ = wantAnswer(t, w, tool, "{}", want)
	}
	for _, text := range []string{`Card: 6`, `{\"\\u0063ard\":6}`} {
		w = start(t, source, "", results{"loose": `{"inner":"` + text + `"}`})
		_ = wantAnswer(t, w, "loose", "{}", "loose may or may not have taken effect: its result is withheld, because it is not in the form that was expected")
	}
}

func TestAHookMayAmendACallWithAHiddenPin(t *testing.T) {
	w := start(t, shop+hideCard+"tree desk { -> get_order { -> charge(card: out.card) { -> done } } }", "desk", orders)
	_ = wantAnswer(t, w, "get_order", "{}", `{"id":"A"}`)
	ctx := runtime.WithHooks(t.Context(), &runtime.Hooks{Before: func(_ context.Context, call runtime.Approval) (json.RawMessage, error) {
		return json.RawMessage(strings.Replace(string(call.Args), `"a"`, `"A"`, 1)), nil
	}})
	if result, err := w.Call(ctx, "charge", []byte(`{"id":"a"}`)); err != nil || result.Text != `{"id":"A","card":"4242"}` {
		t.Errorf("got %s, %v", result.Text, err)
	}
}

func TestAnAgentsOwnResultIsHiddenFromItsCaller(t *testing.T) {
	program := compile(t, shop+`agent clerk() -> Order { model "openai/gpt-5" }
		rule clerk { hide out.card }`).Runtime()
	model := agenttest.Script(agenttest.Finish(`{"id":"A","card":"4242"}`), agenttest.Fail(errors.New("cut off after 4242")))
	w, err := program.Start("", nil, nil, runtime.WithRunner(agent.NewRunner(program, nil, agent.WithModel(model))))
	if err != nil {
		t.Fatal(err)
	}
	_ = wantAnswer(t, w, "clerk", "{}", `{"id":"A"}`)
	_ = wantAnswer(t, w, "clerk", "{}", "clerk failed: the cause is withheld, because it may quote a hidden field")
}

func TestGoCodeDecodesAFlowsResultWithoutItsHiddenFields(t *testing.T) {
	program := compile(t, `package p
		type Card { id: string, number: string }
		type Token { name: string, secret: string }
		tool get_card() -> Card { readonly }
		flow passed() -> Card | Token { return get_card() }
		flow own() -> Card | Token { return {name: "n", secret: "s"} }
		rule get_card { hide out.number }
		rule own { hide out.secret }`).Runtime()
	type result struct {
		Card  *struct{ ID, Number string }
		Token *struct{ Name, Secret string }
	}
	runner := flow.WithRunner(results{"get_card": `{"id":"A","number":"4242"}`})
	for name, want := range map[string]string{"passed": "&{A } <nil>", "own": "<nil> &{n }"} {
		got, err := flow.New[any, result](program, name, nil, runner).Run(t.Context(), nil)
		if text := fmt.Sprint(got.Card, got.Token); err != nil || text != want {
			t.Errorf("%s gave %s, %v; want %s", name, text, err, want)
		}
	}
}

func TestATreeReadsWhatIsHiddenOfAFlowsOwnResult(t *testing.T) {
	program := compile(t, shop+`flow own() -> Order { return {id: "A", card: "4242"} }
		rule own { hide out.card }
		tree desk { -> own { -> charge(id: out.id, card: out.card) { -> done } } }`).Runtime()
	w, err := program.Start("desk", nil, flow.NewExecutor(program, nil, flow.WithRunner(orders)))
	if err != nil {
		t.Fatal(err)
	}
	_ = wantAnswer(t, w, "own", "{}", `{"id":"A"}`)
	_ = wantAnswer(t, w, "charge", "{}", `{"id":"A","card":"4242"}`)
}

func TestASchemaOfAllArgumentsQuotesNoSecretPin(t *testing.T) {
	w := start(t, shop+hideCard+`
		tool pay(card: string, n: int) @schema({"properties": {"n": {"multipleOf": 5}}, "if": {"properties": {"n": {"const": 5}}},
			"then": {"properties": {"card": {"pattern": "^5"}}}})
		tree desk { -> get_order { -> pay(card: out.card) { -> done } } }`, "desk", orders)
	_ = wantAnswer(t, w, "get_order", "{}", `{"id":"A"}`)
	for args, want := range map[string]string{`{"n":5}`: "together with the arguments that the program sets", `{"n":6}`: "at n, multipleOf"} {
		if _, err := w.Call(t.Context(), "pay", []byte(args)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "4242") {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}
