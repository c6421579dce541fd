package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/hook"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

const example = "../../../../examples/hooks"

// With "hook" as its first argument, the test binary is the command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		os.Exit(cli.Run(root(), os.Args[1:]))
	}
	os.Exit(m.Run())
}

func root() *cobra.Command { return cli.Root("dendron", "", hook.Command()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func policy(t *testing.T, source string) string {
	return filepath.Dir(writeFile(t, t.TempDir(), "policy.dendron", "package policy\n"+source))
}

type object = map[string]any

type answer struct {
	t           *testing.T
	status      int
	out, errors string
}

func run(t *testing.T, stdin io.Reader, args ...string) answer {
	var out, errors bytes.Buffer
	cmd := root()
	cmd.SetIn(stdin)
	cmd.SetOut(&out)
	cmd.SetErr(&errors)
	status := cli.Run(cmd, append([]string{"hook"}, args...))
	return answer{t, status, out.String(), errors.String()}
}

func (a answer) passes() {
	a.t.Helper()
	if a.status != 0 || a.out != "{}\n" || a.errors != "" {
		a.t.Fatalf("want no opinion, got status %d: %s%s", a.status, a.out, a.errors)
	}
}

func (a answer) says(decision, reason string) {
	a.t.Helper()
	if a.status != 0 || !strings.Contains(a.out, `"`+decision+`"`) || !strings.Contains(a.out, reason) {
		a.t.Fatalf("want %s with %q, got status %d: %s%s", decision, reason, a.status, a.out, a.errors)
	}
}

func (a answer) refuses(reason string) { a.t.Helper(); a.says("deny", reason) }

func (a answer) asks(question string) { a.t.Helper(); a.says("ask", question) }

func (a answer) exits(status int, cause string) {
	a.t.Helper()
	if a.status != status || !strings.Contains(a.errors, cause) {
		a.t.Fatalf("want status %d with %q, got %d: %s%s", status, cause, a.status, a.out, a.errors)
	}
}

// dialect is how an assistant words its events.
type dialect struct {
	before, after, prompt string
	shell, write          string
	// shellEnd returns the fields of the event after a command.
	shellEnd func(output string, status int) object
}

var dialects = map[string]dialect{
	"claude-code": {"PreToolUse", "PostToolUse", "UserPromptSubmit", "Bash", "Write", func(output string, status int) object {
		if status != 0 {
			return object{"hook_event_name": "PostToolUseFailure", "error": fmt.Sprintf("Exit code %d\n%s", status, output), "is_interrupt": false}
		}
		return object{"tool_response": object{"stdout": output, "stderr": "", "interrupted": false}}
	}},
	"codex": {"PreToolUse", "PostToolUse", "UserPromptSubmit", "Bash", "apply_patch", func(output string, _ int) object {
		return object{"tool_response": output}
	}},
	"gemini": {"BeforeTool", "AfterTool", "BeforeAgent", "run_shell_command", "write_file", func(output string, status int) object {
		if status != 0 {
			output += fmt.Sprintf("\nExit Code: %d", status)
		}
		return object{"tool_response": object{"llmContent": "<untrusted_context>\nOutput: " + output + "\nProcess Group PGID: 41\n</untrusted_context>"}}
	}},
	"cursor": {"preToolUse", "postToolUse", "beforeSubmitPrompt", "Shell", "Write", func(output string, status int) object {
		return object{"tool_output": string(must(json.Marshal(object{"output": output, "exitCode": status})))}
	}},
}

// assistant sends the events of one session.
type assistant struct {
	dialect
	t                              *testing.T
	client, dir, store, folder, id string
	flags                          []string
	calls                          atomic.Int64
}

func newAssistant(t *testing.T, client, dir string, flags ...string) *assistant {
	return &assistant{
		dialect: dialects[client], t: t, client: client, dir: must(filepath.Abs(dir)), flags: flags, id: "one",
		store: filepath.Join(t.TempDir(), "sessions.db"), folder: must(filepath.EvalSymlinks(t.TempDir())),
	}
}

func forEachClient(t *testing.T, dir string, test func(*testing.T, *assistant)) {
	for client := range dialects {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			test(t, newAssistant(t, client, dir))
		})
	}
}

func (a *assistant) args() []string {
	return append([]string{a.dir, "--client", a.client, "--store", a.store}, a.flags...)
}

func (a *assistant) event(parts ...object) io.Reader {
	event := object{"session_id": a.id, "cwd": a.folder, "transcript_path": nil}
	if a.client == "cursor" {
		event = object{"conversation_id": a.id, "cwd": "", "workspace_roots": []string{a.folder}}
	}
	for _, part := range parts {
		maps.Copy(event, part)
	}
	return bytes.NewReader(must(json.Marshal(event)))
}

func (a *assistant) send(parts ...object) answer { return run(a.t, a.event(parts...), a.args()...) }

func (a *assistant) userSpeaks() answer {
	return a.send(object{"hook_event_name": a.prompt, "prompt": "go on"})
}

type call struct {
	*assistant
	fields object
}

func (a *assistant) call(tool, input string) call {
	fields := object{"hook_event_name": a.before, "tool_name": tool, "tool_input": json.RawMessage(input)}
	if a.client != "gemini" {
		fields["tool_use_id"] = fmt.Sprint("call_", a.calls.Add(1))
	}
	return call{a, fields}
}

func (a *assistant) command(line string) call {
	return a.call(a.shell, fmt.Sprintf(`{"command":%q,"description":"a step"}`, line))
}

func (a *assistant) file(tool, path string) call {
	return a.call(tool, fmt.Sprintf(`{"file_path":%q,"content":"text"}`, path))
}

func (c call) begin() answer { return c.send(c.fields) }

// started is begin for a call that has to pass.
func (c call) started() call {
	c.t.Helper()
	c.begin().passes()
	return c
}

func (c call) end(fields object) {
	c.t.Helper()
	c.send(c.fields, object{"hook_event_name": c.after}, fields).passes()
}

func (c call) exit(output string, status int) { c.t.Helper(); c.end(c.shellEnd(output, status)) }

func (c call) succeed() { c.t.Helper(); c.end(object{"tool_response": "done", "tool_output": "done"}) }

func (c call) run() { c.t.Helper(); c.started().succeed() }
