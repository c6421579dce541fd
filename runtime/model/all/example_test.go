package all_test

import (
	"fmt"
	"time"

	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

func Example_sources() {
	providers := agent.WithSources(
		anthropic.Source(model.WithField("thinking", map[string]any{"type": "adaptive"})),
		openaichat.Source(model.WithBaseURL("http://127.0.0.1:11434/v1"), model.WithStallTimeout(time.Hour)),
	)
	_ = providers // an option for any agent
}

func Example_abilities() {
	m, err := anthropic.New("claude-sonnet-5-5")
	if err != nil {
		panic(err)
	}
	fmt.Println(m.Info().AddsTools, m.Info().ForcedChoice)
	// Output: true false
}
