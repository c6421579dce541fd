package graph

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
)

// maxLevels bounds the indentation, which would make the text of a deep tree grow with the square of its depth.
const maxLevels = 16

func brief(text string) string { return plaintext.Brief(text, 120) }

// Terminal draws graphs as indented trees.
func Terminal(graphs ...*Graph) string {
	var b strings.Builder
	for _, g := range graphs {
		t := &terminal{Graph: g, out: &b, leaving: make([][]Edge, len(g.Nodes)), parts: []int{0}}
		for _, e := range g.Edges {
			t.leaving[e.From] = append(t.leaving[e.From], e)
		}
		for i := 0; i < len(t.parts); i++ { //nolint:intrange // drawing a part can add more
			if b.Len() > 0 {
				b.WriteByte('\n')
			}
			if node := g.Nodes[t.parts[i]]; i > 0 {
				fmt.Fprintf(&b, "part %d: %s\n", i+1, brief(node.Label))
			} else {
				b.WriteString(describe(node) + "\n")
			}
			t.children(t.parts[i], "", 1)
		}
	}
	return b.String()
}

type terminal struct {
	*Graph
	out     *strings.Builder
	leaving [][]Edge
	parts   []int // the nodes that start again at the margin
}

func (t *terminal) children(n int, indent string, level int) {
	for i, e := range t.leaving[n] {
		fork, below := "├─ ", "│  "
		if i == len(t.leaving[n])-1 {
			fork, below = "└─ ", "   "
		}
		t.out.WriteString(indent + fork)
		if e.Kind == Standing {
			t.out.WriteString(brief(e.Label) + " ")
		} else if e.Label != "" {
			t.out.WriteString(brief(e.Label) + " → ")
		}
		switch node := t.Nodes[e.To]; {
		case e.Jump:
			fmt.Fprintf(t.out, "↪ %s\n", brief(node.Label))
		case level == maxLevels && len(t.leaving[e.To]) > 0:
			t.parts = append(t.parts, e.To)
			fmt.Fprintf(t.out, "%s … see part %d\n", describe(node), len(t.parts))
		case node.Kind == Rule:
			t.rule(e.To, indent+below, level)
		default:
			t.out.WriteString(describe(node) + "\n")
			t.children(e.To, indent+below, level+1)
		}
	}
}

// rule gives each clause a line, since a rule's are many and long.
func (t *terminal) rule(n int, indent string, level int) {
	t.out.WriteString(brief(t.Nodes[n].Label) + "\n")
	margin := "  "
	if len(t.leaving[n]) > 0 {
		margin = "│ "
	}
	for _, clause := range t.Nodes[n].Details {
		t.out.WriteString(indent + margin + brief(clause) + "\n")
	}
	t.children(n, indent, level+1)
}

func describe(node Node) string {
	lines := node.lines(brief)
	if len(lines) == 1 {
		return lines[0]
	}
	return lines[0] + "  [" + strings.Join(lines[1:], "; ") + "]"
}

// lines returns the label and the details, each escaped.
func (n Node) lines(escape func(string) string) []string {
	lines := []string{escape(n.Label)}
	for _, detail := range n.Details {
		lines = append(lines, escape(detail))
	}
	return lines
}
