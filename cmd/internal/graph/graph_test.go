package graph_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/cmd/internal/graph"
	"github.com/dendronc/dendron/internal/compiler"
)

func graphs(t *testing.T, source string) []*graph.Graph {
	t.Helper()
	p, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return graph.All(p)
}

func TestTerminal(t *testing.T) {
	got := graph.Terminal(graphs(t, `package p
tool ask() -> { valid: bool }
tool pay(n: int) { destructive }
tool help()
tree shop {
  discover help
  -> tree verify { -> pay as charge(n: 1) { needs ask; on error -> help } }
}
tree verify { -> ask { limit 3; good: when out.valid -> done; else -> goto ask } }
`)[0])
	want := `tree shop
├─ discover help
└─ tree verify
   ├─ ask  [limit 3]
   │  ├─ good: when out.valid → return
   │  └─ else → ↪ ask
   └─ once it returns → block
      └─ pay as charge  [n: 1; needs ask; confirm]
         ├─ done
         └─ on error → help
            └─ done
`
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestRules(t *testing.T) {
	all := graphs(t, `package p
tool look(id: string) -> { ok: bool } { readonly }
tool pay(id: string) { tags "writes" }
tool drop(id: string) { tags "writes" }
rule #writes {
  fetch o = look(id: args.id)
  rule pay { require o.ok else "No."; confirm }
}
tree shop { always look, drop { limit 1 per id }; -> tree till }
tree till { -> pay; rule * { until drop } }
`)
	want := `rules of package p
└─ rule #writes
   │ fetch o = look(id: args.id)
   └─ rule pay
        require o.ok
        confirm

tree shop
├─ always look
├─ always drop  [limit 1 per id; rule #writes]
└─ tree till
   ├─ pay  [rule #writes, pay, *]
   │  └─ return
   └─ once it returns → block
      └─ done

rules of tree shop
└─ within tree till
   └─ rule *
        until drop
`
	if d := cmp.Diff(want, graph.Terminal(all[:3]...)); d != "" {
		t.Error(d)
	}
	for got, want := range map[string]string{
		graph.Mermaid(all...): `n2[/"rule pay<br>require o.ok<br>confirm"/]`,
		graph.DOT(all...):     `n2 [shape=folder, label="rule pay\nrequire o.ok\nconfirm"]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
}

func TestFlow(t *testing.T) {
	got := graph.Terminal(graphs(t, `package p
tool count(of: string) -> int { readonly }
flow total(name: string) -> int {
  a = count(of: name)
  b = count(of: "b") retries 2
  return a + b
}
`)...)
	want := `flow total
├─ a = count  [of: name]
│  └─ ↪ a + b
└─ b = count  [of: "b"; retries 2]
   └─ a + b  [result]
`
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestTextStaysText(t *testing.T) {
	const text = "\"] --> x[\"<img src=x>`**a**` %%{init: {}}%% $$x$$ fa:fa-user #quot; &lt; \\\" \\N |\n\x1b[2J\u202e é"
	g := &graph.Graph{
		Name:  text,
		Nodes: []graph.Node{{Kind: graph.Start, Label: text, Doc: text}, {Kind: graph.Call, Label: text, Details: []string{text}}},
		Edges: []graph.Edge{{To: 1, Kind: graph.Next, Label: text}},
	}
	const mermaid, dot = `"(?:[\pL\d ,=()/]|#\d+;|<br>)+"`, `"(?:[^"\\&\n]|\\["\\n]|&amp;)+"`
	for got, shape := range map[string]string{
		graph.Mermaid(g):  `flowchart TD\n  n0\(\[` + mermaid + `\]\)\n  n1\[` + mermaid + `\]\n  n0 -->\|` + mermaid + `\| n1\n`,
		graph.DOT(g):      `digraph \{\n(?:  n\d(?: -> n1)? \[\w+=\w+, label=` + dot + `\]\n){3}\}\n`,
		graph.Terminal(g): `.+\n└─ .+\n`,
	} {
		if !regexp.MustCompile(`^`+shape+`$`).MatchString(got) || strings.ContainsAny(got, "\x1b\u202e") || !strings.Contains(got, "é") {
			t.Errorf("text has left its quotes:\n%s", got)
		}
	}
}

func TestDeepGraphsStayLinear(t *testing.T) {
	const depth = 10_000
	g := &graph.Graph{Nodes: []graph.Node{{Kind: graph.Start, Label: "start"}}}
	for n := range depth {
		g.Nodes = append(g.Nodes, graph.Node{Kind: graph.Call, Label: fmt.Sprint("step", n)})
		g.Edges = append(g.Edges, graph.Edge{From: n, To: n + 1, Kind: graph.Next})
	}
	if text := graph.Terminal(g); len(text) > 60*depth || !strings.Contains(text, "step9999\n") {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-100:])
	}
}
