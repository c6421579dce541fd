package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/examples/quickstart/desk"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var params = desk.SupportParams{Store: "Corner Shop"}

func Example_lookUp() {
	p := desk.Program
	tool, _ := p.Tool("process_return")
	fmt.Println(tool.View(runtime.Summary))
	fmt.Println(p.ToolByID(tool.ID()))
	fmt.Println(slices.Collect(p.Tagged("shipping")), slices.Collect(p.Taking("reason")))
	fmt.Println(slices.Collect(p.Runnable("order_id")))
	fmt.Println(p.AppendSearch(nil, runtime.Query{Text: "order", Tags: []string{"orders"}, Inputs: []string{"order_id"}})[0].Tool)
	fmt.Println(strings.Contains(tool.View(runtime.Schema), `"inputSchema"`))
	// Output:
	// process_return(order_id: string, reason: string): Starts the return of a delivered order.
	// process_return true
	// [track_shipment] [process_return]
	// [lookup_order track_shipment]
	// lookup_order
	// true
}

func Example_tree() {
	tree := must(desk.Program.Tree("support"))
	found := tree.AppendReachable(nil, 2)
	for _, hop := range found.Path(len(found) - 1) {
		fmt.Printf("%d %s %q\n", hop.Hops, hop.Step, hop.When)
	}
	fmt.Println(slices.Collect(tree.BreadthFirst()), slices.Collect(tree.DepthFirst()))
	fmt.Println(tree.Instructions())
	// Output:
	// 1 lookup_order ""
	// 2 process_return "out.status == \"delivered\""
	// [lookup_order track_shipment process_return] [lookup_order track_shipment process_return]
	// Look the order up. Track it while it travels; once it has arrived, it can be returned.
}

func Example_guide() {
	ctx := context.Background()
	var usage runtime.Usage
	walk := must(desk.StartSupport(shop{}, params, runtime.WithObserver(usage.Observe)))
	guide := runtime.NewGuide(walk, runtime.Proxy)
	tools := guide.Definitions(runtime.Anthropic)
	opening := must(guide.Next(nil))
	reply := must(guide.Answer(ctx, runtime.Request{Name: "find_tools", Args: []byte(`{"query": "package", "limit": 1}`)}))
	fmt.Printf("%d tools\n%s\n%s\n", len(tools), opening, reply.Text())

	must(guide.Do(ctx, runtime.Request{Name: "call_tool", Args: []byte(`{"name": "lookup_order", "arguments": {"order_id": "A"}}`)}))
	fmt.Println(usage.AppendMostUsed(nil, 5), must(walk.Prompts()).User)
	// Output:
	// 3 tools
	// You may call: lookup_order.
	// lookup_order: Retrieves an order and says how far it has come.
	//   arguments: {order_id: string}
	// track_shipment(): Says where a package is now, and when it will arrive.
	//   It is not offered yet. The way to it: lookup_order, when out.status == "in_transit" -> track_shipment
	// [{lookup_order 1 1}] Ask what is wrong with A.
}

func Example_providers() {
	for _, provider := range runtime.Providers() {
		fmt.Println(provider, len(desk.Program.Definitions(provider)))
	}
	list := fmt.Sprintf(`{"tools": [%s]}`, desk.Program.Definitions(runtime.MCP)[1])
	imported := must(importer.Import([]byte(list), importer.Options{}))
	fmt.Println(slices.Collect(must(learn.Compile(context.Background(), string(imported.Text), learn.Config{})).Program().AllTools()))
	fmt.Println(must(desk.RenderAgent(desk.AgentParams{Store: "us"})))
	// Output:
	// openai 3
	// openai-chat 3
	// anthropic 3
	// gemini 3
	// mcp 3
	// [track_shipment]
	// You answer for us. Your tone is friendly.
}

func Example_noGeneration() {
	ctx := context.Background()
	learner := must(learn.Compile(ctx, `package till
		tool refund(order_id: string)
		tree once { -> refund }`, learn.Config{Funcs: map[string]learn.Func{"refund": refund}}))
	walk := must(learner.Start("once", nil, nil))
	fmt.Println(must(walk.Call(ctx, "refund", []byte(`{"order_id": "A"}`))).Text)
	// Output: Refunded {"order_id":"A"}
}

func Example_propose() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", ""))
	defer func() { _ = os.RemoveAll(dir) }()
	config := learn.Config{File: filepath.Join(dir, "learned.json")}
	learner := must(learn.New(ctx, desk.Program, desk.Sources, config))
	walk := must(learner.Start("support", params, shop{}))

	proposer := must(learner.Proposer())
	text, _, err := proposer.Answer(ctx, walk, []byte(`{"after": "track_shipment", "branch": "-> goto process_return"}`))
	fmt.Println(text, err)
	fmt.Println(strings.Contains(must(learner.Guidelines("support")), "lookup_order.track_shipment gives text"))

	learner = must(learn.New(ctx, desk.Program, desk.Sources, config))
	fmt.Print(learner.Entries()[0].Source)
	dropped := must(learner.Prune(ctx, learn.Stale(time.Now().AddDate(0, -1, 0))))
	fmt.Println(len(dropped))
	// Output:
	// The branch was learned. It applies from the next call of its step. <nil>
	// true
	// extend tree support at track_shipment {
	//   -> goto process_return
	// }
	// 0
}
