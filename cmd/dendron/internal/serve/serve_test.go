package serve_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/cmd/dendron/internal/serve"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

const branch = `--params={"branch": "Leeds"}`

func TestWhatTheCommandSays(t *testing.T) {
	t.Setenv("DENDRON_TOKEN", "")
	none, two := t.TempDir(), t.TempDir()
	writeFile(t, none, "a.dendron", "package a\ntool x()\ntool y()\n")
	writeFile(t, two, "a.dendron", "package a\ntool x()\ntree one { -> x }\ntree other { -> x }\n")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"testdata/bank", branch}, 0, "serving the only tree, payments, in fixed mode"},
		{[]string{"testdata/bank", branch, "--expose", "proxy"}, 0, "no via line, so their calls will fail: by_hand"},
		{[]string{none}, 0, "all 2 tools, with no tree, in proxy mode"},
		{[]string{two, "--no-tree"}, 0, "with no tree"},
		{[]string{two, "--tree", "other", "--expose", "swap"}, 0, "tree other in swap mode"},
		{[]string{two}, 2, "say which with --tree: one, other"},
		{[]string{two, "--tree", "third"}, 2, "its trees are: one, other"},
		{[]string{"testdata/bank"}, 2, "with --params"},
		{[]string{"testdata/bank", "--params", "branch=Leeds"}, 2, "must be a JSON object"},
		{[]string{none, branch}, 2, "--params is for a tree"},
		{[]string{none, "--expose", "native"}, 2, "fixed, proxy and swap"},
		{[]string{none, "--http", "0.0.0.0:0"}, 2, "set DENDRON_TOKEN"},
		{[]string{none, "--audit", filepath.Join(none, "missing", "log")}, 1, "audit log"},
	} {
		var stdout, stderr strings.Builder
		root := cli.Root("dendron", "", serve.Command())
		root.SetIn(strings.NewReader(""))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		if status := cli.Run(root, append([]string{"serve"}, c.args...)); status != c.status || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("%q: status %d, output %q, and:\n%s", c.args, status, &stdout, &stderr)
		}
	}
}

func TestAStoredWalkOutlastsItsProcess(t *testing.T) {
	startAPI(t, "BANK_URL", func(r *http.Request) string { return `"done: ` + r.URL.Path + `"` })
	dir := t.TempDir()
	log := filepath.Join(dir, "audit.jsonl")
	args := []string{"testdata/bank", branch, "--store", filepath.Join(dir, "walks.db"), "--audit", log}

	url, _ := startHTTP(t, args...)
	first := connect(t, &sdk.StreamableClientTransport{Endpoint: url}, nil)
	contains(t, first.call("open_account", `{}`), "done: /open")
	second := connect(t, &sdk.CommandTransport{Command: command(t, args...)}, nil)
	second.walk = first.walk
	contains(t, second.call("pay", `{"amount": 5}`), "done: /pay")
	contains(t, read(log), `"tool":"open_account","outcome":"succeeded"`, `"tool":"pay","outcome":"succeeded"`)
}

func TestAFlowAsksTheClientsUser(t *testing.T) {
	var payments atomic.Int64
	startAPI(t, "BANK_URL", func(*http.Request) string { return fmt.Sprintf(`"payment %d"`, payments.Add(1)) })
	url, _ := startHTTP(t, "testdata/bank", "--no-tree")
	const settle = `{"name": "settle", "arguments": {"amount": 500}}`
	for version, want := range map[string]string{"2026-07-28": "while another tool is running", "2025-11-25": "payment 1"} {
		contains(t, connectAs(t, &sdk.StreamableClientTransport{Endpoint: url}, approving, version).call("call_tool", settle), want)
	}
}

// The integration tests run these files, so the manual shows what is tested.
func TestTheManualQuotesWhatIsTested(t *testing.T) {
	var tested string
	for _, name := range must(filepath.Glob("testdata/clients/langchain/*.*")) {
		tested += read(name)
	}
	blocks := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(read("../../../../docs/langchain.md"), -1)
	if len(blocks) == 0 {
		t.Error("docs/langchain.md has no Python")
	}
	for _, block := range blocks {
		if !strings.Contains(tested, block[1]) {
			t.Errorf("this is not in testdata/clients/langchain:\n%s", block[1])
		}
	}
	contains(t, read("../../../../docs/langchain.md"), read("testdata/clients/langchain/send.dendron.txt"))
	contains(t, read("../../../../docs/gateway.md"), read("testdata/desk/edit.dendron.txt"))
}
