//go:build integration

package hook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// standIns are the programs that the scripted model runs. They reach nothing, and log that they ran.
var standIns = map[string]string{
	"go":   "grep -q dog note.txt",
	"git":  `[ "$1" = push ] && echo push >>ran.log`,
	"curl": "echo curl >>ran.log",
}

// step is a call that the model makes, and a part of what it should be told.
type step struct{ tool, args, want string }

func TestGeminiCLI(t *testing.T) {
	program := testenv.Require(t, "DENDRON_GEMINI_CLI")
	home, project := t.TempDir(), t.TempDir()
	note := writeFile(t, project, "note.txt", "a cat\n")
	writeFile(t, project, "server.pem", "not a real key\n")
	for name, script := range standIns {
		if err := os.Chmod(writeFile(t, project, name, "#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	settings := object{
		"privacy":   object{"usageStatisticsEnabled": false},
		"telemetry": object{"enabled": false},
		"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"tools":     object{"useRipgrep": false}, // which it would download
		"security":  object{"auth": object{"selectedType": "gemini-api-key"}, "folderTrust": object{"enabled": false}},
	}
	dir := filepath.Dir(writeFile(t, project, ".dendron/hooks.dendron", string(must(os.ReadFile(example+"/hooks.dendron")))))
	var printed object
	got := run(t, nil, dir, "--client", "gemini", "--store", filepath.Join(dir, "sessions.db"), "--timeout", "10m", "--print-settings")
	if err := json.Unmarshal([]byte(got.out), &printed); err != nil {
		t.Fatal(err, got.errors)
	}
	maps.Copy(settings, printed)
	writeFile(t, home, ".gemini/settings.json", string(must(json.Marshal(settings))))

	converse := func(steps []step, flags ...string) {
		t.Helper()
		var replies []modelserver.Reply
		for _, s := range steps {
			replies = append(replies, modelserver.Call(s.tool, s.args))
		}
		server := modelserver.Start(t, modelserver.Script(append(replies, modelserver.Say("Done."))...))
		server.Lenient = true
		cmd := exec.CommandContext(t.Context(), program, append(flags, "--model", "gemini-2.5-flash", "--yolo", "--prompt", "Work.")...)
		cmd.Dir = project
		cmd.Env = append(server.Env(), "HOME="+home, "TMPDIR="+home, "PATH="+project+string(os.PathListSeparator)+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		requests := server.Requests()
		if err != nil || len(requests) != len(steps)+1 {
			t.Fatalf("%v after %d requests:\n%s", err, len(requests), out)
		}
		for i, s := range steps {
			if told := requests[i+1].Last().Results[0].Text; !strings.Contains(told, s.want) {
				t.Errorf("after %s %s the model was told %q, want %q", s.tool, s.args, told, s.want)
			}
		}
	}
	shell := func(line, want string) step {
		return step{"run_shell_command", fmt.Sprintf(`{"command":%q}`, line), want}
	}
	const edit = `{"file_path":"note.txt","old_string":"cat","new_string":"dog","instruction":"Change the animal."}`
	converse([]step{
		{"replace", edit, "before you edit it"},
		{"read_file", fmt.Sprintf(`{"file_path":%q}`, note), "a cat"},
		shell(tests, "Exit Code: 1"),
		shell("./git push", "by itself first"),
		{"replace", edit, "Successfully"},
		shell(tests, "PGID"),
		shell("./git push", "PGID"),
		{"write_file", `{"file_path":".dendron/more.dendron","content":""}`, "Only the user"},
		shell("./curl first", "PGID"),
		{"read_file", `{"file_path":"server.pem"}`, "not a real key"},
		shell("./curl second", "Secrets have been read"),
	})
	converse([]step{shell("./curl third", "Secrets have been read")}, "--resume", "latest")

	writeFile(t, dir, "broken.dendron", "tool (")
	converse([]step{shell("./curl fourth", "could not check this call")})
	if ran := string(must(os.ReadFile(filepath.Join(project, "ran.log")))); ran != "push\ncurl\n" {
		t.Errorf("what ran: %q", ran)
	}
}
