package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Guide stands between a model and a walk: it answers any call that the model makes, and tells it what comes next.
// It holds no state of its own, so a stored walk can have a new Guide for each request.
type Guide struct {
	Walk *Walk
	Mode Mode
	// Told keeps the guide from repeating itself. With nil, each Next says everything.
	Told *Told
	// Embed, if set, has find_tools search as Program.HybridSearch does.
	Embed Embedder
	// MarksReadonly has the word follow each readonly tool that the guide describes.
	MarksReadonly bool
}

// NewGuide returns a guide for a conversation that has been told nothing yet.
func NewGuide(walk *Walk, mode Mode) Guide { return Guide{Walk: walk, Mode: mode, Told: &Told{}} }

// Definitions returns the tools to declare. They change from one turn to the next only in Swap.
func (g Guide) Definitions(provider Provider) []Definition {
	g.Walk.mu.Lock()
	tree := g.Walk.view()
	g.Walk.mu.Unlock()
	if g.Mode == Swap {
		return tree.withFind(g.Walk.Tools(provider), provider)
	}
	return tree.Definitions(g.Mode, provider)
}

// Reply is the answer to one of a model's calls.
type Reply struct {
	Result Result
	Err    error // the call's own, which is for the model
	Next   Next
}

// Text returns the whole answer, to send as the tool's result.
func (r Reply) Text() string {
	if r.Err != nil {
		return texts.Paragraphs(r.Err.Error(), r.Next.String())
	}
	return texts.Paragraphs(r.Result.Text, r.Next.String())
}

// Answer is Do and then Next. Its error is that of Next, and is not for the model.
func (g Guide) Answer(ctx context.Context, request Request) (Reply, error) {
	result, callErr := g.Do(ctx, request)
	if result.Repeated {
		g.Told.Forget() // the first answer may never have arrived
	}
	next, err := g.Next(callErr)
	return Reply{result, callErr, next}, err
}

// Do is Walk.Do that also takes the meta tools, in any mode.
func (g Guide) Do(ctx context.Context, request Request) (Result, error) {
	program := g.Walk.Program()
	request, err := program.Unwrap(request)
	if err != nil {
		return Result{}, err
	}
	meta, ok := program.Meta(request.Name)
	if !ok {
		return g.Walk.Do(ctx, request)
	}
	g.Walk.catchUp()
	params := &describeParams
	if meta == FindTools {
		params = &findParams
	}
	args, err := check.Args(params, request.Args, nil)
	var text string
	if err == nil && meta == FindTools {
		text = g.findTools(ctx, program, args)
	} else if err == nil {
		text, err = g.describeTool(args.Field("name").Text(), args.Field("path").Text(), max(args.Field("page").Int(), 1))
	}
	if err != nil {
		return Result{}, metaRefusal(request.Name, err)
	}
	return Result{Text: text, Value: text}, nil
}

// maxFound keeps one search from filling a model's context, or revealing a whole catalog.
const maxFound = 25

const noRoom = " more did not fit here. A narrower query finds them."

func (g Guide) findTools(ctx context.Context, program *Program, args jsonv.Value) string {
	// Models send empty lists for what they mean to leave out, so those filter nothing.
	q := Query{
		Text: args.Field("query").Text(), Tags: textsOf(args.Field("tags")), Inputs: textsOf(args.Field("inputs")),
		Limit: int(min(max(args.Field("limit").Int(), 0), maxFound)),
	}
	var vector []float32
	if g.Embed != nil {
		vector, _ = program.embedQuery(ctx, g.Embed, q.Text) // words alone still answer the model
	}
	w := g.Walk
	w.mu.Lock()
	defer w.mu.Unlock()
	ahead := &outlook{walk: w, tree: w.view()}
	matches := w.find(ahead, q, vector)
	if len(matches) == 0 {
		return ahead.tree.nothingFound(&q)
	}
	var b strings.Builder
	for i, match := range matches {
		if i > 0 {
			b.WriteByte('\n')
		}
		// The best match is usually the one that is called, so its schema saves a turn.
		directions := ahead.directions(match.Tool)
		if i == 0 && directions == "" && g.Mode == Proxy && g.Told.show(ahead.tree, match.Tool) {
			b.WriteString(ahead.tree.firstPage(match.Tool) + g.mark(match.Tool))
			continue
		}
		entry := texts.Join("\n  ", texts.Truncate(ahead.tree.viewOf(match.Tool.id, Summary), maxNoteBytes)+g.mark(match.Tool), texts.Truncate(directions, maxNoteBytes))
		if b.Len()+len(entry) > maxToldBytes-2*len(noRoom) {
			b.WriteString(strconv.Itoa(len(matches)-i) + noRoom)
			break
		}
		b.WriteString(entry)
	}
	return b.String()
}

func (t *Tree) nothingFound(q *Query) string {
	if len(q.Tags)+len(q.Inputs) == 0 {
		return "No tool fits. Try other words, or an empty query for a list."
	}
	var tags []string
	for tool := range t.Tools() {
		tags = append(tags, tool.row().Tags...)
	}
	slices.Sort(tags)
	text := "No tool fits. Try it without tags and inputs."
	tags = slices.Compact(tags)
	if len(q.Tags) > 0 && len(tags) > 0 {
		text += " The tags are: " + listOf(tags, maxListed) + "."
	}
	return text
}

func (g Guide) describeTool(name, path string, page int64) (string, error) {
	w := g.Walk
	w.mu.Lock()
	defer w.mu.Unlock()
	tree := w.view()
	tool, ok := w.program.Tool(name)
	if !ok || !tree.has(tool) {
		return "", tree.noSuchTool(name)
	}
	text, err := tree.describe(tool, path, page)
	if err != nil || path != "" || page > 1 {
		return text, err
	}
	g.Told.show(tree, tool)
	status := (&outlook{walk: w, tree: tree}).directions(tool)
	if status == "" {
		status = "It is offered now."
		step, _ := w.position.Find(w.tree, tool.id)
		for _, require := range w.tree.Nodes[step].Requires {
			status += "\n  Rule: " + reasonOf(require)
		}
	}
	return text + g.mark(tool) + "\n  " + texts.Truncate(status, maxNoteBytes), nil
}

func (t *Tree) noSuchTool(name string) error {
	text := "there is no tool " + jsonv.Text(name).Brief()
	near, ok := nearmiss.Nearest(name, func(yield func(string) bool) {
		for tool := range t.Tools() {
			if !yield(tool.Alias()) {
				return
			}
		}
	})
	if ok {
		return errors.New(text + "; did you mean " + near + "?")
	}
	return errors.New(text + "; " + t.program.MetaName(FindTools) + " finds tools by what they do")
}

func (g Guide) mark(tool Tool) string {
	if g.MarksReadonly && tool.row().ReadOnly {
		return "\n  readonly"
	}
	return ""
}

func listOf(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
