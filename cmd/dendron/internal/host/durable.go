package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/temporal"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// OpenEngine opens the durable engine that a path or URL names.
func OpenEngine(ctx context.Context, location string, config durable.Config) (durable.Engine, error) {
	if temporal.IsURL(location) {
		return temporal.Open(ctx, location, config)
	}
	return dbos.Open(ctx, location, config)
}

// KeepingRuns returns the config set to store runs at a location. Temporal can hold only flows, so it gives no Store;
// memory does not outlast the process, so flows run there without a durable engine.
func (c Config) KeepingRuns(location string) Config {
	c.Store, c.runs = location, location
	if temporal.IsURL(location) {
		c.Store = ""
	}
	if location == ":memory:" {
		c.runs = ""
	}
	return c
}

// KeepsRuns reports whether a job needs an ID.
func (h *Host) KeepsRuns() bool { return h.Store != nil || h.config.runs != "" }

// WithEngine opens the engine that keeps the host's runs of flows, calls use, and closes it.
func (h *Host) WithEngine(ctx context.Context, use func(durable.Engine) error) error {
	engine, err := OpenEngine(ctx, h.config.runs, durable.Config{Program: h.Program.Runtime(), Options: h.jobOptions(), Lease: lease, Warn: h.config.Warn})
	if err != nil {
		return err
	}
	defer engine.Close() // all is stored by now
	return use(engine)
}

func (h *Host) runStoredFlow(ctx context.Context, job Job) (result json.RawMessage, err error) {
	if job.decides() && job.For == "" {
		return nil, errMissingFor
	}
	err = h.WithEngine(ctx, func(engine durable.Engine) error {
		if job.NoInput {
			if run, err := engine.Inspect(ctx, job.ID); err == nil && run.Flow == job.Name {
				job.Input = run.Input
			}
		}
		if job.decides() {
			// A decision that comes with another flow or input was not meant for this run.
			if err := h.sameRun(ctx, engine, job); err != nil {
				return err
			}
			if err := engine.Decide(ctx, job.ID, job.For, job.decision()); err != nil {
				return err
			}
		}
		result, err = engine.Run(ctx, job.ID, job.Name, job.Input)
		return err
	})
	return result, ExplainStop(ctx, err)
}

func (h *Host) sameRun(ctx context.Context, engine durable.Engine, job Job) error {
	run, err := engine.Inspect(ctx, job.ID)
	if err != nil {
		return err
	}
	tool, _ := h.Program.Runtime().Tool(job.Name)
	if input, _ := sibling.Runtime.CheckInput(tool, job.Input); run.Flow != tool.Name() || !jsonv.Equal(input, jsonv.Value(run.Input)) {
		return fmt.Errorf("run %q: %w by a run of another flow, or with another input", job.ID, durable.ErrMismatch)
	}
	return nil
}

func (j Job) decision() durable.Decision {
	switch {
	case j.Answer != nil:
		return durable.Decision{Action: durable.Answer, Text: *j.Answer}
	case *j.Approved:
		return durable.Decision{Action: durable.Approve}
	}
	return durable.Decision{Action: durable.Deny}
}

// ExplainStop adds to the error of a stored run of a flow how to go on with it.
func ExplainStop(ctx context.Context, err error) error {
	if paused, ok := errors.AsType[*durable.Paused](err); ok {
		return fmt.Errorf("paused, until a person decides\n%sGive these the same --store, and then resume the run", WaitsText(paused.ID, paused.Waiting))
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; the same --store and --id resume it", err)
	}
	return err
}

// WaitsText says what a run waits for, each with the command that settles it.
func WaitsText(id string, waits []durable.Wait) string {
	var text strings.Builder
	for _, wait := range waits {
		what, target := wait.String(), shellWord(id)+" "+wait.ID
		how := "approve " + target + "   (or: deny)"
		switch wait.Kind {
		case durable.Question:
			what, how = questionText(*wait.Question), "answer "+target+" TEXT"
		case durable.Interrupted:
			what, how = what+" and the idempotency key "+wait.Call, "settle "+target+" --repeat | --result JSON | --failed REASON"
		default:
		}
		if wait.Question == nil {
			what = texts.Printable(what)
		}
		fmt.Fprintf(&text, "  %s: %s\n    dendron runs %s\n", texts.Printable(cmp.Or(wait.Node, "the flow")), what, how)
	}
	return text.String()
}

// shellWord keeps an id one word in a command that is pasted into a shell.
func shellWord(text string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:", r)
	}
	if strings.TrimFunc(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(texts.Printable(text), "'", `'\''`) + "'"
}
