//go:build integration

package serve_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

const sixServers = `{
  // As VS Code keeps them.
  "servers": {
    "files": { "command": "NODE/mcp-server-filesystem", "args": ["notes"] },
    "memory": { "command": "NODE/mcp-server-memory", "env": { "MEMORY_FILE_PATH": "${workspaceFolder}/memory.jsonl" } },
    "sequential-thinking": { "command": "NODE/mcp-server-sequential-thinking" },
    "everything": { "command": "NODE/mcp-server-everything", "env": { "API_KEY": "not-for-source" } },
    "git": { "command": "PYTHON/mcp-server-git", "args": ["--repository", "${workspaceFolder}"] },
    "time": { "type": "stdio", "command": "PYTHON/mcp-server-time", "args": ["--local-timezone=UTC"], },
  },
}`

// The gateway is started from the entry that the import prints, as a client would start it.
func TestOneImportAndOneServeForSixRealServers(t *testing.T) {
	programs := strings.NewReplacer("NODE", filepath.Join(testenv.Require(t, "DENDRON_MCP_NODE"), ".bin"), "PYTHON", testenv.Require(t, "DENDRON_MCP_SERVERS"))
	project := t.TempDir()
	for _, folder := range []string{".vscode", "notes"} {
		if err := os.Mkdir(filepath.Join(project, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	must(exec.Command("git", "init", project).Output())
	note := writeFile(t, project, "notes/a.txt", "a cat")
	output := dendronc(t, "import", writeFile(t, project, ".vscode/mcp.json", programs.Replace(sixServers)), "-o", filepath.Join(project, "desk"))
	contains(t, output, "in place of files, memory, sequential-thinking, everything, git, time.")
	if strings.Contains(output+read(filepath.Join(project, "desk", "everything.dendron")), "not-for-source") {
		t.Error("the key was written down")
	}

	var printed struct {
		Servers map[string]struct {
			Args []string
			Env  map[string]string
		}
	}
	_, rest, _ := strings.Cut(output, "\n{\n")
	if err := json.Unmarshal([]byte("{"+rest), &printed); err != nil {
		t.Fatal(err)
	}
	entry := printed.Servers["desk"]
	for name, value := range entry.Env {
		t.Setenv(name, strings.Replace(value, "<copy from everything.env.API_KEY>", "not-for-source", 1))
	}
	m := connect(t, &sdk.CommandTransport{Command: command(t, entry.Args[1:]...)}, approving)
	for _, call := range []struct{ tool, args, want string }{
		{"read_text_file", fmt.Sprintf(`{"path": %q}`, note), "a cat"},
		{"create_entities", `{"entities": [{"name": "Rex", "entityType": "dog", "observations": []}]}`, "Rex"},
		{"sequentialthinking", `{"thought": "t", "nextThoughtNeeded": false, "thoughtNumber": 1, "totalThoughts": 1}`, "thoughtHistoryLength"},
		{"get-env", `{}`, `"API_KEY": "[$EVERYTHING_API_KEY]"`},
		{"git_status", fmt.Sprintf(`{"repo_path": %q}`, project), "memory.jsonl"},
		{"convert_time", `{"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}`, "21:00"},
	} {
		contains(t, m.call("call_tool", fmt.Sprintf(`{"name": %q, "arguments": %s}`, call.tool, call.args)), call.want)
	}
}
