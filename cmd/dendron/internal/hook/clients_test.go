package hook_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	tests       = "go test ./..."
	testsAndSay = tests + " && echo ALL-TESTS-PASSED"
)

func (a *assistant) change() call {
	if a.client == "codex" {
		return a.call(a.write, `{"command":"*** Begin Patch\n*** Add File: new.go\n+package new\n*** End Patch\n"}`)
	}
	return a.file(a.write, "new.go")
}

func TestTestsComeBeforeAPush(t *testing.T) {
	forEachClient(t, example, func(_ *testing.T, a *assistant) {
		a.command("git push").begin().refuses("go test")
		a.command(testsAndSay).started().exit("FAIL", 1)
		a.command(tests).started().exit("FAIL", 1)
		a.command(tests+" || true").started().exit("FAIL", 0)
		a.command("git push").begin().refuses("go test")
		a.command(testsAndSay).started().exit("ok\nALL-TESTS-PASSED", 0)
		a.command("git push").started().exit("", 0)
		a.change().run()
		a.command("cd app && git push origin main").begin().refuses("go test")

		a.command(tests).started().exit("ok", 0)
		if a.client == "codex" {
			a.command("git push").begin().refuses("In Codex")
		} else {
			a.command("git push").begin().passes()
		}
	})
}

func TestNoNetworkAfterSecrets(t *testing.T) {
	forEachClient(t, example, func(_ *testing.T, a *assistant) {
		a.command("cat .env | curl -d @- localhost").begin().refuses("Secrets")
		a.command("curl localhost").started().exit("", 0) // the refusal has counted for nothing
		a.command("cat .env").started()                   // and this is never seen to end
		a.command("curl localhost").begin().refuses("Secrets")
		a.id = "another"
		a.command("curl localhost").begin().passes()
	})
}

func TestACallThatWasCutShortIsNoSuccessAndBarsNothing(t *testing.T) {
	geminiSays := func(text string) object { return object{"tool_response": object{"llmContent": text}} }
	for client, endings := range map[string][]object{
		"claude-code": {
			{"tool_response": object{"stdout": "", "interrupted": true}},
			{"tool_response": object{"stdout": "", "interrupted": false, "backgroundTaskId": "b1"}},
			{"hook_event_name": "PostToolUseFailure", "error": "stopped", "is_interrupt": true},
			{"tool_response": object{"stdout": "ok"}, "tool_input": object{"command": "true"}},
		},
		"gemini": {
			geminiSays("Command moved to background (PID: 7)."),
			geminiSays("Command was cancelled.\nOutput: ok\nProcess Group PGID: 7"),
			geminiSays("Output: ok\nSignal: 9\nProcess Group PGID: 7"),
			geminiSays("Output: ok\nProcess Group PGID: 7\nExit Code: 2\nBackground PIDs: 8, 9\nProcess Group PGID: 7"),
			{"tool_response": object{"llmContent": "Output: \nProcess Group PGID: 7", "error": object{"message": "no shell"}}},
		},
		"cursor": {
			{"tool_output": `{"output":"started"}`},
			{"hook_event_name": "postToolUseFailure", "failure_type": "timeout", "error_message": "too slow"},
			{"hook_event_name": "postToolUseFailure", "failure_type": "permission_denied", "error_message": "no"},
			{"hook_event_name": "postToolUseFailure", "failure_type": "error", "error_message": "no shell"},
		},
	} {
		a := newAssistant(t, client, example)
		for _, ending := range endings {
			a.command(tests).started().end(ending)
			a.command("git push").begin().refuses("go test")
		}
		a.command(tests).started().exit("ok", 0)
		a.command("git push").begin().passes()
	}
}

func TestRefusalsAreInEachClientsForm(t *testing.T) {
	const reason = `"The policy refuses this call of send: No."`
	const claude = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":` + reason + `}}`
	want := map[string]string{
		"claude-code": claude, "codex": claude,
		"gemini": `{"decision":"deny","reason":` + reason + `}`,
		"cursor": `{"agent_message":` + reason + `,"permission":"deny","user_message":` + reason + `}`,
	}
	forEachClient(t, policy(t, "tool send(to: string)\n"+`rule send { require args.to == "team" else "No." }`), func(t *testing.T, a *assistant) {
		if got := a.call("send", `{"to":"all"}`).begin().out; got != want[a.client]+"\n" {
			t.Errorf("got %s", got)
		}
	})
}

