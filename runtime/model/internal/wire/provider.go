package wire

import (
	"context"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
)

// Provider describes how to open one provider's models.
type Provider[Client any] struct {
	ID runtime.Provider
	// SecretVariables name the environment variables whose values must stay out of errors.
	SecretVariables []string
	NewClient       func(*model.Settings) (Client, error)
	Abilities       Abilities
	Fallbacks       []Fallback // in the order in which they are tried
	NewModel        func(Client, *Config) model.Model
}

// Abilities says what a model can do. Its name and provider are filled in afterwards.
type Abilities func(name string, settings *model.Settings) model.Info

// Source opens the provider's models. They share one client, which is made when the first is opened.
func (p Provider[Client]) Source(opts ...model.Option) model.Source {
	settings := &model.Settings{Retries: 3, MaxWait: time.Minute}
	for _, opt := range opts {
		opt(settings)
	}
	sharedClient := sync.OnceValues(func() (Client, error) { return p.NewClient(settings) })
	learned := &learnedForms{}
	return model.Source{Prefix: p.ID.String(), Open: func(_ context.Context, name string) (model.Model, error) {
		client, err := sharedClient()
		if err != nil {
			return nil, err
		}
		info := p.Abilities(name, settings)
		info.Name, info.Provider = name, p.ID
		config, err := newConfig(info, settings, p.SecretVariables)
		if err != nil {
			return nil, err
		}
		config.fallbacks, config.learned = p.Fallbacks, learned
		return p.NewModel(client, config), nil
	}}
}
