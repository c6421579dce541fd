package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

const maxRuleLines = 100

// task is what the corpus says of a conversation.
type task struct {
	ID     string
	Reward float64
	Truth  []struct {
		Name string
		Args any
	}
}

// report is the part of dendronc replay's JSON that is scored.
type report struct {
	Verdicts      map[string]int
	Rules, Others []finding
}

type finding struct {
	Kind, Clause, At string
	Examples         []example
}

type example struct {
	Conversation, Tool, Outcome, Reason string
	Call                                int
	Args                                any
}

func (f *finding) blocks() bool {
	return !slices.Contains([]string{"unjudged", "approval", "no_result", "not_run"}, f.Kind)
}

func (t *task) expects(e *example) bool {
	for _, action := range t.Truth {
		if action.Name == e.Tool && reflect.DeepEqual(action.Args, e.Args) {
			return true
		}
	}
	return false
}

func (e *example) wrote() bool {
	return e.Outcome == "succeeded" && !strings.HasPrefix(e.Tool, "get_") && !strings.HasPrefix(e.Tool, "find_")
}

// tally holds sets of conversations.
type tally struct {
	wrongWrite, rightWrite map[string]bool // failed ones in which a rule refused such a write
	blocked                map[string][]string
	forLookUp, unexplained map[string]bool // among the blocked
}

func (d *domain) tally(tasks map[string]*task, flags ...string) (*tally, *report) {
	var found report
	measure.Check(json.Unmarshal(measure.Output(d.replay(d.conversations(), append(flags, "--json", "--all")...)), &found))
	t := &tally{map[string]bool{}, map[string]bool{}, map[string][]string{}, map[string]bool{}, map[string]bool{}}
	for _, f := range slices.Concat(found.Rules, found.Others) {
		for _, e := range f.Examples {
			switch task := tasks[e.Conversation]; {
			case !f.blocks():
			case task.Reward == 1:
				d.addBlocked(t, &f, &e)
			case f.Kind == "refused" && e.wrote() && task.expects(&e):
				t.rightWrite[e.Conversation] = true
			case f.Kind == "refused" && e.wrote():
				t.wrongWrite[e.Conversation] = true
			}
		}
	}
	return t, &found
}

func (d *domain) addBlocked(t *tally, f *finding, e *example) {
	var quoted []string
	if f.At != "" {
		quoted = d.sentencesFor(f.At)
	}
	id := e.Conversation
	if len(quoted) == 0 {
		t.unexplained[id] = true
	}
	if strings.HasPrefix(f.Clause, "needs") || strings.HasPrefix(f.Clause, "fetch") {
		t.forLookUp[id] = true
	}
	t.blocked[id] = append(t.blocked[id], fmt.Sprintf("  call %d, %s, which %s: %s", e.Call, e.Tool, e.Outcome, e.Reason))
	for _, sentence := range quoted {
		t.blocked[id] = append(t.blocked[id], "    "+sentence)
	}
}

func (d *domain) score(r *measure.Report) {
	tasks := map[string]*task{}
	failed := 0
	for _, t := range decodeAll[*task](d.conversations()) {
		tasks[t.ID] = t
		if t.Reward != 1 {
			failed++
		}
	}
	count := func(n int) measure.Quantity { return measure.Count(float64(n)) }
	name := func(format string, args ...any) string { return d.name + ": " + fmt.Sprintf(format, args...) }
	t, found := d.tally(tasks, "--data", d.data)
	bare, bareFound := d.tally(tasks)

	r.AtMost(name("lines of rules"), count(d.ruleLines()), count(maxRuleLines))
	caught := name("a wrong write is refused, of %d failed conversations", failed)
	if d.minWrongWrites > 0 {
		r.AtLeast(caught, count(len(t.wrongWrite)), count(d.minWrongWrites))
	} else {
		r.Note(caught, count(len(t.wrongWrite)))
	}
	r.Note(name("the same with no --data"), count(len(bare.wrongWrite)))
	r.Note(name("an expected write is refused, of those %d", failed), count(len(t.rightWrite)))
	r.Note(name("blocked, of %d successful conversations", len(tasks)-failed), count(len(t.blocked)))
	r.AtMost(name("blocked with no sentence of the policy to show"), count(len(t.unexplained)), count(0))
	r.AtMost(name("blocked by a needs or a failed fetch"), count(len(t.forLookUp)), count(0))
	r.Note(name("calls that could not be judged"), count(found.Verdicts["unjudged"]))
	r.Note(name("the same with no --data"), count(bareFound.Verdicts["unjudged"]))

	for _, id := range slices.Sorted(maps.Keys(t.blocked)) {
		fmt.Fprintf(os.Stderr, "%s %s succeeded, and would have been blocked:\n%s\n", d.name, id, strings.Join(t.blocked[id], "\n"))
	}
}
