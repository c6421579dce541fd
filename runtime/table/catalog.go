package table

// Catalog returns the tree that offers every tool at all times, and lets the walk finish.
func (p *Program) Catalog() *Tree {
	p.catalogOnce.Do(func() {
		count := int32(len(p.Tools))
		t := &Tree{Params: &Type{Kind: Record}, Tools: make([]int32, count), Nodes: make([]Node, count+2)}
		body := Node{Kind: Block, Always: make([]int32, count), Branches: []Branch{{Targets: []int32{1}}}}
		for tool := range count {
			t.Tools[tool], body.Always[tool] = tool, tool+2
			step := &t.Nodes[tool+2]
			step.Name, step.Tool, step.Standing = p.Tools[tool].Name, tool, true
		}
		t.Nodes[0], t.Nodes[1] = body, Node{Kind: Done, Name: "done"}
		p.catalog = t
	})
	return p.catalog
}
