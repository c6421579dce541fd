package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

const walkPrefix = "walk/"

// ErrNoWalk says that an id names no walk.
var ErrNoWalk = errors.New("there is no such walk; it may have expired")

// Walks keeps the walks of one program in a Store, where any replica may serve any call.
//
// A call is stored as running, by compare-and-swap, before its handler starts, and its result is stored before
// it is returned. So no call runs twice, and no crash loses a result that a caller has seen.
type Walks struct {
	store      Store
	memory     *memory // the store, if it can hold walks as they are
	program    Program
	handlers   any
	options    []runtime.Option
	lease, ttl time.Duration
	warm       slots
}

// Program is where walks come from: a *runtime.Program, or a *learn.Learner for one that learns.
type Program interface {
	Start(tree string, params any, handlers any, opts ...runtime.Option) (*runtime.Walk, error)
	Resume(saved []byte, handlers any, opts ...runtime.Option) (*runtime.Walk, error)
}

// WalksConfig holds the optional settings of Walks.
type WalksConfig struct {
	// TTL is how long a walk lasts after it last changed. Zero keeps it until it is deleted.
	TTL time.Duration
	// Lease is how long the others wait for a replica that has died in a call; 30 seconds if zero.
	// A live replica renews its lease, so calls may take longer.
	Lease time.Duration
	// Options apply to every walk.
	Options []runtime.Option
}

// NewWalks returns the walks in s. Handlers is as for Program.Start.
func NewWalks(s Store, program Program, handlers any, config WalksConfig) *Walks {
	memory, _ := s.(*memory)
	return &Walks{
		store: s, memory: memory, program: program, handlers: handlers, options: slices.Clip(slices.Clone(config.Options)),
		lease: config.Lease, ttl: config.TTL,
	}
}

// NewWalkID returns an id that cannot be guessed.
func NewWalkID() string { return "walk_" + strings.ToLower(rand.Text()) }

// Create starts a walk, as Program.Start does, and stores it. If the id is in use, the error is ErrConflict.
func (ws *Walks) Create(ctx context.Context, id, tree string, params any) error {
	return ws.create(ctx, id, func(opts []runtime.Option) (*runtime.Walk, error) {
		return ws.program.Start(tree, params, ws.handlers, opts...)
	})
}

// Copy stores a walk, as it stands, under a new id too. The two then go their own ways.
func (ws *Walks) Copy(ctx context.Context, from, to string) error {
	walk, err := ws.Load(ctx, from)
	if err != nil {
		return err
	}
	saved, err := walk.MarshalJSON()
	if err != nil {
		return err
	}
	return ws.create(ctx, to, func(opts []runtime.Option) (*runtime.Walk, error) {
		return ws.program.Resume(saved, ws.handlers, opts...)
	})
}