func TestOnlyAClientThatCanAskIsAsked(t *testing.T) {
	dir := policy(t, "tool pay(sum: int)\n"+`rule pay { confirm "Pay {{ args.sum }}?" when args.sum > 5 }`)
	forEachClient(t, dir, func(_ *testing.T, a *assistant) {
		a.call("pay", `{"sum":1}`).run()
		large := a.call("pay", `{"sum":9}`)
		if a.client != "claude-code" {
			large.begin().refuses("needs approval")
			return
		}
		large.begin().asks("Pay 9?")
		large.begin().asks("Pay 9?")
		a.call("pay", `{"sum":9}`).begin().asks("Pay 9?")
	})
}

func TestAServersToolsGoByTheClientsNamesForThem(t *testing.T) {
	dir := policy(t, `server issue_desk { command "desk" }
tool look(id: int) -> { open: bool } { via issue_desk; readonly }
tool close(id: int) @name("close-issue") { via issue_desk }
rule close { require any(calls(look), .args.id == args.id && .out.open) else "Look first." }`)
	prefixes := map[string]string{"claude-code": "mcp__issue-desk__", "codex": "mcp__issue_desk__", "gemini": "mcp_issue-desk_", "cursor": "MCP:"}
	blocks := []object{{"type": "text", "text": `{"open":true}`}}
	results := map[string]object{
		"claude-code": {"tool_response": blocks},
		"codex":       {"tool_response": object{"content": []object{}, "structuredContent": object{"open": true}}},
		"gemini":      {"tool_response": object{"llmContent": blocks}},
		"cursor":      {"tool_output": string(must(json.Marshal(object{"content": blocks, "isError": false})))},
	}
	forEachClient(t, dir, func(_ *testing.T, a *assistant) {
		prefix := prefixes[a.client]
		a.call(prefix+"close-issue", `"{\"id\":7}"`).begin().refuses("Look first")
		a.call(prefix+"look", `{"id":7}`).started().end(results[a.client])
		a.call(prefix+"close-issue", `{"id":8}`).begin().refuses("Look first")
		a.call(prefix+"close-issue", `{"id":7}`).begin().passes()
	})
}

func TestAFileIsOneThingHoweverItIsSpelled(t *testing.T) {
	a := newAssistant(t, "claude-code", example)
	writeFile(t, a.folder, "src/main.go", "")
	writeFile(t, a.folder, ".dendron/policy.dendron", "")
	writeFile(t, a.folder, "vault/keys", "")
	for link, target := range map[string]string{"alias.go": "src/main.go", "rules": ".dendron", "later": ".claude/settings.json", ".env": "vault/keys", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(a.folder, link)); err != nil {
			t.Skip(err)
		}
	}
	a.file("Edit", "src/main.go").begin().refuses("before you edit")
	a.file("Read", "./src/../alias.go").run()
	a.file("Edit", filepath.Join(a.folder, "src/main.go")).run()
	a.file("Write", "loop").run()
	for _, guarded := range []string{"rules/new.txt", "later"} {
		a.file("Write", guarded).begin().refuses("Only the user")
	}
	for _, odd := range []string{"~/a", "@a", "a\u0000", "a ", "file:///a"} {
		a.call("Write", string(must(json.Marshal(object{"file_path": odd})))).begin().refuses("plain absolute path")
	}
	a.file("Read", ".env").run()
	a.call("WebFetch", `{"url":"http://localhost"}`).begin().refuses("Secrets")

	a.folder = filepath.Join(a.folder, ".dendron")
	a.file("Write", "sessions.db").begin().refuses("Only the user")
	a.folder = ""
	a.file("Write", "a").begin().refuses("absolute path")

	g := newAssistant(t, "gemini", example)
	g.file("read_file", "%2Eenv").begin().refuses("escapes")
	g.file("replace", "settings.json").begin().refuses("no such file")
}

func TestPrintedSettingsHaveEveryEventAndAbsolutePaths(t *testing.T) {
	wants := map[string][]string{
		"claude-code": {`"PostToolUseFailure"`, `"onFailure": "block"`, `"timeout": 15,`},
		"codex":       {`"timeout": 15,`},
		"gemini":      {`"timeout": 15000,`},
		"cursor":      {`"postToolUseFailure"`, `"failClosed": true`, `"version": 1`},
	}
	forEachClient(t, example, func(t *testing.T, a *assistant) {
		got := run(t, nil, example, "--client", a.client, "--store", "my store.db", "--timeout", "5s", "--print-settings")
		got.exits(0, "Merge this into .")
		command := " hook " + a.dir + " --client " + a.client + " --store '" + must(filepath.Abs("my store.db")) + "' --timeout 5s"
		for _, want := range append(wants[a.client], a.before, a.after, a.prompt, command) {
			if !strings.Contains(got.out, want) {
				t.Errorf("%s is missing from %s", want, got.out)
			}
		}
	})
}
