// Package schemafile prints lists of tool definitions for people to review, and says how two lists differ.
//
// Folder compares a list with its golden file, and can update it. Before it replaces or removes a file it makes sure
// that the file is a golden and not the user's own. It works on JSON text throughout, so every digit and the order of
// keys are kept.
package schemafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Indent returns a value with one member on each line, and a line end after the last.
func Indent(v jsonv.Value) []byte {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(v.String()), "", "  "); err != nil {
		return []byte(v.String() + "\n") // a Value is valid JSON, so it is only too deep to indent
	}
	return append(out.Bytes(), '\n')
}

// parse reads a list of definitions.
func parse(text string) (jsonv.Value, error) {
	list, err := jsonv.Parse([]byte(text))
	if err != nil {
		// Only Unmarshal says where a mistake is.
		if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
			err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(bad.Offset-1, 0)], "\n"), bad)
		}
		return "", err
	}
	if list.Kind() != jsonv.ListKind {
		return "", errors.New("it is not a JSON array")
	}
	for definition := range list.Items() {
		if nameOf(definition) == "" {
			return "", fmt.Errorf("%s is not a tool definition", definition.Brief())
		}
	}
	return list, nil
}

// compare returns one finding for each tool that differs between the golden list and the current one.
// A finding about a changed tool goes on with a unified diff.
func compare(golden, current jsonv.Value) (findings []string) {
	unmatched := map[string]jsonv.Value{}
	var goldenOrder, currentOrder []string
	for definition := range golden.Items() {
		name := nameOf(definition)
		if _, twice := unmatched[name]; twice {
			findings = append(findings, fmt.Sprintf("surplus tool %q: the golden file has it twice", name))
			continue
		}
		unmatched[name] = definition
		goldenOrder = append(goldenOrder, name)
	}
	for definition := range current.Items() {
		name := nameOf(definition)
		was, ok := unmatched[name]
		if !ok {
			findings = append(findings, fmt.Sprintf("missing tool %q: it is in the source, but not in the golden file", name))
			continue
		}
		if was != definition {
			findings = append(findings, fmt.Sprintf("changed tool %q:\n%s", name, lineDiff(Indent(was), Indent(definition))))
		}
		delete(unmatched, name)
		currentOrder = append(currentOrder, name)
	}
	var keptOrder []string
	for _, name := range goldenOrder {
		if _, gone := unmatched[name]; gone {
			findings = append(findings, fmt.Sprintf("surplus tool %q: it is in the golden file, but not in the source", name))
		} else {
			keptOrder = append(keptOrder, name)
		}
	}
	if !slices.Equal(keptOrder, currentOrder) {
		findings = append(findings, "changed order of tools:\n"+lineDiff(lines(keptOrder), lines(currentOrder)))
	}
	return findings
}

func nameOf(definition jsonv.Value) string {
	if definition.Kind() != jsonv.ObjectKind {
		return ""
	}
	if name := definition.Field("name"); name.Kind() == jsonv.StringKind {
		return name.Text()
	}
	return nameOf(definition.Field("function"))
}

func lines(names []string) []byte { return []byte(strings.Join(names, "\n") + "\n") }

func lineDiff(golden, current []byte) string {
	_, text, _ := strings.Cut(string(diff.Diff("golden", golden, "source", current)), "\n")
	return strings.TrimSuffix(text, "\n")
}
