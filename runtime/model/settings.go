package model

import (
	"net/http"
	"time"
)

// Option changes how a provider's package reaches its models.
type Option func(*Settings)

// Settings holds what the options have set. It is exported only for the providers' packages.
type Settings struct {
	BaseURL    string
	APIKey     string
	HTTPClient *http.Client
	Retries    int
	MaxWait    time.Duration
	Stall      time.Duration // zero picks the default
	Fields     map[string]any
	Abilities  func(*Info)
	SDK        []any // values of the SDKs' own types; each provider takes the ones that it knows
}

// WithBaseURL sends requests to url, whatever the environment says.
func WithBaseURL(url string) Option { return func(s *Settings) { s.BaseURL = url } }

// WithAPIKey uses key, whatever the environment says.
func WithAPIKey(key string) Option { return func(s *Settings) { s.APIKey = key } }

// WithHTTPClient sends requests through client.
func WithHTTPClient(client *http.Client) Option { return func(s *Settings) { s.HTTPClient = client } }

// WithRetries sets how often a request is sent again, and the longest wait before that. The defaults are 3 and a
// minute. If a server asks for a longer wait the request fails at once, so that a fallback model can take over.
func WithRetries(retries int, maxWait time.Duration) Option {
	return func(s *Settings) { s.Retries, s.MaxWait = retries, maxWait }
}

// WithStallTimeout sets how long a server may be silent before the request is sent again. The default is five
// minutes for a streamed reply, and ten for a whole one, which is silent until it is finished.
func WithStallTimeout(limit time.Duration) Option { return func(s *Settings) { s.Stall = limit } }

// WithField adds a field of the provider's API, such as "reasoning" or "thinking", to every request.
// An object is merged with one that is there already, and nil removes the field.
func WithField(name string, value any) Option {
	return func(s *Settings) {
		if s.Fields == nil {
			s.Fields = map[string]any{}
		}
		s.Fields[name] = value
	}
}

// WithAbilities corrects what a provider concludes from a model's name, as for an alias behind a proxy.
func WithAbilities(correct func(*Info)) Option { return func(s *Settings) { s.Abilities = correct } }
