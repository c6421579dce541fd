package learn

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/dendronc/dendron/runtime/store"
)

// draft is a change that has not been saved.
type draft struct {
	state    *state
	funcs    map[string]Func
	newFuncs bool
	required string // the id of an entry that must fit, or else the change is refused
}

func (d *draft) setFunc(tool string, run Func) {
	funcs := map[string]Func{}
	maps.Copy(funcs, d.funcs)
	funcs[tool] = run
	d.funcs, d.newFuncs = funcs, true
}

// change applies edit to the latest stored state, compiles it and saves it, and only then puts it in force.
// It starts over whenever another replica writes first.
func (l *Learner) change(ctx context.Context, edit func(*draft) error) (*version, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	for {
		counted := l.tally.snapshot()
		d, stored, err := l.readDraft(ctx)
		if err != nil {
			return nil, err
		}
		before, err := d.state.encode()
		if err != nil {
			return nil, err
		}
		counted.addTo(d.state)
		if err := edit(d); err != nil {
			return nil, err
		}
		next := l.build(d)
		if problem := next.problems[d.required]; problem != nil {
			return nil, Refusal{problem}
		}
		d.state.noteProgram(next.program.Fingerprint, 4*l.config.MaxEntries)
		after, err := d.state.encode()
		if err == nil && after != before {
			err = l.storage.save(ctx, after, stored)
		}
		if errors.Is(err, store.ErrConflict) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("saving the learned state in %v: %w", l.storage, err)
		}
		l.publish(next, counted)
		return next, nil
	}
}

func (l *Learner) readDraft(ctx context.Context) (*draft, store.Version, error) {
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	current := l.current.Load()
	d := &draft{funcs: current.funcs}
	text, stored, err := l.storage.load(ctx)
	if err == nil {
		d.state, err = decodeState(text, l.base.Package.Name, current.state)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("reading the learned state in %v: %w", l.storage, err)
	}
	return d, stored, nil
}

func (l *Learner) publish(next *version, counted counts) {
	last := l.current.Load()
	l.tally.settle(counted, func() { l.current.Store(next) })
	if last.built != nil && last.built != next.built {
		l.recent.keep(last)
	}
	for _, r := range next.state.Entries {
		if problem := next.problems[r.ID]; problem != nil && (last.built == nil || last.problems[r.ID] == nil) {
			l.config.Logger.Warn("a learned entry does not fit the program; it is kept, but not in force",
				"package", l.base.Package.Name, "id", r.ID, "kind", r.Kind, "problem", describeError(problem))
		}
	}
}
