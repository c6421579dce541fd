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

// Item is one item of a tree, block, step or rule. The grammar allows each kind in all four.
type Item struct {
	Node
	Doc      string
	Branch   *Branch    `parser:"( @@"`
	Always   []*Step    `parser:"| 'always' @@ ((?= ',' (Ident | Tag | '*' | '@')) ',' @@)*"`
	Discover []*Step    `parser:"| 'discover' @@ ((?= ',' (Ident | Tag | '*' | '@')) ',' @@)*"`
	Needs    []*Need    `parser:"| 'needs' @@ ((?= ',' (Ident | Tag | '*' | '@')) ',' @@)*"`
	Require  *Expr      `parser:"| 'require' @@"`
	Confirm  *Confirm   `parser:"| @@"`
	Limit    *Number    `parser:"| 'limit' @@"`
	System   *PromptUse `parser:"| 'system' @@"`
	User     *PromptUse `parser:"| 'user' @@"`
	Assert   *Assert    `parser:"| @@"`
	Rule     *Rule      `parser:"| @@"`
	Until    *Until     `parser:"| @@"`
	Let      *Let       `parser:"| @@"`
	Fetch    *Fetch     `parser:"| @@"`
	Ensure   *Expr      `parser:"| 'ensure' @@"`
	Hide     []*Ref     `parser:"| 'hide' @@ ((?= ',' Ident '.') ',' @@)* )"`
	// Per and Reason apply to the whole item.
	Per    *Name   `parser:"('per' @@)?"`
	Reason *String `parser:"((?= 'else' String) 'else' @@)?"`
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

// Selector names one or more tools: `a | #tag | * except b`.
type Selector struct {
	Node
	Picks  []*Pick `parser:"@@ ('|' @@)*"`
	Except []*Pick `parser:"('except' @@ (('|' | 'except') @@)*)?"`
}

// Single returns the name that is the whole of the selector, or nil.
func (s *Selector) Single() *Ref {
	if len(s.Picks) != 1 || len(s.Except) > 0 {
		return nil
	}
	return s.Picks[0].Name
}

// Pick is one alternative of a selector.
type Pick struct {
	Node
	// Name holds every dotted part, since only the checker can tell `package.tool` from `tool.label`.
	Name  *Ref   `parser:"  @@"`
	All   bool   `parser:"| ( @'*'"`
	Tag   *Tag   `parser:"| @@"`
	Trait *Trait `parser:"| @@ )"`
	// Label cannot follow a Name.
	Label *Name `parser:"('.' @@)?"`
}

// Trait picks tools by what they are: `@readonly`, `@destructive` or `@via(server)`.
type Trait struct {
	Node
	Readonly    bool `parser:"'@' ( @'readonly'"`
	Destructive bool `parser:"| @'destructive'"`
	Via         *Ref `parser:"| 'via' '(' @@ ')' )"`
}

// Need is `[tried] a[.label] [since c]`.
type Need struct {
	Node
	Tried bool      `parser:"((?= 'tried' (?! 'since' | 'per' | 'else' | 'except') (Ident | Tag | '*' | '@')) @'tried')?"`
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
