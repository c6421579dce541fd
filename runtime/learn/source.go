package learn

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/textfile"
)

// Limits on the source of one entry, in bytes.
const (
	MaxSourceSize   = 64 << 10
	MaxProposalSize = 4 << 10
)

// item is a record's source, parsed and known to be exactly one thing of its kind.
type item struct {
	decl  *grammar.Decl
	kind  Kind
	tree  string   // of a branch
	at    []string // of a branch
	tool  string   // that a tool declares, or a note is about
	shape string   // equal for entries that say the same: see shapeOf
}

func branchRecord(b Branch, byModel bool) (*record, error) {
	head := "extend tree " + b.Tree
	names := []string{b.Tree}
	if b.At != "" {
		head, names = head+" at "+b.At, append(names, strings.Split(b.At, ".")...)
	}
	for _, name := range names {
		if !grammar.IsIdentifier(name) {
			return nil, refusef("%.80q is not the name of a tree or a step", name)
		}
	}
	if byModel && len(b.Source) > MaxProposalSize {
		return nil, refusef("a proposal may have %d bytes, not %d", MaxProposalSize, len(b.Source))
	}
	source, err := textfile.Decode([]byte(b.Source))
	if err != nil {
		return nil, Refusal{err}
	}
	return newRecord(head+" {\n"+source+"\n}\n", BranchKind, byModel)
}

func noteRecord(tool, note string) (*record, error) {
	if strings.TrimSpace(note) == "" || !utf8.ValidString(note) {
		return nil, refusef("a note must be UTF-8 text, and not empty")
	}
	extend := &grammar.Extend{Outside: &grammar.String{Text: tool}, Clauses: []*grammar.Clause{{Note: &grammar.String{Text: note}}}}
	return newRecord(format(&grammar.Decl{Extend: extend}), NoteKind, false)
}

// newRecord keeps the source as the formatter prints it, without comments, so that nothing can hide in it.
func newRecord(source string, kind Kind, byModel bool) (*record, error) {
	source, err := textfile.Decode([]byte(source))
	if err != nil {
		return nil, Refusal{err}
	}
	first, err := parseItem(source, kind)
	if err != nil {
		return nil, Refusal{err}
	}
	r := &record{Kind: kind, Source: format(first.decl), ByModel: byModel}
	r.parse()
	if r.broken != nil {
		return nil, Refusal{r.broken}
	}
	sum := sha256.Sum256([]byte(r.Source))
	r.ID = hex.EncodeToString(sum[:8])
	return r, nil
}

func format(decl *grammar.Decl) string {
	return string(grammar.Format(&grammar.File{Decls: []*grammar.Decl{decl}}))
}

// parse sets item or broken. Stored entries go through it too, so one that was edited by hand cannot declare more than
// its kind allows.
func (r *record) parse() { r.item, r.broken = parseItem(r.Source, r.Kind) }

func parseItem(source string, kind Kind) (*item, error) {
	if len(source) > MaxSourceSize {
		return nil, fmt.Errorf("an entry may have %d bytes, not %d", MaxSourceSize, len(source))
	}
	file, err := diag.Parse(string(kind), source)
	if err != nil {
		return nil, err
	}
	notOne := fmt.Errorf("it must be exactly one %s, and nothing else", kind)
	if len(file.Decls) != 1 {
		return nil, notOne
	}
	decl := file.Decls[0]
	it := &item{decl: decl, kind: kind}
	switch tree, extend := decl.ExtendTree, decl.Extend; {
	case kind == BranchKind && tree != nil && len(tree.Body) == 1 && tree.Body[0].Branch != nil:
		it.tree, it.at, it.shape = tree.Name.String(), partsOf(tree.At), shapeOf(tree.Body[0].Branch)
	case kind == ToolKind && decl.Tool != nil:
		if slices.ContainsFunc(decl.Tool.Clauses, func(c *grammar.Clause) bool { return c.Via != nil }) {
			return nil, errors.New("a learned tool runs its own code, so it cannot have via")
		}
		it.tool, it.shape = decl.Tool.Name.Text, shapeOf(decl.Tool)
	case kind == NoteKind && extend != nil && extend.Outside != nil && len(extend.Clauses) == 1 && extend.Clauses[0].Note != nil &&
		decl.Doc == "" && extend.Result == nil && len(extend.Attrs) == 0:
		it.tool, it.shape = extend.Outside.Text, extend.Clauses[0].Note.Text
	default:
		return nil, notOne
	}
	return it, nil
}

func partsOf(ref *grammar.Ref) []string {
	if ref == nil {
		return nil
	}
	return strings.Split(ref.String(), ".")
}

func (r *record) same(other *record) bool {
	a, b := r.item, other.item
	return b != nil && a.kind == b.kind && a.tree == b.tree && a.tool == b.tool && a.shape == b.shape && slices.Equal(a.at, b.at)
}

// shapeOf is equal for two constructs that differ only in layout and comments.
func shapeOf(construct any) string {
	var b strings.Builder
	grammar.Inspect(construct, func(node any) bool {
		v := reflect.ValueOf(node).Elem()
		b.WriteString(v.Type().Name())
		for i := range v.NumField() {
			switch field := v.Field(i); {
			case field.Kind() == reflect.Struct || field.IsZero() || v.Type().Field(i).Name == "Doc":
			case field.Kind() == reflect.Pointer:
				fmt.Fprintf(&b, " %d", i)
			case field.Kind() == reflect.Slice:
				fmt.Fprintf(&b, " %d*%d", i, field.Len())
			default:
				fmt.Fprintf(&b, " %d=%#v", i, field)
			}
		}
		b.WriteByte(';')
		return true
	})
	return b.String()
}
