package hook

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// This file has all that differs between assistants.
//
// Each takes "{}" for no opinion, and then applies its own permissions. Each also takes exit status 2, with a reason on
// standard error, for a refusal.

type object = map[string]any

// client is one assistant's way with hooks.
type client struct {
	settingsFile string
	events       map[string]moment
	mcpName      string // what it calls an MCP server's tool

	refuse func(reason string) object
	ask    func(question string) object // nil if it cannot be trusted to
	ending func(*event) ending
	// entry returns what its settings list for one event.
	entry func(command string, timeout time.Duration, isGate bool) object
	// checkPath refuses a path that it would take for another file than the one that it spells. It may be nil.
	checkPath func(e *event, path, absolute string) error
	version   int // of its settings, if they have one
}

var clients = map[string]*client{
	"claude-code": {
		settingsFile: ".claude/settings.json",
		mcpName:      "mcp__SERVER__TOOL",
		events:       map[string]moment{"PreToolUse": beforeCall, "PostToolUse": afterCall, "PostToolUseFailure": afterFailure, "UserPromptSubmit": userSpeaks},
		refuse:       permissionDecision("deny"),
		ask:          permissionDecision("ask"),
		ending:       claudeEnding,
		entry: func(command string, timeout time.Duration, isGate bool) object {
			hook := commandHook(command, int64(timeout.Seconds()), isGate)
			if isGate {
				hook["onFailure"] = "block"
			}
			return object{"hooks": []object{hook}}
		},
	},
	// Codex takes "ask" for a broken hook, and runs the call.
	"codex": {
		settingsFile: ".codex/hooks.json",
		mcpName:      "mcp__SERVER__TOOL",
		events:       map[string]moment{"PreToolUse": beforeCall, "PostToolUse": afterCall, "UserPromptSubmit": userSpeaks},
		refuse:       permissionDecision("deny"),
		ending:       codexEnding,
		entry: func(command string, timeout time.Duration, isGate bool) object {
			return object{"hooks": []object{commandHook(command, int64(timeout.Seconds()), isGate)}}
		},
	},
	// Gemini CLI has an undocumented "ask". It overrides the user's own denials, and with no terminal it waits for ever.
	"gemini": {
		settingsFile: ".gemini/settings.json",
		mcpName:      "mcp_SERVER_TOOL",
		events:       map[string]moment{"BeforeTool": beforeCall, "AfterTool": afterCall, "BeforeAgent": userSpeaks},
		refuse:       func(reason string) object { return object{"decision": "deny", "reason": reason} },
		ending:       geminiEnding,
		checkPath:    checkGeminiPath,
		entry: func(command string, timeout time.Duration, isGate bool) object {
			return object{"hooks": []object{commandHook(command, timeout.Milliseconds(), isGate)}}
		},
	},
	// Cursor accepts "ask" before a call, and ignores it.
	"cursor": {
		settingsFile: ".cursor/hooks.json",
		mcpName:      "MCP:TOOL",
		version:      1,
		events:       map[string]moment{"preToolUse": beforeCall, "postToolUse": afterCall, "postToolUseFailure": afterFailure, "beforeSubmitPrompt": userSpeaks},
		refuse: func(reason string) object {
			return object{"permission": "deny", "user_message": reason, "agent_message": reason}
		},
		ending: cursorEnding,
		entry: func(command string, timeout time.Duration, isGate bool) object {
			return object{"command": command, "timeout": int64(timeout.Seconds()), "failClosed": isGate}
		},
	},
}

func permissionDecision(decision string) func(string) object {
	return func(reason string) object {
		return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}}
	}
}

func commandHook(command string, timeout int64, isGate bool) object {
	if isGate && os.PathSeparator == '/' {
		command += " || exit 2" // for when the program is missing, or is killed
	}
	return object{"type": "command", "command": command, "timeout": timeout}
}

// Claude Code reports a command's exit status other than 0 as a failure.
func claudeEnding(e *event) ending {
	if e.moment == afterFailure {
		if e.Interrupt || strings.Contains(e.Error, "timed out") {
			return ending{outcome: unknown}
		}
		return ending{outcome: failed, text: e.Error}
	}
	r := response(e.Response)
	end := r.ending()
	if stdout := r.field("stdout"); stdout != nil {
		end.text = stdout.text()
		if r.isSet("interrupted") || r.isSet("backgroundTaskId") {
			end.outcome = unknown
		}
	}
	return end
}

// Codex sends a command's output with no exit status, and for most other failures no event.
func codexEnding(e *event) ending {
	end := response(e.Response).ending()
	switch {
	case e.Tool == "Bash":
		end.outcome = unreported
	case e.Tool == "apply_patch" && strings.HasPrefix(end.text, "Exit code: ") && !strings.HasPrefix(end.text, "Exit code: 0\n"):
		end.outcome = failed
	}
	return end
}

func geminiEnding(e *event) ending {
	r := response(e.Response)
	if problem := r.field("error"); problem != nil {
		return ending{outcome: failed, text: problem.field("message").text()}
	}
	text := r.field("llmContent").text()
	if inner, ok := strings.CutPrefix(text, "<untrusted_context>\n"); ok {
		text = strings.TrimSuffix(inner, "\n</untrusted_context>")
	}
	if e.Tool != "run_shell_command" {
		return ending{outcome: succeeded, text: text}
	}
	// How a command ended is only in the lines after its output. One that was cancelled, or goes on, has none of them.
	report := regexp.MustCompile(`(?s)^Output: (.*?)(\nExit Code: -?\d+)?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?\nProcess Group PGID: \d+$`)
	switch parts := report.FindStringSubmatch(text); {
	case parts == nil || parts[3] != "":
		return ending{outcome: unknown}
	case parts[2] != "":
		return ending{outcome: failed, text: text}
	default:
		return ending{outcome: succeeded, text: parts[1]}
	}
}

func checkGeminiPath(e *event, path, absolute string) error {
	if decoded, err := url.PathUnescape(path); err == nil && decoded != path {
		return errors.New("write it with no % escapes")
	}
	// Its edit tool looks all over the workspace for a relative path that is not there.
	if _, err := os.Lstat(absolute); err != nil && e.Tool == "replace" && !filepath.IsAbs(path) {
		return errors.New("there is no such file; give its absolute path")
	}
	return nil
}

func cursorEnding(e *event) ending {
	switch {
	case e.FailureType == "permission_denied":
		return ending{outcome: declined}
	case e.Interrupt || e.FailureType == "timeout":
		return ending{outcome: unknown}
	case e.moment == afterFailure:
		return ending{outcome: failed, text: e.Message}
	}
	r := response(e.Output)
	end := r.ending()
	if e.Tool != "Shell" {
		end.text = cmp.Or(end.text, e.Output)
		return end
	}
	end.text = cmp.Or(r.field("output").text(), r.field("stdout").text())
	if status := r.field("exitCode"); status == nil {
		end.outcome = unknown
	} else if string(status) != "0" {
		end.outcome = failed
	}
	return end
}
