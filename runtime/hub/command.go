package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/subprocess"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const systemPromptVariable = "DENDRON_SYSTEM_PROMPT"

// RunTool runs an agent that is an outside command. It is for agent.WithCommands, which sets the command's limits.
func (h *Hub) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if a := sibling.Agent(tool); a == nil || a.Command == nil {
		return nil, fmt.Errorf("%s is not an outside command", tool)
	}
	output, err := h.runCommand(ctx, tool, args)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", tool, err)
	}
	return output, nil
}

func (h *Hub) runCommand(ctx context.Context, tool runtime.Tool, args json.RawMessage) (string, error) {
	brief, err := sibling.Runtime.Brief(tool, args)
	if err != nil {
		return "", err
	}
	settings, err := setting.Read(sibling.Agent(tool).Command, os.LookupEnv)
	if err != nil {
		return "", err
	}
	tools := tool.Program().Tools
	if err := setting.RefuseMasks(tools, &tools[tool.ID()], jsonv.Value(args), os.LookupEnv); err != nil {
		return "", err
	}
	c, err := h.admit(ctx, tool, brief)
	if err != nil {
		return "", err
	}
	defer h.commands.Done()
	defer context.AfterFunc(h.lifetime, func() { c.cancel(ErrClosed) })()

	output, err := h.execute(c, brief, settings)
	h.retire(c) // after which nothing else uses c
	if err == nil && c.walk != nil && !c.walk.MayFinish() {
		err = errors.New("it ended where its tree does not let it finish")
	}
	// A limit binds the agents above too, so they get its code.
	if err != nil && c.limit != nil && !errors.Is(err, runtime.ErrUnknownOutcome) {
		err = fmt.Errorf("%w, after a denial: %w", err, c.limit)
	}
	if err != nil && c.effects {
		err = once.InDoubt(err)
	}
	return output, err
}

// execute runs the process until it ends, or its caller does, and returns what it printed.
func (h *Hub) execute(c *caller, brief sibling.Brief, settings setting.Settings) (string, error) {
	leave, err := h.countActive()
	if err != nil {
		return "", err
	}
	defer leave()
	address, err := h.local()
	if err != nil {
		return "", err
	}
	if err := context.Cause(c.ctx); err != nil {
		return "", err
	}
	stdout, stderr := &output{caller: c, limit: h.config.MaxMessage}, new(subprocess.Tail)
	cmd := exec.Command(settings.Command[0], settings.Command[1:]...)
	cmd.Env = subprocess.Environment(slices.Concat(h.config.Env, settings.Env, c.variables(address, brief)))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input(c.tool, brief)), stdout, stderr
	cmd.Dir, cmd.WaitDelay = h.config.Dir, subprocess.GracePeriod
	process, err := subprocess.Start(cmd)
	if err != nil {
		return "", fmt.Errorf("it could not be started: %s", settings.Secrets.Hide(err.Error()))
	}
	select {
	case <-process.Exited():
	case <-c.ctx.Done():
		process.Stop()
	}
	if err := context.Cause(c.ctx); err != nil {
		return "", once.InDoubt(err)
	}
	if err := process.Err(); err != nil {
		if said := stderr.Last(settings.Secrets.Hide); said != "" {
			return "", fmt.Errorf("it ended with %w: %s", err, said)
		}
		return "", fmt.Errorf("it ended with %w", err)
	}
	text, err := textfile.Decode(stdout.bytes)
	if err != nil {
		return "", once.InDoubt(fmt.Errorf("its output is not text: %w", err))
	}
	return settings.Secrets.HideCredentials(strings.TrimRight(text, "\n")), nil
}

func (c *caller) variables(address string, brief sibling.Brief) []string {
	variables := []string{
		denden.AddressVariable + "=" + address,
		denden.AgentIDVariable + "=" + c.id,
		denden.ParentIDVariable + "=" + c.Parent,
		denden.RunIDVariable + "=" + c.Run,
	}
	if deadline, ok := c.ctx.Deadline(); ok {
		variables = append(variables, denden.TimeoutVariable+"="+time.Until(deadline).Round(time.Millisecond).String())
	}
	if prompt := brief.System; prompt != "" {
		variables = append(variables, systemPromptVariable+"="+prompt)
	}
	return variables
}

// input is a command's standard input. Its form follows from the declaration, and never from the values.
func input(tool runtime.Tool, brief sibling.Brief) string {
	text := string(brief.Shown)
	params := slices.DeleteFunc(slices.Clone(paramsOf(tool)), func(f table.Field) bool { return slices.Contains(sibling.Agent(tool).Private, f.Name) })
	if slices.ContainsFunc(sibling.Agent(tool).Prompts, func(p table.PromptUse) bool { return p.User }) {
		text = brief.User
	} else if len(params) == 1 && params[0].Type.Kind == table.String && !params[0].Optional {
		text = jsonv.Value(text).Field(params[0].Name).Text()
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}

// output ends a command that prints too much.
type output struct {
	caller *caller
	limit  int
	bytes  []byte
}

func (o *output) Write(data []byte) (int, error) {
	if len(o.bytes)+len(data) > o.limit {
		err := fmt.Errorf("it printed more than %d bytes", o.limit)
		o.caller.cancel(err)
		return 0, err
	}
	o.bytes = append(o.bytes, data...)
	return len(data), nil
}
