package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/internal/tokens"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/store"
)

// In each of ten turns the user asks for something, and a scripted model calls one tool and then answers. With
// Dendron it must first search for the tool, and ask for its schema unless that came with the search.
const (
	turns  = 10
	system = "You are a careful assistant. Use the tools to do what the user asks."
	answer = "That is done. The result is above; tell me if you would like anything in it changed or explained."
)

var toolResult = strings.Repeat(`{"id":48213,"name":"quarterly report","state":"open","updated":"2026-11-03T09:12:00Z"} `, 8)

// Anthropic's prices, as multiples of that of an input token.
const cacheRead, cacheWrite, output = 0.1, 1.25, 5

type task struct{ request, tool, args string }

func conversationCost(r *measure.Report) {
	dir, ok := r.Corpus("ten turns on real tools", "mcp")
	if !ok {
		return
	}
	p := importCorpus(dir)
	tasks, program := pickTasks(p), p.Runtime()
	var tools []model.Tool
	for tool := range program.AllTools() {
		if sibling.Agent(tool) == nil {
			tools = append(tools, model.Tool{Name: tool.Alias(), Definition: tool.Definition(runtime.Anthropic)})
		}
	}
	flat, requests := bill(tasks, func(m model.Model) { converseFlat(m, tools, tasks) })
	bare, _ := bill(tasks, func(m model.Model) { converseFlat(m, nil, tasks) })

	// Whatever a conversation needs beyond the same one with no tools declared counts as tool tokens: definitions,
	// searches, schemas, and the whole of each added request.
	name := fmt.Sprintf("ten turns on %d tools, ", len(tools))
	for _, mode := range []struct {
		name string
		opts []agent.Option
	}{{"default mode", nil}, {"native mode", []agent.Option{agent.WithMode(runtime.Native)}}} {
		ours, ourRequests := bill(tasks, func(m model.Model) { converse(m, program, tasks, mode.opts) })
		r.Compare(name+mode.name+", tool tokens", measure.Count(float64(ours.Total()-bare.Total())),
			"flat list", measure.Count(float64(flat.Total()-bare.Total())), 10)
		r.Compare(name+mode.name+", cost in input tokens", price(ours), "cached flat list", price(flat), 2)
		r.Compare(name+mode.name+", requests", measure.Count(float64(ourRequests)), "flat list", measure.Count(float64(requests)), 0)
	}
}

func price(u model.Usage) measure.Quantity {
	fresh := u.Input - u.CacheRead - u.CacheWrite
	return measure.Count(float64(fresh) + cacheRead*float64(u.CacheRead) + cacheWrite*float64(u.CacheWrite) + output*float64(u.Output))
}

func importCorpus(corpus string) *compiler.Program {
	dir := measure.TempDir()
	measure.WriteFile(filepath.Join(dir, "agent.dendron"), fmt.Sprintf(`package tools
tree everything { discover * }
agent assistant(message: string) { model "anthropic/any"; system %q; use everything() }
`, system))
	for _, path := range measure.Must(filepath.Glob(filepath.Join(corpus, "*.json"))) {
		options := importer.Options{Name: strings.TrimSuffix(filepath.Base(path), ".json"), Folder: measure.Must(importer.ReadFolder(dir))}
		imported := measure.Must(importer.Import(measure.Must(os.ReadFile(path)), options))
		measure.WriteFile(filepath.Join(dir, imported.File), string(imported.Text))
	}
	return measure.Must(compiler.Load(dir, compiler.Options{}))
}

// pickTasks takes tools at even intervals. The user's request is the start of the tool's description.
func pickTasks(p *compiler.Program) (tasks []task) {
	program := p.Runtime()
	for turn := range turns {
		for _, tool := range p.Tools[turn*len(p.Tools)/turns:] {
			args, words := exprs.Sample(tool.Params).String(), strings.Fields(tool.Doc)
			if _, err := program.CheckArgs(tool.Name, []byte(args)); err == nil && tool.Agent == nil && tool.Result == nil {
				handle, _ := program.Tool(tool.Name)
				tasks = append(tasks, task{strings.Join(words[:min(len(words), 12)], " "), handle.Alias(), args})
				break
			}
		}
	}
	return tasks
}

