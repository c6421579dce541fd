package tables

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// fingerprint covers what a saved walk relies on: the shape of the trees, their conditions and assertions, and the
// types of the values that they keep. Wording and layout do not change it.
func (t *Tables) fingerprint() string {
	p, f := t.Program, t.newFingerprinter()
	for _, tree := range p.Trees {
		f.words(tree.Name)
		f.typ(tree.Params)
		for i := range tree.Nodes {
			f.node(p, &tree.Nodes[i])
		}
		for _, a := range tree.Assertions {
			f.words(a.Source)
			f.numbers(a.Nodes...)
		}
	}
	sum := sha256.Sum256(f.text)
	return hex.EncodeToString(sum[:8])
}

type fingerprinter struct {
	text    []byte
	types   map[*table.Type]int
	origins map[*table.Expr]*ir.Expr
}

func (t *Tables) newFingerprinter() *fingerprinter {
	return &fingerprinter{types: map[*table.Type]int{}, origins: t.origins}
}

func (f *fingerprinter) expr(e *table.Expr) {
	f.words(e.Source)
	f.words(f.origins[e].Inlined...)
}

func (f *fingerprinter) words(words ...string) {
	for _, word := range words {
		f.text = append(append(f.text, word...), 0)
	}
}

func (f *fingerprinter) numbers(numbers ...int32) {
	for _, n := range numbers {
		f.text = append(strconv.AppendInt(f.text, int64(n), 10), ',')
	}
	f.text = append(f.text, 0)
}

func (f *fingerprinter) node(p *table.Program, node *table.Node) {
	f.words(node.Name, node.Key, strconv.FormatBool(node.Standing))
	f.numbers(int32(node.Kind), node.Parent, node.Scope, node.Limit, int32(node.Keep))
	f.numbers(node.Sets...)
	f.numbers(node.Clears...)
	f.typ(node.Params)
	if node.Kind == table.Step {
		tool := &p.Tools[node.Tool]
		f.words(tool.Name)
		if node.Keep != 0 {
			f.typ(tool.Params)
			f.result(tool)
		}
	}
	for _, need := range node.Needs {
		f.words(need.Source)
	}
	for _, branches := range [][]table.Branch{node.Branches, node.OnError} {
		f.numbers(int32(len(branches)))
		for _, branch := range branches {
			f.words(branch.Label, strconv.FormatBool(branch.Else))
			f.numbers(branch.Targets...)
			if branch.When != nil {
				f.expr(branch.When)
			}
		}
	}
}

func (f *fingerprinter) typ(t *table.Type) {
	if t != nil {
		t = t.Resolved()
	}
	if seen := f.types[t]; t == nil || seen != 0 {
		f.numbers(-int32(seen))
		return
	}
	f.types[t] = len(f.types) + 1
	f.numbers(int32(t.Kind), int32(len(t.Fields)), int32(len(t.Values)), int32(len(t.Variants)))
	f.typ(t.Elem)
	for _, field := range t.Fields {
		f.words(field.Name, strconv.FormatBool(field.Optional), string(field.Default))
		f.typ(field.Type)
	}
	for _, value := range t.Values {
		f.words(string(value))
	}
	for _, variant := range t.Variants {
		f.typ(variant)
	}
}

// result adds nothing for a tool that is not @loose, so that the walks which were saved before that word still resume.
func (f *fingerprinter) result(tool *table.Tool) {
	f.typ(tool.Result)
	if tool.Loose {
		f.words("loose")
	}
}
