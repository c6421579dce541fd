package toolschema

import "slices"

// Provider is an API that tools are declared to.
type Provider uint8

// The providers, in the order of their sections in package table.
const (
	OpenAI Provider = iota
	OpenAIChat
	Anthropic
	Gemini
	MCP
)

// MaxTools returns the most tools that a request may have, or 0 if no limit is known, and the API's name for a message.
func (api Provider) MaxTools() (limit int, label string) {
	p := providerOf(api)
	return p.maxTools, p.label
}

// provider is all that one API asks of a tool definition.
type provider struct {
	label          string
	schemaKey      string
	toolName       func(string) bool // a name that fails is replaced by its alias
	maxTools       int               // 0 if none is known, as below
	maxDescription int
	loose          dialect
	strict         *dialect // nil if there is no strict mode
	strictTools    int      // in one request
	perTool        usage    // the most that a strict tool may use
	perRequest     usage    // the most that all strict tools together may use
}

// dialect is the part of JSON Schema that a provider takes in one mode. What it lacks goes into descriptions.
type dialect struct {
	features
	propertyName func(string) bool // a name that fails is replaced by its alias
	pattern      func(string) bool
	format       func(string) bool
}

type features uint32

const (
	bounds          features = 1 << iota // minimum, maximum
	exclusiveBounds                      // exclusiveMinimum, exclusiveMaximum
	lengths                              // minLength, maxLength
	itemCounts                           // minItems, maxItems
	oneItem                              // minItems of 1
	keyCounts                            // minProperties, maxProperties
	defaults
	constants // const, and an enum of any scalars
	typeLists // "type": ["string", "null"]
	references
	refSiblings // other keywords beside $ref
	recursion
	freeForm  // maps, open records and any JSON
	optionals // fields left out of "required"
	plainRules
	anyRules // the keywords of a @schema: those that ask nothing unusual, or all

	everything = 1<<iota - 1
)

func (f features) has(want features) bool { return f&want != 0 }

func providerOf(api Provider) provider {
	// Outside strict mode, OpenAI and Anthropic take nearly any valid schema. OpenAI has no known rule for
	// property names, but gateways that speak its API pass tools on to Anthropic.
	lenient := dialect{everything &^ anyRules, isDottedName, isPlainPattern, always}
	switch api {
	case OpenAI, OpenAIChat:
		p := provider{
			label: "OpenAI", schemaKey: "parameters", toolName: IsPortableTool, maxDescription: 1024, loose: lenient,
			strict: &dialect{
				bounds | exclusiveBounds | itemCounts | constants | typeLists | references | recursion,
				isDottedName, isPlainPattern, isStrictFormat,
			},
			perTool: usage{properties: 5000, depth: 10, enumValues: 1000, characters: 120_000, longEnumCharacters: 15_000},
		}
		if api == OpenAIChat {
			p.label, p.maxTools = "OpenAI Chat Completions", 128
		}
		return p
	case Anthropic:
		return provider{
			label: "Anthropic", schemaKey: "input_schema", toolName: IsPortableTool, maxTools: 10_000, loose: lenient,
			strict: &dialect{
				oneItem | defaults | constants | optionals,
				isDottedName, isSimplePattern, func(f string) bool { return isStrictFormat(f) || f == "uri" },
			},
			strictTools: 20,
			perTool:     usage{depth: 10},
			// The cap on the compiled grammar is unpublished; the last two figures keep well clear of it.
			perRequest: usage{optionals: 24, unions: 16, properties: 200, enumValues: 500},
		}
	case Gemini:
		return provider{
			label: "Gemini", schemaKey: "parametersJsonSchema", toolName: IsPortableTool, maxTools: 512,
			loose: dialect{bounds | itemCounts | references | freeForm | optionals, IsPortableProperty, never, always},
		}
	default:
		return provider{
			label: "MCP", schemaKey: "inputSchema", toolName: isMCPTool,
			loose: dialect{everything, always, isECMAPattern, always},
		}
	}
}

func isStrictFormat(format string) bool {
	return slices.Contains([]string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}, format)
}

func always(string) bool { return true }
func never(string) bool  { return false }

// usage counts what the strict modes ration. As a limit, 0 means none.
type usage struct {
	properties, optionals, unions int
	depth                         int
	enumValues                    int
	characters                    int // of property names, definition names and enum values
	longEnumCharacters            int // of the largest enum that has more than longEnum values
}

const longEnum = 250

func (u usage) plus(v usage) usage {
	return usage{
		u.properties + v.properties, u.optionals + v.optionals, u.unions + v.unions, max(u.depth, v.depth),
		u.enumValues + v.enumValues, u.characters + v.characters, max(u.longEnumCharacters, v.longEnumCharacters),
	}
}

func (u usage) within(limit usage) bool {
	fits := func(used, allowed int) bool { return allowed == 0 || used <= allowed }
	return fits(u.properties, limit.properties) && fits(u.optionals, limit.optionals) && fits(u.unions, limit.unions) &&
		fits(u.depth, limit.depth) && fits(u.enumValues, limit.enumValues) && fits(u.characters, limit.characters) &&
		fits(u.longEnumCharacters, limit.longEnumCharacters)
}
