// Package replay puts recorded conversations through the gate, and reports what it would have stopped.
//
// Each conversation is a walk whose rules are only observed, so it goes on after a refusal as it really did. No tool
// runs: a call ends with its recorded result, and a fetch is answered from what is known, or else is left unjudged.
package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"runtime"
	"sync"
	"time"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/internal/compiler"
)

// Options say what the recordings leave out.
type Options struct {
	Tree        string
	Params      map[string]json.RawMessage // of the tree, where a conversation has none of its own
	Now         time.Time                  // likewise
	Failures    []*regexp.Regexp           // match the results that are failures
	DataFile    string
	Unchanged   []Unchanged
	MaxExamples int // for each finding
}

// maxAhead bounds the conversations that have been read and are not in the report yet.
const maxAhead = 64

// Run replays the conversations in some files. They are judged side by side, and reported in their order.
func Run(program *compiler.Program, files []string, options Options) (*Report, error) {
	facts, err := newFacts(program.Runtime(), &options)
	if err != nil {
		return nil, err
	}
	q := queue{report: newReport(program, &options), work: make(chan *conversation, maxAhead)}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(q.work)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(q.judge)
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = recording.Read(files[i], func(recorded *recording.Conversation) error {
			return q.add(&conversation{Options: &options, program: program.Runtime(), recorded: recorded, known: knowledge{facts: facts}})
		})
	}
	if err := cmp.Or(q.reportUntil(0), err); err != nil {
		return nil, err
	}
	if q.report.Calls == 0 {
		return nil, errors.New("found no tool call in OpenAI's format, Anthropic's or the audit log's")
	}
	q.report.finish()
	return q.report, nil
}

type queue struct {
	report *Report
	work   chan *conversation
	ahead  []*conversation
}

func (q *queue) add(c *conversation) error {
	c.done = make(chan error, 1)
	q.ahead = append(q.ahead, c)
	q.work <- c
	return q.reportUntil(maxAhead - 1)
}

func (q *queue) judge() {
	for c := range q.work {
		c.done <- c.replay()
	}
}

// reportUntil waits for the oldest conversations, until no more than some are left.
func (q *queue) reportUntil(left int) error {
	for ; len(q.ahead) > left; q.ahead = q.ahead[1:] {
		c := q.ahead[0]
		if err := <-c.done; err != nil {
			q.ahead = nil
			return err
		}
		q.report.addConversation(c.recorded, c.notes)
	}
	return nil
}
