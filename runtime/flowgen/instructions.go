package flowgen

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/drafting"
)

const language = "Write one Dendron flow for the user's goal. Answer with one fenced block that holds the flow and any types " +
	"of its own, and nothing else. This example uses other tools than yours:\n\n```dendron" + `
flow answer(ticket: string) -> { text: string, pages: int } {
  kind = classify(ticket: ticket)
  pages = search(query: ticket) on error -> []
  titles = each page in pages -> title_of(url: page)
  text = route {
    when kind.urgent && len(pages) == 0 -> {
      note = escalate(summary: ticket)
      yield "Escalated: " + note
    }
    else -> join(titles, "\n")
  }
  return {text: text, pages: len(pages)}
}
` + "```" + `

Nodes run one at a time, as written. A name is set once. A call has named arguments, and is a node of its own, never part
of an expression. A route takes its first true arm, and a block's value is its yield. Expressions are expr-lang; use ?. and
?? on what may be absent. A tool or flow with no -> gives text. ` + drafting.Types

// maxSteps keeps the outline of a large tree short.
const maxSteps = 200

const atStart = "At the start"

func (c *checker) instructions() string {
	var b strings.Builder
	b.WriteString(language + "\n\nThe tools, which are declared already:\n\n```dendron\n" + c.facade + "```\n")
	if c.Tree != "" {
		fmt.Fprintf(&b, "\nCalls must keep this order on every way through the flow, and end where it may finish. %s\n", c.view.Instructions())
		c.writeOffer(&b, atStart, c.view.AppendReachable(nil, 1))
		count := 0
		for step := range c.view.BreadthFirst() {
			count++
			if count <= maxSteps && c.names[step.Tool().ID()] != "" {
				c.writeOffer(&b, "After "+c.names[step.Tool().ID()], step.AppendReachable(nil, 1))
			}
		}
		for _, assertion := range c.start.Tree.Assertions {
			b.WriteString("Rule: " + assertion.Source + "\n")
		}
	}
	if c.Input != nil {
		fmt.Fprintf(&b, "\nThe flow's parameters must accept this input: %s\n", c.Input)
	}
	return b.String()
}

// writeOffer leaves out, after the start, the tools that are offered everywhere.
func (c *checker) writeOffer(b *strings.Builder, where string, reaches runtime.Reaches) {
	var offers []string
	for _, reach := range reaches {
		offer, node := c.names[reach.Step.Tool().ID()], &c.start.Tree.Nodes[reach.Step.ID()]
		everywhere := node.Standing && node.Parent == 0
		if offer == "" || everywhere && where != atStart {
			continue
		}
		if everywhere {
			offer += " (and at any time)"
		}
		if reach.OnError {
			offer += " on error"
		}
		if reach.When != "" {
			offer += " when " + reach.When
		}
		for _, need := range reach.Step.Needs() {
			offer += " (needs " + need + ")"
		}
		offers = append(offers, offer)
	}
	if offers != nil {
		fmt.Fprintf(b, "%s: %s\n", where, strings.Join(offers, "; "))
	}
}
