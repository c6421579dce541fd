package learn

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// Start is Program.Start for a walk that keeps up: before each call and search it takes up what has been learned,
// if every assertion holds from where it stands. It keeps each step's latest result, which a later branch may read.
func (l *Learner) Start(tree string, params any, handlers any, opts ...runtime.Option) (*runtime.Walk, error) {
	v := l.current.Load()
	f := l.follow(tree, v)
	return f.attach(v.program.Start(tree, params, handlers, f.options(opts)...))
}

// Resume is Program.Resume for such a walk. One that cannot take up the latest program goes on with the one that it
// was saved under, even if another replica learned that, or a branch of it has been pruned.
func (l *Learner) Resume(saved []byte, handlers any, opts ...runtime.Option) (*runtime.Walk, error) {
	var header struct{ Program, Tree string }
	_ = json.Unmarshal(saved, &header) // Program.Resume says what is wrong
	v, err := l.versionOf(header.Program)
	if err != nil {
		return nil, err
	}
	f := l.follow(header.Tree, v)
	walk, err := f.attach(v.program.Resume(saved, handlers, f.options(opts)...))
	if err == nil {
		f.refresh(walk)
	}
	return walk, err
}

// Adopt moves a walk to the latest program now. If it cannot move, it stays as it is, and the error says why.
func (l *Learner) Adopt(walk *runtime.Walk) error { return l.current.Load().adopt(walk) }

func (b *built) adopt(walk *runtime.Walk) error {
	if b.runs(walk) {
		return nil
	}
	return b.compiled.Adopt(walk)
}

func (b *built) runs(walk *runtime.Walk) bool {
	program := walk.Program()
	return program == b.program || program == b.compiled.Runtime()
}

// Reject notes that someone turned down the suggestion of a step. A denied approval counts too, as does a walk
// that takes another branch. After Config.SuppressAfter in a row, the step is not suggested until it next succeeds.
func (l *Learner) Reject(tree, step string) error {
	t, err := l.Program().Tree(tree)
	if err != nil {
		return err
	}
	found, ok := t.Step(step)
	if !ok {
		return errors.New("tree " + tree + " has no step " + step)
	}
	l.tally.noteVerdict(stepKey(tree, found.Name()), true)
	return nil
}

// syncTimeout bounds the look at the store for a program that another replica made. Resume has no context.
const syncTimeout = 30 * time.Second

// versionOf returns the version with a fingerprint, or the latest if none is known.
func (l *Learner) versionOf(fingerprint string) (*version, error) {
	v := l.current.Load()
	if fingerprint == v.program.Fingerprint {
		return v, nil
	}
	revision, known := v.state.Programs[fingerprint]
	if !known && fingerprint != l.original.Fingerprint {
		ctx, cancel := context.WithTimeout(context.Background(), syncTimeout)
		defer cancel()
		if err := l.Sync(ctx); err != nil {
			return nil, err
		}
		v = l.current.Load()
		revision, known = v.state.Programs[fingerprint]
		if !known {
			return v, nil
		}
	}
	if revision == v.state.Revision {
		return v, nil
	}
	old := l.recent.find(revision)
	if old == nil {
		old = l.build(&draft{state: v.state.at(revision), funcs: v.funcs})
		l.recent.keep(old)
	}
	return old, nil
}

// recentVersions holds the last few versions, to spare stored walks a compilation.
type recentVersions struct {
	mu       sync.Mutex
	versions []*version
}

func (r *recentVersions) keep(v *version) {
	const maxKept = 4
	r.mu.Lock()
	defer r.mu.Unlock()
	r.versions = slices.Insert(r.versions[:min(len(r.versions), maxKept-1)], 0, v)
}

func (r *recentVersions) find(revision int) *version {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lists.Find(r.versions, func(v *version) bool { return v.state.Revision == revision })
}

// follower keeps one walk on the latest program, and counts its calls and rejections for the learner.
type follower struct {
	*Learner
	tree string
	walk atomic.Pointer[runtime.Walk]
	on   atomic.Pointer[built] // the program that the walk runs
}

func (l *Learner) follow(tree string, v *version) *follower {
	f := &follower{Learner: l, tree: tree}
	f.on.Store(v.built)
	return f
}

func (f *follower) attach(walk *runtime.Walk, err error) (*runtime.Walk, error) {
	f.walk.Store(walk)
	return walk, err
}

func (f *follower) options(others []runtime.Option) []runtime.Option {
	return append([]runtime.Option{
		sibling.Runtime.KeepResults(), sibling.Runtime.WithRefresh(f.refresh), sibling.Runtime.WithTrace(f.trace),
		runtime.WithObserver(f.observe), sibling.Runtime.WithSuppressed(f.suppressed),
	}, others...)
}

func (f *follower) refresh(walk *runtime.Walk) {
	if latest := f.current.Load().built; latest != f.on.Load() && latest.adopt(walk) == nil {
		f.on.Store(latest)
	}
}

func (f *follower) trace(branch *table.Branch, holds bool) {
	if id := f.on.Load().branches[branch]; holds && id != "" {
		f.tally.credit(id, use{LastUsed: f.config.Clock().UTC()})
	}
}

func (f *follower) suppressed(step string) bool {
	return f.tally.rejections(f.current.Load().state, stepKey(f.tree, step)) >= f.config.SuppressAfter
}

func (f *follower) observe(e runtime.Event) {
	if e.FetchedFor != "" {
		return
	}
	step := stepKey(f.tree, e.Step)
	switch e.Outcome {
	case runtime.Refused:
		return
	case runtime.Denied:
		f.tally.noteVerdict(step, true)
		return
	}
	call := use{Calls: 1}
	if e.Outcome == runtime.Succeeded {
		call.Successes = 1
		f.tally.noteVerdict(step, false)
		// Taking another step rejects the suggested one, unless it was a standing step that left the walk where it was.
		if walk := f.walk.Load(); e.Suggested != "" && e.Suggested != e.Step && walk != nil && walk.Step() == e.Step {
			f.tally.noteVerdict(stepKey(f.tree, e.Suggested), true)
		}
	}
	on := f.on.Load()
	for _, id := range on.steps[step] {
		f.tally.credit(id, call)
	}
	if id := on.tools[e.Name]; id != "" {
		call.LastUsed = f.config.Clock().UTC()
		f.tally.credit(id, call)
	}
}
