// Package ir is the checked program. Tables, schemas, indexes and Go code are all made from it, so they agree.
package ir

import (
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Package is one folder of sources. Its lists are in source order, with files in the order of their names.
type Package struct {
	Name     string
	Dir      string
	Sources  []*grammar.Source
	Imports  []*Package
	Types    []*TypeDecl
	Tools    []*Tool
	Backends []*table.Backend
	Prompts  []*Prompt
	Trees    []*Tree
	Rules    []*Rule
	Uses     *Uses // nil unless they were asked for
	Tests    []*Scenario

	Untrusted bool // as in load.Options
}

// WithImports returns the package, and then each that it imports, however indirectly.
func (p *Package) WithImports() []*Package {
	return lists.Reachable([]*Package{p}, func(pkg *Package) []*Package { return pkg.Imports })
}

// Tool is a tool with every extend applied.
type Tool struct {
	Package     *Package
	Name        string // in source
	Outside     string // Name unless @name says otherwise
	Alias       string // what a model is shown, where a provider would refuse Outside
	Doc         string
	Span        grammar.Span
	Params      *Type // a record
	Result      *Type // nil for text
	Loose       bool  // a result may stray from its type
	Tags        []string
	Examples    []string
	Notes       []string // what was learned about using it; searched, and not part of its schema
	ReadOnly    bool
	Idempotent  bool
	Destructive bool
	Title       string      // for people
	Annotations jsonv.Value // an object of MCP's hints, beyond those that the three flags above give
	Timeout     time.Duration
	Confirm     Confirm // already Needed for a destructive tool with no confirm line
	Keys        []*Key
	Keep        table.Keep // what rules read of its calls
	Via         *table.Via
	Agent       *Agent
	Flow        *Flow
	Calls       []*Tool // what an agent or a flow may call directly
}

// FeatureParams returns the parameters of a tool that makes the request table.ReadResource or table.GetPrompt.
func FeatureParams(method string) *Type {
	if method == table.ReadResource {
		return &Type{Kind: Record, Fields: []*Field{{Name: "uri", Outside: "uri", Type: &Type{Kind: String}}}}
	}
	return &Type{Kind: Record, Fields: []*Field{
		{Name: "name", Outside: "name", Type: &Type{Kind: String}},
		{Name: "arguments", Outside: "arguments", Optional: true, Type: &Type{Kind: Map, Elem: &Type{Kind: String}}},
	}}
}

// Composite reports whether the tool is made of other calls. It has no Go method, and only its name picks it.
func (t *Tool) Composite() bool { return t.Agent != nil || t.Flow != nil }

// Within returns every tool that a call of t may call in turn, however deeply.
func (t *Tool) Within() []*Tool {
	return lists.Reachable(t.Calls, func(tool *Tool) []*Tool { return tool.Calls })
}

// Confirm says when a call needs approval.
type Confirm struct {
	Needed bool
	When   *Expr // narrows Needed
}

// Prompt is a named template.
type Prompt struct {
	Package *Package
	Name    string
	Doc     string
	Span    grammar.Span
	Params  *Type // a record
	Text    *Expr // reads each parameter as a variable, by its outside name
}

// Shown is a tool as one tree, or the whole catalog, shows it to a model.
type Shown struct {
	Tool   *Tool
	Rules  string // what it is told of the tool's rules, after the description
	Params *Type  // the tool's, less the arguments that every step pins, and with those that some pin optional
	Result *Type  // the tool's, less the fields that rules hide
}
