package document

import (
	"fmt"
	"math/big"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxAliased bounds the values that aliases may add, since a few lines of them can stand for billions.
const maxAliased = 1_000_000

func parseYAML(text string) (*Node, error) {
	if root := parseYAMLInParts(text, minPartBytes); root != nil {
		return root, nil
	}
	return new(yamlReader).parse(text, 0)
}

type yamlReader struct {
	aliased int
	inPart  bool // aliases and merges are refused, since they depend on the rest of the document
}

func (r *yamlReader) parse(text string, depth int) (*Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("invalid YAML: %w", err)
	}
	if len(root.Content) == 0 {
		return &Node{kind: jsonv.NullKind}, nil
	}
	return r.read(root.Content[0], depth, false)
}

func (r *yamlReader) read(y *yaml.Node, depth int, inAlias bool) (*Node, error) {
	if inAlias {
		r.aliased++
	}
	switch {
	case depth > MaxDepth:
		return nil, errTooDeep
	case r.aliased > maxAliased:
		return nil, fmt.Errorf("YAML aliases expand to more than the limit of %d values", maxAliased)
	case y.Kind == yaml.AliasNode && r.inPart:
		return nil, errNeedsWhole
	case y.Kind == yaml.AliasNode:
		return r.read(y.Alias, depth+1, true)
	case y.Kind == yaml.ScalarNode:
		return yamlScalar(y), nil
	case y.Kind == yaml.MappingNode:
		return r.mapping(y, depth, inAlias)
	}
	list := &Node{kind: jsonv.ListKind}
	for _, item := range y.Content {
		child, err := r.read(item, depth+1, inAlias)
		if err != nil {
			return nil, err
		}
		list.children = append(list.children, child)
	}
	return list, nil
}

func (r *yamlReader) mapping(y *yaml.Node, depth int, inAlias bool) (*Node, error) {
	object := NewObject()
	object.reserve(len(y.Content) / 2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		value, err := r.read(y.Content[i+1], depth+1, inAlias)
		if err != nil {
			return nil, err
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Value != "<<" || key.ShortTag() != "!!merge" {
			object.Set(key.Value, value)
			continue
		}
		if r.inPart {
			return nil, errNeedsWhole
		}
		for _, merged := range append([]*Node{value}, value.Items()...) {
			for name, member := range merged.Members() {
				if object.Get(name) == nil {
					object.Set(name, member)
				}
			}
		}
	}
	return object, nil
}

// yamlScalar keeps dates, and anything else that JSON has no word for, as the text that was written.
func yamlScalar(y *yaml.Node) *Node {
	switch y.ShortTag() {
	case "!!null":
		return &Node{kind: jsonv.NullKind}
	case "!!bool":
		if text := strings.ToLower(y.Value); text == "true" || text == "false" {
			return &Node{kind: jsonv.BoolKind, text: text}
		}
	case "!!int", "!!float":
		if rawjson.Valid(y.Value) && jsonv.Value(y.Value).Kind() == jsonv.NumberKind {
			return &Node{kind: jsonv.NumberKind, text: y.Value}
		}
		if whole, ok := new(big.Int).SetString(y.Value, 0); ok {
			return &Node{kind: jsonv.NumberKind, text: whole.String()}
		}
		if f, _, err := big.ParseFloat(y.Value, 10, 53, big.ToNearestEven); err == nil && !f.IsInf() {
			return &Node{kind: jsonv.NumberKind, text: f.Text('g', -1)}
		}
	}
	return NewText(y.Value)
}
