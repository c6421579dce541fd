package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// knowledge answers the fetches of one conversation, from its earlier results or else from the data.
//
// An answer is stale once a write may have changed it. A write is taken to change every answer, unless it shares a key
// with the fetched tool, and then only those about its own value. If it returns the record, that is the new answer.
type knowledge struct {
	*facts
	writes  int // so far; it orders answers and changes
	answers map[question]answer
	changes map[subject]change

	mu        sync.Mutex // the fetch of a tool with a time-out has a goroutine of its own
	dataError error
}

type answer struct {
	call   *recording.Call
	writes int
}

// subject is those answers of a tool that are about one value, or with no value all of them.
type subject struct {
	tool  runtime.Tool
	value jsonv.Value
}

// change is the latest write that may have changed a subject.
type change struct {
	call   *recording.Call
	writes int
}

// noAnswer is a fetch that the replay cannot answer.
type noAnswer struct {
	question
	staledBy *recording.Call
}

func (e *noAnswer) Error() string {
	if e.staledBy != nil {
		return fmt.Sprintf("%s %s may have been changed by %s on line %d", e.tool, e.args, e.staledBy.Name, e.staledBy.Line)
	}
	return fmt.Sprintf("no earlier result and no data says what %s %s gives", e.tool, e.args)
}

func (e *noAnswer) Unwrap() error { return lent.ErrNoAnswer }

// RunTool answers a fetch.
func (k *knowledge) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	q := question{tool, jsonv.Canonical(jsonv.Value(args))}
	earlier, entry := k.answers[q], k.entryFor(q)
	if earlier.call == nil && entry == nil {
		return nil, &noAnswer{question: q}
	}
	if latest := k.latestChange(q); latest.writes > earlier.writes {
		return nil, &noAnswer{q, latest.call}
	}
	switch {
	case earlier.call == nil:
		k.dataError = cmp.Or(k.dataError, k.check(tool, entry))
		return entry.output()
	case earlier.call.Outcome != runtime.Succeeded:
		return nil, errors.New(earlier.call.Result)
	}
	return earlier.call.Result, nil
}

func (k *knowledge) latestChange(q question) change {
	latest := k.changes[subject{tool: q.tool}]
	if k.writes == 0 {
		return latest
	}
	values, ok := keyValues(q.tool, q.args)
	for _, value := range q.args.Members() {
		values = append(values, value)
	}
	if !ok {
		values = append(values, anyValue)
	}
	for _, value := range values {
		if c := k.changes[subject{q.tool, value}]; c.writes > latest.writes {
			latest = c
		}
	}
	return latest
}

// anyValue is the subject that every keyed write changes, for a question whose own key cannot be worked out.
const anyValue jsonv.Value = "*"

// keyValues returns the canonical values of a call's keys.
func keyValues(tool runtime.Tool, sent jsonv.Value) (values []jsonv.Value, ok bool) {
	row := sibling.Row(tool)
	if len(row.Keys) == 0 {
		return nil, true
	}
	args, _, err := check.Call(row, []byte(sent), nil, nil) // expressions also see the defaults that are not sent
	if err != nil {
		return nil, false
	}
	for _, key := range row.Keys {
		value, err := key.Value.Evaluate(&table.Scope{Args: args})
		if err != nil {
			return nil, false
		}
		values = append(values, jsonv.Canonical(value))
	}
	return values, true
}

func hasKey(tool runtime.Tool, name string) bool {
	return slices.ContainsFunc(sibling.Row(tool).Keys, func(key table.Key) bool { return key.Name == name })
}

// sharesKey reports whether a fetched tool says which thing it reads in the terms in which a write says which it changes.
func sharesKey(fetched, write runtime.Tool) bool {
	return slices.ContainsFunc(sibling.Row(write).Keys, func(key table.Key) bool {
		return hasKey(fetched, key.Name) ||
			slices.ContainsFunc(sibling.Row(fetched).Fields(), func(f table.Field) bool { return f.Name == key.Name && f.Required() })
	})
}

func mayHaveWritten(tool runtime.Tool, call *recording.Call) bool {
	return call.Outcome != runtime.Failed && (tool == runtime.Tool{} || !sibling.Row(tool).ReadOnly)
}

// learn takes in a call that has ended. Its arguments are empty if the gate could not check them, and its tool is the
// zero Tool if the package lacks it. Typed says that it gave a result of its tool's type.
func (k *knowledge) learn(tool runtime.Tool, args jsonv.Value, call *recording.Call, typed bool) {
	if mayHaveWritten(tool, call) {
		k.learnWrite(tool, args, call, typed)
	} else if args != "" && k.isFetched(tool) && (typed || call.Outcome == runtime.Failed) {
		k.remember(question{tool, jsonv.Canonical(args)}, call)
	}
}

// learnFetch takes in a fetch that the gate made when the conversation was recorded.
func (k *knowledge) learnFetch(tool runtime.Tool, call *recording.Call) {
	if !k.isFetched(tool) {
		return
	}
	if q, err := questionOf(tool, call.Args); err == nil {
		k.remember(q, call)
	}
}

func (k *knowledge) remember(q question, call *recording.Call) {
	if k.answers == nil {
		k.answers = map[question]answer{}
	}
	k.answers[q] = answer{call, k.writes}
}

func (k *knowledge) learnWrite(write runtime.Tool, args jsonv.Value, call *recording.Call, typed bool) {
	if k.changes == nil {
		k.changes = map[subject]change{}
	}
	k.writes++
	var keys []jsonv.Value
	if args != "" {
		keys, _ = keyValues(write, args)
	}
	for _, tool := range k.fetched {
		values := []jsonv.Value{""}
		if keys != nil && sharesKey(tool, write) {
			values = append(slices.Clip(keys), anyValue)
		}
		if typed {
			if q, ok := recordReturned(tool, write, args, call.Result); ok {
				k.remember(q, call)
				if values[0] == "" {
					continue // it has said which record it changed
				}
			}
		}
		if !k.isUnchanged(tool, write) {
			for _, value := range values {
				k.changes[subject{tool, value}] = change{call, k.writes}
			}
		}
	}
}

// recordReturned finds the fetch that a write's result answers. The two must return the same named type, and the
// fetched tool's one parameter must be a key. The record has a field of that name, or else an id that is the write's value of it.
func recordReturned(fetched, write runtime.Tool, args jsonv.Value, result string) (q question, ok bool) {
	read, written := sibling.Row(fetched), sibling.Row(write)
	if read.Result == nil || written.Result == nil || len(read.Fields()) != 1 {
		return q, false
	}
	t, name := read.Result.Resolved(), read.Fields()[0].Name
	if t != written.Result.Resolved() || t.Kind != table.Record || t.Name == "" || !hasKey(fetched, name) && !hasKey(write, name) {
		return q, false
	}
	record := jsonv.Value(rawjson.Compact(result)) // the gate has checked it
	value := record.Field(name)
	if given := args.Field(name); value == "" && given != "" && jsonv.Equal(record.Field("id"), given) {
		value = given
	}
	if value == "" {
		return q, false
	}
	q, err := questionOf(fetched, string(jsonv.Object(jsonv.Member{Key: name, Value: value})))
	return q, err == nil
}
