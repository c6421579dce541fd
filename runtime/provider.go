package runtime

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

// Provider is an API that tools can be declared to.
type Provider uint8

// The providers.
const (
	OpenAI Provider = iota // the Responses API
	OpenAIChat
	Anthropic
	Gemini
	MCP
)

var providerNames = [...]string{"openai", "openai-chat", "anthropic", "gemini", "mcp"}

// Providers returns all the providers.
func Providers() []Provider { return []Provider{OpenAI, OpenAIChat, Anthropic, Gemini, MCP} }

// ParseProvider reads a provider's name, as String gives it.
func ParseProvider(name string) (Provider, error) {
	i := slices.Index(providerNames[:], name)
	if i < 0 {
		return 0, fmt.Errorf("unknown provider %q; the providers are %s", name, strings.Join(providerNames[:], ", "))
	}
	return Provider(i), nil
}

func (p Provider) String() string { return providerNames[p] }

func (p Provider) section() table.Section { return table.OpenAI + table.Section(p) }

// Definition is the JSON that declares one tool to a provider. A slice of them marshals as a JSON array.
type Definition string

// MarshalJSON returns the definition as it is.
func (d Definition) MarshalJSON() ([]byte, error) { return []byte(d), nil }
