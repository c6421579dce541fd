// Package drafting has a model write source, and sends its mistakes back until it is right.
//
// [Ask] is the loop that flowgen and toolgen share, and [Parse] is how both read what the model wrote.
package drafting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/model"
)

// DefaultRounds is how many drafts a model may write unless the host says otherwise.
const DefaultRounds = 4

// MaxSize is the most bytes of a model's .dendron source.
const MaxSize = 32 << 10

// Mistake is something wrong with a draft, as against a failure of the host's.
type Mistake struct{ Cause error }

func (m Mistake) Error() string { return m.Cause.Error() }
func (m Mistake) Unwrap() error { return m.Cause }

// Mistakef returns a Mistake.
func Mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

// Ask gives the fenced blocks of each reply to check, until that accepts them or fails with no Mistake.
func Ask(ctx context.Context, m model.Model, rounds int, system, task string, check func(blocks []string) error) error {
	if m == nil || rounds < 0 || strings.TrimSpace(task) == "" {
		return errors.New("generating needs a model, a task and at least one round")
	}
	rounds = cmp.Or(rounds, DefaultRounds)
	request := &model.Request{System: system, Messages: []model.Message{{Role: model.User, Text: task}}}
	for round := 1; ; round++ {
		reply, err := m.Generate(ctx, request, nil)
		switch {
		case err != nil:
			return err
		case reply.Stop == model.Refusal:
			return fmt.Errorf("the model declined: %.500s", reply.Message.Text)
		case reply.Stop == model.CutOff:
			err = Mistakef("the reply was cut off; write less")
		default:
			err = check(blocks(reply.Message.Text))
		}
		if !errors.As(err, new(Mistake)) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if round == rounds {
			return fmt.Errorf("the model did not get it right in %d rounds: %w", rounds, err)
		}
		draft := reply.Message
		if draft.Text == "" || draft.Calls != nil { // providers refuse an empty turn, and calls that have no answers
			draft = model.Message{Role: model.Assistant, Text: cmp.Or(draft.Text, "(nothing)")}
		}
		feedback := fmt.Sprintf("%.6000s\n\nPut this right, and answer again in full.", err)
		request.Messages = append(request.Messages, draft, model.Message{Role: model.User, Text: feedback})
	}
}

// blocks returns the contents of the fenced blocks of a reply.
func blocks(reply string) (found []string) {
	var block strings.Builder
	fence := ""
	for line := range strings.Lines(reply) {
		switch bare := strings.TrimSpace(line); {
		case fence == "" && strings.HasPrefix(bare, "```"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]
		case fence != "" && bare == fence:
			found, fence = append(found, block.String()), ""
			block.Reset()
		case fence != "":
			block.WriteString(line)
		}
	}
	return found
}

// Parse reads untrusted source. It refuses the attributes that rename things, and those whose checks can take
// any time, since they would run in the host.
func Parse(name, text string) (*grammar.File, error) {
	if len(text) > MaxSize {
		return nil, Mistakef("the source may have %d bytes, not %d", MaxSize, len(text))
	}
	text, err := textfile.Decode([]byte(text))
	if err != nil {
		return nil, Mistake{err}
	}
	file, err := diag.Parse(name, text)
	if err != nil {
		return nil, Mistake{err}
	}
	allowed := []string{"min", "max", "above", "below", "min_len", "max_len", "format"}
	grammar.Inspect(file, func(node any) bool {
		switch attr, ok := node.(*grammar.Attr); {
		case !ok || err != nil:
		case attr.Name.Text == "min_len" && attr.Value != nil && !isSmall(attr.Value.Number): // the compiler builds samples
			err = Mistakef("%s: @min_len may be at most %d here", attr.Span, maxMinLen)
		case !slices.Contains(allowed, attr.Name.Text):
			err = Mistakef("%s: @%s is not allowed here, only @%s", attr.Span, attr.Name.Text, strings.Join(allowed, ", @"))
		}
		return err == nil
	})
	return file, err
}

const maxMinLen = 100

func isSmall(number string) bool {
	n, err := strconv.Atoi(number)
	return err == nil && n <= maxMinLen
}

// Types tells a model how types are written.
const Types = "Types: string, int, float, bool, json (anything), []T, map[string]T, records { a: T, b?: T }, and unions " +
	`such as "low" | "high" or T | null. name?: T may be absent, and name: T = value has a default.`
