package runtime

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/texts"
)

// Next is what a model needs to hear before its next call. A part is empty if there is nothing new in it.
type Next struct {
	Offer   string // which tools it may call and, in Proxy, the schemas that it has not seen
	Prompts string // the step's prompts, with a word that they replace the last step's
}

func (n Next) String() string { return texts.Paragraphs(n.Prompts, n.Offer) }

// In Proxy, a turn brings at most so many schemas, and standing tools only if they are few.
const (
	maxSchemas  = 8
	fewStanding = 8
	maxNamed    = 128
)

// Next words what has changed for the model. Call it at the start, and then after each call, or each reply's calls,
// with the error of the last. It fails only if a prompt cannot be rendered, and the Offer is good even then.
func (g Guide) Next(callErr error) (Next, error) {
	refusal, _ := errors.AsType[*CallError](callErr)
	next := Next{Offer: g.offer(refusal)}
	prompts, err := g.Walk.Prompts()
	if err != nil {
		return next, err
	}
	text := texts.Paragraphs(prompts.System, prompts.User)
	switch changed, first := g.Told.say(toldPrompts, text); {
	case !changed:
	case text == "":
		next.Prompts = "The last step's instructions no longer apply."
	case first:
		next.Prompts = "Instructions for this step:\n" + text
	default:
		next.Prompts = "Instructions for this step, which replace the last step's:\n" + text
	}
	return next, nil
}

func (g Guide) offer(refusal *CallError) string {
	if g.Mode != Fixed && g.Mode != Proxy {
		return ""
	}
	w := g.Walk
	stuck := w.Stuck()
	w.mu.Lock()
	defer w.mu.Unlock()
	tree := w.view()
	tools, unnamed := g.worthNaming(tree)
	var b strings.Builder
	line := g.offerLine(tree, tools, unnamed, stuck)
	// The gate's errors end with what is offered.
	if changed, _ := g.Told.say(toldOffer, line); changed && (refusal == nil || refusal.silent || stuck) {
		b.WriteString(line)
	}
	if g.Mode != Proxy {
		return b.String()
	}
	if tree.outline.Discovers {
		// A search gives the schema of its best match. The other matches are seldom called, so theirs can wait.
		tools = slices.DeleteFunc(tools, func(tool Tool) bool {
			step, _ := w.position.Find(w.tree, tool.id)
			return w.tree.Nodes[step].Hidden
		})
	}
	if refusal != nil && !refusal.silent {
		if _, badArgs := errors.AsType[*check.Error](refusal.Cause); badArgs {
			if tool, ok := w.program.Tool(refusal.Name); ok && tree.has(tool) {
				tools = append([]Tool{tool}, tools...)
			}
		}
	}
	g.writeSchemas(&b, tree, tools)
	return strings.TrimPrefix(b.String(), "\n")
}

// worthNaming returns the offered tools to name, and how many others there are. The walk is locked.
func (g Guide) worthNaming(tree *Tree) (tools []Tool, unnamed int) {
	w := g.Walk
	limit := maxNamed
	if g.Mode == Proxy {
		limit = fewStanding
	}
	if tree.Name() == "" && len(tree.table.Tools) > limit {
		return nil, len(tree.table.Tools) // spares a large catalog the loop
	}
	moving := 0
	for step := range w.offeredSteps {
		if !w.tree.Nodes[step].Standing {
			moving++
		}
		if len(tools) < maxNamed {
			tools = append(tools, w.toolOf(step))
		} else {
			unnamed++
		}
	}
	if standing := len(tools) + unnamed - moving; g.Mode == Proxy && standing > limit && moving < len(tools) {
		return tools[:moving], standing
	}
	return tools, unnamed
}

func (g Guide) offerLine(tree *Tree, tools []Tool, unnamed int, stuck bool) string {
	if g.Mode == Fixed && tree.Name() == "" {
		return ""
	}
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Alias()
	}
	line := "You may call: " + strings.Join(names, ", ")
	switch {
	case len(tools)+unnamed == 0:
		line = "No tool is offered now"
	case len(tools) == 0:
		line = "You may call any of " + strconv.Itoa(unnamed) + " tools"
	case unnamed > 0:
		line += ", and " + strconv.Itoa(unnamed) + " more"
	}
	line += "."
	if tree.outline.Discovers || g.Mode == Proxy && unnamed > 0 {
		line += " Use " + tree.program.MetaName(FindTools) + " to find more."
	}
	switch {
	case stuck:
		line += " The task cannot be finished from here; say so."
	case tree.Name() != "" && g.Walk.mayFinish():
		line += " You may finish here."
	}
	return line
}

func (g Guide) writeSchemas(b *strings.Builder, tree *Tree, tools []Tool) {
	written := 0
	for _, tool := range tools {
		if g.Told.shown(tree, tool) {
			continue
		}
		text, others := "\n"+tree.firstPage(tool)+g.mark(tool), "\n"+tree.program.MetaName(DescribeTool)+" gives the arguments of the others."
		if written == maxSchemas || written > 0 && b.Len()+len(text)+len(others) > maxToldBytes {
			b.WriteString(others)
			return
		}
		if g.Told.show(tree, tool) {
			b.WriteString(text)
			written++
		}
	}
}

// Told records what a Guide has said in one conversation, so that it does not say it again. It holds checksums, not
// texts. Its zero value is ready, and it is safe for several goroutines. It marshals as JSON, to be saved with the
// conversation.
type Told struct {
	mu   sync.Mutex
	sums map[string]uint32 // by the name of a tool, or one of the keys below
}

const (
	toldOffer   = " offer"
	toldPrompts = " prompts"
)

// Forget has everything said again. Use it when earlier messages leave the model's context.
func (t *Told) Forget() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		clear(t.sums)
	}
}

// MarshalJSON returns an object of checksums.
func (t *Told) MarshalJSON() ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return json.Marshal(t.sums)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Told) UnmarshalJSON(data []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sums = nil
	return json.Unmarshal(data, &t.sums)
}

// say notes a text, and reports whether it differs from the last under its key, and whether that was empty.
func (t *Told) say(key, text string) (changed, first bool) {
	if t == nil {
		return text != "", false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	last, sum := t.sums[key], crc32.ChecksumIEEE([]byte(text))
	if t.sums == nil {
		t.sums = map[string]uint32{}
	}
	t.sums[key] = sum
	return sum != last, last == 0
}

// show notes a tool's schema, and reports whether it is news.
func (t *Told) show(tree *Tree, tool Tool) bool {
	changed, _ := t.say(tool.Alias(), tree.viewOf(tool.id, Schema))
	return changed
}

func (t *Told) shown(tree *Tree, tool Tool) bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sums[tool.Alias()] == crc32.ChecksumIEEE([]byte(tree.viewOf(tool.id, Schema)))
}
