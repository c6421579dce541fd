package host

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/notes"
	"github.com/dendronc/dendron/runtime/learn"
)

// LearnedFile is where, in the package's folder, a host with no store keeps what agents ask to have remembered.
const LearnedFile = "learned.json"

func (h *Host) newHub() *hub.Hub {
	config := hub.Config{Dir: h.Program.Package.Dir, TLS: h.config.HubTLS, Approve: h.config.Approver, Remember: h.noteKeeper(), Walks: h.config.Walks}
	// Runner needs the hub, so it is made afterwards.
	runner := sync.OnceValue(h.Runner)
	config.Runner = runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		return runner().RunTool(ctx, tool, args)
	})
	if console := h.config.Console; console != nil {
		config.Ask = console.Ask
	}
	// A script finds `dendron send` even if this program is not installed.
	if self, err := os.Executable(); err == nil && os.Getenv("PATH") != "" {
		config.Env = []string{"PATH=" + os.Getenv("PATH") + string(os.PathListSeparator) + filepath.Dir(self)}
	}
	return hub.New(h.Program.Runtime(), nil, config)
}

// Learner returns a learner with the notes that this host's agents have left.
func (h *Host) Learner(ctx context.Context) (*learn.Learner, error) {
	dir, config := h.Program.Package.Dir, learn.Config{Store: h.Store}
	if h.Store == nil {
		config.File = filepath.Join(dir, LearnedFile)
	}
	return learn.CompileDir(ctx, dir, config)
}

// noteKeeper returns what stores agents' notes. It opens the learner only at the first note, since that compiles the package again.
func (h *Host) noteKeeper() func(context.Context, hub.Note) (hub.Kept, error) {
	var mu sync.Mutex
	var keep func(context.Context, hub.Note) (hub.Kept, error)
	return func(ctx context.Context, note hub.Note) (hub.Kept, error) {
		mu.Lock()
		defer mu.Unlock()
		if keep == nil {
			learner, err := h.Learner(ctx)
			if err != nil {
				return hub.Kept{}, err
			}
			keep = notes.Learn(learner)
		}
		return keep(ctx, note)
	}
}
