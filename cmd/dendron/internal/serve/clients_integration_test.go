//go:build integration

package serve_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

func dendronc(t *testing.T, args ...string) (output string) {
	t.Helper()
	out, err := exec.Command("go", append([]string{"tool", "dendronc"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("dendronc %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// importDesk follows the manual: it imports the real filesystem and memory servers, and adds a tree.
// Each time the first of them starts, it adds its process id to the file pids.
func importDesk(t *testing.T) (dir, files, pids string) {
	bin := filepath.Join(testenv.Require(t, "DENDRON_MCP_NODE"), ".bin")
	dir, files, pids = filepath.Join(t.TempDir(), "desk"), t.TempDir(), filepath.Join(t.TempDir(), "pids")
	start := writeFile(t, t.TempDir(), "start.sh", fmt.Sprintf("echo $$ >>'%s'; exec '%s/mcp-server-filesystem' '%s'", pids, bin, files))
	t.Setenv("MEMORY_FILE_PATH", filepath.Join(files, "memory.jsonl"))
	dendronc(t, "import", "-o", dir, "--", "sh", start)
	dendronc(t, "import", "-o", dir, "--env", "MEMORY_FILE_PATH", "--", filepath.Join(bin, "mcp-server-memory"))
	writeFile(t, dir, "edit.dendron", read("testdata/desk/edit.dendron.txt"))
	return dir, files, pids
}

type step struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	fails     bool
	want      string
}

func TestOfficialClients(t *testing.T) {
	dir, files, _ := importDesk(t)
	writeFile(t, dir, "api.dendron", read("testdata/desk/api.dendron.txt"))
	startAPI(t, "COUNTER_URL", func(r *http.Request) string { return `{"id": ` + path.Base(r.URL.Path) + `}` })
	note, image := filepath.Join(files, "note.txt"), writeFile(t, files, "dot.png", "\x89PNG")
	const edits = `{"edits": [{"oldText": "cat", "newText": "dog"}]}`
	steps := []step{
		{"edit_file", []byte(edits), true, "not offered"},
		{"read_text_file", fmt.Appendf(nil, `{"path": "%s.missing"}`, note), true, "ENOENT"},
		{"read_text_file", fmt.Appendf(nil, `{"path": %q}`, note), false, "a cat"},
		{"edit_file", []byte(edits), false, "+a dog"},
		{"create_entities", []byte(`{"entities": [{"name": "Rex", "entityType": "dog", "observations": ["barks"]}]}`), false, "Rex"},
		{"search_nodes", []byte(`{"query": "Rex"}`), false, "barks"},
		{"read_media_file", fmt.Appendf(nil, `{"path": %q}`, image), false, "<image>"},
		// A string gets the digits past JavaScript.
		{"count", []byte(`{"id": "9007199254740993"}`), false, "9007199254740993"},
	}
	node := []string{"node", filepath.Join(os.Getenv("DENDRON_MCP_NODE"), ".built", "drive.mjs")}
	python := []string{testenv.Require(t, "DENDRON_MCP_PYTHON"), "testdata/clients/python/drive.py"}
	langchain := []string{testenv.Require(t, "DENDRON_LANGCHAIN_PYTHON"), "testdata/clients/langchain/drive.py"}
	for _, client := range []struct {
		name, version string
		driver        []string
	}{
		{"typescript", "2026-07-28", node}, {"typescript", "2025-11-25", node},
		{"python", "2026-07-28", python}, {"python", "2025-11-25", python}, {"langchain", "2025-11-25", langchain},
	} {
		for _, way := range []string{"stdio-fixed", "http-fixed", "http-proxy"} {
			t.Run(client.name+"-"+client.version+"-"+way, func(t *testing.T) {
				writeFile(t, files, "note.txt", "a cat\n")
				writeFile(t, files, "memory.jsonl", "") // or Rex would be there already
				transport, mode, _ := strings.Cut(way, "-")
				drive(t, client.driver, client.version, transport, steps, dir, "--expose", mode)
				if got := read(note); got != "a dog\n" {
					t.Errorf("the note says %q", got)
				}
			})
		}
	}
}

// inSession returns the URL of a proxy that names a session in each request, as an application would.
func inSession(t *testing.T, gateway string) string {
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(strings.TrimSuffix(gateway, "/mcp"))))
		r.Out.Header.Set("Dendron-Session", t.Name())
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/mcp"
}

func drive(t *testing.T, driver []string, version, transport string, steps []step, args ...string) {
	calls, wantTool := steps, "read_text_file"
	if args[len(args)-1] == "proxy" {
		calls, wantTool = nil, "call_tool"
		for _, s := range steps {
			calls = append(calls, step{Name: "call_tool", Arguments: must(json.Marshal(s))})
		}
	}
	env := map[string]string{"COUNTER_URL": os.Getenv("COUNTER_URL"), "MEMORY_FILE_PATH": os.Getenv("MEMORY_FILE_PATH")}
	plan := map[string]any{"version": version, "url": "", "command": command(t, args...).Args, "env": env, "calls": calls}
	if transport == "http" {
		url, _ := startHTTP(t, args...)
		if version >= "2026-07-28" {
			url = inSession(t, url)
		}
		plan["url"] = url
	}
	cmd, stderr := exec.CommandContext(t.Context(), driver[0], driver[1:]...), new(bytes.Buffer)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(plan))), stderr
	var report struct {
		Tools, Asked []string
		Results      []struct {
			Failed, Structured bool
			Text               string
		}
	}
	if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &report) != nil || len(report.Results) != len(steps) {
		t.Fatalf("%v\n%s\n%s", err, out, stderr)
	}
	contains(t, strings.Join(report.Tools, " "), wantTool)
	if len(report.Asked) != 1 || !strings.Contains(report.Asked[0], "note.txt") {
		t.Errorf("the user was asked %q", report.Asked)
	}
	for i, s := range steps {
		if r := report.Results[i]; r.Failed != s.fails || r.Structured == s.fails || !strings.Contains(r.Text, s.want) {
			t.Errorf("%s: %+v", s.Name, r)
		}
	}
}

func TestLangChainToolsInATree(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "parcels")
	dendronc(t, "import", "-o", dir, "--", testenv.Require(t, "DENDRON_LANGCHAIN_PYTHON"), must(filepath.Abs("testdata/clients/langchain/shipping.py")))
	writeFile(t, dir, "send.dendron", read("testdata/clients/langchain/send.dendron.txt"))
	m := connect(t, &sdk.CommandTransport{Command: command(t, dir)}, nil)
	contains(t, m.call("book", `{"address": "Lyon"}`), "not offered")
	contains(t, m.call("quote", `{"grams": 1200}`), "5 euros")
	contains(t, m.call("book", `{"address": "Lyon"}`), "1200 g will go to Lyon")
}