// bill adds up the usage that the server counts in the requests of a conversation.
func bill(tasks []task, converse func(model.Model)) (total model.Usage, requests int) {
	done := 0
	server := modelserver.New(func(r *modelserver.Request) modelserver.Reply {
		reply := play(r, tasks[done])
		if reply.Calls == nil {
			done++
		}
		return reply
	})
	defer server.Close()
	server.Count = countOnce()
	converse(measure.Must(anthropic.New("claude-opus-5-5", model.WithBaseURL(server.URL), model.WithAPIKey(modelserver.Key))))
	if done != turns {
		measure.Check(fmt.Errorf("%d of %d tasks were done", done, turns))
	}
	for _, request := range server.Requests() {
		total.Add(request.Usage)
	}
	return total, len(server.Requests())
}

func countOnce() func(string) int {
	counts := map[string]int{}
	return func(text string) int {
		if _, ok := counts[text]; !ok {
			counts[text] = tokens.Count(text)
		}
		return counts[text]
	}
}

func play(r *modelserver.Request, t task) modelserver.Reply {
	var last model.Result
	if results := r.Last().Results; results != nil {
		last = results[0]
	}
	name, proxy := jsonv.Text(t.tool).String(), slices.Contains(r.InView, "call_tool")
	switch {
	case last.Failed:
		return modelserver.Reply{Status: 400, Text: "the script's call failed: " + last.Text}
	case strings.HasPrefix(last.Text, toolResult):
		return modelserver.Say(answer)
	case slices.Contains(r.InView, t.tool) || !slices.Contains(r.InView, "find_tools"):
		return modelserver.Call(t.tool, t.args)
	case last.Name == "":
		return modelserver.Call("find_tools", `{"query":`+jsonv.Text(t.request).String()+`}`)
	case proxy && strings.HasPrefix(last.Text, t.tool+":") && strings.Contains(last.Text, "\n  arguments: "):
		return modelserver.Call("call_tool", `{"name":`+name+`,"arguments":`+t.args+`}`)
	case proxy && last.Name == "find_tools" && strings.Contains(last.Text, t.tool):
		return modelserver.Call("describe_tool", `{"name":`+name+`}`)
	}
	return modelserver.Reply{Status: 400, Text: "the search did not give " + t.tool + ": " + last.Text}
}

func converse(m model.Model, program *runtime.Program, tasks []task, opts []agent.Option) {
	runner := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return toolResult, nil })
	approve := func(context.Context, runtime.Approval) (bool, error) { return true, nil }
	assistant := agent.New[map[string]any, json.RawMessage](program, "assistant", runner,
		append(opts, agent.WithModel(m), agent.WithApprover(approve))...)
	conversation := assistant.Conversation(store.NewMemory(), "one")
	measure.Must(conversation.Start(ctx, map[string]any{"message": tasks[0].request}))
	for _, t := range tasks[1:] {
		measure.Must(conversation.Send(ctx, t.request))
	}
}

// converseFlat is the loop of a program that declares every tool, with the same prompt caching.
func converseFlat(m model.Model, tools []model.Tool, tasks []task) {
	request := &model.Request{System: system, Tools: tools}
	send := func(message model.Message) model.Message {
		message.Role = model.User
		request.Messages = append(request.Messages, message)
		reply := measure.Must(m.Generate(ctx, request, nil)).Message
		request.Messages = append(request.Messages, reply)
		return reply
	}
	for _, t := range tasks {
		call := send(model.Message{Text: t.request}).Calls[0]
		send(model.Message{Results: []model.Result{{ID: call.ID, Name: call.Name, Text: toolResult}}})
	}
}
