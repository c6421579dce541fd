package grammar

// Flow declares a flow.
type Flow struct {
	Node
	Name   Name       `parser:"'flow' @@"`
	Params []*Field   `parser:"'(' (')' | @@ (Sep @@)* ')')"`
	Result *Type      `parser:"('->' @@)?"`
	Body   *FlowBlock `parser:"@@"`
}

// FlowBlock is the body of a flow or of an arm.
type FlowBlock struct {
	Node
	Items []*FlowItem `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// FlowItem is `[name = | return | yield] work`, and its options.
type FlowItem struct {
	Node
	Doc     string
	Name    *Name         `parser:"( (?= Ident ('=' | '@')) @@"`
	Attrs   []*Attr       `parser:"@@* '='"`
	Return  bool          `parser:"| @'return'"`
	Yield   bool          `parser:"| @'yield' )?"`
	Work    *Work         `parser:"@@"`
	Options []*FlowOption `parser:"@@*"`
}

// FlowOption follows a node's work.
type FlowOption struct {
	Node
	After    []*Name   `parser:"  'after' @@ (',' @@)*"`
	When     *Expr     `parser:"| 'when' @@"`
	With     *With     `parser:"| @@"`
	Disabled bool      `parser:"| @'disabled'"`
	Bypass   *Expr     `parser:"| 'bypass' @@"`
	Recovery *Recovery `parser:"| @@"`
}

// With is `with(inputs)`.
type With struct {
	Node
	Inputs []*Input `parser:"'with' '(' (')' | @@ (Sep @@)* ')')"`
}

// Input is `key: EXPR` in a with.
type Input struct {
	Node
	Key   Key  `parser:"@@"`
	Value Expr `parser:"':' @@"`
}

// Recovery says what to do when work fails or takes too long.
type Recovery struct {
	Node
	Retries *Number  `parser:"  'retries' @@"`
	Backoff *Number  `parser:"('backoff' @@)?"`
	Timeout *Number  `parser:"| 'timeout' @@"`
	OnError *Outcome `parser:"| 'on' 'error' @@"`
}

// Work is what a node computes. A name with `()` or with named arguments is a Call, even `now()`.
type Work struct {
	Node
	Route *Route `parser:"  @@"`
	Each  *Each  `parser:"| @@"`
	Call  *Call  `parser:"| (?= Ident ('.' Ident)? '(' (')' (Sep | '}' | 'after' | 'when' | 'with' | 'disabled' | 'bypass' | 'retries' | 'timeout' | 'on') | Ident ':')) @@"`
	Expr  *Expr  `parser:"| @@"`
}

// Route is `route { arms }`.
type Route struct {
	Node
	Arms []*Arm `parser:"(?= 'route' '{') 'route' '{' ('}' | @@ (Sep @@)* '}')"`
}

// Arm is `[label:] when EXPR -> outcome` or `[label:] else -> outcome`.
type Arm struct {
	Node
	Doc   string
	Label *Key     `parser:"((?= (Ident | String) ':') @@ ':')?"`
	When  *Expr    `parser:"( 'when' @@"`
	Else  bool     `parser:"| @'else' )"`
	Then  *Outcome `parser:"@@"`
}

// Each is `each name in EXPR [limit N] -> outcome`.
type Each struct {
	Node
	Name  Name     `parser:"(?= 'each' Ident 'in') 'each' @@"`
	In    Expr     `parser:"'in' @@"`
	Limit *Number  `parser:"('limit' @@)?"`
	Then  *Outcome `parser:"@@"`
}

// Outcome is an arrow and what follows it. `-> {key: ...}` is an expression; any other brace opens a block.
type Outcome struct {
	Node
	Block    *FlowBlock  `parser:"'->' ( (?= '{' (?! '}' | (Ident | String) ':')) @@"`
	Work     *Work       `parser:"| @@"`
	Recovery []*Recovery `parser:"@@* )"`
}