func (ws *Walks) create(ctx context.Context, id string, start func([]runtime.Option) (*runtime.Walk, error)) error {
	if id == "" {
		return errors.New("a stored walk needs an id")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	v := ws.visit(id)
	defer v.close(ctx)
	v.record.Origin = rand.Text()
	walk, err := start(v.options())
	if err != nil {
		return err
	}
	err = v.save(ctx, walk)
	if errors.Is(err, ErrConflict) {
		return fmt.Errorf("a walk with this id exists: %w", err)
	}
	return err
}

// Call is Walk.Call on a stored walk.
func (ws *Walks) Call(ctx context.Context, id, name string, args []byte) (runtime.Result, error) {
	return ws.Do(ctx, id, runtime.Request{Name: name, Args: args})
}

// Do is Walk.Do on a stored walk. If a call is running on any replica, it waits its turn.
// An error that is not a *runtime.CallError comes from the store, and is not for the model.
func (ws *Walks) Do(ctx context.Context, id string, request runtime.Request) (runtime.Result, error) {
	result, err := ws.do(ctx, id, request)
	if err != nil && sibling.Runtime.IsStillRunning(err) {
		return ws.awaitAnswer(ctx, id, request)
	}
	return result, err
}

func (ws *Walks) do(ctx context.Context, id string, request runtime.Request) (runtime.Result, error) {
	if live := ws.findLive(id, true); live != nil {
		defer ws.releaseLive(live)
		return live.walk.Do(ctx, request)
	}
	v := ws.visit(id)
	defer v.close(ctx)
	var pending *runtime.Pending
	var refusal error
	var ticket []byte
	walk, err := v.change(ctx, func(walk *runtime.Walk) {
		pending, refusal = walk.Admit(ctx, request)
		if refusal == nil {
			ticket = sibling.Runtime.Detach(pending)
		}
	})
	if err != nil {
		return runtime.Result{}, err
	}
	if repeated, ok := errors.AsType[*runtime.Repeated](refusal); ok {
		return repeated.Result, repeated.Err
	}
	if refusal != nil {
		return runtime.Result{}, refusal
	}
	if ticket != nil {
		v.giveBack()
		return ws.runAside(ctx, id, v.record.Origin, pending, ticket)
	}

	result, callErr := v.run(ctx, walk, pending)
	if err := v.save(ctx, walk); err != nil {
		if errors.Is(err, ErrConflict) {
			err = errLeaseLost
		}
		return runtime.Result{}, notStored(request.Name, err)
	}
	return result, callErr
}

func notStored(tool string, cause error) error {
	return fmt.Errorf("%s ran but its result was not stored, so %w: %w", tool, runtime.ErrUnknownOutcome, cause)
}

// Update stores what change does to a walk other than call tools, such as discovering them.
// If another replica writes first, change runs again on the newer walk. It must not keep the walk.
func (ws *Walks) Update(ctx context.Context, id string, change func(*runtime.Walk)) error {
	return ws.update(ctx, id, func(walk *runtime.Walk, _ string) { change(walk) })
}

func (ws *Walks) update(ctx context.Context, id string, change func(walk *runtime.Walk, origin string)) error {
	if live := ws.findLive(id, true); live != nil {
		defer ws.releaseLive(live)
		change(live.walk, live.origin)
		return nil
	}
	v := ws.visit(id)
	defer v.close(ctx)
	_, err := v.change(ctx, func(walk *runtime.Walk) { change(walk, v.record.Origin) })
	return err
}

// View lets look read a walk, without waiting for a running call. It must neither change nor keep the walk.
// Unlike Load, it does not read all of a large walk.
func (ws *Walks) View(ctx context.Context, id string, look func(*runtime.Walk)) error {
	if live := ws.findLive(id, false); live != nil {
		look(live.walk)
		return nil
	}
	v := ws.visit(id)
	defer v.close(ctx)
	walk, err := v.look(ctx, false)
	if err == nil {
		look(walk)
	}
	return err
}

// Load returns a copy of a walk as it stands. The copy has no handlers, so that no tool can run unrecorded.
func (ws *Walks) Load(ctx context.Context, id string) (*runtime.Walk, error) {
	v := ws.visit(id)
	defer v.close(ctx)
	return v.look(ctx, true)
}

// Idle returns how long ago a walk last changed.
func (ws *Walks) Idle(ctx context.Context, id string) (time.Duration, error) {
	entry, err := ws.store.Get(ctx, walkPrefix+id)
	if errors.Is(err, ErrNotFound) {
		return 0, ErrNoWalk
	}
	return entry.Age, err
}

// Delete removes a walk, if it exists.
func (ws *Walks) Delete(ctx context.Context, id string) error {
	v := ws.visit(id)
	if ws.findLive(id, false) == nil {
		_ = v.read(ctx) // only to find its journal, so a damaged record can still be removed
	}
	return v.remove(ctx, Any)
}

// DeleteIf removes a walk if no call is running in it and unwanted says so, and reports whether the walk is gone.
// A walk that changes meanwhile stays.
func (ws *Walks) DeleteIf(ctx context.Context, id string, unwanted func(*runtime.Walk) bool) (gone bool, err error) {
	v := ws.visit(id)
	if err := v.read(ctx); err != nil || v.version == Absent || v.held() {
		return err == nil && v.version == Absent, err
	}
	if walk, err := v.resume(ctx, nil, append(ws.options, runtime.WithRunner(nil))); err == nil && unwanted(walk) {
		if err := v.remove(ctx, v.version); !errors.Is(err, ErrConflict) {
			return err == nil, err
		}
	}
	return false, nil
}
