package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime/plan"
)

const shop = `package shop
type Order { id: string, paid: bool }
tool find_customer(email: string) -> { id: int } { readonly }
tool create_order(customerId: int) -> Order
tool purge_orders() -> []Order { destructive }
tool count_orders() -> { order_id: int } { readonly }
tool get_order(order_id: string) -> Order { readonly }
tool list_orders(customer_id: int) -> { orders: []Order } { readonly }
tool refund(order_id: string, reason: string, note?: string)
tool escalate()
tool open_case() -> { case_id: int }
tool erase(case_id: int) { destructive }
tool close_ticket(id: int)
tool edit()
tool run_tests() -> { ok: bool }
tool merge()

tree desk {
  always find_customer, list_orders
  -> get_order {
    when out.paid -> refund(order_id: get_order.id)
    else -> done
    on error -> escalate
  }
}
tree late { -> refund { -> list_orders } }
tree change {
  always run_tests { passed: when out.ok }
  -> edit { -> merge { needs run_tests.passed since edit } }
}
`

func TestMake(t *testing.T) {
	compiled, err := compiler.Compile(shop)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		goal    string
		options plan.Options
		tools   string
		says    []string
	}{
		"inputs by name and type, readonly first": {"refund", plan.Options{}, "find_customer list_orders refund", []string{
			"customer_id: out.id of step 1", "order_id: out.orders[].id of step 2", "it gives refund its order_id",
			"Nothing gives: find_customer.email, refund.reason\n",
		}},
		"what the caller has": {"refund", plan.Options{Have: []string{"orderId", "reason"}}, "refund", []string{"order_id: given"}},
		"depth":               {"refund", plan.Options{Depth: 1}, "list_orders refund", []string{"list_orders.customer_id"}},
		"another thing's id":  {"close ticket", plan.Options{}, "close_ticket", []string{"id: missing"}},
		"conditions and pins": {"refund", plan.Options{Tree: "desk"}, "find_customer list_orders get_order refund", []string{
			"only if out.paid after get_order", "order_id: pinned to get_order.id", "get_order: the tree offers refund after it",
		}},
		"nothing is made to be destroyed": {"erase", plan.Options{}, "erase", []string{"case_id: missing"}},
		"a failure":                       {"escalate", plan.Options{Tree: "desk", Depth: -1}, "get_order escalate", []string{"only if get_order fails"}},
		"offered too late":                {"refund", plan.Options{Tree: "late"}, "refund", []string{"order_id: missing"}},
		"needs in its order":              {"merge", plan.Options{Tree: "change"}, "edit run_tests merge", []string{"merge needs run_tests.passed since edit", "out.ok after run_tests"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := plan.Make(compiled.Runtime(), c.goal, c.options)
			if err != nil {
				t.Fatal(err)
			}
			var tools []string
			for _, step := range p.Steps {
				tools = append(tools, step.Tool)
			}
			if strings.Join(tools, " ") != c.tools {
				t.Errorf("want %s, got:\n%s", c.tools, p.Text())
			}
			for _, want := range c.says {
				if !strings.Contains(p.Text(), want) {
					t.Errorf("no %q in:\n%s", want, p.Text())
				}
			}
		})
	}
	for goal, options := range map[string]plan.Options{"zebra": {}, "": {}, "refund": {Tree: "change"}, "merge": {Tree: "change", MaxSteps: 2}} {
		if _, err := plan.Make(compiled.Runtime(), goal, options); !errors.Is(err, plan.ErrNoPlan) {
			t.Errorf("%q: got %v", goal, err)
		}
	}
}

func TestAPlanHasWhatRulesNeed(t *testing.T) {
	compiled, err := compiler.Compile(shop + `
rule refund { needs get_order per order_id }
tree ruled { always edit, run_tests, merge, escalate; -> done; rule merge { needs run_tests }; rule run_tests { needs tried edit } }`)
	if err != nil {
		t.Fatal(err)
	}
	for goal, c := range map[string]struct {
		options plan.Options
		want    string
	}{
		"refund": {plan.Options{Have: []string{"order_id", "reason"}}, "1. get_order: refund needs get_order per order_id\n"},
		"merge":  {plan.Options{Tree: "ruled"}, "1. edit: run_tests needs tried edit\n2. run_tests: merge needs run_tests\n3. merge"},
	} {
		if p, err := plan.Make(compiled.Runtime(), goal, c.options); err != nil || !strings.Contains(p.Text(), c.want) {
			t.Errorf("%s: %v, %+v", goal, err, p)
		}
	}
}

func BenchmarkMake(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		var source strings.Builder
		source.WriteString(shop)
		for i := range size {
			fmt.Fprintf(&source, "tool get_thing%d(thing%d_id: string) -> { id: string, name: string } { readonly }\n", i, i+1)
		}
		compiled, err := compiler.Compile(source.String())
		if err != nil {
			b.Fatal(err)
		}
		compiled.Runtime().Search("builds the index", 1)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := plan.Make(compiled.Runtime(), "refund", plan.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
