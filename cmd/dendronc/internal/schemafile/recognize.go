package schemafile

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/gitmarks"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// A golden is plain JSON with no room for a header, so it is told from a user's file by its form.

// forms has the keys of each provider's definitions in the order in which they are written, and one that is never left out.
var forms = map[string]struct {
	keys   []string
	always string
}{
	"openai":      {[]string{"type", "name", "description", "parameters", "strict"}, "strict"},
	"openai-chat": {[]string{"type", "function"}, "function"},
	"anthropic":   {[]string{"name", "description", "input_schema", "strict"}, "input_schema"},
	"gemini":      {[]string{"name", "description", "parametersJsonSchema"}, "name"},
	"mcp":         {[]string{"name", "description", "inputSchema", "outputSchema", "annotations"}, "inputSchema"},
}

// mayRemove reports whether text is a golden just as it was written. An empty list could be anyone's.
func mayRemove(provider, text string) bool {
	list, err := parse(text)
	return err == nil && list.Len() > 0 && hasForm(provider, list) && text == string(Indent(list))
}

// mayReplace reports whether text is a golden, also after a merge or a formatter has been at it.
func mayReplace(provider, text string, current jsonv.Value) bool {
	list, err := parse(text)
	if err != nil {
		return strings.TrimSpace(text) == "" || strings.HasPrefix(text, "[\n") && gitmarks.HasConflict(text)
	}
	return hasForm(provider, list) && (text == string(Indent(list)) || shareDefinition(list, current))
}

func hasForm(provider string, list jsonv.Value) bool {
	form := forms[provider]
	for definition := range list.Items() {
		if definition.Field(form.always) == "" {
			return false
		}
		later := form.keys
		for key := range definition.Members() {
			at := slices.Index(later, key)
			if at < 0 {
				return false
			}
			later = later[at+1:]
		}
	}
	return true
}

func shareDefinition(a, b jsonv.Value) bool {
	inA := map[jsonv.Value]bool{}
	for definition := range a.Items() {
		inA[definition] = true
	}
	for definition := range b.Items() {
		if inA[definition] {
			return true
		}
	}
	return false
}
