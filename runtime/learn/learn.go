// Package learn adds branches, tools and notes to a program while it runs, and compiles programs with no generation.
//
// What is learned is kept as source. Each change compiles the package again with that source, so it is checked and
// proved exactly as the rest is, and gives a new Program. A Program never changes; walks move to the new one.
//
// Start with [New] for a generated package, or with [Compile] or [CompileDir]. The host adds entries with the Add
// methods, and a model with [Learner.Propose], whose branches must also keep every guard of the host's. Every change
// reads the stored entries, compiles them and saves them before it takes effect, so replicas can share one store.
package learn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/table"
)

// Func runs a tool. It gets checked arguments, and returns what a runtime.Runner may.
type Func = func(ctx context.Context, args json.RawMessage) (any, error)

// Config holds a Learner's optional settings.
type Config struct {
	// File keeps what is learned, for one process. Store does so for any number. With neither, nothing is kept.
	File  string
	Store store.Store

	// Funcs runs, by name, the tools that have no generated method: those learned in an earlier run, and those of a
	// program that is compiled at run time.
	Funcs map[string]Func
	// Interpret gives the function for a tool that was learned with AddCode. Package runtime/toolgen has one.
	Interpret func(Code) (Func, error)

	// Allow names the tools that a model may put in a tree that lacks them.
	Allow []string
	// Review, if set, sees each sound proposal of a model before it is kept. An error turns it down.
	Review func(ctx context.Context, proposal Entry) error

	MaxEntries    int // 1,000 if zero
	MaxProposed   int // of those, by models; 100 if zero
	SuppressAfter int // rejections in a row; 3 if zero

	Logger *slog.Logger     // hears of entries that no longer fit; slog.Default if nil
	Clock  func() time.Time // time.Now if nil
}

// Learner is a program together with what it has learned. It is safe for any number of goroutines.
type Learner struct {
	base      *compiler.Program
	generated *runtime.Program // nil for a program compiled at run time
	original  *runtime.Program // the base, linked to its code
	own       *ownSource
	config    Config
	storage   storage

	changing sync.Mutex
	current  atomic.Pointer[version]
	recent   recentVersions
	tally    tally
}

// New returns a learner for a generated package, given its Program and Sources, with what the config has kept.
func New(ctx context.Context, program *runtime.Program, sources table.AnySources, config Config) (*Learner, error) {
	base, err := compileGenerated(program, sources)
	if err != nil {
		return nil, err
	}
	return open(ctx, base, program, config)
}

// Compile compiles one source, with no generation. Its mistakes come as a compiler.Diagnostics.
func Compile(ctx context.Context, source string, config Config) (*Learner, error) {
	base, err := compiler.Compile(source)
	if err != nil {
		return nil, err
	}
	return open(ctx, base, nil, config)
}

// CompileDir is Compile for a folder of sources.
func CompileDir(ctx context.Context, dir string, config Config) (*Learner, error) {
	base, err := compiler.Load(dir, compiler.Options{Cache: &load.Cache{}})
	if err != nil {
		return nil, err
	}
	return open(ctx, base, nil, config)
}

