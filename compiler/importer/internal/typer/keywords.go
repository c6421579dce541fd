package typer

// role says what a keyword does and what it holds.
type role uint8

const (
	unknown    role = iota
	structural      // names or locates schemas
	annotation      // is carried into a doc comment, a default or a name
	assertion       // holds plain values
	subschema       // holds a schema, or a list of them
	schemaMap       // holds schemas by name
)

func roleOf(keyword string) role {
	switch keyword {
	case "$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions",
		"$ref", "$dynamicRef", "$recursiveRef", "$comment", "$vocabulary":
		return structural
	case "title", "description", "default", "example", "examples", "deprecated", "readOnly", "writeOnly",
		"nullable", "x-nullable", "discriminator":
		return annotation
	case "type", "enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "pattern", "format", "minItems", "maxItems", "uniqueItems", "minContains",
		"maxContains", "minProperties", "maxProperties", "required", "dependentRequired":
		return assertion
	case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems",
		"contains", "unevaluatedItems", "additionalProperties", "propertyNames", "unevaluatedProperties":
		return subschema
	case "properties", "patternProperties", "dependentSchemas", "dependencies":
		return schemaMap
	}
	return unknown
}

// kinds is a set of JSON Schema's types. A number is an integer or a fraction.
type kinds uint8

const (
	objects kinds = 1 << iota
	lists
	texts
	integers
	fractions
	booleans
	nulls

	numbers  = integers | fractions
	anything = objects | lists | texts | numbers | booleans | nulls
)

// kindsNamed also takes the spellings of Python and of Gemini, in lower case, since real catalogs have them.
func kindsNamed(name string) (set kinds, standard string) {
	switch name {
	case "object", "dict":
		return objects, "object"
	case "array", "list", "tuple":
		return lists, "array"
	case "string", "str", "file":
		return texts, "string"
	case "integer", "int":
		return integers, "integer"
	case "number", "float", "double":
		return numbers, "number"
	case "boolean", "bool":
		return booleans, "boolean"
	case "null":
		return nulls, "null"
	}
	return anything, ""
}

// kindsBoundBy returns the kinds of value that a keyword has a bearing on, or none if it bears on all.
func kindsBoundBy(keyword string) kinds {
	switch keyword {
	case "properties", "additionalProperties", "patternProperties", "propertyNames", "required", "minProperties",
		"maxProperties", "dependencies", "dependentRequired", "dependentSchemas", "unevaluatedProperties":
		return objects
	case "items", "prefixItems", "additionalItems", "contains", "minContains", "maxContains", "minItems",
		"maxItems", "uniqueItems", "unevaluatedItems":
		return lists
	case "minLength", "maxLength", "pattern":
		return texts
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return numbers
	}
	return 0
}
