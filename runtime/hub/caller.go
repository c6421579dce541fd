package hub

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/table"
)

// Caller is who sent a request, by the hub's own record. None of it is a credential.
type Caller struct {
	Agent  string // as declared; empty for the operator
	Name   string // tells it from other runs of that agent, as in "reviewer-3"
	Parent string // the Name of the nearest caller above it, if any
	Run    string // is shared by a command and all below it; empty for the operator
}

type caller struct {
	Caller
	id     string
	calls  string          // begins the ids of its calls, which handlers take as idempotency keys
	ctx    context.Context // carries its limits, and ends with it
	cancel context.CancelCauseFunc
	record record

	tool    runtime.Tool // zero for the operator, as is tree
	tree    *table.Tree
	newWalk func() (*runtime.Walk, error)
	walk    *runtime.Walk // nil where the order of calls does not matter, so that each has its own and they run at once

	mu        sync.Mutex
	unsettled []runtime.Tool // may have taken effect, so they are not offered again
	effects   bool           // something ran that must not run twice
	limit     error          // its latest delegation was denied for depth or budget
}

type callerKey struct{}

func (h *Hub) newCaller(ctx context.Context, who Caller) *caller {
	c := &caller{Caller: who, id: "agent_" + rand.Text(), calls: rand.Text() + "/"}
	c.ctx, c.cancel = context.WithCancelCause(context.WithValue(ctx, callerKey{}, c))
	return c
}

func (h *Hub) newOperator() *caller {
	c := h.newCaller(h.lifetime, Caller{Name: "operator"})
	c.newWalk = func() (*runtime.Walk, error) { return h.program.Start("", nil, h.handlers, h.walkOptions...) }
	return c
}

// admit issues an id to a command that is about to start. The caller must be retired, and h.commands told.
func (h *Hub) admit(ctx context.Context, tool runtime.Tool, brief sibling.Brief) (*caller, error) {
	who := Caller{Agent: tool.Name(), Name: fmt.Sprintf("%s-%d", tool, h.serial.Add(1))}
	if parent, ok := ctx.Value(callerKey{}).(*caller); ok {
		who.Parent, who.Run = parent.Name, parent.Run
	}
	if who.Run == "" {
		who.Run = "run_" + rand.Text()
	}
	program, name := tool.Program(), sibling.Agent(tool).Tree
	options := []runtime.Option{runtime.Within(ctx)}
	if outer := runtime.Calling(ctx); program.Rules != nil && (outer == nil || outer.Tool().Program().Rules == nil) {
		// Nothing around the command keeps a history, and each of its calls may get a walk of its own.
		options = append(options, runtime.WithSession(runtime.NewSession()))
	}
	options = append(options, h.walkOptions...)
	newWalk := func() (*runtime.Walk, error) { return program.Start(name, brief.TreeParams, h.handlers, options...) }
	walk, err := newWalk()
	if err != nil {
		return nil, err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lifetime.Err() != nil {
		return nil, ErrClosed
	}
	c := h.newCaller(ctx, who)
	c.tool, c.newWalk = tool, newWalk
	c.tree = program.Trees[slices.IndexFunc(program.Trees, func(t *table.Tree) bool { return t.Name == name })]
	if !walk.MayFinish() || slices.ContainsFunc(c.tree.Nodes, changesWalk) {
		c.walk = walk
	}
	h.callers[c.id] = c
	h.commands.Add(1)
	return c, nil
}

// changesWalk reports whether a node lets a call change what its walk allows later.
func changesWalk(n table.Node) bool {
	return n.Rules != nil || n.Kind == table.Step && (!n.Standing || n.Limit != 0 || n.Keep != 0 || len(n.Sets)+len(n.Clears)+len(n.Branches)+len(n.OnError) > 0)
}

// retire withdraws a caller's id, cancels its requests and waits for them.
func (h *Hub) retire(c *caller) {
	h.mu.Lock()
	delete(h.callers, c.id)
	h.mu.Unlock()
	c.cancel(fmt.Errorf("%s has ended: %w", c.Name, context.Canceled))
	c.record.close()
}

func (h *Hub) authenticate(id string) (*caller, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if c := h.callers[id]; c != nil {
		return c, nil
	}
	if id == "" {
		return nil, deny(agent.DenyRole, "the request has no agent id; set DENDEN_AGENT_ID to the one that the hub printed")
	}
	return nil, deny(agent.DenyRole, "this hub did not issue that agent id, or its agent has ended")
}

func (c *caller) isOperator() bool { return c.tree == nil }

func (c *caller) nextWalk() (*runtime.Walk, error) {
	if c.walk != nil {
		return c.walk, nil
	}
	walk, err := c.newWalk()
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		walk.Withhold(c.unsettled...)
	}
	return walk, err
}
