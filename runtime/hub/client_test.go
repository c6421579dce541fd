//go:build unix

package hub_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/client"
	"github.com/dendronc/dendron/runtime/hub/denden"
)

func run(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = client.Main(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestCommandLine(t *testing.T) {
	seen := make(chan *denden.DenDenRequest, 10)
	f := start(t, "tool t()", hub.Config{Ask: repeatQuestion, Intercept: func(next hub.Handler) hub.Handler {
		return func(ctx context.Context, from hub.Caller, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
			seen <- request
			if request.GetAskUser().GetQuestion() == "wait" {
				<-t.Context().Done()
			}
			return next(ctx, from, request)
		}
	}})
	t.Setenv("DENDEN_ADDR", f.address)
	t.Setenv("DENDEN_AGENT_ID", f.OperatorID())
	t.Setenv("DENDEN_PARENT_AGENT_ID", "parent")
	t.Setenv("DENDEN_RUN_ID", "run")
	t.Setenv("DENDEN_TIMEOUT", "malformed")

	run(t, "send", `{"askUser": {"question": "q"}, "trace": {"runId": "given"}}`)
	r := <-seen
	if !regexp.MustCompile(`^req_[0-9a-f-]{36}$`).MatchString(r.RequestId) || r.DendenVersion != "dev" ||
		r.Trace.RunId != "given" || r.Trace.ParentAgentInstanceId != "parent" || r.Trace.CreatedAt == nil {
		t.Errorf("the request was filled in as %v", r)
	}

	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string // patterns
	}{
		{[]string{"send", `{"request_id": "r", "ask_user": {"question": "a < b", "unknown": 1}}`}, 0,
			"^{\n  \"dendenVersion\": \"1.0\",\n  \"requestId\": \"r\",\n  \"askUserResult\": {\n    \"text\": \"a < b\"\n  }\n}\n$", "^$"},
		{[]string{"send", delegate("nobody", "x")}, 1, "\n  \"status\": \"DENIED\",\n  \"error\": {\n    \"code\": \"DENY_ROLE_NOT_ALLOWED\",", "^$"},
		{[]string{"status"}, 0, "^{\n  \"active_agents\": 0,\n  \"uptime_seconds\": \\d+\n}\n$", "^$"},
		{[]string{"send", "--help"}, 0, "^$", "^Usage"},
		{[]string{"send"}, 1, "^$", "^Usage"},
		{[]string{"send", "{"}, 1, "^$", "^error: .*not valid JSON"},
		{[]string{"send", `{"delegate": {"delegate_to": "t", "task": {"extra": {"a": [{"id": 9007199254740993}]}}}}`}, 1,
			"^$", `^error: extra\.a\[0\]\.id is 9007199254740993, .*write it as a string`},
		{[]string{"send", `{"requestId": "r"}`}, 1, "^$", "^error: .*needs a payload"},
	} {
		status, stdout, stderr := run(t, c.args...)
		if status != c.status || !regexp.MustCompile(c.stdout).MatchString(stdout) || !regexp.MustCompile(c.stderr).MatchString(stderr) {
			t.Errorf("%q gave status %d, and:\n%s%s", c.args, status, stdout, stderr)
		}
	}

	t.Setenv("DENDEN_TIMEOUT", "50ms")
	if status, _, stderr := run(t, "send", `{"askUser": {"question": "wait"}}`); status != 1 || !strings.HasPrefix(stderr, "error: DeadlineExceeded: ") {
		t.Errorf("a time-out gave status %d and %s", status, stderr)
	}
}
