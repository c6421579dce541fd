package table

import (
	"context"
	"encoding/json"
	"sync"
	"time"
)

// Program is one compiled package, together with what it uses of the packages that it imports.
type Program struct {
	Package     string
	Fingerprint string // changes with anything that bears on a saved walk
	Tools       []Tool
	Trees       []*Tree
	Rules       *Rules  // of the package and those that it imports; nil only if it has no rules or declared keys anywhere
	RuleEngine  any     // a runtime.RuleEngine, if there are Rules
	Fetched     []int32 // the tools that rules fetch
	Sections    Sections
	Printer     Printer // an *OnDemand, unless Sections has every definition
	Backends    any     // the runtime.Runner of via tools in a walk that is given none; generated packages set it

	catalogOnce sync.Once
	catalog     *Tree
	outlines    sync.Map // from *Tree to *Outline
	inputsOnce  sync.Once
	inputs      Inputs
}

// Tool is something that a model can call. Tables name a tool by its index in Program.Tools.
type Tool struct {
	Name        string // the outside name
	Ident       string // the name in source, where it differs from Name
	Alias       string // what a model is shown, where a provider would refuse Name
	Description string
	Tags        []string
	Params      *Type // a record
	Result      *Type // nil for text
	Loose       bool  // a result may stray from its type; see Stray
	ReadOnly    bool
	Idempotent  bool
	Destructive bool
	Timeout     time.Duration
	Confirm     Confirm
	Keys        []Key
	Keep        Keep // what rules read of its successful calls: KeepOut, KeepCalls or both
	OnlyFetched bool // it is here only for an imported rule to fetch, and is never offered
	Via         *Via
	Agent       *Agent
	Flow        *Flow
	Handler     Handler // nil for a via tool and for a program compiled in memory

	// Func runs a tool that was given its code at run time. It goes before Handler and any runner.
	Func func(ctx context.Context, args json.RawMessage) (any, error)
}

// Fields returns the tool's parameters.
func (t *Tool) Fields() []Field { return t.Params.Resolved().Fields }

// Handler decodes checked arguments, calls the tool's method on handlers, and returns what the method did.
type Handler func(ctx context.Context, handlers any, args Decoder) (any, error)

// Decoder holds a call's checked arguments.
type Decoder interface {
	// Decode fills in the generated struct that into points to. Checked arguments always fit.
	Decode(into any)
}

// Confirm says when a call needs approval.
type Confirm struct {
	Needed bool
	When   *Expr // narrows Needed
}

// Backend is an MCP server or an HTTP API.
type Backend struct {
	Name    string
	API     bool
	Command []Setting
	URL     Setting
	Headers []NamedSetting
	Fields  []NamedSetting // of each form
	Env     []NamedSetting // of the command
	Dir     Setting        // where the command starts; nil for this process's folder

	Instructions string // an MCP server's own, which a gateway passes on
}

// Setting is text joined when the program runs, so that no secret is compiled in.
type Setting []SettingPart

// SettingPart is fixed text, or the value of the environment variable Env.
type SettingPart struct{ Text, Env string }

// NamedSetting is a header, a field of a form or an environment variable.
type NamedSetting struct {
	Name     string
	Value    Setting
	Optional bool // a header that is left out if one of its variables is empty or not set
}

// Prompt is a named template. Its text reads each parameter as a variable.
type Prompt struct {
	Name   string
	Params *Type // a record
	Text   *Expr
}
