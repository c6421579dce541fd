package runtime

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// Tool is one tool of a program. Tools can be compared with ==.
type Tool struct {
	program *Program
	id      int32
}

// ID returns the tool's place in its program. It can change with a recompile, as the name cannot.
func (t Tool) ID() int { return int(t.id) }

// Program returns the program that the tool belongs to.
func (t Tool) Program() *Program { return t.program }

// Name returns the outside name.
func (t Tool) Name() string { return t.row().Name }

// Alias returns a name that every model provider accepts. For most tools it is Name.
func (t Tool) Alias() string { return cmp.Or(t.row().Alias, t.row().Name) }

// Description returns the tool's doc comment.
func (t Tool) Description() string { return t.row().Description }

// Tags returns the tool's tags.
func (t Tool) Tags() []string { return slices.Clone(t.row().Tags) }

// Repeatable reports whether the tool is readonly or idempotent, and so can be tried again when a call's
// outcome is unknown.
func (t Tool) Repeatable() bool { return t.row().ReadOnly || t.row().Idempotent }

// Definition returns the tool as a provider takes it, outside any tree.
func (t Tool) Definition(provider Provider) Definition {
	return Definition(t.program.textsIn(provider.section()).At(int(t.id)))
}

func (t Tool) String() string { return t.Name() }

func (t Tool) row() *table.Tool { return &t.program.Tools[t.id] }

func (t Tool) isComposite() bool { return t.row().Flow != nil || t.row().Agent != nil }
