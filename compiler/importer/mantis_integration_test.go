//go:build integration

package importer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/flow"
)

type workflowCase struct {
	Workflow json.RawMessage `json:"workflow"`
	Input    json.RawMessage `json:"input"`
}

type workflowEvent struct {
	Type string
	Data json.RawMessage
}

func TestWorkflowsRunAsUnderMantis(t *testing.T) {
	python := testenv.Require(t, "DENDRON_MANTIS_PYTHON")
	tickets := []byte(readFile(t, "testdata/mantis/tickets.json"))
	cases := []workflowCase{{tickets, []byte(`{"text":"fire","urgent":true}`)}, {tickets, []byte(`{"text":"dust","urgent":"No","more":1}`)}}
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		input := fmt.Sprintf(`{"text":"grün %d","way":%s,"n":%d}`, seed, oneOf(r, `true`, `false`, `" Red "`, `"no"`, `1`, `"other"`), seed)
		cases = append(cases, workflowCase{[]byte(randomWorkflow(r)), []byte(input)})
	}
	var lines bytes.Buffer
	for _, c := range cases {
		lines.Write(append(must(json.Marshal(c)), '\n'))
	}
	peer := exec.CommandContext(t.Context(), python, "-X", "utf8", "testdata/mantis/run.py")
	peer.Stdin, peer.Stderr = &lines, os.Stderr
	answers := json.NewDecoder(bytes.NewReader(must(peer.Output())))

	seen := map[string]int{}
	for _, c := range cases {
		var theirs, ours []workflowEvent
		if err := answers.Decode(&theirs); err != nil {
			t.Fatal(err)
		}
		result, program := importWorkflow(t, string(c.Workflow))
		runWorkflow(t, program, string(c.Input), flow.WithObserver(func(e flow.Event) {
			ours = append(ours, decode[workflowEvent](t, string(must(e.MarshalJSON()))))
			seen[string(e.Type)+e.Reason]++
		}))
		// Calls run at once, so only a workflow without them has one order of events.
		inOrder := !bytes.Contains(c.Workflow, []byte(`"shout"`)) && !bytes.Contains(c.Workflow, []byte(`"measure"`))
		if diff := cmp.Diff(normalised(t, theirs, inOrder), normalised(t, ours, inOrder)); diff != "" {
			t.Fatalf("with %s (-Mantis +ours):\n%s\n%s", c.Input, diff, result.Text)
		}
	}
	for _, kind := range []string{"route_decision", "node_skipexcluded", "node_skipbypass"} {
		if seen[kind] < 50 {
			t.Errorf("the workflows gave only %d of %s", seen[kind], kind)
		}
	}
}

// normalised groups events by node unless they are in order. It drops times, and the punctuation by which Python's
// text for a value differs from JSON.
func normalised(t *testing.T, events []workflowEvent, inOrder bool) map[string][]string {
	t.Helper()
	plain := strings.NewReplacer(`\n`, "|", `"`, "", "'", "", `\`, "", " ", "", "True", "true", "False", "false", "None", "null")
	groups := map[string][]string{}
	for _, event := range events {
		data, group := decode[any](t, string(event.Data)), ""
		if fields, ok := data.(map[string]any); ok && event.Type != "workflow_complete" {
			delete(fields, "timestamp")
			delete(fields, "duration_ms")
			output, _ := fields["output_data"].(map[string]any)
			for key, value := range output {
				text := plain.Replace(value.(string))
				output[key] = fmt.Sprintf("%.100s", text) // each side cuts its own spelling at 500
			}
			if node, ok := fields["node_id"].(string); ok && !inOrder {
				group = node
			}
		}
		groups[group] = append(groups[group], event.Type+" "+plain.Replace(string(must(json.Marshal(data)))))
	}
	return groups
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// source is an output port, with the way that each router above it must go for it to be reached.
type source struct {
	node, port string
	ways       map[string]string
}

// randomWorkflow leaves out what is meant to differ: a join of one router's branches, and two edges between two nodes.
func randomWorkflow(r *rand.Rand) string {
	nodes, edges := []string{"start startnode"}, []string{}
	sources := []source{{node: "start", port: "text"}, {node: "start", port: "way"}, {node: "start", port: "absent"}}
	functions := []string{"router", "router", "plain", "model", "bypassed", "disabled", "endnode"}
	if r.IntN(2) == 0 {
		functions = append(functions, "shout", "measure")
	}
	for i := range 2 + r.IntN(12) {
		id, function := fmt.Sprintf("node-%d", i), oneOf(r, functions...)
		ways, from := map[string]string{}, map[string]bool{}
		wire := func(s source, port string) {
			for router, way := range s.ways {
				if other, ok := ways[router]; ok && other != way {
					return
				}
			}
			if !from[s.node] {
				from[s.node], edges = true, append(edges, s.node+"."+s.port+" "+id+"."+port)
				maps.Copy(ways, s.ways)
			}
		}
		wires, ports, data := []string{"a", "a", "input"}, []string{"result", "output"}, `"nodeName":"Step"`
		switch function {
		case "router":
			wire(sources[1], "way")
			wires, ports = []string{"go"}, strings.Fields(oneOf(r, "true false", "no Yes 0", "red default 1", "only"))
			data = `"parameters":[{"name":"routing_criteria","value":"way"}],"outputs":[{"id":"` + strings.Join(ports, `"},{"id":"`) + `"}]`
		case "shout":
			wire(sources[0], "text")
			wires, data = []string{"go"}, `"parameters":[{"id":"suffix","default":"?"}]`
		case "measure":
			wires, ports = []string{"text"}, []string{"size", "parity"}
		case "model":
			ports, data = []string{"limits"}, `"parameters":[{"name":"Model Name","value":"small"},{"id":"limits","value":{"top":[1,2.5,null]}}]`
		case "bypassed":
			wires, data = []string{"a", "b", "input"}, `"bypass":true,"outputs":[{"id":"result","type":"int"}]`
		case "disabled":
			data = `"disable":true`
		case "endnode":
			ports = nil
		}
		for _, port := range wires {
			if r.IntN(4) > 0 {
				wire(sources[r.IntN(len(sources))], port)
			}
		}
		nodes = append(nodes, id+" "+function+" "+data)
		for _, port := range ports {
			s := source{id, port, maps.Clone(ways)}
			if function == "router" {
				s.ways[id] = port
			}
			sources = append(sources, s)
		}
	}
	nodes, edges = append(nodes, "last endnode"), append(edges, "start.n last.input")
	r.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return graph(nodes, edges...)
}
