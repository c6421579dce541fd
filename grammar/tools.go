package grammar

// Tool declares a tool.
type Tool struct {
	Node
	Name Name `parser:"'tool' @@"`
	// Leading is nil once Parse returns: these attributes move to Attrs.
	Leading []*Attr  `parser:"@@*"`
	Params  []*Field `parser:"'(' (')' | @@ (Sep @@)* ')')"`
	// Attrs holds the tool's attributes, wherever they stood. After the result, @name is the tool's, and so is @open
	// unless the result is an inline record; the rest constrain the result.
	Attrs   []*Attr   `parser:"@@*"`
	Result  *Type     `parser:"('->' @@)?"`
	Clauses []*Clause `parser:"('{' ('}' | @@ (Sep @@)* '}'))?"`
}

// Extend adds to the tool that has a Name or an Outside name, or to all the Tools of a selector.
type Extend struct {
	Node
	// Name takes the place of a selector that is only a name, once Parse returns.
	Name    *Ref
	Tools   *Selector `parser:"'extend' ( @@"`
	Outside *String   `parser:"| @@ )"`
	Attrs   []*Attr   `parser:"@@*"`
	Result  *Type     `parser:"('->' @@)?"`
	Clauses []*Clause `parser:"('{' ('}' | @@ (Sep @@)* '}'))?"`
}

// Clause is one item of a tool's block.
type Clause struct {
	Node
	Doc         string
	Via         *Via      `parser:"  @@"`
	Tags        []*String `parser:"| 'tags' @@ ((?= ',' String) ',' @@)*"`
	Readonly    bool      `parser:"| @'readonly'"`
	Examples    []*String `parser:"| 'examples' @@ ((?= ',' String) ',' @@)*"`
	Idempotent  bool      `parser:"| @'idempotent'"`
	Destructive bool      `parser:"| @'destructive'"`
	Timeout     *Number   `parser:"| 'timeout' @@"`
	Confirm     *Confirm  `parser:"| @@"`
	Note        *String   `parser:"| 'note' @@"`
	Key         *ToolKey  `parser:"| @@"`
	Title       *String   `parser:"| 'title' @@"`
	Annotations *Value    `parser:"| 'annotations' @@"`
	// Attrs never shows once Parse returns: such a clause moves to the Attrs of its Tool or Extend.
	Attrs []*Attr `parser:"| @@+"`
}

// Confirm is `confirm never`, or `confirm ["question"] [when EXPR | after tools]`.
type Confirm struct {
	Node
	Never    bool      `parser:"'confirm' @'never'?"`
	Question *String   `parser:"@@?"`
	When     *Expr     `parser:"( 'when' @@"`
	After    *Selector `parser:"| 'after' @@ )?"`
}

// Via is `via server ["name" | resources | prompts]` or `via api "METHOD /path" [form | as "media/type"]`.
type Via struct {
	Node
	Server  Ref     `parser:"'via' @@"`
	Route   *String `parser:"(@@"`
	Form    bool    `parser:"(@'form'"`
	Media   *String `parser:"| 'as' @@)?"`
	Feature string  `parser:"| @('resources' | 'prompts'))?"`
}

// Server is a `server` or an `api`.
type Server struct {
	Node
	API   bool          `parser:"(@'api' | 'server')"`
	Name  Name          `parser:"@@"`
	Items []*ServerItem `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// ServerItem is one item of a server's block.
type ServerItem struct {
	Node
	Doc     string
	Command []*Setting `parser:"  'command' @@ ((?= ',' (String | 'env' '(')) ',' @@)*"`
	URL     *Setting   `parser:"| 'url' @@"`
	Header  *Pair      `parser:"| 'header' @@"`
	Field   *Pair      `parser:"| 'field' @@"`
	Env     *Pair      `parser:"| 'env' @@"`
	Dir     *Setting   `parser:"| 'dir' @@"`

	Instructions *String `parser:"| 'instructions' @@"`
}

// Pair is `"name": setting`. Only an env may lack the Value, and only a header may be Optional.
type Pair struct {
	Node
	Name     String   `parser:"@@"`
	Optional bool     `parser:"@'?'?"`
	Value    *Setting `parser:"(':' @@)?"`
}

// Setting is text that is put together when the program runs: `"Bearer " + env("TOKEN")`.
type Setting struct {
	Node
	Parts []*SettingPart `parser:"@@ ('+' @@)*"`
}

// SettingPart is a string, or the name of an environment variable.
type SettingPart struct {
	Node
	Text *String `parser:"  @@"`
	Env  *String `parser:"| 'env' '(' @@ ')'"`
}
