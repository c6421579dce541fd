package measure

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Catalog is a list of made-up tools, in a form that Dendron and its peers can both be given.
type Catalog []Tool

// Tool is one tool of a Catalog. Each returns a record of an id, a count and a flag `ok`.
type Tool struct {
	Name, Description, Tag string
	Params                 []Param // the first is required, and is a string
}

// Param is a parameter of a Tool.
type Param struct {
	Name, Description string
	Type              string // in Dendron's syntax: string, int, float, bool or []string
	Optional          bool
}

// NewCatalog returns n tools, the same ones every time; a longer catalog begins with a shorter one.
// Words follow Zipf's law, as those of real descriptions do.
func NewCatalog(n int) Catalog {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	verbs := strings.Fields("get list create update delete search export archive approve cancel merge sync")
	nouns := strings.Fields(`order invoice customer ticket file branch issue message channel event payment shipment
		report user team project document image device alert metric booking product review`)
	fields := strings.Fields("query limit offset status owner label region cursor title body priority since")
	types := strings.Fields("string string string int float bool []string")
	zipf := rand.NewZipf(random, 1.1, 4, 20_000)
	phrase := func(least, most int) string {
		words := make([]string, least+random.IntN(most-least+1))
		for i := range words {
			words[i] = madeUpWord(zipf.Uint64())
		}
		return strings.Join(words, " ")
	}

	catalog := make(Catalog, n)
	for i := range catalog {
		verb, noun := pick(verbs), pick(nouns)
		tool := Tool{
			Name:        fmt.Sprintf("%s_%s_%d", verb, noun, i),
			Description: fmt.Sprintf("Will %s the %s %s.", verb, noun, phrase(6, 20)),
			Tag:         noun,
			Params:      []Param{{Name: noun + "_id", Description: "The " + phrase(2, 6) + ".", Type: "string"}},
		}
		for _, field := range random.Perm(len(fields))[:random.IntN(6)] {
			tool.Params = append(tool.Params, Param{fields[field], "The " + phrase(2, 8) + ".", pick(types), random.IntN(2) == 0})
		}
		catalog[i] = tool
	}
	return catalog
}

func madeUpWord(rank uint64) string {
	const consonants, vowels = "bdfgklmnprtvz", "aeiou"
	var word []byte
	for rank += 65; rank > 0; rank /= 65 {
		word = append(word, consonants[rank%13], vowels[rank%65/13])
	}
	return string(word)
}

// Source prints the catalog as a .dendron file whose tools have Go handlers.
func (c Catalog) Source(packageName string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "package %s\n", packageName)
	for _, tool := range c {
		fmt.Fprintf(&b, "\n/// %s\ntool %s(\n", tool.Description, tool.Name)
		for _, p := range tool.Params {
			mark := ""
			if p.Optional {
				mark = "?"
			}
			fmt.Fprintf(&b, "  /// %s\n  %s%s: %s\n", p.Description, p.Name, mark, p.Type)
		}
		fmt.Fprintf(&b, ") -> { id: string, count: int, ok: bool } {\n  tags %q\n}\n", tool.Tag)
	}
	return b.String()
}

// Schema returns the JSON Schema of the tool's parameters.
func (t Tool) Schema() json.RawMessage {
	jsonTypes := map[string]string{"string": "string", "int": "integer", "float": "number", "bool": "boolean", "[]string": "array"}
	properties := map[string]any{}
	var required []string
	for _, p := range t.Params {
		property := map[string]any{"type": jsonTypes[p.Type], "description": p.Description}
		if p.Type == "[]string" {
			property["items"] = map[string]any{"type": "string"}
		}
		properties[p.Name] = property
		if !p.Optional {
			required = append(required, p.Name)
		}
	}
	return Must(json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}))
}
