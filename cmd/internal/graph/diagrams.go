package graph

import (
	"fmt"
	"strings"
	"unicode"
)

// Nodes are known by their numbers, so users' text stands only within quotes.

// Mermaid draws graphs as one flowchart.
func Mermaid(graphs ...*Graph) string {
	shapes := map[NodeKind][2]string{
		Start: {"([", "])"}, Call: {"[", "]"}, Group: {"{{", "}}"}, Subtree: {"[[", "]]"}, Value: {"(", ")"}, End: {"([", "])"},
		Rule: {"[/", "/]"},
	}
	arrows := map[EdgeKind]string{Next: "-->", OnError: "-.->", Standing: "-.-"}
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	first := 0
	for _, g := range graphs {
		for n, node := range g.Nodes {
			shape := shapes[node.Kind]
			fmt.Fprintf(&b, "  n%d%s\"%s\"%s\n", first+n, shape[0], strings.Join(node.lines(mermaidText), "<br>"), shape[1])
		}
		for _, e := range g.Edges {
			arrow := arrows[e.Kind]
			if e.Label != "" {
				arrow += `|"` + mermaidText(e.Label) + `"|`
			}
			fmt.Fprintf(&b, "  n%d %s n%d\n", first+e.From, arrow, first+e.To)
		}
		first += len(g.Nodes)
	}
	return b.String()
}

// mermaidText keeps only what is known to be inert: Mermaid finds HTML, Markdown, formulas, icons and
// directives within quotes.
func mermaidText(text string) string {
	runes := []rune(brief(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]) || unicode.IsMark(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		if inWord(i) || strings.ContainsRune(" ,=(?!/", r) || r == ')' && !unicode.IsDigit(runes[max(i-1, 0)]) ||
			(r == '_' || r == '.') && inWord(i-1) && inWord(i+1) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// DOT draws graphs as one Graphviz digraph.
func DOT(graphs ...*Graph) string {
	shapes := map[NodeKind]string{Start: "oval", Call: "box", Group: "hexagon", Subtree: "box3d", Value: "note", End: "oval", Rule: "folder"}
	styles := map[EdgeKind]string{Next: "solid", OnError: "dashed", Standing: "dotted"}
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	escape := func(text string) string { return escaper.Replace(brief(text)) }
	var b strings.Builder
	b.WriteString("digraph {\n")
	first := 0
	for _, g := range graphs {
		for n, node := range g.Nodes {
			fmt.Fprintf(&b, "  n%d [shape=%s, label=\"%s\"]\n", first+n, shapes[node.Kind], strings.Join(node.lines(escape), `\n`))
		}
		for _, e := range g.Edges {
			fmt.Fprintf(&b, "  n%d -> n%d [style=%s, label=\"%s\"]\n", first+e.From, first+e.To, styles[e.Kind], escape(e.Label))
		}
		first += len(g.Nodes)
	}
	return b.String() + "}\n"
}
