package agent

import (
	"context"
	"encoding/json"

	"github.com/dendronc/dendron/runtime"
)

// RunWatched runs an agent as NewRunner's Runner does, and gives watch its events as they happen. Watch may be nil.
func RunWatched(ctx context.Context, tool runtime.Tool, args json.RawMessage, handlers any, watch func(Event[json.RawMessage]), opts ...Option) (json.RawMessage, error) {
	r := &run{config: newConfig(tool.Program(), handlers, opts)}
	if watch != nil {
		r.watch = newWatcher(r.config, tool, watch).pass
	}
	s, err := r.whole(ctx, tool, args)
	if err != nil {
		return nil, s.doubt(err)
	}
	return json.RawMessage(s.Result), nil
}
