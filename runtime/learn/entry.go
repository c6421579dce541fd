package learn

import "time"

// Kind is what an entry adds.
type Kind string

// The kinds of entry.
const (
	BranchKind Kind = "branch"
	ToolKind   Kind = "tool"
	NoteKind   Kind = "note"
)

// Status says whether an entry is in force.
type Status string

// The statuses of an entry.
const (
	Active Status = "active"
	Merged Status = "merged" // the package's own source now has it
	Unfit  Status = "unfit"  // it is kept, and comes back if it fits again
)

// Entry is one thing that has been learned.
type Entry struct {
	ID      string
	Kind    Kind
	Source  string // one formatted declaration
	Code    Code   // of a tool from AddCode
	ByModel bool
	Added   time.Time

	Status  Status
	Problem error // why it is Unfit

	// Calls are those of a tool, or of the steps that a branch leads to.
	Calls, Successes int
	LastUsed         time.Time // when the tool last ran or the branch last held; zero if never
	Suppressed       bool      // every step that the branch leads to keeps being rejected
}

// Entries returns all that has been learned, oldest first.
func (l *Learner) Entries() []Entry {
	v := l.current.Load()
	entries := make([]Entry, len(v.state.Entries))
	for i, r := range v.state.Entries {
		entries[i] = v.entry(r, l.config.SuppressAfter, &l.tally)
	}
	return entries
}

// entry returns a record as users see it. Its counts include those that are not yet saved, unless unsaved is nil.
func (v *version) entry(r *record, suppressAfter int, unsaved *tally) Entry {
	if unsaved == nil {
		unsaved = &tally{}
	}
	used := r.use
	used.add(unsaved.useOf(r.ID))
	e := Entry{
		ID: r.ID, Kind: r.Kind, Source: r.Source, Code: r.Code, ByModel: r.ByModel, Added: r.Added, Status: Active, Problem: v.problems[r.ID],
		Calls: used.Calls, Successes: used.Successes, LastUsed: used.LastUsed, Suppressed: len(v.leads[r.ID]) > 0,
	}
	for _, step := range v.leads[r.ID] {
		e.Suppressed = e.Suppressed && unsaved.rejections(v.state, step) >= suppressAfter
	}
	if e.Problem != nil {
		e.Status = Unfit
	} else if v.merged[r.ID] {
		e.Status = Merged
	}
	return e
}

// Stale is a rule for Prune. It picks the active branches that have not held since a time, that keep being
// rejected, or of whose calls, five or more, most have failed.
func Stale(since time.Time) func(Entry) bool {
	const enoughCalls = 5
	return func(e Entry) bool {
		unused := e.Added.Before(since) && e.LastUsed.Before(since)
		failing := e.Calls >= enoughCalls && 2*e.Successes < e.Calls
		return e.Kind == BranchKind && e.Status == Active && (unused || failing || e.Suppressed)
	}
}
