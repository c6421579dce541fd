package learn

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
)

// markPrefix starts the comment by which an exported entry is known again, however it is edited in review.
const markPrefix = "// learned "

// Export returns the entries as a formatted .dendron file, for review. Once the file is part of the package, its
// entries are Merged, and apply only from there. Entries that no longer fit are in it as comments.
func (l *Learner) Export() []byte {
	var b strings.Builder
	b.WriteString("package " + l.base.Package.Name + "\n")
	for _, e := range l.Entries() {
		switch {
		case e.Status == Merged:
		case e.Status == Unfit:
			b.WriteByte('\n')
			for line := range strings.Lines("This no longer fits: " + describeError(e.Problem) + "\n" + e.Source) {
				b.WriteString("//   " + strings.Join(strings.Fields(line), " ") + "\n")
			}
		case e.ByModel:
			b.WriteString("\n" + markPrefix + e.ID + " from a model\n" + e.Source)
		default:
			b.WriteString("\n" + markPrefix + e.ID + "\n" + e.Source)
		}
	}
	file, mistakes := grammar.Parse(&grammar.Source{Text: b.String()})
	if len(mistakes) > 0 {
		return []byte(b.String())
	}
	return grammar.Format(file)
}

// ownSource is what the package's own source holds of the things that can be learned.
type ownSource struct {
	marks    map[string]bool
	tools    map[string]*grammar.Tool
	notes    map[[2]string]bool     // by tool and text
	branches map[string][]placement // by tree
}

type placement struct {
	at     []string
	branch *grammar.Branch
}

func readOwnSource(base *compiler.Program) *ownSource {
	own := &ownSource{marks: map[string]bool{}, tools: map[string]*grammar.Tool{}, notes: map[[2]string]bool{}, branches: map[string][]placement{}}
	for _, tool := range base.Package.Tools {
		for _, note := range tool.Notes {
			own.notes[[2]string{tool.Outside, note}] = true
		}
	}
	for _, file := range base.Syntax.Files {
		for _, comment := range file.Comments {
			if rest, ok := strings.CutPrefix(comment.Text(), markPrefix); ok {
				id, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
				own.marks[id] = true
			}
		}
		for _, decl := range file.Decls {
			switch {
			case decl.Tool != nil:
				own.tools[decl.Tool.Name.Text] = decl.Tool
			case decl.Tree != nil:
				own.addItems(decl.Tree.Name.Text, nil, decl.Tree.Body)
			case decl.ExtendTree != nil:
				own.addItems(decl.ExtendTree.Name.String(), partsOf(decl.ExtendTree.At), decl.ExtendTree.Body)
			}
		}
	}
	return own
}

func (own *ownSource) addItems(tree string, at []string, items []*grammar.Item) {
	within := func(name string, as *grammar.Name, body []*grammar.Item) {
		if as != nil {
			name = as.Text
		}
		if len(body) > 0 {
			own.addItems(tree, append(slices.Clip(at), name), body)
		}
	}
	for _, it := range items {
		steps := slices.Concat(it.Always, it.Discover)
		if it.Branch != nil {
			own.branches[tree] = append(own.branches[tree], placement{at, it.Branch})
			switch target := it.Branch.Target; {
			case target == nil:
			case target.Step != nil:
				steps = append(steps, target.Step)
			case target.Block != nil:
				within("", target.Block.As, target.Block.Body)
			case target.Tree != nil:
				within(lastOf(partsOf(&target.Tree.Name)), target.Tree.As, target.Tree.Body)
			}
		}
		for _, step := range steps {
			within(lastOf(partsOf(step.Tools.Picks[0].Name)), step.As, step.Body)
		}
	}
}

func lastOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

// has reports whether the source holds an entry: under its mark, or as it was learned.
func (own *ownSource) has(r *record) bool {
	switch it := r.item; {
	case own.marks[r.ID]:
		return true
	case it.kind == ToolKind:
		return own.tools[it.tool] != nil && shapeOf(own.tools[it.tool]) == it.shape
	case it.kind == NoteKind:
		return own.notes[[2]string{it.tool, it.shape}]
	default:
		return slices.ContainsFunc(own.branches[it.tree], func(p placement) bool {
			return samePlace(p.at, it.at) && shapeOf(p.branch) == it.shape
		})
	}
}

// samePlace allows for a path that leaves out some of the steps around the last.
func samePlace(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 || lastOf(a) != lastOf(b) {
		return len(b) == 0
	}
	for _, name := range b {
		if len(a) > 0 && a[0] == name {
			a = a[1:]
		}
	}
	return len(a) == 0
}
