package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/cedar-policy/cedar-go"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// facts is all that the conditions read. The engines keep no history, so the application looks up the last three.
type facts struct {
	OrderID    string `json:"order_id"`
	CustomerID string `json:"customer_id"`
	Cents      int    `json:"cents"`
	Currency   string `json:"currency"`
	Method     string `json:"method"`
	Reason     string `json:"reason"`
	Notify     string `json:"notify"`

	read, escalated bool
	refunds         int
}

// engine builds a policy engine's own form of the input, and evaluates it.
type engine[Input any] struct {
	input    func(*facts) Input
	evaluate func(Input) bool
}

// peer is an engine with the least that an application needs around it. It validates nothing and takes no lock.
type peer[Input any] struct {
	engine[Input]
	read      map[string]bool
	refunds   map[string]int
	escalated bool
}

func newPeer[Input any](e engine[Input]) *peer[Input] {
	return &peer[Input]{engine: e, read: map[string]bool{}, refunds: map[string]int{}}
}

func (p *peer[Input]) note(tool, order string) {
	p.read[order] = tool == "get_order"
	p.escalated = p.escalated || tool == "escalate"
}

func (p *peer[Input]) factsOf(args []byte) *facts {
	var f facts
	measure.Check(json.Unmarshal(args, &f))
	f.read, f.escalated, f.refunds = p.read[f.OrderID], p.escalated, p.refunds[f.OrderID]
	return &f
}

func (p *peer[Input]) refund(args []byte) bool {
	f := p.factsOf(args)
	passes := p.evaluate(p.input(f))
	if passes {
		p.refunds[f.OrderID]++
	}
	return passes
}

// evaluating leaves out all but the engine's evaluation.
func (p *peer[Input]) evaluating(args string) func() {
	input := p.input(p.factsOf([]byte(args)))
	return func() {
		if !p.evaluate(input) {
			measure.Check(errors.New("a peer refused the ready input"))
		}
	}
}

// Each engine gets the ten conditions as one policy, its fastest form, though it then cannot say which one failed.

const cedarPolicy = `permit (principal, action, resource) when {
	context.read &&
	!context.escalated &&
	context.refunds < 1000000000 &&
	context.customer_id == context.customer &&
	context.cents > 0 && context.cents <= 50000 &&
	["EUR", "GBP", "USD"].contains(context.currency) &&
	(context.method != "cash" || context.cents <= 2000) &&
	context.order_id like "W-*" &&
	context.reason != "" &&
	context.notify like "*@example.com"
};`

func newCedar() engine[cedar.Request] {
	policies := measure.Must(cedar.NewPolicySetFromBytes("shop.cedar", []byte(cedarPolicy)))
	request := cedar.Request{
		Principal: cedar.NewEntityUID("Agent", "desk"), Action: cedar.NewEntityUID("Action", "refund"), Resource: cedar.NewEntityUID("Shop", "shop"),
	}
	return engine[cedar.Request]{
		input: func(f *facts) cedar.Request {
			request.Context = cedar.NewRecord(cedar.RecordMap{
				"order_id": cedar.String(f.OrderID), "customer_id": cedar.String(f.CustomerID), "cents": cedar.Long(f.Cents),
				"currency": cedar.String(f.Currency), "method": cedar.String(f.Method), "reason": cedar.String(f.Reason),
				"notify": cedar.String(f.Notify), "customer": cedar.String(customer),
				"read": cedar.Boolean(f.read), "escalated": cedar.Boolean(f.escalated), "refunds": cedar.Long(f.refunds),
			})
			return request
		},
		evaluate: func(request cedar.Request) bool {
			decision, _ := cedar.Authorize(policies, nil, request)
			return decision == cedar.Allow
		},
	}
}

const regoPolicy = `package shop

allow if {
	input.read
	not input.escalated
	input.refunds < 1000000000
	input.customer_id == input.customer
	input.cents > 0
	input.cents <= 50000
	input.currency in {"EUR", "GBP", "USD"}
	not too_much_cash
	startswith(input.order_id, "W-")
	input.reason != ""
	endswith(input.notify, "@example.com")
}

too_much_cash if {
	input.method == "cash"
	input.cents > 2000
}`

// newOPA prepares its query, keeps one transaction open, collects no metrics, and builds the input as OPA's own terms.
func newOPA() engine[ast.Value] {
	ctx, store := context.Background(), inmem.New()
	query := measure.Must(rego.New(rego.Query("data.shop.allow"), rego.Module("shop.rego", regoPolicy), rego.Store(store)).PrepareForEval(ctx))
	transaction, unmetered := rego.EvalTransaction(measure.Must(store.NewTransaction(ctx))), rego.EvalMetrics(metrics.NoOp())
	var keys []*ast.Term
	for _, name := range []string{"order_id", "customer_id", "cents", "currency", "method", "reason", "notify", "customer", "read", "escalated", "refunds"} {
		keys = append(keys, ast.StringTerm(name))
	}
	return engine[ast.Value]{
		input: func(f *facts) ast.Value {
			var items [11][2]*ast.Term
			for i, value := range [...]*ast.Term{
				ast.StringTerm(f.OrderID), ast.StringTerm(f.CustomerID), ast.InternedTerm(f.Cents), ast.StringTerm(f.Currency),
				ast.StringTerm(f.Method), ast.StringTerm(f.Reason), ast.StringTerm(f.Notify), ast.StringTerm(customer),
				ast.InternedTerm(f.read), ast.InternedTerm(f.escalated), ast.InternedTerm(f.refunds),
			} {
				items[i] = ast.Item(keys[i], value)
			}
			return ast.NewObject(items[:]...)
		},
		evaluate: func(input ast.Value) bool {
			return measure.Must(query.Eval(ctx, rego.EvalParsedInput(input), transaction, unmetered)).Allowed()
		},
	}
}
