//go:build integration && unix

package hub_test

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/hub"
)

func TestDenDensStubsCallTheHub(t *testing.T) {
	python := testenv.Require(t, "DENDRON_DENDEN_PYTHON")
	f := start(t, `
		tool deploy() { confirm }
		agent echo(task: string) { command "cat" }
		agent typed(n: int) -> { n: int } { command "cat" }
		agent broken() { command "false" }
		agent slow() { command "sleep", "600"; timeout 50ms }
		agent loop() { command "dendron", "send", "{\"delegate\": {\"delegateTo\": \"loop\"}}"; tools loop; max_depth 1 }`,
		hub.Config{Ask: repeatQuestion})
	cases := [][2]string{
		{`"requestId": "1", "askUser": {"question": "q"}`, `{"dendenVersion": "1.0", "requestId": "1", "askUserResult": {"text": "q"}}`},
		{`"requestId": "2", "askUser": {"question": "q", "responseFormat": "JSON"}`, `"askUserResult": {"json": {"result": "q"}}`},
		{`"requestId": "3", "delegate": {"delegateTo": "echo", "task": {"text": "hi"}}`, `"delegateResult": {"text": "hi"}`},
		{`"requestId": "4", "delegate": {"delegateTo": "typed", "task": {"extra": {"n": 2}, "returnFormat": "JSON"}}`, `"delegateResult": {"json": {"n": 2`},
		{`"requestId": "5", "delegate": {"delegateTo": "nobody"}`, `"status": "DENIED", "error": {"code": "DENY_ROLE_NOT_ALLOWED"`},
		{`"requestId": "6", "delegate": {"delegateTo": "deploy"}`, `"status": "DENIED", "error": {"code": "DENY_POLICY_REQUIRES_HUMAN"`},
		{`"requestId": "7", "delegate": {"delegateTo": "loop"}`, `"status": "DENIED", "error": {"code": "DENY_DEPTH_LIMIT"`},
		{`"requestId": "8", "trace": {"agentInstanceId": "x"}, "askUser": {"question": "q"}`, `"status": "DENIED"`},
		{`"requestId": "9", "delegate": {"delegateTo": "broken"}`, `"status": "ERROR", "error": {"code": "ERR_SUBAGENT_FAILURE"`},
		{`"requestId": "10", "delegate": {"delegateTo": "slow"}`, `"status": "ERROR", "error": {"code": "ERR_SUBAGENT_TIMEOUT"`},
		{`"requestId": "11", "recall": {"query": "q"}`, `"status": "ERROR", "error": {"code": "INVALID_REQUEST"`},
		{`"askUser": {"question": "q"}`, `"status": "ERROR", "error": {"code": "INVALID_REQUEST"`},
	}
	var requests strings.Builder
	for _, c := range cases {
		requests.WriteString("{" + c[0] + "}\n")
	}
	cmd := exec.CommandContext(t.Context(), python, "testdata/peer/call.py")
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{"DENDEN_ADDR=" + f.address, "DENDEN_AGENT_ID=" + f.OperatorID()}, strings.NewReader(requests.String()), os.Stderr
	lines := strings.Split(string(must(cmd.Output())), "\n")
	for i, c := range append(cases, [2]string{"status", "active: 0"}) {
		if !strings.Contains(lines[i], c[1]) {
			t.Errorf("%s\n gave %s\n want %s", c[0], lines[i], c[1])
		}
	}
}

func TestSendCallsDenDensServer(t *testing.T) {
	cmd := exec.Command(testenv.Require(t, "DENDRON_DENDEN_PYTHON"), "testdata/peer/serve.py")
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	t.Setenv("DENDEN_ADDR", strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n'))))
	t.Setenv("DENDEN_AGENT_ID", "me")
	for _, c := range []struct {
		request string
		status  int
		want    string
	}{
		{`{"askUser": {"question": "Which?", "choices": ["Go", "Rust"]}}`, 0, `"askUserResult": { "text": "Rust for me" }`},
		{delegate("worker", "hi"), 0, `"delegateResult": { "text": "HI" }`},
		{`{"delegate": {"delegateTo": "worker", "task": {"extra": {"n": 2}, "returnFormat": "JSON"}}}`, 0, `"delegateResult": { "json": { "n": 2 } }`},
		{delegate("boss", "hi"), 1, `"status": "DENIED", "error": { "code": "DENY_ROLE_NOT_ALLOWED", "message": "not that one" }`},
		{delegate("broken", "hi"), 1, `"status": "ERROR", "error": { "code": "ERR_SUBAGENT_FAILURE", "message": "it broke" }`},
		{`{"remember": {"content": "x"}}`, 1, `"status": "ERROR", "error": { "code": "INVALID_REQUEST"`},
	} {
		status, stdout, stderr := run(t, "send", c.request)
		if status != c.status || !strings.Contains(strings.Join(strings.Fields(stdout), " "), c.want) {
			t.Errorf("%s gave status %d, and:\n%s%s", c.request, status, stdout, stderr)
		}
	}
	if status, stdout, stderr := run(t, "status"); status != 0 || !strings.Contains(stdout, `"active_agents": 0`) {
		t.Errorf("status gave %d, and:\n%s%s", status, stdout, stderr)
	}
}
