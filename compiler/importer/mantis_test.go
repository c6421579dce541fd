package importer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/testkit/golden"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// nodeTools stand for the runners of the same names in testdata/mantis/run.py.
const nodeTools = `package work

tool shout(text: string = "", suffix: string = "") -> string
tool measure(text: json = "") -> { size: int, parity: string }
`

func runNodeTool(_ context.Context, tool runtime.Tool, raw json.RawMessage) (any, error) {
	args := jsonv.Value(raw)
	if tool.Name() == "shout" {
		return strings.ToUpper(args.Field("text").Text()) + args.Field("suffix").Text(), nil
	}
	size := len([]rune(args.Field("text").Plain()))
	return json.RawMessage(fmt.Sprintf(`{"size":%d,"parity":%q}`, size, []string{"even", "odd"}[size%2])), nil
}

func importWorkflow(t *testing.T, document string) (*importer.Result, *runtime.Program) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tools.dendron"), []byte(nodeTools), 0o666); err != nil {
		t.Fatal(err)
	}
	folder := must(importer.ReadFolder(dir))
	result, err := importer.Import([]byte(document), importer.Options{Name: "work", Folder: folder})
	if err != nil {
		t.Fatalf("%v\n%s", err, document)
	}
	must(folder.Write(result))
	program, err := compiler.Load(dir, compiler.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, result.Text)
	}
	return result, program.Runtime()
}

func runWorkflow(t *testing.T, program *runtime.Program, input string, opts ...flow.Option) string {
	t.Helper()
	result, err := flow.Run(t.Context(), program, "work", json.RawMessage(input), runtime.RunnerFunc(runNodeTool), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return string(result)
}

func TestWorkflow(t *testing.T) {
	result, program := importWorkflow(t, readFile(t, "testdata/mantis/tickets.json"))
	golden.Check(t, "testdata/mantis/tickets.golden", []byte(string(result.Text)+"\n// "+strings.Join(result.Notes, "\n// ")+"\n"))
	for input, want := range map[string]string{
		`{"text":"fire","urgent":true}`: `{"page":"FIRE!\nloud","file":{}}`,
		`{"text":"dust","urgent":"No"}`: `{"page":{},"file":"dust"}`,
	} {
		if got := runWorkflow(t, program, input); got != want {
			t.Errorf("%s gave %s, want %s", input, got, want)
		}
	}
}

// graph writes a workflow from nodes, as `id function [more data]`, and edges, as `node.port node.port`.
func graph(nodes []string, edges ...string) string {
	for i, node := range nodes {
		parts := append(strings.SplitN(node, " ", 3), "")
		nodes[i] = fmt.Sprintf(`{"id":%q,"data":{"functionId":%q%s}}`, parts[0], parts[1], strings.TrimSuffix(","+parts[2], ","))
	}
	for i, edge := range edges {
		parts := strings.FieldsFunc(edge, func(r rune) bool { return r == '.' || r == ' ' })
		edges[i] = fmt.Sprintf(`{"source":%q,"sourceHandle":%q,"target":%q,"targetHandle":%q}`, parts[0], parts[1], parts[2], parts[3])
	}
	return `{"nodes":[` + strings.Join(nodes, ",") + `],"edges":[` + strings.Join(edges, ",") + `]}`
}

func TestWorkflowJoinRunsAfterEitherBranch(t *testing.T) {
	_, program := importWorkflow(t, graph(
		[]string{
			"s startnode", `r router "outputs":[{"id":"a"},{"id":"b"}]`, "e endnode",
			`a shout "parameters":[{"id":"suffix","value":"a"}]`, `b shout "parameters":[{"id":"suffix","value":"b"}]`,
		},
		"s.way r.result", "r.a a.go", "r.b b.go", "s.way a.text", "s.way b.text", "a.result e.input", "b.result e.input",
	))
	for way, want := range map[string]string{"a": `"Aa"`, "b": `"Bb"`, "c": `"Ca"`} {
		if got := runWorkflow(t, program, `{"way":"`+way+`"}`); got != want {
			t.Errorf("way %s gave %s, want %s", way, got, want)
		}
	}
}

func TestWorkflowAgent(t *testing.T) {
	_, program := importWorkflow(t, graph(
		[]string{"s startnode", `a agents "parameters":[{"id":"system_prompt","value":"Be {{ brief }}."}]`, "e endnode"},
		"s.q a.text", "a.result e.input",
	))
	model := agenttest.Script(agenttest.Call("shout", `{"text":"x"}`), agenttest.Say("Hello"))
	if got := runWorkflow(t, program, `{"q":"Hi"}`, flow.WithAgents(agent.WithModel(model))); got != `"Hello"` {
		t.Errorf("got %s", got)
	}
	if system := model.Requests()[0].System; !strings.Contains(system, "Be {{ brief }}.") {
		t.Errorf("the system prompt was %q", system)
	}
}

func TestWorkflowKeepsSecretsOut(t *testing.T) {
	result, program := importWorkflow(t, graph(
		[]string{`m model "parameters":[{"name":"API Key","value":"hunter2"},{"id":"keyword","value":"the secret of it"}]`, "e endnode"},
		"m.keyword e.input",
	))
	if text := string(result.Text) + strings.Join(result.Notes, "\n"); strings.Contains(text, "hunter2") {
		t.Errorf("the secret is in:\n%s", text)
	}
	if got := runWorkflow(t, program, `{"m_api_key":"hunter2"}`); got != `"the secret of it"` {
		t.Errorf("got %s", got)
	}
}

func TestWorkflowsThatAreRefused(t *testing.T) {
	for document, want := range map[string]string{
		graph([]string{"z endnode", "a x", "b x"}, "a.o b.i", "b.o a.i", "b.o z.i"): `a cycle through the node "b"`,
		`{"nodes":[],"edges":[]}`: "no node that would run",
	} {
		if _, err := importer.Import([]byte(document), importer.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", document, err, want)
		}
	}
}
