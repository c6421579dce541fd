package agent

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/table"
)

// The limits of the outermost agent, unless it gives its own.
const (
	DefaultMaxDepth       = 5
	DefaultMaxDelegations = 100
)

// spending is what an agent and its delegates have used.
type spending struct {
	Usage       model.Usage `json:"usage,omitzero"`
	Delegations int         `json:"delegations,omitempty"`
}

// budget holds one running agent to its limits. A delegate is held to those of every agent above it too.
type budget struct {
	above  *budget
	agent  string
	limits table.AgentLimits
	mu     *sync.Mutex // one for all, since flows and commands delegate in parallel
	spent  spending
}

type budgetKey struct{}

// enterBudget returns the context of an agent's run. One that is resumed has been let in before.
func enterBudget(ctx context.Context, tool runtime.Tool, spent spending, resumed bool) (context.Context, *budget, context.CancelFunc, error) {
	b := &budget{agent: tool.Name(), limits: sibling.Agent(tool).Limits, spent: spent}
	b.above, _ = ctx.Value(budgetKey{}).(*budget)
	if b.above != nil {
		b.mu = b.above.mu
	} else {
		b.mu = new(sync.Mutex)
		b.limits.MaxDepth = cmp.Or(b.limits.MaxDepth, DefaultMaxDepth)
		b.limits.MaxDelegations = cmp.Or(b.limits.MaxDelegations, DefaultMaxDelegations)
	}
	if !resumed {
		if err := b.admit(); err != nil {
			return nil, nil, nil, err
		}
	}
	ctx, cancel := context.WithValue(ctx, budgetKey{}, b), context.CancelFunc(func() {})
	if timeout := b.limits.Timeout; timeout > 0 {
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s timed out after %v: %w", b.agent, timeout, context.DeadlineExceeded))
	}
	return ctx, b, cancel, nil
}

func (b *budget) admit() error {
	if err := b.checkTokens(); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for at, depth := b.above, 1; at != nil; at, depth = at.above, depth+1 {
		if limit := at.limits.MaxDepth; limit > 0 && depth > limit {
			return &Denial{DenyDepth, fmt.Sprintf("%s may delegate only %d deep", at.agent, limit)}
		}
		if limit := at.limits.MaxDelegations; limit > 0 && at.spent.Delegations >= limit {
			return &Denial{DenyBudget, fmt.Sprintf("%s has made its %d delegations", at.agent, limit)}
		}
	}
	for at := b.above; at != nil; at = at.above {
		at.spent.Delegations++
	}
	return nil
}

func (b *budget) checkTokens() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for at := b; at != nil; at = at.above {
		if limit, used := int64(at.limits.TokenBudget), at.spent.Usage.Total(); limit > 0 && used >= limit {
			return &Denial{DenyBudget, fmt.Sprintf("%s has used %d tokens of its budget of %d", at.agent, used, limit)}
		}
	}
	return nil
}

func (b *budget) spend(usage model.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for at := b; at != nil; at = at.above {
		at.spent.Usage.Add(usage)
	}
}

func (b *budget) total() spending {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}
