package table

// Via sends a tool's calls to a back end.
type Via struct {
	Backend *Backend
	Remote  string  // what an MCP server calls the tool, where that is not its outside name
	Method  string  // of HTTP; or ReadResource or GetPrompt, for a tool that stands for those of an MCP server
	Path    string  // the rest is for HTTP APIs
	Form    bool    // the body is form-encoded, not JSON
	Media   string  // the body's media type, if `as` gives one. For a file it may be a list of types and ranges
	Places  []Place // one for each field of the tool's Params
	Styles  []Style // only of what has @as
}

// The requests that a tool can make of an MCP server in place of a call.
const (
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
)

// Place is the part of an HTTP request that carries an argument.
type Place uint8

// The places of an argument.
const (
	InBody Place = iota // one field of the body
	InPath
	InQuery
	InHeader
	InCookie
	AsBody  // the whole body
	AsQuery // the whole query
)

// Style says how an argument is written in its place. The zero Style is the usual one there.
type Style struct {
	Argument string // its outside name
	Key      string // if the argument is a whole form, the one field of it that is meant
	Layout   Layout
	Exploded bool   // each key of an object is written as a name
	Reserved bool   // the characters that an address reserves are not escaped, where they can do no harm
	Raw      bool   // a cookie is not escaped
	Media    string // of a field of a form. For a file it may be a list of types and ranges
}

// Layout is how the parts of a value are put together.
type Layout uint8

// The layouts.
const (
	Usual Layout = iota
	Commas
	Spaces
	Pipes
	Tabs
	Brackets // name[key][0]=value
	Label    // .value
	Matrix   // ;name=value
	AsJSON
	AsFile // a record of the fields below
)

// The fields of a file. Only its content is required.
const (
	FileContent = "content"
	FileBase64  = "base64" // true if the content is base64, and not text
	FileName    = "name"
	FileType    = "type"
)

// StyleOf returns the style of an argument, or of one of its keys. It names neither, so that styles can be compared.
func (v *Via) StyleOf(argument, key string) Style {
	for _, style := range v.Styles {
		if style.Argument == argument && style.Key == key {
			style.Argument, style.Key = "", ""
			return style
		}
	}
	return Style{}
}