func open(ctx context.Context, base *compiler.Program, generated *runtime.Program, config Config) (*Learner, error) {
	config.MaxEntries, config.MaxProposed = cmp.Or(config.MaxEntries, 1000), cmp.Or(config.MaxProposed, 100)
	config.SuppressAfter, config.Logger = cmp.Or(config.SuppressAfter, 3), cmp.Or(config.Logger, slog.Default())
	config.Allow = slices.Clone(config.Allow)
	if config.Clock == nil {
		config.Clock = time.Now
	}
	l := &Learner{base: base, generated: generated, own: readOwnSource(base), config: config}
	switch {
	case config.File != "" && config.Store != nil:
		return nil, errors.New("learned state goes in a File or a Store, not in both")
	case config.File != "":
		l.storage = fileStorage(config.File)
	default:
		l.storage = storeStorage{cmp.Or(config.Store, store.NewMemory()), "learned/" + base.Package.Name}
	}
	l.original = l.link(base, config.Funcs)
	l.current.Store(&version{state: &state{}, funcs: maps.Clone(config.Funcs)})
	if err := l.Sync(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

// Program returns the program with all that it has learned so far.
func (l *Learner) Program() *runtime.Program { return l.current.Load().program }

// Branch is a branch to learn.
type Branch struct {
	Tree   string
	At     string // the step or block that gets it, as in `extend tree`; "" is the start of the tree
	Source string // one branch, such as `when out.defective -> refund`
}

// AddBranch learns a branch from the host. It is kept only if it compiles, keeps every schema, and keeps every
// assertion true. For a branch from a model, use Propose.
func (l *Learner) AddBranch(ctx context.Context, branch Branch) (Entry, error) {
	r, err := branchRecord(branch, false)
	if err != nil {
		return Entry{}, err
	}
	return l.add(ctx, r, nil)
}

// AddTool learns one tool, given its declaration and its code. Code cannot be kept, so a later run must give it
// again, here or in Config.Funcs.
func (l *Learner) AddTool(ctx context.Context, source string, run Func) (Entry, error) {
	r, err := newRecord(source, ToolKind, false)
	if err != nil {
		return Entry{}, err
	}
	if run == nil {
		return Entry{}, refusef("%s has no code to run it", r.item.tool)
	}
	return l.add(ctx, r, run)
}

// Code is a tool's implementation as text, which unlike a Func can be kept.
type Code struct {
	Format string `json:"format"` // its language and version
	Text   string `json:"text"`
	Tests  string `json:"tests,omitempty"`
}

// AddCode is AddTool for code that Config.Interpret runs. The code is kept with the declaration.
func (l *Learner) AddCode(ctx context.Context, source string, code Code) (Entry, error) {
	r, err := newRecord(source, ToolKind, false)
	if err != nil {
		return Entry{}, err
	}
	if size := len(code.Text) + len(code.Tests); size > MaxSourceSize {
		return Entry{}, refusef("code and its tests may have %d bytes, not %d", MaxSourceSize, size)
	}
	r.Code = code
	return l.add(ctx, r, nil)
}

// AddNote learns a note about a tool, by whose words a search then finds it.
func (l *Learner) AddNote(ctx context.Context, tool, note string) (Entry, error) {
	if known, ok := l.Program().Tool(tool); ok {
		tool = known.Name()
	}
	r, err := noteRecord(tool, note)
	if err != nil {
		return Entry{}, err
	}
	return l.add(ctx, r, nil)
}

// add keeps a record, unless it is known already. Either way it is then in force, or else nothing has changed.
func (l *Learner) add(ctx context.Context, r *record, run Func) (Entry, error) {
	var id string
	next, err := l.change(ctx, func(d *draft) error {
		if run != nil {
			d.setFunc(r.item.tool, run)
		}
		if known := lists.Find(d.state.Entries, r.same); known != nil {
			if known.Code != r.Code {
				return refusef("%s is known already, with other code; prune it first", r.item.tool)
			}
			id, known.ByModel = known.ID, known.ByModel && r.ByModel // the host vouches for what it adds itself
		} else if err := l.checkRoom(d.state, r); err != nil {
			return err
		} else {
			id = d.state.add(*r, l.config.Clock())
		}
		d.required = id
		return nil
	})
	if err != nil {
		return Entry{}, err
	}
	return next.entry(next.state.find(id), l.config.SuppressAfter, &l.tally), nil
}

// ErrFull says that there is no room for another entry until some are pruned.
var ErrFull = errors.New("no more can be learned")

func (l *Learner) checkRoom(s *state, r *record) error {
	proposed := len(lists.Filter(s.Entries, func(other *record) bool { return other.ByModel }))
	switch {
	case len(s.Entries) >= l.config.MaxEntries:
		return Refusal{fmt.Errorf("%w: the limit is %d entries", ErrFull, l.config.MaxEntries)}
	case r.ByModel && proposed >= l.config.MaxProposed:
		return Refusal{fmt.Errorf("%w: the limit is %d proposed branches", ErrFull, l.config.MaxProposed)}
	}
	return nil
}

// Prune forgets the entries that drop picks, and returns them. Entries that depend on those are kept, as Unfit.
// Drop may be asked more than once, and must not change the learner.
func (l *Learner) Prune(ctx context.Context, drop func(Entry) bool) (dropped []Entry, err error) {
	_, err = l.change(ctx, func(d *draft) error {
		v := l.build(d)
		dropped = nil
		for _, r := range slices.Clone(d.state.Entries) {
			if entry := v.entry(r, l.config.SuppressAfter, nil); drop(entry) {
				d.state.retire(r, l.config.MaxEntries)
				dropped = append(dropped, entry)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return dropped, nil
}

// Sync saves the counts of use and rejection, and takes up what other replicas have learned.
// Entries themselves are saved as they are added.
func (l *Learner) Sync(ctx context.Context) error {
	_, err := l.change(ctx, func(*draft) error { return nil })
	return err
}

// Refusal is the error for something that cannot be learned, as against a failure to store it.
// It holds a compiler.Diagnostics if the cause is a mistake in the source.
type Refusal struct{ Cause error }

func (r Refusal) Error() string { return "it was not learned: " + r.Cause.Error() }

func (r Refusal) Unwrap() error { return r.Cause }

func refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }
