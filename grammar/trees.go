package grammar

// Tree declares a tree.
type Tree struct {
	Node
	Name   Name     `parser:"'tree' @@"`
	Params []*Field `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
	Body   []*Item  `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// ExtendTree is `extend tree name [at step] { items }`.
type ExtendTree struct {
	Node
	Name Ref     `parser:"(?= 'extend' 'tree' Ident) 'extend' 'tree' @@"`
	At   *Ref    `parser:"('at' @@)?"`
	Body []*Item `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// Item is one item of a tree, block or step. The grammar allows each kind in all three.
type Item struct {
	Node
	Doc      string
	Branch   *Branch    `parser:"  @@"`
	Always   []*Step    `parser:"| 'always' @@ ((?= ',' (Ident | Tag | '*')) ',' @@)*"`
	Discover []*Step    `parser:"| 'discover' @@ ((?= ',' (Ident | Tag | '*')) ',' @@)*"`
	Needs    []*Need    `parser:"| 'needs' @@ ((?= ',' (Ident | Tag | '*')) ',' @@)*"`
	Require  *Expr      `parser:"| 'require' @@"`
	Confirm  *Confirm   `parser:"| @@"`
	Limit    *Number    `parser:"| 'limit' @@"`
	System   *PromptUse `parser:"| 'system' @@"`
	User     *PromptUse `parser:"| 'user' @@"`
	Assert   *Assert    `parser:"| @@"`
}

// Branch is `[label:] [when EXPR | else | on error [when EXPR]] -> target`. Only one with a label may lack the Target.
type Branch struct {
	Node
	Label   *Name   `parser:"(?= '->' | 'when' | 'else' | 'on' | Ident ':') ((?= Ident ':') @@ ':')?"`
	Else    bool    `parser:"( @'else'"`
	OnError bool    `parser:"| @'on' 'error' )?"`
	When    *Expr   `parser:"('when' @@)?"`
	Target  *Target `parser:"('->' @@)?"`
}

// Target is where a branch leads.
type Target struct {
	Node
	Done    bool     `parser:"  (?= 'done' (?! '(' | '{' | '|' | '.' | 'as')) @'done'"`
	ForGood bool     `parser:"  (@'for' 'good')?"`
	Goto    *Name    `parser:"| (?= 'goto' Ident (?! Ident)) 'goto' @@"`
	Tree    *SubTree `parser:"| @@"`
	Block   *Block   `parser:"| @@"`
	Step    *Step    `parser:"| @@"`
}

// SubTree is `tree other(args) [as name] { items }`.
type SubTree struct {
	Node
	Name Ref     `parser:"(?= 'tree' (?! 'as' Ident) Ident) 'tree' @@"`
	As   *Name   `parser:"('as' @@)?"`
	Args []*Arg  `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
	Body []*Item `parser:"('{' ('}' | @@ (Sep @@)* '}'))?"`
}

// Block is `[as name] { items }`.
type Block struct {
	Node
	As   *Name   `parser:"(?= '{' | 'as' Ident (?! Ident)) ('as' @@)?"`
	Body []*Item `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// Step is `tools [as name] [(pins)] [{ items }]`.
type Step struct {
	Node
	Tools *Selector `parser:"@@"`
	As    *Name     `parser:"('as' @@)?"`
	Args  []*Arg    `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
	Body  []*Item   `parser:"('{' ('}' | @@ (Sep @@)* '}'))?"`
}

// Selector names one or more tools: `a | #tag | *`.
type Selector struct {
	Node
	Picks []*Pick `parser:"@@ ('|' @@)*"`
}

// Pick is one alternative of a selector.
type Pick struct {
	Node
	// Name holds every dotted part, since only the checker can tell `package.tool` from `tool.label`.
	Name *Ref `parser:"  @@"`
	All  bool `parser:"| ( @'*'"`
	Tag  *Tag `parser:"| @@ )"`
	// Label can only follow a tag or `*`.
	Label *Name `parser:"('.' @@)?"`
}

// Need is `a[.label] [since c]`.
type Need struct {
	Node
	Tools *Selector `parser:"@@"`
	Since *Selector `parser:"('since' @@)?"`
}

// Assert is `assert [never] tools after need` or `assert tools before done`.
type Assert struct {
	Node
	Never      bool      `parser:"'assert' ((?= 'never' (?! '|' | '.' | 'before' 'done' | 'after' (?! 'after'))) @'never')?"`
	Tools      *Selector `parser:"@@"`
	After      *Need     `parser:"( 'after' @@"`
	BeforeDone bool      `parser:"| @'before' 'done' )"`
}

// PromptUse is a template written in place, or a named prompt with its arguments.
type PromptUse struct {
	Node
	Text *String `parser:"  @@"`
	Call *Call   `parser:"| @@"`
}

// Call is `name[(args)]`.
type Call struct {
	Node
	Name Ref    `parser:"@@"`
	Args []*Arg `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
}

// Arg is `name: EXPR`.
type Arg struct {
	Node
	Name  Name `parser:"@@"`
	Value Expr `parser:"':' @@"`
}
