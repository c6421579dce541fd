package stats

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
)

// Text gives the report as tables. Names come last, so that those of any width leave the columns straight.
func (r *Report) Text() string {
	var b strings.Builder
	line := func(cells ...any) { fmt.Fprintf(&b, "%6v %10v %8v %11v %8v  %v\n", cells...) }
	heading := func(name string) {
		b.WriteByte('\n')
		line("tools", "signature", "summary", "definition", "of flat", name)
	}
	row := func(name string, c Cost) {
		share := fmt.Sprintf("%.1f%%", 100*float64(c.Definition)/float64(max(r.Flat.Definition, 1)))
		line(c.Tools, c.Signature, c.Summary, c.Definition, share, plaintext.Line(name))
	}
	rules := func(name string, rows []RuleRow) {
		if len(rows) > 0 {
			fmt.Fprintf(&b, "\nclauses  tokens  %s\n", name)
		}
		for _, row := range rows {
			if len(row.Fetches) > 0 {
				row.Name += " (fetches " + strings.Join(row.Fetches, ", ") + ")"
			}
			fmt.Fprintf(&b, "%7d %7d  %s\n", row.Clauses, row.Tokens, plaintext.Line(row.Name))
		}
	}
	fmt.Fprintf(&b, "Tokens by %s, with definitions for %s. The proxy mode declares %d.\n", r.Encoding, r.Provider, r.Proxy)
	heading("tool")
	for _, tool := range r.Tools {
		row(tool.Name, tool.Cost)
	}
	row("(the flat list)", r.Flat)
	rules("the package's rules on", r.Rules)
	for _, tree := range r.Trees {
		heading("the most that tree " + tree.Name + " offers")
		row("at the start", tree.Start)
		for _, step := range tree.Steps {
			row("after "+step.Name, step.Cost)
		}
		row("(all of its tools)", tree.All)
		rules("the rules in tree "+tree.Name+" on", tree.Rules)
	}
	return b.String()
}
