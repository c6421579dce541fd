package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

// Config is one model with its settings.
type Config struct {
	model.Info
	*model.Settings
	fields          Object // from model.WithField
	secretVariables []string
	fallbacks       []Fallback
	learned         *learnedForms // shared by the models of a source
}

// newConfig checks the settings for a model.
func newConfig(info model.Info, settings *model.Settings, secretVariables []string) (*Config, error) {
	if info.Name == "" {
		return nil, errors.New("the model's name is empty")
	}
	c := &Config{Info: info, Settings: settings, secretVariables: secretVariables}
	if settings.Abilities != nil {
		settings.Abilities(&c.Info)
		c.Name, c.Provider = info.Name, info.Provider
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Fields)) {
		value, err := json.Marshal(settings.Fields[name])
		if err != nil {
			return nil, fmt.Errorf("the field %q: %w", name, err)
		}
		c.fields = append(c.fields, jsonv.Member{Key: name, Value: jsonv.Value(value)})
	}
	return c, checkFields(c.fields)
}

func (c *Config) fullName() string { return c.Provider.String() + "/" + c.Name }

// SDKValues returns the settings' values of one SDK's type.
func SDKValues[T any](settings *model.Settings) (values []T) {
	for _, value := range settings.SDK {
		if value, ok := value.(T); ok {
			values = append(values, value)
		}
	}
	return values
}

// WithSDK is the option that SDKValues reads.
func WithSDK[T any](values ...T) model.Option {
	return func(s *model.Settings) {
		for _, value := range values {
			s.SDK = append(s.SDK, value)
		}
	}
}

// Version returns the version that follows a family in a model's name, as 100 × major + minor, or 0.
// "gpt-5.4-mini" and "claude-opus-5-4" both have 504; a date is no minor version.
func Version(name, family string) int {
	_, rest, _ := strings.Cut(name, family)
	major, rest := shortNumber(rest)
	minor := 0
	if major > 0 && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "-")) {
		minor, _ = shortNumber(rest[1:])
	}
	return 100*major + minor
}

func shortNumber(text string) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if digits := text[:len(text)-len(rest)]; len(digits) <= 2 {
		n, _ = strconv.Atoi(digits)
	}
	return n, rest
}
